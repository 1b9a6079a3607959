"""A terrain with an export's settings on it, checked before any slow work."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

from ..base.limits import MAX_HEIGHTS
from ..errors import TerrainError, naming
from ..pictures.images.resample import resample_texels
from ..terrain.macro import with_macro_in_tint
from ..terrain.model.overrides import overridden
from ..terrain.plants.drawable import drawable
from ..terrain.snapshot import TerrainSnapshot
from ..terrain.weights.resample import resampled
from .geometry.budget import with_settled_budget
from .geometry.grid import shipped_shape
from .layers.layer_set import shipped_spec
from .report.budgets import check_estimate
from .tiles.cutting import Tiling

_MAX_COLOR_MAP_PIXELS = 8192 * 8192


def prepared(snapshot: TerrainSnapshot, overrides: Mapping[str, Any]) -> TerrainSnapshot:
    """Return the terrain with `overrides` on its export settings, checked and fitted to its tiles."""
    with naming(f"terrain {snapshot.spec.name!r}"):
        snapshot.spec.check_stages()
        if not snapshot.scale.all():
            raise TerrainError("its scale is zero along an axis")
        snapshot = dataclasses.replace(snapshot, spec=overridden(snapshot.spec, overrides))
        _check_total_sizes(snapshot)
        snapshot = with_macro_in_tint(snapshot)
        snapshot = dataclasses.replace(snapshot, plants=drawable(snapshot.plants, snapshot.placement))
        snapshot = with_settled_budget(fitted_to_tiles(snapshot))
    check_estimate(snapshot.spec, snapshot.weights.shape, shipped_spec(snapshot).layers)
    return snapshot


def _check_total_sizes(snapshot: TerrainSnapshot) -> None:
    """Refuse settings that are each within their range, but too large together."""
    settings = snapshot.spec.export
    tiles = f"{settings.tiles[0]} x {settings.tiles[1]} tiles"
    count = math.prod(settings.tiles)
    if count * settings.color_map**2 > _MAX_COLOR_MAP_PIXELS:
        raise TerrainError("the tiles' colour maps together exceed 8192 x 8192 pixels; lower color_map")
    rows, columns = shipped_shape(snapshot)
    if settings.heightmap_side and rows * columns > MAX_HEIGHTS:
        raise TerrainError(
            f"{tiles} with a heightmap_side of {settings.heightmap_side} make {columns} x {rows} heights, and the "
            f"limit is {math.isqrt(MAX_HEIGHTS)} x {math.isqrt(MAX_HEIGHTS)}; lower heightmap_side or tiles"
        )


def fitted_to_tiles(snapshot: TerrainSnapshot) -> TerrainSnapshot:
    """Return the terrain with weights and heights at sizes that cut evenly into its tiles."""
    settings = snapshot.spec.export
    weights = snapshot.weights
    heights = snapshot.heightmap
    tiling = Tiling(*settings.tiles)
    notes = list(snapshot.notes)
    for kind, shape in ("control maps", weights.shape), ("heightmap", heights.shape):
        if (fitted := tiling.fitted(shape)) != shape:
            notes.append(f"{kind}: {shape[1]} x {shape[0]} became {fitted[1]} x {fitted[0]}, to cut into equal tiles")
    return dataclasses.replace(
        snapshot,
        weights=resampled(weights, tiling.fitted(weights.shape)),
        heightmap=resample_texels(heights, tiling.fitted(heights.shape)),
        notes=tuple(notes),
    )
