"""Labelled files may call a type or role by its name, its Chinese name or an alias."""

from model.schema import Schema


def type_named(written: str, schema: Schema) -> str | None:
    named = (name for name, own in schema.types.items() if written.strip() in (name, own.chinese, *own.aliases))
    return next(named, None)


def role_named(written: str, event_type: str, schema: Schema) -> str | None:
    """Among the type's own roles, since two types' roles may share a Chinese name."""
    roles = ((name, schema.roles[name]) for name in schema.types[event_type].roles)
    return next((name for name, own in roles if written.strip() in (name, own.chinese, *own.aliases)), None)
