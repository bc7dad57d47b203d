"""Who is signed in. Sessions are kept in memory, so a restart signs everyone out."""

import asyncio
import secrets
import time
from typing import NamedTuple

from monitor.console.logins import Login, LoginsFile

IDLE_SECONDS = 12 * 3600
MOST_FAILURES = 10
FAILURE_SECONDS = 300
_NOBODY = Login("", "reader", "00" * 16, "")
"""An unknown name takes as long to refuse as a wrong password."""


class TooManyTries(Exception):
    """From one address, for one name."""


class _Session(NamedTuple):
    login: Login
    expires: float


class Sessions:
    def __init__(self, logins: LoginsFile) -> None:
        logins.require_one()
        self._logins = logins
        self._open: dict[str, _Session] = {}
        self._failures: list[tuple[float, tuple[str, str]]] = []
        self._hashing = asyncio.Lock()

    async def begin(self, name: str, password: str, address: str) -> str | None:
        """The new session's token, or None if the name or the password is wrong."""
        async with self._hashing:
            now, source = time.monotonic(), (address, name[:100])
            self._failures = [(at, whose) for at, whose in self._failures if now - at < FAILURE_SECONDS]
            if sum(whose == source for _, whose in self._failures) >= MOST_FAILURES:
                raise TooManyTries
            login = self._logins.read().get(name, _NOBODY)
            if not await asyncio.to_thread(login.accepts, password):
                self._failures.append((now, source))
                return None
        self._open = {token: session for token, session in self._open.items() if session.expires > now}
        token = secrets.token_urlsafe(32)
        self._open[token] = _Session(login, now + IDLE_SECONDS)
        return token

    def resume(self, token: str) -> Login | None:
        """A session ends when its login is changed or removed."""
        session, now = self._open.get(token), time.monotonic()
        if not session or session.expires <= now or self._logins.read().get(session.login.name) != session.login:
            return None
        self._open[token] = _Session(session.login, now + IDLE_SECONDS)
        return session.login

    def end(self, token: str) -> None:
        self._open.pop(token, None)
