import json
import math

import numpy as np
import pytest
from PIL import Image

from tests.paint.ground import LAYERS, grid_object, plain_terrain, plane, saved_picture, weight_at
from tests.support.exports import read_manifest, write_recipe

GREY = np.full((8, 8, 3), 128)


@pytest.fixture
def ops(bpy):
    return bpy.ops.terrain_splat


def chosen(*paths):
    return {"directory": str(paths[0].parent), "files": [{"name": path.name} for path in paths]}


@pytest.mark.every_blender
def test_from_a_mesh_to_an_export(bpy, api, ops, tmp_path):
    for name in "Grass001_1K-JPG_Color.png", "Grass001_1K-JPG_NormalGL.png", "rock_diff_1k.png", "rock_nor_dx_1k.png":
        saved_picture(tmp_path / name, np.full((8, 8, 3), (128, 128, 255)))
    obj = grid_object(lambda x, y: x.clip(min=0) ** 2 / 40)
    obj.modifiers.new("twice", "ARRAY")
    ops.make_terrain(resolution=65)
    assert not ops.make_terrain.poll()
    ops.add_texture_layers(directory=str(tmp_path))
    ops.slope_blend()
    terrain, (grass, rock) = api.Terrain(obj), obj.terrain_splat.layers
    assert terrain.control_size == (65, 33) and terrain.layers == ["Grass001", "rock"]
    assert (grass.normal_convention, rock.normal_convention) == ("auto", "auto")
    obj.terrain_splat.export.layer_size_menu = "16"
    ops.export(directory=str(tmp_path / "out"))
    assert [layer["name"] for layer in read_manifest(tmp_path / "out")["layers"]] == terrain.layers
    assert obj.terrain_splat.export.layer_size == 16


def test_a_mesh_with_no_ground_is_refused(bpy, ops):
    bpy.ops.mesh.primitive_plane_add(rotation=(math.pi / 2, 0, 0))
    bpy.ops.object.transform_apply()
    with pytest.raises(RuntimeError, match="no area"):
        ops.make_terrain()
    bpy.ops.mesh.primitive_circle_add()
    with pytest.raises(RuntimeError, match="no faces"):
        ops.make_terrain()
    assert not ops.add_color_layer.poll()


def test_import_heightmap_keeps_its_proportions_and_way_round(bpy, api, ops, tmp_path):
    heights = np.zeros((17, 33), np.uint16)
    heights[0, -1] = 65535
    Image.fromarray(heights).save(tmp_path / "peak.png")
    ops.import_heightmap(filepath=str(tmp_path / "peak.png"), size=2000, height=30, resolution=65)
    for terrain in api.Terrain(bpy.context.object), api.import_heightmap(tmp_path / "peak.png", 2000, 30, 65):
        assert terrain.control_size == (65, 33)
        assert max((vertex.co[:] for vertex in terrain.object.data.vertices), key=lambda co: co[2]) == (1000, 500, 30)
    assert 20 < bpy.context.workspace.terrain_splat_brush.radius < 250


def test_import_recipe_makes_the_uv_maps_that_stages_read(bpy, ops, tmp_path):
    stage = {"name": "light", "texture": GREY.astype(np.uint8), "coordinates": "uv", "uv_map": "Lightmap"}
    ops.import_recipe(filepath=str(write_recipe(tmp_path, ["#123"], stage=[stage], size=[40, 20])))
    mesh = bpy.data.objects["field"].data
    places = np.array([mesh.vertices[loop.vertex_index].co.xy for loop in mesh.loops])
    assert np.allclose([uv.vector for uv in mesh.uv_layers["Lightmap"].uv], places / (40, 20) + 0.5, atol=1e-6)


def test_import_recipe_right_after_the_selection_was_deleted(bpy, api, tmp_path):
    bpy.data.objects.remove(grid_object())
    assert api.import_recipe(write_recipe(tmp_path, ["#123"])).object == bpy.context.object


def test_a_failed_import_leaves_no_object(bpy, ops, tmp_path):
    with pytest.raises(RuntimeError, match=r"gone\.png"):
        ops.import_recipe(filepath=str(write_recipe(tmp_path, [{"albedo": "gone.png"}])))
    with pytest.raises(RuntimeError, match=r"gone\.png"):
        ops.import_heightmap(filepath=str(tmp_path / "gone.png"))
    assert not bpy.data.objects


