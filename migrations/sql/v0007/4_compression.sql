-- The default, pglz, took longer than all else that storing a long body needs. Stored rows stay as they are.
DO $$
BEGIN
    ALTER TABLE announcements ALTER COLUMN body SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
    NULL;  -- This server was built without LZ4.
END
$$;
