"""Settings that one export takes in place of the stored ones, as flags and keyword arguments give them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from .export_settings import ExportSettings
from .layer import Layer
from .light import Light
from .schema import settings_of
from .shading import Shading
from .spec import Rect, TerrainSpec
from .tables import updated

_OF_SHADING = "anti_tiling", "cliffs", "transition", "distant_detail"
_OF_LIGHT = ("occlusion",)
OVERRIDES = [
    *settings_of(ExportSettings),
    *(each for each in settings_of(Shading) if each[0].name in _OF_SHADING),
    *(each for each in settings_of(Light) if each[0].name in _OF_LIGHT),
]


def overridden(spec: TerrainSpec, overrides: Mapping[str, Any]) -> TerrainSpec:
    rest = dict(overrides)
    shading = updated(spec.shading, {key: rest.pop(key) for key in _OF_SHADING if key in rest})
    light = updated(spec.light, {key: rest.pop(key) for key in _OF_LIGHT if key in rest})
    export = updated(spec.export, rest)
    if export.engine == "three" and export.targets == ExportSettings.targets:
        # A page is opened on desktops too, and most of their GPUs read no ASTC.
        export = replace(export, targets=(*export.targets, "desktop"))
    return replace(spec, export=export, shading=shading, light=light)


def checked_overrides(overrides: Mapping[str, Any]) -> ExportSettings:
    """Check them without a terrain, and return the export settings that they make of the defaults."""
    return overridden(TerrainSpec("", Rect(0, 0, 1, 1), (Layer(0),)), overrides).export
