"""Holes, caves, the heightmap's size and density maps, in whole exports."""

import dataclasses

import numpy as np
import pytest
from PIL import Image

from terrain_splat_addon.cli import main
from terrain_splat_addon.export.run import export_snapshot
from terrain_splat_addon.terrain.ground.edges import SharedEdges
from tests.geometry.shapes import SQUARE, cave, export_holed, hills, round_hole, snapshot
from tests.support.exports import export_recipe, folder_bytes, read_manifest, write_recipe
from tests.support.gl import looking_at, render_export
from tests.support.terrains import soft

RAW = {"targets": "raw", "layer_size": 8}


def test_a_recipes_holes_show_the_sky_with_no_discard(tmp_path):
    folder = export_holed(tmp_path / "out" / "field", "generic", triangles=1500)
    ground = render_export(folder, size=(128, 128))[..., 3] > 0
    y, x = (np.indices((128, 128)) + 0.5) / 2
    away = np.hypot(x - 16, y - 16)
    assert not ground[(away < 4.8) | ((x > 31) & (y > 31))].any()
    assert ground[(away > 5.2) & ((x < 30) | (y < 30))].all()
    assert read_manifest(folder)["tiles"][3]["mesh"]["file"] == ""
    assert "discard" not in (folder / "terrain.frag").read_text()


@pytest.mark.parametrize("far", [False, True])
def test_a_cave_under_a_budget_is_lit_as_modelled(tmp_path, far):
    export_snapshot(cave(), tmp_path / "full", RAW | {"color_map": 8})
    export_snapshot(cave(triangles=1500), tmp_path / "few", RAW | {"color_map": 8})
    camera = looking_at((8, -6, 3), (8, 8, 4), 60)
    full, few = (render_export(tmp_path / name, camera, (64, 64), sun=(2, -3, 1), far=far) for name in ("full", "few"))
    assert few[..., 3].all()
    assert np.abs(full - few)[..., 0].mean() < full[..., 0].std() / 5


def test_the_cache_follows_holes_and_neighbours(tmp_path):
    plain, seen = snapshot(hills((17, 17)), triangles=200), set()
    edges = SharedEdges.from_margin(plain.heightmap, SQUARE, {"west": np.zeros(17)})
    for changes in {}, {"holes": round_hole(0, 0, 5)}, {"holes": round_hole(0, 0, 6)}, {"edges": edges}:
        export_snapshot(dataclasses.replace(plain, **changes), tmp_path, RAW)
        seen.add((tmp_path / "mesh.glb").read_bytes())
    assert len(seen) == 4


def test_the_heightmaps_size_is_a_tiles_and_leaves_a_budget_mesh_alone(tmp_path):
    heights = np.add.outer(np.arange(65.0), np.arange(129.0))
    recipe = write_recipe(tmp_path, ["#808080"], heights=heights)
    for name, side in ("all", 0), ("few", 17):
        export_recipe(recipe, tmp_path / name, heightmap_side=side, tiles=(1, 2), triangles=50)
    entry = read_manifest(tmp_path / "few")["heightmap"]
    words = np.fromfile(tmp_path / "few" / entry["raw"], "<u2").reshape(entry["height"], entry["width"])
    assert words / 65535 * entry["range"][1] == pytest.approx(heights[:33:8, ::8], abs=0.01)
    whole, few = folder_bytes(tmp_path / "all"), folder_bytes(tmp_path / "few")
    assert all(whole[name] == few[name] for name in ("tile_0_0/mesh.glb", "tile_0_0/normal_map.ktx2"))


def test_density_maps_are_the_painted_weights_and_black_in_holes(tmp_path):
    recipe = export_holed(tmp_path / "out" / "field", "generic").parents[1] / "sources/field/recipe.toml"
    flags = "--density-maps", "--target", "raw", "--layer-size", "8", "--slots", "2", "--quiet"
    assert main(["export", str(recipe), "--out", str(tmp_path / "cli"), *flags]) == 0
    (manifest,) = (tmp_path / "cli").rglob("terrain.json")
    names = read_manifest(manifest.parent)["tiles"][0]["density_maps"]
    found = np.stack([Image.open(manifest.parent / names[str(100 - number)]) for number in range(5)], -1) / 255
    assert names["100"] == "density/100_layer0.png"
    assert not found[13:20, 13:20].any()
    assert found[:9] == pytest.approx(soft((65, 65), 5, feature=12)[:9], abs=0.015)
