"""What happens in the invented weeks. Every company is made up."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from monitor.announcements.job import Rejection
from monitor.review.request import Action
from monitor.sandbox.market import wording as says
from monitor.sandbox.market.clock import Clock
from monitor.sandbox.market.notice import OTHER_WIRE, WIRE, Garbled, Issuer, Notice, Statement

RESTRUCTURING, CONTROL, PURCHASE = "重大资产重组", "控制权变更事项", "发行股份购买资产"


class Review(NamedTuple):
    """A person's decision on a notice's first event, or on one that it lacks."""

    at: datetime
    action: Action
    notice: Notice
    who: str
    reason: str
    values: Mapping[str, str] = {}
    type: str | None = None
    undone_because: str = ""


Step = Notice | Garbled | Review


def script(clock: Clock) -> list[Step]:
    """In the order of time."""
    stories = _long_history, _running, _ended, _ahead, _intraday, _leaving, _marked, _doubtful, _reviewed, _feed
    return sorted((step for story in stories for step in story(clock)), key=lambda step: step.at)


def _share(code: str, name: str, company: str = "") -> Issuer:
    return Issuer(code, name, f"{company or name}股份有限公司")


def _long_history(clock: Clock) -> Iterator[Step]:
    at, past = clock.at, clock.past
    first = _share("605971", "岚湖精机", "岚湖精密机械")
    marked, renamed = first._replace(name="*ST岚湖"), first._replace(name="岚湖智造")
    archive = (
        says.warning(first, at(250, "18:40"), past(249), past(248), marked.name),
        says.suspension(marked, at(131, "17:20"), past(130), CONTROL, "5个交易日"),
        says.resumption(marked, at(126, "19:05"), past(125), CONTROL),
    )
    yield from (replace(old, received=at(30, "08:10"), is_backfill=True) for old in archive)
    yield says.warning(marked, at(28, "18:12"), past(27), past(26), first.name)
    yield says.intraday_halt(first, at(24, "10:06"))
    yield says.renaming(first, at(20, "16:45"), past(17), renamed.name)
    yield says.suspension(renamed, at(9, "17:31"), past(8), PURCHASE, "10个交易日")
    yield says.wire(renamed, at(9, "17:38"), "suspension", past(8), f"筹划{PURCHASE}")
    yield says.wire(renamed, at(9, "18:02"), "suspension", past(8), "拟购买传感器资产", OTHER_WIRE, has_code=False)
    yield says.progress(renamed, at(4, "16:50"), PURCHASE)
    yield says.resumption(renamed, at(1, "19:26"), clock.ahead(1), PURCHASE)


def _running(clock: Clock) -> Iterator[Step]:
    at, past = clock.at, clock.past
    for issuer, since, matter, within in (
        (_share("003912", "澄屿生物", "澄屿生物制药"), 22, RESTRUCTURING, ""),
        (_share("301955", "栖霞岭", "栖霞岭文旅"), 12, PURCHASE, ""),
        (_share("688961", "砚川微电", "砚川微电子"), 3, PURCHASE, "10个交易日"),
        (_share("605934", "北芦港务"), 1, CONTROL, "5个交易日"),
    ):
        yield says.suspension(issuer, at(since + 1, f"17:{since + 10}"), past(since), matter, within)
        yield says.wire(issuer, at(since + 1, f"18:{since + 14}"), "suspension", past(since), f"筹划{matter}")
        yield from (says.progress(issuer, at(day, f"16:{day + 20}"), matter) for day in range(since - 4, 0, -5))
    yield says.suspension(_share("003947", "浦原重工"), at(6, "20:14"), past(5), CONTROL, "2个交易日")  # Overdue.
    yield says.suspension(_share("605908", "苇渡纺织"), at(27, "18:55"), past(26), RESTRUCTURING)  # Unconfirmed.

    disputed = _share("301926", "松漪环境", "松漪环境科技")
    yield says.suspension(disputed, at(7, "17:44"), past(6), CONTROL)
    yield says.wire(disputed, at(2, "19:10"), "resumption", past(1), "股权转让协议已签署")
    yield says.wire(disputed, at(2, "19:42"), "suspension", past(1), "股权转让仍待审批", OTHER_WIRE)


def _ended(clock: Clock) -> Iterator[Step]:
    at, past = clock.at, clock.past
    for issuer, since, until, matter in (
        (_share("605916", "禾涧食品"), 25, 20, CONTROL),
        (_share("003938", "青砾新材", "青砾新材料"), 21, 11, PURCHASE),
        (_share("688974", "星槎光学"), 16, 14, CONTROL),
        (_share("301983", "枫桥渡", "枫桥渡物流"), 13, 4, RESTRUCTURING),
        (_share("605952", "云砦电气"), 6, 1, CONTROL),
    ):
        yield says.suspension(
            issuer, at(since + 1, f"16:{since + 20}"), past(since), matter, f"{since - until}个交易日"
        )
        yield says.resumption(issuer, at(until + 1, f"18:{until + 30}"), past(until), matter)
        yield says.wire(issuer, at(until + 1, f"19:{until + 10}"), "resumption", past(until), "方案已披露", OTHER_WIRE)

    by_title = _share("003965", "鹭汀药业")
    yield says.bare_title(by_title, at(18, "08:05"), "关于重大事项的停牌公告", "suspension")
    yield says.bare_title(by_title, at(14, "17:15"), "重大事项进展公告")
    yield says.bare_title(by_title, at(10, "20:30"), "关于终止筹划重大事项暨复牌的公告", "resumption")


def _ahead(clock: Clock) -> Iterator[Step]:
    at, ahead = clock.at, clock.ahead
    newest, returning = _share("605989", "白塬能源"), _share("003921", "橡屿家居")
    yield says.suspension(newest, clock.ago(9), ahead(1), CONTROL, "2个交易日")
    yield says.wire(newest, clock.ago(6), "suspension", ahead(1), "控股股东筹划转让股份")
    yield says.suspension(returning, at(5, "17:09"), clock.past(4), PURCHASE, "10个交易日")
    yield says.resumption(returning, clock.ago(3), ahead(2), PURCHASE)

    moved, called_off = _share("688939", "衡皋仪器"), _share("301914", "汐岸传媒")
    yield says.suspension(moved, at(1, "16:20"), ahead(1), RESTRUCTURING)
    yield says.moved_suspension(moved, at(1, "20:05"), ahead(1), ahead(2))
    yield says.suspension(called_off, at(1, "15:48"), ahead(1), CONTROL)
    outcome = "交易各方未能就价格达成一致，公司决定终止筹划该事项，并撤回停牌申请，股票照常交易。"
    yield says.filing(called_off, at(1, "21:12"), "关于取消停牌的公告", outcome)


def _intraday(clock: Clock) -> Iterator[Step]:
    bond = Issuer("127961", "青砾转债", "青砾新材料股份有限公司")
    yield says.intraday_halt(bond, clock.at(11, "09:31"))
    yield says.intraday_halt(bond, clock.at(1, "10:12"))
    yield says.intraday_halt(_share("301997", "芒溪智控"), clock.at(1, "13:47"))
    if clock.is_in_session:
        yield says.intraday_halt(Issuer("113957", "云砦转债", "云砦电气股份有限公司"), clock.ago(10))


def _leaving(clock: Clock) -> Iterator[Step]:
    at, past, ahead = clock.at, clock.past, clock.ahead
    last_days, first = _share("605943", "退市荻洲", "荻洲实业"), past(9)
    last = clock.calendar.after(first, 14)
    yield says.termination(last_days._replace(name="*ST荻洲"), at(15, "18:22"))
    yield says.delisting_period(last_days, at(14, "17:40"), first, last)
    yield says.delisting_period(last_days, at(5, "16:08"), first, last, "第二次")
    yield says.delisting_period(last_days, at(1, "16:11"), first, last, "第三次")
    yield says.termination(_share("003976", "*ST柘岭", "柘岭矿业"), at(2, "19:33"))
    losses, merged = "公司已连续三个会计年度亏损。", "公司被控股股东吸收合并，换股已经完成。"
    yield says.exit_on(_share("003903", "*ST蒲岸", "蒲岸化工"), at(19, "18:47"), "listing_suspension", past(16), losses)
    yield says.exit_on(_share("605927", "棠浦商贸"), at(12, "17:02"), "delisting", past(7), merged)

    called = Issuer("113982", "禾涧转债", "禾涧食品股份有限公司")
    yield says.call(called, at(10, "18:18"), ahead(2), ahead(5))
    yield says.call(called, at(3, "16:34"), ahead(2), ahead(5), "第二次")
    yield says.call(Issuer("127948", "鹭汀转债", "鹭汀药业股份有限公司"), at(2, "17:57"), ahead(9), ahead(12))
    yield says.call(Issuer("123976", "枫桥转债", "枫桥渡物流股份有限公司"), at(23, "19:21"), past(8), past(5))


def _marked(clock: Clock) -> Iterator[Step]:
    at, past, ahead = clock.at, clock.past, clock.ahead
    yield says.warning(_share("003984", "榆关建设"), at(8, "20:41"), past(7), past(6), "*ST榆关")
    yield says.warning(_share("605962", "沅芷农业"), at(1, "18:36"), ahead(1), ahead(2), "*ST沅芷")
    yield says.warning(_share("301942", "*ST竹坞", "竹坞软件"), at(4, "19:17"), past(3), past(2), "竹坞软件")
    yield says.renaming(_share("688918", "霁川材料"), at(2, "16:27"), ahead(3), "霁川新能")


def _doubtful(clock: Clock) -> Iterator[Step]:
    at, ahead = clock.at, clock.ahead
    unknown = _share("605995", "莳光照明")
    yield says.wire(unknown, at(1, "17:52"), "suspension", ahead(1), "筹划重大事项", OTHER_WIRE, has_code=False)
    yield says.wire(_share("003956", "潮屿水产"), at(1, "20:48"), "suspension", ahead(1), "据悉将易主").doubted(0.62)
    title = "关于股票交易异常波动暨停牌核查的提示性公告"
    yield says.bare_title(_share("301968", "樵风户外"), at(2, "08:22"), title, "suspension").doubted(0.71)


def _reviewed(clock: Clock) -> Iterator[Step]:
    at, past = clock.at, clock.past
    risk = Statement("suspension", "如股价继续异常上涨，公司可能申请停牌核查")
    yield (
        misread := says.filing(_share("605978", "雁碛机电"), at(6, "17:26"), "股票交易风险提示公告", risk).doubted(0.58)
    )
    yield Review(at(6, "17:49"), "reject", misread, "林澈", "只是风险提示，并未停牌")

    yield (
        unsure := says.wire(_share("688925", "箬溪医疗"), at(4, "18:09"), "suspension", past(3), "筹划收购").doubted(
            0.74
        )
    )
    yield Review(at(3, "09:02"), "confirm", unsure, "魏岚", "已与交易所停牌名单核对")
    yield Review(at(2, "09:14"), "reject", unsure, "林澈", "行情显示有成交", undone_because="看错了代码，仍在停牌")

    # The company's own notice, which came late, still gives the day that a person has corrected.
    late = _share("003929", "渚清水务")
    yield (relay := says.wire(late, at(4, "19:31"), "suspension", past(3), "筹划要约收购"))
    yield Review(at(3, "09:41"), "correct", relay, "魏岚", "今日仍有成交，明日起停牌", {"effective_date": str(past(2))})
    yield replace(says.suspension(late, at(4, "19:20"), past(3), "要约收购事项"), received=at(3, "11:05"))

    quiet = _share("301931", "樟湾电子")
    yield says.suspension(quiet, at(15, "18:03"), past(14), CONTROL)
    outcome = f"股份转让协议已经签署，公司股票自{says.in_full(past(9))}起恢复交易。"
    yield (missed := says.filing(quiet, at(10, "19:48"), "关于控股股东签署股份转让协议的公告", outcome))
    values = {"security_code": quiet.code, "effective_date": str(past(9))}
    yield Review(at(9, "09:36"), "add", missed, "林澈", "复牌写在正文末尾，模型漏读", values, "resumption")


def _feed(clock: Clock) -> Iterator[Step]:
    """Most of a feed has no events, and a little of it cannot be read."""
    issuers = _share("605901", "麦岭乳业"), _share("003993", "荆浦轴承"), _share("688947", "澹台数据")
    titles = "关于召开临时股东会的通知", "关于回购股份的实施结果公告", "关于取得发明专利的公告", "董事会决议公告"
    for day in range(1, 30):
        yield says.bare_title(issuers[day % 3], clock.at(day, f"15:{day + 20}"), titles[day % 4])
    yield says.news(issuers[1], clock.ago(14), "新建产线已投入试生产", WIRE)
    yield says.news(issuers[2], clock.ago(4), "中标一项数据中心运维项目", OTHER_WIRE)

    yield Garbled(clock.at(7, "03:12"), b"<html><body><h1>502 Bad Gateway</h1></body></html>")
    yield Garbled(clock.at(3, "15:06"), b'{"id": "1200458811", "source": "cninfo", "title": "", "body": ""}')
    worth_replaying = says.suspension(_share("605947", "岫云陶瓷"), clock.at(1, "18:58"), clock.ahead(1), CONTROL)
    yield replace(worth_replaying, rejection=Rejection("model_error", "RuntimeError: not enough memory"))
