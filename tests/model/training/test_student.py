import shutil

import pytest

from benchmarks.students import alone
from model import Document, Extractor, ModelError
from model.runtime.folder import STUDENT_WEIGHTS_FILE
from model.training import Course, distil_folder, write_notices
from tests.model.tiny import NOTICES

COURSE = Course(width=32, layers=2, sheets=1, feature_rounds=2, head_rounds=1)
DOCUMENTS = [notice.document for notice in NOTICES]


class Interrupted(Exception):
    pass


def essentials(extractor):
    return [[(event.type, event.arguments) for event in result.events] for result in extractor.extract(DOCUMENTS)]


@pytest.fixture(autouse=True)
def short_rounds(monkeypatch):
    monkeypatch.setattr("model.training.student.loop.STEPS_A_ROUND", 10)
    monkeypatch.setattr("model.training.student.run.PASSAGES_A_SHEET", 100)


def distil(tiny_model, place, course=COURSE, **options):
    folder = shutil.copytree(tiny_model, place / "model", dirs_exist_ok=True)
    write_notices(place / "labelled.jsonl", NOTICES)
    unlabelled = [Document(title="会议公告", body="3月8日不停牌。")]
    distil_folder(folder, [place / "labelled.jsonl"], place / "work", course, unlabelled=unlabelled, **options)
    return folder


def test_a_users_model_gets_a_student_that_finds_its_events_alone(tiny_model, tmp_path):
    folder = distil(tiny_model, tmp_path)
    teacher = Extractor.load(tiny_model, device="cpu")
    assert any(essentials(teacher))
    assert essentials(Extractor(alone(folder))) == essentials(teacher)
    assert Extractor.load(folder, device="cpu").version != teacher.version


def test_an_interrupted_run_ends_as_a_whole_one_does_and_refuses_another_shape(tiny_model, tmp_path):
    def stop_after_a_round(loop, name):
        yield from loop[:1]
        if "student" in name:
            raise Interrupted

    with pytest.raises(Interrupted):
        distil(tiny_model, tmp_path / "twice", track=stop_after_a_round, device="cpu")
    with pytest.raises(ModelError, match="of another student"):
        distil(tiny_model, tmp_path / "twice", COURSE.model_copy(update={"layers": 1}))
    resumed, whole = (distil(tiny_model, tmp_path / name, device="cpu") for name in ("twice", "once"))
    assert (resumed / STUDENT_WEIGHTS_FILE).read_bytes() == (whole / STUDENT_WEIGHTS_FILE).read_bytes()
