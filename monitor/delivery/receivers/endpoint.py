"""What all receivers that are reached over HTTP share.

A URL is a secret, and a library's error or a server's answer may repeat it. So no cause of a failure quotes either.
"""

import asyncio
import json
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, ClassVar, NamedTuple

import aiohttp
from yarl import URL

from monitor.settings.receivers import ReceiverSettings

Payload = dict[str, Any]
"""An alert as a CloudEvent."""

MAX_ANSWER_BYTES = 65_536
MAX_RETRY_AFTER_SECONDS = 3600


class Blame(Enum):
    RECEIVER = auto()
    """No alert would have got through."""
    UNKNOWN = auto()
    """The receiver may take no alerts, or only dislike one of these."""
    CONTENT = auto()
    """The receiver will never take this content."""


class Failure(NamedTuple):
    cause: str
    blame: Blame = Blame.RECEIVER
    wait: float = 0
    """The least number of seconds to leave the receiver alone."""


@dataclass(frozen=True, repr=False)
class Request:
    body: bytes
    headers: Mapping[str, str] = field(default_factory=dict)
    query: Mapping[str, str] = field(default_factory=dict)


_UNAUTHORIZED = Failure("check the URL and the secret")
_STATUSES = {
    401: _UNAUTHORIZED,
    403: _UNAUTHORIZED,
    404: Failure("check the URL"),
    413: Failure("too large", Blame.CONTENT),
    422: Failure("the content was refused", Blame.CONTENT),
    429: Failure("too many requests"),
    503: Failure("unavailable"),
    # What a proxy says when one alert makes the program behind it die or hang.
    **dict.fromkeys((408, 502, 504), Failure("unavailable", Blame.UNKNOWN)),
    **dict.fromkeys(range(300, 400), Failure("redirects are not followed; set the final URL")),
}


def to_json(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()


class Endpoint(ABC):
    max_alerts: ClassVar[int] = 1
    """The most alerts that one request may carry."""
    requests_per_minute: ClassVar[float | None] = None

    def __init__(self, name: str, settings: ReceiverSettings) -> None:
        self.name = name
        self.settings = settings
        rate = settings.requests_per_minute or self.requests_per_minute
        self.spacing = 60 / rate if rate else 0
        """Seconds from one answer to the next request."""
        self._session: aiohttp.ClientSession | None = None

    @abstractmethod
    def pack(self, alerts: Sequence[Payload]) -> tuple[Request, int]:
        """A freshly signed request, and how many of the first `alerts` it carries: at least one."""

    @abstractmethod
    def test_request(self) -> Request:
        """A message that no reader, human or program, could take for an alert."""

    def judge(self, status: int, body: bytes) -> Failure | None:
        if 200 <= status < 300:
            return None
        failure = _STATUSES.get(status, Failure("", Blame.UNKNOWN))
        return failure._replace(cause=f"HTTP {status}: {failure.cause}".removesuffix(": "))

    async def post(self, request: Request) -> Failure | None:
        try:
            async with asyncio.timeout(self.settings.timeout):
                return await self._post(request)
        except TimeoutError:
            return Failure(f"no answer in {self.settings.timeout:g} s", Blame.UNKNOWN)
        except aiohttp.ServerDisconnectedError:
            return Failure("it closed the connection without an answer", Blame.UNKNOWN)
        except (aiohttp.ClientError, OSError, ValueError) as error:
            return Failure(_cause(error))

    async def close(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.close()

    async def _post(self, request: Request) -> Failure | None:
        self._session = self._session or aiohttp.ClientSession(
            headers={"User-Agent": "dlemc-monitor"}, cookie_jar=aiohttp.DummyCookieJar(), trust_env=True
        )
        async with self._session.post(
            URL(self.settings.url.get_secret_value()).update_query(request.query),
            data=request.body,
            headers={"Content-Type": "application/json; charset=utf-8", **request.headers},
            allow_redirects=False,
        ) as response:
            body = b""
            while len(body) < MAX_ANSWER_BYTES and (chunk := await response.content.readany()):
                body += chunk
        failure = self.judge(response.status, body)
        asked = response.headers.get("Retry-After", "")
        if failure and asked.isdecimal():
            return failure._replace(wait=max(failure.wait, min(float(asked), MAX_RETRY_AFTER_SECONDS)))
        return failure


def _cause(error: Exception) -> str:
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return "its certificate is not trusted for that host; SSL_CERT_FILE names an authority of your own"
    if isinstance(error, aiohttp.ClientSSLError):
        return "the TLS handshake failed"
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return "its host name does not resolve"
    proxy = " (at the proxy)" if isinstance(error, aiohttp.ClientProxyConnectionError) else ""
    if isinstance(error, OSError) and error.errno:
        return os.strerror(error.errno) + proxy
    return f"the request failed: {type(error).__name__}"
