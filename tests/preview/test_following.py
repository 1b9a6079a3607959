"""How the preview follows edits. Nothing here renders."""

import time

import numpy as np
import pytest

from tests.preview import scenes
from tests.support import terrains
from tests.support.exports import read_control

COLORS = [f"#{number * 25:02x}4080" for number in range(8)]


@pytest.fixture
def preview(bpy):
    from terrain_splat_addon.blender import preview

    return preview


def run_timer():
    """What a window's timer does until there is no work left."""
    from terrain_splat_addon.blender.preview import follow

    deadline = time.monotonic() + 120
    while follow.step():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def assert_shows_the_export(terrain, folder):
    terrain.export(folder, keep_unused=True)
    indices, weights = read_control(folder)
    shown = scenes.shown_control(terrain.object, indices.shape[2], patched=True)
    assert np.array_equal(shown[0], indices)
    assert np.array_equal(shown[1], weights)


def busy(folder, side=300, **options):
    weights = terrains.soft((side, side), 8, softness=1.3)
    return scenes.make(folder, layers=COLORS, weights=weights, heights=np.zeros((2, 2)), **options)


@pytest.mark.every_blender
def test_a_script_pays_for_the_preview_only_when_it_saves(bpy, tmp_path):
    terrain = busy(tmp_path, 65)
    terrain.paint("layer1", [(0, 0)], radius=9)
    terrain.export(tmp_path / "out")
    assert not bpy.data.node_groups
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "first.blend"))
    terrain.paint("layer2", [(5, 5)], radius=9)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "second.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "second.blend"))
    assert_shows_the_export(type(terrain)(bpy.data.objects["field"]), tmp_path / "out")


@pytest.mark.parametrize("ending", ["kept", "cancelled"])
def test_a_stroke_settles_to_what_an_export_writes(preview, tmp_path, ending):
    from terrain_splat_addon.blender import state

    terrain = busy(tmp_path, 600)
    run_timer()
    before = scenes.shown_control(terrain.object, 3, patched=True)
    canvas = scenes.stroke(terrain, 3, [(-20, -20), (-12, -15)], radius=2, strength=0.6)
    assert not np.array_equal(before, scenes.shown_control(terrain.object, 3, patched=True))
    if ending == "kept":
        state.store_paint(terrain.object, canvas.paint)
    preview.end_stroke(terrain.object)
    run_timer()
    assert_shows_the_export(terrain, tmp_path / "out")


def test_a_stroke_too_long_for_the_patch_shows_whole(preview, tmp_path):
    terrain = scenes.make(tmp_path, layers=COLORS, ids=np.zeros((80, 1200)), heights=np.zeros((2, 2)), size=[600, 40])
    preview.refresh(terrain.object)
    scenes.stroke(terrain, 5, [(x, 0) for x in range(-300, 301, 20)], radius=6)
    indices, weights = scenes.shown_control(terrain.object, 3, patched=True)
    assert ((indices == 5) * weights).sum(axis=-1)[40].min() > 200


def test_the_timer_follows_layers_slots_and_rules(preview, tmp_path):
    from terrain_splat_addon.blender.preview import follow

    terrain = scenes.make(tmp_path, layers=3, heights=scenes.hills())
    follow.step()
    assert follow.is_loading(terrain.object)
    run_timer()
    assert not follow.is_loading(terrain.object)
    assert_shows_the_export(terrain, tmp_path / "out")
    terrain.set_export(slots=2)
    terrain.add_layer("rock")
    terrain.remove_layer("layer0")
    terrain.slope_blend("rock")
    run_timer()
    assert_shows_the_export(terrain, tmp_path / "out")
    terrain.object.data.vertices[500].co.z += 20
    terrain.object.data.update()
    scenes.update_depsgraph()
    run_timer()
    assert_shows_the_export(terrain, tmp_path / "out")


def test_values_and_layers_leave_the_nodes_alone(preview, tmp_path):
    terrain = scenes.make(tmp_path, stage=[{"name": "macro", "texture": scenes.blotches(0)}])
    preview.refresh(terrain.object)
    marker = terrain.object.terrain_splat_preview.node_group.nodes.new("NodeFrame").name = "marker"
    scenes.change_every_value(terrain)
    preview.refresh(terrain.object)
    assert marker in terrain.object.terrain_splat_preview.node_group.nodes
    terrain.set_export(slots=4)
    preview.refresh(terrain.object)
    assert marker not in terrain.object.terrain_splat_preview.node_group.nodes


