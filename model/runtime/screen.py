"""Spares BERT the windows that cannot matter: first by cue words, then by a small network. It decides no event."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import safetensors.torch
from pydantic import BaseModel, ConfigDict

from model.errors import ModelError
from model.network.screen.spotter import Spotter
from model.runtime.folder import SCREEN_FILE, SCREEN_WEIGHTS_FILE, write_weights


class ScreenSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    threshold: float
    """The spotter's probability from which a window goes on to BERT."""
    cues: list[str]
    """A window that holds none of these goes no further."""

    @property
    def pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(map(re.escape, self.cues)))


@dataclass(frozen=True)
class Screen:
    settings: ScreenSettings
    spotter: Spotter

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """None for a model that has no screen."""
        if not (folder / SCREEN_FILE).exists():
            return None
        spotter = Spotter().eval()
        try:
            spotter.load_state_dict(safetensors.torch.load_file(folder / SCREEN_WEIGHTS_FILE))
            return cls(ScreenSettings.model_validate_json((folder / SCREEN_FILE).read_bytes()), spotter)
        except (OSError, ValueError, RuntimeError, safetensors.SafetensorError) as error:
            raise ModelError(f"the screen in {folder} is damaged: {error}") from error

    def write(self, folder: Path) -> None:
        write_weights(folder, self.spotter, SCREEN_WEIGHTS_FILE)
        (folder / SCREEN_FILE).write_text(self.settings.model_dump_json(indent=1) + "\n", encoding="utf-8")

    def passes(self, windows: Sequence[str]) -> list[bool]:
        """A NaN passes, so that BERT decides."""
        return [not chance < self.settings.threshold for chance in self.spotter.chances(windows)]
