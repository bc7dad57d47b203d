"""A notice may give the first day without trading in place of the last day with it."""

import re
from dataclasses import replace
from datetime import date

from model.events import Document, Event, Span
from model.market.calendar import TradingCalendar
from model.text.folding import fold

_REACH = 40
_NAMED_BEFORE = re.compile(r"(?:停止(?:交易|转让)|停牌)(?:的?起始)?(?:日期?|时间)[为是:]?自?$")
_SAID_AFTER = re.compile(
    r"(?:\([^()]*\))?(?:[^,。;]{0,4}?起,?[^,。;]{0,12}?|开始|将|即)?(?:停止(?:交易|转让)|不再交易)(?!日)"
)
_IS_LAST = re.compile("最后一?个?(?:交易|转让)日|[收闭][市盘]后")


def with_last_trading_day(event: Event, document: Document, calendar: TradingCalendar) -> Event:
    """In 自7月30日起停止交易, the last trading day is the one before 30 July."""
    argument = event.arguments.get("last_trading_date")
    if not (argument and argument.value and any(_is_first_without(span, document) for span in argument.mentions)):
        return event
    last = calendar.before(date.fromisoformat(argument.value))
    return replace(event, arguments=event.arguments | {"last_trading_date": replace(argument, value=last.isoformat())})


def _is_first_without(span: Span, document: Document) -> bool:
    before, after = fold(document.before(span, _REACH)), fold(document.after(span, _REACH))
    if _NAMED_BEFORE.search(before):
        return True
    said = _SAID_AFTER.match(after)
    return bool(said and not _IS_LAST.search(re.split("[,。;]", before)[-1][-12:] + said[0]))
