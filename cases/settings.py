"""The [subscribers] and [[catalogue]] sections."""

import codecs
import typing
from typing import Annotated, Self

from pydantic import Field, field_validator, model_validator

from ontomine.base.settings import Count, Settings

Character = Annotated[str, Field(min_length=1, max_length=1)]


class FormatSettings(Settings):
    """How a table was saved. Each key is needed only where the file itself does not tell."""

    separator: Character | None = None
    encoding: str = "utf-8"
    sheet: str | None = None
    header_line: Count | None = None
    list_separator: str = "|"  # "" never splits a cell
    decimal: typing.Literal[".", ","] | None = None
    date_order: typing.Literal["dmy", "mdy"] | None = None
    missing: tuple[str, ...] = ()  # cells that stand for a blank

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            "".encode(name)  # also refuses codecs that are not for text
            return codecs.lookup(name).name
        except LookupError:
            raise ValueError(f"'{name}' is no encoding. Try cp1252 or utf-16.") from None


class ColumnSettings(Settings):
    """What a column means, where its name does not tell."""

    property: str | None = None
    class_: str | None = Field(default=None, alias="class")  # of the rows that say yes
    offer: str | None = None  # held by the rows that say yes
    values: dict[str, str] = Field(default_factory=dict)  # cell → term or value; "" for nothing
    list_separator: str | None = None  # in place of the table's
    ignore: bool = False

    @model_validator(mode="after")
    def _one_meaning(self) -> Self:
        if self.class_ and (self.property or self.offer):
            raise ValueError("Give class alone, without property or offer.")
        return self


class TableSettings(FormatSettings):
    """A table and what its columns mean."""

    source: str | None = None
    id: str | None = None  # by default, the column "id" or else the row's number
    columns: dict[str, ColumnSettings] = Field(default_factory=dict)


class SubscriberSettings(TableSettings):
    """The [subscribers] section."""

    class_: str = Field(alias="class")
    iri: str | None = None  # a template, such as ":customer-{id}"
    # A long table has any number of rows a subscriber. A basket file has a line of names each.
    layout: typing.Literal["wide", "long", "basket"] | None = None
    join: tuple[TableSettings, ...] = ()  # more tables, with any number of rows a subscriber


class CatalogueSettings(TableSettings):
    """A [[catalogue]] section: a table with a row an offer."""

    source: str
    class_: str | None = Field(default=None, alias="class")  # of every row
    iri: str | None = None
