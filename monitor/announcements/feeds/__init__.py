"""Records as the public feeds write them, put into the names of our own announcements."""

from monitor.announcements.feeds.fields import NO_VALUE, doubt_about_code, field_of, is_translated, translate
from monitor.announcements.feeds.html_text import plain_body
from monitor.announcements.feeds.responses import records_in

__all__ = ["NO_VALUE", "doubt_about_code", "field_of", "is_translated", "plain_body", "records_in", "translate"]
