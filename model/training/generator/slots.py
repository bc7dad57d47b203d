"""The `{slots}` of the wordings: each writes a value and records whose it is.

A value is drawn when first written, then kept. Written for several securities at once it is shared by them; names
and codes are listed instead. Outside the mode `live`, what belongs to one event becomes an unlabelled distractor.
"""

from collections.abc import Callable
from datetime import date, timedelta
from typing import TypeVar

from . import spellings
from .issuers import invent_brand, invent_issuer
from .scene import InconsistentError, Scene, Scope
from .securities import Security, marked, unmarked
from .timeline import Timeline, plan_clock, plan_days, shift

T = TypeVar("T")
Filler = Callable[[Scene, Scope], str]
SLOTS: dict[str, Filler] = {}


def _slot(filler: Filler) -> Filler:
    SLOTS[filler.__name__.strip("_")] = filler
    return filler


def _value(scene: Scene, scope: Scope, key: str, draw: Callable[[], T], *, alike: float = 0.0) -> T:
    """The one value of `key` for the scope's securities; `alike` is the chance that all in a notice have the same."""
    values = scene.values
    known: list[T] = [values[s, key] for s in scope.securities if (s, key) in values]
    if any(other != known[0] for other in known):
        raise InconsistentError(f"{key} is stated as shared, but differs")
    value = known[0] if known else draw()
    owners = scope.securities
    if key not in values:
        values[key] = True
        if owners[0] in scene.securities and scene.rng.random() < alike:
            owners = scene.securities
    for security in owners:
        values[security, key] = value
    return value


def _of_security(scene: Scene, scope: Scope, role: str, value: str | date) -> str:
    for security in scope.securities:
        scene.mentions[security, role].append(value)
    return _write_day(scene, scope, value) if isinstance(value, date) else value


def _of_event(scene: Scene, scope: Scope, role: str, value: str | date) -> None:
    if scope.mode == "live":
        for security in scope.securities:
            for type_ in scope.types:
                scene.mentions[(security, type_), role].append(value)


def _distractor(scene: Scene, text: str) -> str:
    scene.distractors.append(text)
    return text


# Names


def _listed(scene: Scene, scope: Scope, role: str, read: Callable[[Security], str]) -> str:
    for security in scope.securities:
        if not read(security):
            raise InconsistentError(f"a {security.kind} has no {role}")
        scene.mentions[security.company if role == "company" else security, role].append(read(security))
    return "、".join(dict.fromkeys(map(read, scope.securities)))


@_slot
def _short(scene: Scene, scope: Scope) -> str:
    return _listed(scene, scope, "short_name", lambda security: security.short_name)


@_slot
def _code(scene: Scene, scope: Scope) -> str:
    return _listed(scene, scope, "security_code", lambda security: security.code)


@_slot
def _company(scene: Scene, scope: Scope) -> str:
    return _listed(scene, scope, "company", lambda security: security.company)


@_slot
def _name(scene: Scene, scope: Scope) -> str:
    for security in scope.securities:
        if security.company and security.company in security.name:
            scene.mentions[security.company, "company"].append(security.company)
    return _listed(scene, scope, "security_name", lambda security: security.name)


def _changed_short_name(scene: Scene, scope: Scope) -> str:
    rng, security = scene.rng, scope.securities[0]
    old = security.short_name

    def draw() -> str:
        if security.kind != "share":
            return rng.choice([old.replace(old[2:4], invent_brand(rng)), "H" + old, invent_brand(rng) + old[-3:]])
        if "warned" in scope.tags:
            return marked(old, "*ST" if old.startswith("ST") else rng.choice(["ST", "*ST", "*ST"]))
        if "retiring" in scope.tags:
            return marked(old, rng.choice(["退", "退市"]))
        fresh = invent_issuer(rng).short_name
        kept = unmarked(old)[:2] + fresh[-2:]
        if "cleared" in scope.tags:
            return marked(old, "ST") if old.startswith("*") and rng.random() < 0.25 else kept
        return rng.choice([fresh, kept])

    new = _value(scene, scope, "new_short_name", draw)
    if new == old or len(scope.securities) > 1:
        raise InconsistentError("a new name must be new, and one security's")
    return new


