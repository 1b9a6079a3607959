"""The lane's props: a stone bridge of one arch, and a fence."""

from itertools import pairwise

import bpy
import numpy as np

from ..fields import Field
from . import model_pictures
from .models import UP, Model, pictured
from .roads import BRIDGE, LANE_WIDTH

_HUMP, _PARAPET, _THICKNESS = 1.25, 0.75, 0.4
# Half the arch's span, and the heights of its crown and its feet above the lane.
_SPAN, _CROWN, _FOOT = 5.6, 0.55, -3.0
_ARCH_STONES = 23
_FENCE_PANEL = 2.2


def bridge(paving: Field) -> bpy.types.Object:
    """`paving` is the lane's picture. The model runs along Y."""
    north, south = np.array(BRIDGE)
    reach = np.linalg.norm(north - south) / 2 + 1.5
    turns = np.linspace(np.pi, 0, _ARCH_STONES + 1)
    ends = np.linspace(_SPAN, reach, 6)[1:]
    y = np.concatenate([-ends[::-1], _SPAN * np.cos(turns), ends])
    under = _FOOT + np.pad((_CROWN - _FOOT) * np.sin(turns), len(ends))
    # Its ends lie just under the lane, so there is no step.
    top = _HUMP * np.cos(np.pi / 2 * y / reach).clip(0) ** 1.5 - 0.04 * (y / reach) ** 2

    half = LANE_WIDTH / 2 - 0.2
    model = _walls(y, under, top, half)
    _add_arch_stones(model, turns, half + _THICKNESS)
    model.material = 1
    for (y0, z0), (y1, z1) in pairwise(zip(y, top, strict=True)):
        corners = np.array([(-half, y0, z0), (half, y0, z0), (half, y1, z1), (-half, y1, z1)])
        model.add_face(corners, corners[:, :2] / LANE_WIDTH + (0.5, 0))
    stone = model_pictures.masonry("54483a 8c7c64 b4a284 ccbc9c")
    obj = model.finish("Bridge", pictured("masonry", stone), pictured("paving", paving))
    obj.location = (north + south) / 2
    obj.rotation_euler.z = np.arctan2(south[0] - north[0], north[1] - south[1])
    return obj


def _walls(y: Field, under: Field, top: Field, half: float) -> Model:
    model = Model()
    outer = half + _THICKNESS
    for (y0, low0, z0), (y1, low1, z1) in pairwise(zip(y, under, top, strict=True)):
        high0, high1 = z0 + _PARAPET, z1 + _PARAPET
        for side in 1, -1:
            out, inner = side * outer, side * half
            model.add_face([(out, y0, low0), (out, y1, low1), (out, y1, high1), (out, y0, high0)][::side])
            model.add_face([(inner, y1, z1), (inner, y0, z0), (inner, y0, high0), (inner, y1, high1)][::side])
            model.add_face([(inner, y0, high0), (out, y0, high0), (out, y1, high1), (inner, y1, high1)][::side])
        model.add_face([(-outer, y0, low0), (-outer, y1, low1), (outer, y1, low1), (outer, y0, low0)], light=0.45)
    for x in -half - _THICKNESS / 2, half + _THICKNESS / 2:
        for end in y[0], y[-1]:
            model.add_box((x - 0.3, end - 0.3, -1), (x + 0.3, end + 0.3, _PARAPET + 0.3))
    return model


def _add_arch_stones(model: Model, turns: Field, outer: float) -> None:
    for number, (first, last) in enumerate(pairwise(turns)):
        ring = (first - 0.006, 0), (last + 0.006, 0), (last + 0.006, 0.6), (first - 0.006, 0.6)
        face = [((_SPAN + out) * np.cos(turn), _FOOT + (_CROWN - _FOOT + out) * np.sin(turn)) for turn, out in ring]
        # Each takes the colour of one place in the picture.
        uvs = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * 0.02 + (0.37 * number, (number + 0.35) / 14)
        for side in 1, -1:
            model.add_face([(side * (outer + 0.04), *corner) for corner in face][::side], uvs)


def fence(lane: Field) -> list[bpy.types.Object]:
    """Return panels along the uphill side of the lane, south of the bridge. `lane` is points along that."""
    model = Model()
    model.add_box((-0.06, -0.06, -0.6), (0.06, 0.06, 1))
    for height in 0.42, 0.8:
        model.add_box((-0.1, -0.1, height), (_FENCE_PANEL + 0.1, -0.06, height + 0.11))
    panel = model.finish("Fence", pictured("wood", model_pictures.wood()))
    mesh = panel.data
    bpy.data.objects.remove(panel)

    lane = lane[(lane[:, 1] < BRIDGE[1][1] - 2) & (lane[:, 1] > -72)]
    aside = np.cross(UP, np.gradient(lane, axis=0))
    line = lane + aside / np.linalg.norm(aside, axis=1, keepdims=True) * (LANE_WIDTH / 2 + 0.7)
    along = np.append(0, np.cumsum(np.linalg.norm(np.diff(line, axis=0), axis=1)))
    posts = np.column_stack([np.interp(np.arange(0, along[-1], _FENCE_PANEL), along, axis) for axis in line.T])
    panels = []
    for start, end in pairwise(posts):
        east, north, up = end - start
        panels.append(bpy.data.objects.new("Fence", mesh))
        panels[-1].location = start
        panels[-1].rotation_euler = 0, -np.arctan2(up, np.hypot(east, north)), np.arctan2(north, east)
    return panels
