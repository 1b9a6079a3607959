"""Each step of the .blend format, however the old data comes into the open file."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.paint.ground import plain_terrain
from tests.support.released import RULE_STEPS, in_steps

HERE = Path(__file__).parent
WEIGHTS = np.load(HERE / "v2" / "arrays.npz")["west/weights"]
pytestmark = pytest.mark.every_module


@pytest.fixture
def api(bpy):
    from terrain_splat_addon import api

    return api


@pytest.fixture
def vale(tmp_path):
    return shutil.copytree(HERE / "v2", tmp_path / "v2") / "vale.blend"


def formats(bpy):
    headers = (obj.get("terrain_splat_data") or obj.get("terrain_splat_library") for obj in bpy.data.objects)
    return {header["format"] for header in headers if header}


@pytest.mark.parametrize("file", ["v1/glen.blend", "v2/vale.blend", "v2/alpine.blend"])
def test_opening_upgrades_everything_to_the_current_format(bpy, file):
    bpy.ops.wm.open_mainfile(filepath=str(HERE / file))
    assert formats(bpy) == {3}
    ours = [obj for obj in bpy.data.objects if "terrain_splat_data" in obj or "terrain_splat_library" in obj]
    assert {obj.terrain_splat.shading.distant_detail for obj in ours} == {0}


def test_from_format_1_the_looks_that_it_lacked_stay_off(bpy):
    from terrain_splat_addon.blender import state

    bpy.ops.wm.open_mainfile(filepath=str(HERE / "v1" / "glen.blend"))
    spec = state.spec_of(bpy.data.objects["glen"])
    assert not spec.shading.anti_tiling and not spec.shading.transition
    assert all(spec.wants_sides(layer) == (layer.cliff and layer.has_pictures) for layer in spec.layers)
    assert {layer.anti_tiling for layer in spec.layers} == {"turn"}


def test_only_the_layers_that_were_laid_from_the_side_still_are(bpy, vale):
    from terrain_splat_addon.blender import state

    bpy.ops.wm.open_mainfile(filepath=str(vale))
    for name in "west", "east":
        spec = state.spec_of(bpy.data.objects[name])
        assert [layer.name for layer in spec.layers if not layer.from_above] == ["rock"]
        assert spec.shading.cliffs == "baked"


@pytest.mark.parametrize(
    ("stored", "ticked", "upgraded"), [(None, False, "off"), (None, True, "baked"), ("baked", False, "off")]
)
def test_shading_that_was_never_touched_stays_plain(bpy, stored, ticked, upgraded):
    from terrain_splat_addon.blender import state
    from terrain_splat_addon.blender.data import storage

    obj = plain_terrain(texels=17).object
    for name in "transition", "anti_tiling", "cliffs":
        obj.terrain_splat.shading.property_unset(name)
    if stored:
        obj.terrain_splat.shading.cliffs = stored
    obj.terrain_splat.layers[0].cliff = ticked
    storage.header_of(obj)["format"] = 2
    storage.upgrade(obj)
    shading = state.spec_of(obj).shading
    assert (shading.transition, shading.anti_tiling, shading.cliffs) == (0, False, upgraded)


def test_from_format_2_the_library_owns_the_layers_and_a_terrain_keeps_its_own(bpy, api, vale):
    bpy.ops.wm.open_mainfile(filepath=str(vale))
    west, east, north = (api.Terrain(bpy.data.objects[name]) for name in ("west", "east", "north"))
    painted = east.weights()
    west.set_layer("sand", name="beach")
    assert east.layers == west.library.layers and "beach" in east.layers
    assert np.array_equal(east.weights(), painted)
    north.set_layer("peat", tile_size=2)
    assert north.stages == ["macro"]
    with pytest.raises(api.TerrainError, match="read-only"):
        north.set_layer("moss", tile_size=2)


@pytest.mark.parametrize("way", ["append", "link", "override"])
def test_format_2_from_another_file_is_whole_before_and_after_a_save(bpy, api, vale, way):
    with bpy.data.libraries.load(str(vale), link=way != "append") as (present, wanted):
        wanted.objects = [name for name in present.objects if name in ("west", "east", "road")]
    for obj in wanted.objects:
        bpy.context.collection.objects.link(obj)
    if way == "override":
        bpy.data.objects["west"].override_create(remap_local_usages=True)
    for _ in range(2):
        west = api.Terrain(bpy.context.scene.objects["west"])
        assert np.abs(in_steps(west.weights()) - WEIGHTS).max() <= 8 * RULE_STEPS
        assert west.layers == west.library.layers
        bpy.ops.wm.save_as_mainfile(filepath=str(vale.parent / "new.blend"))
        assert formats(bpy) == {3}
        bpy.ops.wm.revert_mainfile()
