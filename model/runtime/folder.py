"""A trained model on disk: `model.json`, `schema.toml` and `weights.safetensors`, which holds only what was learned."""

import json
from pathlib import Path

import safetensors.torch
import tomli_w
from pydantic import BaseModel, ConfigDict
from torch import Tensor, nn

from model.errors import ModelError
from model.network.base import Network
from model.network.baselines.paper import PaperDlemc
from model.network.config import NetworkConfig, Variant
from model.network.dlemc import Dlemc
from model.schema import SCHEMA_FILE, Schema
from model.thresholds import Thresholds

FORMAT = 1
MANIFEST_FILE = "model.json"
WEIGHTS_FILE = "weights.safetensors"
SCREEN_FILE = "screen.json"
SCREEN_WEIGHTS_FILE = "screen.safetensors"
STUDENT_FILE = "student.json"
STUDENT_WEIGHTS_FILE = "student.safetensors"
_FILES = (MANIFEST_FILE, SCHEMA_FILE, WEIGHTS_FILE)
MODEL_FILES = (*_FILES, SCREEN_FILE, SCREEN_WEIGHTS_FILE, STUDENT_FILE, STUDENT_WEIGHTS_FILE)


class Manifest(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    format: int = FORMAT
    network: NetworkConfig
    thresholds: Thresholds = Thresholds()


def build_network(config: NetworkConfig, schema: Schema, feature_width: int) -> Network:
    return (Dlemc if config.variant is Variant.OURS else PaperDlemc)(config, schema, feature_width)


def read_model(folder: Path) -> tuple[Manifest, Schema, dict[str, Tensor]]:
    if missing := [name for name in _FILES if not (folder / name).is_file()]:
        raise ModelError(f"{folder} is not a trained model: it lacks {', '.join(missing)}")
    try:
        manifest = json.loads((folder / MANIFEST_FILE).read_bytes())
        if manifest.get("format", FORMAT) > FORMAT:
            raise ModelError(f"the model in {folder} has format {manifest['format']}: upgrade dlemc-monitor to read it")
        weights = safetensors.torch.load_file(folder / WEIGHTS_FILE)
        return Manifest.model_validate(manifest), Schema.load(folder), weights
    except (OSError, ValueError, safetensors.SafetensorError) as error:
        raise ModelError(f"the model in {folder} is damaged: {error}") from error


def load_weights(network: Network, weights: dict[str, Tensor], folder: Path) -> None:
    try:
        network.load_state_dict(weights)
    except RuntimeError as error:
        raise ModelError(f"the weights in {folder} do not fit its schema and encoder: {error}") from error


def write_manifest(folder: Path, manifest: Manifest) -> None:
    (folder / MANIFEST_FILE).write_text(manifest.model_dump_json(indent=2) + "\n", encoding="utf-8")


def write_schema(folder: Path, schema: Schema) -> None:
    (folder / SCHEMA_FILE).write_bytes(tomli_w.dumps(schema.model_dump(mode="json", exclude_defaults=True)).encode())


def write_weights(folder: Path, network: nn.Module, name: str = WEIGHTS_FILE) -> None:
    unfinished = folder / f"{name}.part"
    tensors = {key: tensor.detach().half().cpu() for key, tensor in network.state_dict().items()}
    unfinished.write_bytes(safetensors.torch.save(tensors))
    unfinished.replace(folder / name)
