"""A loaded model: BERT and the network on their device."""

from collections.abc import Sequence
from pathlib import Path

import torch

from model.decoding.events import decode
from model.device import choose_device, encoder_precision
from model.events import Extraction
from model.folder import build_network, load_weights, model_version, read_model
from model.inference import WORTH_A_LOOK, examine, scores
from model.network.base import Detection
from model.network.batch import Batch
from model.network.bert import Bert
from model.reading import Reading
from model.text import Passage


class Engine:
    def __init__(self, folder: Path, device: str, encoder: str | None = None) -> None:
        self.device = choose_device(device)
        precision, dtype = encoder_precision(self.device)
        self.description = f"{self.device} {precision}"
        self.manifest, self.schema, weights = read_model(folder)
        self.version = model_version(folder)
        config = self.manifest.network
        self.bert = Bert(encoder or config.encoder, config.encoder_layers, self.device, dtype)
        self.network = build_network(config, self.schema, self.bert.width)
        load_weights(self.network, weights, folder)
        self.network.to(self.device).eval().script_heads()

    @torch.no_grad()
    def detect(self, passages: Sequence[Passage]) -> list[Detection]:
        return self.network.detect(Batch(passages, self.device), torch.cat(self.bert.features(passages)))

    def advance(self, readings: Sequence[Reading]) -> None:
        # The optimising executor recompiles for each new shape, and no two documents have the same one.
        with torch.jit.optimized_execution(False):  # type: ignore[attr-defined]
            detections = self.detect([reading.passage for reading in readings])
            outcomes = [
                scores(detection.logits.amax(1) - WORTH_A_LOOK) if reading.scanning else self._extract(detection)
                for reading, detection in zip(readings, detections, strict=True)
            ]
        for reading, outcome in zip(readings, outcomes, strict=True):
            if isinstance(outcome, Extraction):
                reading.result = outcome
            else:
                reading.record_scan(outcome)

    def _extract(self, detection: Detection) -> Extraction:
        findings = examine(self.network, detection, self.schema)
        if findings is None:
            return Extraction(detection.passage.document.id, ())
        return decode(findings, self.schema, self.manifest.thresholds)
