"""Students of several shapes, each trained briefly on the same lessons: their accuracy alone, against their speed."""

import shutil
import tempfile
import time
from pathlib import Path
from typing import Annotated

import torch
import typer

from model import DEFAULT_MODEL, Extractor
from model.runtime.engine import Engine
from model.text.passage import Passage
from model.training import Course, Notice, read_notices, score
from model.training.student.lessons import read_sheet
from model.training.student.run import school

SHAPES = ["96x2", "192x2", "192x6", "320x4"]
_ROUNDS = 4


def measure(engine: Engine, notices: list[Notice]) -> tuple[float, float]:
    """Tokens a second on one core, up to the detector, and F1 for arguments."""
    passages = [Passage.of(notice.document) for notice in notices]
    began = time.process_time()
    engine.detect(passages)
    speed = sum(map(len, passages)) / (time.process_time() - began)
    events = [result.events for result in Extractor(engine).extract(notice.document for notice in notices)]
    return speed, score(notices, events, engine.schema).measures["arguments"].f1


def alone(folder: Path) -> Engine:
    engine = Engine(folder, "cpu", screen=False)
    engine.tiers = [engine.tiers[0]._replace(doubts=lambda _: [])]
    return engine


def draw(points: dict[str, tuple[float, float]], path: Path) -> None:
    import matplotlib.figure

    figure = matplotlib.figure.Figure(figsize=(6, 3.4), layout="constrained")
    axes = figure.subplots()
    axes.scatter(*zip(*points.values(), strict=True))
    for name, point in points.items():
        axes.annotate(name, point, xytext=(0, 6), textcoords="offset points", ha="center")
    axes.set(xlabel="tokens a second on one core", ylabel="F1 for arguments", xlim=0)
    axes.margins(0.15)
    figure.savefig(path, dpi=110)


def main(
    sheets: Annotated[list[Path], typer.Argument(help="Sheets from the work folder of `dlemc distil`.")],
    held: Annotated[Path, typer.Option(help="Labelled notices to score.")],
    shape: Annotated[list[str], typer.Option(help="WIDTHxLAYERS")] = SHAPES,
    plot: Path = Path("students.png"),
) -> None:
    torch.set_num_threads(1)
    teacher = Engine(DEFAULT_MODEL, "cpu", screen=False, student=False)
    notices, lessons = read_notices([held], teacher.schema), [one for path in sheets for one in read_sheet(path)]
    points = {}
    print("| encoder | tokens a second | arguments |\n|---|--:|--:|")

    def report(name: str, engine: Engine) -> None:
        points[name] = speed, f1 = measure(engine, notices)
        print(f"| {name} | {speed:,.0f} | {f1:.1f} |", flush=True)

    for name in shape:
        width, layers = map(int, name.split("x"))
        course = Course(width=width, layers=layers, feature_rounds=_ROUNDS, head_rounds=0)
        with tempfile.TemporaryDirectory() as work:
            folder = shutil.copytree(DEFAULT_MODEL, Path(work, "model"))
            school(folder, teacher, lessons, course, Path(work, "state"), lambda loop, _: loop, afresh=True).write(
                folder
            )
            report(name, alone(folder))
    report("BERT", teacher)
    report("shipped", alone(DEFAULT_MODEL))
    draw(points, plot)


if __name__ == "__main__":
    typer.run(main)
