"""The board in words, Chinese or English, for the terminal, the workbook and chats."""

from datetime import date, datetime, time, timedelta

from monitor.alerts.lines import TRADES, Board, Freshness, Group, Line
from monitor.settings.receivers import Language

_GROUPS = {
    Group.HALTED: ("停牌中", "Halted"),
    Group.HALTING: ("即将停牌", "About to be halted"),
    Group.RESUMING: ("复牌", "Resuming"),
    Group.LEAVING: ("退市进程中", "On the way out"),
    Group.CALLED: ("提前赎回", "Called"),
    Group.RISK_WARNING: ("风险警示变动", "Risk warnings"),
    Group.GONE: ("已停止交易或摘牌", "Left the market"),
    Group.UNIDENTIFIED: ("无法确定是否在名单内", "May be on the watchlist"),
}
STATUSES = {
    "trading": "正常交易",
    "halted": "临时停牌",
    "suspended": "停牌",
    "resumption_expected": "停牌（已过预计期限）",
    "unconfirmed": "停牌（久无消息，待核实）",
    "listing_suspended": "暂停上市",
    "delisting_announced": "已公告退市",
    "delisting_period": "退市整理期",
    "trading_ended": "停止交易",
    "listing_terminated": "终止上市",
    "delisted": "摘牌",
    "matured": "到期兑付",
    "unknown": "无停复牌记录",
}
_PHRASES = {
    "market": ("全市场", "the whole market"),
    "watchlist": ("关注名单（{} 只）", "a watchlist of {}"),
    "nothing": ("没有停牌、复牌或退市等事项。", "Nothing is halted, resuming or leaving."),
    "fresh": ("最新公告收于 {}（{}前）。", "The newest announcement came at {}, {} ago."),
    "stale": (
        "警告：最新公告收于 {}（{}前），公告源可能已中断，本表可能有遗漏。",
        "WARNING: the newest announcement came at {}, {} ago. The feed may be down, and halts may be missing.",
    ),
    "empty": (
        "警告：尚未收到任何公告，本表不能说明没有停牌。",
        "WARNING: no announcement has been stored, so this does not show that nothing is halted.",
    ),
    "unknown names": ("注意：未能识别名单中的 {}。", "Note: no known security is called {}."),
    "minutes": ("{} 分钟", "{} min"),
    "hours": ("{} 小时", "{} hours"),
    "days": ("{} 天", "{} days"),
    "from": ("{1} 起{0}", "{0} from {1}"),
    "resumes": ("{} 复牌", "resumes {}"),
    "resumes undated": ("将复牌，日期不明", "will resume, on a day not known"),
    "resumed": ("{} 复牌", "trades again from {}"),
    "inferred": ("{}（推算）", "{} (inferred)"),
    "expected end": ("预计至 {}", "expected to last until {}"),
    "stated end": ("期限：{}", "stated length: {}"),
    "last day": ("最后交易日 {}", "last trading day {}"),
    "early_redemption": ("赎回日 {}", "call date {}"),
    "risk_warning": ("实施风险警示：{}", "risk warning imposed: {}"),
    "risk_warning_lifted": ("撤销风险警示：{}", "risk warning lifted: {}"),
    "no date": ("未载明", "not stated"),
    "disputed": ("公告有分歧", "disputed"),
    "no code": ("代码不明", "no code"),
    "review": ("经人工核定", "decided by a person"),
    "halt_list": ("据停复牌名单", "decided by the halt list"),
    "and": ("；", "; "),
    "list": ("、", ", "),
}
MOST_NAMES = 10


class BoardWords:
    def __init__(self, language: Language) -> None:
        self._column = 0 if language == "zh" else 1

    def say(self, phrase: str, *parts: object) -> str:
        return _PHRASES[phrase][self._column].format(*parts)

    def group(self, group: Group) -> str:
        return _GROUPS[group][self._column]

    def status(self, status: str) -> str:
        """English keeps the words of `security_status`."""
        return status if self._column else STATUSES[status]

    def scope(self, board: Board) -> str:
        return self.say("market") if board.watched is None else self.say("watchlist", board.watched)

    def freshness(self, freshness: Freshness) -> str:
        if freshness.newest_at is None or freshness.age is None:
            return self.say("empty")
        phrase = "stale" if freshness.is_stale else "fresh"
        return self.say(phrase, f"{freshness.newest_at:%Y-%m-%d %H:%M}", self._age(freshness.age))

    def unknown_names(self, board: Board) -> str:
        names = board.unknown_names
        shown = self.say("list").join(names[:MOST_NAMES]) + ("…" if names[MOST_NAMES:] else "")
        return self.say("unknown names", shown) if names else ""

    def since(self, line: Line) -> str:
        return self._moment(line.unusual_since, line.start_is_stated) if line.unusual_since else ""

    def outlook(self, line: Line) -> str:
        """What changes next. The last day to sell comes first."""
        parts = [self.say("last day", line.last_trading_date)] if line.last_trading_date else []
        if line.type in ("early_redemption", "risk_warning", "risk_warning_lifted") and self._is_of_a_fact(line):
            if line.type == "early_redemption" and not line.last_trading_date:
                parts.append(self.say("last day", self.say("no date")))
            return self.say("and").join([*parts, self.say(line.type, line.effective_date or self.say("no date"))])
        if line.group is Group.RESUMING and line.status in TRADES and line.next_status != "trading":
            parts.append(self.say("resumed", self.since(line)))
        if line.next_status and line.next_change_at:
            moment = self._moment(line.next_change_at, line.next_is_stated)
            is_resumption = line.next_status == "trading"
            parts.append(self.say("resumes", moment) if is_resumption else self._from(line.next_status, moment))
        elif line.group is Group.RESUMING and line.next_status:
            parts.append(self.say("resumes undated"))
        if line.next_status in (None, "suspended", "halted"):
            if line.expected_end:
                parts.append(self.say("expected end", written(line.expected_end)))
            elif line.stated_end:
                parts.append(self.say("stated end", line.stated_end))
        return self.say("and").join(parts).replace("） ", "）")

    def notes(self, line: Line) -> str:
        marks = [line.is_disputed and "disputed", not line.security_code and "no code", line.authority]
        return self.say("list").join(self.say(mark) for mark in marks if mark)

    @staticmethod
    def _is_of_a_fact(line: Line) -> bool:
        """Under other headings, a call is only the event that ended the trading."""
        return line.group in (Group.CALLED, Group.RISK_WARNING, Group.UNIDENTIFIED)

    def _from(self, status: str, moment: str) -> str:
        return self.say("from", self.status(status), moment)

    def _moment(self, moment: datetime, is_stated: bool | None) -> str:
        return self.say("inferred", written(moment)) if is_stated is False else written(moment)

    def _age(self, age: timedelta) -> str:
        minutes = age // timedelta(minutes=1)
        if minutes < 120:
            return self.say("minutes", minutes)
        return self.say("hours", minutes // 60) if age.days < 2 else self.say("days", age.days)


def as_stated(moment: datetime) -> date | datetime:
    """The book counts a date without a time from its midnight."""
    return moment.date() if moment.time() == time() else moment


def written(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
