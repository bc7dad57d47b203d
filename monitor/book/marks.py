"""What a notice's words add to its events: that it continues, postpones, corrects or calls off an earlier one."""

import re
from collections.abc import Sequence
from dataclasses import replace

from model import Document, Event, Span, fold
from monitor.book.entries import EXITS, STOPS, Mark

_SENTENCE_LENGTH = 120
_TITLE_LENGTH = 300
_OPENING_LENGTH = 1500

_WITHDRAWN_FILING = re.compile(r"[(【\[]已?(?:取消|作废|撤销)[)】\]]")
_POSTPONES = re.compile(
    r"继续停牌|延长.{0,4}停牌|停牌延期|(?:延期|延迟|推迟|暂不|暂缓|取消|无法按期|不能按期)复牌|复牌延期"
)
_PROGRESS = re.compile(f"停牌|进展|{_POSTPONES.pattern}")
_PLANNED = re.compile(r"(?:原定|原计划|原拟|原预计|无法|不能)[^,]{0,6}$")
_CONTINUES = re.compile(r"停牌[^暨]{0,6}进展|停牌期[间满届]")
_GOES_ON = re.compile(r"继续(?:停牌|暂停)|延期复牌")
_ABOUT_THE_PAST = re.compile(r"停牌前|不停牌|转股")
_SECOND_HAND = re.compile(r"意见|说明|议案|股东大?会|董事会决议")
_RESUMES = re.compile(r"(?<!延期|延迟|推迟|暂不|暂缓|取消|按期)复牌(?!延期)")
_CORRECTS = re.compile(
    r"更正|修正|(?:调整|变更).{0,4}[停复摘]牌(?:时间|日)|[停复摘]牌(?:时间|日期?)的?(?:调整|变更)|提前复牌"
)
_HEDGE = re.compile(r"预计|预期|不超过|不晚于|不迟于|不少于|最[长多迟晚]|至[少多]|以内|日内|原则上|争取|累计|左右|暂定")
_AGAIN = re.compile(r"(?:再次|再度|[二两三]次|二度).{0,6}临时?停")
_RISK = re.compile(r"(?:上市|摘牌)的?(?:第.{1,3}次)?风险提示")
_CALLS_OFF = re.compile(
    r"(?:取消|撤销|撤回|不再|不(?!提前))(?:本次|此次|公司|股票|申请|实施|临时)*(停牌|摘牌|暂停上市|终止上市|提前赎回(?!权))(?!风险|期间|前|后)"
)
_MAY_CALL_OFF = re.compile("取消|撤回|不再")
_NOT_DECIDED = re.compile(r"[若如拟曾]|可能|是否|届时|一旦|有权|[起后],?$|复牌")
_OLD_PLAN = re.compile(r"原(?:定|计划|拟|公告|披露)|更正前")
_MOVED_TO = re.compile(r"(?:(?:更正|调整|变更|改)[为至到于在]|(?:提前|推迟|顺延|延期|延后)[至到于]|更正后)[^。]{0,16}$")
_REMINDER = re.compile(r"第.{1,3}次|已进入|首[日个]|最后一个?交易日|今日")
_IS_CALLED_OFF = re.compile(r"(停牌)(?:申请|事项|安排)?的?(?:取消|撤销|撤回)(?=的?(?:提示性)?公告|$)")
_CALLED_OFF = {
    "停牌": STOPS,
    "摘牌": ("delisting",),
    "提前赎回": ("early_redemption",),
    "暂停上市": ("listing_suspension",),
    "终止上市": ("listing_termination",),
}


def title_of(document: Document) -> str:
    """Folded, and without （已取消）, which withdraws the filing and not the fact."""
    return _WITHDRAWN_FILING.sub("", fold(document.title[:_TITLE_LENGTH]))


def is_progress(title: str) -> bool:
    return bool(_PROGRESS.search(title) and not _ABOUT_THE_PAST.search(title))


