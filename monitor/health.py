"""`/healthz`, `/readyz` and `/metrics`."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Literal

import structlog
from aiohttp import web
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from monitor import metrics
from monitor.errors import MonitorError

log = structlog.get_logger(__name__)

Component = Literal["kafka", "database", "model", "cninfo", "folder"]
STALLED_SECONDS = 180
"""Longer than any rebalance, which is the one thing that holds up a poll while the broker answers."""


class Health:
    def __init__(self, *components: Component) -> None:
        self._problems: dict[Component, str | None] = dict.fromkeys(components, "starting")
        self.polled_at: float | None = None
        self.fatal: str | None = None
        self.stopping = False
        for component in self._problems:
            metrics.READY.labels(component).set(0)

    def report(self, component: Component, problem: str | None) -> None:
        before, self._problems[component] = self._problems[component], problem
        metrics.READY.labels(component).set(problem is None)
        if before is None and problem:
            log.warning("not ready", component=component, cause=problem)
        elif before and problem is None:
            log.info("ready", component=component)

    def is_up(self, component: Component) -> bool:
        return self._problems[component] is None

    @property
    def ailment(self) -> str | None:
        """What only a restart can cure. An outage of Kafka or PostgreSQL is not such a thing."""
        if self.polled_at is not None and time.monotonic() - self.polled_at > STALLED_SECONDS:
            return "the consumer has stopped polling"
        return self.fatal

    @asynccontextmanager
    async def serving(self, host: str, port: int, port_setting: str) -> AsyncIterator[int]:
        """Serves the endpoints, and yields their port."""
        app = web.Application()
        app.add_routes([web.get("/healthz", self._healthz), web.get("/readyz", self._readyz)])
        app.add_routes([web.get("/metrics", self._metrics)])
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await runner.setup()
        try:
            try:
                await web.TCPSite(runner, host, port).start()
            except OSError as error:
                raise MonitorError(
                    f"cannot serve HTTP on {host}:{port}: {error.strerror}; set {port_setting} or DLEMC_HTTP_HOST"
                ) from None
            yield runner.addresses[0][1]
        finally:
            await runner.cleanup()

    async def _healthz(self, _request: web.Request) -> web.Response:
        return web.json_response({"status": self.ailment or "ok"}, status=503 if self.ailment else 200)

    async def _readyz(self, _request: web.Request) -> web.Response:
        ready = not (self.stopping or any(self._problems.values()))
        status = "ok" if ready else "stopping" if self.stopping else "not ready"
        components = {component: problem or "ok" for component, problem in self._problems.items()}
        return web.json_response({"status": status, **components}, status=200 if ready else 503)

    async def _metrics(self, _request: web.Request) -> web.Response:
        return web.Response(body=generate_latest(), headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4})
