from datetime import date

import typer


def parse_day(written: str) -> date:
    """An option's date, in any of the ways in which feeds write one."""
    from monitor.announcements.published import parse_published

    try:
        moment = parse_published(written)
    except ValueError:
        raise typer.BadParameter("expected a date such as 2026-04-03") from None
    return date(moment.year, moment.month, moment.day)
