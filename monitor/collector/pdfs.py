"""Fetches the PDFs that are owed, and sends each as a revision of its title."""

import asyncio
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import structlog
from yarl import URL

from monitor import metrics
from monitor.announcements.announcement import Announcement
from monitor.announcements.files.pdf import pdf_text
from monitor.announcements.files.records import Unreadable
from monitor.collector import whole_files
from monitor.collector.outlet import Outlet
from monitor.collector.site import Refused, Site, TooLarge
from monitor.collector.state import OwedPdf, State
from monitor.errors import Unavailable
from monitor.settings.collector import FILES_URL
from monitor.waiting import wait_at_most

log = structlog.get_logger(__name__)

DOWNLOAD_SECONDS = 120
READ_SECONDS = 300
RETRY_SECONDS = (5, 20, 60, 300, 900, 1800, 3600, 3 * 3600, 6 * 3600, 12 * 3600)
"""After each failure of one PDF. Then it is given up."""
MAX_REFUSED_FILES = 3
"""In a row. One file can be forbidden by itself."""


def path_of_pdf(announcement: Announcement) -> str | None:
    """None for a link to another host, or to something else."""
    try:
        link = URL(announcement.url or "")
        return link.path if link.host == URL(FILES_URL).host and link.suffix.lower() == ".pdf" else None
    except ValueError:
        return None


class Pdfs:
    def __init__(self, site: Site, state: State, outlet: Outlet) -> None:
        self._site, self._state, self._outlet = site, state, outlet
        self._refused: set[bytes] = set()
        self.woken = asyncio.Event()

    async def follow_forever(self) -> None:
        while True:
            self.woken.clear()
            await self.follow(patience=0)
            await wait_at_most(self.woken, 1)

    async def follow(self, patience: float) -> None:
        """Until none is due within `patience` seconds."""
        while (pdf := self._state.next_pdf()) and pdf.due_at <= time.time() + patience:
            await asyncio.sleep(pdf.due_at - time.time())
            try:
                await self._send(pdf.announcement)
            except TooLarge as error:
                self._give_up(pdf, str(error))
            except Refused as error:
                self._refused.add(pdf.key)
                self._try_later(pdf, str(error))
                if len(self._refused) >= MAX_REFUSED_FILES:
                    raise
            except Unreadable as error:
                # Once more, since its reader may have been killed from outside.
                (self._give_up if pdf.tries else self._try_later)(pdf, str(error))
            except Unavailable as error:
                self._try_later(pdf, str(error))
            else:
                self._state.settle(pdf)
        metrics.COLLECTOR_PDFS_OWED.set(self._state.pdfs_owed)

    async def _send(self, announcement: Announcement) -> None:
        metrics.COLLECTOR_PDFS_OWED.set(self._state.pdfs_owed)
        with tempfile.NamedTemporaryFile(prefix="dlemc-", suffix=".pdf", buffering=0) as file:
            path = path_of_pdf(announcement) or ""
            await self._site.fetch(path, None, file.write, whole_files.MAX_FILE_BYTES, DOWNLOAD_SECONDS)
            self._site.succeed()
            self._refused.clear()
            if not whole_files.is_whole_pdf(Path(file.name)):
                raise Unavailable("the download is an error page, or was cut short")
            file.seek(0)
            content = file.read()

        def warn(cause: str) -> None:
            log.warning("collected in part", cause=f"{announcement.url}: {cause}")

        body = await asyncio.to_thread(pdf_text, content, seconds=READ_SECONDS, warn=warn)
        await self._outlet.send([replace(announcement, body=body)])

    def _try_later(self, pdf: OwedPdf, cause: str) -> None:
        if pdf.tries >= len(RETRY_SECONDS):
            self._give_up(pdf, cause)
        else:
            log.warning("PDF delayed", url=pdf.announcement.url, cause=cause, retry_in=RETRY_SECONDS[pdf.tries])
            self._state.put_off(pdf, RETRY_SECONDS[pdf.tries])

    def _give_up(self, pdf: OwedPdf, cause: str) -> None:
        self._outlet.give_up(f"{pdf.announcement.url}: {cause}")
        self._state.settle(pdf)
