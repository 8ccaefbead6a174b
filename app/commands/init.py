"""ontomine init"""

from pathlib import Path
from typing import Annotated

from ontomine.workspace.result import Result


def init(
    folder: Annotated[Path | str, "The folder for the new project."],
    *,
    from_: Annotated[Path | str, "A table or basket file, or a folder or glob of them."],
    offers: Annotated[str | list[str] | None, "The columns of offers, between commas."] = None,
    id: Annotated[str | None, "The column of ids."] = None,
    namespace: Annotated[str | None, "The start of the new terms' IRIs."] = None,
    separator: Annotated[str | None, "What is between cells, if it is not found."] = None,
    encoding: Annotated[str | None, "That of the text, if it is not UTF-8."] = None,
    sheet: Annotated[str | None, "The sheet of a workbook."] = None,
    decimal: Annotated[str | None, "The decimal mark, where 1.234 could be either."] = None,
    date_order: Annotated[str | None, "dmy or mdy, where 01/02/2024 could be either."] = None,
) -> Result:
    """Draft an ontology, shapes and a project file from a table."""
    from ontomine.cases.drafting import draft_project
    from ontomine.cases.settings import FormatSettings

    format = FormatSettings().override(
        separator=separator, encoding=encoding, sheet=sheet, decimal=decimal, date_order=date_order
    )
    names = offers.split(",") if isinstance(offers, str) else offers or []
    columns = [name.strip() for name in names if name.strip()]
    return Result(summary=draft_project(Path(folder), from_, format, id, columns, namespace))
