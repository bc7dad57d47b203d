"""The settings of `dlemc collect` that need more than a type."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator

SEARCH_URL = "https://www.cninfo.com.cn"
FILES_URL = "https://static.cninfo.com.cn"

Market = Literal["shares", "funds", "bonds", "neeq", "hongkong"]


def _check_origin(url: str) -> str:
    if not re.fullmatch(r"https?://[\w.-]+(:\d{1,5})?/?", url):
        raise ValueError("expected http:// or https://, a host and perhaps a port, with no path")
    return url


Origin = Annotated[str, AfterValidator(_check_origin)]


def default_state_file() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state"), "dlemc/collector.sqlite")  # noqa: PTH111
