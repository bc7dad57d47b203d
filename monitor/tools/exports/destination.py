"""An export reaches its file, or standard output, whole or not at all."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import IO

from monitor.errors import MonitorError
from monitor.tools.exports import Format, Record, Write
from monitor.tools.exports.lines import begin_csv, begin_json_lines, begin_table
from monitor.tools.exports.workbook import workbook


@contextmanager
def exporting(
    form: Format, path: Path | None, columns: Sequence[str], expected: int
) -> Iterator[Callable[[Iterable[Record]], None]]:
    """Yields a function that writes records. It never waits for a reader, so it may be called in a transaction."""
    with _explained(path), _staged(path) as file, _writer(form, file, columns, expected) as write:

        def write_all(records: Iterable[Record]) -> None:
            with _explained(path):  # In a transaction, an OSError would pass for a lost connection.
                for record in records:
                    write(record)

        yield write_all


def write_whole(path: Path, content: bytes) -> None:
    with _explained(path), _staged(path) as file:
        file.write(content)


def _writer(form: Format, file: IO[bytes], columns: Sequence[str], expected: int) -> AbstractContextManager[Write]:
    match form:
        case Format.XLSX:
            return workbook(file, columns, expected)
        case Format.TABLE:
            return nullcontext(begin_table(file))
        case Format.JSONL:
            return nullcontext(begin_json_lines(file))
        case Format.CSV | Format.PLAIN_CSV:
            return nullcontext(begin_csv(file, columns, for_excel=form is Format.CSV))


@contextmanager
def _explained(path: Path | None) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # As after `| head`; Typer ends quietly.
    except OSError as error:
        raise MonitorError(f"cannot write {path or 'the events'}: {error.strerror or error}") from None


@contextmanager
def _staged(path: Path | None) -> Iterator[IO[bytes]]:
    if path is None or (path.exists() and not path.is_file()):
        with path.open("wb") if path else nullcontext(sys.stdout.buffer) as stream, tempfile.TemporaryFile() as file:
            yield file
            file.seek(0)
            shutil.copyfileobj(file, stream)
            stream.flush()
        return
    target = path.resolve()
    draft = target.with_name(f".dlemc-{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
