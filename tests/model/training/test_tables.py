import pytest

from model import Schema
from model.training.tables import read_table


@pytest.mark.parametrize(
    "row",
    [
        "7,停牌,002991,2027-03-09,SZSE",
        '7.0,停牌,="002991",46455,szse',
        "'7,停牌,'002991,46455.0,ＳＺＳＥ.",
    ],
)
def test_cells_that_a_spreadsheet_or_a_typist_changed_are_restored(tmp_path, row):
    (tmp_path / "known.csv").write_text(f"id,type,security_code,effective_date,executor\n{row}\n", encoding="utf-8")
    (event,) = read_table(tmp_path / "known.csv", Schema.load()).events
    assert (event.announcement_id, event.type) == ("7", "停牌")
    assert event.values == {"security_code": "002991", "effective_date": "2027-03-09", "executor": "SZSE"}
