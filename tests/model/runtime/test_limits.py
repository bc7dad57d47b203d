"""A document is read whole, or refused by name."""

import json
import shutil
from datetime import date

import pytest
import safetensors.torch
from typer.testing import CliRunner

from model import Document, DocumentRefused, Extractor
from model.runtime.folder import WEIGHTS_FILE
from model.runtime.reading import MOST_ANNOUNCING_WINDOWS
from monitor.cli import app
from tests.model.text.test_tables import bonds, table
from tests.model.tiny import NOTICES

TODAY = date(2027, 3, 8)
FILLER = "各方正在就交易方案的细节进行商谈，相关中介机构的尽职调查也在同步开展。" * 5


@pytest.mark.parametrize(
    ("count", "layout"), [(30, "running text"), (30, "flattened"), (200, "lines"), (600, "bars"), (600, "code first")]
)
def test_every_bond_of_a_long_table_gets_its_event(shipped, count, layout):
    body = f"经发行人申请，下列债券自2027年3月9日开市起停牌：\n{table(layout, bonds(count))}\n特此公告。"
    (result,) = shipped.extract([Document(title="关于一批债券停牌的公告", body=body, published=TODAY)])
    told = [(e.type, e.value("short_name"), e.value("security_code"), e.value("effective_date")) for e in result.events]
    assert sorted(told) == sorted(("suspension", *bond, "2027-03-09") for bond in bonds(count))


def test_a_list_that_ends_in_its_verb_gives_every_share_a_short_evidence(shipped):
    shares = [(f"岚{chr(0x6E56 + n)}科技", str(603100 + n)) for n in range(200)]
    body = "、".join(f"{name}（{code}）" for name, code in shares) + "将于3月9日开市起复牌。"
    document = Document(body=body, published=TODAY)
    (result,) = shipped.extract([document])
    assert sorted((event.value("short_name"), event.value("security_code")) for event in result.events) == shares
    assert all(len(quoted := document.quote(e.evidence)) < 200 and "复牌" in quoted for e in result.events)


@pytest.mark.network
def test_the_command_names_a_document_past_a_limit_and_reads_the_others(tmp_path):
    halts = "".join(f"公司股票（{600100 + n}）自2027年3月9日开市起停牌。{FILLER * 3}" for n in range(45))
    messages = [{"id": "long", "title": "停牌公告", "body": halts}, {"id": "short", "title": "复牌公告"}]
    (tmp_path / "two.jsonl").write_text("\n".join(map(json.dumps, messages)))
    result = CliRunner().invoke(app, ["extract", "--json", str(tmp_path / "two.jsonl")])
    assert (result.exit_code, [json.loads(line)["id"] for line in result.stdout.splitlines()]) == (1, ["short"])
    assert f"long is refused: it announces events in more than the limit of {MOST_ANNOUNCING_WINDOWS}" in result.stderr


def test_one_halt_that_every_page_repeats_is_within_the_limit(shipped):
    (result,) = shipped.extract([Document(body=f"公司股票（600991）自2027年3月9日开市起停牌。{FILLER * 3}" * 45)])
    assert [(event.type, event.value("security_code")) for event in result.events] == [("suspension", "600991")]


def test_more_values_than_the_network_takes_are_refused(shipped, monkeypatch):
    monkeypatch.setattr("model.text.mentions.MOST_MENTIONS", 2)
    with pytest.raises(DocumentRefused, match="names, codes and values"):
        shipped.extract([Document(body="汀兰电子（600991）、芷岸科技（002991）自2027年3月9日起停牌。")])


@pytest.mark.parametrize("head", ["detector.out.bias", "tagger.out.bias", "classifier.out.bias"])
def test_a_nan_from_the_network_is_an_error(tiny_model, tmp_path, head):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    weights = safetensors.torch.load_file(folder / WEIGHTS_FILE)
    weights[head] = weights[head] * float("nan")
    safetensors.torch.save_file(weights, folder / WEIGHTS_FILE)
    with pytest.raises(DocumentRefused, match="NaN"):
        Extractor.load(folder).extract([NOTICES[0].document])
