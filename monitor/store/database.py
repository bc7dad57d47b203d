"""Transactions with deadlines, and what each kind of failure calls for."""

import asyncio
import json
import ssl
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, Self, TypeVar

import asyncpg
import structlog
from sqlalchemy import text
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection, create_async_engine
from sqlalchemy.util import await_

from monitor.errors import MonitorError, Unavailable, describe
from monitor.settings import Settings

log = structlog.get_logger(__name__)

T = TypeVar("T")
Work = Callable[[AsyncConnection], Awaitable[T]]

IDLE_IN_TRANSACTION_SECONDS = 30
"""Added to the database timeout. The relay keeps its transaction open while it sends, for less time than this."""
MAX_PAUSE_SECONDS = 2

# For each transaction, since PgBouncer refuses them at the start of a connection.
# Our statements are short, and compiling one takes ten times as long as running it.
_SET_DEADLINES = text("""
    SELECT set_config('statement_timeout', :statement, true),
           set_config('lock_timeout', :lock, true),
           set_config('idle_in_transaction_session_timeout', :idle, true),
           set_config('jit', 'off', true)
""")

_UNNAMED = {"prepared_statement_cache_size": 0, "prepared_statement_name_func": lambda: ""}
"""Slower, but behind PgBouncer a connection lasts for one transaction, so no statement can be kept."""

# SQLSTATE prefixes. A value too large for an index is 54000, which looks like an operational error and is not.
_BAD_RECORD = ("22", "54")
_PASSING = ("08", "25006", "25P03", "25P04", "40", "53", "55", "57", "58")
_CANCELLED = "57014"
_FAILURES = (
    DBAPIError,
    OSError,
    asyncpg.PostgresError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
)
_ADVICE = {
    "28": "check the user, password and sslmode in DLEMC_DATABASE_URL",
    "3D000": "create it with `createdb`, or correct DLEMC_DATABASE_URL",
    "42P01": "run `dlemc migrate`",
    "42704": "remove from DLEMC_DATABASE_URL any parameter that only psql knows",
}


class RecordRefused(MonitorError):
    """PostgreSQL will never take one of the values that were sent."""


class TimedOut(Unavailable):
    """The server may be in trouble, or the statement may be too much for it."""


class Database:
    def __init__(self, settings: Settings, *, patient: bool = False) -> None:
        """A `patient` database sets no limit on a statement's time, as a migration of large tables needs."""
        if settings.database_url is None:
            raise MonitorError("DLEMC_DATABASE_URL is not set; expected postgresql://user:password@host:port/database")
        self.problem: str | None = None
        """Why a transaction is waiting to be tried again, while one is."""
        url, timeout = settings.database_url.get_secret_value(), settings.database_timeout
        self._deadlines = {
            "statement": "0" if patient else f"{timeout * 1000:.0f}",
            # Sooner, so that waiting for another's lock counts as an outage, and never against a message.
            "lock": "0" if patient else f"{timeout * 500:.0f}",
            "idle": f"{(timeout + IDLE_IN_TRANSACTION_SECONDS) * 1000:.0f}",
        }
        self._engine = create_async_engine(
            "postgresql+asyncpg://",
            creator=partial(self._open, url, timeout, patient),
            max_overflow=-1,  # Each alert topic that hangs holds a connection, and the writer must still get one.
            isolation_level="READ COMMITTED",  # What is read after taking a lock must be what its last holder wrote.
            hide_parameters=True,
            json_serializer=partial(json.dumps, ensure_ascii=False),
        )

    def _open(self, url: str, timeout: float, patient: bool) -> Any:
        connection = await_(_connect(url, timeout, patient))
        try:
            # A pooler greets its clients with a process number of its own making.
            is_pooled = await_(connection.fetchval("SELECT pg_backend_pid()")) != connection.get_server_pid()
        except BaseException:
            connection.terminate()
            raise

        async def opened() -> Any:
            return connection

        return self._engine.dialect.loaded_dbapi.connect(async_creator_fn=opened, **(_UNNAMED if is_pooled else {}))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._engine.dispose()

    async def attempt(self, work: Work[T]) -> T:
        """Runs `work` in one transaction. After `Unavailable`, the commit may or may not have happened."""
        try:
            return await self._transact(work)
        except _FAILURES as error:
            failure = _classify(error)
        except Unavailable as error:
            failure = error
        if isinstance(failure, Unavailable):
            # After a failover, the idle connections lead to a server that is gone or read-only.
            await self._engine.dispose()
        raise failure

    async def _transact(self, work: Work[T], *, may_reconnect: bool = True) -> T:
        """The first statement finds out whether an idle connection has died. A ping would take three round trips."""
        async with self._engine.begin() as connection:
            try:
                await connection.execute(_SET_DEADLINES, self._deadlines)
            except DBAPIError as error:
                if not (may_reconnect and error.connection_invalidated):
                    raise
            else:
                return await work(connection)
            await connection.rollback()
        return await self._transact(work, may_reconnect=False)

    async def persist(self, work: Work[T], *, raise_timeouts: bool = False) -> T:
        """Runs `work`, which must be idempotent, again and again until the database is there to take it."""
        failures = 0
        while True:
            try:
                result = await self.attempt(work)
            except Unavailable as error:
                if str(error) != self.problem:
                    log.warning("waiting for the database", cause=str(error))
                self.problem = str(error)
                if raise_timeouts and isinstance(error, TimedOut):
                    raise
                failures += 1
                await asyncio.sleep(min(0.1 * failures, MAX_PAUSE_SECONDS))
            else:
                if failures or raise_timeouts:
                    self.problem = None
                return result