def called_off(title: str, document: Document, events: Sequence[Event]) -> frozenset[str]:
    """The types that it calls off. In a body, a bare 不停牌 most often answers another question."""
    stated = {event.type for event in events}
    words = _CALLS_OFF.findall(title) + _IS_CALLED_OFF.findall(title)
    opening = document.body[:_OPENING_LENGTH]
    for sentence in re.split("[。;]", fold(opening)) if _MAY_CALL_OFF.search(opening) else ():
        for found in _CALLS_OFF.finditer(sentence):
            is_decided = _MAY_CALL_OFF.match(found[0]) and not _NOT_DECIDED.search(sentence[: found.start()])
            if is_decided and stated.isdisjoint(_CALLED_OFF[found[1]]):
                words.append(found[1])
    return frozenset(kind for word in words for kind in _CALLED_OFF[word])


def marks_of_notice(title: str) -> frozenset[Mark]:
    """For a notice without events. An adviser's opinion on a postponement is filed on any day."""
    ignored = {Mark.ABOUT_A_STOP, Mark.POSTPONES} if _SECOND_HAND.search(title) else {Mark.ABOUT_A_STOP}
    return frozenset(marks_of_title(title) - ignored)


def marks_of_title(title: str) -> set[Mark]:
    found = {
        Mark.POSTPONES: _POSTPONES.search(title) and not _RESUMES.search(title),
        Mark.CONTINUES: _POSTPONES.search(title) or _CONTINUES.search(title),
        Mark.ABOUT_A_STOP: "停牌" in title and not _RESUMES.search(title),
        Mark.CORRECTS: _CORRECTS.search(title),
    }
    return {mark for mark, is_there in found.items() if is_there}


def marks_of_event(event: Event, document: Document, title: str, title_marks: set[Mark]) -> frozenset[Mark]:
    marks, evidence = set(title_marks), fold(document.quote(event.evidence))
    is_moved = _is_moved(event, document)
    if event.type not in STOPS:
        is_put_off = event.type == "resumption" and Mark.POSTPONES in marks and _is_only_planned(event, document)
        marks &= {Mark.CORRECTS, Mark.POSTPONES} if is_put_off else {Mark.CORRECTS}
        if event.type == "delisting_period":
            marks |= {Mark.CONTINUES} if _REMINDER.search(title + evidence) else set()
        elif event.type in EXITS and event.type != "early_redemption" and _RISK.search(title):
            marks |= set() if event.value("effective_date") else {Mark.ONLY_A_RISK}
        return frozenset(marks | {Mark.CORRECTS} if is_moved else marks)
    if _GOES_ON.search(evidence):
        marks |= {Mark.CONTINUES, Mark.POSTPONES, Mark.LATER_DAY}
    if is_moved and Mark.CONTINUES not in marks:
        marks.add(Mark.CORRECTS)
    if _AGAIN.search(title + evidence):
        marks.add(Mark.AGAIN)
    lengths = (argument for role in ("duration", "until") if (argument := event.arguments.get(role)))
    if any(
        _HEDGE.search(_before(document, span) + document.quote(replace(span, end=span.end + 2)))
        for argument in lengths
        for span in argument.mentions
    ):
        marks.add(Mark.EXPECTED_END)
    return frozenset(marks)


def _is_moved(event: Event, document: Document) -> bool:
    """原定3月9日，现改为3月12日, whatever the title says."""
    day = event.arguments.get("effective_date")
    is_new_day = day and any(_MOVED_TO.search(_before(document, span)) for span in day.mentions)
    return bool(is_new_day and _OLD_PLAN.search(fold(document.body[:_OPENING_LENGTH])))


def _is_only_planned(event: Event, document: Document) -> bool:
    """A postponement recites the day that it gives up: 原定于3月16日复牌. A day without a value is no new one."""
    day = event.arguments.get("effective_date")
    return not (day and day.value) or any(_PLANNED.search(_before(document, one)) for one in day.mentions)


def _before(document: Document, span: Span) -> str:
    """The span's sentence, as far as the span."""
    return re.split("[。;]", fold(document.before(span, _SENTENCE_LENGTH)))[-1]
