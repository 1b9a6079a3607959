"""The village's props: houses and a tower around the square, and its well."""

import bpy
import numpy as np
from numpy.typing import ArrayLike

from ..fields import Field
from . import model_pictures
from .landscape import height_at
from .models import UP, Model, around, pictured
from .roads import SQUARE

# Each style's plaster and tiles.
_RED, _SLATE = ("8c806c c4baa0 d4ccb8", "38241e 804c38 a47054"), ("806844 bc9c68 ccb484", "24262c 545a64 7c828c")
# Each building's X and Y, its turn in degrees, and its model.
_BUILDINGS = (
    (-88.5, 2.5, 85, 0),
    (-85, 12.5, 45, 1),
    (-75.5, 16, -5, 0),
    (-67, 13.5, -25, 2),
    (-62.5, 4, -75, 1),
    (-98.5, -0.5, 5, 1),
    (-99, -15.5, 185, 0),
    (-110, -5, 20, 0),
    (-4, 7.5, -15, 0),
)
_WALL, _ROOF, _STOREY = 2.9, 2.5, 3.6
# These are the lower left corners of the picture's quarters.
_FRONT, _GABLE, _TILES, _MASONRY = np.array([[0, 0.5], [0.5, 0.5], [0, 0], [0.5, 0]])
_WHOLE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
_TRIANGLE = np.array([[0, 0], [1, 0], [0.5, 1]])
# Of the front: the timber at its foot, and a window.
_BOARDS, _WINDOW = _WHOLE * (0.3, 0.015), _WHOLE * (0.13, 0.38) + (0.235, 0.36)


class _Building(Model):
    def face(self, quarter: Field, corners: ArrayLike, uvs: Field = _WHOLE) -> None:
        self.add_face(corners, quarter + 0.004 + 0.492 * uvs)

    def masonry(self, corners: Field, bottom: float, top: float) -> None:
        """`corners` are X and Y, anticlockwise."""
        for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
            sides = np.array([np.linalg.norm(end - start), top - bottom]) / _STOREY
            wall = [(*start, bottom), (*end, bottom), (*end, top), (*start, top)]
            self.face(_MASONRY, wall, _WHOLE * sides.clip(0, 1))
        self.face(_MASONRY, [(*corner, top) for corner in corners], ((corners - corners.min(axis=0)) / 8).clip(0, 1))

    def spire(self, corners: Field, bottom: float, top: float) -> None:
        for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
            self.face(_TILES, [(*start, bottom), (*end, bottom), (0, 0, top)], _TRIANGLE * min((top - bottom) / 3, 1))
        self.face(_FRONT, [(*corner, bottom) for corner in corners[::-1]], _BOARDS)


def village(ground: Field) -> list[bpy.types.Object]:
    """`ground` is the level's heights."""
    red, slate = (pictured("house", model_pictures.house(*style)) for style in (_RED, _SLATE))
    models = _house(3.8, 2.6).finish("House", red), _house(3.2, 2.4).finish("Cottage", slate)
    models += (_tower().finish("Tower", red),)
    buildings = [_well().finish("Well", red)]
    buildings[0].location = SQUARE
    for x, y, turn, model in _BUILDINGS:
        buildings.append(bpy.data.objects.new(models[model].data.name, models[model].data))
        buildings[-1].location = x, y, height_at(ground, x, y) + 0.3
        buildings[-1].rotation_euler.z = np.radians(turn)
    bpy.data.batch_remove(models)
    return buildings


def _rectangle(x: float, y: float, centre: tuple[float, float] = (0, 0)) -> Field:
    return (2 * _WHOLE - 1) * (x, y) + centre


def _house(length: float, width: float) -> Model:
    model = _Building()
    ridge = _WALL + _ROOF
    eaves = _WALL / ridge
    for side in 1, -1:
        x, y = side * np.array([length, width])
        model.face(_FRONT, [(-x, -y, 0), (x, -y, 0), (x, -y, _WALL), (-x, -y, _WALL)])
        gable = [(x, -y, 0), (x, y, 0), (x, y, _WALL), (x, 0, ridge), (x, -y, _WALL)]
        model.face(_GABLE, gable, np.array([[0, 0], [1, 0], [1, eaves], [0.5, 1], [0, eaves]]))
        low = _WALL - 0.18 * _ROOF
        under = np.array(
            [[-1.1 * x, -1.18 * y, low], [1.1 * x, -1.18 * y, low], [1.1 * x, 0, ridge], [-1.1 * x, 0, ridge]]
        )
        over = under + 0.16 * UP
        model.face(_TILES, over)
        model.face(_FRONT, under[::-1], _BOARDS)
        for start, end in (3, 0), (0, 1), (1, 2):
            model.face(_FRONT, [under[start], under[end], over[end], over[start]], _BOARDS)
    model.masonry(_rectangle(length + 0.1, width + 0.1), -2, 0)
    model.masonry(_rectangle(0.32, 0.32, (0.55 * length, 0.3 * width)), _WALL, ridge + 0.6)
    return model


def _tower() -> Model:
    model = _Building()
    top = 3 * _STOREY + 1
    for bottom in np.arange(1 - _STOREY, top, _STOREY)[:4]:
        model.masonry(_rectangle(1.9, 1.9), bottom, bottom + _STOREY)
    model.spire(_rectangle(2.4, 2.4), top, top + 5)
    for out in around(np.arange(4) / 4):
        for sill in top - 2.2, top - 6:
            pane = (_WHOLE - (0.5, 0)) * (0.9, 1.4) @ [np.cross(UP, out), UP]
            model.face(_FRONT, pane + 1.93 * out + sill * UP, _WINDOW)
    return model


def _well() -> Model:
    model = _Building()
    model.masonry(around(np.arange(10) / 10)[:, :2], -0.3, 0.85)
    model.face(_FRONT, 0.7 * around(np.arange(10) / 10) + 0.87 * UP, np.zeros((10, 2)))
    for x in -0.85, 0.85:
        model.masonry(_rectangle(0.1, 0.1, (x, 0)), 0.85, 2.2)
    model.spire(_rectangle(1.25, 1.25), 2.2, 3.2)
    return model
