"""A terrain with a row of cards that show all that the plant shader does, and a thicket behind the camera.

What each engine must show is worked out here from the settings, with no shader.
"""

from dataclasses import replace

import numpy as np
import pytest

from terrain_splat_addon.export import package
from terrain_splat_addon.export.baked_light import BakedLight, Sun
from terrain_splat_addon.export.run import export_snapshot
from terrain_splat_addon.pictures.images.color import linear_to_srgb, srgb_to_linear
from terrain_splat_addon.terrain.recipe.load import snapshot_recipe
from terrain_splat_addon.terrain.recipe.parse import parse_recipe
from tests.plants import models, shipped
from tests.support.exports import write_recipe

SIZE = 384, 192
# The camera looks along +Y, and its picture is 45 degrees high.
EYE = 0, -14, 4
AT = 0, 0, 4
# This one is in the thicket.
WITHIN = 2, -22, 2.7
SUN = 0.36, -0.48, 0.8
SKY = 0.25
GROUND = "#8a6a3a"
BACKGROUND = 0, 0, 255
PLACEMENTS = {
    "upright": np.array([[1.0, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 1], [0, 0, 0, 1]]),
    "mirrored": np.array([[-0.8, -0.6, 0, 3], [-0.6, 0.8, 0, -2], [0, 0, 1, 1], [0, 0, 0, 1]]),
}
# From this X on, the sun is hidden and 0.4 of the sky is seen.
SHADE_FROM = 7.5
# Of all the cards, which cast no shadows and so may be culled.
CARD_TRIANGLES = 23
RED, GREEN, GREY = (200, 40, 30), (40, 180, 60), (150, 150, 150)
TILTED = 204, 189, 210
WATER = 0.02, 0.02, 0.02
HALF_TURN = np.diag([-1.0, -1, 1])
ROCK = 6, -18, 1
HOUSE = 0, 6, 9


def _flag():
    """Red at the upper left, cut out at the upper right, and green below."""
    picture = np.full((32, 32, 4), (*GREEN, 255), np.uint8)
    picture[:16] = *RED, 255
    picture[:16, 16:, 3] = 0
    return picture


def _plain(color, alpha=255):
    return np.full((8, 8, 4), (*color, alpha), np.uint8)


def _kinds():
    rng = np.random.default_rng(1)
    flag = models.card(_flag(), "flag")
    grey = models.card(_plain(GREY), "grey", alphaMode="OPAQUE", doubleSided=False)
    bumpy = models.card(_plain(TILTED), "bumpy", alphaMode="OPAQUE", normalTexture={"index": 0})
    lamp = models.card(_plain(RED), "lamp", emissiveTexture={"index": 0}, emissiveFactor=[0.5, 1, 1])
    glass = models.card(_plain(GREEN, 128), "glass", alphaMode="BLEND")
    dark = {"baseColorFactor": [*WATER, 1], "metallicFactor": 0, "roughnessFactor": 0.1}
    water = models.model("water", [[-2, 0, 3], [2, 0, 3], [0, 0, -3]], [0, 1, 2], pbrMetallicRoughness=dark)
    big = 2.5 * np.eye(3)
    far = {"draw_distance": 100, "shadow": "off"}
    thicket = rng.uniform([-14, -26], [10, -17], (1500, 2))
    return [
        models.kind(flag, [(-9, 0), (-6, 0), (9.5, 0)], axes=[big, HALF_TURN * [2, 1, 3], big], **far),
        models.kind(grey, [(-3, 0)], axes=big, ground_color=1, **far),
        models.kind(grey, [(0, 0), (0, -6)], axes=[big, HALF_TURN * 3], foot_blend=1, **far),
        models.kind(bumpy, [(3, 0)], axes=big, **far),
        models.kind(flag, [(6, 0)], axes=big, sway=0.5, **far),
        models.kind(lamp, [(-6, 0, 6)], axes=big, is_prop=True, shadow="off"),
        models.kind(glass, [(-3, 0, 6)], axes=big, is_prop=True, shadow="off"),
        models.kind(flag, [HOUSE], axes=np.diag([3.0, 1, 2]), is_prop=True, collider=True, shadow="off"),
        models.kind(water, [(3, 0, 7)], is_prop=True, shadow="off"),
        models.kind(models.bush(leaves=60), thicket, draw_distance=12, shadow="on"),
        models.kind(models.ball(rings=8), [ROCK[:2]], axes=2 * np.eye(3), collider=True, draw_distance=6, shadow="on"),
    ]


