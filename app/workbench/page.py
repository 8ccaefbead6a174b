"""The page as one file: styles, scripts and content, under a policy that allows nothing else."""

import base64
import hashlib
import json
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any

_HERE = Path(__file__).parent
_SCRIPTS = ("dom", "table", "overview", "plot", "rule", "rules", "matrix", "analysis")
_SERVED_SCRIPTS = ("subscriber", "sparql")


def page(content: Mapping[str, Any]) -> str:
    """If the content has `served`, the page may ask the server that it came from."""
    served = "served" in content
    names = (*_SCRIPTS, *(_SERVED_SCRIPTS if served else ()), "main")
    own = '"use strict";\n' + "\n".join(_read(f"static/{name}.js") for name in names)
    scripts = [_read("yasqe/yasqe.min.js"), own] if served else [own]
    style = (_read("yasqe/yasqe.min.css") if served else "") + _read("static/page.css")
    policy = (
        f"default-src 'none'; script-src {' '.join(map(_hash, scripts))}; "
        f"style-src {_hash(style)}; img-src data:; base-uri 'none'; form-action 'none'"
    ) + ("; connect-src 'self'" if served else "")
    # With no < in it, no label can end the element or start a comment.
    data = json.dumps(content, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(content["title"])} · ontomine</title>
<link rel="icon" href="data:,">
<style>{style}</style>
</head>
<body>
<noscript>This page needs JavaScript.</noscript>
<script type="application/json" id="content">{data}</script>
{"".join(f"<script>{script}</script>" for script in scripts)}
</body>
</html>
"""


def _read(name: str) -> str:
    return (_HERE / name).read_text("utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
