"""Text in, events out. Importing this package does not import torch; `Extractor.load` does."""

from model.errors import DataError, ModelError
from model.events import BEIJING, Argument, Document, Event, Extraction, Span
from model.schema import Schema, ValueKind

__all__ = [
    "BEIJING",
    "Argument",
    "DataError",
    "Document",
    "Event",
    "Extraction",
    "ModelError",
    "Schema",
    "Span",
    "ValueKind",
]
