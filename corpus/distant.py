"""Distant labels: a title gets the halt or resumption that the market's record shows on its day."""

import csv
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from corpus.sources import Row, market_titles
from model.training import Label, Notice

_STOP = re.compile(r"(?:临时|继续)?停牌|延期复牌")
_RESUMPTION = re.compile(r"(?<!延期)复牌")
_ONLY_READING_TELLS = re.compile(
    "意见|说明|议案|股东|决议|通知|摘要|停牌前|停复牌|更正|补充|取消|[暂不未无]|可能|申请|转股|债|风险|退市|上市|简称|更名|[子股]公司"
)
"""The record says that a share was stopped, not that each of its titles announces it, or announces nothing else."""
_LEADING_NAME = re.compile(r"([^：:]{3,6}?)(?:[：:]|关于)")


def distant_labels(reference: Path) -> Iterator[Notice]:
    days = (reference / "market/trading-days.txt").read_text(encoding="utf-8").split()
    halts: dict[str, list[range]] = defaultdict(list)
    with (reference / "market/halts.csv").open(encoding="utf-8") as table:
        for row in csv.DictReader(table):
            first, resumed = bisect_left(days, row["first_halted_day"]), bisect_left(days, row["resumed_on"] or "9")
            halts[row["security_code"]].append(range(first, resumed))
    titles = market_titles(reference)
    names = _usual_names(titles)
    for row in titles:
        title, code = row["title"], row["security_code"]
        if "牌" not in title or _ONLY_READING_TELLS.search(title):
            continue
        name = next((name for name in names[code] if title.startswith(name)), None)
        if name and (label := _borne_out(title, bisect_left(days, row["published"]), halts[code])):
            yield Notice.model_validate(
                row | {"events": [label.model_copy(update={"arguments": {"short_name": [name]}})]}
            )


def _borne_out(title: str, day: int, halts: Sequence[range]) -> Label | None:
    stop, resumption = _STOP.search(title), _RESUMPTION.search(title)
    if resumption and not stop and any(abs(halt.stop - day) <= 1 for halt in halts):
        return Label(type="resumption", master=True, evidence=resumption[0])
    if stop and not resumption and any(day in halt or day + 1 in halt for halt in halts):
        return Label(type="temporary_halt" if "临时" in stop[0] else "suspension", master=True, evidence=stop[0])
    return None


def _usual_names(titles: Sequence[Row]) -> dict[str, list[str]]:
    """A share's short names are what many of its titles begin with, and no other share's do."""
    counts = Counter((row["security_code"], match[1]) for row in titles if (match := _LEADING_NAME.match(row["title"])))
    users = Counter(name for _, name in counts)
    names: dict[str, list[str]] = defaultdict(list)
    for (code, name), count in counts.most_common():
        if count >= 10 and users[name] == 1 and not re.search("会|董事|公司", name):
            names[code].append(name)
    return names
