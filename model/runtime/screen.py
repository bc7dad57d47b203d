"""Drops the windows that cannot matter: by cue words, then by a small network that reads the clauses around them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import safetensors.torch
from pydantic import BaseModel, ConfigDict

from model.errors import ModelError
from model.network.screen.spotter import Spotter
from model.runtime.folder import SCREEN_FILE, SCREEN_WEIGHTS_FILE, write_weights
from model.text.clauses import any_of

_CLAUSES_REMEMBERED = 20_000
_DIGITS_ALIKE = str.maketrans("123456789", "0" * 9)


class ScreenSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    threshold: float
    """The spotter's probability from which a clause's window is read."""
    cues: list[str]
    """A window that holds none of these goes no further."""
    reach: int | None = None
    """How many characters the spotter reads to either side of a cue. None is the whole window."""

    @property
    def pattern(self) -> re.Pattern[str]:
        return any_of(self.cues)


@dataclass(frozen=True)
class Screen:
    settings: ScreenSettings
    spotter: Spotter
    _verdicts: dict[str, bool] = field(default_factory=dict)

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

    def passes(self, clauses: Sequence[str]) -> list[bool]:
        """Notices share their formulas, so verdicts are remembered. A NaN passes, and the full network decides."""
        if len(self._verdicts) > _CLAUSES_REMEMBERED:
            self._verdicts.clear()
        texts = [clause.translate(_DIGITS_ALIKE) for clause in clauses]
        new = [text for text in dict.fromkeys(texts) if text not in self._verdicts]
        for text, chance in zip(new, self.spotter.chances(new), strict=True):
            self._verdicts[text] = not chance < self.settings.threshold
        return [self._verdicts[text] for text in texts]
