"""The user's table of old and new codes."""

import re

from monitor.lists.rows import BadList, Row, Sheet, below, first_with_codes, numeric_columns

_OLD_HEADING = re.compile(r"(?:旧|舊|原|变更前).*代[码碼]|OLD(?:CODE)?")
_NEW_HEADING = re.compile(r"(?:新|现|变更后).*代[码碼]|NEW(?:CODE)?")


def read_code_changes(sheets: list[Sheet]) -> dict[str, str]:
    """Each old code, mapped to the latest one, however many changes lie between. Each sheet with a header counts."""
    headed = [(header, sheet) for sheet in sheets if (header := next(filter(_columns, sheet), None))]
    pairs = [(row, _columns(header)) for header, sheet in headed for row in below(header, sheet)]
    if not headed:
        pairs = _without_a_header(first_with_codes(sheets))
    if not pairs:
        raise BadList("it has no codes")
    steps: dict[str, str] = {}
    for row, columns in pairs:
        old, new = (row.code(column).code for column in columns)
        if old != new and steps.setdefault(old, new) != new:
            raise BadList(f"line {row.line}: {old} becomes both {steps[old]} and {new}")
    return {old: _latest(old, steps) for old in steps}


def _columns(header: Row) -> list[int]:
    """The old codes' and the new codes', or none if the row is no header."""
    old, new = header.headings(_OLD_HEADING), header.headings(_NEW_HEADING)
    return [old[0], new[0]] if old and new else []


def _without_a_header(rows: Sheet) -> list[tuple[Row, list[int]]]:
    rows = rows[next((at for at, row in enumerate(rows) if numeric_columns([row])), len(rows)) :]
    columns = numeric_columns(rows)
    if rows and len(columns) != 2:
        raise BadList("cannot tell the old codes from the new; head their columns old_code and new_code")
    return [(row, columns) for row in rows]


def _latest(code: str, steps: dict[str, str]) -> str:
    passed = set()
    while code in steps:
        if code in passed:
            raise BadList(f"the changes of {code} lead back to {code}")
        passed.add(code)
        code = steps[code]
    return code
