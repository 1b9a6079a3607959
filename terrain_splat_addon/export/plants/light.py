"""The baked light that each plant or prop gets."""

import numpy as np

from ...terrain.ground.surface import Floats
from ...terrain.ground.transforms import Y_UP
from ...terrain.plants.measures import heights_of
from ...terrain.plants.parts import shape_of
from ..geometry.caves import caves_of
from ..package import Package
from .placing import Placed, sampled

# What lies this many metres beneath the view from above is in a cave.
_CAVE_DEPTH = 1.0
# One prop is lit at this many places at most, and all the props of a kind at the second number.
_PROP_SAMPLES = 32
_MOST_SAMPLES = 100_000
# A prop beneath the ground, such as a cave behind a hole, has no baked light of its own and must not be black.
_BURIED = 0.3, 0.0
# Shadows are found on a coarse grid, so the sun is sought up to this many metres toward it, clear of the model itself.
_CLEARANCE = 2.0
_SIDES = np.array([[1, 0, 0], [0, 1, 0], [-1, 0, 0], [0, -1, 0]], np.float32)


def light_of(package: Package, placed: Placed) -> Floats:
    """Return each instance's shares of the sky's and the sun's light.

    Grass has the ground's. What casts a shadow has its foot in its own shade, so it gets the sun that its top gets.
    """
    kind, matrices, feet, *_ = placed
    snapshot = package.snapshot
    assert kind.drawing
    if not package.light:
        return np.ones((len(feet), 2), np.float32)
    tops = _prop_places(placed) if kind.is_prop else feet[:, None].copy()
    tops[:, :, 2] = (matrices[:, 2, 3] + heights_of(shape_of(kind.model).bounds, matrices))[:, None]
    points = tops.reshape(-1, 3)
    shares = sampled(snapshot, package.light.shares, points)
    if kind.drawing.shadow or kind.is_prop:
        heights = (tops[:, :, 2] - feet[:, None, 2]).reshape(-1, 1)
        to_sun = package.light.sun.direction if package.light.sun else (0, 0, 1)
        clear = points + np.minimum(heights, _CLEARANCE) * np.linalg.solve(snapshot.placement[:3, :3], to_sun)
        sun = package.light.sun_at(clear.astype(np.float32))
        shares = np.column_stack([_sky_of_casters(package, placed, points, heights), sun])
    if not (kind.is_prop or caves_of(snapshot)):
        return shares
    from_above = sampled(snapshot, snapshot.heightmap[None], points).reshape(len(feet), -1) * snapshot.scale[2]
    is_open = tops[:, :, 2] > from_above - (0 if kind.is_prop else _CAVE_DEPTH)
    counts = is_open.sum(axis=1, keepdims=True)
    means = (shares.reshape(len(feet), -1, 2) * is_open[:, :, None]).sum(axis=1) / np.maximum(counts, 1)
    if len(within := np.flatnonzero(counts == 0)) and caves_of(snapshot):
        upward = np.tile(np.array([0, 0, 1], np.float32), (len(within), 1))
        means[within] = package.light.at_vertices((feet[within] + tops[within, 0]) / 2, upward)
    if kind.is_prop:
        means[within] = np.maximum(means[within], _BURIED)
    return means.astype(np.float32)


def _sky_of_casters(package: Package, placed: Placed, points: Floats, heights: Floats) -> Floats:
    """The ground beneath it lies in its own shade, so it gets the sky of the ground on its most open side.

    It stands above that ground, so even in a thicket it sees half of the sky.
    """
    kind = placed.kind
    assert package.light and kind.drawing
    sky = package.light.shares[:1]
    # A prop's points lie on its outline already.
    reach = heights if kind.is_prop else np.float32(kind.drawing.radius)
    shares = [sampled(package.snapshot, sky, points + reach * side)[:, 0] for side in _SIDES]
    return np.max([*shares, (1 + sampled(package.snapshot, sky, points)[:, 0]) / 2], axis=0)


def _prop_places(placed: Placed) -> Floats:
    """Return some of each prop's vertices, as [instance, place, 3]. A lake lies in both sun and shade."""
    vertices = np.concatenate([part.positions for part in shape_of(placed.kind.model).parts]) @ Y_UP
    count = np.clip(_MOST_SAMPLES // len(placed.matrices), 1, _PROP_SAMPLES)
    chosen = vertices[np.linspace(0, len(vertices) - 1, count).astype(np.intp)]
    return (chosen @ placed.matrices[:, :, :3].transpose(0, 2, 1) + placed.matrices[:, None, :, 3]).astype(np.float32)
