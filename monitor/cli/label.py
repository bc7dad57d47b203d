from pathlib import Path
from typing import Annotated

import typer

from monitor.cli.model_options import Documents, FilesArgument, ModelOption, settings_with
from monitor.terminal import printable, tell


def label(
    table: Annotated[Path, typer.Argument(help="A CSV of known events: a type column, an optional id, and roles.")],
    files: FilesArgument,
    out: Annotated[Path, typer.Option(help="The labelled JSON Lines to write.")],
    model: ModelOption = None,
) -> None:
    """Make training data by finding a table's known events in their announcements.

    Prints each row that it could not align, and each value that no announcement states.
    """
    from model.training import align_table, read_table, write_notices

    schema = settings_with(model).load_schema()
    known = read_table(table, schema)
    if known.unused_columns:
        tell(f"{table}: columns that are no role, and are not used: {', '.join(known.unused_columns)}")
    documents = Documents(files)
    alignment = align_table(known.events, documents, schema)
    write_notices(out, alignment.notices)
    for shortfall in alignment.shortfalls:
        outcome = "aligned in part" if shortfall.aligned else "not aligned"
        print(printable(f"{table}:{shortfall.line}: {outcome}: {shortfall.cause}"))
    aligned = len(known.events) - sum(not shortfall.aligned for shortfall in alignment.shortfalls)
    print(
        f"aligned {aligned} of {len(known.events)} rows with {len(alignment.notices)} of {len(documents)} announcements"
    )
    if documents.skipped or not aligned:
        raise typer.Exit(1)
