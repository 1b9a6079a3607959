import numpy as np
import pytest

from terrain_splat_addon.errors import TerrainError
from tests.paint.caves import cave_terrain
from tests.paint.ground import plain_terrain, plane, weight_at


@pytest.mark.every_blender
def test_a_separated_floor_keeps_its_paint_when_the_stripe_above_is_erased(bpy, tmp_path):
    cave = cave_terrain()
    cave.paint("rock", [(0, -20), (0, 14)], radius=3, falloff="hard")
    faces = len(cave.object.data.polygons)
    floor = cave.separate_floors()
    assert len(cave.object.data.polygons) + len(floor.object.data.polygons) == faces
    assert list(floor.object["terrain_splat_data"]["rect"]) == [-32, 0, 32, 16]
    assert {vertex.co.z for vertex in floor.object.data.vertices} == {0}
    cave.erase(height={"min": 6})
    assert weight_at(cave, "rock", 0, 8) == 0
    assert weight_at(cave, "rock", 0, -8) == weight_at(floor, "rock", 0, 8) == 1
    before = plane(cave, "rock")
    floor.fill("rock")
    assert np.array_equal(plane(cave, "rock"), before)
    assert floor.export(tmp_path)["seams"] == 0


def test_rough_open_ground_has_no_floors(bpy):
    from terrain_splat_addon.blender.ground.surfaces import surface_of

    rough = plain_terrain(lambda x, y: np.random.default_rng(0).uniform(0, 30, x.shape), texels=20)
    assert not surface_of(rough.object).overlaps and surface_of(cave_terrain().object).overlaps
    with pytest.raises(TerrainError, match="no face that lies under"):
        rough.separate_floors()
    assert len(bpy.data.objects) == 2
