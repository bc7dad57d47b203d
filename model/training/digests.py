"""Round-ups made of short notices, so that the network learns which of many companies an event is about."""

import random
import re
from collections.abc import Sequence

from model.schema import built_in, market_types
from model.text.folding import fold
from model.training.data import Label, Notice
from model.training.generator import Issuer, invent_issuer
from model.training.swaps import shift_dates

_LONGEST_ITEM = 170
_DATELINE = re.compile(r"(?:【[^】]*】)?(?:[^，。]{0,12}\d日[电讯]，)?")
_BARE_DAY = re.compile(r"(?<![月\d])\d\d?日")
"""It cannot be moved to the round-up's day."""
_TITLES = ("晚间公告精选", "今日公告速览", "盘前要闻", "上市公司重要公告汇总", "一周市场回顾", "盘后公告集锦", "", "")
_NUMBERINGS = ("{}、", "{}.", "{}）", "（{}）", "", "", "▲")
_LISTS = (
    "据统计，{names}等{count}家公司本周披露了并购重组的最新进展。",
    "截至发稿，发布股权变动消息的有{names}。",
    "{names}今日涨停。",
    "今晚共有{count}家公司发布重要公告，包括{names}。",
    "本月以来，{names}先后筹划控制权变更。",
    "近一周披露重组事项的上市公司为{names}，合计{count}家。",
    "同一板块的{names}等跟涨。",
    "{names}等个股此前已完成停牌核查。",
    "年内已有{names}等多家公司复牌后涨停。",
    "交易对方还持有{names}的股份。",
    "不完全梳理，{names}均公布了收购方案。",
)
_LEAD_INS = ("其中，", "其中", "此外，", "值得注意的是，", "具体来看，", "", "\n")


def as_item(notice: Notice) -> Notice | None:
    """The notice without its title and dateline, if the rest is short and still says whose events they are."""
    body = _DATELINE.sub("", notice.body, count=1).strip()
    if not (notice.published and 0 < len(body) <= _LONGEST_ITEM) or "\n" in body or "代码：" in body[:12]:
        return None
    if _BARE_DAY.search(body):
        return None
    if notice.unlabelled & (built_in()["types"].keys() - market_types()):
        return None  # Beside another item's label of that type, its own event would count as none.
    text = fold(body)
    labels = [_within(label, text) for label in notice.events]
    for before, after in zip(notice.events, labels, strict=True):
        is_named = "short_name" in after.arguments and fold(after.arguments["short_name"][0]) in text[:20]
        if not (is_named and fold(after.evidence) in text and before.arguments.keys() == after.arguments.keys()):
            return None
    return notice.model_copy(update={"title": "", "body": body.rstrip("。") + "。", "events": labels})


def _within(label: Label, text: str) -> Label:
    kept = {
        role: [form for form in forms if fold(form) in text and not _BARE_DAY.match(form)]
        for role, forms in label.arguments.items()
    }
    return label.model_copy(update={"master": False, "arguments": {r: forms for r, forms in kept.items() if forms}})


def digest_of(items: Sequence[Notice], rng: random.Random) -> Notice:
    """One day's round-up. An item that shares a name with an earlier one is left out."""
    kept: list[Notice] = []
    for item in items:
        if not any(_is_named_in(item, other) or _is_named_in(other, item) for other in kept):
            day, own_day = items[0].document.day, item.document.day
            kept.append(shift_dates(item, day - own_day) if day and own_day else item)
    rng.shuffle(kept)
    numbering, end = rng.choice(_NUMBERINGS), rng.choice(["。\n", "。\n", "。", "；", "。 "])
    return Notice(
        title=rng.choice(_TITLES),
        body="".join(numbering.format(number) + item.body[:-1] + end for number, item in enumerate(kept, 1)),
        published=items[0].published,
        events=[label for item in kept for label in item.events],
        unlabelled=frozenset().union(*(item.unlabelled for item in kept)),
    )


def _is_named_in(item: Notice, other: Notice) -> bool:
    return any(name in other.body for label in item.events for name in label.arguments["short_name"])


def among_names(item: Notice, rng: random.Random, issuers: Sequence[Issuer]) -> Notice:
    """Puts a list of companies beside the item. Often its own is one of them."""
    count = rng.choice([2, 3, 4, 5, 6, 8, 10, 14])
    names = [(rng.choice(issuers) if issuers else invent_issuer(rng)).short_name for _ in range(count)]
    if item.events and rng.random() < 0.6:
        names[rng.randrange(count)] = item.events[0].arguments["short_name"][0]
    listed = rng.choice(_LISTS).format(names="、".join(names), count=count)
    body = listed + rng.choice(_LEAD_INS) + item.body if rng.random() < 0.7 else item.body + listed
    return item.model_copy(update={"title": rng.choice(_TITLES), "body": body})
