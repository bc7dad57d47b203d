"""Finds the passages of ordinary notices that a model mistakes for events, to train on again.

usage: python corpus/mine.py MODEL_FOLDER ORDINARY.jsonl OUT.jsonl

Read what it prints before training on it: some of its finds may be events that nobody labelled.
"""

import random
import sys
from pathlib import Path

from model import Extractor
from model.text.passage import Passage
from model.training.data import Notice, write_notices
from model.training.files import read_notices
from model.training.mixture import Mixture

_BODIES, _TITLES = 1200, 3000
"""Reading every window would take hours on a CPU, so it reads one window of each body, the most telling ones only."""
_TEMPTED = 0.05


def _telling_excerpt(notice: Notice, mixture: Mixture) -> tuple[float, Notice]:
    passage = Passage.of(notice.document)
    windows = zip(mixture.window_weights(passage), passage.window_starts, passage.window_lengths, strict=True)
    weight, start, length = max(window for window in windows if window[1] >= passage.title_end)
    return weight, notice.model_copy(update={"body": notice.document.quote(passage.span(start + 1, start + length))})


def main(model: Path, ordinary: Path, out: Path) -> None:
    extractor = Extractor.load(model, screen=False)
    notices = read_notices([ordinary], extractor.schema)
    mixture = Mixture(extractor.schema, [], notices)
    excerpts = sorted((_telling_excerpt(n, mixture) for n in notices if n.body.strip()), key=lambda pair: -pair[0])
    titles = [notice for notice in notices if not notice.body.strip()]
    read = [excerpt for _, excerpt in excerpts[:_BODIES]] + random.Random(0).sample(titles, min(_TITLES, len(titles)))
    mined = []
    for notice, result in zip(read, extractor.stream(notice.document for notice in read), strict=True):
        if max(result.considered.values(), default=0) >= _TEMPTED:
            mined.append(notice)
            print(notice.id, notice.title, [(e.type, notice.document.quote(e.evidence)) for e in result.events])
    write_notices(out, mined)
    print(f"{len(mined)} of {len(read)} passages tempted the model")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
