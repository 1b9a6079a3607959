"""What the sidebar's buttons do, as far as that needs no window."""

from contextlib import nullcontext

import numpy as np
import pytest
from PIL import Image

from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.terrain.rules.altitude import altitude, is_built
from tests.paint.ground import LAYERS, plain_terrain, weight_at
from tests.support.exports import read_manifest


def material(folder, *names):
    folder.mkdir(exist_ok=True)
    for name in names:
        Image.new("RGB", (8, 8), (128, 128, 255)).save(folder / f"{name}.png")
    return folder


def test_a_replaced_material_keeps_the_layer_and_none_of_the_old_pictures(field, bpy, tmp_path):
    field.replace_material("rock", material(tmp_path / "old", "Old_Color", "Old_NormalDX", "Old_Displacement"))
    field.set_layer("rock", tile_size=7, rule={"noise": {}})
    field.paint("rock", [(0, 0)])
    before, layer = field.weights(), field.object.terrain_splat.layers["rock"]
    assert (layer.normal_convention, layer.height.name) == ("auto", "Old_Displacement.png")
    field.object.terrain_splat.active_layer = 1
    bpy.ops.terrain_splat.replace_material(directory=str(material(tmp_path / "new", "New_Color", "New_NormalGL")))
    assert (layer.albedo.name, layer.normal.name, layer.height) == ("New_Color.png", "New_NormalGL.png", None)
    assert (field.layers, layer.tile_size, layer.normal_convention) == (LAYERS, 7, "auto")
    assert np.array_equal(field.weights(), before)

    (material(tmp_path / "broken", "Bad_Color") / "Bad_Normal.png").write_text("no picture")
    for folder, message in ("", "materials .*New, Old.*one"), ("nowhere", "no such file"), ("broken", "Bad_Normal"):
        with pytest.raises(TerrainError, match=message):
            field.replace_material("rock", tmp_path / folder)
        assert layer.albedo.name == "New_Color.png"


@pytest.mark.every_blender
def test_a_duplicate_has_every_setting_and_no_paint(field, bpy):
    from terrain_splat_addon.blender import state

    field.paint("rock", [(0, 0)])
    picture = bpy.data.images.new("made here", 8, 8)
    field.set_layer("rock", albedo=picture, tint=[1, 0.5, 0], locked=True, rule={"slope": {"min": 33}})
    assert field.duplicate_layer("rock") == "rock.001"
    assert field.layers == ["grass", "rock", "rock.001", "sand"]
    _, original, copy, _ = state.spec_of(field.object).layers
    assert vars(copy) == vars(original) | {"id": 3, "name": "rock.001", "locked": False}
    assert weight_at(field, "rock", 0, 0) > 0.9 and weight_at(field, "rock.001", 0, 0) == 0
    bpy.ops.terrain_splat.duplicate_layer()
    assert field.layers[2:] == ["rock.001", "rock.001.001", "sand"]


def test_a_picture_is_opened_into_its_setting(field, bpy, tmp_path):
    path = material(tmp_path, "bumps") / "bumps.png"
    bpy.ops.terrain_splat.open_picture(owner="object.terrain_splat.layers[1]", setting="normal", filepath=str(path))
    image = field.object.terrain_splat.layers[1].normal
    assert image.name == "bumps.png" and image.colorspace_settings.is_data


def test_a_height_limit_closes_within_the_terrain_and_opens_again(ramp, bpy):
    from terrain_splat_addon.blender.ui.base import address_of

    heights, seen = ramp.object.terrain_splat.layers["rock"].rule.height, []
    for end in "min", "max", "min", "max":
        bpy.ops.terrain_splat.toggle_limit(part=address_of(heights), end=end)
        seen.append((round(heights.min), round(heights.max)))
    assert seen == [(16, 100_000), (16, 24), (-100_000, 24), (-100_000, 100_000)]


def test_names_tell_how_high_a_material_lies():
    low_to_high = ["coast_sand_01", "brown_mud", "Grass001", "forest_leaves_02", "Thing", "GroundRocky", "ROCK", "Snow"]
    assert sorted(sorted(low_to_high), key=altitude) == low_to_high
    assert all(map(is_built, ["Bricks076C", "PavingStones070", "cobblestone_floor", "dirt road"]))
    assert not any(map(is_built, [*low_to_high, "broad leaves"]))


def test_the_button_orders_bands_by_name_and_scripts_keep_the_lists_order(ramp, bpy):
    from terrain_splat_addon.blender.layers import height_bands
    from terrain_splat_addon.terrain.rules.autoblend import HeightBlend

    ramp.add_layer("Bricks")
    ramp.move_layer("Bricks", 0)
    ramp.add_layer("flowers", rule={"noise": {}})
    suggested = height_bands.suggested_bands(ramp.object)
    assert [name for name, use in suggested.items() if use] == ["sand", "grass", "rock"]
    bpy.ops.terrain_splat.height_blend()
    assert ramp.layers == ["Bricks", *LAYERS, "flowers"] and ramp.pick((-20, 0)) == "Bricks"

    def tuned():
        return height_bands.tuned_layers(ramp.object, height_bands.suggested_bands(ramp.object), HeightBlend())

    assert tuned() == []
    ramp.set_rule("rock", height={"min": 3})
    assert tuned() == ["rock"]


