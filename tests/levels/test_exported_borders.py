"""Members that are exported one at a time meet along their borders, and show what one large terrain would."""

import json

import numpy as np
import pytest

from terrain_splat_addon.errors import TerrainError
from tests.levels.grids import SIZE, SQUARE, landscape, level, piece, whole
from tests.paint.ground import saved_picture
from tests.support.exports import read_control, read_manifest
from tests.support.gl import looking_down, render_export, shipped_mesh

LOOKS = {"anti_tiling": True, "cliffs": "baked", "transition": 0.3}


def dress(terrain, tmp_path, seed=0):
    """Five noisy layers with pictures, of which one is a cliff's."""
    from PIL import Image

    random = np.random.default_rng(seed)
    for name in "moss", "mud":
        terrain.add_layer(name)
    for name in terrain.layers:
        pixels = random.integers(0, 256, (4, 4, 3), np.uint8)
        Image.fromarray(pixels).resize((16, 16), Image.BICUBIC).save(tmp_path / f"{name}.png")
        terrain.set_layer(name, albedo=str(tmp_path / f"{name}.png"), tile_size=7.3, cliff=name == "rock")


def scribble(terrain, reach, seed=0):
    random = np.random.default_rng(seed)
    for name in terrain.layers[1:] * 2:
        points = random.uniform(-SIZE / 2, reach - SIZE / 2, (5, 2)) * (1, -1)
        terrain.paint(name, points, radius=9, strength=0.5)


def exported(pieces, tmp_path, **settings):
    folders = [tmp_path / "out" / each.object.name for each in pieces]
    for each, folder in zip(pieces, folders, strict=True):
        each.export(folder, **settings)
    return folders


def shown_along(folder, side, mip):
    """What each cell on a side shows at its two corners there, by the name of each layer or variant."""
    manifest, found = read_manifest(folder), []
    names = [(layer["name"], 0, 0) for layer in manifest["layers"]]
    if "variants" in manifest:
        names = [(names[each["layer"]][0], each["projection"], each["pattern"]) for each in manifest["variants"]]
    axis, end = {"north": (0, 0), "south": (0, -1), "west": (1, 0), "east": (1, -1)}[side]
    key = "column" if axis else "row"
    for tile in manifest["tiles"]:
        if tile[key] == manifest["tiles"][end][key]:
            index, weights = read_control(folder, tile["control"], mip)
            cells, line = index[:-1, :-1].take(end, axis), weights.take(end, axis)
            for cell, *corners in zip(cells, line[:-1], line[1:], strict=True):
                found += [sorted((names[n], w) for n, w in zip(cell, at, strict=True) if w) for at in corners]
    return found


def borders(steps, folders):
    by_step = dict(zip(steps, folders, strict=True))
    for (row, column), folder in by_step.items():
        for step, sides in ((row, column + 1), ("east", "west")), ((row + 1, column), ("south", "north")):
            if step in by_step:
                yield (folder, sides[0]), (by_step[step], sides[1])


@pytest.mark.parametrize(
    ("steps", "texels", "settings"),
    [
        ([(0, 0), (0, 1), (1, 1), (0, -1)], 50, LOOKS | {"control_mips": True}),
        (SQUARE, 33, {"slots": 2, "anti_tiling": True, "tiles": (3, 2)}),
        # Wider than the margin, so that neither side sees all that the other does.
        ([(0, 0), (0, 1)], 301, LOOKS | {"slots": "auto"}),
    ],
)
def test_shipped_bytes_agree_along_every_border(api, tmp_path, steps, texels, settings):
    pieces = [piece(*step, texels=texels, lift=0.7 * number) for number, step in enumerate(steps)]
    api.join(pieces)
    dress(pieces[0], tmp_path)
    scribble(pieces[0], 2 * SIZE if len(steps) > 2 else 1.3 * SIZE)
    folders = exported(pieces, tmp_path, **settings)
    mixed = 0
    for one, other in borders(steps, folders):
        for mip in range(read_manifest(folders[0])["control"]["levels"]):
            shown = shown_along(*one, mip)
            assert shown == shown_along(*other, mip), (one, mip)
            mixed += sum(len(corner) > 1 for corner in shown)
    assert mixed > 50


