import pytest

from model import Extractor
from model.network.config import NetworkConfig
from tests.model.tiny import NOTICES, make_bert, train


@pytest.fixture(scope="session")
def tiny_config(tmp_path_factory):
    encoder = make_bert(tmp_path_factory.mktemp("bert"))
    return NetworkConfig(encoder=str(encoder), encoder_layers=1, width=64, head_width=32, dropout=0.0)


@pytest.fixture(scope="session")
def tiny_model(tiny_config, tmp_path_factory):
    """The folder of a small model that has learned NOTICES."""
    folder = tmp_path_factory.mktemp("model")
    list(train(tiny_config, folder, rounds=10, round_size=len(NOTICES) * 8).run())
    return folder


@pytest.fixture(scope="session")
def shipped():
    return Extractor.load(device="cpu")


@pytest.fixture(scope="session")
def unscreened():
    return Extractor.load(device="cpu", screen=False)
