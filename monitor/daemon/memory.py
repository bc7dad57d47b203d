"""Hands freed memory back to the system.

No two documents make tensors of one size, so glibc's heap fills with holes, and glibc keeps their pages.
"""

import asyncio
import ctypes
import platform

RELEASE_SECONDS = 5


def release_freed() -> None:
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(ctypes.c_size_t(0))


async def release_forever() -> None:
    while True:
        await asyncio.sleep(RELEASE_SECONDS)
        await asyncio.to_thread(release_freed)
