"""A model's student on disk: `student.json` and `student.safetensors`. A model does without one, only more slowly."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import safetensors.torch
from pydantic import BaseModel, ConfigDict

from model.errors import ModelError
from model.network.student import Student, StudentShape, inputs
from model.network.vocabulary import Vocabulary
from model.runtime.folder import STUDENT_FILE, STUDENT_WEIGHTS_FILE, WEIGHTS_FILE, write_weights
from model.text.passage import Indices, Window


class StudentSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    teacher: str
    """The digest of the weights that it learned from. Under any others its features would mean nothing."""
    shape: StudentShape
    feature_width: int
    tokens: list[str]

    def build(self) -> Student:
        return Student(self.shape, len(self.tokens), self.feature_width)


def digest_of_weights(folder: Path) -> str:
    return hashlib.sha256((folder / WEIGHTS_FILE).read_bytes()).hexdigest()[:16]


@dataclass(frozen=True)
class Understudy:
    """A student with its vocabulary."""

    settings: StudentSettings
    student: Student

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """None for a model that has no student."""
        if not (folder / STUDENT_FILE).exists():
            return None
        try:
            settings = StudentSettings.model_validate_json((folder / STUDENT_FILE).read_bytes())
            student = settings.build().eval()
            student.load_state_dict(safetensors.torch.load_file(folder / STUDENT_WEIGHTS_FILE))
        except (OSError, ValueError, RuntimeError, safetensors.SafetensorError) as error:
            raise ModelError(f"the student in {folder} is damaged: {error}") from error
        return cls(settings, student)

    def write(self, folder: Path) -> None:
        write_weights(folder, self.student, STUDENT_WEIGHTS_FILE)
        (folder / STUDENT_FILE).write_text(self.settings.model_dump_json() + "\n", encoding="utf-8")

    def learned_from(self, folder: Path) -> bool:
        return self.settings.teacher == digest_of_weights(folder)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary.of(self.settings.tokens)


def inputs_for(vocabulary: Vocabulary, windows: Sequence[Window]) -> dict[str, Indices]:
    ids = [vocabulary.ids(window.text, window.gaps) for window in windows]
    return inputs(np.concatenate(ids), np.array([len(one) for one in ids]))
