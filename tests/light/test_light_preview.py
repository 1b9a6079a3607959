"""The baked light and the distant detail in the preview."""

import subprocess
import sys
import time

import numpy as np
import pytest

from terrain_splat_addon.pictures.images.color import srgb_to_linear
from tests.levels import grids
from tests.light.test_light_settings import WALL, WEST
from tests.paint.caves import cave_terrain
from tests.preview import scenes
from tests.support import REPO, renders
from tests.support.exports import read_ktx2, read_manifest


def shown(terrain, role):
    return scenes.pixels_of(scenes.images_of(terrain.object)[role])


def catch_up():
    """Step as the timer does, and return the names of the background jobs that were started."""
    from terrain_splat_addon.blender.preview import follow
    from terrain_splat_addon.views.preview import background

    scenes.update_depsgraph()
    jobs, deadline = set(), time.monotonic() + 120
    while follow.step():
        assert time.monotonic() < deadline
        jobs |= {"light" for key in background._workers if isinstance(key, tuple)}
        time.sleep(0.01)
    return jobs


def test_the_preview_shows_the_distant_detail_that_ships(bpy, tmp_path):
    from terrain_splat_addon.blender import preview

    terrain = scenes.make(tmp_path, layers=[*scenes.textured_layers(2), "#808080"], shading={"distant_detail": 0.5})
    preview.refresh(terrain.object)
    terrain.paint("layer2", [(10, 10)], radius=12)
    terrain.paint_tint((1.3, 1, 0.6), [(-10, 0)])
    preview.refresh(terrain.object)
    terrain.export(tmp_path / "out")
    shipped = read_ktx2(tmp_path / "out" / read_manifest(tmp_path / "out")["arrays"]["tint"]).pixels()
    assert shipped[..., 1].std() > 5
    assert np.abs(shown(terrain, "tint") * 255 - shipped).max() < 1.01


def test_sculpting_bakes_the_whole_level_again_and_a_stroke_bakes_nothing(bpy):
    from terrain_splat_addon.blender import preview
    from tests.paint.ground import sculpt

    pieces = grids.level([(0, 0), (0, 1)], lambda x, y: 0 * x)
    pieces[0].set_light(sun={"direction": 270, "elevation": 20})
    preview.refresh(*(terrain.object for terrain in pieces))
    pieces[0].paint("rock", [(30, 0)], radius=8)
    assert not catch_up()
    sculpt(pieces[0].object, lambda x, y: 20.0 * (np.hypot(x - 20, y) < 6))
    assert catch_up() == {"light"}
    assert shown(pieces[1], "light")[32, 10, 1] == 0
    assert np.allclose(shown(pieces[1], "light")[..., :2], pieces[1].light())


def test_a_cave_has_its_own_light_under_the_ground_above_it(bpy):
    from terrain_splat_addon.blender import preview

    terrain = cave_terrain()
    preview.refresh(terrain.object)
    sky, _, cave_sky, _ = shown(terrain, "light")[36, 64]
    assert sky > 0.95 and cave_sky < 0.25


@pytest.mark.every_module
def test_a_script_that_has_baked_a_preview_exits(bpy):
    script = (
        "from tests.levels import grids; from tests.preview import scenes; scenes.empty_file();"
        "from terrain_splat_addon.blender import preview; preview.refresh(grids.piece(0, 0).object)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=REPO, check=True, timeout=120)


def test_eevee_darkens_once_and_cycles_not_at_all(bpy, tmp_path):
    terrain = scenes.make(tmp_path, layers=["#808080"], ids=np.zeros((65, 65)), heights=WALL, light={"sun": WEST})
    lamp = renders.add_sun((-1, 0, 1))
    renders.set_camera((0, 0, 100), width=64)
    material = renders.wire(terrain.object, "unlit")
    tree = material.node_tree
    tree.links.new(tree.nodes["Group"].outputs["Baked Light"], tree.nodes["Emission"].inputs["Color"])
    sky = terrain.light()[32, 21, 0]

    def in_shadow(**options):
        return srgb_to_linear(renders.render((64, 64), **options)[32, 21, 0])

    # The lamp casts no shadow, so the baked one takes all of its light away.
    assert in_shadow() == pytest.approx(0.25 * sky / (0.25 + 0.5**0.5), abs=0.02)
    assert in_shadow(cycles=True) == pytest.approx(1, abs=1e-3)
    lamp.data.use_shadow = True
    assert in_shadow(shadows=True) == pytest.approx(sky, abs=0.03)
