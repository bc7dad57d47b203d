"""Follows a folder, and sends each file once it is whole, and again when it changes."""

import asyncio
import fcntl
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from uuid import UUID

from monitor import metrics
from monitor.announcements.announcement import Announcement
from monitor.announcements.files import Problem, read_announcements
from monitor.announcements.files.folders import list_files
from monitor.collector import whole_files
from monitor.collector.outlet import Outlet
from monitor.collector.state import State
from monitor.errors import describe
from monitor.health import Health
from monitor.identifiers import digest
from monitor.settings.feed_fields import FeedFields

POLL_SECONDS = 1
SETTLE_SECONDS = 3
CUT_PDF_SECONDS = 600
"""How long a PDF without its last mark may stand still before it is reported."""
CHUNK = 500
_STILL_COMING = (".part", ".partial", ".crdownload", ".download", ".tmp", ".filepart")


class Folder:
    def __init__(self, path: Path, feed_fields: FeedFields, state: State, outlet: Outlet, health: Health) -> None:
        self._path, self._feed_fields = path, feed_fields
        self._state, self._outlet, self._health = state, outlet, health
        self._first_seen: dict[UUID, float] = {}
        """When each unsent file was first found with its present size and time."""

    async def follow_forever(self) -> None:
        metrics.COLLECTOR_LAST_NEW.labels("folder").set(self._state.last_seen_at or time.time())
        while True:
            self._health.report("folder", None if self._path.is_dir() else f"{self._path} is gone")
            listed = await asyncio.to_thread(self._list)
            unsent = {key: file for key, file in listed.items() if not self._state.has_seen(key)}
            self._first_seen = {key: self._first_seen.get(key, time.monotonic()) for key in unsent}
            for key, file in unsent.items():
                with suppress(FileNotFoundError):
                    if await self._send_if_whole(key, file):
                        self._state.note([key])
                        metrics.COLLECTOR_LAST_NEW.labels("folder").set_to_current_time()
            await asyncio.sleep(POLL_SECONDS)

    def _list(self) -> dict[UUID, Path | Problem]:
        listed: dict[UUID, Path | Problem] = {}
        for file in list_files([self._path]) if self._path.is_dir() else ():
            if isinstance(file, Path):
                with suppress(OSError):
                    listed[_key_of(file)] = file
            elif file.place != str(self._path) and not file.place.lower().endswith(_STILL_COMING):
                listed[digest(str(file))] = file
        return listed

    async def _send_if_whole(self, key: UUID, file: Path | Problem) -> bool:
        if (age := time.monotonic() - self._first_seen[key]) < SETTLE_SECONDS:
            return False
        if isinstance(file, Problem):
            self._outlet.report(file)
            return True
        # Sending the files before it took time.
        if _key_of(file) != key or _is_open_for_writing(file) or not (size := _size_of(file)):
            return False
        try:
            if size > whole_files.MAX_FILE_BYTES:
                self._outlet.give_up(f"{file}: is over {whole_files.MAX_FILE_BYTES:,} bytes; use `dlemc publish`")
            elif file.suffix.lower() != ".pdf" or whole_files.is_whole_pdf(file):
                await self._send(read_announcements([file], self._feed_fields))
            elif age < CUT_PDF_SECONDS:
                return False
            else:
                self._outlet.give_up(f"{file}: is not a whole PDF")
        except PermissionError as error:
            self._outlet.give_up(f"{file}: {describe(error)}")
        return True

    async def _send(self, found: Iterator[Announcement | Problem]) -> None:
        while chunk := await asyncio.to_thread(list, islice(found, CHUNK)):
            for problem in (one for one in chunk if isinstance(one, Problem)):
                self._outlet.report(problem)
            await self._outlet.send([one for one in chunk if isinstance(one, Announcement)])


def _key_of(file: Path) -> UUID:
    """With the time of its last change of any kind, so that mending its permissions has it read again."""
    status = file.stat()
    return digest(str(file), status.st_size, status.st_ctime_ns)


def _size_of(file: Path) -> int:
    return file.stat().st_size


def _is_open_for_writing(file: Path) -> bool:
    """Linux refuses a lease on such a file. It tells only the file's owner, and knows only of this machine."""
    if sys.platform == "linux":
        try:
            with file.open("rb") as opened:
                fcntl.fcntl(opened, fcntl.F_SETSIG, signal.SIGURG)  # The usual signal would end this process.
                fcntl.fcntl(opened, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        except OSError as error:
            return isinstance(error, BlockingIOError)
    return False
