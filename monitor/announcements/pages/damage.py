"""Damage that PDFium passes over: it draws a page up to the first bad byte, and reports nothing."""

import re
import zlib

_DEFLATED = re.compile(rb">>\s{0,4}stream\r?\n(?=x)")
_NOT_A_DRAWING = re.compile(rb"/Subtype\s*/Image|/Length1")
_DICTIONARY_BYTES, _CHUNK_BYTES = 1024, 4096
"""A chunk unpacks to 4 MiB at most."""


def has_damaged_stream(content: bytes) -> bool:
    """For a file that is not encrypted."""
    view, end = memoryview(content), 0
    while match := _DEFLATED.search(content, end):
        entries = content[max(match.start() - _DICTIONARY_BYTES, 0) : match.start()].rpartition(b"endobj")[2]
        if (end := content.find(b"endstream", match.end())) < 0:
            return True
        if b"/FlateDecode" in entries and not _NOT_A_DRAWING.search(entries) and _fails(view[match.end() : end]):
            return True
    return False


def _fails(stream: memoryview) -> bool:
    inflater = zlib.decompressobj()
    try:
        for start in range(0, len(stream), _CHUNK_BYTES):
            inflater.decompress(stream[start : start + _CHUNK_BYTES])
    except zlib.error:
        return True
    return not inflater.eof
