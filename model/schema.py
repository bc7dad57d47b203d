"""The event types and roles that a model knows. A schema travels with a model's weights."""

import tomllib
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, model_validator

from model.events import SecurityKind

DEFAULT_MODEL = Path(__file__).parent / "weights"
SCHEMA_FILE = "schema.toml"


class EntityClass(StrEnum):
    """What the tagger marks. Spans of different classes may nest, as an issuer does in a bond's full name."""

    ORG = "ORG"
    FIN = "FIN"
    TIM = "TIM"
    NUM = "NUM"


class ValueKind(StrEnum):
    """How a span becomes a typed value."""

    NAME = "name"
    CODE = "code"
    EXCHANGE = "exchange"
    DATE = "date"
    TIME = "time"
    DATETIME = "datetime"
    DURATION = "duration"
    PERIOD = "period"
    NUMBER = "number"


class Role(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    chinese: str
    entity: EntityClass
    kind: ValueKind
    units: tuple[str, ...] = ()
    """For a number, the units in which it has a value; any, where none is listed."""


class EventType(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    chinese: str
    roles: tuple[str, ...]
    anchors: tuple[str, ...]
    """The roles that tell two events of this type apart, the surest first."""
    concerns: SecurityKind | None = None
    """The one kind of security that has such events, if there is one."""
    intraday: bool = False
    """Whether it can happen within a trading day, and so on the day of publication where it states no date."""


class Schema(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    roles: dict[str, Role]
    types: dict[str, EventType]
    groups: dict[str, tuple[str, ...]] = {}

    @classmethod
    def load(cls, folder: str | Path | None = None) -> Self:
        """The schema of the model in `folder`, or of the default model. Does not load the network."""
        with (Path(folder or DEFAULT_MODEL) / SCHEMA_FILE).open("rb") as file:
            return cls.model_validate(tomllib.load(file))

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        for name, event_type in self.types.items():
            if unknown := set(event_type.roles) - set(self.roles):
                raise ValueError(f"type {name} has undeclared roles: {', '.join(sorted(unknown))}")
            if unknown := set(event_type.anchors) - set(event_type.roles):
                raise ValueError(f"type {name} has anchors that are not its roles: {', '.join(sorted(unknown))}")
        for name, members in self.groups.items():
            if unknown := set(members) - set(self.types):
                raise ValueError(f"group {name} has undeclared types: {', '.join(sorted(unknown))}")
        return self

    @cached_property
    def type_names(self) -> list[str]:
        return list(self.types)

    @cached_property
    def role_names(self) -> list[str]:
        return list(self.roles)

    def resolve(self, name: str) -> tuple[str, ...]:
        """The types that a group's name, or a type's English or Chinese name, stands for."""
        if name in self.groups:
            return self.groups[name]
        for english, event_type in self.types.items():
            if name in (english, event_type.chinese):
                return (english,)
        raise ValueError(f"unknown event type {name!r}; known: {', '.join([*self.groups, *self.types])}")