def test_layers_are_added_all_or_none(field, ops, tmp_path):
    good, torn = saved_picture(tmp_path / "moss_color.png", GREY), tmp_path / "mud_color.png"
    torn.write_bytes(b"not a picture")
    with pytest.raises(RuntimeError, match=r"mud_color\.png"):
        ops.add_texture_layers(directory=str(tmp_path))
    assert field.layers == LAYERS
    ops.add_texture_layers(**chosen(good))
    assert field.add_layers_from(good) == ["moss.001"] and field.layers == [*LAYERS, "moss", "moss.001"]


def test_colour_variants_become_layers_and_other_pictures_are_listed(field, ops, tmp_path, capfd):
    for name in "Mud_COL_VAR1_3K", "Mud_COL_VAR2_3K", "Mud_GLOSS_3K", "holiday":
        saved_picture(tmp_path / f"{name}.png", GREY)
    with pytest.warns(UserWarning, match=r"no layer was made of holiday\.png"):
        assert field.add_layers_from(tmp_path) == ["Mud_VAR1", "Mud_VAR2"]
    assert all(layer.roughness and layer.invert_roughness for layer in field.object.terrain_splat.layers[-2:])
    assert field.add_layers_from(tmp_path / "holiday.png") == ["holiday"]
    ops.add_texture_layers(directory=str(tmp_path))
    assert "holiday.png" in capfd.readouterr().out


def test_every_corpus_material_becomes_one_layer(field, corpus):
    folders = [path for path in (corpus / "materials").iterdir() if path.is_dir()]
    assert len(field.add_layers_from(corpus / "materials")) == len(folders)
    assert all(layer.albedo for layer in field.object.terrain_splat.layers[3:])


def test_a_layer_from_packed_images_exports(bpy, field, ops, tmp_path):
    for name in "clay_albedo.png", "clay_rough.png":
        bpy.data.images.load(str(saved_picture(tmp_path / name, GREY))).pack()
        (tmp_path / name).unlink()
    ops.add_image_layer(image="clay_albedo.png")
    assert field.object.terrain_splat.layers["clay"].roughness.name == "clay_rough.png"
    field.fill("clay")
    assert [layer["name"] for layer in field.export(tmp_path / "out")["layers"]] == ["clay"]


def test_the_layer_list(field, ops):
    settings = field.object.terrain_splat
    ops.add_color_layer()
    for direction in "DOWN", "UP", "UP":
        ops.move_layer(direction=direction)
    assert field.layers == ["grass", "Layer", "rock", "sand"] and settings.active_layer == 1
    settings.layers[1].name = "rock"
    ops.set_base_layer()
    assert field.pick((0, 0)) == "rock.001"
    for solo in True, False:
        ops.solo_layer(position=1)
        assert field.object.terrain_splat_preview.solo == solo
    for _ in range(3):
        ops.remove_layer()
    with pytest.raises(RuntimeError, match="at least one layer"):
        ops.remove_layer()
    assert field.layers == ["grass"] and (field.weights() == 1).all()


def test_the_stage_list(field, ops):
    assert not ops.remove_stage.poll()
    for preset in "macro", "custom", "vertex_tint":
        ops.add_stage(preset=preset)
    ops.move_stage(direction="UP")
    assert field.stages == ["macro", "vertex_tint", "Stage"]
    ops.remove_stage()
    assert field.stages == ["macro", "Stage"]


def test_height_blend_leaves_out_unticked_layers_and_then_keeps_to_its_choice(ramp, ops):
    ops.height_blend()
    assert [ramp.pick((x, 0)) for x in (-20, 10, 31)] == LAYERS
    ops.height_blend(bands=[{"name": name, "use": name != "rock"} for name in LAYERS])
    ops.height_blend()
    assert not plane(ramp, "rock").any() and ramp.pick((31, 0)) == "sand"


def test_slope_blend_can_clear_the_paint_that_hides_it(ramp, ops):
    ramp.fill("grass")
    ops.slope_blend(angle=math.radians(20))
    assert ramp.pick((16, 0)) == "grass"
    ops.slope_blend(angle=math.radians(20), clear_paint=True)
    assert ramp.pick((16, 0)) == "sand"


