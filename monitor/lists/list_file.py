"""A list that follows its file, and outlasts a broken one."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

import structlog

from monitor import metrics
from monitor.errors import MonitorError
from monitor.lists.rows import BadList, Sheet, sheets_in

log = structlog.get_logger(__name__)

T = TypeVar("T")
MAX_BYTES = 8 * 1024 * 1024
SETTLE_SECONDS = 10.0


class ListFile(Generic[T]):
    """Half of a list can look like a whole one. So additions count at once, and the rest when the file has settled."""

    def __init__(self, path: Path, parse: Callable[[list[Sheet]], dict[str, T]]) -> None:
        self.path = path
        self._parse = parse
        self._stamp = self._read_stamp()
        self._changed_at: float | None = None
        try:
            self.entries = self._settled = self._read()
        except BadList as error:
            raise MonitorError(f"{path}: {error}") from None
        metrics.LIST_BROKEN.labels(path).set(0)

    def refresh(self) -> None:
        """Blocks on the file system. A fault of the file is logged, never raised."""
        stamp = self._read_stamp()
        if stamp != self._stamp:
            self._stamp, self._changed_at = stamp, time.monotonic()
            self._reload(settled=False)
        elif self._changed_at is not None and time.monotonic() - self._changed_at >= SETTLE_SECONDS:
            self._changed_at = time.monotonic()
            self._reload(settled=True)

    def _reload(self, *, settled: bool) -> None:
        try:
            found = self._read()
        except BadList as error:
            log.error("a list is broken; its last good content stays in use", file=str(self.path), cause=str(error))
            metrics.LIST_BROKEN.labels(self.path).set(1)
            return
        metrics.LIST_BROKEN.labels(self.path).set(0)
        if not settled:
            self.entries = self.entries | found | self._settled
            return
        added, removed = found.keys() - self._settled.keys(), sorted(self._settled.keys() - found.keys())
        report = log.warning if removed else log.info
        report("list reloaded", file=str(self.path), added=len(added), removed=len(removed), first_removed=removed[:20])
        self.entries = self._settled = found
        self._changed_at = None

    def _read_stamp(self) -> tuple[int, ...]:
        try:
            status = self.path.stat()
        except OSError:
            return ()
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def _read(self) -> dict[str, T]:
        try:
            with self.path.open("rb") as file:
                content = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise BadList(f"cannot be read: {error.strerror}") from None
        if len(content) > MAX_BYTES:
            raise BadList(f"it is over the limit of {MAX_BYTES:,} bytes")
        return self._parse(sheets_in(content))
