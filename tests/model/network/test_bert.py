import pytest
import torch
import transformers

from model import DEFAULT_ENCODER, Document, Precision
from model.network.bert.encoder import Bert
from model.network.bert.padded import PaddedLayers, middle_and_top, padded_batches
from model.network.bert.sources import cached_or_fetched, load_pretrained
from model.network.vocabulary import Vocabulary
from model.text.passage import Passage
from tests.model.tiny import NOTICES, make_bert

pytestmark = pytest.mark.network

CPU = torch.device("cpu")
PASSAGES = [Passage.of(notice.document) for notice in NOTICES] + [Passage.of(Document(title="ETF (b2) 𠀀，A股"))]


@pytest.fixture(scope="module")
def quick():
    return Bert(DEFAULT_ENCODER, 4, CPU)


@pytest.fixture(scope="module")
def originals():
    """The features that transformers gives, with the hub's weights."""
    (tokenizer, model), features = cached_or_fetched(DEFAULT_ENCODER, 4), []
    vocabulary = Vocabulary(tokenizer.get_vocab())
    for passage in PASSAGES:
        windows = [[*vocabulary.ids(window.text, window.gaps), vocabulary.separator] for window in passage.windows]
        levels = [model(torch.tensor([ids]), output_hidden_states=True).hidden_states for ids in windows]
        features.append(torch.cat([torch.cat(middle_and_top(own), -1)[0, :-1] for own in levels]).detach())
    return features


@pytest.mark.parametrize(("precision", "name", "share"), [("auto", "int8", 0.1), ("fp32", "fp32", 0.03)])
def test_the_shipped_layers_give_nearly_the_features_of_the_hubs(originals, precision, name, share):
    bert = Bert(DEFAULT_ENCODER, 4, CPU, Precision(precision))
    assert bert.precision == name
    for ours, theirs in zip(bert.features(PASSAGES), originals, strict=True):
        assert (ours - theirs).norm() < share * theirs.norm()


def test_int8_features_do_not_depend_on_the_other_windows_of_a_call(quick):
    for together, passage in zip(quick.features(PASSAGES), PASSAGES, strict=True):
        assert torch.equal(together, quick.features([passage])[0])


def test_a_gpu_gets_few_shapes_and_their_padding_changes_nothing(quick):
    shapes = {shape[1:] for count in range(1, 400) for shape in padded_batches(range(2, 202, 400 // count), "cuda")}
    assert {columns for _, columns in shapes} == set(range(32, 225, 32))
    assert {rows for rows, _ in shapes} <= {1, 2, 4, 8, 16, 32}
    windows = [quick.ids(window) for passage in PASSAGES for window in passage.windows]
    layers = load_pretrained(DEFAULT_ENCODER, 1).plain
    torch.testing.assert_close(
        *(PaddedLayers(layers, CPU, kind)(windows) for kind in ("cuda", "cpu")), atol=1e-4, rtol=0
    )


def test_another_architecture_runs_as_transformers_runs_it(tmp_path):
    words = transformers.AutoConfig.from_pretrained(make_bert(tmp_path)).vocab_size
    config = transformers.ElectraConfig(vocab_size=words, embedding_size=8, hidden_size=16, num_hidden_layers=1)
    transformers.ElectraModel(config).save_pretrained(tmp_path)
    bert = Bert(str(tmp_path), 1, CPU)
    assert (bert.precision, bert.features(PASSAGES[:1])[0].shape) == ("fp32", (len(PASSAGES[0]), 32))
