"""One `[briefings.NAME]` table of the settings. docs/status.md explains each key."""

import re
from datetime import datetime, time, timedelta
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, field_validator

from model import BEIJING, TradingCalendar
from monitor.settings.rules import WatchlistSetting, take_one_as_a_list

_CLOCK = re.compile(r"([01]?\d|2[0-3])[:：]([0-5]\d)(?::00)?")


class BriefingSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    at: frozenset[time] = Field(min_length=1)
    receivers: Annotated[tuple[str, ...], BeforeValidator(take_one_as_a_list), Field(min_length=1)]
    watchlist: WatchlistSetting = None
    late_minutes: float = Field(60, ge=1, le=720)

    @property
    def lateness(self) -> timedelta:
        return timedelta(minutes=self.late_minutes)

    def due_at(self, now: datetime, calendar: TradingCalendar) -> datetime | None:
        """The latest of its times that has come, unless that is too long ago. Earlier ones are never made up for."""
        today = now.astimezone(BEIJING).date()
        days = [day for day in (today - timedelta(1), today) if calendar.is_open(day)]
        moments = (datetime.combine(day, clock, BEIJING) for day in days for clock in self.at)
        return max((moment for moment in moments if moment <= now < moment + self.lateness), default=None)

    @field_validator("at", mode="before")
    @classmethod
    def _read_times(cls, value: object) -> list[time]:
        """Strictly, since pydantic would take 845 for seconds after midnight."""
        listed = take_one_as_a_list(value)
        clocks = [_CLOCK.fullmatch(str(one)) for one in (listed if isinstance(listed, list) else [listed])]
        if not all(clocks):
            raise ValueError('expected times of day in Beijing, such as ["08:45", "12:45"]')
        return [time(int(clock[1]), int(clock[2])) for clock in clocks if clock]


def _check_names(briefings: dict[str, BriefingSettings]) -> dict[str, BriefingSettings]:
    if not all(re.fullmatch(r"[\w-]{1,64}", name) for name in briefings):
        raise ValueError("a briefing's name is up to 64 letters, digits, - and _")
    return briefings


Briefings = Annotated[dict[str, BriefingSettings], AfterValidator(_check_names)]


def explain_briefing_problem(place: tuple[Any, ...], kind: str, message: str) -> str:
    """`place` is where pydantic found it, below `briefings`."""
    if kind in ("dict_type", "model_type"):
        return "DLEMC_BRIEFINGS: begin each briefing with [briefings.NAME], in single brackets"
    if kind == "extra_forbidden":
        message = f"a briefing has only the keys {', '.join(BriefingSettings.model_fields)}"
    return ": ".join(filter(None, ["DLEMC_BRIEFINGS", ".".join(map(str, place[:2])), message]))
