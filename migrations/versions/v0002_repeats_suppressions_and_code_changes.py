"""Links between repeats and their alerts, the record of suppressed alerts, and renumbered codes."""

from alembic import op

revision = "0002"
down_revision = "0001"

# Until now every alert went to Kafka, and a chain rested on the one announcement that began it.
SCHEMA = """
ALTER TABLE announcements ADD COLUMN is_muted boolean NOT NULL DEFAULT false;

ALTER TABLE alert_chains
    ADD COLUMN receivers text[] NOT NULL DEFAULT '{kafka}',
    ADD COLUMN stated_by uuid,
    ADD COLUMN security_code text,
    ADD COLUMN effective_date date;
UPDATE alert_chains SET
    stated_by = identity,
    security_code = event #>> '{arguments,security_code,value}',
    effective_date = CAST(event #>> '{arguments,effective_date,value}' AS date);
ALTER TABLE alert_chains ALTER COLUMN stated_by SET NOT NULL, ALTER COLUMN receivers DROP DEFAULT;
CREATE INDEX ix_alert_chains_stated_by ON alert_chains (stated_by);
CREATE INDEX ix_alert_chains_security ON alert_chains (security_code, effective_date);

CREATE TABLE event_links (
    event_id uuid REFERENCES events ON DELETE CASCADE,
    first_alert_id uuid REFERENCES alert_chains ON DELETE CASCADE,
    identity uuid NOT NULL,
    PRIMARY KEY (event_id, first_alert_id)
);
INSERT INTO event_links (event_id, first_alert_id, identity)
SELECT e.event_id, c.first_alert_id, c.identity
FROM alert_chains c
JOIN announcements a ON a.identity = c.identity AND a.is_current
JOIN events e ON e.revision = a.revision AND e.model_version = a.model_version
WHERE NOT c.is_retracted AND e.type = c.event ->> 'type' AND NOT EXISTS (
    SELECT FROM jsonb_each(e.arguments) stored FULL JOIN jsonb_each(c.event -> 'arguments') told USING (key)
    WHERE coalesce(stored.value ->> 'value', stored.value ->> 'text')
        IS DISTINCT FROM coalesce(told.value ->> 'value', told.value ->> 'text')
);
CREATE INDEX ix_event_links_first_alert_id ON event_links (first_alert_id);
CREATE INDEX ix_event_links_identity ON event_links (identity);

CREATE TABLE suppressions (
    suppression_id uuid PRIMARY KEY,
    revision uuid NOT NULL REFERENCES announcements ON DELETE CASCADE,
    event_id uuid,
    event_type text NOT NULL,
    security_code text,
    kind text NOT NULL,
    receiver text NOT NULL,
    reason text NOT NULL,
    first_alert_id uuid,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ix_suppressions_revision ON suppressions (revision);
CREATE INDEX ix_suppressions_security_code ON suppressions (security_code);

CREATE TABLE code_changes (
    old_code text PRIMARY KEY,
    new_code text NOT NULL
);
CREATE INDEX ix_code_changes_new_code ON code_changes (new_code);

COMMENT ON TABLE event_links IS 'The events that stand behind each chain of alerts: the first, and its repeats.';
COMMENT ON TABLE suppressions IS 'One row for each alert that was held back from a receiver, with the reason.';
COMMENT ON TABLE code_changes IS 'Each old code with the latest one. The daemon copies it from DLEMC_CODE_CHANGES.'
"""


def upgrade() -> None:
    for statement in SCHEMA.split(";\n"):
        op.execute(statement)
