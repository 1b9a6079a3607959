"""Settings are declared once, here in the model; recipes, Blender properties and flags are derived from them."""

import dataclasses
import difflib
import functools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from ...errors import TerrainError

Unit = Literal["", "metres", "degrees", "factor", "color", "points"]
# What the model and a .blend hold where a user gave the word "auto" for a number.
AUTO = 0


@dataclass(frozen=True)
class Setting:
    """A setting says how one field is described to users, and which values it takes."""

    doc: str
    low: float | None = None
    high: float | None = None
    # A .blend stores a choice by its position, so new ones go at the end.
    choices: tuple[str, ...] = ()
    unit: Unit = ""
    label: str = ""
    takes_auto: bool = False
    # The model holds the name of such a thing, or "". A .blend holds the thing itself, so it can be renamed.
    points_at: Literal["", "Object", "Collection"] = ""
    # The setting is a list of this model.
    items: type | None = None
    # Otherwise a .blend keeps it in a curve object.
    stored: bool = True


def setting(default: Any, doc: str, **rest: Any) -> Any:
    """Declare a dataclass field that users can set."""
    return dataclasses.field(default=default, metadata={"setting": Setting(doc, **rest)})


def settings_of(model: Any) -> tuple[tuple[dataclasses.Field[Any], Setting], ...]:
    """Return the user-settable fields of a model class or instance."""
    return _settings_of(model if isinstance(model, type) else type(model))


@functools.cache
def _settings_of(model: Any) -> tuple[tuple[dataclasses.Field[Any], Setting], ...]:
    fields = dataclasses.fields(model)
    return tuple((field, field.metadata["setting"]) for field in fields if "setting" in field.metadata)


def suggestion(word: str, known: Iterable[str]) -> str:
    """Return the end of a message about an unknown `word`: the nearest known one, or else all of them."""
    known = list(known)
    close = difflib.get_close_matches(word.lower(), known, n=1)
    return f"did you mean {close[0]!r}?" if close else "expected one of " + ", ".join(known)


@dataclass(frozen=True)
class Checked:
    """This is a model whose settings are held to their declared ranges and choices when it is made."""

    def __post_init__(self) -> None:
        for field, declared in settings_of(self):
            value = getattr(self, field.name)
            for item in value if isinstance(value, tuple) else (value,):
                _check(field.name, item, declared)


def _check(name: str, value: Any, declared: Setting) -> None:
    if declared.takes_auto and value == AUTO:
        return
    if declared.choices and value not in declared.choices:
        raise TerrainError(f"{name} cannot be {value!r}; {suggestion(str(value), declared.choices)}")
    if isinstance(value, float) and not math.isfinite(value):
        raise TerrainError(f"{name} must be a finite number, not {value}")
    if declared.low is not None and value < declared.low:
        raise TerrainError(f"{name} must be at least {declared.low:g}, not {value:g}")
    if declared.high is not None and value > declared.high:
        raise TerrainError(f"{name} must be at most {declared.high:g}, not {value:g}")
