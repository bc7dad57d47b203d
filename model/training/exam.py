"""Scores a network in training on fixed notices, which BERT reads only once."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

import torch
from torch import Tensor

from model.decoding.events import decode
from model.errors import DocumentRefused
from model.events import Event
from model.network.base import Detection, Network
from model.network.batch import Batch
from model.network.bert.encoder import Bert
from model.runtime.inference import examine
from model.schema import Schema
from model.text.passage import Passage
from model.thresholds import Thresholds
from model.training.data import Notice
from model.training.metrics import Report, score

_BATCH_SIZE = 16


class Exam:
    def __init__(
        self, notices: Sequence[Notice], bert: Bert, schema: Schema, thresholds: Thresholds, device: torch.device
    ) -> None:
        self._notices, self._bert, self._device = notices, bert, device
        self._schema, self._thresholds = schema, thresholds

    @torch.no_grad()
    def score(self, network: Network) -> Report:
        detections = (
            one for batch, read in self._batches for one in network.detect(batch, network.encode(batch, read))
        )
        return score(self._notices, [self._events(network, detection) for detection in detections], self._schema)

    def _events(self, network: Network, detection: Detection) -> Sequence[Event]:
        with suppress(DocumentRefused):  # Its events count as missed.
            if output := examine(network, detection, self._schema):
                return decode(output, self._schema, self._thresholds).events
        return ()

    @cached_property
    def _batches(self) -> list[tuple[Batch, Tensor]]:
        passages = [Passage.of(notice.document) for notice in self._notices]
        parts = (passages[start : start + _BATCH_SIZE] for start in range(0, len(passages), _BATCH_SIZE))
        return [(Batch(part, self._device), torch.cat(self._bert.features(part))) for part in parts]
