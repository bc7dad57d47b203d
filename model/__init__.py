"""Text in, events out. Importing this package does not import torch; `Extractor.load` does."""

from model.errors import DataError, ModelError
from model.events import BEIJING, Argument, Document, Event, Extraction, SecurityKind, Span
from model.extractor import Extractor
from model.reading import Reading
from model.schema import Schema, ValueKind

__all__ = [
    "BEIJING",
    "Argument",
    "DataError",
    "Document",
    "Event",
    "Extraction",
    "Extractor",
    "ModelError",
    "Reading",
    "Schema",
    "SecurityKind",
    "Span",
    "ValueKind",
]
