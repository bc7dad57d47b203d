"""The days and clock times of one security's events, in an order that could happen."""

import random
from dataclasses import dataclass
from datetime import date, timedelta


@dataclass(frozen=True, slots=True)
class Timeline:
    days: dict[str, date]  # by event type, and by role for the other dates
    trading_days: int  # the length of a suspension


def shift(day: date, trading_days: int) -> date:
    """The day that many weekdays away; holidays are ignored."""
    weeks, weekday = divmod(day.weekday() + trading_days, 5)
    return day + timedelta(weeks * 7 + weekday - day.weekday())


def plan_days(rng: random.Random, published: date, tags: frozenset[str]) -> Timeline:
    soon = shift(published, 0 if "intraday" in tags else rng.choice([0, 0, 1, 1, 1, 2, 3]))
    later = shift(published, rng.choice([0, 1, 1, 2, 3, 4, 5, 6, 8]))
    resumes = "has_resume" in tags
    length = rng.choice([1, 1, 1, 1, 2, 3, 5, 10] if resumes else [1, 2, 3, 5, 5, 10, 10, 21, 21, 42, 63])
    if "has_halt" in tags:
        length = 0 if tags & {"intraday", "hour"} else 1
    back = shift(soon, length) if tags & {"has_susp", "has_halt"} else soon
    payday = shift(published, rng.choice([1, 3, 4, 5, 5, 7, 9, 14]))
    delisted = shift(payday, -rng.choice([0, 0, 1, 2])) if "has_redeem" in tags else later
    ended = delisted if rng.random() < 0.7 else soon
    days = {
        "susp": soon,
        "halt": soon,
        "resume": back,
        "rename": back if resumes or "has_susp" in tags else later,
        "list": later,
        "transfer": later,
        "pause": shift(soon, rng.randint(2, 6)) if "has_susp" in tags else later,
        "end": min(ended, delisted),
        "delist": delisted,
        "coupon": payday,
        "redeem": payday,
        "until": shift(soon, length),
        "record": shift(payday, -rng.choice([1, 1, 1, 3])),
        "last": shift(min(ended, delisted) if "has_end" in tags else delisted, -rng.choice([1, 1, 1, 3])),
        "decided": shift(published, -rng.randint(1, 6)),
    }
    return Timeline(days, length)


def plan_clock(rng: random.Random, tags: frozenset[str]) -> tuple[int, int]:
    """The seconds of the day at which a short halt starts and ends."""
    if "hour" in tags:
        return 9 * 3600 + 1800, 10 * 3600 + 1800
    minute = rng.choice([570, rng.randrange(570, 660), rng.randrange(570, 660), rng.randrange(780, 860)])
    start = minute * 60 + rng.choice([0, rng.randrange(60)])
    return start, start + rng.choice([600, 1800, 1800]) + bool(start % 60) * rng.randrange(2)
