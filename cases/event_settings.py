"""The [events] section."""

from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import Field, field_validator

from ontomine.base.settings import Settings
from ontomine.cases.settings import FormatSettings

Element = Literal["instant", "day", "week", "month"]


class ContextColumns(Settings):
    """The [events.context] section: the columns that answer each of the 5W+1H questions."""

    what: tuple[str, ...] = ()
    where: tuple[str, ...] = ()
    when: tuple[str, ...] = ()
    who: tuple[str, ...] = ()
    why: tuple[str, ...] = ()
    how: tuple[str, ...] = ()

    @field_validator("*", mode="before")
    @classmethod
    def _one_or_several(cls, given: object) -> object:
        return [given] if isinstance(given, str) else given

    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for _, columns in self for column in columns))


class EventSettings(FormatSettings):
    """A table of purchases, activations or ratings, and the names of its columns."""

    source: str
    subscriber: str = "subscriber"
    item: str = "item"
    time: str | None = None
    quantity: str | None = None
    rating: str | None = None
    # Times that name no zone are in this one, and days, weeks and months begin at its midnight.
    zone: str = "UTC"
    element: Element = "instant"  # events that share one happen together in a sequence
    context: ContextColumns = Field(default_factory=ContextColumns)

    def without(self, *keys: str) -> "EventSettings":
        """So that these optional columns, and those of the context, are not read."""
        return self.model_copy(update={**dict.fromkeys(keys), "context": ContextColumns()})

    @field_validator("zone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            return name if name == "UTC" else ZoneInfo(name).key
        except (KeyError, ValueError, OSError):
            raise ValueError(f"'{name}' is no time zone. Write one like Europe/Berlin.") from None