def test_no_two_things_are_labelled_height_blend(field, bpy):
    setting = field.object.terrain_splat.shading.bl_rna.properties["height_blend"]
    assert setting.name != bpy.ops.terrain_splat.height_blend.get_rna_type().name


def test_the_panel_counts_the_triangles_that_ship(field, bpy, tmp_path):
    from terrain_splat_addon.blender.export.estimates import live_triangles

    field.object.modifiers.new("Finer", "SUBSURF").levels = 1
    field.export(tmp_path)
    assert live_triangles(field.object) == read_manifest(tmp_path)["tiles"][0]["mesh"]["triangles"] == 8192


def test_the_preview_tells_while_it_is_behind(field):
    from terrain_splat_addon.blender.preview import follow

    follow.refresh(field.object)
    assert follow.lag(field.object) == ""
    field.set_rule("rock", noise={})
    assert "weights" in follow.lag(field.object)
    follow.refresh(field.object)
    assert follow.lag(field.object) == ""


def test_pressing_the_buttons_in_order_puts_rock_on_the_cliffs_and_grass_off_the_road(bpy, tmp_path):
    from terrain_splat_addon import api

    bpy.ops.mesh.primitive_grid_add(x_subdivisions=16, y_subdivisions=16, size=64)
    for vertex in bpy.context.object.data.vertices:
        vertex.co.z = max(vertex.co.x, 0) ** 2 / 25
    ops = bpy.ops.terrain_splat
    ops.make_terrain(resolution=65)
    terrain = api.Terrain(bpy.context.object)
    ops.add_texture_layers(directory=str(material(tmp_path, "Grass_Color", "Rock_Color", "Sand_Color")))
    ops.slope_blend()
    assert terrain.pick((31, 25)) == "Rock"
    ops.add_road()
    ops.scatter_on_layer(source="GRASS", fit=True)
    assert [obj.terrain_splat_scatter.layer for obj in bpy.data.objects if "terrain_splat_plants" in obj] == ["Grass"]


def test_a_road_is_edited_and_left_again_by_buttons(field, bpy):
    curve = field.add_road("Road")
    bpy.ops.terrain_splat.edit_road(name=curve.name)
    assert bpy.context.edit_object == curve
    bpy.ops.terrain_splat.select_terrain(name=field.object.name)
    assert (bpy.context.mode, bpy.context.selected_objects) == ("OBJECT", [field.object])
    curve.hide_set(True)
    with pytest.raises(RuntimeError, match="hidden"):
        bpy.ops.terrain_splat.edit_road(name=curve.name)


def test_a_plant_is_chosen_by_name_and_a_road_is_none(field, bpy):
    from terrain_splat_addon.blender.ui.operators.scatter import offered_plants

    field.add_road("Road")
    bpy.ops.mesh.primitive_cone_add(depth=8, radius1=2)
    tree = bpy.context.object
    bpy.context.scene.collection.objects.link(tree.copy())
    bpy.ops.terrain_splat.select_terrain(name=field.object.name)
    assert offered_plants(bpy.context) == [tree]
    bpy.ops.terrain_splat.scatter_on_layer(source="OBJECT", name=tree.name, fit=True)
    (settings,) = (obj.terrain_splat_scatter for obj in bpy.data.objects if "terrain_splat_plants" in obj)
    assert settings.object == tree and settings.spacing > 2 and settings.layer == "grass"


def test_platforms_are_ticked_one_by_one_and_the_last_stays(field, bpy):
    field.set_export(targets="android")
    for target in "ios", "android":
        bpy.ops.terrain_splat.toggle_target(target=target)
    with pytest.raises(RuntimeError, match="needs a platform"):
        bpy.ops.terrain_splat.toggle_target(target="ios")
    assert field.object.terrain_splat.export.targets == {"ios"}


@pytest.mark.parametrize(
    ("place", "refusal"), [((66, -3, 0), ""), ((80, 0, 0), "gap of 16 m"), ((66, -3, 5), "step in height")]
)
def test_the_join_button_snaps_a_terrain_that_was_dragged_near_and_else_moves_nothing(field, bpy, place, refusal):
    other = plain_terrain().object
    other.location = place
    bpy.context.view_layer.objects.active = field.object
    for obj in field.object, other:
        obj.select_set(True)
    with pytest.raises(RuntimeError, match=refusal) if refusal else nullcontext():
        bpy.ops.terrain_splat.join_level(snap=True)
    assert other.location[:] == (place if refusal else (64, 0, 0))
    assert field.object.location.length == 0 and bool(field.level) == (not refusal)
