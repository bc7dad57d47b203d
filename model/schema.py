"""The event types and roles that a model knows. A schema travels with a model's weights."""

import re
import tomllib
from enum import StrEnum
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from model.events import SecurityKind

DEFAULT_MODEL = Path(__file__).parent / "weights"
SCHEMA_FILE = "schema.toml"
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,62}")
"""A type's name ends a topic's name."""


@cache
def built_in() -> dict[str, Any]:
    """The default model's schema, as its file has it."""
    return tomllib.loads((DEFAULT_MODEL / SCHEMA_FILE).read_text(encoding="utf-8"))


def market_types() -> frozenset[str]:
    """The built-in types beyond DLEMC's eleven. Many labelled files, and some models, do not have them."""
    return frozenset(built_in()["groups"]["market"])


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


_USUAL_CLASS = {"name": "ORG", "exchange": "ORG", "code": "FIN", "number": "NUM"}


class Role(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    chinese: str = Field(min_length=1)
    entity: EntityClass
    kind: ValueKind
    units: tuple[str, ...] = ()
    """For a number, the units in which it has a value; any, where none is listed."""
    multiple: bool = False
    """Whether one event may give it several values."""
    aliases: tuple[str, ...] = ()
    """What labelled files may call it, besides its own two names."""

    @model_validator(mode="before")
    @classmethod
    def _class_follows_kind(cls, given: Any) -> Any:
        return {"entity": _USUAL_CLASS.get(str(given.get("kind")), "TIM")} | given if isinstance(given, dict) else given


class EventType(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    chinese: str = Field(min_length=1)
    roles: tuple[str, ...]
    anchors: tuple[str, ...] = ()
    """The roles that tell two events of this type apart, the surest first. Without any, a notice has at most one."""
    aliases: tuple[str, ...] = ()
    words: tuple[Annotated[str, Field(pattern=r"\S")], ...] = ()
    """What else notices call it. They decide no event, but the screen drops no text that has one."""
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
            if not event_type.roles:
                raise ValueError(f"type {name} has no roles")
            if unknown := set(event_type.anchors) - set(event_type.roles):
                raise ValueError(f"type {name} has anchors that are not its roles: {', '.join(sorted(unknown))}")
            if several := [role for role in event_type.anchors if self.roles[role].multiple]:
                raise ValueError(f"type {name} has an anchor that holds several values: {several[0]}")
        for name, members in self.groups.items():
            if unknown := set(members) - set(self.types):
                raise ValueError(f"group {name} has undeclared types: {', '.join(sorted(unknown))}")
        return self

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if not self.types:
            raise ValueError("there is no event type")
        for name in (*self.roles, *self.types):
            if not _NAME.fullmatch(name):
                raise ValueError(f"the name {name!r} must be up to 63 Latin letters, digits and _, a letter first")
        if taken := self.types.keys() & {"all", *self.groups}:
            raise ValueError(f"{min(taken)} names a group, so it cannot name a type")
        for name, role in self.roles.items():
            if (usual := built_in()["roles"].get(name)) and (role.kind != usual["kind"] or role.multiple):
                raise ValueError(f"the role {name} has an SQL column that holds one {usual['kind']}: rename yours")
        return self

    @cached_property
    def watched(self) -> frozenset[str]:
        """What is alerted unless a setting says otherwise: the groups' types, and every type of a user's own."""
        only_stored = built_in()["types"].keys() - set().union(*built_in()["groups"].values())
        return frozenset(self.types.keys() - only_stored).union(*self.groups.values())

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
