"""Names that follow from content."""

import hashlib
import json
from pathlib import Path

import xxhash


def digest(*parts: object) -> str:
    """32 hex digits that depend on the parts alone, in any process. Parts are JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def file_digest(path: Path) -> str:
    """Quick enough to read gigabytes at every run, so that no timestamp has to be trusted."""
    state = xxhash.xxh3_128()
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            state.update(chunk)
    return state.hexdigest()
