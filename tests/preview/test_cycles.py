"""Cycles has a stack of 255 numbers, and draws a material that needs more as black."""

import numpy as np
import pytest

from tests.support import renders


@pytest.mark.every_module
def test_the_largest_preview_fits_the_stack(bpy, capfd):
    from terrain_splat_addon.blender.preview import group, material
    from terrain_splat_addon.blender.preview.layer_nodes import BlendOptions
    from terrain_splat_addon.blender.preview.stage_nodes import Lookup

    bpy.ops.mesh.primitive_plane_add()
    obj = bpy.context.object
    nodes = material.own_group(obj)
    options = BlendOptions(slots=4, normals=True, heights=True, layings=True, crisp=True, caves=True, roads=True)
    stages = (Lookup("uv", "", "linear", "repeat"),) * 8
    structure = group.Structure(options, stages, True, ("holes", "tint"), joined=True, patch_side=64, baked_light=True)
    group.build(nodes, structure)
    material.show_holes(obj)
    material.show_light(obj)
    # Cycles drops whatever is multiplied by a setting of 0 or 1.
    random = np.random.default_rng(0)
    trees = [tree for tree in bpy.data.node_groups if tree.type == "SHADER"]
    settings = [node for tree in trees for node in tree.nodes if node.label]
    for socket in (socket for node in settings for socket in node.inputs if not socket.is_linked):
        socket.default_value = random.uniform(2, 3, np.shape(socket.default_value)).tolist()
    renders.set_camera((0, 0, 5), (0, 0.1, 0))
    renders.render((4, 4), cycles=True)
    assert "stack space" not in "".join(capfd.readouterr())
