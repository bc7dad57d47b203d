"""Watchlists, holdings and lists of securities: each row gives a code, a name or both."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from model import Security, clean_name, read_code
from monitor.announcements.feeds import NO_VALUE
from monitor.lists.rows import BadList, Row, Sheet, below, first_with_codes, is_whole_code, numeric_columns

_KIND = r"(?:证券|證券|股票|[AB]股|债券|可?转债|基金|合约|产品|资产|品种|WIND)?"
_CODE = re.compile(rf"{_KIND}代[码碼]|(?:SEC|SECURITY|STOCK|TS|BOND|FUND)?(?:CODE|SYMBOL|TICKER)S?")
_NAME = re.compile(rf"{_KIND}(?:简称|簡稱|名称|名稱)|(?:SEC|SECURITY|STOCK|CODE|DISPLAY|BOND|FUND)?(?:SHORT)?NAMES?")
_COMPANY = re.compile(r"公司(?:全称|名称)|(?:FULL|COMPANY)NAME")
_SHARES_CODE = re.compile(r"正股代[码碼]|STKCODE")
_SHARES_NAME = re.compile(r"正股(?:简称|名称)|STKSHORTNAME")
_MARKET = re.compile(r"(?:交易|上市)?(?:市场|场所|地点?)(?:名称)?|交易所(?:名称)?|EXCHANGE")
_MARKETS = {"SSE": "沪|上海|上交|^S(?:H|SE)", "SZSE": "深|^SZ", "BSE": "北京|北交|^B(?:J|SE)"}
_HONG_KONG = re.compile(r"(?<!沪深)港|HK")

_MISTYPED_CODE = re.compile(r"[A-Z]{0,2}\d[A-Z\d.+]{3,10}")
_IS_NAME = re.compile(r"(?=.*(?:[一-鿿]|ETF|LOF|REIT))(?!.*\d{6})[\w*()·.&+%-]{2,40}")
_CONTRACT = r"(?!S[HZ]\d|BJ\d|HK\d)[A-Z]{1,2}\d{3,4}(?:-?[CP]-?\d+|[A-Z])?|\d{6}[CP]\d{4}[A-Z]\d+"
_CASH = r"(?:可用|可取|冻结|银行|活期|账户|人民币|港[币元]|美元|现金|资金|余额|存款|保证金|及|等价物|[()])+"
_SOMETHING_ELSE = re.compile(rf"(?:{_CONTRACT}|[A-Z]{{1,5}})(?:[. ][A-Z]{{1,6}})?|{_CASH}")
"""Futures, options, American tickers and cash."""
_CAPTION = re.compile(r"自选|我的|持仓|列表|清单|名单|股票池|导出")


class Listed(NamedTuple):
    security: Security | None
    name: str | None = None
    company: str | None = None
    issuer: Security | None = None

    def __str__(self) -> str:
        return str(self.security or self.name)


def read_securities(sheets: list[Sheet]) -> dict[str, Listed]:
    """Each security under its code, or else under its name. In a workbook, every sheet with a header counts."""
    headed = [(header, sheet) for sheet in sheets if (header := _header_of(sheet))]
    found = [one for header, sheet in headed for one in _under_a_header(header, below(header, sheet))]
    if not headed:
        found = list(_without_a_header(first_with_codes(sheets)))
    if not found:
        raise BadList("it has no codes and no names of securities")
    # A row with a name wins over a bare repeat of its code.
    named = [*(one for one in found if one.company), *(one for one in found if one.name)]
    return {str(one): one for one in found} | {str(one): one for one in named}


def read_named_securities(sheets: list[Sheet]) -> dict[str, Listed]:
    found = {key: one for key, one in read_securities(sheets).items() if one.security and (one.name or one.company)}
    if not found:
        raise BadList("it has no row with both a code and a name; head their columns 代码 and 名称, or code and name")
    return found


def read_one(written: str) -> Listed | None:
    security, name = read_code(written), _name(written)
    return Listed(security, name) if security or name else None


def heads_codes(row: Row) -> bool:
    return bool(row.headings(_CODE) or row.headings(_SHARES_CODE))


def _header_of(sheet: Sheet) -> Row | None:
    return next(filter(heads_codes, sheet), None) or next((row for row in sheet if row.headings(_NAME)), None)


def _name(cell: str) -> str | None:
    name = clean_name(cell)
    return name if _IS_NAME.fullmatch(name) else None


def _under_a_header(header: Row, rows: Sheet) -> Iterator[Listed]:
    codes, names, shares = header.headings(_CODE), header.headings(_NAME), header.headings(_SHARES_CODE)
    companies, share_names, markets = map(header.headings, (_COMPANY, _SHARES_NAME, _MARKET))
    for row in rows:
        name, company, share_name = (_first_name(row, columns) for columns in (names, companies, share_names))
        issuer = next(filter(None, (read_code(row.cell(column)) for column in shares)), None)
        market = "".join(map(row.cell, markets))
        written = [column for column in codes if row.cell(column).lower() not in NO_VALUE]
        if not (written or names or issuer):
            row.code((codes or shares)[0])  # The row holds something, and nothing says what.
        found = [one for column in written if (one := _listed(row, column, market))]
        # ts_code and symbol give one security, and only the first says on which exchange.
        placed = {one.security.code for one in found if one.security and one.security.exchange}
        found = [one for one in found if not one.security or one.security.exchange or one.security.code not in placed]
        if found and (security := found[0].security):
            found[0] = Listed(security.placed(name=name), name, company, issuer)
        elif not written and name and not _SOMETHING_ELSE.fullmatch(name):
            found = [Listed(None, name)]
        yield from found
        if issuer:
            yield Listed(issuer, share_name)


def _first_name(row: Row, columns: list[int]) -> str | None:
    return next(filter(None, (_name(row.cell(column)) for column in columns)), None)


def _listed(row: Row, column: int, market: str = "") -> Listed | None:
    """None for what is plainly no security of these markets."""
    cell = row.cell(column)
    if _HONG_KONG.search(market) and len(cell) <= 5 and (security := read_code(f"{cell}.HK")):
        return Listed(security)
    if security := read_code(cell):
        named = [exchange for exchange, words in _MARKETS.items() if re.search(words, market)]
        return Listed(security.placed(named[0]) if len(named) == 1 else security)
    if cell.lower() not in NO_VALUE and (_SOMETHING_ELSE.fullmatch(cell) or re.search("[一-鿿]{2}.*[:,。]", cell)):
        return None
    return Listed(None, name) if (name := _name(cell)) else Listed(row.code(column))


def _without_a_header(rows: Sheet) -> Iterator[Listed]:
    coded = [row for row in rows if any(read_code(cell) or _MISTYPED_CODE.fullmatch(cell) for cell in row.cells)]
    columns = _code_columns(coded)
    for row in rows:
        is_above_the_codes = not coded or row.line < coded[0].line
        names = [name for cell in row.cells if (name := _name(cell)) and not _SOMETHING_ELSE.fullmatch(name)]
        if is_above_the_codes:
            is_all_names = len(names) == len([*filter(None, row.cells)])
            names = names if is_all_names else names[:1] * (not coded)
            yield from (Listed(None, name) for name in names if not _CAPTION.search(name))
            continue
        found = [one for column in [*filter(row.cell, columns)] if (one := _listed(row, column))]
        if len(found) == 1 and (security := found[0].security) and len(names) == 1:
            found = [Listed(security.placed(name=names[0]), names[0])]
        elif not any(map(row.cell, columns)):
            found = [Listed(None, names[0])] if names else [one for one in [_listed(row, 0)] if one]
        yield from found


def _code_columns(rows: Sheet) -> list[int]:
    """Beside other numbers, only whole codes will do."""
    columns = numeric_columns(rows)
    if len(columns) < 2:
        return columns or [0]

    def fits(cell: str) -> bool:
        return not cell or is_whole_code(cell) or bool(_SOMETHING_ELSE.fullmatch(cell) or _name(cell))

    whole = [column for column in columns if all(fits(row.cell(column)) for row in rows)]
    if columns[0] not in whole or any(is_whole_code(row.cell(at)) for row in rows for at in {*columns} - {*whole}):
        line = next(row.line for row in rows if any(read_code(row.cell(column)) for column in columns[1:]))
        raise BadList(f"line {line}: several columns hold numbers; head the one with the codes 证券代码 or code")
    return whole