def test_the_image_count_does_not_grow_with_the_layers(bpy, preview, tmp_path):
    counts = set()
    for count in 2, 16, 40:
        terrain = scenes.make(tmp_path, f"of{count}", count)
        preview.refresh(terrain.object)
        counts.add(len(set(scenes.images_of(terrain.object).values())))
    assert counts == {6}


def test_an_albedo_only_terrain_reads_its_layers_once(bpy, preview, tmp_path):
    from terrain_splat_addon.blender.preview import follow

    terrain = scenes.make(tmp_path, export={"normals": False})
    preview.refresh(terrain.object)
    terrain.set_layer("layer0", tile_size=3)
    follow.step()
    assert not follow.is_loading(terrain.object)


def test_rebuilding_leaves_nothing_behind_and_keeps_an_artists_links(bpy, preview, tmp_path):
    from tests.support import renders

    terrain = scenes.make(tmp_path)
    material = renders.wire(terrain.object, "diffuse")
    before = len(bpy.data.node_groups), len(bpy.data.images), len(material.node_tree.links)
    for slots, size in (2, 16), (4, 64):
        terrain.set_export(slots=slots, layer_size=size)
        preview.refresh(terrain.object)
    assert (len(bpy.data.node_groups), len(bpy.data.images), len(material.node_tree.links)) == before
    assert terrain.object.active_material == material


def test_the_meshs_own_material_is_kept(bpy, preview):
    from terrain_splat_addon import api

    bpy.ops.mesh.primitive_plane_add()
    obj, own = bpy.context.object, bpy.data.materials.new("own")
    obj.data.materials.append(own)
    preview.refresh(api.make_terrain(obj, 9).object)
    assert obj.active_material == obj.terrain_splat_preview.material
    assert obj.data.materials[0] == own


def test_a_duplicate_gets_a_preview_of_its_own(bpy, preview, tmp_path):
    original = scenes.make(tmp_path)
    preview.refresh(original.object)
    bpy.ops.object.duplicate()
    copy = type(original)(bpy.context.object)
    copy.paint("layer2", [(0, 0)], radius=20)
    for terrain in copy, original:
        preview.refresh(terrain.object)
    for terrain in copy, original:
        assert_shows_the_export(terrain, tmp_path / "out")
        nodes = terrain.object.active_material.node_tree.nodes
        assert nodes["Group"].node_tree == terrain.object.terrain_splat_preview.node_group
    assert scenes.images_of(copy.object)["albedo"] == scenes.images_of(original.object)["albedo"]


@pytest.mark.every_module
def test_undo_and_redo_are_followed(bpy, preview, tmp_path):
    terrain = busy(tmp_path, 65)
    bpy.ops.ed.undo_push()
    preview.refresh(terrain.object)
    for layer in "layer1", "layer2":
        terrain.paint(layer, [(0, 0)], radius=20)
        bpy.ops.ed.undo_push()
        preview.refresh(terrain.object)
    for operator in bpy.ops.ed.undo, bpy.ops.ed.undo, bpy.ops.ed.redo:
        operator()
        terrain = type(terrain)(bpy.data.objects["field"])
        preview.refresh(terrain.object)
        assert_shows_the_export(terrain, tmp_path / "out")


def test_trouble_is_told_and_goes_away(preview, tmp_path):
    terrain = scenes.make(tmp_path, stage=[{"preset": "lightmap", "texture": scenes.blotches(0)}])
    terrain.object.data.uv_layers[0].name = "Other"
    picture = tmp_path / "field" / "layer1_albedo.png"
    hidden = picture.rename(tmp_path / "elsewhere.png")
    preview.refresh(terrain.object)
    missing_file, missing_map = preview.problem(terrain.object).splitlines()
    assert "layer1_albedo.png" in missing_file
    assert "UV map 'Lightmap'" in missing_map
    hidden.rename(picture)
    scenes.add_uv_map(terrain.object, "Lightmap", np.eye(2))
    preview.refresh(terrain.object)
    assert not preview.problem(terrain.object)


def test_a_terrain_from_a_newer_version_is_left_alone(bpy, preview, tmp_path):
    from terrain_splat_addon.blender.data import storage

    obj = scenes.make(tmp_path).object
    obj[storage.KEY]["format"] = storage.FORMAT + 1
    run_timer()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "newer.blend"))
    assert "newer" in preview.problem(obj)
    assert not bpy.data.node_groups
