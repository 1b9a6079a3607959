"""A crack between two terrains never ships, and one call stitches it."""

import json
import shutil

import numpy as np
import pytest

from terrain_splat_addon.export.level.listing import verify_level
from tests.levels.grids import SIZE, SQUARE, level, piece

PAIR = [(0, 0), (0, 1)]


def positions(terrain):
    """In the world, as [vertex, axis]."""
    local = np.array([vertex.co[:] for vertex in terrain.object.data.vertices])
    return local + terrain.object.location


def push(terrain, centre, radius, move):
    """Move the vertices near a world XY point as a sculpting brush does."""
    world = positions(terrain)
    share = np.maximum(1 - np.hypot(*(world[:, :2] - centre).T) / radius, 0)[:, None]
    moved = world + share * share * (3 - 2 * share) * move - terrain.object.location
    terrain.object.data.vertices.foreach_set("co", moved.astype(np.float32).ravel())
    terrain.object.data.update()


def assert_meet(one, other, axis):
    """Both have vertices all along the side that they share, and those lie on one line."""
    lines = []
    for terrain in one, other:
        world = positions(terrain)
        line = world[np.abs(world[:, axis] - (SIZE / 2, -SIZE / 2)[axis]) < 1e-3]
        assert len(line) == round(len(world) ** 0.5) and np.ptp(line[:, 1 - axis]) == pytest.approx(SIZE, abs=1e-3)
        lines.append(line[line[:, 1 - axis].argsort()])
    along = np.concatenate(lines)[:, 1 - axis]
    assert np.ptp([np.interp(along, line[:, 1 - axis], line[:, 2]) for line in lines], axis=0).max() < 2e-3


def delete_faces(terrain, centre, radius):
    import bmesh

    mesh = bmesh.new()
    mesh.from_mesh(terrain.object.data)
    near = [face for face in mesh.faces if np.abs(np.subtract(face.calc_center_median()[:2], centre)).max() < radius]
    bmesh.ops.delete(mesh, geom=near, context="FACES")
    mesh.to_mesh(terrain.object.data)
    terrain.object.data.update()


@pytest.mark.parametrize("rise", [5, -5])
def test_a_step_is_refused_by_name_until_it_is_stitched(api, bpy, tmp_path, rise):
    west, east = level(PAIR)
    push(west, (SIZE / 2, 0), 10, (0, 0, rise))
    sculpted, before = positions(west), positions(east)
    for export in west.level.export, west.export, east.export:
        with pytest.raises(api.TerrainError, match=r"step in height of up to 5 m .* 'r0c0' and 'r0c1'.*Stitch Borders"):
            export(tmp_path / "out")
    assert not (tmp_path / "out").exists()

    bpy.context.view_layer.objects.active = west.object
    assert bpy.ops.terrain_splat.stitch_borders() == {"FINISHED"}
    assert_meet(west, east, 0)
    assert np.array_equal(positions(west), sculpted)
    rises = (positions(east) - before)[:, 2].reshape(33, 33)
    assert np.abs(np.diff(rises, axis=1)).max() < 0.8 and not rises[before[:, 0].reshape(33, 33) > SIZE].any()
    assert west.stitch_borders() == []
    west.level.export(tmp_path / "out")


@pytest.mark.parametrize("seed", range(6))
def test_any_sculpting_is_stitched(api, seed):
    """A brush moves vertices along their normals, and so off the side as well."""
    from terrain_splat_addon.blender import state

    random, pieces = np.random.default_rng(seed), level(SQUARE)
    for place in (SIZE / 2, random.uniform(-30, 30)), (random.uniform(-30, 90), -SIZE / 2), (SIZE / 2, -SIZE / 2):
        for terrain in random.choice(pieces, 2):
            push(terrain, place, random.uniform(10, 20), random.uniform(-1, 1, 3) * (1.2, 1.2, 6))
    with pytest.raises(api.TerrainError, match="along the edge"):
        for terrain in pieces:
            state.snapshot_of(terrain.object)
    assert pieces[seed % 4].stitch_borders()
    for one, other, axis in (0, 1, 0), (2, 3, 0), (0, 2, 1), (1, 3, 1):
        assert_meet(pieces[one], pieces[other], axis)


def test_a_sideways_gap_in_flat_ground_is_a_crack(api, tmp_path):
    west, east = level(PAIR, lambda x, y: 0 * x)
    push(east, (SIZE / 2, 0), 12, (1.5, 0, 0))
    with pytest.raises(api.TerrainError, match=r"sideways gap or overlap of up to 1\.5 m"):
        west.export(tmp_path)


@pytest.mark.parametrize("vertices", [17, 50, 129])
def test_meshes_of_other_densities_are_stitched(api, vertices):
    west, east = piece(0, 0, lambda x, y: x / 9), piece(0, 1, lambda x, y: x / 9, vertices=vertices)
    api.join([west, east])
    push(west, (SIZE / 2, 0), 20, (0, 0, 5))
    west.stitch_borders()
    assert_meet(west, east, 0)
    assert positions(east)[:, 2][positions(east)[:, 0] < SIZE / 2 + 0.1].max() > SIZE / 18 + 4.5


def test_faces_deleted_at_a_border_are_no_crack_and_hide_none(api, tmp_path):
    west, east = level(PAIR)
    delete_faces(west, (SIZE / 2, 0), 6)
    west.export(tmp_path / "out")
    push(west, (SIZE / 2, 20), 8, (0, 0, 3))
    before = positions(east)
    assert west.stitch_borders() == ["r0c1"]
    beside_the_notch = np.abs(before[:, 1]) < 6
    assert np.abs(positions(east) - before)[beside_the_notch].max() < 1e-3
    west.export(tmp_path / "out")


def test_what_cannot_be_stitched_stays_as_it_was(api):
    pieces = level(SQUARE)
    pieces[2].object.modifiers.new("finer", "SUBSURF").subdivision_type = "SIMPLE"
    push(pieces[0], (SIZE / 2, -SIZE / 2), 10, (0, 0, 5))
    before = list(map(positions, pieces))
    with pytest.raises(api.TerrainError, match="modifier adds or removes vertices of terrain 'r1c0'"):
        pieces[0].stitch_borders()
    assert all(map(np.array_equal, map(positions, pieces), before))


def test_check_refuses_exports_that_were_made_on_either_side_of_a_stitch(api, tmp_path):
    """Each is whole, and their paint is the same, but their meshes do not meet."""
    west, _ = level(PAIR)
    west.level.export(tmp_path / "out")
    verify_level(tmp_path / "out")
    push(west, (SIZE / 2, 0), 10, (0, 0, 5))
    west.stitch_borders()
    west.level.export(tmp_path / "later")
    shutil.copytree(tmp_path / "later" / "r0c0", tmp_path / "out" / "r0c0", dirs_exist_ok=True)
    with pytest.raises(api.TerrainError, match="do not meet"):
        verify_level(tmp_path / "out")


def test_check_refuses_a_crack_that_an_older_export_only_noted(api, tmp_path):
    level(PAIR)[0].level.export(tmp_path)
    note = "there is a step in height of up to 5 m along the edge between 'r0c0' and 'r0c1'"
    (tmp_path / "r0c1" / "report.json").write_text(json.dumps({"notes": [note]}))
    with pytest.raises(api.TerrainError, match=note):
        verify_level(tmp_path)
