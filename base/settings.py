"""Typed settings that refuse unknown keys, and thresholds in exact arithmetic."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from ontomine.base.errors import InputError, suggest

Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1)]


class Settings(BaseModel):
    """A section of the project file, or the options of a command."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, populate_by_name=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given if isinstance(given, Mapping) else ():
            if key not in known and key not in cls.model_fields:
                remedy = suggest(str(key), known) or f" The keys here are {', '.join(known)}."
                raise ValueError(f"The key '{key}' is unknown.{remedy}")
        return given

    @classmethod
    def parse(cls, given: Mapping[str, Any], place: object = None) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            key = ".".join(map(str, first["loc"]))
            message = first["msg"].removeprefix("Value error, ").rstrip(".")
            if first["type"] == "missing":
                message = "This key is required. Add it"
            elif first["type"] in ("model_type", "dict_type"):
                message = f"Write a table, as in {{ key = value }}, not {first['input']!r}"
            elif first["type"] != "value_error":
                message += f", not {first['input']!r}"
            end = "" if message.endswith("?") else "."
            raise InputError(f"{key}{': ' if key else ''}{message}{end}", place) from None

    def override(self, **options: Any) -> Self:
        """These settings with the options that were given, None standing for "not given"."""
        given = {key: value for key, value in options.items() if value is not None}
        return self.parse({key: getattr(self, key) for key in self.model_fields_set} | given)


class Support(Settings):
    """A least support, as a share or as a count. A subclass may change the default share."""

    min_support: Share = 0.001
    min_count: Count | None = None

    @model_validator(mode="after")
    def _one_threshold(self) -> Self:
        if self.min_count is not None and "min_support" in self.model_fields_set:
            raise ValueError("Give min_support or min_count, not both.")
        return self

    def override(self, **options: Any) -> Self:
        thresholds = {"min_support", "min_count"}
        if all(options.get(key) is None for key in thresholds):
            return super().override(**options)
        rest = self.parse({key: getattr(self, key) for key in self.model_fields_set - thresholds})
        return Settings.override(rest, **options)

    def least_count(self, total: int) -> int:
        """The fewest rows out of `total` that reach the threshold."""
        return self.min_count or math.ceil(exact(self.min_support) * total)


def exact(share: float) -> Fraction:
    """The number as it was written: 0.28 is 7/25, though its float is a little more."""
    return Fraction(repr(float(share)))
