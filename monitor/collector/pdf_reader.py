"""Reads a PDF in a child process, so that one which hangs or kills its reader costs only itself."""

import asyncio
import os
import pickle
import signal
import sys
from pathlib import Path

from monitor.announcements.announcement import Announcement
from monitor.announcements.files import Problem, read_announcements

MAX_FILE_BYTES = 32 * 1024 * 1024
READ_SECONDS = 300
_MARK_BYTES = 2048


def is_whole_pdf(path: Path) -> bool:
    """An error page has no first mark, and a file that was cut has no last one."""
    with path.open("rb") as file:
        head = file.read(_MARK_BYTES)
        file.seek(max(path.stat().st_size - _MARK_BYTES, 0))
        return b"%PDF-" in head and b"%%EOF" in file.read()


async def read_pdf(path: Path) -> list[Announcement | Problem]:
    # -P, because the user's folder may hold a `model` or a `monitor` of their own.
    command = sys.executable, "-P", "-m", __name__, str(path), str(READ_SECONDS)
    child = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE, start_new_session=True)
    try:
        output, _ = await child.communicate()
    finally:
        if child.returncode is None:
            child.kill()
            await child.wait()
    if child.returncode == -signal.SIGALRM:
        return [Problem(str(path), f"was not read in {READ_SECONDS} s")]
    if child.returncode:
        raise ChildProcessError(f"the PDF's reader ended with status {child.returncode}")
    found: list[Announcement | Problem] = pickle.loads(output)
    return found


if __name__ == "__main__":
    signal.alarm(int(sys.argv[2]))
    with os.fdopen(os.dup(1), "wb") as result:
        os.dup2(2, 1)  # What a library prints must not mix with the result.
        pickle.dump(list(read_announcements([Path(sys.argv[1])])), result)
