"""The level's roads: a street along the valley, a lane that leaves it over a bridge, and the village's square."""

from itertools import pairwise

import bpy
import numpy as np
from mathutils.geometry import interpolate_bezier
from numpy.typing import ArrayLike

from terrain_splat_addon import api

from ..fields import Field
from .landscape import METRES, floor_z, height_at, road_y

STREET_WIDTH, LANE_WIDTH = 4.8, 4.2
SQUARE, SQUARE_RADIUS = (-75.0, 2.2, 3.7), 9.0
# The ends of the bridge, north and south.
BRIDGE = (-73.0, -17.5, 3.9), (-67.0, -39.0, 3.9)
# From the street to the foot of the woods. Beyond that the lane keeps to the ground.
LANE = (
    (-75.6, float(road_y(-75.6)), float(floor_z(-75.6))),
    BRIDGE[0],
    (-70.0, -28.25, 3.9),
    BRIDGE[1],
    (-68.0, -47.0, 4.9),
    (-78.5, -51.5, 6.7),
    (-89.0, -58.0, 8.6),
    (-96.0, -69.0, 10.7),
)
_WOODLAND_LANE = (-92, -83), (-76, -96), (-70, -116), (-82, -135), (-86, -152)


def add_roads(terrain: api.Terrain, ground: Field) -> Field:
    """`ground` is the level's heights. Return points along the lane."""
    x = np.linspace(-METRES / 2 - 2, METRES / 2 + 2, 25)
    street = _curve("Street", np.column_stack([x, road_y(x), floor_z(x)]))
    lane = _curve("Lane", [*LANE, *((x, y, height_at(ground, x, y)) for x, y in _WOODLAND_LANE)])
    turns = np.linspace(0, 2 * np.pi, 8, endpoint=False)
    rim = SQUARE + SQUARE_RADIUS * np.column_stack([1.1 * np.cos(turns), np.sin(turns), 0 * turns])
    square = _curve("Square", rim, closed=True)
    terrain.add_road("flagstones", object=square, distance=1, fade=1.2, fill=True, level=True, bank=6, along=False)
    bridge = {"kind": "bridge", "start": BRIDGE[0][:2], "end": BRIDGE[1][:2]}
    for curve, width, stretches in (street, STREET_WIDTH, []), (lane, LANE_WIDTH, [bridge]):
        shape = {"level": True, "shoulder": 1.2, "bank": 6, "camber": 0.05, "stretches": stretches}
        terrain.add_road("cobbles", object=curve, width=width, fade=1.2, **shape)
    points = list(lane.data.splines[0].bezier_points)
    pieces = ((a.co, a.handle_right, b.handle_left, b.co) for a, b in pairwise(points))
    return np.concatenate([interpolate_bezier(*piece, 12) for piece in pieces])


def _curve(name: str, places: ArrayLike, *, closed: bool = False) -> bpy.types.Object:
    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions = "3D"
    spline = curve.splines.new("BEZIER")
    spline.bezier_points.add(len(np.asarray(places)) - 1)
    spline.use_cyclic_u = closed
    for point, place in zip(spline.bezier_points, np.asarray(places), strict=True):
        point.co = place
        point.handle_left_type = point.handle_right_type = "AUTO"
    obj = bpy.data.objects.new(name, curve)
    bpy.context.scene.collection.objects.link(obj)
    return obj
