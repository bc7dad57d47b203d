"""The real daemon with a model that does nothing, which leaves the cost of Kafka and PostgreSQL."""

from collections.abc import Sequence
from unittest.mock import patch

from model import Document, Extraction, Extractor, Schema
from monitor import cli


class IdleReading:
    cost = windows = windows_without_cue = windows_screened_out = 0

    def __init__(self, document: Document) -> None:
        self.result = Extraction(document.id, ())


class IdleExtractor:
    version, device, token_budget = "idle", "none", 1024
    schema = Schema.load()
    begin = IdleReading

    def advance(self, readings: Sequence[IdleReading]) -> None:
        """Each is finished as it begins."""


if __name__ == "__main__":
    with patch.object(Extractor, "load", return_value=IdleExtractor()):
        cli.main()
