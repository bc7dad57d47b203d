"""How the invented companies and newswires word their notices."""

from datetime import date, datetime, timedelta

from monitor.sandbox.market.notice import WIRE, Issuer, Notice, Statement

_ASSURANCE = "本公司董事会及全体董事确认本公告内容真实、准确、完整，并对此承担相应责任。"
_CLOSING = "有关信息以公司在指定媒体刊登的公告为准，请投资者留意后续公告，注意投资风险。"


def in_full(day: date) -> str:
    return f"{day.year}年{day.month}月{day.day}日"


def filing(issuer: Issuer, at: datetime, title: str, *parts: str | Statement) -> Notice:
    """Each part is a paragraph."""
    header = f"证券代码：{issuer.code} 证券简称：{issuer.name} 公告编号：{at.year}-{at.month * 8 + at.day // 4:03}"
    paragraphs = [f"{part.clause}。" if isinstance(part, Statement) else part for part in parts]
    signature = f"特此公告。\n{issuer.company}董事会\n{in_full(at)}"
    body = "\n".join([header, f"{issuer.company}{title}", _ASSURANCE, *paragraphs, _CLOSING, signature])
    return Notice(issuer, at, title, body, tuple(part for part in parts if isinstance(part, Statement)))


def bare_title(issuer: Issuer, at: datetime, title: str, event_type: str | None = None) -> Notice:
    return Notice(issuer, at, title, statements=(Statement(event_type, title),) if event_type else ())


def wire(
    issuer: Issuer, at: datetime, event_type: str, day: date, cause: str, source: str = WIRE, *, has_code: bool = True
) -> Notice:
    verb, written = {"suspension": "停牌", "resumption": "复牌"}[event_type], f"{day.month}月{day.day}日"
    stated = Statement(event_type, f"公司股票{written}起{verb}", {"effective_date": written})
    name = f"{issuer.name}（{issuer.code}）" if has_code else issuer.name
    body = f"{source}{at.month}月{at.day}日电，{name}称，{cause}，{stated.clause}。"
    return Notice(issuer, at, f"{issuer.name}：{cause}，股票将{verb}", body, (stated,), source)


def news(issuer: Issuer, at: datetime, headline: str, source: str) -> Notice:
    body = f"{source}{at.month}月{at.day}日电，{issuer.name}（{issuer.code}）表示，{headline}。"
    return Notice(issuer, at, f"{issuer.name}：{headline}", body, source=source)


def stops(issuer: Issuer, day: date, within: str = "") -> Statement:
    clause = f"经向{issuer.exchange}申请，公司股票自{in_full(day)}开市起停牌"
    spellings = {"executor": issuer.exchange, "effective_date": in_full(day), "effective_time": "开市"}
    if within:
        return Statement("suspension", f"{clause}，预计停牌时间不超过{within}", spellings | {"duration": within})
    return Statement("suspension", clause, spellings)


def resumes(issuer: Issuer, day: date) -> Statement:
    clause = f"经向{issuer.exchange}申请，公司股票将于{in_full(day)}开市起复牌"
    spellings = {"executor": issuer.exchange, "effective_date": in_full(day), "effective_time": "开市"}
    return Statement("resumption", clause, spellings)


def suspension(issuer: Issuer, at: datetime, day: date, matter: str, within: str = "") -> Notice:
    cause = (
        f"公司正在筹划{matter}，各方尚未签署正式协议。该事项仍有不确定性，为使投资者公平获得信息，现将安排公告如下。"
    )
    return filing(issuer, at, f"关于筹划{matter}的停牌公告", cause, stops(issuer, day, within))


def progress(issuer: Issuer, at: datetime, matter: str) -> Notice:
    state = f"截至本公告披露日，{matter}涉及的审计、评估工作仍在进行，交易各方正就方案细节进一步磋商。"
    goes_on = Statement("suspension", "为避免股价异常波动，公司股票将继续停牌")
    return filing(issuer, at, f"关于筹划{matter}的停牌进展公告", state, goes_on)


def resumption(issuer: Issuer, at: datetime, day: date, matter: str) -> Notice:
    state = f"公司董事会已审议通过{matter}的相关议案。该事项尚需股东会审议，能否实施仍有不确定性。"
    return filing(issuer, at, f"关于{matter}进展暨复牌的公告", state, resumes(issuer, day))


def moved_suspension(issuer: Issuer, at: datetime, old: date, new: date) -> Notice:
    cause = f"因工作人员疏忽，前次公告将起始日误写为{in_full(old)}，现更正如下，其余内容不变。"
    return filing(issuer, at, "关于停牌日期的更正公告", cause, stops(issuer, new))


