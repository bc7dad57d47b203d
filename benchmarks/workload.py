"""What the speed benchmarks read: a user's JSON Lines, or an invented market."""

import heapq
import json
import lzma
import random
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple, Self

from model import Extraction, Schema
from model.schema import market_types
from model.training import Notice, score
from model.training.generator import generate

EVENTFUL_IN_THE_MIX = 10
CHARACTERS_A_PAGE = 800
TITLES = 20_000
_TITLES_A_DAY, _COMPANIES, _SHARE_WITH_EVENTS = 1000, 2000, 0.03
_SUBJECTS = ["董事会", "监事会", "保荐机构", "全资子公司", "审计委员会", "上市公司", "交易对方", "控股股东", "律师"]
_ACTS = ["审议通过了", "核查了", "书面确认了", "延期披露", "调整了", "按期完成了", "不涉及", "已如实说明"]
_MATTERS = [
    "募集资金专户的余额",
    "关联交易的定价依据",
    "下一年度的担保额度",
    "生产线的技术改造",
    "限售股份上市流通的安排",
    "股权转让价款的支付进度",
    "注册地址的变更登记",
    "应收账款的坏账准备",
    "员工持股计划的考核办法",
    "存货的盘点结果",
    "《股票上市规则》所列的事项",
]


@dataclass(frozen=True)
class Workload:
    ordinary: list[Notice]
    eventful: list[Notice]

    @classmethod
    def of(cls, ordinary: Path | None, eventful: Path | None) -> Self:
        rng = random.Random(0)
        quiet = _read(ordinary) if ordinary else [_ordinary(rng, number) for number in range(300)]
        told = _read(eventful) if eventful else [Notice.model_validate(generate(rng)) for _ in range(120)]
        return cls(quiet, [notice for notice in told if notice.events] or told)

    @property
    def mix(self) -> list[Notice]:
        rng = random.Random(0)
        notices = self.ordinary + rng.sample(self.eventful, min(EVENTFUL_IN_THE_MIX, len(self.eventful)))
        return rng.sample(notices, len(notices))

    def long_document(self, pages: int) -> Notice:
        text = "\n".join(notice.body for notice in self.ordinary) or "。"
        length = pages * CHARACTERS_A_PAGE
        return Notice(title="招股说明书", body=(text * (length // len(text) + 1))[:length], events=[])


class Title(NamedTuple):
    security_code: str
    published: str
    title: str


def titles_of(path: Path | None, count: int = TITLES) -> list[Title]:
    """The market's last days, in their order. The file has a code, a day and a title on each line, parted by tabs."""
    if path is None:
        rng = random.Random(0)
        return [_title(rng, date(2026, 3, 2) + timedelta(number // _TITLES_A_DAY)) for number in range(count)]
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as lines:
        titles = (Title(*line.rstrip("\n").split("\t", 2)) for line in lines if line.strip())
        latest = heapq.nlargest(count, (one for one in titles if one.title.strip()), key=lambda one: one.published)
    return sorted(latest, key=lambda one: one.published)


def _title(rng: random.Random, day: date) -> Title:
    has_event = rng.random() < _SHARE_WITH_EVENTS
    matter = rng.choice(["股票停牌", "股票复牌"]) if has_event else rng.choice(_SUBJECTS) + rng.choice(_MATTERS)
    return Title(str(600_000 + rng.randrange(_COMPANIES)), day.isoformat(), f"关于{matter}的公告")


def accuracy(notices: Sequence[Notice], results: Sequence[Extraction], schema: Schema) -> str:
    if not any(notice.events for notice in notices):
        return "unlabelled"
    report = score(notices, [result.events for result in results], schema)
    figures = ", ".join(f"{name} {report.measures[name].f1:.1f}" for name in ("detection", "arguments", "alerts"))
    return f"F1 {figures}; {report.false_alarms} false alarms"


def _read(path: Path) -> list[Notice]:
    lines = path.read_bytes().splitlines()
    rows = [json.loads(line) for line in lines if line.strip()]
    unlabelled = market_types() - {label["type"] for row in rows for label in row.get("events", ())}
    return [Notice.model_validate({"events": [], "unlabelled": unlabelled} | row) for row in rows]


def _ordinary(rng: random.Random, number: int) -> Notice:
    def sentence() -> str:
        return f"{rng.choice(_SUBJECTS)}{rng.choice(_ACTS)}{rng.choice(_MATTERS)}，涉及{rng.randint(10, 9000)}万元。"

    body = "".join(sentence() for _ in range(int(rng.lognormvariate(4, 0.9)) + 1))
    return Notice(id=f"ordinary-{number}", title=f"关于{rng.choice(_MATTERS)}的公告", body=body, events=[])
