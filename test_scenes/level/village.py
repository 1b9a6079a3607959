"""The level's props: houses beside the road, and pools in the river's bed."""

import bpy
import numpy as np

from terrain_splat_addon.blender import compat

from ..fields import Field
from . import model_pictures
from .landscape import METRES, floor_z, river_y, road_y
from .meshes import mesh_object
from .models import Model, pictured

# Each house's X, how far north of the road it stands, and its style.
_HOUSES = (-32, 7, 0), (-12, 7.5, 1), (-84, 8, 1), (-98, 7.5, 0), (-92, -8, 0)
# Each style's plaster, tiles, and half its length and width.
_STYLES = (
    ("988c74 e4dac0 f0e8d4", "38201a 8c4830 b46c48", 3.6, 2.4),
    ("8c7450 d4b47c e4cc9c", "24262c 545a64 7c828c", 3, 2.2),
)
_WALL = 2.7
_ROOF = 2.3
# These are the lower left corners of the picture's quarters.
_FRONT, _GABLE, _TILES, _MASONRY = np.array([[0, 0.5], [0.5, 0.5], [0, 0], [0.5, 0]])
_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])


def add_village(ground: Field) -> bpy.types.Collection:
    """`ground` is the level's heights."""
    village = bpy.data.collections.new("Village")
    bpy.context.scene.collection.children.link(village)
    meshes = []
    for plaster, tiles, length, width in _STYLES:
        model = _house(length, width).finish("house", pictured("house", model_pictures.house(plaster, tiles)))
        meshes.append(model.data)
        bpy.data.objects.remove(model)
    for x, north, style in _HOUSES:
        house = bpy.data.objects.new("House", meshes[style])
        y = road_y(x) + north
        row, column = np.rint((np.array([-y, x]) / METRES + 0.5) * (len(ground) - 1)).astype(int)
        house.location = x, y, ground[row, column] + 0.45
        house.rotation_euler.z = np.arctan(road_y(x + 0.5) - road_y(x - 0.5))
        village.objects.link(house)
    village.objects.link(_water())
    return village


def _house(length: float, width: float) -> Model:
    model = Model()

    def face(quarter: Field, corners: list, uvs: Field = _SQUARE) -> None:
        model.add_face(corners, quarter + 0.004 + 0.492 * uvs)

    def box(centre: tuple[float, float], x: float, y: float, bottom: float, top: float) -> None:
        corners = centre + (2 * _SQUARE - 1) * (x, y)
        for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
            sides = np.array([np.linalg.norm(end - start), top - bottom]) / 6
            face(_MASONRY, [(*start, bottom), (*end, bottom), (*end, top), (*start, top)], _SQUARE * sides.clip(0, 1))
        face(_MASONRY, [(*corner, top) for corner in corners], _SQUARE * min(x / 3, 1))

    ridge = _WALL + _ROOF
    eaves = _WALL / ridge
    for side in 1, -1:
        x, y = side * np.array([length, width])
        face(_FRONT, [(-x, -y, 0), (x, -y, 0), (x, -y, _WALL), (-x, -y, _WALL)])
        gable = [(x, -y, 0), (x, y, 0), (x, y, _WALL), (x, 0, ridge), (x, -y, _WALL)]
        face(_GABLE, gable, np.array([[0, 0], [1, 0], [1, eaves], [0.5, 1], [0, eaves]]))
        low = _WALL - 0.18 * _ROOF
        under = np.array(
            [[-1.1 * x, -1.18 * y, low], [1.1 * x, -1.18 * y, low], [1.1 * x, 0, ridge], [-1.1 * x, 0, ridge]]
        )
        over = under + np.array([0, 0, 0.16])
        face(_TILES, list(over))
        # The timber at the foot of a wall serves for the roof's boards.
        boards = _SQUARE * (0.3, 0.015)
        face(_FRONT, list(under[::-1]), boards)
        for start, end in (3, 0), (0, 1), (1, 2):
            face(_FRONT, [under[start], under[end], over[end], over[start]], boards)
    box((0, 0), length + 0.1, width + 0.1, -2, 0)
    box((0.55 * length, 0.3 * width), 0.32, 0.32, _WALL, ridge + 0.6)
    return model


def _water() -> bpy.types.Object:
    """It lies just above the bed's mean height, so it fills the hollows. Its ends dip into the ground."""
    x = np.linspace(-METRES / 2 + 1, -8, 30)
    z = floor_z(x) - 1.05
    z[[0, -1]] -= 1.2
    points = np.stack([np.column_stack([x, river_y(x) + aside, z]) for aside in (-8, 8)], axis=1).reshape(-1, 3)
    water = mesh_object("Water", points, np.array([0, 2, 3, 1]) + 2 * np.arange(len(x) - 1)[:, None])
    material = compat.node_material("water")
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value = 0.035, 0.085, 0.1, 1
    inputs["Roughness"].default_value = 0.12
    water.data.materials.append(material)
    return water
