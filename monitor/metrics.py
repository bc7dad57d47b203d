"""Every metric that `/metrics` serves."""

from prometheus_client import Counter, Gauge, Histogram, Info

MAX_SOURCES = 50

LAG = Gauge("dlemc_consumer_lag", "Messages of an assigned partition that are not yet stored.", ["partition"])
QUEUED = Gauge("dlemc_queued_messages", "Messages fetched and not yet stored.")
OFFSETS_LOST = Counter("dlemc_offsets_lost", "Offsets that the broker deleted before this group read them.")
COMMIT_FAILURES = Counter("dlemc_commit_failures", "Offset commits that failed. They cause repeats, never losses.")

ANNOUNCEMENTS = Counter("dlemc_announcements", "Revisions stored.", ["source"])
LAST_ANNOUNCEMENT = Gauge(
    "dlemc_last_announcement_timestamp_seconds", "When the last revision of a source was stored.", ["source"]
)
REPEATS = Counter("dlemc_repeats", "Messages that had been stored or dead-lettered before.")
EVENTS = Counter("dlemc_events", "Events stored.", ["type"])
DEAD_LETTERS = Counter("dlemc_dead_letters", "Messages set aside.", ["reason"])

STAGE_SECONDS = Histogram(
    "dlemc_stage_seconds",
    "Time taken by a message to parse and to queue, and by a batch to tokenize, infer, store and relay.",
    ["stage"],
    buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300),
)
PARSE_SECONDS, QUEUE_SECONDS = STAGE_SECONDS.labels("parse"), STAGE_SECONDS.labels("queue")
BATCH_DOCUMENTS = Histogram("dlemc_batch_documents", "Documents in a batch.", buckets=[2**n for n in range(9)])
BATCH_TOKENS = Histogram("dlemc_batch_tokens", "Tokens in a batch.", buckets=[2**n for n in range(6, 18)])
WINDOWS = Counter(
    "dlemc_windows",
    "Windows of text, by the last stage that read them: cues, screen, or bert (with its student).",
    ["stage"],
)
MODEL_FAILURES = Counter("dlemc_model_failures", "Calls to the model that raised.")
MODEL = Info("dlemc_model", "The model's version and device.")

ALERTS_SENT = Counter("dlemc_alerts_sent", "Alerts that a receiver acknowledged.", ["receiver"])
DELIVERY_FAILURES = Counter("dlemc_delivery_failures", "Tries at delivering an alert that failed.", ["receiver"])
REQUEST_SECONDS = Histogram("dlemc_receiver_request_seconds", "Time taken by an HTTP request.", ["receiver"])
ALERTS_UNSENT = Gauge("dlemc_alerts_unsent", "Deliveries that are owed, by any daemon of this database.", ["receiver"])
ALERTS_PARKED = Gauge("dlemc_alerts_parked", "Deliveries that a receiver refused for good.", ["receiver"])
OLDEST_UNSENT = Gauge(
    "dlemc_oldest_unsent_alert_age_seconds", "Age of the oldest delivery that is owed, or 0.", ["receiver"]
)
ALERTS_SUPPRESSED = Counter("dlemc_alerts_suppressed", "Alerts held back from a receiver.", ["receiver", "reason"])
BRIEFINGS_SENT = Counter("dlemc_briefings_sent", "Briefings whose last message a receiver took.", ["receiver"])
BRIEFING_FAILURES = Counter("dlemc_briefing_failures", "Tries at sending a briefing that failed.", ["receiver"])
LIST_BROKEN = Gauge(
    "dlemc_list_broken",
    "1 while a watchlist or the table of codes can't be read, so its last content is used.",
    ["file"],
)

COLLECTOR_REQUESTS = Counter("dlemc_collector_requests", "Requests to cninfo's search or its files.", ["site"])
COLLECTOR_FAILURES = Counter("dlemc_collector_failures", "Requests after which the collector backed off.", ["site"])
COLLECTOR_PUBLISHED = Counter("dlemc_collector_published", "Titles, bodies and files' announcements sent to Kafka.")
COLLECTOR_GIVEN_UP = Counter("dlemc_collector_given_up", "Records, PDFs and files that could not be had or read.")
COLLECTOR_PDFS_OWED = Gauge("dlemc_collector_pdfs_owed", "PDFs whose title is sent and whose body is not.")
COLLECTOR_LAST_NEW = Gauge(
    "dlemc_collector_last_new_timestamp_seconds", "When the collector last found anything new.", ["source"]
)
COLLECTOR_TRADING_DAY = Gauge("dlemc_collector_trading_day", "1 if today, in Beijing, is a trading day.", ["market"])

READY = Gauge("dlemc_ready", "1 while a component answers.", ["component"])

_sources: set[str] = set()


def source_label(source: str) -> str:
    """Feeds choose their own `source`, and each label costs memory for ever, so late comers share one."""
    if len(_sources) < MAX_SOURCES:
        _sources.add(source)
    return (source or "none") if source in _sources else "other"
