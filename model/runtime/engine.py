"""A loaded model: its encoders and its network, on their device."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import torch

from model.decoding.events import NetworkOutput, decode
from model.errors import ModelError
from model.events import Extraction
from model.market.calendar import USUAL_CALENDAR, TradingCalendar
from model.network.base import Detection
from model.network.bert.encoder import Bert
from model.network.config import Precision
from model.runtime.device import choose_device, token_budget
from model.runtime.doubt import near_misses, unsure_windows
from model.runtime.encoding import ByWindow, Encoder, with_rounded_bert, with_student, with_unrounded_bert
from model.runtime.folder import build_network, load_weights, read_model
from model.runtime.handover import Handover
from model.runtime.inference import examine, require_numbers, scores, unoptimised
from model.runtime.reading import WORTH_A_LOOK, Reading
from model.runtime.screen import Screen
from model.runtime.student import Understudy
from model.runtime.version import model_version
from model.text.mentions import Scores
from model.text.passage import Passage


class Tier(NamedTuple):
    encoder: Encoder
    doubts: Callable[[NetworkOutput], list[int]]
    """The windows that the next tier has to read again."""


class Engine:
    def __init__(
        self,
        folder: Path,
        device: str,
        encoder: str | None = None,
        precision: Precision = Precision.AUTO,
        *,
        screen: bool = True,
        student: bool = True,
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
        understudy = Understudy.read(folder) if student and precision is Precision.AUTO else None
        if understudy and not understudy.learned_from(folder):
            raise ModelError(f"the student in {folder} learned from other weights: delete it, or run dlemc distil")
        self.tiers = list(self._tiers(understudy))
        """The quickest first."""
        setup = self.bert.fingerprint, self.bert.precision, f"screen {bool(self.screen)}", *added
        self.version = model_version(folder, *setup)
        self.token_budget = token_budget(self.device, has_student=understudy is not None)

    def _tiers(self, understudy: Understudy | None) -> Iterator[Tier]:
        if understudy:
            yield Tier(
                with_student(understudy, self.network, self.device),
                lambda output: unsure_windows(output, self.manifest.thresholds, self.schema, self.watched),
            )
        if self.bert.precision == "int8":
            rounded = with_rounded_bert(self.bert, self.network)
            yield Tier(rounded, lambda output: near_misses(output, self.manifest.thresholds, self.watched))
        yield Tier(with_unrounded_bert(self.bert, self.network, self.device), lambda _: [])

    def detect(self, passages: Sequence[Passage]) -> list[Detection]:
        return list(self.tiers[0].encoder.detect(passages))

    def advance(self, readings: Sequence[Reading]) -> None:
        screened = {reading: clauses for reading in readings if (clauses := reading.to_screen)}
        with _on_one_thread():
            passes = iter(self.screen.passes(list(chain(*screened.values()))) if self.screen else ())
        for reading, outcome in self._read([reading for reading in readings if reading not in screened]).items():
            if isinstance(outcome, Extraction):
                reading.record_events(outcome)
            else:
                reading.record_scan(outcome)
        for reading, clauses in screened.items():
            reading.record_screening(list(islice(passes, len(clauses))))

    def _read(self, readings: Sequence[Reading]) -> dict[Reading, Scores | Extraction]:
        outcomes: dict[Reading, Scores | Extraction] = {}
        waiting: dict[Reading, Handover] = {reading: Handover(reading.passage) for reading in readings}
        for encoder, doubts in self.tiers:
            if not waiting:
                break
            asked, waiting = waiting, {}
            detections = encoder.detect([handover.passage for handover in asked.values()])
            with unoptimised(), _on_one_thread(isinstance(encoder, ByWindow)):
                for (reading, handover), of_part in zip(asked.items(), detections, strict=True):
                    detection = handover.completed(of_part, self.network)
                    if reading.scanning:
                        outcomes[reading] = _promise(detection)
                        continue
                    reading.check_limit()
                    output = examine(self.network, detection, self.schema, self.manifest.thresholds)
                    if windows := output and doubts(output):
                        waiting[reading] = Handover.of_windows(detection, windows)
                    else:
                        outcomes[reading] = self._decode(reading, output)
        return outcomes

    def _decode(self, reading: Reading, output: NetworkOutput | None) -> Extraction:
        if output is None:
            return Extraction(reading.document.id, ())
        return decode(output, self.schema, self.manifest.thresholds, self.calendar, reading.tables)


def _promise(detection: Detection) -> Scores:
    require_numbers(detection.passage, detection.logits)
    return scores(detection.logits.amax(1) - WORTH_A_LOOK)


@contextmanager
def _on_one_thread(is_wanted: bool = True) -> Iterator[None]:
    """The heads are too small to share out, and PyTorch's waiting threads would spin on the encoders' cores."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1 if is_wanted else threads)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
