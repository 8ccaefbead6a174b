"""Options that several commands share.

An option is `Annotated[type, "help"]`, with any other spelling, such as "-k", after the help.
"""

from pathlib import Path
from typing import Annotated

MinSupport = Annotated[float | None, "The least support, as a share from 0 to 1."]
MinCount = Annotated[int | None, "The least support as a count, in place of --min-support."]
FinerBands = Annotated[
    bool | None, "Try finer bands than the ontology's for scoring [on small data]."
]
ContextQuery = Annotated[
    str | Path | None, "A SPARQL query, or its file, that chooses subscribers and attributes."
]
ContextFile = Annotated[
    Path | str | None, "A basket or .cxt file to work on, in place of a project."
]
