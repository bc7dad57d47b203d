import json
import os
import select
import shutil
import socket
import subprocess
import sys

import pytest
import safetensors.torch
import torch

from model import DEFAULT_ENCODER, Document, Extractor, ModelError, Precision
from model.network.batch import Batch
from model.network.bert.sources import SHIPPED, from_transformers
from model.runtime.engine import Engine
from model.runtime.folder import MANIFEST_FILE, WEIGHTS_FILE, build_network, read_model
from model.runtime.inference import examine
from model.runtime.reading import WINDOWS_A_STEP
from model.schema import DEFAULT_MODEL
from model.text.passage import WINDOW_TOKENS, Passage
from model.thresholds import Thresholds
from tests.model.tiny import NOTICES

HEADER = "证券代码：600991 证券简称：汀兰电子\n"
FILLER = "第{}条 双方应当按照约定的进度交付设备，并在验收合格后支付相应款项。\n"
RESUMPTION = "经申请，公司股票自2027年3月9日开市起复牌。\n"


def filler(count):
    return "".join(FILLER.format(number) for number in range(count))


def essentials(extraction):
    return [(event.type, event.evidence, event.arguments) for event in extraction.events]


def test_the_scripted_heads_equal_the_eager_ones():
    engine = Engine(DEFAULT_MODEL, "cpu")
    eager = build_network(engine.manifest.network, engine.schema, engine.bert.width).eval()
    eager.load_state_dict(read_model(DEFAULT_MODEL)[2])
    assert all(isinstance(getattr(engine.network, name), torch.jit.ScriptModule) for name in eager.HEADS)
    body = "“24汀兰01”（149001）、“24汀兰02”（149002）将于2027年3月15日支付利息。"
    passage = Passage.of(Document(title="付息公告", body=body))
    batch, (features,) = Batch([passage], engine.device), engine.bert.features([passage])
    with torch.no_grad():
        ours, theirs = (
            examine(network, network.detect(batch, network.encode(batch, features))[0], engine.schema)
            for network in (engine.network, eager)
        )
    assert len(ours.entities) >= 5
    for name in ("announcing", "announced", "master", "roles", "links", "similarity"):
        torch.testing.assert_close(getattr(ours, name), getattr(theirs, name))


def test_a_near_miss_in_int8_is_decided_in_fp32(tiny_model):
    rounded, exact = Engine(tiny_model, "cpu"), Engine(tiny_model, "cpu", precision=Precision.FP32)
    document = NOTICES[0].document
    (expected,) = Extractor(exact).extract([document])
    just_above = Thresholds(types={"suspension": expected.considered["suspension"] + 0.1})
    rounded.manifest = rounded.manifest.model_copy(update={"thresholds": just_above})
    assert Extractor(rounded).extract([document])[0].considered == expected.considered


def test_a_result_does_not_depend_on_the_rest_of_its_batch(shipped):
    documents = [notice.document for notice in NOTICES] + [Document(body=HEADER + filler(20) + RESUMPTION)]
    alone = [essentials(shipped.extract([document])[0]) for document in documents]
    assert [essentials(result) for result in shipped.extract(documents)] == alone


@pytest.mark.parametrize("before", [0, 75, 150])
def test_an_event_is_found_anywhere_in_a_long_document_in_bounded_steps(shipped, unscreened, before):
    document = Document(
        title="关于签订供货合同的公告", body=HEADER + filler(before) + RESUMPTION + filler(150 - before)
    )
    reading, costs = unscreened.begin(document), []
    while reading.result is None:
        costs.append(reading.cost)
        unscreened.advance([reading])
    (event,) = reading.result.events
    assert (event.type, event.value("security_code"), event.value("effective_date")) == (
        "resumption",
        "600991",
        "2027-03-09",
    )
    assert document.quote(event.evidence) in RESUMPTION
    assert len(costs) > 2
    assert max(costs[:-1]) <= (WINDOWS_A_STEP + 1) * WINDOW_TOKENS
    assert essentials(shipped.extract([document])[0]) == essentials(reading.result)


