"""The board as a workbook in Chinese, for someone who will open it and nothing else."""

from collections.abc import Callable, Sequence
from datetime import date, datetime
from io import BytesIO
from itertools import count
from typing import Any, NamedTuple

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill

from monitor.alerts.board_words import BoardWords, as_stated
from monitor.alerts.lines import Board, Line
from monitor.tools.exports.workbook import safe_cell

MAX_LINK_CHARACTERS = 2000
"""Excel takes a file with a much longer link for a damaged one."""

_WORDS = BoardWords("zh")
_EXCHANGES = {"SSE": "上交所", "SZSE": "深交所", "BSE": "北交所", "NEEQ": "新三板", "HKEX": "港交所"}
_WARNING = Font(bold=True, color="C00000")
_TOP, _WRAPPED = Alignment(vertical="top"), Alignment(vertical="top", wrap_text=True)


class _Column(NamedTuple):
    heading: str
    width: int
    value: Callable[[Line], object]


def _notes(line: Line) -> str:
    """A cell that holds a date has no room to say that it was inferred."""
    is_inferred = line.unusual_since and line.start_is_stated is False
    return "、".join(filter(None, [_WORDS.notes(line), "起始时间为推算" if is_inferred else ""]))


_LINK = _Column("公告链接", 40, lambda line: line.link)
_COLUMNS = (
    _Column("分类", 21, lambda line: _WORDS.group(line.group)),
    _Column("证券代码", 12, lambda line: line.security_code),
    _Column("证券简称", 14, lambda line: line.short_name),
    _Column("交易所", 10, lambda line: _EXCHANGES.get(line.exchange or "")),
    _Column("当前状态", 25, lambda line: _WORDS.status(line.status)),
    _Column("起始时间", 18, lambda line: line.unusual_since),
    _Column("后续安排", 46, _WORDS.outlook),
    _Column("下一状态", 13, lambda line: line.next_status and _WORDS.status(line.next_status)),
    _Column("变化时间", 18, lambda line: line.next_change_at),
    _Column("预计停牌至", 18, lambda line: line.expected_end),
    _Column("最后交易日", 14, lambda line: line.last_trading_date),
    _Column("赎回日或生效日", 18, lambda line: line.effective_date),
    _Column("备注", 22, _notes),
    _Column("公告原文", 60, lambda line: line.evidence),
    _Column("公告标题", 40, lambda line: line.title),
    _Column("发布时间", 18, lambda line: line.published),
    _LINK,
    _Column("事件编号", 12, lambda line: line.event_id and line.event_id.hex[:8]),
)


def board_workbook(board: Board) -> bytes:
    """The content of an xlsx file. A stale feed is the first thing under the headings."""
    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title = f"交易状态 {board.at:%Y-%m-%d %H时%M分}"
    sheet.freeze_panes = "D2"
    sheet.page_setup.orientation = "landscape"
    sheet.print_title_rows = "1:1"
    append = _rows_of(sheet)
    for cell, column in zip(append([column.heading for column in _COLUMNS]), _COLUMNS, strict=True):
        cell.font, cell.fill = Font(bold=True, color="FFFFFF"), PatternFill("solid", fgColor="1F3864")
        sheet.column_dimensions[cell.column_letter].width = column.width

    freshness = _WORDS.freshness(board.freshness)
    for warning in filter(None, [board.freshness.is_stale and freshness, _WORDS.unknown_names(board)]):
        append([warning])[0].font = _WARNING
    for line in board.lines:
        cells = append([column.value(line) for column in _COLUMNS])
        link = cells[_COLUMNS.index(_LINK)]
        for cell in cells:
            cell.alignment = _TOP if cell is link else _WRAPPED
        if line.link and len(line.link) <= MAX_LINK_CHARACTERS:
            link.hyperlink, link.font = line.link, Font(color="0563C1", underline="single")
    if board.lines:
        sheet.auto_filter.ref = sheet.dimensions
    else:
        append([_WORDS.say("nothing")])

    _explain(book.create_sheet("说明"), board, freshness)
    content = BytesIO()
    book.save(content)
    return content.getvalue()


def _explain(sheet: Any, board: Board, freshness: str) -> None:
    sheet.column_dimensions["A"].width, sheet.column_dimensions["B"].width = 12, 90
    append = _rows_of(sheet)
    for row in (
        ("截至", board.at.replace(microsecond=0)),
        ("范围", _WORDS.scope(board)),
        ("数据", freshness),
        ("时间", "均为北京时间。公告只载明日期的，只列日期。"),
        ("分类", "一只证券可列入多个分类：已公告复牌的，在复牌前仍列为停牌中。"),
        ("来源", "由模型从公告中提取，可能有误。交易前请核对公告原文。"),
    ):
        label, value = append(row)
        label.font, value.alignment = Font(bold=True), Alignment(horizontal="left")


def _rows_of(sheet: Any) -> Callable[[Sequence[object]], list[Any]]:
    """A function that adds a row, and returns its cells. openpyxl's own `max_row` reads the whole sheet."""
    numbers = count(1)

    def append(values: Sequence[object]) -> list[Any]:
        row = next(numbers)
        stated = [as_stated(value) if isinstance(value, datetime) else value or None for value in values]
        sheet.append([safe_cell(sheet, value, f"row {row}") for value in stated])
        cells = [sheet.cell(row, column) for column in range(1, len(values) + 1)]
        for cell, value in zip(cells, stated, strict=True):
            if isinstance(value, date):
                cell.number_format = "yyyy-mm-dd hh:mm" if isinstance(value, datetime) else "yyyy-mm-dd"
        return cells

    return append
