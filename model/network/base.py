"""The three steps that every variant of the network takes, and what passes between them."""

import warnings
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor, nn

from model.network.batch import Batch
from model.network.context import ContextEncoder
from model.network.layout import Layout
from model.network.linkers import Linker
from model.text.passage import Passage

NEVER = -20.0


@dataclass(frozen=True)
class Detection:
    """One passage, encoded. states [N, D]; title [D]; logits [N, types], NEVER at the marks."""

    passage: Passage
    states: Tensor
    title: Tensor
    logits: Tensor


@dataclass(frozen=True)
class EventLogits:
    """Logits for T types and E entities."""

    announced: Tensor
    """[T]"""
    master: Tensor
    """[T], to be compared with each other."""
    roles: Tensor
    """[T, E, roles]"""
    links: Tensor
    """[T, E, E]: the row's entity belongs to the event that the column's anchors."""
    similarity: Tensor
    """[E, E]"""
    table: Tensor | None = None
    """[linked types, E, E, labels]: what the linker made `links` from."""


class Network(nn.Module, ABC):
    HEADS: ClassVar[tuple[str, ...]]
    knows_no_role: ClassVar[bool] = True
    linking: type[Linker]

    @property
    @abstractmethod
    def contexts(self) -> list[ContextEncoder]:
        """Their states stand side by side."""

    def encode(self, batch: Batch, features: Tensor) -> Tensor:
        return torch.cat([context(context.narrow(features), batch) for context in self.contexts], dim=-1)

    @abstractmethod
    def detect(self, batch: Batch, states: Tensor) -> list[Detection]: ...

    @abstractmethod
    def tag(self, detection: Detection, types: Tensor) -> Tensor:
        """Log-probabilities [T, N, entity classes, 3]."""

    @abstractmethod
    def judge(self, detection: Detection, types: Tensor, layout: Layout, floors: Tensor | None = None) -> EventLogits:
        """Links cost the most, so a type that is announced with less than its floor may go without them."""

    def script_heads(self) -> None:
        """Replaces the heads by their TorchScript forms."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", message=".*torch.jit.script.*")
            for name in self.HEADS:
                setattr(self, name, torch.jit.script(getattr(self, name)))


def title_vectors(states: Tensor, batch: Batch) -> Tensor:
    """[N, D] -> [passages, D], the mean over each title."""
    parts = zip(batch.passages, states.split(batch.sizes), strict=True)  # type: ignore[no-untyped-call]
    return torch.stack([own[: passage.title_end].mean(0) for passage, own in parts])


def split_detections(batch: Batch, states: Tensor, titles: Tensor, logits: Tensor) -> list[Detection]:
    is_mark = batch.window_start == torch.arange(len(states), device=states.device)
    logits = logits.masked_fill(is_mark[:, None], NEVER)
    parts = zip(batch.passages, states.split(batch.sizes), titles, logits.split(batch.sizes), strict=True)  # type: ignore[no-untyped-call]
    return [Detection(*part) for part in parts]
