"""Labelled files may call a type or role by its name, its Chinese name or an alias, in any case or width."""

from collections.abc import Mapping

from model.schema import EventType, Role, Schema
from model.text.folding import fold


def type_named(written: str, schema: Schema) -> str | None:
    return _find(written, schema.types)


def role_named(written: str, event_type: str, schema: Schema) -> str | None:
    """Among the type's own roles, since two types' roles may share a Chinese name."""
    return _find(written, {name: schema.roles[name] for name in schema.types[event_type].roles})


def _find(written: str, declared: Mapping[str, EventType | Role]) -> str | None:
    if written in declared:
        return written
    wanted = fold(written)
    return next(
        (name for name, own in declared.items() if wanted in map(fold, (name, own.chinese, *own.aliases))), None
    )
