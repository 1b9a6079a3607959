"""The light in recipes, flags, the API, levels and exports."""

import numpy as np
import pytest

from terrain_splat_addon.cli.parser import parse
from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.terrain.recipe.parse import parse_recipe
from tests.levels import grids
from tests.paint.caves import cave_terrain
from tests.support import REPO, gl
from tests.support.exports import export_recipe, read_ktx2, read_manifest, write_recipe

WEST = {"direction": 270, "elevation": 45}
WALL = np.tile(np.repeat([10.0, 0], [17, 48]), (65, 1))


def shipped_light(folder):
    manifest = read_manifest(folder)
    tile = manifest["tiles"][0]
    name = (tile.get("normal_map") or tile["light_map"])[manifest["targets"][0]]
    return read_ktx2(folder / name).pixels()[..., -2:] / 255


def test_a_recipe_ships_the_light_that_blender_gives(bpy, tmp_path):
    from terrain_splat_addon import api

    recipe = write_recipe(tmp_path, ["#808080"], heights=WALL, light={"sun": WEST})
    export_recipe(recipe, tmp_path / "out")
    light = api.import_recipe(recipe).light()
    assert light.shape == (65, 65, 2)
    assert np.abs(light - shipped_light(tmp_path / "out")).max() < 0.005
    assert light[32, 18, 0] < 0.7 and light[32, 24, 1] == 0 and light[32, 29, 1] == 1
    sun = read_manifest(tmp_path / "out")["light"]["sun"]
    assert sun["direction"] == pytest.approx((-(0.5**0.5), 0, 0.5**0.5), abs=1e-5)


def test_occlusion_is_on_unless_a_flag_turns_it_off(tmp_path):
    recipe = write_recipe(tmp_path, ["#808080"], heights=WALL, light=None)
    export_recipe(recipe, tmp_path / "on")
    assert shipped_light(tmp_path / "on")[32, 18].tolist() == [pytest.approx(0.6, abs=0.1), 1]
    flags = parse(["export", str(recipe), "--out", "x", "--no-occlusion", "--distant-detail", "0.2"], "").overrides
    export_recipe(recipe, tmp_path / "off", **flags)
    manifest = read_manifest(tmp_path / "off")
    assert "light" not in manifest and manifest["shading"]["distant_detail"] == 0.2


@pytest.mark.parametrize(
    ("light", "message"),
    [
        ({"sun": {"elevation": -5}}, "elevation must be at least 0"),
        ({"sun": 270}, "sun must be a table"),
        ({"oclusion": True}, "did you mean 'occlusion'"),
    ],
)
def test_a_wrong_setting_is_refused_by_name(tmp_path, light, message):
    with pytest.raises(TerrainError, match=message):
        parse_recipe(write_recipe(tmp_path, ["#808080"], light=light))


def test_a_level_has_one_light_and_no_border_shows(bpy, tmp_path):
    pieces = grids.level()
    pieces[3].set_light(sun={"direction": 300, "elevation": 15})
    whole = grids.whole()
    whole.set_light(sun={"direction": 300, "elevation": 15})
    joined = grids.stitched(pieces, lambda terrain: terrain.light())
    assert np.abs(joined - whole.light()).mean() < 0.005 and joined[..., 1].mean() < 0.7
    pieces[0].level.export(tmp_path)
    assert np.allclose(grids.stitched(pieces, lambda each: shipped_light(tmp_path / each.object.name)), joined)
    pieces[1].object.terrain_splat.light.sun.enabled = False
    assert pieces[0].light()[..., 1].min() == 1


def test_joining_keeps_the_light_that_was_set_up(bpy):
    from terrain_splat_addon import api

    pieces = [grids.piece(0, 0), grids.piece(0, 1)]
    pieces[1].set_light(sun=WEST)
    api.join(pieces)
    assert pieces[0].object.terrain_splat.light.sun.enabled


def test_the_sun_is_taken_from_a_lamp(bpy, tmp_path):
    from tests.support import renders

    terrain = grids.piece(0, 0)
    bpy.context.view_layer.objects.active = terrain.object
    with pytest.raises(RuntimeError, match="no sun lamp"):
        bpy.ops.terrain_splat.sun_from_lamp()
    lamp = renders.add_sun((2, -1, 2))
    lamp.data.color, lamp.data.energy = (1, 0.5, 0.25), 2 * np.pi
    bpy.ops.terrain_splat.sun_from_lamp()
    terrain.export(tmp_path)
    sun = read_manifest(tmp_path)["light"]["sun"]
    assert sun["direction"] == pytest.approx((2 / 3, -1 / 3, 2 / 3), abs=1e-4)
    assert sun["color"] == pytest.approx((2, 1, 0.5), abs=1e-4)


def test_a_cave_ships_dark_inside_but_for_the_sun_that_shines_into_it(bpy, tmp_path):
    terrain = cave_terrain()
    terrain.set_light(sun={"direction": 180, "elevation": 45})
    terrain.export(tmp_path)

    def light_at(y, z):
        camera = gl.looking_at((0, y - 1, z + 2), (0, y, z))
        picture = gl.render_export(tmp_path, camera, (3, 3), sun=(0, -1, 1), edit=gl.showing("vec3(light, 0.0)"))
        return picture[1, 1, :2]

    outside, mouth, deep, roof = light_at(-24, 0), light_at(4, 0), light_at(14, 0), light_at(12, 12)
    assert 0.2 <= deep[0] < 0.36 < mouth[0] < 0.64 and outside[0] > 0.85 and roof[0] > 0.95
    assert deep[1] < 0.05 and min(mouth[1], outside[1], roof[1]) > 0.95


def test_a_separated_floor_stays_in_the_shade_of_its_roof(bpy):
    from terrain_splat_addon import api

    bpy.ops.wm.open_mainfile(filepath=str(REPO / "tests" / "released" / "v2" / "vale.blend"))
    terrain, floor = (api.Terrain(bpy.data.objects[name]) for name in ("cave", "cave floor"))
    assert floor.light()[0, floor.light().shape[1] // 2, 0] < 0.4
    bpy.data.objects.remove(terrain.object)
    assert floor.light()[..., 0].min() > 0.9


def test_painted_colour_brightens(bpy, tmp_path):
    from terrain_splat_addon import api

    terrain = grids.piece(0, 0, lambda x, y: 0 * x)
    terrain.export(tmp_path / "before")
    terrain.paint_tint((1.5, 1, 0.5), [(0, 0)], radius=10, falloff="hard")
    assert terrain.tint()[256, 256] == pytest.approx((1.5, 1, 0.5, 0), abs=1e-3)
    terrain.export(tmp_path / "after", classic=True)
    again = api.import_recipe(next((tmp_path / "after").rglob("recipe.toml")))
    assert np.abs(again.tint() - terrain.tint()).max() < 0.01
    before, after = (
        gl.render_export(tmp_path / name, size=(9, 9), edit=gl.showing("surface.albedo"))
        for name in ("before", "after")
    )
    assert after[4, 4, :3] / before[4, 4, :3] == pytest.approx((1.5, 1, 0.5), abs=0.03)
    assert np.allclose(after[0], before[0], atol=0.002)
