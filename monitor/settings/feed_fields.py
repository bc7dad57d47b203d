"""The fields of an announcement, which `[feed_fields]` gives other names."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Literal, get_args

FieldName = Literal["id", "source", "title", "body", "published", "security_code", "short_name", "url"]
FIELDS: tuple[FieldName, ...] = get_args(FieldName)
FeedFields = Mapping[FieldName, Sequence[str]]
"""Other names for each field, the best first. A dot leads into an object, or into each object of a list."""
NO_FEED_FIELDS: FeedFields = MappingProxyType({})
