import platform
from pathlib import Path

import pytest

from monitor.daemon.memory import release_freed


def resident_pages():
    return int(Path("/proc/self/statm").read_text().split()[1])


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc")
def test_holes_between_blocks_in_use_go_back_to_the_system():
    release_freed()
    empty = resident_pages()
    blocks = [b"x" * size for size in [100_000, 1_000] * 2_000]
    full = resident_pages()
    del blocks[::2]

    release_freed()

    assert resident_pages() - empty < (full - empty) / 2