def test_fit_bake_and_clear(ramp, ops):
    ops.fit_heights()
    assert weight_at(ramp, "sand", 16, 0) == pytest.approx(0.5, abs=1e-3) and weight_at(ramp, "sand", 32, 0) == 1
    ops.bake_rules()
    ramp.set_rule("sand", enabled=False)
    assert ramp.pick((30, 0)) == "sand"
    ops.clear_paint()
    assert ramp.pick((30, 0)) == "grass"


def test_resolution_and_refit(field, ops):
    ops.set_resolution(square=False, size=(33, 9))
    assert field.control_size == (33, 9)
    ops.set_resolution(longer_side=17)
    field.object.modifiers.new("twice", "ARRAY")
    ops.refit()
    assert field.control_size == (33, 17)


def test_import_maps_of_each_kind(field, ops, tmp_path):
    def corners():
        return [field.pick(point) for point in ((-32, 32), (32, 32), (-32, -32))]

    splat = saved_picture(tmp_path / "splat.png", [[[0, 0, 255], [0, 255, 0]], [[255, 0, 0]] * 2])
    ops.import_maps(**chosen(splat), keep_size=True)
    assert corners() == ["sand", "rock", "grass"] and field.control_size == (129, 129)
    ops.import_maps(**chosen(saved_picture(tmp_path / "ids.png", [[1, 2], [2, 0]])), kind="ID_MAP")
    assert corners() == ["rock", "sand", "sand"] and field.control_size == (2, 2)
    north = saved_picture(tmp_path / "Rock_Mask.png", [[255, 255], [0, 0]])
    ops.import_maps(**chosen(north, saved_picture(tmp_path / "sand.png", [[0, 0], [200, 200]])), kind="MASKS")
    assert corners() == ["rock", "rock", "sand"]
    field.object.terrain_splat.active_layer = 0
    ops.import_maps(**chosen(north), kind="MASK")
    assert corners() == ["grass", "grass", "sand"]
    with pytest.raises(RuntimeError, match="no layer's name"):
        ops.import_maps(**chosen(splat), kind="MASKS")
    with pytest.raises(RuntimeError, match="id 255"):
        ops.import_maps(**chosen(north), kind="ID_MAP")
    assert corners() == ["grass", "grass", "sand"]


def test_export_needs_a_folder_that_it_can_find(field, ops):
    with pytest.raises(RuntimeError, match="Choose a folder"):
        ops.export()
    with pytest.raises(RuntimeError, match="save the file first"):
        ops.export(directory="//out")


def test_the_live_cost_is_what_the_export_reports(bpy, ops, tmp_path):
    from terrain_splat_addon.blender.export.estimates import live_cost

    terrain = plain_terrain()
    terrain.paint("rock", [(0, 0)])
    terrain.set_layer("rock", cliff=True)
    terrain.set_export(slots=2, targets="android")
    terrain.object.terrain_splat.export_folder = str(tmp_path)
    ops.export()
    report, cost = json.loads((tmp_path / "report.json").read_text()), live_cost(terrain.object)
    sizes = report["gpu_bytes"]["android"]
    assert cost.fetches == report["fetches"]["indexed"]
    assert (cost.control_bytes, cost.array_bytes) == (sizes["control"], sizes["arrays"])


def test_the_last_target_cannot_be_switched_off(field):
    field.object.terrain_splat.export.targets = set()
    assert field.object.terrain_splat.export.targets == {"android"}


@pytest.mark.every_blender
def test_everything_has_a_tooltip(bpy, ops):
    operators = [getattr(ops, name).get_rna_type() for name in dir(ops)]
    tips = {operator.identifier: operator.description for operator in operators}
    owners = {bpy.types.Object: "terrain_splat", bpy.types.WorkSpace: "terrain_splat", bpy.types.Scene: "terrain_splat"}
    waiting = [p for owner, start in owners.items() for p in owner.bl_rna.properties if p.identifier.startswith(start)]
    waiting += [prop for operator in operators for prop in operator.properties]
    for prop in waiting:
        if prop.is_runtime and not prop.is_hidden:
            tips[prop] = prop.description
            tips |= {(prop, item.name): item.description for item in getattr(prop, "enum_items", ())}
            # An object that a setting points at has the settings again, and those of other add-ons.
            if not isinstance(kind := getattr(prop, "fixed_type", None), bpy.types.ID):
                waiting += getattr(kind, "properties", ())
    assert len(operators) > 15 and len(tips) > 200
    assert [key for key, tip in tips.items() if len(tip) < 10 or "undocumented" in tip] == []
