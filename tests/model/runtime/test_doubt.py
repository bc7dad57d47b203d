"""When the student hands a passage to BERT."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from model import DEFAULT_MODEL, Document, Extractor, ModelError
from model.runtime.engine import Engine
from model.runtime.folder import STUDENT_WEIGHTS_FILE, WEIGHTS_FILE
from model.runtime.inference import examine
from model.text.passage import Passage

pytestmark = pytest.mark.network

HALT = Document(title="关于股票停牌的公告", body="证券代码：600991。本公司股票自2027年3月9日开市起停牌。")
COUPON = Document(title="付息公告", body="“24汀兰01”（代码：149001）将于2027年3月15日支付利息。")


@pytest.fixture(scope="module")
def engine():
    return Engine(DEFAULT_MODEL, "cpu")


def output_of(engine, document):
    return examine(engine.network, engine.detect([Passage.of(document)])[0], engine.schema)


def with_unsure(role, output, engine):
    roles, column = output.roles.copy(), engine.schema.role_names.index(role)
    roles[:, :, column] = np.minimum(roles[:, :, column], 0.5)
    return replace(output, roles=roles)


def test_a_plain_notice_never_reaches_bert():
    engine = Engine(DEFAULT_MODEL, "cpu")
    engine.tiers = engine.tiers[:1]
    assert [[event.type for event in result.events] for result in Extractor(engine).extract([HALT, COUPON])] == [
        ["suspension"],
        ["interest_payment"],
    ]


@pytest.mark.parametrize("lead", [-1.0, 1.0])
@pytest.mark.parametrize("document", [HALT, COUPON])
def test_a_type_near_its_threshold_is_handed_over_from_either_side(engine, document, lead):
    output, thresholds = output_of(engine, document), engine.manifest.thresholds
    near = np.array([thresholds.logit(thresholds.of_type(name)) + lead for name in output.types])
    assert engine.tiers[0].doubts(replace(output, announced=near))


@pytest.mark.parametrize("role", ["security_code", "effective_date"])
def test_an_unsure_security_or_day_is_handed_over_where_the_type_is_watched(engine, role):
    wider = Engine(DEFAULT_MODEL, "cpu", watched=["interest_payment"])
    halt, coupon = (with_unsure(role, output_of(engine, document), engine) for document in (HALT, COUPON))
    usual, widened = engine.tiers[0].doubts, wider.tiers[0].doubts
    assert (usual(halt), usual(coupon), widened(coupon)) == ([1], [], [1])


@pytest.mark.parametrize("fault", ["effective_date", "security_code", "a day for a code"])
def test_an_odd_answer_is_handed_over_however_sure(engine, fault):
    output = output_of(engine, HALT)
    if fault in engine.schema.roles:
        output.roles[:, :, engine.schema.role_names.index(fault)] = 1e-4
    else:
        output.entities[:] = [replace(one, text=one.text.replace("600991", "20270309")) for one in output.entities]
    assert engine.tiers[0].doubts(output)


def test_what_is_handed_over_gets_berts_answer():
    unsure = Engine(DEFAULT_MODEL, "cpu")
    by_student = Extractor(unsure).extract([HALT])
    unsure.tiers[0] = unsure.tiers[0]._replace(doubts=lambda _: [1])
    by_bert = Extractor(Engine(DEFAULT_MODEL, "cpu", student=False)).extract([HALT])
    assert Extractor(unsure).extract([HALT]) == by_bert != by_student


def test_a_damaged_student_or_one_of_other_weights_is_refused(tmp_path):
    folder = shutil.copytree(DEFAULT_MODEL, tmp_path / "model")
    weights = bytearray((folder / WEIGHTS_FILE).read_bytes())
    weights[-2] ^= 1
    (folder / WEIGHTS_FILE).write_bytes(weights)
    with pytest.raises(ModelError, match="learned from other weights"):
        Extractor.load(folder)
    (folder / STUDENT_WEIGHTS_FILE).write_bytes(b"cut short")
    with pytest.raises(ModelError, match=r"student .* is damaged"):
        Extractor.load(folder)


def test_of_a_long_passage_bert_reads_only_the_title_and_the_windows_in_doubt():
    engine, read = Engine(DEFAULT_MODEL, "cpu", screen=False), []
    doubts = engine.tiers[0].doubts
    engine.tiers[0] = engine.tiers[0]._replace(doubts=lambda one: doubts(with_unsure("effective_date", one, engine)))
    by_bert = engine.tiers[1].encoder._read
    engine.tiers[1].encoder._read = lambda window: read.append(window.text) or by_bert(window)
    filler = "".join(f"第{number}条 双方应当按照约定的进度交付设备，并在验收合格后结清款项。" for number in range(40))
    document = Document(title=HALT.title, body=HALT.body.replace("。", "。" + filler, 1))
    ((event,),) = (result.events for result in Extractor(engine).extract([document]))
    assert (event.value("security_code"), event.value("effective_date")) == ("600991", "2027-03-09")
    assert (len(Passage.of(document).windows), len(read)) == (8, 2)
