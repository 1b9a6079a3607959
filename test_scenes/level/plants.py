"""Trees, bushes and grass of cut-out cards, and rocks."""

import bpy
import numpy as np

from ..fields import Field
from . import model_pictures
from .model_pictures import BARK_FROM, CORE_FROM
from .models import UP, Model, around, pictured, unit

_LEAVES = 0.004, BARK_FROM - 0.012
_BARK, _CORE = (BARK_FROM + 0.012, CORE_FROM - 0.008), (CORE_FROM + 0.01, 0.99)


def pines() -> bpy.types.Collection:
    material = pictured("pine", model_pictures.bough("243c20 40602c 74903c"), two_sided=True)
    return _collection(
        "Pines", _pine(1, 10, 2.5).finish("pine", material), _pine(2, 6.5, 2).finish("young pine", material)
    )


def birches() -> bpy.types.Collection:
    trees = []
    for seed, (name, colors) in enumerate(
        {"birch": "3e5c26 668230 94a444", "golden birch": "606c28 98902c c0a83c"}.items()
    ):
        material = pictured(name, model_pictures.spray(colors, "38322c a8a290 c4c0b0", 0.065), two_sided=True)
        trees.append(_broadleaf(seed, 8 - seed, 2.1).finish(name, material))
    return _collection("Birches", *trees)


def bush() -> bpy.types.Object:
    rng = np.random.default_rng(3)
    model = Model()
    for number in range(46):
        rise = (number + 0.5) / 46
        way = around(0.382 * number) * np.sqrt(1 - rise**2) + UP * rise
        _leaf_card(model, rng, way * rng.uniform(0.4, 0.7) + 0.15 * UP, 0.85, UP * 0.1, np.array([0.9, 0.9, 1.0]))
    picture = model_pictures.spray("34502a 587434 8c9c4c", "40342a 54463a", 0.085)
    return model.finish("bush", pictured("bush", picture, two_sided=True))


def tuft(name: str, colors: str, petals: str = "") -> bpy.types.Object:
    """Each side of a card is a face of its own, so that both are lit from above, as the ground is."""
    model = Model()
    for turn in np.arange(3) / 3:
        out = around(turn)
        across = np.cross(UP, out) * np.array([-0.4, 0.4])[:, None]
        grid = np.array([out * 0.08 - 0.03 * UP + across, out * 0.22 + 0.46 * UP + across])
        light = np.array([[0.55], [1.0]])
        model.add_sheet(grid + 0.001 * out, (0, 1), UP + 0.3 * out, light)
        model.add_sheet(grid[:, ::-1] - 0.001 * out, (1, 0), UP - 0.3 * out, light)
    return model.finish(name, pictured(name, model_pictures.grass(colors, petals)))


def rocks() -> bpy.types.Collection:
    material = pictured("rock", model_pictures.rock())
    shapes = {"boulder": (0.75, 0.6, 0.6), "slab": (0.8, 0.55, 0.33)}
    return _collection("Rocks", *(_rock(seed, shapes[name]).finish(name, material) for seed, name in enumerate(shapes)))


def _collection(name: str, *objects: bpy.types.Object) -> bpy.types.Collection:
    collection = bpy.data.collections.new(name)
    for obj in objects:
        collection.objects.link(obj)
    return collection


def _limb(model: Model, line: Field, radii: Field, sides: int) -> None:
    way = unit(line[-1] - line[0])
    first = unit(np.cross(way, [0.1, 1, 0]))
    ring = around(np.linspace(0, 1, sides + 1))[:, :2] @ [first, np.cross(way, first)]
    model.add_sheet(line[:, None] + radii[:, None, None] * ring, _BARK, ring)