def test_a_level_renders_as_one_terrain_would(api, tmp_path):
    pieces, single = level(), whole()
    for terrain in pieces[0], single:
        dress(terrain, tmp_path)
        scribble(terrain, 2 * SIZE)
    single.export(tmp_path / "whole", **LOOKS)
    camera = looking_down(0, -SIZE, SIZE, 0)
    wanted = render_export(tmp_path / "whole", camera)
    pictures = [render_export(folder, camera) for folder in exported(pieces, tmp_path, **LOOKS)]
    assert (sum(picture[..., 3] for picture in pictures) == 1).all()
    errors = np.abs(sum(pictures) - wanted).max(axis=-1) * 255
    assert errors.mean() < 1
    assert max(errors[126:130].mean(), errors[:, 126:130].mean()) < 1.5


@pytest.mark.parametrize("triangles", [0, 600])
def test_meshes_meet_where_they_stood(api, tmp_path, triangles):
    edges, pieces = [], [piece(0, 0), piece(0, 1, lift=1.5)]
    for each in pieces:
        each.object.data.shade_smooth()
    api.join(pieces)
    for folder in exported(pieces, tmp_path, triangles=triangles):
        manifest = read_manifest(folder)
        mesh, placement = (
            shipped_mesh(folder, manifest, manifest["tiles"][0]),
            np.reshape(manifest["placement"], (4, 4)),
        )
        x, y, z = (mesh["a_position"] @ placement[:3, :3].T + placement[:3, 3]).T
        assert np.abs(z - landscape(x, y)).max() < 0.2
        on_border = np.flatnonzero(np.abs(x - SIZE / 2) < 1e-3)
        edges.append(np.column_stack([y, z, mesh["a_normal"]])[on_border[y[on_border].argsort()]])
    assert len(edges[0]) > 4
    # Under a budget the normal maps light the ground, and the mesh has no normals.
    np.testing.assert_allclose(*(edge[:, : 2 if triangles else None] for edge in edges), atol=1e-4)


def test_tint_has_no_step_at_a_border(api, tmp_path):
    from tests.support.exports import read_ktx2

    pieces = level([(0, 0), (0, 1)])
    pieces[0].paint_tint("#402010", [(SIZE / 2 - 0.4, 0)], radius=1)
    west, east = (read_ktx2(folder / "tint.ktx2").pixels() for folder in exported(pieces, tmp_path))
    assert west[:, -1].min() < 200
    assert np.array_equal(west[:, -1], east[:, 0])


def test_members_that_differ_are_refused(api, tmp_path):
    west, east = level([(0, 0), (0, 1)])
    east.set_export(slots=4)
    with pytest.raises(TerrainError, match="slots is 3 on 'r0c0' and 4 on 'r0c1'"):
        west.export(tmp_path / "out")
    assert not (tmp_path / "out").exists()
    assert west.export(tmp_path / "out", slots=2)["slots"] == 2


def test_a_turned_and_scaled_level_keeps_its_place_and_its_world_stage(api, bpy, tmp_path):
    from mathutils import Matrix

    pieces, single = [piece(*step, lift=2.0 * step[1]) for step in SQUARE], whole()
    bpy.context.view_layer.update()
    moved = Matrix.LocRotScale((30, -20, 5), Matrix.Rotation(0.5, 3, "Z"), (2, 1.5, 0.5))
    for terrain in *pieces, single:
        terrain.object.matrix_world = moved @ terrain.object.matrix_world
    api.join(pieces)
    for terrain in pieces[0], single:
        dress(terrain, tmp_path)
        terrain.add_stage(texture=str(tmp_path / "mud.png"), coordinates="world", scale=(0.03, 0.03))
    single.export(tmp_path / "whole")
    x, y, _ = moved @ Matrix.Translation((SIZE / 2, -SIZE / 2, 0)).translation
    camera = looking_down(x - 30, y - 30, x + 30, y + 30)
    shown = sum(render_export(folder, camera) for folder in exported(pieces, tmp_path, classic=True, unreal=True))
    assert np.percentile(np.abs(shown - render_export(tmp_path / "whole", camera)) * 255, 99.9) < 1


@pytest.mark.parametrize(("rise", "scale", "steep"), [(0.5, 4, True), (2, 0.25, False)])
def test_a_levels_baked_cliffs_follow_the_z_scale(api, tmp_path, rise, scale, steep):
    pieces = [piece(0, column, lambda x, y: rise * y, texels=17, vertices=5) for column in range(2)]
    albedo = saved_picture(tmp_path / "grass.png", np.full((4, 4, 3), 90))
    for each in pieces:
        each.object.scale.z = scale
        each.set_layer("grass", albedo=str(albedo), cliff=True)
    api.join(pieces).export(tmp_path / "out")
    variants = json.loads((tmp_path / "out" / "r0c1" / "terrain.json").read_bytes()).get("variants", [])
    assert any(each["projection"] for each in variants) == steep