@pytest.mark.parametrize("text", ["", " \n", "。", "[CLS][SEP]\x02", "\ud83d\x00", "1" * 700])
def test_text_without_meaning_gives_no_event(shipped, text):
    results = shipped.extract([Document(title=text), Document(body=text)])
    assert [result.events for result in results] == [(), ()]


@pytest.mark.parametrize(("device", "cause"), [("cuda:99", "absent"), ("tpu", "unknown device"), ("cuda:x", "unknown")])
def test_a_device_that_is_not_there_is_an_error(device, cause):
    with pytest.raises(ModelError, match=cause):
        Extractor.load(device=device)


def test_an_encoder_that_cannot_be_had_names_both_ways_round(tmp_path):
    with pytest.raises(ModelError, match=r"HF_ENDPOINT.*DLEMC_ENCODER"):
        Extractor.load(encoder=str(tmp_path))


@pytest.mark.network
def test_the_default_model_needs_neither_the_hub_nor_transformers(tmp_path):
    environment = os.environ | {"HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    load = "import sys, model; model.Extractor.load(device='cpu'); assert 'transformers' not in sys.modules"
    subprocess.run([sys.executable, "-c", load], env=environment, check=True, timeout=300)


@pytest.mark.network
def test_a_cached_encoder_loads_without_a_word_to_the_hub():
    from_transformers(DEFAULT_ENCODER, 1)
    with socket.create_server(("127.0.0.1", 0)) as silent_hub:
        environment = os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{silent_hub.getsockname()[1]}", "no_proxy": "*"}
        load = f"from model.network.bert.sources import *; from_transformers('{DEFAULT_ENCODER}', 1)"
        subprocess.run([sys.executable, "-c", load], env=environment, check=True, timeout=300)
        assert select.select([silent_hub], [], [], 0)[0] == []


@pytest.mark.network
def test_a_silent_hub_is_an_error_when_nothing_is_cached(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent_hub:
        address = f"http://127.0.0.1:{silent_hub.getsockname()[1]}"
        monkeypatch.setattr("huggingface_hub.hf_hub_url", lambda *_, **__: address)
        monkeypatch.setattr("model.network.bert.sources.HUB_SECONDS", 0.2)
        with pytest.raises(ModelError, match=r"Timeout from the hub.*HF_ENDPOINT"):
            Extractor.load(encoder="nobody/not-cached")


def test_the_version_follows_the_encoders_weights_and_the_precision_but_not_its_place(
    tiny_model, tiny_config, tmp_path
):
    copy = shutil.copytree(tiny_config.encoder, tmp_path / "copy")
    usual = Extractor.load(tiny_model, device="cpu")
    assert Extractor.load(tiny_model, device="cpu", encoder=str(copy)).version == usual.version
    in_fp32 = Extractor.load(tiny_model, device="cpu", precision="fp32")
    assert (in_fp32.version == usual.version) == (in_fp32.device == usual.device)
    weights = safetensors.torch.load_file(copy / "model.safetensors")
    safetensors.torch.save_file({name: 2 * weight for name, weight in weights.items()}, copy / "model.safetensors")
    assert Extractor.load(tiny_model, device="cpu", encoder=str(copy)).version != usual.version


def test_a_damaged_or_newer_model_is_named(tiny_model, tmp_path):
    with pytest.raises(ModelError, match=r"lacks model\.json"):
        Extractor.load(tmp_path)
    shutil.copytree(tiny_model, tmp_path, dirs_exist_ok=True)
    (tmp_path / WEIGHTS_FILE).write_bytes(b"cut short")
    with pytest.raises(ModelError, match="damaged"):
        Extractor.load(tmp_path)
    (tmp_path / MANIFEST_FILE).write_text(json.dumps({"format": 99}))
    with pytest.raises(ModelError, match="upgrade"):
        Extractor.load(tmp_path)


def test_each_shipped_file_is_at_most_25_megabytes():
    assert max(path.stat().st_size for folder in (DEFAULT_MODEL, SHIPPED) for path in folder.iterdir()) <= 25_000_000


def test_importing_the_package_leaves_torch_unloaded():
    subprocess.run([sys.executable, "-c", "import sys, model; assert 'torch' not in sys.modules"], check=True)
