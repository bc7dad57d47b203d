"""The settings of `dlemc collect` that need more than a type."""

import os
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

SEARCH_URL = "https://www.cninfo.com.cn"
FILES_URL = "https://static.cninfo.com.cn"

Market = Literal["shares", "funds", "bonds", "neeq", "hongkong"]
Origin = Annotated[str, Field(pattern=r"^https?://[\w.-]+(:\d{1,5})?/?$")]


def default_state_file() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state"), "dlemc/collector.sqlite")  # noqa: PTH111
