"""A user's schema file, which may lean on the built-in roles and add to a trained model's types."""

import tomllib
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from model.errors import DataError
from model.schema import EventType, Role, Schema
from model.training.data import read_text
from model.training.files import causes


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    roles: dict[str, Role] = {}
    types: dict[str, EventType]
    groups: dict[str, tuple[str, ...]] = {}


def read_schema(path: Path, base: Schema | None = None) -> Schema:
    """The types and roles of `base` keep their places, which are those of its network's outputs."""
    try:
        own = _File.model_validate(tomllib.loads(read_text(path)))
        used = {role for event_type in own.types.values() for role in event_type.roles}
        borrowed = {name: role for name, role in Schema.load().roles.items() if name in used}
        if base is None:
            return Schema(roles=borrowed | own.roles, types=own.types, groups=own.groups)
        roles = base.roles | borrowed | own.roles
        return Schema(roles=roles, types=base.types | own.types, groups=base.groups | own.groups)
    except DataError:
        raise
    except ValueError as error:
        raise DataError("\n".join(f"{path}: {cause}" for cause in causes(error))) from error
