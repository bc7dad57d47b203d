"""A loaded model: BERT and the network on their device."""

from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from itertools import chain, islice
from pathlib import Path

import torch

from model.decoding.events import decode
from model.events import Extraction
from model.market.calendar import USUAL_CALENDAR, TradingCalendar
from model.network.base import Detection
from model.network.batch import Batch
from model.network.bert.encoder import Bert
from model.network.config import Precision
from model.runtime.device import choose_device, token_budget
from model.runtime.folder import build_network, load_weights, read_model
from model.runtime.inference import examine, require_numbers, scores
from model.runtime.reading import WORTH_A_LOOK, Reading
from model.runtime.screen import Screen
from model.runtime.version import model_version
from model.text.mentions import Scores
from model.text.passage import Passage

_NEAR = 0.25


class Engine:
    def __init__(
        self,
        folder: Path,
        device: str,
        encoder: str | None = None,
        precision: Precision = Precision.AUTO,
        *,
        screen: bool = True,
        calendar: TradingCalendar = USUAL_CALENDAR,
        watched: Collection[str] = (),
    ) -> None:
        self.calendar = calendar
        self.device = choose_device(device)
        self.manifest, self.schema, weights = read_model(folder)
        added = sorted((self.schema.types.keys() & watched) - self.schema.watched)
        self.watched = self.schema.watched.union(added)
        config = self.manifest.network
        self.bert = Bert(encoder or config.encoder, config.encoder_layers, self.device, precision)
        self.description = f"{self.device} {self.bert.precision}"
        self.network = build_network(config, self.schema, self.bert.width)
        load_weights(self.network, weights, folder)
        self.network.to(self.device).eval().script_heads()
        self.screen = Screen.read(folder) if screen else None
        setup = self.bert.fingerprint, self.bert.precision, f"screen {bool(self.screen)}", *added
        self.version = model_version(folder, *setup)
        self.token_budget = token_budget(self.device)
        self.parts_a_batch = 1 if self.device.type == "cpu" else 2

    @torch.no_grad()
    def detect(self, passages: Sequence[Passage]) -> list[Detection]:
        with _unoptimised():
            return self.network.detect(Batch(passages, self.device), torch.cat(self.bert.features(passages)))

    def advance(self, readings: Sequence[Reading]) -> None:
        screened = {reading: windows for reading in readings if (windows := reading.to_screen)}
        read = [reading for reading in readings if reading not in screened]
        passes = iter(self.screen.passes(list(chain(*screened.values()))) if self.screen else ())
        for reading, outcome in zip(read, self._read(read) if read else [], strict=True):
            if isinstance(outcome, Extraction):
                reading.record_events(outcome)
            else:
                reading.record_scan(outcome)
        for reading, windows in screened.items():
            reading.record_screening(list(islice(passes, len(windows))))

    def _read(self, readings: Sequence[Reading]) -> list[Scores | Extraction]:
        with _unoptimised():
            return [
                self._scan(detection) if reading.scanning else self._extract(reading, detection)
                for reading, detection in zip(readings, self._detect_ahead([r.passage for r in readings]), strict=True)
            ]

    def _detect_ahead(self, passages: Sequence[Passage]) -> Iterator[Detection]:
        """A second thread feeds the GPU the next part of a batch, while the caller decodes the last."""
        size = -(-len(passages) // self.parts_a_batch)
        if size == len(passages):
            yield from self.detect(passages)
            return
        with ThreadPoolExecutor(1) as feeder:
            parts = [passages[start : start + size] for start in range(0, len(passages), size)]
            yield from chain.from_iterable(feeder.map(self.detect, parts))

    def _scan(self, detection: Detection) -> Scores:
        require_numbers(detection.passage, detection.logits)
        return scores(detection.logits.amax(1) - WORTH_A_LOOK)

    def _extract(self, reading: Reading, detection: Detection) -> Extraction:
        reading.check_limit()
        extraction = self._decode(reading, detection)
        if (
            self._is_a_near_miss(extraction)
            and (features := self.bert.unrounded_features(detection.passage)) is not None
        ):
            with torch.no_grad():
                (exact,) = self.network.detect(Batch([detection.passage], self.device), features)
            return self._decode(reading, exact)
        return extraction

    def _is_a_near_miss(self, extraction: Extraction) -> bool:
        """Whether rounding to int8 may be what kept a watched type below its threshold."""
        return any(
            0 < self.manifest.thresholds.of_type(name) - confidence < _NEAR
            for name, confidence in extraction.considered.items()
            if name in self.watched
        )

    def _decode(self, reading: Reading, detection: Detection) -> Extraction:
        output = examine(self.network, detection, self.schema)
        if output is None:
            return Extraction(detection.passage.document.id, ())
        return decode(output, self.schema, self.manifest.thresholds, self.calendar, reading.tables)


def _unoptimised() -> AbstractContextManager[None]:
    """TorchScript's optimising executor recompiles for each new shape, and no two documents have the same one."""
    return torch.jit.optimized_execution(False)  # type: ignore[attr-defined]
