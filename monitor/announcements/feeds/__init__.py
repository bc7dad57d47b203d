"""Records as the public feeds write them, put into the names of our own announcements."""

from monitor.announcements.feeds.fields import NO_VALUE, field_of, translate
from monitor.announcements.feeds.responses import records_in

__all__ = ["NO_VALUE", "field_of", "records_in", "translate"]
