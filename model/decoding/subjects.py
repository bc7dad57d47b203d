"""Takes an event away from a company that the text only mentions."""

from collections import Counter
from dataclasses import replace

from model.events import Document, Event, SecurityKind
from model.text.folding import fold
from model.text.names import may_be_one_company, name_stem
from model.text.subjects import concerns_a_relative, filer_of

_SENTENCES_BACK = 3
_REACH = 600


def without_bystanders(events: list[Event], document: Document) -> list[Event]:
    """A round-up names many companies. Evidence that names one of them is no evidence for the others."""
    named = [(event, fold(name)) for event in events if (name := event.value("short_name")) and not _is_bond(event)]
    rivals = Counter(event.type for event, _ in named)

    def is_bystander(event: Event, name: str) -> bool:
        has_code = bool(event.value("security_code"))
        if rivals[event.type] < 2 + has_code:
            return False
        others = [other for rival, other in named if rival.type == event.type]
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
    return replace(event, arguments={role: one for role, one in event.arguments.items() if role not in foreign})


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