def _pine(seed: int, tall: float, width: float) -> Model:
    rng = np.random.default_rng(seed)
    model = Model()
    _limb(model, np.array([[-0.6], [0.35 * tall]]) * UP, tall * np.array([0.024, 0.014]), 5)
    # A cone within the boughs keeps the tree's outline where few of them are drawn.
    ring = around(np.linspace(0, 1, 7))
    cone = np.array([0.54 * width * ring + 0.2 * tall * UP, 0.01 * ring + 1.04 * tall * UP])
    model.add_sheet(cone, _CORE, ring + 0.7 * UP, np.array([[0.45], [1.0]]))
    along = np.array([0, 0.55, 1])[:, None, None]
    aside = np.array([1, 0, -1])[:, None]
    for number, level in enumerate(np.linspace(0, 1, round(6.5 * tall)) ** 0.85):
        out = around(0.382 * number + rng.normal(0, 0.03))
        reach = (width * (1 - level) ** 0.9 + 0.5) * rng.uniform(0.8, 1.1)
        # The boughs hang, most of all at the top, so that from the ground their upper sides show.
        rise = -0.6 - 0.9 * level**3 + rng.normal(0, 0.06)
        middle = UP * tall * (0.25 + 0.75 * level) + reach * (unit(out + UP * rise) * along + UP * 0.1 * along**3)
        grid = middle + reach * 0.4 * (aside * np.cross(UP, out) - np.abs(aside) * (0.7 * UP + 0.2 * out))
        model.add_sheet(grid, _LEAVES, 0.8 * UP + out, 0.4 + 0.6 * along[..., 0])
    return model


def _broadleaf(seed: int, tall: float, width: float) -> Model:
    rng = np.random.default_rng(seed)
    model = Model()
    shares = np.array([-0.06, 0.04, 0.25, 0.45, 0.68, 0.92])
    trunk = UP * tall * shares[:, None] + np.cumsum(rng.normal(0, 0.1, (6, 3)), axis=0) * (shares > 0.1)[:, None]
    _limb(model, trunk, tall * np.array([0.026, 0.017, 0.014, 0.011, 0.006, 0.001]), 6)
    centre = UP * 0.62 * tall
    radii = np.array([width, width, 0.42 * tall])
    for number, level in enumerate(np.linspace(0.27, 0.85, 15)):
        start = np.array([np.interp(level, shares, axis) for axis in trunk.T])
        out = around(0.382 * number) * width * np.sqrt(1.02 - ((level - 0.42) / 0.43) ** 2) * rng.uniform(0.65, 1)
        line = start + np.array([0, 0.55, 1])[:, None] * out + np.array([0, 0.55, 0.8])[:, None] * UP
        _limb(model, line, np.array([0.06, 0.035, 0.008]) * (1.25 - level), 3)
        for along in rng.uniform(-0.4, 1, 13):
            place = line[1] + (line[2] - line[1]) * along + rng.normal(0, 0.3, 3)
            _leaf_card(model, rng, place, rng.uniform(1.1, 1.5), centre, radii)
    return model


def _leaf_card(model: Model, rng: np.random.Generator, place: Field, size: float, centre: Field, radii: Field) -> None:
    """The normals are those of the whole crown, which is then lit as one soft shape."""
    front = unit(unit((place - centre) / radii) * (1, 1, 0.5) + rng.normal(0, 0.3, 3))
    across = unit(np.cross(front, rng.normal(size=3)))
    halves = np.array([-0.5, 0.5]) * size
    grid = place + halves[:, None, None] * np.cross(front, across) + halves[:, None] * across * BARK_FROM
    outward = (grid - centre) / radii
    light = np.clip(0.1 + 0.75 * np.linalg.norm(outward, axis=-1) + 0.2 * outward[..., 2], 0.2, 1)
    model.add_sheet(grid, _LEAVES, unit(outward) + 0.6 * UP + 0.3 * front, light)


def _rock(seed: int, radii: tuple[float, float, float]) -> Model:
    """A ball, with flat faces cut off it."""
    rng = np.random.default_rng(seed)
    model = Model()
    cuts = unit(rng.normal(size=(26, 3)))
    depths = rng.uniform(0.62, 0.9, 26)
    steps = np.linspace(-1, 1, 5)

    def surface(ways: Field) -> Field:
        ways = unit(ways)
        return ways / np.maximum((ways @ cuts.T / depths).max(axis=-1, keepdims=True), 1) * radii + 0.2 * radii[2] * UP

    for front in *np.eye(3), *-np.eye(3):
        across = np.abs(np.roll(front, 1))
        up = np.cross(front, across)
        ways = front + steps[:, None, None] * up + steps[:, None] * across
        slopes = (surface(ways + 0.12 * way) - surface(ways - 0.12 * way) for way in (across, up))
        points = surface(ways)
        model.add_sheet(points, (0, 1), np.cross(*slopes), np.clip(0.7 + points[..., 2], 0.6, 1))
    return model
