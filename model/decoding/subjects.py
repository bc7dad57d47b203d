"""Gives an event the names of its own security, and not those of a company that the text only mentions."""

import re
from dataclasses import replace

from model.events import Argument, Document, Event, SecurityKind
from model.text.folding import fold
from model.text.names import may_be_one_company, name_stem
from model.text.subjects import concerns_a_relative, filer_of
from model.text.values import clean_name

_SENTENCES_BACK = 3
_REACH = 600
_LOST_CHARACTERS = 2
_BUYS = re.compile("(?:收购|购买|并购|受让|入股|增资)$")
_TOGETHER = re.compile("双方|两家|[均都]|双双")


def without_bystanders(events: list[Event], document: Document) -> list[Event]:
    """A round-up names many companies. Evidence that names one of them is no evidence for the others."""
    named = [(event, fold(name)) for event in events if (name := event.value("short_name")) and not _is_bond(event)]

    def is_bystander(event: Event, name: str) -> bool:
        has_code = bool(event.value("security_code"))
        others = [other for rival, other in named if rival.type == event.type]
        # Two coded funds are most often classes of one, and a sentence may name either for both.
        if len(others) < 2 + (has_code and not _is_share(event)):
            return False
        same_type = [rival for rival, _ in named if rival.type == event.type and rival is not event]
        if not has_code and (_is_bought(event, document) or any(_is_miscut(event, rival) for rival in same_type)):
            return True
        sentences = _sentences_up_to(event, document)
        # A later sentence may go on about the last company that was named, as in 其股票明起复牌.
        nearby = sentences if _is_share(event) and not has_code else sentences[:1]
        for text in [*([] if has_code else [fold(document.quote(event.evidence))]), *nearby]:
            if found := [other for other in others if other in text]:
                return not any(may_be_one_company(name, other) for other in found)
        return False

    bystanders = [event for event, name in named if is_bystander(event, name)]
    return [event for event in events if event not in bystanders]


def with_own_names(event: Event, document: Document) -> Event:
    """Without a buyer's name for the issuer's, and without the filer's code for a subsidiary's."""
    foreign = set()
    name, company = event.value("short_name"), event.value("company")
    if name and company and _is_share(event) and event.type != "name_change":
        foreign |= set() if len(set(name_stem(name)) & set(fold(company))) > 1 else {"company"}
    code, filers_name = filer_of(document)
    is_named_as_filer = name and filers_name and may_be_one_company(name, filers_name)
    if code and event.value("security_code") == code and not is_named_as_filer and concerns_a_relative(event, document):
        foreign.add("security_code")
    return replace(event, arguments=event.arguments_without(*foreign))


def with_whole_name(event: Event, document: Document) -> Event:
    """A fund's full name begins like a short name, and the tagger may cut it there."""
    short, full = event.arguments.get("short_name"), event.arguments.get("security_name")
    if not (short and full and short.mentions and event.security_kind is SecurityKind.FUND):
        return event
    ends = {
        (span.field, start): span.end
        for span in full.mentions
        for start in range(max(span.start - _LOST_CHARACTERS, 0), span.start + 1)
        if start == span.start or document.quote(replace(span, start=start, end=span.start)).isalnum()
    }
    if any((span.field, span.end) not in ends for span in short.mentions):
        return event
    spans = tuple(replace(span, end=ends[span.field, span.end]) for span in short.mentions)
    whole = Argument(text := document.quote(spans[0]), clean_name(text), spans)
    return replace(event, arguments=event.arguments_without("short_name") | {"security_name": whole})


def _is_bought(event: Event, document: Document) -> bool:
    """In 甲拟收购乙，股票明起停牌, the shares are the buyer's."""
    mentions = event.arguments["short_name"].mentions
    before = [document.before(span, 2) for span in mentions]
    return bool(before) and all(map(_BUYS.search, before)) and not _TOGETHER.search(document.quote(event.evidence))


def _is_miscut(event: Event, rival: Event) -> bool:
    """Its name is only a surer event's, with a character more or less."""
    own, others = (one.arguments["short_name"].mentions for one in (event, rival))
    overlaps = (any(a.field == b.field and a.start < b.end and b.start < a.end for b in others) for a in own)
    return bool(own) and event.confidence < rival.confidence and all(overlaps)


def _is_share(event: Event) -> bool:
    return event.security_kind in (None, SecurityKind.SHARE)


def _is_bond(event: Event) -> bool:
    return event.security_kind in (SecurityKind.BOND, SecurityKind.PREFERRED)


def _sentences_up_to(event: Event, document: Document) -> list[str]:
    """The evidence's whole sentence, and then those before it, the nearest first."""
    evidence = event.evidence
    text = document.title if evidence.field == "title" else document.body
    start, end = text.rfind("。", 0, evidence.start) + 1, text.find("。", evidence.end)
    earlier = text[max(start - _REACH, 0) : start].split("。")[-2::-1][:_SENTENCES_BACK]
    return [fold(sentence) for sentence in (text[start : end if end >= 0 else None], *earlier)]
