"""The words by which notices call an event type."""

import re
from collections.abc import Iterable

from model.schema import Schema, built_in
from model.text.folding import fold


def spellings_of(schema: Schema, types: Iterable[str]) -> list[str]:
    """The types' Chinese names and other words, folded."""
    words: set[str] = set()
    for name in types:
        own, usual = schema.types[name], built_in()["types"].get(name, {})
        words.update([own.chinese], own.words, usual.get("words", ()))
    return [fold(word) for word in sorted(words)]


def words_of(schema: Schema, types: Iterable[str]) -> re.Pattern[str]:
    """Finds the types' spellings in folded text. For no types it finds nothing."""
    return re.compile("|".join(map(re.escape, spellings_of(schema, types))) or "(?!)")