@_slot
def _old_short(scene: Scene, scope: Scope) -> str:
    """In history the name that is current is the new one."""
    return invent_issuer(scene.rng).short_name if scope.mode == "past" else _short(scene, scope)


@_slot
def _new_short(scene: Scene, scope: Scope) -> str:
    if scope.mode == "past":
        return _short(scene, scope)
    new = _changed_short_name(scene, scope)
    return _of_security(scene, scope, "new_short_name", new) if scope.mode == "live" else new


@_slot
def _old_company(scene: Scene, scope: Scope) -> str:
    return invent_issuer(scene.rng).company if scope.mode == "past" else _company(scene, scope)


@_slot
def _new_company(scene: Scene, scope: Scope) -> str:
    if scope.mode == "past":
        return _company(scene, scope)
    old, rng = scope.securities[0].company, scene.rng
    fresh = invent_issuer(rng).company
    new = _value(scene, scope, "new_company", lambda: rng.choice([fresh, old[:4] + fresh[-8:].lstrip("）")]))
    if new == old or new.count("（") != new.count("）"):
        raise InconsistentError("a new name must be new and whole")
    return _of_security(scene, scope, "new_company", new) if scope.mode == "live" else new


def _executor(read: Callable[[Scene], str]) -> Filler:
    def fill(scene: Scene, scope: Scope) -> str:
        scene.mentions[scene.exchange, "executor"].append(read(scene))
        return read(scene)

    return fill


# Dates and times


def _timeline(scene: Scene, scope: Scope) -> Timeline:
    return _value(scene, scope, "timeline", lambda: plan_days(scene.rng, scene.published, scene.tags), alike=0.25)


def _spell_day(scene: Scene, scope: Scope, day: date) -> str:
    rng = scene.rng
    style = scene.date_style if rng.random() < 0.85 else rng.choice(["plain", "yearless"])
    if "in_title" in scope.tags and rng.random() < 0.8:
        style = "yearless"
    if style == "yearless" and abs((day - scene.published).days) > 120:
        style = "plain"
    if style == "yearless" and scene.date_style == "padded":
        return f"{day.month:02}月{day.day:02}日"
    return spellings.spell_date(rng, day, style)


def _note_day(scene: Scene, day: date, form: str) -> str:
    scene.date_forms[day].append(form)
    return form


def _weekday(scene: Scene, scope: Scope, day: date) -> str:
    if scope.tags & {"in_title", "in_table"} or scene.rng.random() < 0.85:
        return ""
    return f"（{spellings.spell_weekday(scene.rng, day)}）"


def _write_day(scene: Scene, scope: Scope, day: date) -> str:
    return _note_day(scene, day, _spell_day(scene, scope, day)) + _weekday(scene, scope, day)


def _other_day(scene: Scene, scope: Scope, low: int, high: int) -> str:
    day = shift(scene.published, scene.rng.randint(low, high))
    return _distractor(scene, _spell_day(scene, scope, day)) + _weekday(scene, scope, day)


def _unreal_day(scene: Scene, scope: Scope) -> str:
    if scope.mode != "past":
        return _other_day(scene, scope, 2, 45)
    return _other_day(scene, scope, *((-70, -4) if scope.types[0] in ("susp", "halt", "resume") else (-700, -130)))


