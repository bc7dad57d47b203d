"""Assembles the default model's training files from our own notices and labels, and the reference folder.

usage: python -m corpus.prepare REFERENCE_FOLDER OUT_FOLDER
"""

import random
import re
import sys
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from corpus.distant import distant_labels
from corpus.labelled import LABELS, names_in, read_labelled, tell_one_fact
from corpus.sources import filings, market_titles, newswire, texts_by_id
from model import Schema
from model.text.folding import fold
from model.text.words import words_of
from model.training import Notice, read_notices, write_notices
from model.training.generator import generate
from model.training.written import written_notices

_ONE_IN = 16
"""The share of the real titles that is kept for validation."""
_LOOKS_LIKE_AN_EVENT = re.compile("停牌|复牌|摘牌|上市|兑付|付息|简称|名称|退市|风险警示")
_HARD_KINDS = ("kinds-", "market-", "patterns-", "roundups-", "stories-")
_DISTANT_LABELS = 1000


def _few_of_each_shape(notices: Iterable[Notice], most: int = 2) -> list[Notice]:
    shapes: dict[str, list[Notice]] = {}
    for notice in notices:
        shape = re.sub(r"^.*?(?=关于)|^.*?:|「.*?」|\d+|第.{1,3}[次期]", "", fold(notice.title))[-22:]
        shapes.setdefault(shape + notice.body, []).append(notice)
    return [notice for alike in shapes.values() for notice in alike[:most]]


def _generated(*, held_out: bool) -> list[Notice]:
    rng = random.Random("measurement")
    return [Notice.model_validate(generate(rng, held_out=held_out)) for _ in range(200)]


def _ids(name: str) -> set[str]:
    return set((LABELS / name).read_text(encoding="utf-8").split())


def _relays(notice: Notice, others: Sequence[Notice]) -> bool:
    return any(tell_one_fact(notice, other) for other in others)


def assemble(reference: Path) -> dict[str, list[Notice]]:
    schema = Schema.load()
    texts = texts_by_id(reference)
    development = read_notices(sorted(reference.glob("corpus/dev-*.jsonl")), schema)
    barred_texts = {fold(notice.body or notice.title) for notice in development}
    held_out = {name: _ids(f"{name}.txt") for name in ("market-test", "market-titles-test")}
    barred_ids = {notice.id for notice in development}.union(_ids("unsure.txt"), *held_out.values())

    def allowed(notices: Iterable[Notice]) -> list[Notice]:
        return [n for n in notices if n.id not in barred_ids and fold(n.body or n.title) not in barred_texts]

    wire, titles, passages, eleven = (
        read_labelled(name, texts) for name in ("newswire", "titles", "passages", "without-market-types")
    )
    tests = {name: [notice for notice in wire + titles if notice.id in ids] for name, ids in held_out.items()}
    dev_newswire = read_notices([reference / "corpus/dev-newswire.jsonl"], schema)
    tested = dev_newswire + [notice for notice in tests["market-test"] if notice.body]
    labelled = {notice.id for notice in wire + titles + passages}
    telling = [n for n in eleven if n.events or n.body or _LOOKS_LIKE_AN_EVENT.search(n.title)]
    labelled |= {notice.id for notice in telling}

    def unlabelled(rows: Iterable[dict[str, object]]) -> list[Notice]:
        return allowed(Notice.model_validate(row | {"events": []}) for row in rows if row["id"] not in labelled)

    any_type = re.compile(f"{words_of(schema, schema.types).pattern}|上市|挂牌|更名|简称|登陆")
    raw_wire = [(notice, fold(notice.title + notice.body)) for notice in unlabelled(newswire(reference))]
    quiet_wire = [notice for notice, text in raw_wire if not any_type.search(text)]
    tested_names = {name for notice in tested for label in notice.events for name in names_in(label)}
    loud_wire = [n for n, text in raw_wire if any_type.search(text) and not any(map(text.__contains__, tested_names))]
    loud_titles = unlabelled(row for row in market_titles(reference) if any_type.search(row["title"]))
    distant = [notice for notice in distant_labels(reference) if notice.id not in labelled | barred_ids]
    random.Random(0).shuffle(distant)
    kept = {notice.id for notice in titles if zlib.crc32(notice.id.encode()) % _ONE_IN == 0}
    written, written_kept = written_notices(schema)
    files = {
        "written": written,
        "newswire": [notice for notice in allowed(wire) if not _relays(notice, tested)],
        "titles": [notice for notice in allowed(titles + passages) if notice.id not in kept],
        "without-market-types": _few_of_each_shape(allowed(telling)),
        "distant": _few_of_each_shape(allowed(distant), 1)[:_DISTANT_LABELS],
        "ordinary": _few_of_each_shape(unlabelled(filings(reference)))
        + [n for n in quiet_wire if not _relays(n, tested)],
        "unlabelled": [n for n in loud_wire if not _relays(n, tested)] + _few_of_each_shape(loud_titles),
        "validation": written_kept + [notice for notice in allowed(titles) if notice.id in kept],
        **tests,
        "relays-test": [notice for notice in allowed(wire) if _relays(notice, tested)],
        "seen-wordings": _generated(held_out=False),
        "unseen-wordings": _generated(held_out=True),
    }
    real_events = [notice for notice in files["newswire"] + files["titles"] if notice.events]
    return {"stressed": real_events + [notice for notice in written if notice.id.startswith(_HARD_KINDS)], **files}


def main(reference: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for name, notices in assemble(reference).items():
        write_notices(out / f"{name}.jsonl", notices)
        print(f"{name}: {len(notices)} notices, {sum(bool(notice.events) for notice in notices)} with events")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
