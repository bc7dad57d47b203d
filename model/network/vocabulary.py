"""Characters to token ids, one for one."""

import string
import sys
from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np

from model.text.passage import MARK, NO_GAP, Indices, code_points

UNKNOWN, OPENING, SEPARATOR = "[UNK]", "[CLS]", "[SEP]"
_AS_PRETRAINED = {",": "，", ":": "：", ";": "；", "(": "（", ")": "）", "!": "！", "?": "？"}
_CONTINUING = {"##" + letter: ord(letter) for letter in string.ascii_lowercase + string.digits}


class Vocabulary:
    def __init__(self, ids: Mapping[str, int]) -> None:
        special = {UNKNOWN, OPENING, SEPARATOR, *_CONTINUING}
        self.tokens = {token: index for token, index in sorted(ids.items()) if len(token) == 1 or token in special}
        """Those that text can come to."""
        self.separator = ids[SEPARATOR]
        self._ids = np.full(sys.maxunicode + 1, ids[UNKNOWN], dtype=np.int32)
        for token, index in ids.items():
            if len(token) == 1:
                self._ids[ord(token)] = index
        for folded, usual in _AS_PRETRAINED.items():
            self._ids[ord(folded)] = ids.get(usual, self._ids[ord(folded)])
        self._ids[ord(MARK)] = ids[OPENING]
        self._continuing_ids = np.full(128, -1, dtype=np.int32)
        for token, point in _CONTINUING.items():
            self._continuing_ids[point] = ids.get(token, self._ids[point])

    @classmethod
    def of(cls, tokens: Sequence[str]) -> Self:
        return cls({token: index for index, token in enumerate(tokens)})

    def ids(self, text: str, gaps: Indices) -> Indices:
        """For whole windows. A letter or digit that continues a word takes its `##` form."""
        points = code_points(text)
        continuing = self._continuing_ids[np.minimum(points, 127)]
        continues = (continuing >= 0) & (gaps == NO_GAP)
        continues[1:] &= continuing[:-1] >= 0
        return np.where(continues, continuing, self._ids[points]).astype(np.int64)
