"""Names that follow from content."""

import hashlib
import json


def digest(*parts: object) -> str:
    """32 hex digits that depend on the parts alone, in any process. Parts are JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]
