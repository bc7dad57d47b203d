"""Daemons as processes on fresh topics and a fresh database, with this process as publisher and subscriber."""

import asyncio
import json
import os
import secrets
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

import aiohttp
import asyncpg
from aiokafka import AIOKafkaProducer

from benchmarks.workload import Title
from model.training import Notice
from monitor import kafka
from monitor.delivery.subscriber import Received, subscribe
from monitor.sandbox import LastWill, Sandbox, free_port
from monitor.sandbox.programs import last_lines
from monitor.settings import Settings
from monitor.store import migrate
from monitor.store.database import Database

PARTITIONS = 4
_POLL_SECONDS = 0.1
_REPOSITORY = Path(__file__).parents[1]
_OF_OUR_MODEL = ("DLEMC_MODEL", "DLEMC_PRECISION")


class Process:
    def __init__(self, child: subprocess.Popen[bytes], port: int, log: Path) -> None:
        self._child, self._port, self._log = child, port, log

    @property
    def megabytes(self) -> float:
        resident_pages = Path(f"/proc/{self._child.pid}/statm").read_text().split()[1]
        return int(resident_pages) * os.sysconf("SC_PAGE_SIZE") / 1e6

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._child.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._child.send_signal(signal.SIGCONT)

    def check(self) -> None:
        if self._child.poll() is not None:
            raise SystemExit(f"{self._child.args!r} stopped: {last_lines(self._log.read_bytes())}")

    async def get(self, path: str) -> str | None:
        with suppress(aiohttp.ClientError):
            async with aiohttp.request("GET", f"http://127.0.0.1:{self._port}{path}") as response:
                return await response.text() if response.ok else None
        return None

    async def ready(self) -> None:
        while await self.get("/readyz") is None:
            self.check()
            await asyncio.sleep(_POLL_SECONDS)


@dataclass
class Rig:
    folder: Path
    settings: Settings
    producer: AIOKafkaProducer
    database: asyncpg.Connection
    tree: Path | None = None
    """Another revision's files, to run in the place of ours."""
    processes: list[Process] = field(default_factory=list)
    _alerted: dict[str, asyncio.Future[float]] = field(default_factory=dict)

    @contextmanager
    def process(self, module: str, *arguments: str, **variables: str) -> Iterator[Process]:
        port = free_port()
        log = self.folder / f"{port}.log"
        with log.open("wb") as output:
            child = subprocess.Popen(
                [sys.executable, "-m", module, *arguments],
                cwd=self.tree,
                env=_environment(self.tree) | variables | {"DLEMC_HTTP_PORT": str(port)},
                stdout=output,
                stderr=output,
            )
        will = LastWill.to_signal(child.pid, signal.SIGKILL)
        self.processes.append(Process(child, port, log))
        try:
            yield self.processes[-1]
        finally:
            child.kill()
            child.wait()
            will.revoke()

    async def publish(self, notices: Iterable[Notice | Title]) -> None:
        """Each under an id of its own, so that none is a repeat. A code is the key, as with `dlemc publish`."""
        for notice in notices:
            key = notice.security_code.encode() if isinstance(notice, Title) else None
            await self.producer.send(self.settings.input_topic, _encode(notice, secrets.token_hex(8)), key)
        await self.producer.flush()

    async def seconds_to_alert(self, notice: Notice) -> float:
        name = secrets.token_hex(8)
        self._alerted[name] = asyncio.get_running_loop().create_future()
        began = time.perf_counter()
        await self.producer.send(self.settings.input_topic, _encode(notice, name))
        async with asyncio.timeout(300):
            return await self._alerted[name] - began

    async def stored(self) -> int:
        for process in self.processes:
            process.check()
        return int(await self.database.fetchval("SELECT count(*) FROM announcements"))

    async def seconds_to_work_off(self, notices: Sequence[Notice | Title]) -> float:
        """Until a backlog is stored and every alert is sent. Publishing it does not count, and takes no core away."""
        goal = await self.stored() + len(notices)
        with ExitStack() as stack:
            for process in self.processes:
                stack.enter_context(process.paused())
            await self.publish(notices)
        began = time.perf_counter()
        owed = "SELECT EXISTS (SELECT FROM deliveries WHERE sent_at IS NULL)"
        while await self.stored() < goal or await self.database.fetchval(owed):  # noqa: ASYNC110
            await asyncio.sleep(_POLL_SECONDS)
        return time.perf_counter() - began

    async def note_alerts(self, alerts: AsyncIterator[Received]) -> None:
        async for _, alert in alerts:
            if (waiting := self._alerted.get(alert["data"]["announcement"]["id"])) and not waiting.done():
                waiting.set_result(time.perf_counter())


@asynccontextmanager
async def fresh_rig(sandbox: Sandbox, tree: Path | None = None) -> AsyncIterator[Rig]:
    name = f"bench{secrets.token_hex(4)}"
    owner = await asyncpg.connect(sandbox.postgres.url)
    await owner.execute(f"CREATE DATABASE {name}")
    await owner.close()
    url = urlsplit(sandbox.postgres.url)._replace(path=f"/{name}").geturl()
    os.environ.update(sandbox.environment, DLEMC_DATABASE_URL=url, DLEMC_DEVICE="cpu")
    os.environ.update(DLEMC_INPUT_TOPIC=name, DLEMC_GROUP_ID=name, DLEMC_ALERT_PREFIX=f"{name}.")
    settings = Settings.load()
    schema = settings.load_schema()
    if tree:
        command = sys.executable, "-m", "monitor", "migrate", f"--partitions={PARTITIONS}"
        await asyncio.to_thread(_run, command, tree, _environment(tree))
    else:
        async with Database(settings) as database:
            await database.attempt(migrate.upgrade)
    await kafka.create_topics(settings, schema.types, PARTITIONS)
    async with AsyncExitStack() as stack:
        producer = await stack.enter_async_context(kafka.connected(kafka.new_producer(settings), settings))
        alerts = await stack.enter_async_context(subscribe(settings, schema.types, from_start=True))
        rig = Rig(sandbox.folder, settings, producer, await asyncpg.connect(url), tree)
        stack.push_async_callback(rig.database.close)
        stack.callback(asyncio.create_task(rig.note_alerts(alerts)).cancel)
        yield rig


@contextmanager
def unpacked(revision: str) -> Iterator[Path]:
    """A revision of this repository, in a temporary folder."""
    with tempfile.TemporaryDirectory(prefix="dlemc-revision-") as folder:
        _run(["git", "archive", f"--output={folder}/files.tar", "--end-of-options", revision], _REPOSITORY)
        _run(["tar", "-xf", "files.tar"], Path(folder))
        yield Path(folder)


def _run(command: Sequence[str], folder: Path, environment: dict[str, str] | None = None) -> None:
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=False)
    if done.returncode:
        raise SystemExit(f"{' '.join(command)} failed: {last_lines(done.stderr)}")


def _environment(tree: Path | None) -> dict[str, str]:
    """Another revision runs its own default model."""
    if tree is None:
        return dict(os.environ)
    return {name: value for name, value in os.environ.items() if name not in _OF_OUR_MODEL} | {"PYTHONPATH": str(tree)}


def _encode(notice: Notice | Title, name: str) -> bytes:
    if isinstance(notice, Title):
        return json.dumps({"id": name, **notice._asdict()}, ensure_ascii=False).encode()
    return notice.model_copy(update={"id": name}).model_dump_json(exclude={"events"}, exclude_none=True).encode()
