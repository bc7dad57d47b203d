import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from monitor.cli.model_options import DeviceOption, ModelOption, extract_with_progress, load_extractor, settings_with
from monitor.terminal import printable

if TYPE_CHECKING:
    from model.training import Report

_THRESHOLDS = (0.1, 0.3, 0.5, 0.7, 0.9, 0.97)


def evaluate(
    files: Annotated[list[Path], typer.Argument(help="Labelled JSON Lines, scored together.")],
    errors: Annotated[bool, typer.Option("--errors", help="List each notice that is not wholly right.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as one JSON object.")] = False,
    model: ModelOption = None,
    device: DeviceOption = None,
) -> None:
    """Score a model on labelled notices: overall, by type and by role, and its confidence."""
    from model.training import at_threshold, calibration_error, read_notices, score, trials

    settings = settings_with(model, device)
    notices = read_notices(files, settings.load_schema())
    extractor = load_extractor(settings)
    results = list(extract_with_progress(extractor, [notice.document for notice in notices]))
    report = score(notices, [result.events for result in results], extractor.schema)
    tried = trials(notices, results)
    figures: dict[str, Any] = report.to_json() | {
        "notices": len(notices),
        "calibration_error": round(100 * calibration_error(tried), 1),
        "watched_by_threshold": {str(t): at_threshold(tried, report.watched, t).to_json() for t in _THRESHOLDS},
    }
    if as_json:
        listed = {"errors": {notice.id: causes for notice, causes in report.errors}} if errors else {}
        print(json.dumps(figures | listed, ensure_ascii=False))
        return
    if errors:
        _print_errors(report)
    _print_table("overall", [(name, figures[name]) for name in report.measures])
    for table in ("detection_by_type", "arguments_by_type", "arguments_by_role", "watched_by_threshold"):
        _print_table(table.replace("_", " "), list(figures[table].items()))
    print(
        f"{len(notices)} notices; master type right in {figures['master']}%; {report.false_alarms} false alarms; "
        f"calibration error {figures['calibration_error']} points"
    )


def _print_errors(report: "Report") -> None:
    for notice, causes in report.errors:
        print(printable(f"{notice.id}  {notice.title}"), *(f"  {printable(cause)}" for cause in causes), sep="\n")
    print()


def _print_table(heading: str, rows: Sequence[tuple[str, dict[str, Any]]]) -> None:
    def line(name: str, cells: Iterable[object]) -> None:
        print(f"{name:<24}" + "".join(f"{cell:>11}" for cell in cells))

    line(heading, ("precision", "recall", "F1", "labelled"))
    for name, figures in rows:
        line(f"  {name}", figures.values())
    print()
