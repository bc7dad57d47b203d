"""Hands freed memory back to the system.

No two documents make tensors of one size, so glibc's heap fills with holes, and glibc keeps their pages.
"""

import asyncio
import ctypes
import gc
import platform

RELEASE_SECONDS = 5
COLLECT_SECONDS = 2
YOUNG_OBJECTS = 100_000
"""More than a full backlog has."""
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_MALLOC_OPTIONS = {_M_TRIM_THRESHOLD: 16 << 20, _M_MMAP_THRESHOLD: 2 << 20, _M_ARENA_MAX: 2}


def keep_the_heap_small() -> None:
    """Before any thread starts. Large tensors then go back at once, and threads share their holes."""
    if platform.libc_ver()[0] == "glibc":
        for option, value in _MALLOC_OPTIONS.items():
            ctypes.CDLL(None).mallopt(option, value)


def release_freed() -> None:
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(ctypes.c_size_t(0))


async def release_forever() -> None:
    while True:
        await asyncio.sleep(RELEASE_SECONDS)
        await asyncio.to_thread(release_freed)


async def collect_forever(started: asyncio.Event) -> None:
    """Collects cycles by the clock. Left alone, Python would search each batch many times, and often the model too."""
    await started.wait()
    gc.collect()
    gc.freeze()
    gc.set_threshold(YOUNG_OBJECTS)
    while True:
        await asyncio.sleep(COLLECT_SECONDS)
        gc.collect()
