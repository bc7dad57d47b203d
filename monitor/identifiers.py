import hashlib
import json
from uuid import UUID


def digest(*parts: str | int | None) -> UUID:
    """A 128-bit hash of `parts`. Stored keys and alert ids are made with it, so it must never change."""
    return UUID(bytes=hashlib.sha256(json.dumps(parts).encode()).digest()[:16])
