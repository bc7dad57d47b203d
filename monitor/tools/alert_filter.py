"""The filters of `dlemc alerts`."""

import unicodedata
from collections.abc import Collection, Iterable, Mapping

from model import Security, read_code
from monitor.delivery.summary import Summary


class AlertFilter:
    """The corrections of an alert that passed pass too. Or a less confident one would leave the old date standing."""

    def __init__(
        self,
        code_changes: Mapping[str, str],
        securities: Iterable[str],
        kinds: Collection[str],
        min_confidence: float,
        master_only: bool,
    ) -> None:
        self._code_changes = code_changes
        codes = {written: read_code(written) for written in securities}
        self._codes = [self._latest(security) for security in codes.values() if security]
        self._names = {_plain(written) for written, code in codes.items() if not code}
        self._kinds = kinds
        self._min_confidence = min_confidence
        self._master_only = master_only
        self._passed: set[str] = set()

    def passes(self, alert: Summary) -> bool:
        is_weighty = alert.confidence >= self._min_confidence and (alert.is_master or not self._master_only)
        if is_weighty and self._is_held(alert):
            self._passed.add(alert.first_alert_id)
        return alert.first_alert_id in self._passed and (not self._kinds or alert.kind in self._kinds)

    def _is_held(self, alert: Summary) -> bool:
        if not (self._codes or self._names):
            return True
        is_named = any(wanted in _plain(name) for wanted in self._names for name in alert.names)
        security = read_code(alert.code, in_text=True)
        return is_named or bool(
            security and any(map(self._latest(security.placed(alert.exchange)).may_be, self._codes))
        )

    def _latest(self, security: Security) -> Security:
        return read_code(self._code_changes.get(security.code, "")) or security


def _plain(name: str) -> str:
    return "".join(unicodedata.normalize("NFKC", name).upper().split())
