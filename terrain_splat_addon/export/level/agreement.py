"""The settings that a level's members must share for their exports to meet."""

import dataclasses
from collections.abc import Sequence

from ...errors import TerrainError
from ...terrain.model.export_settings import ExportSettings
from ...terrain.model.spec import TerrainSpec

# They change nothing that is drawn.
_FREE = {
    "max_fetches",
    "max_memory",
    "max_download",
    "max_total_memory",
    "max_lost",
    "max_plant_triangles",
    "max_plant_draw_calls",
    "id_map",
    "density_maps",
    "classic",
    "unreal",
    "keep_unused",
}
SHARED_SETTINGS = tuple(field.name for field in dataclasses.fields(ExportSettings) if field.name not in _FREE)


def check_settings(spec: TerrainSpec, other: TerrainSpec) -> None:
    for name in SHARED_SETTINGS:
        if (ours := getattr(spec.export, name)) != (theirs := getattr(other.export, name)):
            raise TerrainError(
                f"{name} is {ours} on {spec.name!r} and {theirs} on {other.name!r}, so their exports would not meet; "
                "give them the same export settings"
            )
    if spec.shading != other.shading:
        raise TerrainError(f"{spec.name!r} and {other.name!r} differ in their shading; link both to one library")
    if spec.light != other.light:
        raise TerrainError(f"{spec.name!r} and {other.name!r} differ in their light; set it again on one of them")


def check_layers(spec: TerrainSpec, other: TerrainSpec, ids: Sequence[int]) -> None:
    """`ids` are the other's layers near the border."""
    ours = {layer.id: layer.name for layer in spec.layers}
    for layer in other.layers:
        if layer.id in ids and ours.get(layer.id) != layer.name:
            raise TerrainError(
                f"the layer {layer.name!r} of {other.name!r} lies near {spec.name!r}, which does not share it; "
                "add it to the level's library"
            )
