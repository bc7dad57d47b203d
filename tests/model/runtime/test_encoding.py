"""ONNX Runtime's graphs against PyTorch's layers, and a GPU's path as far as a CPU can take it."""

import threading

import pytest
import torch

from model import DEFAULT_MODEL, Document, Extractor, Precision
from model.network.batch import Batch
from model.network.graph import Graph
from model.runtime.encoding import InParts, with_student_in_pytorch
from model.runtime.engine import Engine
from model.runtime.folder import build_network
from model.runtime.student import Understudy, inputs_for
from model.text.passage import Passage
from tests.model.test_accuracy import NOTICES as GATE
from tests.model.tiny import NOTICES

pytestmark = pytest.mark.network

CPU = torch.device("cpu")
PASSAGES = [Passage.of(notice.document) for notice in NOTICES]


def essentials(results):
    return [[(e.type, {role: e.value(role) for role in e.arguments}) for e in result.events] for result in results]


@pytest.fixture(scope="module")
def engine():
    return Engine(DEFAULT_MODEL, "cpu")


@pytest.mark.parametrize(("int8", "share"), [(False, 1e-4), (True, 0.1)])
def test_the_students_graph_gives_what_its_layers_give(int8, share):
    understudy, graph = Understudy.read(DEFAULT_MODEL), Graph(int8=int8)
    student, batch = understudy.student, Batch(PASSAGES, CPU)
    run = graph.compile(student.context.draw(graph, student.draw(graph), graph.indices("gaps"), graph.indices("title")))
    inputs = inputs_for(understudy.vocabulary, batch.windows)
    expected = student.context(student(**{name: torch.from_numpy(own) for name, own in inputs.items()}), batch)
    for window, states in zip(batch.windows, expected.split(batch.window_lengths.tolist()), strict=True):
        setting = {"gaps": window.gaps, "title": torch.tensor([int(window.in_title)]).numpy()}
        ours = torch.from_numpy(run(inputs_for(understudy.vocabulary, [window]) | setting))
        assert (ours - states).norm() < share * states.norm()


def test_a_repeated_window_is_computed_once_and_memory_is_bounded(tiny_model):
    encoder, computed = Engine(tiny_model, "cpu").tiers[0].encoder, []
    read = encoder._read
    encoder._read = lambda window: computed.append(window) or read(window)
    first, again = encoder.detect([PASSAGES[0], PASSAGES[0]])
    assert torch.equal(first.states, again.states)
    assert torch.equal(next(encoder.detect(PASSAGES[:1])).states, first.states)
    assert len(computed) == 2

    list(encoder.detect([Passage.of(Document(title=str(number))) for number in range(200)]))
    list(encoder.detect(PASSAGES[:1]))
    assert len(computed) == 2 + 200 + 2


def test_the_path_that_a_gpu_takes_finds_the_same_events(engine):
    documents = [notice.document for notice in GATE]
    as_on_a_gpu = Engine(DEFAULT_MODEL, "cpu")
    student, _, bert = as_on_a_gpu.tiers
    in_pytorch = with_student_in_pytorch(Understudy.read(DEFAULT_MODEL), engine.network, CPU)
    in_pytorch.tokens_a_part = bert.encoder.tokens_a_part = 500
    as_on_a_gpu.tiers = [student._replace(encoder=in_pytorch), bert]
    assert essentials(Extractor(as_on_a_gpu).extract(documents)) == essentials(Extractor(engine).extract(documents))


def test_the_student_and_the_detector_neither_mix_devices_nor_wait_for_a_value(engine):
    """The meta device has no values, so it refuses whatever would make the CPU wait for a GPU."""
    meta = torch.device("meta")
    network = build_network(engine.manifest.network, engine.schema, engine.bert.width).to(meta).eval()
    detections = with_student_in_pytorch(Understudy.read(DEFAULT_MODEL), network, meta).detect(PASSAGES)
    assert [(one.logits.device, len(one.logits)) for one in detections] == [(meta, len(p)) for p in PASSAGES]


def test_a_part_is_tokenized_while_the_one_before_it_runs(tiny_model):
    network = Engine(tiny_model, "cpu", precision=Precision.FP32).network
    second_is_tokenized = threading.Event()

    def prepare(batch):
        if batch.passages == PASSAGES[1:2]:
            second_is_tokenized.set()
        return lambda: torch.full((sum(batch.sizes), 64), float(second_is_tokenized.wait(30)))

    encoder = InParts(network, CPU, prepare)
    encoder.tokens_a_part = 1
    assert [bool(detection.states.all()) for detection in encoder.detect(PASSAGES[:2])] == [True, True]
