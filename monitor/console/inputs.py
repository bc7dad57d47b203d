"""What a request says in its address and its form, checked."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date
from typing import Generic, NamedTuple, TypeVar
from uuid import UUID

from aiohttp import web

from monitor.announcements.announcement import storable
from monitor.announcements.published import YEARS

T = TypeVar("T")

LAST_PAGE = 2000


class Problem(Exception):
    """It becomes an error page, with its cause in the visitor's language."""

    def __init__(self, status: int, chinese: str, english: str, *values: object) -> None:
        super().__init__(english.format(*values))
        self.status = status
        self.wording = chinese.format(*values), english.format(*values)


class Page(NamedTuple, Generic[T]):
    rows: Sequence[T]
    paging: "Paging"
    has_more: bool


class Paging(NamedTuple):
    parameter: str
    number: int
    size: int

    @property
    def limit(self) -> int:
        """One row more than is shown tells whether another page follows."""
        return self.size + 1

    @property
    def offset(self) -> int:
        return (self.number - 1) * self.size

    def of(self, rows: Sequence[T]) -> Page[T]:
        return Page(rows[: self.size], self, len(rows) > self.size and self.number < LAST_PAGE)


class Inputs:
    def __init__(self, given: Mapping[str, object]) -> None:
        self.texts = {name: storable(value) for name, value in given.items() if isinstance(value, str)}

    def text(self, name: str) -> str:
        return self.texts.get(name, "").strip()

    def choice(self, name: str, choices: Collection[str]) -> str | None:
        if (written := self.text(name)) and written not in choices:
            raise _wrong(name, written, ", ".join(choices), f"one of {', '.join(choices)}")
        return written or None

    def number(self, name: str, lowest: int = 1, highest: int = 2**62) -> int | None:
        if not (written := self.text(name)):
            return None
        if not (written.isdecimal() and len(written) < 20 and lowest <= int(written) <= highest):
            raise _wrong(name, written, f"{lowest} 至 {highest:,} 的整数", f"a number from {lowest} to {highest:,}")
        return int(written)

    def day(self, name: str) -> date | None:
        if not (written := self.text(name)):
            return None
        try:
            if (day := date.fromisoformat(written)).year in YEARS:
                return day
        except ValueError:
            pass
        raise _wrong(name, written, "2026-03-09 这样的日期", "a date such as 2026-03-09")

    def key(self, name: str) -> UUID | None:
        try:
            return UUID(written) if (written := self.text(name)) else None
        except ValueError:
            raise _wrong(name, written, "完整的 ID", "a whole id") from None

    def paging(self, size: int, parameter: str = "page") -> Paging:
        return Paging(parameter, self.number(parameter, highest=LAST_PAGE) or 1, size)


async def posted(request: web.Request) -> Mapping[str, object]:
    try:
        return await request.post()
    except (ValueError, LookupError):
        raise Problem(400, "无法解析提交的表单。", "The form that was sent cannot be read.") from None


def _wrong(name: str, written: str, chinese: str, english: str) -> Problem:
    return Problem(
        400, "{0} 应为 {2}，而不是“{1}”。", "{0} must be {3}, not {1!r}.", name, written[:60], chinese, english
    )