def export_garden(folder, engine, placement="upright", **settings):
    """Return the report. The recipe is written beside the folder's parent, where no engine sees it."""
    matrix = PLACEMENTS[placement]
    y, x = np.meshgrid(np.linspace(32, -32, 257), np.linspace(-32, 32, 257), indexing="ij")
    shaded = matrix[0, 0] * x + matrix[0, 1] * y + matrix[0, 3] > SHADE_FROM
    light = BakedLight(np.float32([1 - 0.6 * shaded, 1 - shaded]), lambda at, _: np.ones((len(at), 2)), Sun(SUN))
    recipe = write_recipe(folder.parents[1] / "garden recipe", [GROUND], heights=np.zeros((33, 33)))
    snapshot = replace(snapshot_recipe(parse_recipe(recipe)), matrix=matrix, plants=tuple(_kinds()))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(package, "baked_light", lambda *_: light)
        return export_snapshot(snapshot, folder, {"engine": engine, "targets": "raw", "layer_size": 8} | settings)


def in_terrain(point, placement="upright"):
    """Return a point of the world in the axes of plants.json."""
    x, y, z, _ = np.linalg.inv(PLACEMENTS[placement]) @ [*point, 1]
    return np.array([x, z, -y])


def triangles_around(folder, camera):
    """Return the triangles that docs/export-format.md has a loader draw all round a camera, props included."""
    listed = shipped.listing(folder)
    total = 0
    for kind in listed["kinds"]:
        _, counts, boxes = shipped.cells_of(folder, kind)
        away = np.linalg.norm(np.clip(camera, boxes[:, 0], boxes[:, 1]) - camera, axis=1)
        shares = np.clip((kind["distance"] - away) / max(kind["distance"] - kind["thin_from"], 1e-9), 0, 1)
        offsets = boxes[:, 0, ::2] / kind["cell_size"] @ [0.754878, 0.56984] % 1
        chunks = listed["models"][kind["model"]]["chunks"]
        sizes = np.array([sum(chunks[number]["triangles"] for number in lod["chunks"]) for lod in kind["lods"]])
        lods = np.searchsorted([lod["distance"] for lod in kind["lods"]], away, "right") - 1
        total += np.ceil(counts * shares - offsets) @ sizes[lods]
    return total


def pixel_at(picture, point):
    x, depth, z = np.subtract(point, EYE)
    per_unit = SIZE[1] / 2 / np.tan(np.radians(22.5)) / depth
    return picture[int(SIZE[1] / 2 - z * per_unit), int(SIZE[0] / 2 + x * per_unit), :3]


def _linear(color):
    return srgb_to_linear(np.float32(color) / 255)


def _lit(albedo, normal, sky=1.0, sun=1.0):
    return albedo * (SKY * sky + sun * max(np.dot(normal, SUN), 0))


def assert_shows_cards(picture, tolerance=0.035):
    """`picture` is sRGB, and shows EYE's view with no wind."""
    front, up = (0, -1, 0), (0, 0, 1)
    soil = _linear(list(bytes.fromhex(GROUND[1:])))
    right, upward, outward = np.array(TILTED) / 127.5 - 1
    tilted = np.array([right, -outward, upward]) / np.linalg.norm([right, upward, outward])
    mirrored = (0.04 + 0.96 * (1 - 3 / np.linalg.norm([3, 14, 3])) ** 5) * 0.94
    expected = {
        "a front": ((-9.6, 0, 2.9), _lit(_linear(RED), front)),
        "its lower half": ((-8.4, 0, 1.6), _lit(_linear(GREEN), front)),
        "its cut-out": ((-8.4, 0, 2.45), _lit(soil, up)),
        "a stretched back": ((-5.5, 0, 3.6), _lit(_linear(RED), front)),
        "what lies beside that": ((-4.7, 0, 1.6), _lit(soil, up)),
        "the ground's colour": ((-3, 0, 3.3), _lit(soil, up)),
        "a foot": ((0, 0, 1.08), _lit(soil, up)),
        "above a foot, behind a culled back": ((0, 0, 2.6), _lit(_linear(GREY), front)),
        "a normal map": ((3, 0, 2.5), _lit(_linear(TILTED), tilted)),
        "a sway at rest": ((5.85, 0, 3.3), _lit(_linear(RED), front)),
        "baked shade": ((8.9, 0, 2.9), _lit(_linear(RED), front, 0.4, 0)),
        "emission": ((-6, 0, 7), _lit(_linear(RED), front) + _linear(RED) * [0.5, 1, 1]),
        "water, from below": ((3, 0, 7), np.multiply(WATER, SKY) + SKY * mirrored),
        "a prop": ((-0.8, 6, 10.5), _lit(_linear(RED), front)),
    }
    wrong = {}
    for name, (point, color) in expected.items():
        wanted = linear_to_srgb(np.float32(color))
        if np.abs(pixel_at(picture, point) - wanted).max() > tolerance:
            wrong[name] = pixel_at(picture, point).round(2), wanted.round(2)
    assert not wrong, wrong
    # Engines blend in linear light or in sRGB, so it only lies between the two colours.
    glass, behind = (pixel_at(picture, (x, 0, 7)) for x in (-3, 9))
    solid = linear_to_srgb(np.float32(_lit(_linear(GREEN), front)))
    assert min(solid[2], behind[2]) + 0.05 < glass[2] < max(solid[2], behind[2]) - 0.05
