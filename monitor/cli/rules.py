import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from model import Document
from monitor.cli.model_options import DeviceOption, ModelOption, extract_with_progress, load_extractor, settings_with
from monitor.terminal import printable, tell

if TYPE_CHECKING:
    from monitor.alerts.rules import Rules

rules = typer.Typer(no_args_is_help=True, help="Check the alert rules, without Kafka or PostgreSQL.")


@rules.command("list")
def list_rules(model: ModelOption = None) -> None:
    """Print each rule in force, with the codes and names that were read from its watchlist."""
    from monitor.alerts.rules import Rules
    from monitor.lists.user_lists import UserLists

    settings = settings_with(model)
    lists = UserLists(settings)
    in_force = Rules(settings, settings.load_schema(), lists)
    latest = lists.code_changes.entries if lists.code_changes else {}
    for rule in in_force.all:
        held = sorted({latest.get(one, one) for one in map(str, rule.watchlist.items)})
        print(printable(f"{rule.name} -> {', '.join(rule.settings.receivers)}"))
        conditions = rule.settings.model_dump(
            exclude={"name", "receivers", "types", "watchlist"}, exclude_defaults=True
        )
        for key, shown in {
            "types": sorted(rule.types),
            **conditions,
            "watchlist": held,
        }.items():
            if shown:
                print(f"  {key}: {' '.join(shown) if isinstance(shown, list | tuple) else str(shown).lower()}")
    for old, new in sorted(latest.items()):
        print(f"{old} is now {new}")
    if lists.securities:
        print(f"DLEMC_SECURITIES: {len(lists.securities.entries):,} securities")
    _warn(in_force)


@rules.command()
def test(
    files: Annotated[list[Path], typer.Argument(help="Files of announcements, as for publish; - is standard input.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON line for each announcement.")] = False,
    model: ModelOption = None,
    device: DeviceOption = None,
) -> None:
    """Show which alerts the announcements would cause, to which receivers, and why. Nothing is sent or stored.

    They are taken in order, as by a daemon with an empty database, so repeats and revisions among them show too.
    """
    from monitor.announcements.files import Inputs
    from monitor.tools.dry_run import DryRun

    settings = settings_with(model, device)
    dry_run = DryRun(settings)
    _warn(dry_run.rules)
    with Inputs(files, settings.feed_fields) as inputs:
        announcements = list(inputs)
    refused: list[Document] = []
    if announcements:
        extractor = load_extractor(settings)
        extractions = extract_with_progress(
            extractor, [announcement.document for announcement in announcements], refused
        )
        for announcement, extraction in zip(announcements, extractions, strict=True):
            if announcement.document in refused:
                continue
            report = dry_run.take(announcement, extraction.events)
            lines = [json.dumps(report, ensure_ascii=False)] if as_json else map(printable, _lines(report))
            print(*lines, sep="\n")
    if inputs.skipped or refused:
        raise typer.Exit(1)


def _warn(in_force: "Rules") -> None:
    for warning in in_force.warnings:
        tell(f"warning: {warning}")


def _lines(report: dict[str, Any]) -> list[str]:
    lines = [f"{report['id']}  {report['title']}"]
    for event in report["events"]:
        lines.append(f"  {_summary(event)}")
        for rule in event["rules"]:
            verdict = f"yes, to {', '.join(rule['receivers'])}" if rule["matches"] else "no"
            lines.append(f"    {rule['name']}: {verdict} ({'; '.join(rule['reasons'])})")
    lines += [f"  => {one['receiver']}: {one['kind']} {_summary(one)}" for one in report["alerts"]]
    for one in report["suppressions"]:
        cause = one["reason"] + (f" of {one['first_announcement']}" if one["reason"] == "repeat" else "")
        lines.append(f"  => {one['receiver']}: not sent ({cause}): {one['kind']} {_summary(one)}")
    if not (report["alerts"] or report["suppressions"]):
        lines.append(f"  => no alerts ({report['note']})" if report["note"] else "  => no alerts")
    return [*lines, ""]


def _summary(event: dict[str, Any]) -> str:
    keys = "type", "security_code", "short_name", "effective_date", "effective_time"
    return " ".join(event[key] for key in keys if event[key])
