"""An HTML page that is one announcement."""

from monitor.announcements.files.documents import document
from monitor.announcements.files.records import Record, Unreadable
from monitor.formats.markup import Page


def read_html(place: str, file_name: str, markup: str) -> Record:
    page = Page(markup)
    if not (text := page.text()):
        raise Unreadable("is a web page without text")
    return document(place, file_name, text, page.headline)
