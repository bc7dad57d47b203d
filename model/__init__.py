"""Text in, events out. Importing this package does not import torch; `Extractor.load` does."""

from model.errors import DataError, DocumentRefused, ModelError
from model.events import BEIJING, Argument, Document, Event, Extraction, SecurityKind, Span
from model.extractor import Extractor
from model.highlight import render_page
from model.market.calendar import CLOSE, HONG_KONG, OPENING, USUAL_CALENDAR, TradingCalendar
from model.market.securities import Exchange, Security, read_code
from model.network.config import DEFAULT_ENCODER, LinkerName, NetworkConfig, Precision, Variant
from model.runtime.reading import Reading
from model.schema import DEFAULT_MODEL, Schema, ValueKind
from model.text.dates import DateReader
from model.text.folding import fold
from model.text.names import is_cut_short, name_stem
from model.text.subjects import kinds_named, market_named
from model.text.values import clean_name, trading_days_in, typed_value

__all__ = [
    "BEIJING",
    "CLOSE",
    "DEFAULT_ENCODER",
    "DEFAULT_MODEL",
    "HONG_KONG",
    "OPENING",
    "USUAL_CALENDAR",
    "Argument",
    "DataError",
    "DateReader",
    "Document",
    "DocumentRefused",
    "Event",
    "Exchange",
    "Extraction",
    "Extractor",
    "LinkerName",
    "ModelError",
    "NetworkConfig",
    "Precision",
    "Reading",
    "Schema",
    "Security",
    "SecurityKind",
    "Span",
    "TradingCalendar",
    "ValueKind",
    "Variant",
    "clean_name",
    "fold",
    "is_cut_short",
    "kinds_named",
    "market_named",
    "name_stem",
    "read_code",
    "render_page",
    "trading_days_in",
    "typed_value",
]
