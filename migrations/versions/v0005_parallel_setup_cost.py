"""Starting parallel workers takes about 40 ms, far longer than PostgreSQL reckons, and than a query by date runs.

Large scans still get workers. A cost that someone has set stands, and so does another owner's database.
"""

from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.get_bind().exec_driver_sql("""
        DO $$ BEGIN
            IF (SELECT source = 'default' FROM pg_settings WHERE name = 'parallel_setup_cost')
               AND (SELECT pg_has_role(datdba, 'USAGE') FROM pg_database WHERE datname = current_database())
            THEN
                EXECUTE 'ALTER DATABASE ' || quote_ident(current_database()) || ' SET parallel_setup_cost = 40000';
            END IF;
        END $$
    """)
