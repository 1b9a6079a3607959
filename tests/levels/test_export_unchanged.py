"""A member whose export is current is not read again, and no change is ever missed."""

import random

import numpy as np
import pytest

from tests.levels.grids import SIZE, level, piece
from tests.paint.ground import saved_picture
from tests.support.exports import folder_bytes

PAIR = [(0, 0), (0, 1)]


@pytest.fixture
def read_by(bpy, monkeypatch):
    """Gives a function that exports a level, and returns the names of the terrains that it read."""
    from terrain_splat_addon.blender import state

    read, snapshot_of = [], state.snapshot_of
    monkeypatch.setattr(state, "snapshot_of", lambda obj: read.append(obj.name) or snapshot_of(obj))

    def read_by(joined, folder, **settings):
        read.clear()
        joined.export(folder, **settings)
        return sorted(read)

    return read_by


@pytest.mark.every_module
@pytest.mark.parametrize("slots", [3, "auto"])
def test_only_the_terrains_that_a_stroke_can_reach_are_read_again(api, tmp_path, read_by, slots):
    from terrain_splat_addon.blender import preview

    pieces = [piece(0, column, texels=257) for column in range(3)]
    joined, names = api.join(pieces), ["r0c0", "r0c1", "r0c2"]
    pieces[0].paint("sand", [(-28, 0)], radius=2)
    preview.refresh(pieces[0].object)
    assert read_by(joined, tmp_path, slots=slots) == names
    assert read_by(joined, tmp_path, slots=slots) == []
    pieces[0].object.terrain_splat.active_layer = 2
    pieces[1].object.select_set(True)
    pieces[0].paint("sand", [(-28, 10)], radius=2)
    preview.refresh(pieces[0].object)
    assert read_by(joined, tmp_path, slots=slots) == names[:1]
    pieces[0].paint("sand", [(SIZE / 2 - 4, 10)], radius=2)
    assert read_by(joined, tmp_path, slots=slots) == names[:2]
    # A layer that comes into use changes the arrays of all.
    pieces[0].paint("rock", [(-28, -20)], radius=2)
    assert read_by(joined, tmp_path, slots=slots) == names
    (tmp_path / "r0c2" / "weights.ktx2").unlink()
    assert read_by(joined, tmp_path, slots=slots) == names[2:]


@pytest.mark.every_module
def test_anything_else_in_the_scene_reaches_every_terrain(api, bpy, tmp_path):
    from terrain_splat_addon.blender.export.scene_digest import scene_digest

    west, east = level(PAIR)
    scene, picture = bpy.context.scene, saved_picture(tmp_path / "bark.png", np.full((4, 4, 3), 90, np.uint8))
    for add in bpy.ops.mesh.primitive_cube_add, bpy.ops.curve.primitive_bezier_curve_add, bpy.ops.object.light_add:
        add()
    prop, curve, light = (bpy.data.objects[name] for name in ("Cube", "BézierCurve", "Point"))
    prop.data.materials.append(material := bpy.data.materials.new("Bark"))
    material.use_nodes = True
    material.node_tree.nodes.new("ShaderNodeTexImage").image = bpy.data.images.load(str(picture))
    group = east.object.vertex_groups.new(name="Mask")
    west.set_layer("grass", albedo=(grass := saved_picture(tmp_path / "grass.png", np.zeros((4, 4, 3), np.uint8))))
    edits = [
        lambda: saved_picture(grass, np.ones((4, 4, 3), np.uint8)),
        lambda: setattr(east.object.data.vertices[500].co, "z", 9),
        lambda: group.add([3], 0.5, "REPLACE"),
        lambda: east.object.data.shade_smooth(),
        lambda: east.object.modifiers.new("Bumps", "DISPLACE"),
        lambda: setattr(east.object.modifiers["Bumps"], "strength", 0),
        lambda: east.object.__setitem__("a later feature", {"setting": [1.0, 2.0]}),
        lambda: setattr(prop.location, "x", 3),
        lambda: setattr(prop.data.vertices[0].co, "z", 2),
        lambda: prop.hide_set(True),
        lambda: setattr(material.node_tree.nodes["Principled BSDF"].inputs["Roughness"], "default_value", 0.1),
        lambda: saved_picture(picture, np.full((4, 4, 3), 91, np.uint8)),
        lambda: setattr(curve.data.splines[0].bezier_points[0].handle_left, "y", 4),
        lambda: setattr(light.data, "energy", 3),
        lambda: setattr(scene, "world", bpy.data.worlds.new("Sky")),
        lambda: setattr(scene.unit_settings, "scale_length", 2),
        lambda: scene.frame_set(7),
    ]

    def digest():
        return scene_digest(scene, [west.object, east.object]).shared

    seen = [digest()]
    for number, edit in enumerate(edits):
        edit()
        assert digest() not in seen, number
        seen.append(digest())
        assert digest() == seen[-1], number


def test_after_random_edits_an_export_equals_one_that_skips_nothing(api, tmp_path):
    chance = random.Random(19)
    pieces = [piece(0, column, texels=193) for column in range(2)]
    joined = api.join(pieces)

    def spot():
        return [(chance.uniform(-SIZE / 2, SIZE * 1.5), chance.uniform(-SIZE / 2, SIZE / 2))]

    edits = [
        lambda: pieces[0].paint("sand", spot(), radius=3),
        lambda: pieces[0].paint("sand", spot(), radius=3),
        lambda: pieces[0].paint("sand", spot(), radius=3),
        lambda: pieces[0].paint("rock", spot(), radius=3),
        lambda: pieces[0].paint_tint((0.4, 0.2, 0.1), [(-20, 0)], radius=3),
        lambda: pieces[0].cut_holes(spot(), radius=2),
        lambda: pieces[1].set_layer("grass", tile_size=7),
    ]
    joined.export(tmp_path / "kept")
    for edit in chance.sample(edits, len(edits)):
        edit()
        joined.export(tmp_path / "kept")
        joined.export(tmp_path / "fresh", cache=False)
        assert folder_bytes(tmp_path / "kept") == folder_bytes(tmp_path / "fresh")
