"""Seeded histories of a few securities, with every kind of notice that the book knows, in no sensible order."""

import random
from datetime import date, timedelta

from tests.monitor.helpers import finished_job

NAMES = {"600001": "岚湖科技", "000002": "沅舟精工", "127003": "浦原转债"}
TYPES = ["suspension"] * 8 + ["resumption"] * 9 + ["temporary_halt"] * 4 + ["listing", "name_change"]
EXITS = ["listing_suspension", "listing_termination", "delisting", "maturity_redemption"]
MARKET = ["delisting_period", "early_redemption", *["risk_warning", "risk_warning_lifted"] * 2]
TITLES = ["公告"] * 6 + ["停牌公告", "停牌进展公告", "延期复牌公告", "重组进展公告", "更正公告", "关于取消停牌的公告"]


def history(seed, length=40, *, muted_share=0.0):
    """Jobs in the order of Kafka. Some revise an earlier one, and some give a name alone or digits alone."""
    draw, day, jobs = random.Random(seed), date(2024, 1, 2), []
    types = TYPES + EXITS * (seed % 4 == 0) + MARKET * (seed % 3 == 1)
    codes = draw.sample(list(NAMES), draw.choice((1, 1, 3)))

    def event():
        code, on = draw.choice(codes), day + timedelta(draw.choice((-20, -1, 0, 0, 1, 1, 1, 3, 10)))
        roles = draw.choice([{"security_code": code}] * 3 + [{"short_name": NAMES[code]}])
        for chance, role, values in (
            (0.6, "effective_date", [on]),
            (0.3, "effective_time", ["09:30:00", "10:30:00", "13:00:00"]),
            (0.2, "duration", ["PT1H", "P1D", "P1M"]),
            (0.1, "until", [f"{on + timedelta(5)}T00:00:00+08:00", f"{on}T14:00:00+08:00"]),
            (0.01, "last_trading_date", [on]),
            (0.2, "note", ["继续停牌", "预计"]),
        ):
            roles |= {role: draw.choice(values)} if draw.random() < chance else {}
        return f"<{draw.choice(types)}{''.join(f' {role}={text}' for role, text in roles.items())}>"

    for offset in range(length):
        day += timedelta(draw.choice((0, 0, 1, 1, 2, 7, 12, 45)))
        code = draw.choice(codes)
        record = {
            "id": draw.randrange(max(offset - 3, 0), offset + 1) if draw.random() < 0.15 else offset,
            "source": draw.choice(["", "", "", "wire", "blog"]),
            "published": f"{day}{draw.choice(['', ' 10:00', ' 18:00'])}",
            "title": draw.choice(TITLES),
            "body": f"第{offset}号" + "".join(event() for _ in range(draw.choice((0, 1, 1, 1, 2)))),
            **draw.choice(
                [{}, {"security_code": code}, {"security_code": code}] * 3
                + [{"security_code": code, "short_name": NAMES[code]}]
            ),
        }
        jobs.append(finished_job(record, offset, muted=draw.random() < muted_share))
    return jobs


def shuffled_with_repeats(jobs, seed):
    draw = random.Random(seed)
    mixed = jobs + draw.choices(jobs, k=len(jobs) // 3)
    return draw.sample(mixed, len(mixed))
