"""The queries of docs/queries.md, read from the page so that what is tested and timed is what people copy."""

import re
from pathlib import Path
from typing import NamedTuple

PAGE = Path(__file__).parents[1] / "docs" / "queries.md"


class WorkedQuery(NamedTuple):
    heading: str
    sql: str
    table: list[list[str]]
    """The answer that the page shows, with its header."""


def worked_queries() -> list[WorkedQuery]:
    found = []
    for section in PAGE.read_text(encoding="utf-8").split("\n## ")[1:]:
        if match := re.search(r"```sql\n(.*?);\n```", section, re.DOTALL):
            lines = re.findall(r"^\|(?!-)(.*)\|$", section[match.end() :], re.MULTILINE)
            table = [[cell.strip() for cell in line.split("|")] for line in lines]
            found.append(WorkedQuery(section.partition("\n")[0], match[1], table))
    return found
