import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from model import Document, Event, Extraction, Schema, render_page
from monitor.cli.model_options import (
    DeviceOption,
    Documents,
    FilesArgument,
    ModelOption,
    extract_with_progress,
    load_extractor,
    settings_with,
)
from monitor.errors import MonitorError
from monitor.terminal import printable, tell

Results = Iterable[tuple[Document, Extraction]]

_OWN_COLUMNS = ("security_code", "short_name", "effective_date", "effective_time")


def extract(
    files: FilesArgument,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print one JSON line for each announcement, in order.")
    ] = False,
    html: Annotated[
        Path | None, typer.Option(metavar="PAGE", help="Also write a page that highlights evidence and arguments.")
    ] = None,
    model: ModelOption = None,
    device: DeviceOption = None,
) -> None:
    """Print the events that announcements announce. Needs neither Kafka nor PostgreSQL."""
    if html and html.suffix.lower() not in (".html", ".htm"):
        raise MonitorError(f"--html takes the page to write, which must end in .html, not {html}")
    documents = Documents(files)
    refused: list[Document] = []
    if documents:
        extractor = load_extractor(settings_with(model, device))
        read = zip(documents, extract_with_progress(extractor, documents, refused), strict=True)
        results = ((document, extraction) for document, extraction in read if document not in refused)
        shown = list(_print_json(results) if as_json else results)
        if not as_json:
            _print_table(shown, extractor.schema)
        if html:
            _write_page(html, shown, extractor.schema)
    if documents.skipped or refused:
        raise typer.Exit(1)


def _print_json(results: Results) -> Iterator[tuple[Document, Extraction]]:
    for document, extraction in results:
        print(json.dumps(extraction.to_json(), ensure_ascii=False), flush=True)
        yield document, extraction


def _print_table(results: Results, schema: Schema) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 140
    for document, extraction in results:
        console.print(printable(f"{document.id}  {document.title or document.body.strip()[:30]}"), style="bold")
        if not extraction.events:
            console.print("  no events\n")
            continue
        columns = [Column(heading, no_wrap=True) for heading in ("event", "security", "when", "conf.")]
        table = Table(
            *columns, Column("evidence and other roles", overflow="fold"), box=box.SIMPLE_HEAD, pad_edge=False
        )
        for event in extraction.events:
            table.add_row(*("\n".join(map(printable, lines)) for lines in _cells(document, event, schema)))
        console.print(table)


def _cells(document: Document, event: Event, schema: Schema) -> list[list[str]]:
    shown = {role: argument.value or "".join(argument.text.split()) for role, argument in event.arguments.items()}
    code, name, day, time = (shown.pop(role, "") for role in _OWN_COLUMNS)
    return [
        [event.type, schema.types[event.type].chinese + (" (master)" if event.master else "")],
        [code or "-", name],
        [day or "-", time],
        [f"{event.confidence:.2f}"],
        [" ".join(document.quote(event.evidence).split()), *(f"{role}: {value}" for role, value in shown.items())],
    ]


def _write_page(path: Path, results: Results, schema: Schema) -> None:
    try:
        with path.open("w", encoding="utf-8") as page:
            page.writelines(render_page(results, schema))
    except OSError as error:
        raise MonitorError(f"cannot write {path}: {error.strerror}") from error
    tell(f"wrote {path}")
