"""A terrain's variants in Blender, as its mesh and settings change."""

import numpy as np
import pytest

from tests.levels.test_previewed_borders import assert_previews_show_exports
from tests.paint.ground import hill, sculpt
from tests.preview import scenes
from tests.support import renders, terrains

ALL_ON = {"anti_tiling": True, "cliffs": "baked", "transition": 8.0}


def _differences(terrain, folder):
    ours = renders.render((160, 160), cycles=True)
    return renders.differences(ours, scenes.shipped(terrain, folder, (160, 160)))


def test_baked_cliffs_follow_the_mesh(bpy, tmp_path):
    from terrain_splat_addon.blender import preview

    layers = scenes.textured_layers(2, cliff=True)
    terrain = scenes.make(tmp_path, layers=layers, heights=scenes.hills(0.1), shading=ALL_ON)
    renders.wire(terrain.object, "unlit")
    flat = scenes.shown_control(terrain.object, 3)[0]
    sculpt(terrain.object, lambda x, y: 3 * hill(x, y))
    scenes.update_depsgraph()
    preview.refresh(terrain.object)
    assert np.mean(scenes.shown_control(terrain.object, 3)[0] != flat) > 0.1
    renders.set_camera((0, 0, 100), width=60)
    assert _differences(terrain, tmp_path / "out")[0] <= 2


@pytest.mark.parametrize("export", [{}, {"tiles": [3, 2]}, {"slots": "auto"}])
def test_the_preview_of_a_terrain_on_its_own_is_its_export(bpy, tmp_path, export):
    """The heightmap has another size than the control maps."""
    from terrain_splat_addon.blender import preview

    layers = [*scenes.textured_layers(2), "#e0c080"]
    weights = terrains.soft((50, 50), 3)
    terrain = scenes.make(tmp_path, layers=layers, weights=weights, heights=scenes.hills(), shading=ALL_ON)
    terrain.set_export(keep_unused=True, **export)
    terrain.object.scale = 1, 1, 4
    scenes.update_depsgraph()
    preview.refresh(terrain.object)
    assert_previews_show_exports([terrain], tmp_path)


def test_values_leave_the_nodes_as_they_are(bpy, tmp_path):
    from terrain_splat_addon.blender import preview

    terrain = scenes.make(tmp_path, shading=ALL_ON | {"macro_variation": True})
    renders.wire(terrain.object, "unlit")
    group = terrain.object.terrain_splat_preview.node_group
    group.nodes["shading"].label = "still here"
    terrain.set_shading(transition=3, height_blend=True, macro_size=9, macro_strength=1)
    terrain.set_layer("layer1", angle=40, cliff=True, anti_tiling="shift", tile_size=9, contrast=1.5)
    terrain.remove_layer("layer0")
    terrain.add_layer("new", color=(0.9, 0.1, 0.1))
    terrain.paint("new", [(10, 10)], radius=15)
    preview.refresh(terrain.object)
    assert group.nodes["shading"].label == "still here"
    assert len(set(scenes.images_of(terrain.object).values())) == 7
    renders.set_camera((0, 0, 100), width=60)
    assert _differences(terrain, tmp_path / "out")[0] <= 2
