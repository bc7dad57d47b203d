"""The text of a file."""

import io
import re

from charset_normalizer import from_bytes

_FENCE = re.compile(r"\s*+(```\w*) *\n")


class Unreadable(Exception):
    """The rest of a file can't be read. The message follows the file's name."""


def decode(content: bytes) -> str:
    r"""With `\n` for line ends, and no white space at the end."""
    decoded = from_bytes(content, cp_isolation=["utf_8", "utf_16", "gb18030"], threshold=1).best()
    if decoded is None:
        raise Unreadable("is not text in UTF-8, UTF-16 or GB18030")
    return io.StringIO(str(decoded), newline=None).read().rstrip()


def without_fence(text: str) -> str:
    """Data that was copied from a chat stands in a Markdown code block. The lines keep their numbers."""
    fence = _FENCE.match(text)
    return text.replace(fence[1], "", 1).removesuffix("```") if fence and text.endswith("\n```") else text
