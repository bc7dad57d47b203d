"""All the lists that the settings name."""

from pathlib import Path
from typing import Any

from monitor.lists.code_changes import read_code_changes
from monitor.lists.list_file import ListFile
from monitor.lists.securities import read_named_securities, read_securities
from monitor.settings import Settings


class UserLists:
    def __init__(self, settings: Settings) -> None:
        named = [rule.watchlist for rule in settings.rules] + [one.watchlist for one in settings.briefings.values()]
        paths = {watchlist for watchlist in named if isinstance(watchlist, Path)}
        self.watchlists = {path: ListFile(path, read_securities) for path in paths}
        self.securities = ListFile(settings.securities, read_named_securities) if settings.securities else None
        self.code_changes = ListFile(settings.code_changes, read_code_changes) if settings.code_changes else None

    @property
    def files(self) -> list[ListFile[Any]]:
        return [file for file in (*self.watchlists.values(), self.securities, self.code_changes) if file]

    def refresh(self) -> None:
        """Follows the files. It blocks, and must not run while events are being judged."""
        for file in self.files:
            file.refresh()