def _effective_day(scene: Scene, scope: Scope, *, since: bool) -> str:
    if scope.mode != "live":
        return _unreal_day(scene, scope)
    rng, days = scene.rng, _timeline(scene, scope).days
    day = days[scope.types[0]]
    if any(days[type_] != day for type_ in scope.types):
        raise InconsistentError("events on different days share a date")
    _of_event(scene, scope, "effective_date", day)
    words = []
    if day == scene.published:
        words = ["今日"] * 5 + ["今天", "本日"] + ["今", "即日"] * since
    elif day == scene.published + timedelta(1):
        words = ["明日"] * 4 + ["明天"] + ["明"] * 3 * since
    if day == shift(scene.published, 1) and "wire" not in scope.tags:
        words += ["次一交易日", "下一交易日"]
    chance = 0.5 if scope.tags & {"wire", "intraday"} else 0.12
    if not words or "in_table" in scope.tags or rng.random() > chance:
        return _write_day(scene, scope, day)
    word = _note_day(scene, day, rng.choice(words))
    if len(word) > 1 and "in_title" not in scope.tags and rng.random() < 0.3:
        return f"{word}（{_note_day(scene, day, _spell_day(scene, scope, day))}）"
    return word


@_slot
def _date(scene: Scene, scope: Scope) -> str:
    return _effective_day(scene, scope, since=False)


@_slot
def _since(scene: Scene, scope: Scope) -> str:
    """The effective date and 起, which also allows 明起 and 即日起."""
    return _effective_day(scene, scope, since=True) + "起"


def _dated(key: str, role: str) -> Filler:
    def fill(scene: Scene, scope: Scope) -> str:
        if scope.mode != "live":
            return _unreal_day(scene, scope)
        return _of_security(scene, scope, role, _timeline(scene, scope).days[key])

    return fill


@_slot
def _signed(scene: Scene, scope: Scope) -> str:
    day = _value(scene, scope, "signed", lambda: scene.published - timedelta(scene.rng.random() < 0.3))
    day = scene.published if "intraday" in scope.tags else day
    style = scene.rng.choice(["plain", "chinese", scene.date_style.replace("yearless", "plain")])
    return _note_day(scene, day, spellings.spell_date(scene.rng, day, style))


@_slot
def _dateline(scene: Scene, scope: Scope) -> str:
    return _note_day(scene, scene.published, spellings.spell_date(scene.rng, scene.published, "yearless"))


def _clock(scene: Scene, scope: Scope, *, end: bool) -> str:
    rng = scene.rng
    span = _value(scene, scope, "clock", lambda: plan_clock(rng, scene.tags))
    if scope.mode == "live":
        scene.intraday.update((security, type_) for security in scope.securities for type_ in scope.types)
    return spellings.spell_clock(span[end], scene.values.setdefault("clock_style", rng.randrange(6)))


@_slot
def _time(scene: Scene, scope: Scope) -> str:
    rng, resumes = scene.rng, scope.types[0] == "resume"
    if scope.mode != "live":
        return rng.choice(["开市", "上午开市"])
    if "intraday" in scope.tags or (resumes and "hour" in scope.tags):
        time = _clock(scene, scope, end=resumes)
    else:
        words = ["开市"] * 8 + ["上午开市", "上午开市", "开盘"]
        if scope.types[0] in ("halt", "resume") and not scope.tags & {"hour", "has_susp"}:
            words += ["下午开市"] * 2 + ["13:00"]
        time = _value(scene, scope, f"time {scope.types[0]}", lambda: rng.choice(words), alike=0.8)
        if time == "13:00":
            scene.intraday.update((security, scope.types[0]) for security in scope.securities)
    _of_event(scene, scope, "effective_time", time)
    return time


@_slot
def _until(scene: Scene, scope: Scope) -> str:
    if scope.mode != "live":
        return _unreal_day(scene, scope)
    if scope.tags & {"intraday", "hour"}:
        time = _clock(scene, scope, end=True)
        _of_event(scene, scope, "until", time)
        return time
    day = _timeline(scene, scope).days["until"]
    _of_event(scene, scope, "until", day)
    return _write_day(scene, scope, day)


