"""A type that the user adds to the watched ones gets their safeguards."""

import shutil
from types import SimpleNamespace

import numpy as np
import pytest

from model import DEFAULT_MODEL, Document, Extractor
from model.runtime.engine import Engine
from model.runtime.folder import SCREEN_FILE
from model.text.passage import Passage

RENAMING = Document(body="证券代码：600991。自2027年3月9日起，公司证券简称由“岚湖股份”变更为“岚湖科技”。")


@pytest.mark.network
def test_screen_passes_its_words_and_the_version_tells_so(tmp_path):
    folder = shutil.copytree(DEFAULT_MODEL, tmp_path / "model")
    (folder / SCREEN_FILE).write_text('{"threshold": 2, "cues": ["无关"]}')
    usual, wider = (Extractor.load(folder, device="cpu", watched=types) for types in ([], ["name_change"]))
    assert [[event.type for event in one.extract([RENAMING])[0].events] for one in (usual, wider)] == [
        [],
        ["name_change"],
    ]
    assert usual.version != wider.version


def test_its_near_miss_is_read_again(tiny_model):
    usual, narrower, wider = (Engine(tiny_model, "cpu", watched=types) for types in ([], ["suspension"], ["listing"]))
    thresholds = usual.manifest.thresholds
    near = SimpleNamespace(
        passage=Passage.of(RENAMING),
        types=["listing"],
        announced=np.array([thresholds.logit(thresholds.of_type("listing") - 0.1)]),
    )
    assert (usual.tiers[0].doubts(near), wider.tiers[0].doubts(near)) == ([], [0, 1])
    assert (narrower.watched, narrower.version) == (usual.watched, usual.version)
