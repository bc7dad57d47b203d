"""What a training run is asked to do, and what it tells of each round."""

from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict

from model.network.config import NetworkConfig
from model.training.metrics import Report


class Plan(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    network: NetworkConfig = NetworkConfig()
    rounds: int = 100
    round_size: int = 240
    """Examples drawn for each round."""
    passes: int = 2
    """Each round's BERT features are learned from this often, which saves computing new ones."""
    batch_size: int = 16
    learning_rate: float = 1.5e-3
    pull: float = 0.0
    """The share by which each step draws a model that is trained further back towards its start."""
    validate_every: int = 10
    seed: int = 0


@dataclass(frozen=True)
class Progress:
    round: int
    losses: dict[str, float]
    validation: Report | None
    is_best: bool

    def __str__(self) -> str:
        line = f"round {self.round}: loss " + " ".join(f"{name} {x:.3f}" for name, x in sorted(self.losses.items()))
        if report := self.validation:
            line += "; validation F1 " + " ".join(f"{name} {tally.f1:.1f}" for name, tally in report.measures.items())
        return line + (" (best so far)" if self.is_best else "")
