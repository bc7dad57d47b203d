import json

import pytest
from typer.testing import CliRunner

from model.training.data import write_notices
from monitor.cli import app
from tests.model.tiny import NOTICES


def dlemc(*arguments, exit_code=0):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result


@pytest.fixture
def labelled(tmp_path):
    write_notices(tmp_path / "labelled.jsonl", NOTICES)
    return tmp_path / "labelled.jsonl"


def test_extract_prints_a_line_for_each_announcement_in_order(tiny_model, labelled):
    lines = [
        json.loads(line) for line in dlemc("extract", labelled, "--json", "--model", tiny_model).stdout.splitlines()
    ]
    assert [line["id"] for line in lines] == [notice.id for notice in NOTICES]
    assert lines[0]["events"][0]["arguments"]["effective_date"] == {
        "text": "3月9日",
        "value": "2027-03-09",
        "mentions": [{"field": "body", "start": 11, "end": 15}],
    }


def test_extract_prints_a_table_and_writes_a_page_and_names_a_bad_line(tiny_model, labelled, tmp_path):
    with labelled.open("a", encoding="utf-8") as file:
        file.write('{broken\n{"title": "[bold]会议通知\\u001b[2J"}\n')
    result = dlemc("extract", labelled, "--html", tmp_path / "page.html", "--model", tiny_model, exit_code=1)
    assert "labelled.jsonl:6" in result.stderr
    assert ["resumption", "002991", "2027-03-10"] in [line.split()[:3] for line in result.stdout.splitlines()]
    assert "[bold]会议通知\\x1b[2J" in result.stdout
    assert ">3月10日</mark>" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_evaluate_lists_errors_and_figures_by_type_and_role(tiny_model, tmp_path):
    write_notices(tmp_path / "wrong.jsonl", [NOTICES[0].model_copy(update={"events": []}), NOTICES[2]])
    output = dlemc("evaluate", tmp_path / "wrong.jsonl", "--errors", "--model", tiny_model).stdout
    assert "false suspension" in output
    assert ["coupon_rate", "100.0", "100.0", "100.0", "2"] in [line.split() for line in output.splitlines()]
    assert "1 false alarms" in output


def test_a_table_becomes_training_data_and_then_a_calibrated_model(tiny_model, labelled, tmp_path):
    table, data, folder = tmp_path / "known.csv", tmp_path / "data.jsonl", tmp_path / "model"
    table.write_text("type,security_code,effective_date\nsuspension,600991,2027-03-09\nlisting,600991,2027-03-09\n")
    assert "known.csv:3: not aligned" in dlemc("label", table, labelled, "--out", data).stdout
    options = ["--rounds", 1, "--generated", 0, "--learning-rate", 1e-4, "--start-from", tiny_model]
    assert "best so far" in dlemc("train", data, "--validation", labelled, "--out", folder, *options).stderr
    dlemc("calibrate", labelled, "--model", folder)
    assert "suspension" in json.loads((folder / "model.json").read_text())["thresholds"]["types"]
    figures = json.loads(dlemc("evaluate", data, "--json", "--model", folder).stdout)
    assert figures["detection"]["f1"] == 100
