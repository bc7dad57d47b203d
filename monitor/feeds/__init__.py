"""Records as the public feeds write them, put into the names of our own announcements."""

from monitor.feeds.fields import field_of, translate
from monitor.feeds.responses import records_in
from monitor.feeds.table import FIELDS, NO_FEED_FIELDS, FeedFields, FieldName

__all__ = ["FIELDS", "NO_FEED_FIELDS", "FeedFields", "FieldName", "field_of", "records_in", "translate"]
