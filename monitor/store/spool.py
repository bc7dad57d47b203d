"""A collection that is too large for memory, in a temporary file that no other process can open."""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

from monitor.errors import MonitorError

T = TypeVar("T")

_TABLES = """
    CREATE TABLE items (id text PRIMARY KEY, item blob);
    CREATE TABLE keys (key text, id text, PRIMARY KEY (key, id)) WITHOUT ROWID;
    CREATE INDEX keys_of_an_item ON keys (id);
"""


class Spool(Generic[T]):
    """Items with ids, each of which can also be found by any of its keys. Ids and keys count by their text."""

    def __init__(self) -> None:
        self._file = sqlite3.connect("")  # SQLite deletes it however the process ends.
        self._file.executescript(_TABLES)

    def close(self) -> None:
        self._file.close()

    def put(self, item_id: object, item: T, keys: Iterable[object] = ()) -> None:
        """In place of any item with that id."""
        name = str(item_id)
        with _explained():
            self._file.execute("REPLACE INTO items VALUES (?, ?)", (name, pickle.dumps(item)))
            self._file.execute("DELETE FROM keys WHERE id = ?", (name,))
            self._file.executemany("INSERT OR IGNORE INTO keys VALUES (?, ?)", ((str(key), name) for key in keys))

    def find(self, keys: Iterable[object]) -> list[T]:
        query = "SELECT id, item FROM keys JOIN items USING (id) WHERE key = ?"
        found = dict(row for key in keys for row in self._file.execute(query, (str(key),)))
        return [pickle.loads(found[name]) for name in sorted(found)]

    def pages(self, size: int) -> Iterator[list[T]]:
        """In the order in which they were put."""
        cursor = self._file.execute("SELECT item FROM items ORDER BY rowid")
        while rows := cursor.fetchmany(size):
            yield [pickle.loads(item) for (item,) in rows]

    def __contains__(self, item_id: object) -> bool:
        return self._file.execute("SELECT 1 FROM items WHERE id = ?", (str(item_id),)).fetchone() is not None

    def __len__(self) -> int:
        return int(self._file.execute("SELECT count(*) FROM items").fetchone()[0])


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise MonitorError(f"cannot write a temporary file: {error}; set TMPDIR to a folder with room") from None
