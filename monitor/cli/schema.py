import json
from enum import StrEnum
from typing import Annotated

import typer


class Subject(StrEnum):
    ANNOUNCEMENT = "announcement"
    ALERT = "alert"


def schema(
    subject: Annotated[Subject | None, typer.Argument(help="Without it, one schema has both under $defs.")] = None,
) -> None:
    """Print JSON Schema for announcements and alerts, with your feed_fields and your model's types and roles."""
    from monitor.settings import Settings
    from monitor.tools.json_schemas import DIALECT, alert_schema, announcement_schema

    settings = Settings.load()
    schemas = {
        Subject.ANNOUNCEMENT: announcement_schema(settings.feed_fields),
        Subject.ALERT: alert_schema(settings.load_schema()),
    }
    both = {"$defs": schemas, "anyOf": [{"$ref": f"#/$defs/{name}"} for name in schemas]}
    print(json.dumps({"$schema": DIALECT, **(schemas[subject] if subject else both)}, ensure_ascii=False, indent=2))
