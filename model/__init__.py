"""Text in, events out. Importing this package does not import torch; `Extractor.load` does."""

from model.errors import DataError, ModelError
from model.events import BEIJING, Argument, Document, Event, Extraction, SecurityKind, Span
from model.extractor import Extractor
from model.highlight import render_page
from model.market.codes import exchange_of_code, kind_of_code
from model.market.written import clean_code, match_code, normal_code
from model.network.config import DEFAULT_ENCODER, LinkerName, NetworkConfig, Precision, Variant
from model.runtime.reading import Reading
from model.schema import DEFAULT_MODEL, Schema, ValueKind

__all__ = [
    "BEIJING",
    "DEFAULT_ENCODER",
    "DEFAULT_MODEL",
    "Argument",
    "DataError",
    "Document",
    "Event",
    "Extraction",
    "Extractor",
    "LinkerName",
    "ModelError",
    "NetworkConfig",
    "Precision",
    "Reading",
    "Schema",
    "SecurityKind",
    "Span",
    "ValueKind",
    "Variant",
    "clean_code",
    "exchange_of_code",
    "kind_of_code",
    "match_code",
    "normal_code",
    "render_page",
]
