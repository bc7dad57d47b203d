"""Which announcements are sent, and for which of them the PDF is worth fetching."""

import re
from pathlib import Path

from model import Schema, fold
from monitor.alerts.watchlist import Aliases, Watchlist
from monitor.announcements.announcement import Announcement
from monitor.book.directory import Directory
from monitor.lists.code_changes import read_code_changes
from monitor.lists.list_file import ListFile
from monitor.lists.securities import Listed, read_securities

_QUIET_WORDS = "重大事项 重大资产 重大合同 控制权 筹划 核查 异常波动 溢价 持有人大会 上市首日 上市公告 证券简称 利息"
"""Titles under which a halt or a listing is announced without being named."""
_SPLIT_WORDS = r"(?:终止|暂停|恢复|停止).{0,30}(?:上市|交易|转让|挂牌|买卖)"
"""As in 终止某公司股票上市."""
_NAME_OF_NO_A_SHARE = re.compile(r"转债|转\d|定转|退债|B")


class Selection:
    def __init__(self, schema: Schema, watchlist: Path | None, code_changes: Path | None) -> None:
        words = [word for one in schema.types.values() for word in (one.chinese, *one.aliases, *one.words)]
        whole_words = (re.escape(fold(word)) for word in (*words, *_QUIET_WORDS.split()))
        self._event_word = re.compile("|".join([*whole_words, _SPLIT_WORDS]))
        self._file = watchlist and ListFile(watchlist, read_securities)
        self._changes = watchlist and code_changes and ListFile(code_changes, read_code_changes)
        self._take_up_lists()

    def may_announce_an_event(self, announcement: Announcement) -> bool:
        return bool(self._event_word.search(fold(announcement.title)))

    def wants(self, announcement: Announcement) -> bool:
        if self._held is None or not (filer := announcement.security):
            return True
        if self._held.find(Aliases(self._directory.codes_of(filer), {announcement.short_name or ""} - {""})):
            return True
        # A convertible's or a B share's notices are filed under the A share, and only the daemon knows which that is.
        return self._holds_more_than_a_shares and self.may_announce_an_event(announcement)

    def refresh(self) -> bool:
        """Whether the lists have changed. It blocks."""
        files = [file for file in (self._file, self._changes) if file]
        before = [file.entries for file in files]
        for file in files:
            file.refresh()
        if has_changed := before != [file.entries for file in files]:
            self._take_up_lists()
        return has_changed

    def _take_up_lists(self) -> None:
        self.items = list(self._file.entries.values()) if self._file else []
        self._held = Watchlist(self.items) if self._file else None
        self._holds_more_than_a_shares = any(map(_is_no_a_share, self.items))
        self._directory = Directory({}, self._changes.entries if self._changes else {})


def _is_no_a_share(held: Listed) -> bool:
    return held.security.share_class != "A" if held.security else bool(_NAME_OF_NO_A_SHARE.search(held.name or ""))
