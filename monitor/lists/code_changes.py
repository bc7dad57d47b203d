"""The user's table of old and new codes."""

import re

from monitor.lists.rows import BadList, Sheet, below, numeric_columns

_OLD_HEADING = re.compile(r"(?:旧|舊|原|变更前).*代[码碼]|OLD(?:CODE)?")
_NEW_HEADING = re.compile(r"(?:新|现|变更后).*代[码碼]|NEW(?:CODE)?")


def read_code_changes(sheets: list[Sheet]) -> dict[str, str]:
    """Each old code, mapped to the latest one, however many changes lie between."""
    rows = next(filter(None, sheets), [])
    if header := next((row for row in rows if row.headings(_OLD_HEADING) and row.headings(_NEW_HEADING)), None):
        rows, columns = below(header, rows), [header.headings(_OLD_HEADING)[0], header.headings(_NEW_HEADING)[0]]
    else:
        rows = rows[next((at for at, row in enumerate(rows) if numeric_columns([row])), len(rows)) :]
        columns = numeric_columns(rows)
    if not rows:
        raise BadList("it has no codes")
    if len(columns) != 2:
        raise BadList("cannot tell the old codes from the new; head their columns old_code and new_code")
    steps: dict[str, str] = {}
    for row in rows:
        old, new = (row.code(column).code for column in columns)
        if old != new and steps.setdefault(old, new) != new:
            raise BadList(f"line {row.line}: {old} becomes both {steps[old]} and {new}")
    return {old: _latest(old, steps) for old in steps}


def _latest(code: str, steps: dict[str, str]) -> str:
    passed = set()
    while code in steps:
        if code in passed:
            raise BadList(f"the changes of {code} lead back to {code}")
        passed.add(code)
        code = steps[code]
    return code