@_slot
def _duration(scene: Scene, scope: Scope) -> str:
    rng = scene.rng
    if scope.mode != "live":
        return _distractor(scene, spellings.spell_duration(rng, rng.choice([1, 5, 10, 21])))

    def draw() -> str:
        if not scope.tags & {"intraday", "hour"}:
            return spellings.spell_duration(rng, _timeline(scene, scope).trading_days)
        start, end = _value(scene, scope, "clock", lambda: plan_clock(rng, scene.tags))
        return rng.choice(
            {10: ["10分钟", "十分钟"], 30: ["30分钟", "半小时"], 60: ["一小时", "1小时"]}[(end - start) // 60]
        )

    duration = _value(scene, scope, "duration", draw)
    _of_event(scene, scope, "duration", duration)
    return duration


@_slot
def _period(scene: Scene, scope: Scope) -> str:
    rng = scene.rng

    def draw(payday: date) -> str:
        style = scene.date_style.replace("yearless", "plain")
        start = spellings.spell_date(rng, payday - timedelta(365), style)
        return start + rng.choice(["至", "至", "至", "起至"]) + spellings.spell_date(rng, payday - timedelta(1), style)

    if scope.mode != "live":
        return _distractor(scene, draw(shift(scene.published, -rng.randint(130, 600))))
    payday = _timeline(scene, scope).days["coupon"]
    return _of_security(scene, scope, "interest_period", _value(scene, scope, "period", lambda: draw(payday)))


@_slot
def _life(scene: Scene, scope: Scope) -> str:
    """The bond's whole life as a range, which is not the period that one payment covers."""
    start = scene.published - timedelta(365 * scope.securities[0].age + scene.rng.randint(20, 40))
    end = start + timedelta(365 * max(_years(scene, scope), 2))
    return _distractor(scene, "至".join(spellings.spell_date(scene.rng, day, "plain") for day in (start, end)))


# Amounts


def _years(scene: Scene, scope: Scope) -> int:
    age = max(security.age for security in scope.securities)
    terms = (
        [age] if age and "has_redeem" in scene.tags else [n for n in (1, 2, 3, 3, 5, 5, 6, 7, 10, 15, 30) if n > age]
    )
    return _value(scene, scope, "years", lambda: scene.rng.choice(terms))


@_slot
def _term(scene: Scene, scope: Scope) -> str:
    rng, years = scene.rng, _years(scene, scope)

    def draw() -> str:
        if years == 1 and rng.random() < 0.6:
            return rng.choice(["180天", "270天", "365天", "91日", "12个月", "0.75年"])
        return f"{years - 2}+2年" if years == 5 and rng.random() < 0.2 else spellings.spell_term(rng, years)

    return _of_security(scene, scope, "term", _value(scene, scope, "term", draw))


def _percent(scene: Scene, scope: Scope) -> float:
    low, high = (2, 25) if scope.securities[0].kind == "convertible" else (18, 85)
    rng = scene.rng
    return _value(scene, scope, "rate", lambda: rng.randint(low, high) / 10 + rng.choice([0, rng.randrange(10)]) / 100)


@_slot
def _rate(scene: Scene, scope: Scope) -> str:
    percent = _percent(scene, scope)
    text = _value(scene, scope, "rate text", lambda: scene.rng.choice([f"{percent:.2f}%"] * 3 + [f"{percent:.3g}%"]))
    return _of_security(scene, scope, "coupon_rate", text)


def _yuan(scene: Scene, scope: Scope, *, kept: float) -> str:
    face = scene.values.setdefault("face", scene.rng.choice([100, 1000]))
    amount = face * _percent(scene, scope) / 100 * kept + face * ("has_redeem" in scene.tags)
    return f"{amount:.2f}元" if scene.published.day % 3 else f"{amount:g}元"


@_slot
def _per(scene: Scene, scope: Scope) -> str:
    if scene.values.setdefault("face", scene.rng.choice([100, 1000])) == 100:
        return scene.rng.choice(["每百元面值", "每张", "每百元", "每张（面值100元）", "每100元面值债券"])
    return scene.rng.choice(["每手", "每10张", "每手（面值1,000元）", "每10张（面值1000元）", "每千元面值"])


@_slot
def _payment(scene: Scene, scope: Scope) -> str:
    if scope.mode != "live":
        return _distractor(scene, f"{scene.rng.uniform(1, 9):.2f}元")
    return _of_security(scene, scope, "payment_per_unit", _yuan(scene, scope, kept=1))


def _quantity(role: str, unit: str, draw: Callable[[Scene], int]) -> Filler:
    def fill(scene: Scene, scope: Scope) -> str:
        text = _value(scene, scope, role, lambda: spellings.spell_quantity(scene.rng, draw(scene), unit))
        return _of_security(scene, scope, role, text.replace("股", "份") if "fund" in scope.tags else text)

    return fill


def _shares(scene: Scene, low: int, high: int) -> int:
    step = scene.rng.choice([1, 100, 10**4, 10**6])
    return scene.rng.randint(low * 10**6, high * 10**6) // step * step


def _principal(scene: Scene) -> int:
    return scene.rng.choice([scene.rng.randint(1, 60) * 10**8, scene.rng.randint(30, 2500) * 10**6])


@_slot
def _unit(scene: Scene, scope: Scope) -> str:
    units = ["100份"] if "fund" in scope.tags else ["10张", "10张", "10张", "1手", "1000张", "100张"]
    unit = _value(scene, scope, "unit", lambda: scene.rng.choice(units), alike=1)
    return _of_security(scene, scope, "trading_unit", unit)


@_slot
def _item(scene: Scene, scope: Scope) -> str:
    """The next number of an enumeration."""
    scene.counter += 1
    number, word = scene.counter, spellings.numeral(scene.counter)
    return [f"{number}、", f"{word}、", f"（{word}）", f"{number}. ", f"（{number}）", "● "][scene.published.day % 6]


SLOTS |= {
    "exchange": _executor(lambda scene: scene.exchange.name),
    "exchange_short": _executor(lambda scene: scene.exchange.abbreviation),
    "this_exchange": _executor(lambda scene: "本所"),
    "record": _dated("record", "record_date"),
    "last": _dated("last", "last_trading_date"),
    "decided": _dated("decided", "decision_date"),
    "amount": _quantity("issue_amount", "元", _principal),
    "total": _quantity("total_shares", "股", lambda scene: _shares(scene, 90, 2500)),
    "listed": _quantity("listed_shares", "股", lambda scene: _shares(scene, 10, 89)),
    # The rest are never labelled.
    "venue": lambda scene, scope: scene.exchange.name,
    "website": lambda scene, scope: scene.exchange.website,
    "suffix": lambda scene, scope: scene.exchange.suffix,
    "title": lambda scene, scope: scene.title,
    "year": lambda scene, scope: str(scene.published.year),
    "last_year": lambda scene, scope: str(scene.published.year - 1),
    "count": lambda scene, scope: spellings.numeral(len(scope.securities)).replace("二", "两"),
    "nth": lambda scene, scope: spellings.numeral(scene.rng.randint(2, 9)),
    "number": lambda scene, scope: str(scene.rng.randint(2, 98)),
    "serial": lambda scene, scope: f"{scene.rng.randint(1, 140):03}",
    "brand": lambda scene, scope: invent_brand(scene.rng),
    "other_company": lambda scene, scope: _distractor(scene, invent_issuer(scene.rng).company),
    "other_short": lambda scene, scope: _distractor(scene, invent_issuer(scene.rng).short_name),
    "other_code": lambda scene, scope: _distractor(scene, invent_issuer(scene.rng).code),
    "recent": lambda scene, scope: _other_day(scene, scope, -12, -1),
    "earlier": lambda scene, scope: _other_day(scene, scope, -300, -13),
    "later": lambda scene, scope: _other_day(scene, scope, 3, 60),
    "after_tax": lambda scene, scope: _distractor(scene, _yuan(scene, scope, kept=0.8)),
    "percent": lambda scene, scope: _distractor(scene, f"{scene.rng.uniform(1, 9.9):.2f}%"),
    "price": lambda scene, scope: _distractor(scene, f"{scene.rng.uniform(2, 80):.2f}元"),
    "money": lambda scene, scope: _distractor(scene, spellings.spell_quantity(scene.rng, _principal(scene), "元")),
    "shares": lambda scene, scope: _distractor(scene, spellings.spell_quantity(scene.rng, _shares(scene, 1, 99), "股")),
}
