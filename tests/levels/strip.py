"""A row of four terrains for the engines' loaders, and what each of them should answer about it."""

import numpy as np
import pytest

from tests.levels.grids import SIZE, landscape, piece

NAMES = [f"r0c{column}" for column in range(4)]
HOLE, SAND, OUTSIDE = (70, -20), (-10, 6), (-40, 0)
# At the centres of the meshes' cells' edges, so their heights are known without the diagonals.
POINTS = [(2 * x + 1, 2 * y) for x, y in np.random.default_rng(5).integers((-15, -5), (110, 15), (24, 2)).tolist()]


def ground(x, y):
    """Smooth in the west, and with steps in the east that no height field of its resolution can follow."""
    return landscape(x, y) / 3 + 1.5 * (x > 1.5 * SIZE) * np.sin(x * 1.3) * np.cos(y * 1.1)


def export_strip(folder, engine):
    from terrain_splat_addon import api

    pieces = [piece(0, column, ground, texels=33) for column in range(4)]
    level = api.join(pieces)
    pieces[0].paint("sand", [SAND], radius=8)
    pieces[1].cut_holes([HOLE], radius=6)
    level.export(folder, engine=engine)
    return folder


def assert_answers(answers, offset=(0, 0, 0)):
    """`answers` are for POINTS, and then HOLE, SAND and OUTSIDE. A normal is in Blender's axes."""
    *on_ground, hole, sand, outside = answers
    for (x, y), answer in zip(POINTS, on_ground, strict=True):
        before, after = ground(x - 1, y), ground(x + 1, y)
        assert answer["height"] == pytest.approx((before + after) / 2 + offset[2], abs=0.05)
        assert -answer["normal"][0] / answer["normal"][2] == pytest.approx((after - before) / 2, abs=0.08)
        assert (answer["hole"], answer["loaded"]) == (False, True)
    assert (hole["hole"], hole["height"], hole["loaded"]) == (True, None, True)
    assert (sand["layer"], on_ground[0]["layer"]) == ("sand", "grass")
    assert (outside["hole"], outside["height"], outside["loaded"], outside["layer"] or "") == (False, None, False, "")
