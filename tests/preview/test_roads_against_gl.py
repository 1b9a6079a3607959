"""Roads whose pictures follow their curves: EEVEE against GL's picture of the export."""

import numpy as np
import pytest

from tests.geometry.test_road_pictures import PIXEL, WAVES
from tests.paint.ground import grid_object, plain_terrain, saved_picture
from tests.preview import scenes
from tests.support import gl, renders

BENDS = [(-34, -20), (-12, 4), (10, -6), (34, 18)]


def test_the_preview_shows_what_ships_also_after_the_curve_has_moved(bpy, tmp_path):
    terrain = scenes.make(tmp_path, layers=3, heights=scenes.hills(2), shading={"transition": 8, "anti_tiling": True})
    terrain.object.rotation_euler.z, terrain.object.scale.x = 0.4, -0.9
    scenes.update_depsgraph()
    terrain.add_road("layer2", points=BENDS, width=10)
    side = terrain.add_road("layer2", points=[(-12, 4), (-6, 30)], width=8, repeats=0.5)
    renders.wire(terrain.object, "unlit")
    side.location.x += 4
    scenes.update_depsgraph()
    ours = scenes.render_under_three_suns(terrain)
    mean, p99 = renders.differences(ours, scenes.shipped_under_three_suns(terrain, tmp_path / "out", as_shipped=True))
    print(f"roads: {mean:.2f} {p99:.2f}")
    assert mean <= 2 and p99 <= 14
    terrain.set_rule("layer2", near={"along": False})
    plain = scenes.shipped_under_three_suns(terrain, tmp_path / "out", as_shipped=True)
    assert renders.differences(ours, plain)[0] > 5


@pytest.mark.parametrize("triangles", [0, 1500])
def test_the_picture_runs_on_across_a_levels_border(bpy, tmp_path, triangles):
    from terrain_splat_addon import api

    west = plain_terrain(name="west")
    east = grid_object(vertices=21, name="east")
    east.location.x = 64
    scenes.update_depsgraph()
    members = api.join([west, api.make_terrain(east, 129, "grass")], "Level").terrains
    west.add_layer("road", albedo=str(saved_picture(tmp_path / "waves.png", WAVES)))
    west.add_road("road", points=[(-20, -20), (20, -8), (50, 12), (90, 4)], width=6)
    west.add_road("road", points=[(30, -2), (36, -28)], width=6)
    west.set_shading(distant_detail=0)
    picture = np.zeros((512, 512, 4))
    for member in members:
        member.set_export(layer_size=64, targets="raw", triangles=triangles)
    for member in members:
        member.export(tmp_path / member.object.name)
        half = gl.render_export(tmp_path / member.object.name, gl.looking_down(0, -32, 64, 32), (512, 512))
        picture += half
    steps = np.abs(np.diff(picture[..., :3], axis=1)).max(axis=2)
    assert (picture[..., 3] == 1).all() and picture[:, 256, :3].std(axis=0).min() > 0.03
    assert steps[:, 255].max() < 1.2 * steps[:, [253, 254, 256, 257]].max() + PIXEL / 10
