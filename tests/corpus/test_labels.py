import json
import lzma

import pytest

from corpus import sources
from corpus.distant import distant_labels
from corpus.labelled import LABELS, tell_one_fact
from model.training import Label, Notice


@pytest.mark.parametrize("path", sorted(LABELS.iterdir()), ids=lambda path: path.name)
def test_labels_hold_none_of_the_text(path):
    content = path.read_text(encoding="utf-8")
    assert content.isascii()
    assert "\\u" not in content
    assert path.suffix == ".txt" or all("sha256" in json.loads(line) for line in content.splitlines())


def test_a_title_is_labelled_only_where_the_market_bears_it_out(tmp_path, monkeypatch):
    days = [f"2017-03-{day:02}" for day in range(1, 29)]
    titles = [(days[0], f"汀兰电子：第{n}号通告") for n in range(10)] + [
        (days[2], "汀兰电子：重大事项停牌公告"),
        (days[4], "汀兰电子：独立董事关于继续停牌的意见"),
        (days[5], "汀兰电子延期复牌公告"),
        (days[9], "汀兰电子：复牌公告"),
        (days[20], "汀兰电子：停牌公告"),
    ]
    (tmp_path / "market").mkdir()
    (tmp_path / "market/trading-days.txt").write_text("\n".join(days))
    (tmp_path / "market/halts.csv").write_text(f"security_code,first_halted_day,resumed_on\n600991,{days[2]},{days[9]}")
    lines = "".join(f"600991\t{day}\t{title}\n" for day, title in titles)
    (tmp_path / "market/titles.tsv.xz").write_bytes(lzma.compress(lines.encode()))

    monkeypatch.setattr(sources, "_TESTED_SHARES", 0)
    found = [(notice.document.day.day, notice.events[0].type) for notice in distant_labels(tmp_path)]
    assert found == [(3, "suspension"), (6, "suspension"), (10, "resumption")]

    monkeypatch.setattr(sources, "_TESTED_SHARES", 1)
    sources.market_titles.cache_clear()
    assert list(distant_labels(tmp_path)) == []


def test_two_relays_tell_one_fact_by_security_type_and_day():
    def relay(name, on):
        label = Label(type="suspension", on=on, arguments={"short_name": [name]})
        return Notice(body="…", published="2027-03-08", events=[label])

    others = [relay("*ST汀兰", "2027-03-09"), relay("汀兰", None), relay("汀兰", "2027-03-10"), relay("芷岸", None)]
    assert [tell_one_fact(relay("汀兰", "2027-03-09"), other) for other in others] == [True, True, False, False]
