"""More of what an artist does: holes, colour, wetness, lines, and caves."""

import bpy
import numpy as np

from terrain_splat_addon.blender.preview.group import images_of
from tests.paint.caves import cave_terrain
from tests.paint.ground import plane, sculpt, texel_places, weight_at
from tests.window.scenarios import ACROSS, rock, terrain


def cuts_fills_and_undoes_holes(user, folder):
    user.brush.mode, user.brush.strength = "HOLE", 0.2
    yield from user.drag(*ACROSS, release=False)
    shown = images_of(terrain().object.terrain_splat_preview.node_group)["holes"]
    assert np.reshape(shown.pixels[:], (129, 129, 4))[64, 32, 0] == 1, "the preview follows during a stroke"
    yield from user.send("LEFTMOUSE", "RELEASE")
    cut = terrain().holes()
    assert cut[54:75, 34:94].all() and not cut[:50].any() and rock(0, 0) == 0
    yield from user.drag((0, -12), (0, 12), ctrl=True)
    assert not terrain().holes()[:, 64].any() and terrain().holes()[64, 34]
    yield from user.tap("Z", ctrl=True)
    assert np.array_equal(terrain().holes(), cut)


def paints_colour_and_wetness(user, folder):
    user.area.spaces.active.show_region_ui = True
    user.brush.mode, user.brush.color, user.brush.falloff = "TINT", (1, 0.5, 0), "hard"
    yield from user.drag(*ACROSS)
    user.brush.mode = "WET"
    yield from user.drag((0, -16), (0, 16))
    assert np.allclose(terrain().tint()[256, [150, 256]], [(1, 0.5, 0, 0), (1, 0.5, 0, 1)], atol=1e-3)
    yield from user.drag(*ACROSS, ctrl=True)
    assert np.allclose(terrain().tint()[256, 256], (1, 0.5, 0, 0), atol=1e-3)
    yield from user.drag((6, 10), (6, 16), shift=True)
    assert 0 < terrain().tint()[152, 256 + 52, 3] < 0.5
    for _ in range(3):
        yield from user.tap("Z", ctrl=True)
    assert not terrain().tint()[..., 3].any() and terrain().tint()[256, 256, 2] == 0


def draws_straight_and_steadied_lines(user, folder):
    user.brush.line, user.brush.falloff, user.brush.radius = True, "hard", 2
    yield from user.drag((-20, 16), (0, 28), (20, 16))
    assert min(rock(x, 16) for x in range(-20, 21)) == 1 and rock(0, 28) == 0
    user.brush.line, user.brush.stabilizer = False, 4
    yield from user.drag((-20, 0), *((x, 3 * (-1) ** x) for x in range(-19, 20, 3)), (20, 0), steps=1)
    _, y = texel_places(terrain())
    assert not plane(terrain(), "rock")[(abs(y) > 4.2) & (y < 10)].any() and rock(20, 0) == 1


def a_cave_floor_leaves_no_stripe_above(user, folder):
    with user.in_viewport():
        bpy.data.batch_remove(bpy.data.objects)
        cave = cave_terrain()
    user.brush.radius = 3
    yield from user.look(90, tilt=1.25)
    path = (0, -14), (0, 12)
    yield from user.drag(*path)
    _, y = texel_places(cave)
    assert weight_at(cave, "rock", 0, -8) > 0.8 and not plane(cave, "rock")[y > 0].any()
    assert [cave.pick(point) for point in ((0, 8, 0), (9, 8, 0))] == ["rock", "grass"]


def places():
    found = bpy.context.evaluated_depsgraph_get().object_instances
    return np.array([each.matrix_world.translation[:2] for each in found if each.is_instance]).reshape(-1, 2)


def scatters_after_each_stroke_and_undo(user, folder):
    with user.in_viewport():
        bpy.ops.terrain_splat.scatter_on_layer("EXEC_DEFAULT", True)
    yield from user.drag(*ACROSS, release=False)
    assert not len(places()), "a dab does not wait for the nodes"
    yield from user.send("LEFTMOUSE", "RELEASE")
    yield from user.wait_until(lambda: len(places()) > 50, 20)
    assert np.mean([rock(x, y) > 0 for x, y in places()]) > 0.95
    yield from user.tap("Z", ctrl=True)
    yield from user.wait_until(lambda: not len(places()), 20)
    yield from user.tap("Z", ctrl=True, shift=True)
    yield from user.wait_until(lambda: len(places()) > 50, 20)


def adds_removes_and_undoes_plants(user, folder):
    with user.in_viewport():
        bpy.ops.terrain_splat.scatter_on_layer("INVOKE_DEFAULT", True)
    user.brush.mode, user.brush.falloff, user.area.spaces.active.show_region_ui = "PLANTS", "hard", True
    yield from user.drag(*ACROSS, release=False)
    assert len(places()), "the plants come during the stroke"
    yield from user.tap("ESC")
    yield from user.send("LEFTMOUSE", "RELEASE")
    yield from user.wait_until(lambda: not len(places()), 20)
    yield from user.drag(*ACROSS)
    yield from user.wait_until(lambda: len(places()) and places()[:, 0].max() > ACROSS[-1][0], 20)
    added = places()
    assert np.abs(added[:, 1]).max() < user.brush.radius + 1 and rock(0, 0) == 0
    yield from user.drag((0, -12), (0, 12), ctrl=True)
    yield from user.wait_until(lambda: np.abs(places()[:, 0]).min() > user.brush.radius - 1, 20)
    yield from user.tap("Z", ctrl=True)
    yield from user.wait_until(lambda: np.array_equal(places(), added), 20)
    terrain().scatters[0].terrain_splat_scatter.density /= 2
    yield from user.wait_until(lambda: len(places()) < 0.6 * len(added), 20)
    sculpt(terrain().object, lambda x, y: 0 * x + 3)
    yield from user.wait_until(lambda: abs(terrain().scatters[0].data.vertices[0].co.z - 3) < 0.01, 20)
