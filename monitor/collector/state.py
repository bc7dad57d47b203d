"""What a collector has done and still owes, in a SQLite file. Nothing is noted here before Kafka has it."""

import sqlite3
import time
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple
from uuid import UUID

from monitor.announcements.announcement import Announcement
from monitor.errors import MonitorError

_SCHEMA = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS seen (job TEXT, key BLOB, seen_at REAL, PRIMARY KEY (job, key)) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS closed_days (job TEXT, scope TEXT, day TEXT, PRIMARY KEY (job, scope, day));
    CREATE TABLE IF NOT EXISTS owed_pdfs (
        job TEXT, key BLOB, message BLOB, tries INTEGER DEFAULT 0, due_at REAL, PRIMARY KEY (job, key)
    );
    CREATE TABLE IF NOT EXISTS refusals (job TEXT PRIMARY KEY, at REAL);
"""


class OwedPdf(NamedTuple):
    key: bytes
    announcement: Announcement
    tries: int
    due_at: float


class State:
    def __init__(self, path: Path, job: str) -> None:
        """Jobs can share a file, and know nothing of each other."""
        self._job = job
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = sqlite3.connect(path, timeout=30)
            self._file.executescript(_SCHEMA)
        except (OSError, sqlite3.Error) as error:
            raise MonitorError(f"DLEMC_COLLECT_STATE: cannot use {path}: {error}") from None

    def close(self) -> None:
        self._file.close()

    def has_seen(self, key: UUID) -> bool:
        return bool(self._run("SELECT 1 FROM seen WHERE job = ? AND key = ?", key.bytes))

    def note(self, keys: Iterable[UUID], owed: Iterable[Announcement] = ()) -> None:
        now = time.time()
        with self._file:
            self._file.executemany("REPLACE INTO seen VALUES (?, ?, ?)", [(self._job, key.bytes, now) for key in keys])
            self._file.executemany(
                "REPLACE INTO owed_pdfs (job, key, message, due_at) VALUES (?, ?, ?, ?)",
                [(self._job, one.revision.bytes, one.to_message(), now) for one in owed],
            )

    @property
    def last_seen_at(self) -> float | None:
        at: float | None = self._run("SELECT max(seen_at) FROM seen WHERE job = ?")[0][0]
        return at

    def forget_seen_before(self, moment: float) -> None:
        self._run("DELETE FROM seen WHERE job = ? AND seen_at < ?", moment)

    def closed_days(self, scope: str) -> set[date]:
        rows = self._run("SELECT day FROM closed_days WHERE job = ? AND scope = ?", scope)
        return {date.fromisoformat(day) for (day,) in rows}

    def close_day(self, scope: str, day: date) -> None:
        self._run("REPLACE INTO closed_days VALUES (?, ?, ?)", scope, day.isoformat())

    @property
    def pdfs_owed(self) -> int:
        return int(self._run("SELECT count(*) FROM owed_pdfs WHERE job = ?")[0][0])

    def next_pdf(self) -> OwedPdf | None:
        query = "SELECT key, message, tries, due_at FROM owed_pdfs WHERE job = ? ORDER BY due_at LIMIT 1"
        for key, message, tries, due_at in self._run(query):
            return OwedPdf(key, Announcement.from_message(message), tries, due_at)
        return None

    def put_off(self, pdf: OwedPdf, seconds: float) -> None:
        change = "UPDATE owed_pdfs SET tries = tries + 1, due_at = ?3 WHERE job = ?1 AND key = ?2"
        self._run(change, pdf.key, time.time() + seconds)

    def hasten_pdfs(self) -> None:
        self._run("UPDATE owed_pdfs SET tries = 0, due_at = ?2 WHERE job = ?1", time.time())

    def settle(self, pdf: OwedPdf) -> None:
        self._run("DELETE FROM owed_pdfs WHERE job = ? AND key = ?", pdf.key)

    @property
    def refused_at(self) -> float:
        return float(self._run("SELECT coalesce(max(at), 0) FROM refusals WHERE job = ?")[0][0])

    def note_refusal(self) -> None:
        self._run("REPLACE INTO refusals VALUES (?, ?)", time.time())

    def _run(self, statement: str, *values: object) -> list[Any]:
        with self._file:
            return self._file.execute(statement, (self._job, *values)).fetchall()
