"""Settings from plain tables, as recipes and keyword arguments give them."""

import dataclasses
import math
import os
import re
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ...base.limits import MAX_POINTS
from ...errors import TerrainError, naming
from ...pictures.images.color import srgb_to_linear
from ...pictures.images.source import ImageSource
from .schema import AUTO, Checked, Setting, settings_of, suggestion

Model = TypeVar("Model", bound=Checked)
FindImage = Callable[[str], ImageSource]
# The largest number that Blender's properties hold.
_LARGEST = 2**31 - 1


def _as_given(text: str) -> ImageSource:
    return ImageSource(Path(text))


def updated(model: Model, table: Mapping[str, Any], find_image: FindImage = _as_given) -> Model:
    """`model` with the table's values in place of its own. Giving a part of a rule switches that part on."""
    declared = {field.name: (field.default, setting) for field, setting in settings_of(model)}
    changes: dict[str, Any] = {}
    if "more_rules" in declared and isinstance(rules := table.get("rule"), list | tuple):
        # A list is all of the layer's rules, as [[layer.rule]] gives it.
        if "more_rules" in table:
            raise TerrainError("rule is a list already; put more_rules into it")
        first, *rest = _as_items("rule", rules or [None], type(declared["rule"][0]), find_image)
        changes = {"rule": first, "more_rules": tuple(rest)}
        table = {key: value for key, value in table.items() if key != "rule"}
    for key, value in table.items():
        if key not in declared:
            raise TerrainError(f"unknown key {key!r}; {suggestion(key, declared)}")
        default, setting = declared[key]
        if isinstance(default, Checked):
            changes[key] = _updated_part(key, getattr(model, key), value, find_image)
        elif setting.items:
            changes[key] = _as_items(key, value, setting.items, find_image)
        elif setting.unit == "points":
            changes[key] = _as_points(key, value)
        elif setting.points_at:
            changes[key] = "" if value is None else as_scalar(key, getattr(value, "name", value), str)
        elif default is None:
            changes[key] = None if value is None else find_image(as_path_text(key, value))
        elif setting.takes_auto:
            changes[key] = _as_number_or_auto(key, value, setting)
        elif isinstance(default, tuple):
            changes[key] = _as_tuple(key, value, default, setting)
        else:
            changes[key] = as_scalar(key, value, type(default), setting.choices)
    return dataclasses.replace(model, **changes)


def _updated_part(key: str, part: Model, value: Any, find_image: FindImage) -> Model:
    if value is None:
        return type(part)()
    if not isinstance(value, Mapping):
        keys = ", ".join(field.name for field, _ in settings_of(part))
        raise TerrainError(f"{key} must be a table with any of the keys {keys}, not {value!r}")
    with naming(key):
        return updated(part, {"enabled": True, **value}, find_image)


def _as_items(key: str, values: Any, model: type, find_image: FindImage) -> tuple[Any, ...]:
    if not isinstance(values, list | tuple):
        raise TerrainError(f"{key} must be a list of tables, not {values!r}")
    return tuple(_updated_part(key, model(), value, find_image) for value in values)


def _as_points(key: str, value: Any) -> tuple[tuple[float, ...], ...]:
    """Return each point as X, Y and a radius, which is 1 unless given."""
    listed = value.tolist() if isinstance(value, np.ndarray) else value
    if not isinstance(listed, list | tuple) or not 0 < len(listed) <= MAX_POINTS:
        raise TerrainError(f"{key} must be a list of 1 to {MAX_POINTS} points, such as [[-40, 0], [40, 10]]")
    points = []
    for point in listed:
        if not isinstance(point, list | tuple) or len(point) not in (2, 3):
            raise TerrainError(f"each of the {key} must be [x, y] or [x, y, radius], not {point!r}")
        points.append(as_numbers(key, [*point, 1][:3], float, 3))
        if not all(map(math.isfinite, point)) or points[-1][2] < 0:
            raise TerrainError(f"{key} must have finite numbers and no negative radius, not {point!r}")
    return tuple(points)


def as_path_text(key: str, value: Any) -> str:
    if not isinstance(value, str | os.PathLike) or not os.fspath(value) or "\0" in os.fspath(value):
        raise TerrainError(f"{key} must be the path of a picture, not {value!r}")
    return os.fspath(value)


def as_scalar(key: str, value: Any, kind: type, choices: tuple[str, ...] = ()) -> Any:
    accepted: Any
    accepted, wanted = {
        bool: (bool, "true or false"),
        int: (Integral, "a whole number"),
        float: (Real, "a number"),
        str: (str, "text in quotes"),
    }[kind]
    if kind is int and isinstance(value, float) and value.is_integer():
        value = int(value)
    if not isinstance(value, accepted) or (isinstance(value, bool) and kind is not bool):
        raise TerrainError(f"{key} must be {wanted}, not {value!r}")
    if kind in (int, float) and _LARGEST < abs(value) < math.inf:
        raise TerrainError(f"{key} must be between -{_LARGEST} and {_LARGEST}")
    return value.lower() if choices else kind(value)


def _as_number_or_auto(key: str, value: Any, setting: Setting) -> int:
    if isinstance(value, str):
        if value.lower() != "auto":
            raise TerrainError(f'{key} must be a whole number or "auto", not {value!r}')
        return AUTO
    number: int = as_scalar(key, value, int)
    if number == AUTO:
        raise TerrainError(f"{key} must be at least {setting.low:g}, not {number}")
    return number


def as_numbers(key: str, value: Any, kind: type, count: int) -> tuple[Any, ...]:
    """A list of `count` numbers. One number stands for all of them."""
    values = [value] * count if isinstance(value, Real) else value
    if not isinstance(values, list | tuple) or len(values) != count:
        raise TerrainError(f"{key} must be a list of {count} numbers, not {value!r}")
    return tuple(as_scalar(key, item, kind) for item in values)


def _as_tuple(key: str, value: Any, default: tuple[Any, ...], setting: Setting) -> tuple[Any, ...]:
    if setting.choices:
        values = value if isinstance(value, list | tuple) else [value]
        return tuple(dict.fromkeys(as_scalar(key, item, str, setting.choices) for item in values))
    if setting.unit == "color":
        value = _hex_color(key, value) if isinstance(value, str) else value
        if isinstance(value, list | tuple) and len(value) == 3:
            value = [*value, 1.0][: len(default)]
    return as_numbers(key, value, type(default[0]), len(default))


def _hex_color(key: str, text: str) -> list[float]:
    match = re.fullmatch(r"#?([0-9a-fA-F]{3}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8})", text.strip())
    if not match:
        raise TerrainError(f'{key} must be an sRGB colour such as "#8c4d4d" or a list of linear values, not {text!r}')
    digits = match[1] if len(match[1]) > 3 else "".join(digit * 2 for digit in match[1])
    channels = np.array(list(bytes.fromhex(digits)), np.float32) / 255
    channels[:3] = srgb_to_linear(channels[:3])
    # Six digits survive Blender's 32-bit floats, so a recipe and its .blend export alike.
    return [round(float(channel), 6) for channel in channels]
