import inspect
import re

import numpy as np
import pytest

from terrain_splat_addon.errors import TerrainError
from tests.paint.ground import LAYERS, grid_object, plain_terrain, plane, saved_picture
from tests.support import REPO
from tests.support.exports import read_manifest, shipped_weights


def test_a_stroke_is_in_the_export_and_overrides_are_not_stored(field, tmp_path):
    field.paint("rock", [(0.0, 0.0), (20.0, 5.0)], radius=8.0, strength=0.5)
    assert field.export(tmp_path, slots=2)["slots"] == 2 and field.object.terrain_splat.export.slots == 3
    assert np.abs(shipped_weights(tmp_path) - field.weights()[..., :2]).max() < 1 / 255


def test_only_a_mesh_becomes_a_terrain_and_only_once(bpy, api, field):
    with pytest.raises(TerrainError, match="a terrain already"):
        api.make_terrain(field.object)
    with pytest.raises(TerrainError, match="not a mesh"):
        api.make_terrain(bpy.data.objects.new("empty", None))
    with pytest.raises(TerrainError, match="not a terrain"):
        api.Terrain(grid_object())
    with pytest.raises(TerrainError, match="not a terrain"):
        api.Terrain(bpy.data.objects.get("misspelt"))


def test_a_loop_of_links_is_refused_by_name(bpy, field, tmp_path):
    loop = tmp_path / "loop.png"
    loop.symlink_to(loop)
    with pytest.raises(TerrainError, match=r"loop\.png"):
        field.set_layer("rock", albedo=loop)
    with pytest.raises(TerrainError, match=r"loop\.png"):
        field.add_layers_from(loop)
    with pytest.raises(RuntimeError, match=r"^Error: \S*loop\.png"):
        bpy.ops.terrain_splat.import_heightmap(filepath=str(loop))


def test_settings_change_all_together_or_not_at_all(field):
    rock = field.object.terrain_splat.layers["rock"]
    for wrong, message in ({"tile_size": 0}, "tile_size"), ({"albedo": "gone.png"}, "gone"), ({"tnit": 1}, "'tint'"):
        with pytest.raises(TerrainError, match=message):
            field.set_layer("rock", cliff=True, **wrong)
    assert not rock.cliff
    field.set_rule("rock", slope={"min": 40}, height={"max": 3})
    field.set_rule("rock", slope={"fade": 4}, height=None)
    assert np.degrees([rock.rule.slope.min, rock.rule.slope.fade]) == pytest.approx([40, 4])
    assert not rock.rule.height.enabled


def test_stages_and_shading_reach_the_export(field, tmp_path):
    assert field.add_stage("detail") == "detail" and field.add_stage(name="detail") == "detail.001"
    field.remove_stage("detail.001")
    with pytest.raises(TerrainError, match="has none"):
        field.export(tmp_path / "out")
    field.set_stage("detail", texture=saved_picture(tmp_path / "grain.png", np.full((8, 8), 128)))
    field.export(tmp_path / "plain")
    field.set_shading(height_blend=True)
    assert field.export(tmp_path / "out")["fetches"]["for_stages"] == 1
    assert read_manifest(tmp_path / "out")["shading"] != read_manifest(tmp_path / "plain")["shading"]


def test_imported_maps_go_to_the_named_layers(field, tmp_path):
    white, red = saved_picture(tmp_path / "w.png", np.full((4, 4), 255)), np.full((4, 4, 3), (255, 0, 0))
    field.import_splatmaps(saved_picture(tmp_path / "r.png", red), ["sand", "rock"])
    assert (plane(field, "sand") == 1).all() and field.control_size == (4, 4)
    notes = field.import_id_map(saved_picture(tmp_path / "i.png", np.zeros((2, 2))), ["rock"], keep_size=True)
    assert (plane(field, "rock") == 1).all() and "resampled" in notes[0]
    field.import_masks({"grass": white, "sand": white})
    field.paint_mask("rock", saved_picture(tmp_path / "g.png", np.full((4, 4), 51)))
    assert field.layers == LAYERS and np.allclose(field.weights(), [0.4, 0.2, 0.4], atol=1e-4)


def test_an_empty_name_becomes_the_default_one(field):
    assert [field.add_layer(""), field.add_layer(""), field.add_stage(name="")] == ["Layer", "Layer.001", "Stage"]


def test_a_snapshot_carries_split_normals_only_where_there_are_any(ramp):
    from terrain_splat_addon.blender.state import snapshot_of

    normals = snapshot_of(ramp.object).mesh.corner_normals
    assert set(np.round(normals.values[normals.corners][..., 2] ** 2, 4).ravel()) == {0.5, 1}
    ramp.object.data.shade_smooth()
    assert snapshot_of(ramp.object).mesh.corner_normals is None


def test_the_reference_names_every_function_operator_and_brush_setting(bpy, api):
    from terrain_splat_addon.terrain.brushes.settings import Brush

    documented = set(re.findall(r"`(\w+)", (REPO / "docs/api.md").read_text()))
    methods = [name for name, _ in inspect.getmembers(api.Terrain) if not name.startswith("_")]
    assert {*api.__all__, *methods, *dir(bpy.ops.terrain_splat), *Brush.__annotations__} <= documented


def test_an_export_folder_can_be_relative_to_the_blend(bpy, tmp_path):
    terrain = plain_terrain()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "terrain.blend"))
    terrain.export("//out")
    assert (tmp_path / "out" / "terrain.json").is_file()
