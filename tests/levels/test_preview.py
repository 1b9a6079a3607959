"""A level's preview against that of the same ground as one terrain."""

import time

import numpy as np
import pytest

from tests.levels.grids import level, whole
from tests.paint.ground import saved_picture, sculpt
from tests.preview.scenes import blotches, normal_map
from tests.support import renders


def settle():
    """Until every preview is drafted."""
    import bpy

    from terrain_splat_addon.blender.preview import follow

    # The light is baked in another process, which a busy machine is slow to start.
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        bpy.context.view_layer.update()
        follow.step()
        if all(follow.lag(obj) in ("", "solving the slots") for obj in bpy.context.scene.objects):
            return
        time.sleep(0.01)
    pytest.fail("the previews keep one another busy")


def lagging(terrains):
    import bpy

    from terrain_splat_addon.blender.preview import follow

    bpy.context.view_layer.update()
    return [follow.lag(terrain.object) == "working out the weights" for terrain in terrains]


def show_colour_times_normal(obj):
    """Light would bring shadows and noise."""
    tree = renders.wire(obj, "unlit").node_tree
    group, product = tree.nodes["Group"], tree.nodes.new("ShaderNodeVectorMath")
    product.operation = "MULTIPLY_ADD"
    for socket, output in zip(product.inputs[:3], ("Normal", "Base Color", "Base Color"), strict=True):
        tree.links.new(group.outputs[output], socket)
    tree.links.new(product.outputs[0], tree.nodes["Emission"].inputs["Color"])


def test_texture_and_light_have_no_break_along_borders(api, bpy, tmp_path):
    pieces, one = level(), whole()
    pictures = saved_picture(tmp_path / "grass.png", blotches(1)), saved_picture(tmp_path / "bumps.png", normal_map(1))
    for terrain in pieces[0], one:
        terrain.set_layer("grass", albedo=pictures[0], normal=pictures[1], tile_size=9)
        terrain.set_shading(anti_tiling=True, distant_detail=0)
        terrain.paint("sand", [(10, 0), (60, -60)], radius=7)
    # The single terrain lies beside the level, and both are in one frame.
    one.object.location.x = 128
    for terrain in *pieces, one:
        terrain.object.data.shade_smooth()
        terrain.set_export(layer_size=32)
        show_colour_times_normal(terrain.object)
    renders.set_camera((96, -32, 100), width=256)
    joined, single = np.hsplit(renders.render((384, 192), cycles=True)[..., :3] * 255, 2)
    errors = np.abs(joined - single).max(axis=-1)
    assert single.std() > 10
    assert np.percentile(errors[:, 94:98], 98) < 1.5 and np.percentile(errors[94:98], 98) < 1.5


def test_only_the_previews_that_an_edit_reaches_are_worked_out_again(api, bpy):
    row = level([(0, column) for column in range(4)])
    row[3].object.hide_viewport = True
    row[0].set_rule("rock", slope={"min": 30})
    settle()
    row[0].paint("sand", [(0, 0)])
    assert lagging(row) == [True, False, False, False]
    settle()
    sculpt(row[0].object, lambda x, y: x / 5)
    assert lagging(row) == [True, True, False, False]
    settle()
    row[1].object.location.z += 1
    assert lagging(row) == [True, True, True, False]
    settle()
    bpy.data.objects.remove(row.pop(2).object)
    assert lagging(row) == [False, False, True]
