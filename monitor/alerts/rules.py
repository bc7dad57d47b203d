"""Which events are alerted, and where their alerts go."""

from typing import NamedTuple

from model import Schema
from monitor.settings import Settings

KAFKA = "kafka"


class Route(NamedTuple):
    receiver: str
    destination: str


class Rules:
    def __init__(self, settings: Settings, schema: Schema) -> None:
        self._settings = settings
        self._schema = schema
        self.watched = settings.watched_types(schema)

    def routes(self, event_type: str) -> list[Route]:
        """Also for a type that is no longer watched, since its earlier alerts may need correcting."""
        return [Route(KAFKA, self._settings.alert_topic(event_type))]

    def anchors(self, event_type: str) -> tuple[str, ...]:
        declared = self._schema.types.get(event_type)
        return declared.anchors if declared else ()

    @property
    def warnings(self) -> list[str]:
        if not self.watched:
            return ["DLEMC_WATCH names no type, so no alerts will be sent"]
        if "delisting" in self.watched and "listing_termination" not in self.watched:
            return ["DLEMC_WATCH has delisting (摘牌) without listing_termination (终止上市); `delistings` has both"]
        return []
