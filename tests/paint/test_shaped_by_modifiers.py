"""What the preview does again, and does not, when the things that shape a terrain change."""

import numpy as np
import pytest

from tests.paint.ground import plain_terrain
from tests.paint.test_roads import curve

pytestmark = pytest.mark.every_blender


@pytest.mark.parametrize("kind", ["curve", "mesh"])
def test_the_preview_rests_beside_a_disabled_object_with_modifiers(bpy, field, monkeypatch, kind):
    from terrain_splat_addon.blender import preview
    from terrain_splat_addon.blender.preview import follow

    def rested_on_row():
        for _ in range(3):
            bpy.context.view_layer.update()
            follow.step()
        bpy.context.view_layer.update()
        assert follow.lag(field.object) != "working out the weights" and not preview.problem(field.object)
        control = follow.followed[field.object.session_uid].preview.maps.control
        return np.flatnonzero((control.weights * (control.layers == 1)).sum(axis=-1)[:, 64] > 127).mean()

    monkeypatch.setattr(follow, "PAUSE", 0)
    if kind == "curve":
        guide = curve(bpy)
    else:
        bpy.ops.mesh.primitive_plane_add(size=4)
        guide = bpy.context.object
    guide.modifiers.new("Smooth", "SMOOTH")
    guide.hide_viewport = True
    field.set_rule("rock", near={"object": guide, "distance": 3.2})
    assert rested_on_row() == 64
    guide.location.y = 10
    assert rested_on_row() == 44


@pytest.mark.parametrize("direction", ["Z", "X"])
def test_ground_that_a_modifier_moves_reads_as_if_for_the_first_time(bpy, direction):
    from terrain_splat_addon.blender.ground import surfaces

    obj = plain_terrain(lambda x, y: x * y / 20, vertices=17, size=32, texels=65).object
    modifier = obj.modifiers.new("Displace", "DISPLACE")
    modifier.direction, before = direction, surfaces.surface_of(obj)
    modifier.strength = 3
    again = surfaces.surface_of(obj)
    surfaces.release(obj)
    fresh = surfaces.surface_of(obj)
    assert not np.array_equal(again.heights, before.heights)
    assert np.array_equal(again.heights, fresh.heights) and np.array_equal(again.normals, fresh.normals)
