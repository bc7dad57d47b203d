import hashlib
import json
from json.encoder import encode_basestring_ascii
from uuid import UUID


def digest(*parts: str | int | None) -> UUID:
    """A 128-bit hash of `parts`. Stored keys and alert ids are made with it, so it must never change."""
    return UUID(int=int.from_bytes(_hash(parts)))


def hex_digest(*parts: str | int | None) -> str:
    return _hash(parts).hex()


def _hash(parts: tuple[str | int | None, ...]) -> bytes:
    # What `json.dumps(parts)` gives. That builds an encoder for each call, which takes longer than the hash.
    items = [encode_basestring_ascii(part) if isinstance(part, str) else _scalar(part) for part in parts]
    return hashlib.sha256(f"[{', '.join(items)}]".encode()).digest()[:16]


def _scalar(part: int | None) -> str:
    return "null" if part is None else str(part) if type(part) is int else json.dumps(part)
