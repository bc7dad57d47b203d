"""Gets past a batch that aiokafka cannot unpack, or that would fill the memory: it bounds only the compressed size."""

import mmap
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import cramjam
from aiokafka.consumer import fetcher
from aiokafka.record.memory_records import MemoryRecords

MAX_BATCH_BYTES = 128 * 1024 * 1024
UNOPENED_HEADER = "dlemc-unopened"
"""Gives the reason, on the empty record that stands for each record of such a batch."""
UNOPENED_CAUSES = {
    "too_large": f"its compressed batch unpacks to over {MAX_BATCH_BYTES:,} bytes",
    "unreadable": "its batch holds a header whose name is not UTF-8",
}

# Places in the header of a record batch, as Kafka's protocol guide gives them.
_LENGTH, _MAGIC, _ATTRIBUTES, _RECORDS = slice(8, 12), 16, 22, 61
_CODEC_BITS, _SNAPPY = 0b111, 2
_STREAM_CODECS: dict[int, Any] = {1: cramjam.gzip, 3: cramjam.lz4, 4: cramjam.zstd}
_SNAPPY_BLOCKS = b"\x82SNAPPY\0"


def install() -> None:
    """aiokafka has no option for this, and one such batch would end the process after every restart."""
    fetcher.MemoryRecords = _BoundedRecords


class _BoundedRecords:
    def __init__(self, fetched: bytes) -> None:
        self._records = MemoryRecords(fetched)
        self._rest = memoryview(fetched)
        self.has_next, self.size_in_bytes = self._records.has_next, self._records.size_in_bytes

    def next_batch(self) -> Any:
        end = _LENGTH.stop + int.from_bytes(self._rest[_LENGTH])
        packed, self._rest = self._rest[:end], self._rest[end:]
        return _Batch(self._records.next_batch(), packed)


class _Batch:
    def __init__(self, batch: Any, packed: memoryview) -> None:
        self._batch, self._packed = batch, packed

    def __getattr__(self, name: str) -> Any:
        return getattr(self._batch, name)

    def __next__(self) -> Any:
        """How aiokafka reads a transaction's marker."""
        return next(self._batch)

    def __iter__(self) -> Iterator[Any]:
        if _is_too_large(self._packed):
            yield from self._stand_ins(self._batch.base_offset, b"too_large")
            return
        record = None
        try:
            for record in self._batch:
                yield record
        except UnicodeDecodeError:
            yield from self._stand_ins(record.offset + 1 if record else self._batch.base_offset, b"unreadable")

    def _stand_ins(self, first: int, reason: bytes) -> Iterator[SimpleNamespace]:
        times = {"timestamp": self._batch.max_timestamp, "timestamp_type": self._batch.timestamp_type}
        headers = [(UNOPENED_HEADER, reason)]
        for offset in range(first, self._batch.next_offset):
            yield SimpleNamespace(offset=offset, key=None, value=None, headers=headers, checksum=None, **times)


def _is_too_large(batch: memoryview) -> bool:
    codec = batch[_ATTRIBUTES] & _CODEC_BITS if batch[_MAGIC] == 2 else None
    if codec == _SNAPPY:
        return sum(map(cramjam.snappy.decompress_raw_len, _snappy_blocks(batch[_RECORDS:]))) > MAX_BATCH_BYTES
    if codec not in _STREAM_CODECS:
        return False
    with mmap.mmap(-1, MAX_BATCH_BYTES) as scratch:  # Only the pages that are written take memory.
        try:
            _STREAM_CODECS[codec].decompress_into(batch[_RECORDS:], scratch)
        except cramjam.DecompressionError:
            return True
    return False


def _snappy_blocks(packed: memoryview) -> Iterator[memoryview]:
    """Java's producers write blocks, each after its length. Others write one bare block."""
    if packed[: len(_SNAPPY_BLOCKS)] != _SNAPPY_BLOCKS:
        yield packed
        return
    rest = packed[16:]
    while rest:
        end = 4 + int.from_bytes(rest[:4])
        yield rest[4:end]
        rest = rest[end:]
