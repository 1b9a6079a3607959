"""The hard edge, the stabiliser, generated stamps, and strokes over several canvases."""

import numpy as np

from terrain_splat_addon.terrain.brushes.settings import SHAPES
from terrain_splat_addon.terrain.ground.surface import bilinear
from tests.paint.ground import plane, texel_places, weight_at


def test_a_hard_edge_filters_to_a_straight_line(field):
    along = np.linspace(-15, 15, 500)
    x, y = np.array([[np.cos(0.2), -np.sin(0.2)], [np.sin(0.2), np.cos(0.2)]]) @ [along, np.full(500, 3)]
    errors = {}
    for falloff, layer in ("constant", "sand"), ("hard", "rock"):
        field.paint(layer, np.outer((-25, 25), (np.cos(0.2), np.sin(0.2))), radius=3, falloff=falloff)
        errors[falloff] = np.abs(bilinear(plane(field, layer), (32 - y) * 2, (32 + x) * 2) - 0.5).max()
    assert errors["hard"] < 0.05 and errors["constant"] > 0.3
    assert weight_at(field, "rock", 0, 2.5) == 1 and weight_at(field, "rock", 0, 4) == 0


def test_the_stabiliser_steadies_a_shaky_stroke_and_reaches_its_end(field):
    shaky = [(-25, 0), *((x, 3 * (-1) ** x) for x in range(-24, 25)), (25, 0)]
    x, y = texel_places(field)
    for layer, string in ("sand", 0), ("rock", 4):
        field.paint(layer, shaky, radius=1.5, falloff="hard", stabilizer=string)
        width = np.abs(y[plane(field, layer) > 0.5]).max()
        assert width < 2.6 if string else width >= 4
    assert plane(field, "rock")[(y == 0) & (abs(x) <= 25)].min() > 0.9


def test_each_generated_stamp_is_its_own_and_stays_within_the_brush(field):
    x, y = texel_places(field)
    dabs = []
    for shape in SHAPES:
        field.erase()
        field.paint("rock", [(0, 0)], radius=20, shape=shape)
        dabs.append(plane(field, "rock"))
        assert dabs[-1].max() > 0.7 and not dabs[-1][np.maximum(abs(x), abs(y)) > 20].any()
        assert all(np.abs(dabs[-1] - other).max() > 0.4 for other in dabs[:-1])