async def require_writable(connection: AsyncConnection) -> None:
    if await connection.scalar(text("SELECT current_setting('transaction_read_only')")) == "on":
        raise Unavailable("PostgreSQL (DLEMC_DATABASE_URL) is read-only")


async def has_synchronous_standby(connection: AsyncConnection) -> bool:
    return bool(await connection.scalar(text("SELECT current_setting('synchronous_standby_names')")))


async def _connect(url: str, timeout: float, patient: bool) -> Any:  # noqa: ASYNC109
    """asyncpg reads the URL itself, so sslmode, sslrootcert and lists of hosts mean what they do in psql."""
    try:
        return await asyncpg.connect(
            url,
            timeout=min(timeout, 10),
            command_timeout=None if patient else timeout,
            statement_cache_size=0,
            server_settings={"application_name": "dlemc-monitor"},
        )
    except asyncpg.ClientConfigurationError as error:
        raise MonitorError(f"DLEMC_DATABASE_URL: {error}") from None
    except (ssl.SSLCertVerificationError, FileNotFoundError) as error:
        raise Unavailable(
            f"PostgreSQL: {describe(error)}; check the host and sslrootcert in DLEMC_DATABASE_URL"
        ) from None
    except (ValueError, OverflowError):
        # The message would quote a piece of the URL, which may be a piece of the password.
        raise MonitorError("DLEMC_DATABASE_URL is malformed; percent-encode any of @ / ? # in the password") from None
    except (asyncpg.TargetServerAttributeNotMatched, asyncpg.InternalServerError) as error:
        # No statement of ours has run yet, so an internal error is the server's own trouble, such as a full disk.
        raise Unavailable(f"PostgreSQL: {error}") from None


def _classify(error: Exception) -> MonitorError:
    cause: BaseException = error.orig if isinstance(error, DBAPIError) and error.orig else error
    cause = cause.__cause__ or cause
    state = getattr(cause, "sqlstate", None) or ""
    # Only the first line: the details that follow can quote a whole row.
    summary = describe(cause).partition(" DETAIL:")[0]
    if isinstance(error, DBAPIError) and state.startswith(_BAD_RECORD):
        return RecordRefused(f"PostgreSQL refused a value: {summary}")
    # asyncpg calls it an internal error when the server's farewell arrives between two statements.
    lost = isinstance(error, OSError) or isinstance(cause, asyncpg.InternalClientError)
    if lost or state.startswith(_PASSING) or getattr(error, "connection_invalidated", False):
        is_timeout = state == _CANCELLED or isinstance(cause, TimeoutError)
        return (TimedOut if is_timeout else Unavailable)(f"PostgreSQL (DLEMC_DATABASE_URL) is unavailable: {summary}")
    advice = "".join(f"; {advice}" for prefix, advice in _ADVICE.items() if state.startswith(prefix))
    return MonitorError(f"PostgreSQL: {summary}{advice}")
