"""The Landscape files, read back by Unreal's own rules for heights, axes and placement."""

import dataclasses

import numpy as np
import pytest
from PIL import Image

from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.export.run import export_snapshot
from terrain_splat_addon.terrain.recipe.load import snapshot_recipe
from terrain_splat_addon.terrain.recipe.parse import parse_recipe
from tests.geometry.shapes import cave, cave_mesh, with_deleted_faces
from tests.support.exports import export_recipe, read_manifest, write_recipe

SETTINGS = {"targets": "raw", "layer_size": 8, "unreal": True}


def picture(path):
    return np.asarray(Image.open(path))


def vertices_in_blender(folder):
    """Each vertex [row, column, xyz] of the imported landscape, in Blender's world."""
    entry = read_manifest(folder)["unreal"]
    words = picture(folder / entry["heightmap"]).astype(float)
    rows, columns = np.indices(words.shape)
    local = np.stack([columns - columns.mean(), rows - rows.mean(), (words - 32768) / 128], -1) * entry["scale"]
    cos, sin = np.cos(np.radians(entry["yaw"])), np.sin(np.radians(entry["yaw"]))
    return (local @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]) + entry["location"]) / (100, -100, 100)


@pytest.mark.parametrize(
    ("size", "texels", "resolution"),
    [((80, 80), (33, 33), (127, 127)), ((200, 70), (257, 91), (253, 127)), ((50, 300), (86, 513), (127, 505))],
)
@pytest.mark.parametrize("mirror", [1, -1])
def test_the_ground_and_its_layers_land_where_they_are_in_blender(tmp_path, size, texels, resolution, mirror):
    x, y = np.meshgrid(np.linspace(-0.5, 0.5, texels[0]), np.linspace(0.5, -0.5, texels[1]))
    weights = np.stack([(x + 0.5) / 2, (y + 0.5) / 2, 0.5 - (x + y) / 2], -1)
    recipe = write_recipe(tmp_path, ["#808080"] * 3, weights=weights, heights=30 * x + 9 * y + 40, size=size)
    cos, sin = np.cos(0.5), np.sin(0.5)
    matrix = np.array([[cos, -sin, 0, 7], [sin, cos, 0, -20], [0, 0, 1, 3], [0, 0, 0, 1]]) @ np.diag([2, 2, 0.5, 1])
    matrix[:, 0] *= mirror
    snapshot = dataclasses.replace(snapshot_recipe(parse_recipe(recipe)), matrix=matrix)
    export_snapshot(snapshot, out := tmp_path / "out", SETTINGS | {"tiles": (2, 1)})

    entry = read_manifest(out)["unreal"]
    assert tuple(entry["resolution"]) == resolution and entry["scale"][0] == entry["scale"][1]
    assert [count * 63 + 1 for count in entry["components"]] == list(resolution)
    local = (vertices_in_blender(out) - matrix[:3, 3]) @ np.linalg.inv(matrix[:3, :3]).T
    shown = picture(out / entry["visibility"]) < 170 if size[0] != size[1] else np.ones(resolution, bool)
    x, y, z = (local[shown] / (*size, 1)).T
    assert [x.min(), x.max(), y.min(), y.max()] == pytest.approx([-0.5, 0.5, -0.5, 0.5], abs=0.004)
    assert np.abs(z - (30 * x + 9 * y + 40)).max() < (0.005 if size[0] == size[1] else 0.1)
    layers = np.stack([picture(out / entry["weightmaps"][f"layer{n}"]) for n in range(3)], -1)
    assert (layers.sum(-1) == 255).all()
    assert np.abs(layers[shown][:, :2] / 255 - np.stack([x + 0.5, y + 0.5], -1) / 2).max() < 0.012


def test_the_files_are_grey_and_the_figures_are_written_out(tmp_path):
    layers = [{"name": "../wet Rock", "color": "#808080"}, "#404040"]
    recipe = write_recipe(tmp_path, layers, ids=np.eye(9), size=[126, 126], heights=np.eye(9) * 512)
    report = export_recipe(recipe, out := tmp_path / "out", **SETTINGS)
    entry = read_manifest(out)["unreal"]
    # A PNG's bit depth and colour type, where 0 is grey.
    headers = {path.name: tuple(path.read_bytes()[24:26]) for path in (out / "unreal").rglob("*.png")}
    assert headers == {"height.png": (16, 0), "000_-wet-rock.png": (8, 0), "001_layer1.png": (8, 0)}
    assert entry["scale"] == pytest.approx([100, 100, 100], abs=0.01)
    scale = f"X 100, Y 100, Z {entry['scale'][2]}"
    assert scale in (out / "unreal" / "import.txt").read_text() and any(scale in note for note in report["notes"])


def test_holes_are_hidden_and_flat_ground_stays_at_its_height(tmp_path):
    snapshot = snapshot_recipe(parse_recipe(write_recipe(tmp_path, ["#808080"], ids=np.zeros((127, 127)))))
    holes = np.tile(np.linspace(0, 0.9, 127, dtype=np.float32), (127, 1)).T
    holes[np.abs(holes - 0.5) < 0.005] = 0
    export_snapshot(dataclasses.replace(snapshot, holes=holes), out := tmp_path / "out", SETTINGS)
    assert np.array_equal(picture(out / "unreal" / "visibility.png") > 170, holes > 0.5)
    assert np.abs(vertices_in_blender(out)[..., 2]).max() < 1e-6


def test_deleted_faces_are_hidden_and_have_no_density(tmp_path):
    mesh, _ = with_deleted_faces(cave_mesh(reach=0), 10, 20, 5)
    export_snapshot(cave(mesh), tmp_path, SETTINGS | {"density_maps": True})
    hidden = picture(tmp_path / "unreal" / "visibility.png") > 170
    away = np.linalg.norm(vertices_in_blender(tmp_path)[..., :2] - [10, 20], axis=-1)
    assert hidden[away < 4].all() and not hidden[away > 6].any()
    (tile,) = read_manifest(tmp_path)["tiles"]
    density = picture(tmp_path / tile["density_maps"]["0"])
    assert (tile["mesh"]["holes"], density[2, 8], density[8, 2]) == (True, 0, 255)


def test_a_tilted_terrain_is_refused(tmp_path):
    tilt = np.array([[1, 0, 0, 0], [0, 0.8, -0.6, 0], [0, 0.6, 0.8, 0], [0, 0, 0, 1]])
    with pytest.raises(TerrainError, match="it is tilted"):
        export_snapshot(dataclasses.replace(cave(), matrix=tilt), tmp_path, SETTINGS)
