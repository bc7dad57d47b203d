"""Gives a labelled notice other names, codes and dates, so that the network learns the wording and not the values."""

import random
import re
from collections.abc import Callable, Sequence
from datetime import date, timedelta

import cn2an

from model.text.dates import DateReader, full_date
from model.text.folding import fold
from model.text.values import clean_name
from model.training.data import Notice
from model.training.generator import Issuer, invent_issuer

_HAN = r"[\u4e00-\u9fff]"
_COMPANY = re.compile(rf"(?:(?<=\s)|^|(?<=[：:]))({_HAN}{{4,14}}股份有限公司)")
_NAMED = re.compile(rf"(?:[券票]简称[：:]\s*|^|【)((?:\*?ST)?{_HAN}{{2,4}})(?=[\s：:]|[(（]\d)")
_MARKED_NAME = re.compile(rf"(S?\*?ST|退市|[NC]|\d\d)?({_HAN}{{2,4}}?)(退|[AB]股?|转债|转\d+|债\d*|[A-Z]*\d+)?")
_COMMON_NOUNS = re.compile("[债基券]|证|公告|公司|通知|提示")
_CODE = re.compile(r"(?<![\d.,])\d{6}(?![\d,]|\.\d|\s*(?:[万亿元份张手]|股(?!票)))")
_DATE = re.compile(
    r"(?<![\d一二三四五六七八九十])(?:(?:(?:\d{4}|二[〇○OＯ0零][〇○OＯ0零一二三四五六七八九]{2})\s*年\s*)?"
    r"(?:\d\d?|[一二三四五六七八九十]{1,2})\s*月\s*(?:\d\d?|[一二三四五六七八九十]{1,3})\s*日"
    r"|(?:19|20)\d\d(?:[-/.]\d\d?[-/.]\d\d?|[01]\d[0-3]\d)(?!\d))"
)
_DATE_NUMBER = re.compile(r"二[〇○OＯ0零]..|[一二三四五六七八九十]+|\d{1,4}")


def disguise(notice: Notice, rng: random.Random, issuers: Sequence[Issuer]) -> Notice:
    """Dates move by whole weeks, so that their weekdays hold."""
    renamed = swap_codes(swap_names(notice, rng, issuers), rng)
    return shift_dates(renamed, timedelta(weeks=rng.randint(-150, 150)))


def rewrite(notice: Notice, change: Callable[[str], str]) -> Notice:
    """Applies one change to the text and to every string of its labels."""
    events = [
        label.model_copy(
            update={
                "evidence": change(label.evidence),
                "arguments": {role: [change(form) for form in forms] for role, forms in label.arguments.items()},
            }
        )
        for label in notice.events
    ]
    return notice.model_copy(update={"title": change(notice.title), "body": change(notice.body), "events": events})


def swap_names(notice: Notice, rng: random.Random, issuers: Sequence[Issuer]) -> Notice:
    def labelled(*roles: str) -> list[str]:
        return [clean_name(form) for label in notice.events for role in roles for form in label.arguments.get(role, [])]

    def another() -> Issuer:
        return rng.choice(issuers) if issuers and rng.random() < 0.85 else invent_issuer(rng)

    # Names are also found by their place, or only notices with events would ever change, which would give them away.
    companies = labelled("company", "new_company") or _COMPANY.findall(notice.body[:200])
    names = labelled("short_name", "new_short_name") + _NAMED.findall(notice.title) + _NAMED.findall(notice.body[:60])
    issuer = another()
    swaps: dict[str, str] = {}
    for company in dict.fromkeys(name for name in companies if name.endswith("股份有限公司")):
        swaps[company] = another().company if swaps else issuer.company
    stems: dict[str, str] = {}
    for name in dict.fromkeys(names):
        parts = _MARKED_NAME.fullmatch(name)
        if parts and not _COMMON_NOUNS.search(parts[2]):
            fresh = "".join(re.findall(_HAN, (another() if stems else issuer).short_name.replace("退", "")))
            fresh = stems.setdefault(parts[2][:2], fresh)
            swaps[name] = (parts[1] or "") + (fresh[:2] if len(parts[2]) == 2 else fresh) + (parts[3] or "")
    if not swaps or len(set(swaps.values())) < len(swaps):
        return notice
    pattern = re.compile("|".join(r"\s*".join(map(re.escape, old)) for old in sorted(swaps, key=len, reverse=True)))
    return rewrite(notice, lambda text: pattern.sub(lambda match: swaps["".join(match[0].split())], text))


def swap_codes(notice: Notice, rng: random.Random) -> Notice:
    """Keeps the first three digits, which tell a share from a bond."""
    step = rng.randrange(1000)
    return rewrite(
        notice, lambda text: _CODE.sub(lambda code: f"{code[0][:3]}{(int(code[0][3:]) + step) % 1000:03}", text)
    )


def shift_dates(notice: Notice, shift: timedelta) -> Notice:
    """Moves every date, each in its own spelling."""
    written = [fold(text) for text in _DATE.findall(notice.title + notice.body)]
    reference = notice.document.day or next(filter(None, map(full_date, written)), date(2021, 7, 1))
    calendar = DateReader(reference, written)

    def move(match: re.Match[str]) -> str:
        day = calendar.day(fold(match[0]))
        return _respell(match[0], day + shift) if day and day.year > 1900 else match[0]

    moved = rewrite(notice, lambda text: _DATE.sub(move, text))
    for label in moved.events:
        label.on = label.on and label.on + shift
    moved.published = notice.document.day and reference + shift
    return moved


def _respell(spelling: str, day: date) -> str:
    if spelling.isdecimal():
        return f"{day:%Y%m%d}"
    old = _DATE_NUMBER.findall(spelling)
    numbers = iter([day.year, day.month, day.day][-len(old) :])
    padded = "-" in spelling or any(number.startswith("0") for number in old)

    def write(match: re.Match[str]) -> str:
        number = next(numbers, 1)
        if match[0].isdecimal():
            return f"{number:02}" if padded else str(number)
        if number < 100:
            return str(cn2an.an2cn(number))
        return "".join((match[0][1] + "一二三四五六七八九")[int(digit)] for digit in str(number))

    return _DATE_NUMBER.sub(write, spelling)
