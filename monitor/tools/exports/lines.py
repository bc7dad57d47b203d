"""The formats that are text: a table to read, CSV and JSON Lines."""

import codecs
import csv
import json
from collections.abc import Sequence
from typing import IO

from rich.cells import cell_len

from monitor.terminal import printable
from monitor.tools.exports import Record, Write
from monitor.tools.exports.cells import as_text, looks_like_figure, looks_like_formula

_TABLE = {
    "effective_date": ("date", 10),
    "effective_time": ("time", 8),
    "security_code": ("code", 6),
    "short_name": ("name", 12),
    "type": ("type", 19),
    "evidence": ("evidence", 0),
}


def begin_table(file: IO[bytes]) -> Write:
    def write(record: Record) -> None:
        if record.get("is_overruled"):
            record = {**record, "evidence": f"(overruled) {record['evidence']}"}
        cells = ((printable(as_text(record[name])) or "-", width) for name, (_, width) in _TABLE.items())
        file.write(("  ".join(cell + " " * (width - cell_len(cell)) for cell, width in cells) + "\n").encode())

    write({name: heading for name, (heading, _) in _TABLE.items()})
    return write


def begin_json_lines(file: IO[bytes]) -> Write:
    def write(record: Record) -> None:
        line = json.dumps(record, ensure_ascii=False, default=as_text)
        # JSON allows these within a string, but some readers end a line at them.
        for separator in "\x85\u2028\u2029":
            line = line.replace(separator, f"\\u{ord(separator):04x}")
        file.write(f"{line}\n".encode())

    return write


def begin_csv(file: IO[bytes], columns: Sequence[str], *, for_excel: bool) -> Write:
    """Excel needs the byte order mark to read Chinese, and takes even a quoted 000001 for the number 1.

    A tab after the digits keeps them text, and does not show. The other known way, ="000001", is a formula.
    """

    def cell(value: object) -> str:
        if not isinstance(value, str):
            return as_text(value)
        if looks_like_formula(value):
            return f"'{value}"
        return f"{value}\t" if for_excel and looks_like_figure(value) else value

    text = codecs.getwriter("utf-8-sig" if for_excel else "utf-8")(file)
    writer = csv.writer(text, quoting=csv.QUOTE_ALL if for_excel else csv.QUOTE_MINIMAL)
    writer.writerow(columns)
    return lambda record: writer.writerow([cell(record[name]) for name in columns])
