"""The shape of a network, and the thresholds chosen for it. Both are saved beside its weights."""

from enum import StrEnum

from pydantic import BaseModel, ConfigDict, Field

DEFAULT_ENCODER = "google-bert/bert-base-chinese"


class Variant(StrEnum):
    OURS = "ours"
    DLEMC = "dlemc"
    """The paper's heads, to the letter."""
    DLEMC_P = "dlemc-p"
    """The paper's heads, trained as a pipeline."""
    BERT_P = "bert-p"
    """A pipeline without type vectors or attention."""


class LinkerName(StrEnum):
    SELECTION = "selection"
    UNIRE = "unire"


class Precision(StrEnum):
    """BERT's arithmetic. The small layers above it stay in fp32."""

    AUTO = "auto"
    """int8 on an x86 processor, bf16 or fp16 on a GPU, else fp32."""
    FP32 = "fp32"


class NetworkConfig(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    encoder: str = DEFAULT_ENCODER
    """A Hugging Face name, or a folder."""
    encoder_layers: int = Field(default=4, ge=1)
    variant: Variant = Variant.OURS
    linker: LinkerName = LinkerName.SELECTION
    width: int = Field(default=320, multiple_of=8)
    head_width: int = Field(default=160, multiple_of=8)
    dropout: float = 0.2
