"""What a child process shows of a document."""

import os
import signal
import time
from functools import partial

import pytest

from model import Document
from monitor.pipeline import trial
from monitor.pipeline.trial import Verdict
from tests.monitor.helpers import ScriptedExtractor, halt, scripted_extraction

SUSPECT = Document(id="suspect", title="停牌公告", body=halt())


def load(victim, fault, *arguments):
    extractor = ScriptedExtractor()
    extractor.before_step = lambda documents: documents[0].id == victim and fault(*arguments)
    return extractor


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def die_once(mark):
    if not mark.exists():
        mark.touch()
        die()


async def test_a_child_that_is_killed_once_convicts_nothing(tmp_path):
    outcome = await trial.hold(partial(load, "suspect", die_once, tmp_path / "died"), SUSPECT, 60)
    assert outcome == scripted_extraction(SUSPECT) and (tmp_path / "died").exists()


@pytest.mark.parametrize(
    ("loader", "verdict"),
    [
        (partial(load, "suspect", time.sleep, 3600), Verdict.DEADLY),
        (partial(load, "known-good", die), Verdict.UNDECIDED),
        (partial(load, "suspect", int, "no number"), Verdict.UNDECIDED),
    ],
    ids=["hangs", "dies on any text", "raises"],
)
async def test_only_a_death_or_a_hang_after_a_known_good_text_convicts(loader, verdict):
    assert await trial.hold(loader, SUSPECT, 1) is verdict
