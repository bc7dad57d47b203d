"""Slots for dates, clock times and lengths of time."""

from datetime import date, timedelta

from .. import spellings
from ..scene import InconsistentError, Scene, Scope
from ..timeline import Timeline, plan_clock, plan_days, shift
from .amounts import term_years
from .registry import SLOTS, Filler, distractor, of_event, of_security, settle, slot


def _timeline(scene: Scene, scope: Scope) -> Timeline:
    return settle(scene, scope, "timeline", lambda: plan_days(scene.rng, scene.published, scene.tags), alike=0.25)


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
    return distractor(scene, _spell_day(scene, scope, day)) + _weekday(scene, scope, day)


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
    of_event(scene, scope, "effective_date", day)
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


@slot
def _date(scene: Scene, scope: Scope) -> str:
    return _effective_day(scene, scope, since=False)


@slot
def _since(scene: Scene, scope: Scope) -> str:
    """The effective date and 起, which also allows 明起 and 即日起."""
    return _effective_day(scene, scope, since=True) + "起"


def _dated(key: str, role: str) -> Filler:
    def fill(scene: Scene, scope: Scope) -> str:
        if scope.mode != "live":
            return _unreal_day(scene, scope)
        return _write_day(scene, scope, of_security(scene, scope, role, _timeline(scene, scope).days[key]))

    return fill


@slot
def _signed(scene: Scene, scope: Scope) -> str:
    day = settle(scene, scope, "signed", lambda: scene.published - timedelta(scene.rng.random() < 0.3))
    day = scene.published if "intraday" in scope.tags else day
    style = scene.rng.choice(["plain", "chinese", scene.date_style.replace("yearless", "plain")])
    return _note_day(scene, day, spellings.spell_date(scene.rng, day, style))


@slot
def _dateline(scene: Scene, scope: Scope) -> str:
    return _note_day(scene, scene.published, spellings.spell_date(scene.rng, scene.published, "yearless"))


def _clock(scene: Scene, scope: Scope, *, end: bool) -> str:
    rng = scene.rng
    span = settle(scene, scope, "clock", lambda: plan_clock(rng, scene.tags))
    if scope.mode == "live":
        scene.intraday.update((security, type_) for security in scope.securities for type_ in scope.types)
    return spellings.spell_clock(span[end], scene.values.setdefault("clock_style", rng.randrange(6)))


@slot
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
        time = settle(scene, scope, f"time {scope.types[0]}", lambda: rng.choice(words), alike=0.8)
        if time == "13:00":
            scene.intraday.update((security, scope.types[0]) for security in scope.securities)
    of_event(scene, scope, "effective_time", time)
    return time


@slot
def _until(scene: Scene, scope: Scope) -> str:
    if scope.mode != "live":
        return _unreal_day(scene, scope)
    if scope.tags & {"intraday", "hour"}:
        time = _clock(scene, scope, end=True)
        of_event(scene, scope, "until", time)
        return time
    day = _timeline(scene, scope).days["until"]
    of_event(scene, scope, "until", day)
    return _write_day(scene, scope, day)


@slot
def _duration(scene: Scene, scope: Scope) -> str:
    rng = scene.rng
    if scope.mode != "live":
        return distractor(scene, spellings.spell_duration(rng, rng.choice([1, 5, 10, 21])))

    def draw() -> str:
        if not scope.tags & {"intraday", "hour"}:
            return spellings.spell_duration(rng, _timeline(scene, scope).trading_days)
        start, end = settle(scene, scope, "clock", lambda: plan_clock(rng, scene.tags))
        return rng.choice(
            {10: ["10分钟", "十分钟"], 30: ["30分钟", "半小时"], 60: ["一小时", "1小时"]}[(end - start) // 60]
        )

    duration = settle(scene, scope, "duration", draw)
    of_event(scene, scope, "duration", duration)
    return duration


@slot
def _period(scene: Scene, scope: Scope) -> str:
    rng = scene.rng

    def draw(payday: date) -> str:
        style = scene.date_style.replace("yearless", "plain")
        start = spellings.spell_date(rng, payday - timedelta(365), style)
        return start + rng.choice(["至", "至", "至", "起至"]) + spellings.spell_date(rng, payday - timedelta(1), style)

    if scope.mode != "live":
        return distractor(scene, draw(shift(scene.published, -rng.randint(130, 600))))
    payday = _timeline(scene, scope).days["coupon"]
    return of_security(scene, scope, "interest_period", settle(scene, scope, "period", lambda: draw(payday)))


@slot
def _life(scene: Scene, scope: Scope) -> str:
    """The bond's whole life as a range, which is not the period that one payment covers."""
    start = scene.published - timedelta(365 * scope.securities[0].age + scene.rng.randint(20, 40))
    end = start + timedelta(365 * max(term_years(scene, scope), 2))
    return distractor(scene, "至".join(spellings.spell_date(scene.rng, day, "plain") for day in (start, end)))


SLOTS.update(
    {
        "record": _dated("record", "record_date"),
        "last": _dated("last", "last_trading_date"),
        "decided": _dated("decided", "decision_date"),
        # The rest are never labelled.
        "year": lambda scene, scope: str(scene.published.year),
        "last_year": lambda scene, scope: str(scene.published.year - 1),
        "recent": lambda scene, scope: _other_day(scene, scope, -12, -1),
        "earlier": lambda scene, scope: _other_day(scene, scope, -300, -13),
        "later": lambda scene, scope: _other_day(scene, scope, 3, 60),
    }
)
