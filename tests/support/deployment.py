"""What the Dockerfile and the daemon's settings say, for the tests of the files that deploy them."""

import re
from pathlib import Path

from monitor.daemon.process import GRACE_SECONDS
from monitor.settings import Settings

ROOT = Path(__file__).parents[2]
FINAL_STAGE = (ROOT / "Dockerfile").read_text("utf-8").rpartition("\nFROM ")[2]
IMAGE_SETTINGS = dict(re.findall(r"(DLEMC_\w+)=(\S+)", FINAL_STAGE))
IMAGE_USER = int(re.search(r"^USER (\d+)$", FINAL_STAGE, re.MULTILINE)[1])


def settings_in_the_image(variables: dict[str, str], monkeypatch) -> Settings:
    for name, value in (IMAGE_SETTINGS | variables).items():
        monkeypatch.setenv(name, value)
    assert Settings.unknown_variables() == []
    return Settings.load()


def longest_stop(settings: Settings) -> float:
    return settings.shutdown_timeout + GRACE_SECONDS