def intraday_halt(issuer: Issuer, start: datetime) -> Notice:
    day, (first, last) = in_full(start), (f"{one:%H时%M分}" for one in (start, start + timedelta(minutes=30)))
    clause = f"{issuer.name}（{issuer.code}）自{day}{first}起临时停牌，至{last}止"
    halt = Statement("temporary_halt", clause, {"effective_date": day, "effective_time": first, "until": last})
    body = f"因盘中成交价较前收盘价首次上涨达到20%，{clause}。请投资者注意交易风险。"
    return Notice(issuer, start, f"关于{issuer.name}盘中临时停牌的公告", body, (halt,))


def warning(issuer: Issuer, at: datetime, halted: date, day: date, new_name: str) -> Notice:
    """A name with ST brings the warning, and one without lifts it."""
    event_type, act = ("risk_warning", "实施") if "ST" in new_name else ("risk_warning_lifted", "撤销")
    cause = "公司最近一个会计年度经审计的净资产" + ("为负值。" if "ST" in new_name else "已转为正值。")
    on, one_day = {"effective_date": in_full(day)}, {"effective_date": in_full(halted), "duration": "一天"}
    return filing(
        issuer,
        at,
        f"关于股票{act}退市风险警示暨停牌的公告",
        cause,
        Statement(event_type, f"公司股票自{in_full(day)}起{act}退市风险警示", on),
        Statement("suspension", f"公司股票于{in_full(halted)}停牌一天", one_day),
        Statement("resumption", f"公司股票自{in_full(day)}起复牌", on),
        _renames(day, new_name),
    )


def renaming(issuer: Issuer, at: datetime, day: date, new_name: str) -> Notice:
    cause = "公司主营业务已经调整，原简称不能反映现有业务。本次变更不涉及证券代码。"
    return filing(issuer, at, "关于变更证券简称的实施公告", cause, _renames(day, new_name))


def _renames(day: date, new_name: str) -> Statement:
    clause = f"自{in_full(day)}起，证券简称变更为“{new_name}”"
    return Statement("name_change", clause, {"effective_date": in_full(day), "new_short_name": new_name})


def delisting_period(issuer: Issuer, at: datetime, first: date, last: date, reminder: str = "") -> Notice:
    clause = f"公司股票于{in_full(first)}进入退市整理期，预计最后交易日为{in_full(last)}"
    period = Statement(
        "delisting_period", clause, {"effective_date": in_full(first), "last_trading_date": in_full(last)}
    )
    title = f"关于股票进入退市整理期交易的{reminder}风险提示公告" if reminder else "关于股票进入退市整理期交易的公告"
    return filing(issuer, at, title, period, "整理期共十五个交易日，其间公司不筹划重大资产重组。")


def termination(issuer: Issuer, at: datetime) -> Notice:
    clause = f"{issuer.exchange}于{in_full(at)}决定终止公司股票上市"
    decided = Statement("listing_termination", clause, {"executor": issuer.exchange, "decision_date": in_full(at)})
    cause = "公司最近一个会计年度的财务报告被出具无法表示意见的审计报告。"
    return filing(issuer, at, "关于收到股票终止上市决定的公告", cause, decided)


def exit_on(issuer: Issuer, at: datetime, event_type: str, day: date, cause: str) -> Notice:
    verb = {"listing_suspension": "暂停上市", "delisting": "摘牌"}[event_type]
    clause = f"根据{issuer.exchange}的决定，公司股票自{in_full(day)}起{verb}"
    stated = Statement(event_type, clause, {"executor": issuer.exchange, "effective_date": in_full(day)})
    return filing(issuer, at, f"关于公司股票{verb}的公告", cause, stated)


def call(bond: Issuer, at: datetime, last: date, day: date, reminder: str = "") -> Notice:
    clause = f"“{bond.name}”的最后交易日为{in_full(last)}，公司将于{in_full(day)}按100.62元/张提前赎回全部未转股的债券"
    spellings = {"effective_date": in_full(day), "last_trading_date": in_full(last), "payment_per_unit": "100.62元/张"}
    cause = "公司股票近三十个交易日中已有十五个交易日的收盘价不低于转股价格的130%，触发有条件赎回条款。"
    title = f"关于提前赎回“{bond.name}”的{reminder}提示性公告"
    return filing(bond, at, title, cause, Statement("early_redemption", clause, spellings))
