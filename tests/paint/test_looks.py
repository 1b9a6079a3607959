"""The looks as the sidebar offers them, and colour variation."""

import numpy as np
import pytest

from terrain_splat_addon.terrain.macro import Macro
from terrain_splat_addon.terrain.model.layer import Layer
from terrain_splat_addon.terrain.model.shading import Shading
from terrain_splat_addon.terrain.model.spec import Rect, TerrainSpec
from tests.paint.ground import grid_object, plain_terrain, saved_picture
from tests.support.exports import read_manifest, write_recipe


def test_every_way_in_starts_with_the_looks_on(bpy, api, tmp_path):
    from terrain_splat_addon.blender.state import spec_of

    expected = Shading(anti_tiling=True, cliffs="baked", transition=8.0)
    grid_object()
    bpy.ops.terrain_splat.make_terrain(resolution=17)
    assert spec_of(bpy.context.object).shading == expected
    heights = saved_picture(tmp_path / "heights.png", np.arange(64).reshape(8, 8))
    bpy.ops.terrain_splat.import_heightmap(filepath=str(heights), resolution=17)
    assert spec_of(bpy.context.object).shading == expected
    recipe = write_recipe(tmp_path, ["#808080"], control_size=9, shading=None)
    assert spec_of(api.import_recipe(recipe).object).shading == expected


def test_the_sidebar_tells_when_a_level_has_too_many_layers_for_all_their_patterns(api, tmp_path):
    from PIL import Image

    from terrain_splat_addon.blender.export.estimates import patterns_note

    Image.new("RGB", (8, 8), "grey").save(tmp_path / "grey.png")
    terrain, neighbour = plain_terrain(texels=17), plain_terrain(texels=17)
    terrain.set_shading(anti_tiling=True)
    for number in range(33):
        terrain.add_layer(f"more{number}", albedo=tmp_path / "grey.png", anti_tiling="turn")
    assert patterns_note(terrain.object) == ""
    neighbour.object.location.x = terrain.object.dimensions.x
    api.join([terrain, neighbour])
    assert "7 of its 8 patterns" in patterns_note(terrain.object)
    terrain.set_shading(anti_tiling=False)
    assert patterns_note(terrain.object) == ""


def test_the_live_cost_follows_cliffs_and_colour_variation(api, tmp_path):
    from terrain_splat_addon.blender.export.estimates import live_cost

    terrain = plain_terrain(texels=17)
    terrain.set_export(targets="raw", layer_size=8, keep_unused=True)
    terrain.set_layer(terrain.layers[0], cliff=True)
    assert live_cost(terrain.object).fetches == 8
    terrain.set_shading(cliffs="baked", macro_variation=True)
    assert live_cost(terrain.object).fetches == 9
    terrain.export(tmp_path)
    assert "tint" in read_manifest(tmp_path)["arrays_by_target"]["raw"]
    terrain.paint_tint("#ff8040")
    assert live_cost(terrain.object).fetches == 9


def light_at(x, **shading):
    """On ground 100 m wide that is turned a quarter, and moved along its own X."""
    spec = TerrainSpec("t", Rect(-25, -25, 25, 25), (Layer(0),), shading=Shading(macro_variation=True, **shading))
    return Macro.of(spec, np.array([[0, -2, 0, 7], [2, 0, 0, x], [0, 0, 1, 0], [0, 0, 0, 1.0]])).light((64, 64))


def test_colour_variation_runs_on_into_an_adjoining_terrain():
    west, east = light_at(0), light_at(100)
    assert west[..., -1] == pytest.approx(east[..., 0], abs=1e-5)
    assert np.abs(west - east).mean() > 0.05
    assert np.abs(west - light_at(0, macro_seed=1)).mean() > 0.05
    assert west.min() > 0.4 and west.max() <= 1
