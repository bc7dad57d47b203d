"""The words by which notices call an event type."""

import re
from collections.abc import Iterable

from model.schema import Schema, built_in
from model.text.folding import fold


def words_of(schema: Schema, types: Iterable[str]) -> re.Pattern[str]:
    """Finds the types' Chinese names and other words in folded text. For no types it finds nothing."""
    words: set[str] = set()
    for name in types:
        own, usual = schema.types[name], built_in()["types"].get(name, {})
        words.update([own.chinese], own.words, usual.get("words", ()))
    return re.compile("|".join(re.escape(fold(word)) for word in sorted(words)) or "(?!)")
