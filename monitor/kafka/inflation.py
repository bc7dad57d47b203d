"""Keeps aiokafka from unpacking a batch that would fill the memory. It bounds only a fetch's compressed size."""

import mmap
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import cramjam
from aiokafka.consumer import fetcher
from aiokafka.record.memory_records import MemoryRecords

MAX_BATCH_BYTES = 128 * 1024 * 1024
UNOPENED_HEADER = "dlemc-batch-too-large"
"""On the empty record that stands for each record of such a batch."""

# Places in the header of a record batch, as Kafka's protocol guide gives them.
_LENGTH, _MAGIC, _ATTRIBUTES, _RECORDS = slice(8, 12), 16, 22, 61
_CODEC_BITS, _SNAPPY = 0b111, 2
_STREAM_CODECS: dict[int, Any] = {1: cramjam.gzip, 3: cramjam.lz4, 4: cramjam.zstd}
_SNAPPY_BLOCKS = b"\x82SNAPPY\0"


def install() -> None:
    """aiokafka has no option for this, and one batch unpacked whole would end the process after every restart."""
    fetcher.MemoryRecords = _BoundedRecords


class _BoundedRecords:
    def __init__(self, fetched: bytes) -> None:
        self._records = MemoryRecords(fetched)
        self._rest = memoryview(fetched)
        self.has_next, self.size_in_bytes = self._records.has_next, self._records.size_in_bytes

    def next_batch(self) -> Any:
        end = _LENGTH.stop + int.from_bytes(self._rest[_LENGTH])
        packed, self._rest = self._rest[:end], self._rest[end:]
        batch = self._records.next_batch()
        return _UnopenedBatch(batch) if _is_too_large(packed) else batch


class _UnopenedBatch:
    def __init__(self, batch: Any) -> None:
        self._batch = batch

    def __getattr__(self, name: str) -> Any:
        return getattr(self._batch, name)

    def __iter__(self) -> Iterator[SimpleNamespace]:
        times = {"timestamp": self._batch.max_timestamp, "timestamp_type": self._batch.timestamp_type}
        for offset in range(self._batch.base_offset, self._batch.next_offset):
            yield SimpleNamespace(
                offset=offset, key=None, value=None, headers=[(UNOPENED_HEADER, None)], checksum=None, **times
            )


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
