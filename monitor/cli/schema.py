import json
from enum import StrEnum
from typing import Annotated

import typer


class Subject(StrEnum):
    ANNOUNCEMENT = "announcement"
    ALERT = "alert"
    BRIEFING = "briefing"


def schema(
    subject: Annotated[Subject | None, typer.Argument(help="Without it, one schema has them all under $defs.")] = None,
) -> None:
    """Print JSON Schema for announcements, alerts and briefings, with your feed_fields and your model's types."""
    from monitor.settings import Settings
    from monitor.tools.json_schemas import DIALECT, alert_schema, announcement_schema, briefing_schema

    settings = Settings.load()
    schemas = {
        Subject.ANNOUNCEMENT: announcement_schema(settings.feed_fields),
        Subject.ALERT: alert_schema(settings.load_schema()),
        Subject.BRIEFING: briefing_schema(),
    }
    together = {"$defs": schemas, "anyOf": [{"$ref": f"#/$defs/{name}"} for name in schemas]}
    print(json.dumps({"$schema": DIALECT, **(schemas[subject] if subject else together)}, ensure_ascii=False, indent=2))
