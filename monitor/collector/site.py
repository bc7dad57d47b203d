"""Polite requests to one host: evenly spaced, bounded in time and size, and slower after each failure."""

import asyncio
import time
from collections.abc import Callable, Mapping
from importlib.metadata import version

import aiohttp
from yarl import URL

from monitor import metrics
from monitor.errors import MonitorError, Unavailable, describe

USER_AGENT = f"dlemc-monitor/{version('dlemc-monitor')} (reads public announcements)"
BACKOFF_SECONDS = (5, 15, 30, 60, 120, 300, 600)
MAX_RETRY_AFTER_SECONDS = 3600
_REFUSALS = (401, 403, 451)
_THROTTLES = (429, 503)


class Refused(MonitorError):
    """The service does not want our requests."""


class NotThere(Unavailable):
    """The host works, but has nothing at this address yet."""


class TooLarge(Unavailable):
    pass


class Site:
    def __init__(self, name: str, address: str, requests_per_minute: float) -> None:
        self.name = name
        self._address = URL(address)
        self._spacing = 60 / requests_per_minute
        self._turn = asyncio.Lock()
        self._next_at = 0.0
        self._failed: set[object] = set()
        self._file: str | None = None
        """The path of the download that is under way."""

    @property
    def failures(self) -> int:
        """In a row. One file counts once, so that a broken one does not slow the others."""
        return len(self._failed)

    async def fetch(
        self, path: str, form: Mapping[str, str] | None, keep: Callable[[bytes], object], limit: int, seconds: float
    ) -> None:
        """Hands the answer to `keep`, piece by piece. `path` cannot change the host, and neither can a redirect."""
        async with self._turn:
            await asyncio.sleep(self._next_at - time.monotonic())
            self._file = None if form else path
            try:
                async with asyncio.timeout(seconds):
                    await self._request(self._address.with_path(path), form, keep, limit)
            except TimeoutError:
                raise self.fail(f"no whole answer in {seconds:g} s") from None
            except (aiohttp.ClientError, OSError) as error:
                raise self.fail(describe(error)) from None
            finally:
                self._pause(self._spacing)

    def succeed(self) -> None:
        """Only the caller can tell an answer from an error page."""
        self._failed.clear()

    def fail(self, cause: str, at_least: float = 0) -> Unavailable:
        metrics.COLLECTOR_FAILURES.labels(self.name).inc()
        self._failed.add(self._file or object())
        self._pause(max(at_least, BACKOFF_SECONDS[: self.failures][-1]))
        return Unavailable(f"{self._address.host}: {cause}")

    def _pause(self, seconds: float) -> None:
        self._next_at = max(self._next_at, time.monotonic() + seconds)

    async def _request(
        self, url: URL, form: Mapping[str, str] | None, keep: Callable[[bytes], object], limit: int
    ) -> None:
        metrics.COLLECTOR_REQUESTS.labels(self.name).inc()
        async with (
            aiohttp.ClientSession(headers={"User-Agent": USER_AGENT}, trust_env=True) as session,
            session.request("POST" if form else "GET", url, data=form, allow_redirects=False) as response,
        ):
            if (status := response.status) in _REFUSALS:
                raise Refused(f"{url.host} refuses our requests with HTTP {status}")
            if status == 404 and not form:
                raise NotThere(f"{url.host}: HTTP 404")
            if status in _THROTTLES:
                self._file = None
            if status != 200:
                asked = response.headers.get("Retry-After", "")
                raise self.fail(
                    f"HTTP {status}", min(float(asked), MAX_RETRY_AFTER_SECONDS) if asked.isdecimal() else 0
                )
            size = 0
            async for piece in response.content.iter_chunked(1 << 16):
                if max(size := size + len(piece), response.content_length or 0) > limit:
                    raise TooLarge(f"{url.host}: the answer is over the limit of {limit:,} bytes")
                keep(piece)
