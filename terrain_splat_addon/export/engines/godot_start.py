"""Where the Godot demo's character starts: on flat, open ground, facing the longest view."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...pictures.images.resample import resample_texels
from ...terrain.ground.surface import Floats
from ...terrain.plants.measures import casts_shadow
from ...terrain.plants.parts import shape_of
from ...terrain.snapshot import TerrainSnapshot
from ..geometry.modelled import bare_texels

# The start is chosen among this many places along each side, and this many directions.
_PLACES = 65
_DIRECTIONS = 16
# A view ends at whatever rises more steeply than this from the eye, and counts up to this many places.
_EYE_HEIGHT = 1.7
_HORIZON = 0.1
_LONGEST_VIEW = 32
# In metres.
_CLEARANCE = 1.0


def start_of(snapshot: TerrainSnapshot) -> dict[str, Any]:
    """Return the place and the facing in terrain space, and a cost by which a level chooses among its terrains."""
    shape, rect = (_PLACES, _PLACES), snapshot.rect_in_metres
    step = np.array([rect.width, -rect.depth]) / (_PLACES - 1)
    heights = resample_texels(snapshot.heightmap, shape) * snapshot.scale[2]
    slopes = np.hypot(*np.gradient(heights, step[1], step[0])) + 100 * bare_texels(snapshot, shape)
    if snapshot.holes is not None:
        slopes += 100 * resample_texels(snapshot.holes, shape)
    roughness = sliding_window_view(np.pad(slopes, 2, "edge"), (5, 5)).mean(axis=(2, 3))
    tops = _with_plants_and_props(snapshot, heights, step)
    turns = np.linspace(0, 2 * np.pi, _DIRECTIONS, endpoint=False)
    ways = np.column_stack([np.cos(turns), np.sin(turns)])
    views = np.array([_view(heights, tops, way, step) for way in ways])
    # The camera also sees to either side.
    views = (2 * views + np.roll(views, 1, axis=0) + np.roll(views, -1, axis=0)) / 4
    off_centre = np.square(np.indices(shape) / (_PLACES - 1) - 0.5).sum(axis=0)
    costs = 2 * roughness + off_centre + 2 * (tops > heights) + 0.5 * (1 - views)
    way, row, column = np.unravel_index(costs.argmin(), costs.shape)
    return {
        "place": (np.array([rect.x_min, rect.y_max]) + step * (column, row)).round(3).tolist(),
        "facing": (ways[way] * step / np.linalg.norm(ways[way] * step)).round(3).tolist(),
        "cost": round(float(costs.min()), 3),
    }


def _with_plants_and_props(snapshot: TerrainSnapshot, heights: Floats, step: np.ndarray) -> Floats:
    """Return the heights, raised to the tops of the boxes around props and tall plants."""
    tops, rect = heights.copy(), snapshot.rect_in_metres
    to_terrain = np.linalg.inv(snapshot.placement)[:3]
    for kind in snapshot.plants:
        shape = shape_of(kind.model)
        bounds = shape.bounds
        if not len(kind.matrices) or not (kind.is_prop or casts_shadow(kind.shipping, *shape.mesh, kind.matrices)):
            continue
        matrices = to_terrain[:, :3] @ kind.matrices
        centres = matrices @ np.append(bounds.mean(axis=0), 1) + to_terrain[:, 3]
        halves = np.abs(matrices[:, :, :3]) @ np.ptp(bounds, axis=0) / 2
        places = (centres[:, :2] - (rect.x_min, rect.y_max)) / step
        reaches = (halves[:, :2] + _CLEARANCE) / np.abs(step)
        firsts = np.ceil(places - reaches).clip(0, _PLACES).astype(int)
        ends = (np.floor(places + reaches) + 1).clip(0, _PLACES).astype(int)
        for each in np.flatnonzero((firsts < ends).all(axis=1)):
            covered = tops[firsts[each, 1] : ends[each, 1], firsts[each, 0] : ends[each, 0]]
            np.maximum(covered, centres[each, 2] + halves[each, 2], out=covered)
    return tops


def _view(heights: Floats, tops: Floats, way: np.ndarray, step: np.ndarray) -> Floats:
    """Return how far one sees from each place, from 0 to 1. `way` is along columns and rows. The edge ends a view."""
    padded = np.pad(tops, _LONGEST_VIEW, constant_values=np.inf)
    is_open, seen = np.ones(heights.shape, bool), np.zeros_like(heights)
    for places in range(1, _LONGEST_VIEW + 1):
        column, row = np.rint(way * places).astype(int) + _LONGEST_VIEW
        rise = _EYE_HEIGHT + _HORIZON * places * np.linalg.norm(way * step)
        is_open &= padded[row : row + _PLACES, column : column + _PLACES] < heights + rise
        seen += is_open
    return seen / _LONGEST_VIEW
