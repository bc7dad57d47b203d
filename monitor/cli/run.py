import asyncio


def run() -> None:
    """Run the daemon: read announcements from Kafka, store their events, and send alerts.

    It needs DLEMC_KAFKA_SERVERS and DLEMC_DATABASE_URL, and `dlemc migrate` once before. Start several with one
    DLEMC_GROUP_ID to share the work. SIGTERM or Ctrl-C drains it; a second one ends it at once.
    """
    from monitor.daemon.process import serve
    from monitor.log import configure_logging
    from monitor.settings import Settings

    settings = Settings.load()
    configure_logging(settings.log_level)
    asyncio.run(serve(settings))
