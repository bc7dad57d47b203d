"""A halt or a stop in a few words, for the report."""

from datetime import date

from monitor.review.reconciling.listed import Halt
from monitor.review.reconciling.stops import Stop


def days_in_words(first: date, last: date) -> str:
    return f"on {first}" if first == last else f"{first} to {last}"


def halt_in_words(halt: Halt, resumed: date | None, is_start_known: bool) -> str:
    if resumed:
        return f"halted {'from' if is_start_known else 'by'} {halt.first}, resumed {resumed}"
    if is_start_known:
        return f"halted from {halt.first}" + (f", still on {halt.through}" if halt.through > halt.first else "")
    return f"halted {days_in_words(halt.first, halt.through)}"


def stop_in_words(stop: Stop, day: date) -> str:
    end = f", resumed {stop.resumed}" if stop.resumption_id or stop.ends_by_itself else ""
    return f"{'unconfirmed' if stop.has_lapsed_by(day) and stop.covers(day) else stop.status} from {stop.first}{end}"
