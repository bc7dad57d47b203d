"""Where the network's scores become decisions."""

import math

from pydantic import BaseModel, ConfigDict


class Thresholds(BaseModel):
    """Confidence is `sigmoid(scale * logit + shift)`; an event is reported when it reaches its type's threshold."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    scale: float = 1.0
    shift: float = 0.0
    types: dict[str, float] = {}
    role: float = 0.4
    anchor: float = 0.6
    """What a second security needs to be an event of its own."""
    similarity: float = 0.5

    def confidence(self, logit: float) -> float:
        return 1 / (1 + math.exp(-max(-30, min(30, self.scale * logit + self.shift))))

    def logit(self, confidence: float) -> float:
        return (math.log(confidence / (1 - confidence)) - self.shift) / self.scale

    def of_type(self, name: str) -> float:
        return self.types.get(name, 0.5)

    def logit_of_type(self, name: str) -> float:
        return self.logit(min(max(self.of_type(name), 1e-15), 1 - 1e-15))
