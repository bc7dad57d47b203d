"""The lower layers of a pretrained BERT, which turn windows into features. They are never changed or saved."""

import hashlib
import string
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from model.errors import ModelError
from model.network.bert.int8 import Int8Layers
from model.network.bert.padded import PaddedLayers
from model.network.config import DEFAULT_ENCODER, Precision
from model.text.passage import MARK, NO_GAP, Indices, Passage, code_points

HUB_SECONDS = 30
_PINNED_REVISIONS = {DEFAULT_ENCODER: "8f23c25b06e129b6c986331a13d8d025a92cf0ea"}
"""What the shipped heads were trained on, whatever is uploaded later."""
_AS_PRETRAINED = {",": "，", ":": "：", ";": "；", "(": "（", ")": "）", "!": "！", "?": "？"}
_LATIN = string.ascii_lowercase + string.digits
_WINDOWS_REMEMBERED = 64
"""At most 80 MB. A long document's title comes with every step, and its best windows are read twice."""


class Bert:
    def __init__(self, name: str, layers: int, device: torch.device, precision: Precision = Precision.AUTO) -> None:
        try:
            tokenizer, model = _cached_or_fetched(name, layers)
        except (OSError, ValueError) as error:
            raise ModelError(
                f"cannot load the encoder {name}: {str(error).splitlines()[0]} "
                "If the Hugging Face hub is out of reach, set HF_ENDPOINT to a mirror, "
                "or set DLEMC_ENCODER to a folder that holds a copy of it."
            ) from error
        config = model.config
        self.fingerprint = _fingerprint(model)
        """The same for a copy in a folder."""
        self.layers: Int8Layers | PaddedLayers
        self._unrounded: PaddedLayers | None = None
        if precision is Precision.AUTO and device.type == "cpu" and Int8Layers.can_run(config):
            self.precision, self.layers = "int8", Int8Layers(model.float())
            self._unrounded = PaddedLayers(model, device, torch.float32)
        else:
            self.precision, dtype = float_precision(device, precision)
            self.layers = PaddedLayers(model, device, dtype)
        self.width: int = 2 * config.hidden_size
        self._recent: dict[bytes, Tensor] = {}
        self._separator: int = tokenizer.sep_token_id
        vocabulary = tokenizer.get_vocab()
        self._ids = np.full(sys.maxunicode + 1, tokenizer.unk_token_id, dtype=np.int32)
        for token, index in vocabulary.items():
            if len(token) == 1:
                self._ids[ord(token)] = index
        for folded, usual in _AS_PRETRAINED.items():
            self._ids[ord(folded)] = vocabulary.get(usual, self._ids[ord(folded)])
        self._ids[ord(MARK)] = tokenizer.cls_token_id
        self._continuing_ids = np.full(128, -1, dtype=np.int32)
        for letter in _LATIN:
            self._continuing_ids[ord(letter)] = vocabulary.get("##" + letter, self._ids[ord(letter)])

    def windows(self, passage: Passage) -> list[Indices]:
        """Token ids, one a character, and [SEP]. A letter or digit that continues a word takes its `##` form."""
        points = code_points(passage.text)
        continuing = self._continuing_ids[np.minimum(points, 127)]
        continues = (continuing >= 0) & (np.roll(continuing, 1) >= 0) & (passage.gaps == NO_GAP)
        ids = np.where(continues, continuing, self._ids[points]).astype(np.int64)
        return [np.append(window, self._separator) for window in np.split(ids, passage.window_starts[1:])]

    @torch.no_grad()
    def features(self, passages: Sequence[Passage]) -> list[Tensor]:
        """For each passage, [tokens, width]: the middle and the top layer side by side. Repeats are read once."""
        windows = [window for passage in passages for window in self.windows(passage)]
        keys = [window.tobytes() for window in windows]
        known = {key: self._recent[key] for key in keys if key in self._recent}
        if new := {key: window for key, window in zip(keys, windows, strict=True) if key not in known}:
            known.update(zip(new, self.layers([torch.from_numpy(window) for window in new.values()]), strict=True))
        # Copies, since a window's features are a view that would keep its whole batch in memory.
        latest = {key: known[key].clone() for key in keys[-_WINDOWS_REMEMBERED:]}
        earlier = [(key, features) for key, features in self._recent.items() if key not in latest]
        self._recent = dict([*earlier, *latest.items()][-_WINDOWS_REMEMBERED:])
        tokens = torch.cat([known[key][:-1] for key in keys])
        return list(torch.split(tokens, [len(passage) for passage in passages]))

    @torch.no_grad()
    def unrounded_features(self, passage: Passage) -> Tensor | None:
        """The passage's features in fp32, where the usual ones are in int8."""
        if self._unrounded is None:
            return None
        features = self._unrounded([torch.from_numpy(window) for window in self.windows(passage)])
        return torch.cat([of_window[:-1] for of_window in features])


def _cached_or_fetched(name: str, layers: int) -> tuple[Any, Any]:
    """transformers would ask the hub even for what it has cached, and wait for ever on one that is silent."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url, try_to_load_from_cache

    if Path(name).is_dir():
        return _load(name, layers)
    revision = _PINNED_REVISIONS.get(name, "main")
    with suppress(OSError, ValueError):
        if isinstance(config := try_to_load_from_cache(name, "config.json", revision=revision), str):
            return _load(str(Path(config).parent), layers)
    try:
        get_hf_file_metadata(hf_hub_url(name, "config.json", revision=revision), timeout=HUB_SECONDS)
    except Exception as error:  # Which ones depends on the hub library's HTTP client.
        raise OSError(f"{type(error).__name__} from the hub: {error}") from error
    return _load(name, layers, revision)


def _load(name: str, layers: int, revision: str = "main") -> tuple[Any, Any]:
    import transformers

    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    config = transformers.AutoConfig.from_pretrained(name, revision=revision)
    config.num_hidden_layers = min(layers, config.num_hidden_layers)
    model = transformers.AutoModel.from_pretrained(name, config=config, revision=revision)
    return transformers.AutoTokenizer.from_pretrained(name, revision=revision), model.eval()


def _fingerprint(model: Any) -> str:
    """From the start of each weight. A pooler is not used, and is random where the checkpoint has none."""
    samples = [weight.flatten()[:64] for name, weight in model.state_dict().items() if not name.startswith("pooler")]
    return hashlib.sha256(torch.cat(samples).float().numpy().tobytes()).hexdigest()


def float_precision(device: torch.device, asked: Precision) -> tuple[str, torch.dtype]:
    if device.type == "cpu" or asked is Precision.FP32:
        return "fp32", torch.float32
    has_bf16 = torch.cuda.get_device_capability(device)[0] >= 8
    return ("bf16", torch.bfloat16) if has_bf16 else ("fp16", torch.float16)
