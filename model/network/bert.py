"""The lower layers of a pretrained BERT, which turn windows into features. They are never changed or saved."""

import copy
import string
import sys
import warnings
from collections.abc import Sequence
from typing import Self

import numpy as np
import torch
from torch import Tensor

from model.errors import ModelError
from model.text import MARK, NO_GAP, Passage, code_points

_TOKENS_A_CALL = {"cpu": 1024, "cuda": 32768}
_AS_PRETRAINED = {",": "，", ":": "：", ";": "；", "(": "（", ")": "）", "!": "！", "?": "？"}
_LATIN = string.ascii_lowercase + string.digits


class Bert:
    def __init__(self, name: str, layers: int, device: torch.device, dtype: torch.dtype = torch.float32) -> None:
        import transformers

        transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(name)
            config = transformers.AutoConfig.from_pretrained(name)
            config.num_hidden_layers = min(layers, config.num_hidden_layers)
            self._model = transformers.AutoModel.from_pretrained(name, config=config).eval().to(device, dtype)
        except (OSError, ValueError) as error:
            raise ModelError(
                f"cannot load the encoder {name}: {str(error).splitlines()[0]} "
                "If the Hugging Face hub is out of reach, set HF_ENDPOINT to a mirror, "
                "or set DLEMC_ENCODER to a folder that holds a copy of it."
            ) from error
        self.device = device
        self.width: int = 2 * config.hidden_size
        self._middle_layer = config.num_hidden_layers // 2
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

    def in_int8(self) -> Self:
        """A faster copy for training on a CPU. Its output depends a little on the rest of the batch."""
        twin = copy.copy(self)
        with warnings.catch_warnings(action="ignore"):
            quantization = torch.ao.quantization
            twin._model = quantization.quantize_dynamic(  # type: ignore[no-untyped-call]
                self._model, {torch.nn.Linear: quantization.per_channel_dynamic_qconfig}
            )
        return twin

    def token_ids(self, passage: Passage) -> Tensor:
        """One token a character; a letter or digit that continues a word takes its `##` form."""
        points = code_points(passage.text)
        continuing = self._continuing_ids[np.minimum(points, 127)]
        continues = (continuing >= 0) & (np.roll(continuing, 1) >= 0) & (passage.gaps == NO_GAP)
        return torch.from_numpy(np.where(continues, continuing, self._ids[points])).long()

    @torch.no_grad()
    def features(self, passages: Sequence[Passage]) -> list[Tensor]:
        """For each passage, [tokens, width]: the middle and the top layer side by side."""
        windows = [w for p in passages for w in torch.split(self.token_ids(p), p.window_lengths.tolist())]
        waiting = sorted(range(len(windows)), key=lambda index: len(windows[index]))
        done: dict[int, Tensor] = {}
        while waiting:
            longest = len(windows[waiting[-1]])
            most = _TOKENS_A_CALL.get(self.device.type, 1024) // longest
            group = [waiting.pop()]
            while waiting and len(group) < most and len(windows[waiting[-1]]) > 0.8 * longest:
                group.append(waiting.pop())
            done.update(zip(group, self._encode([windows[index] for index in group]), strict=True))
        tokens = torch.cat([done[index] for index in range(len(windows))])
        return list(torch.split(tokens, [len(passage) for passage in passages]))

    def _encode(self, windows: list[Tensor]) -> list[Tensor]:
        lengths = torch.tensor([len(window) for window in windows])
        ids = torch.nn.functional.pad(torch.nn.utils.rnn.pad_sequence(windows, batch_first=True), (0, 1))
        ids[torch.arange(len(windows)), lengths] = self._separator
        real = torch.arange(ids.shape[1]) <= lengths[:, None]
        layers = self._model(ids.to(self.device), real.to(self.device), output_hidden_states=True).hidden_states
        both = torch.cat([layers[self._middle_layer], layers[-1]], dim=-1).float()
        return [row[: len(window)] for row, window in zip(both, windows, strict=True)]
