-- An invented history of announcements, in episodes of ten events. The setting benchmark.episodes says how many.
-- Episodes begin evenly from 2017 to today, and each security has ten. Rows are stored in the order of publication,
-- so that one security's lie far apart, as in a database that a daemon has filled.

SET timezone = 'Asia/Shanghai';

CREATE TEMPORARY TABLE plot (
    notice integer, ordinal integer, published_after integer, type text, effective_after integer, effective_time time,
    duration interval, until_after integer, is_repeat boolean
);
INSERT INTO plot VALUES
    (1, 0,  0, 'suspension',       NULL, NULL,    NULL,     NULL, false), -- A title alone.
    (2, 0,  0, 'suspension',       1,    '09:30', '5 days', NULL, false),
    (3, 0,  1, 'suspension',       1,    '09:30', '5 days', NULL, true),
    (4, 0,  5, 'suspension',       6,    '09:30', NULL,     13,   false),
    (5, 0, 11, 'resumption',       12,   '09:30', NULL,     NULL, false),
    (5, 1, 11, 'name_change',      12,   NULL,    NULL,     NULL, false),
    (6, 0, 14, 'temporary_halt',   14,   '10:00', '30 min', NULL, false),
    (6, 1, 14, 'resumption',       14,   '10:30', NULL,     NULL, false),
    (7, 0, 15, 'listing',          18,   NULL,    NULL,     NULL, false),
    (8, 0, 16, 'interest_payment', 21,   NULL,    NULL,     NULL, false);

CREATE TEMPORARY TABLE told AS
SELECT md5(episode || '/' || notice)::uuid AS revision,
       left(encode(sha256(format('["%s", "benchmark", %s]', md5(episode || '/' || notice)::uuid, ordinal)::bytea), 'hex'), 32)::uuid
           AS event_id, -- As the daemon makes it.
       episode * 10 + notice AS serial, ordinal, type, is_repeat, code, '示例' || code AS short_name,
       least(begins + published_after + interval '8 hours' + episode % 600 * interval '1 minute', now()) AS published,
       begins + effective_after AS effective_date, effective_time, duration, (begins + until_after)::timestamptz AS until,
       format('经申请，预计公司证券（代码%s）自%s起按本公告办理', code, begins + effective_after)
           || CASE WHEN notice = 4 THEN '继续停牌' ELSE '' END AS evidence
FROM (SELECT current_setting('benchmark.episodes')::bigint AS episodes) size,
     generate_series(0, episodes - 1) episode,
     LATERAL (SELECT episode % (episodes / 10) AS security) chosen,
     LATERAL (
         SELECT date '2017-01-01' + (episode * (current_date - date '2017-01-01') / episodes)::integer AS begins,
                CASE WHEN security = 0 THEN '300000'
                     WHEN security % 4 <> 3 THEN lpad((security % 2 * 600000 + security)::text, 6, '0')
                     WHEN security > 1000 THEN (140000 + security)::text
                     WHEN episode < episodes * 0.8 THEN (830000 + security)::text -- Renumbered later.
                     ELSE (920000 + security)::text END AS code
     ) facts,
     LATERAL (
         -- One episode in a hundred of the last round is still suspended: other notices stand in for its resumptions.
         SELECT notice, ordinal, published_after, effective_after, effective_time, duration, until_after, is_repeat,
                CASE WHEN type = 'resumption' AND episode >= episodes * 0.9 AND episode % 100 = 0
                     THEN 'interest_payment' ELSE type END AS type
         FROM plot
     ) plot
ORDER BY published, serial, ordinal;

-- The rows agree by construction, so the load skips foreign keys and triggers.
SET session_replication_role = replica;

INSERT INTO code_changes SELECT DISTINCT code, '92' || substr(code, 3) FROM told WHERE code LIKE '83%';

INSERT INTO announcements (
    revision, identity, source, announcement_id, title, body, has_body, published, published_is_date, security_code,
    short_name, url, extra, is_current, model_version, kafka_topic, kafka_partition, kafka_offset, kafka_timestamp
)
SELECT revision, revision, 'benchmark', serial, short_name || '关于证券交易安排的公告',
       evidence || repeat('。请投资者留意后续公告并注意风险', 10), true, published, false, code,
       short_name, 'https://example.com/' || serial, '{}', true, 'benchmark', 'announcements', 0, serial, published
FROM told WHERE ordinal = 0;

INSERT INTO extractions (revision, model_version) SELECT revision, 'benchmark' FROM told WHERE ordinal = 0;

INSERT INTO events (
    event_id, revision, model_version, ordinal, type, is_master, confidence, evidence, evidence_field, evidence_start,
    evidence_end, short_name, security_code, new_short_name, effective_date, effective_time, until, duration, arguments
)
SELECT event_id, revision, 'benchmark', ordinal, type, ordinal = 0, 0.9, evidence, 'body', 0,
       length(evidence), short_name, code, CASE WHEN type = 'name_change' THEN '新名' || serial END,
       effective_date, effective_time, until, duration,
       (
           SELECT jsonb_object_agg(role, jsonb_build_object(
               'text', value, 'value', value, 'mentions', '[{"field": "body", "start": 0, "end": 6}]'::jsonb
           ))
           FROM (VALUES
               ('security_code', code), ('short_name', short_name), ('effective_date', effective_date::text),
               ('effective_time', effective_time::text), ('until', until::text), ('duration', duration::text)
           ) argument (role, value)
           WHERE value IS NOT NULL
       )
FROM told;

-- Sent alerts are kept for a year here. Suppressions are kept for good.
INSERT INTO alerts (alert_id, first_alert_id, revision, kind, event_type, key, security_code, payload, created_at)
SELECT event_id, event_id, revision, 'created', type, code, code, json_build_object('data', json_build_object(
           'evidence', json_build_object('text', evidence),
           'arguments', json_build_object(
               'security_code', json_build_object('value', code), 'effective_date', json_build_object('value', effective_date)
           )
       )), published
FROM told WHERE NOT is_repeat AND published > now() - interval '1 year';

INSERT INTO deliveries (alert_id, receiver, destination, sent_at)
SELECT alert_id, 'kafka', 'alerts.' || event_type, created_at FROM alerts;

INSERT INTO suppressions (suppression_id, revision, event_id, event_type, security_code, kind, receiver, reason, created_at)
SELECT event_id, revision, event_id, type, code, 'created', 'kafka', 'repeat', published FROM told WHERE is_repeat;

RESET session_replication_role;
DROP TABLE plot, told;
