import numpy as np
import pytest

from tests.support import pictures, terrains
from tests.support.exports import export_recipe, read_control, read_manifest, shipped_weights, write_recipe
from tests.support.gl import render_export


def busy_recipe(folder, shape):
    weights = terrains.soft(shape, 7, feature=14)
    distance = np.hypot(*(np.indices(shape) - (np.array(shape)[:, None, None] - 1) / 2))
    terrains.paint_over(weights, 6, np.clip(1.2 - distance / 9, 0, 1))
    layers = [{"albedo": np.roll(pictures.ground(32, n)[..., :3], n, -1), "tile_size": 9} for n in range(7)]
    return write_recipe(folder, layers, weights=weights, heights=pictures.hills(40) * 5)


@pytest.mark.parametrize(("shape", "slots"), [((65, 65), 3), ((64, 50), 4), ((65, 65), 2)])
def test_borders_agree_exactly_at_every_level_with_a_dab_on_the_corner(tmp_path, shape, slots):
    out = tmp_path / "out"
    export_recipe(busy_recipe(tmp_path, shape), out, tiles=(2, 2), control_mips=True, slots=slots)
    tiles = {(tile["column"], tile["row"]): tile for tile in read_manifest(out)["tiles"]}
    assert len(list(out.rglob("albedo*"))) == 1
    assert shipped_weights(out, tiles[0, 0]["control"])[-1, -1, 6] == 1

    def heights(entry):
        return np.fromfile(out / entry["raw"], "<u2").reshape(entry["height"], entry["width"])

    levels = tiles[0, 0]["control"]["levels"]
    assert levels >= 4
    maps = [{at: shipped_weights(out, tile["control"], n) for at, tile in tiles.items()} for n in range(levels)]
    for values in [*maps, {at: heights(tile["heightmap"]) for at, tile in tiles.items()}]:
        for n in 0, 1:
            assert np.allclose(values[0, n][:, -1], values[1, n][:, 0], rtol=0, atol=1e-9)
            assert np.allclose(values[n, 0][-1], values[n, 1][0], rtol=0, atol=1e-9)


def test_two_slots_break_inside_tiles_and_never_between_them(tmp_path):
    out = tmp_path / "out"
    recipe = write_recipe(tmp_path, ["#808080"] * 5, ids=np.random.default_rng(0).integers(5, size=(13, 13)))
    assert export_recipe(recipe, out, tiles=(4, 3), slots=2)["seams"] > 0
    corners = {}
    for tile in read_manifest(out)["tiles"]:
        index, weights = read_control(out, tile["control"])
        for row, column, down, across in np.ndindex(4, 3, 2, 2):
            shown = np.bincount(index[row, column], weights[row + down, column + across], minlength=5)
            corners[tile["row"] * 4 + row, tile["column"] * 3 + column, down, across] = shown.tolist()
    for along, end in np.ndindex(12, 2):
        assert all(corners[row - 1, along, 1, end] == corners[row, along, 0, end] for row in (4, 8))
        assert all(corners[along, column - 1, end, 1] == corners[along, column, end, 0] for column in (3, 6, 9))


def test_tiles_look_like_the_terrain_in_one_piece(tmp_path):
    recipe = busy_recipe(tmp_path, (49, 49))
    export_recipe(recipe, tmp_path / "whole")
    export_recipe(recipe, tmp_path / "tiled", tiles=(3, 2))
    assert np.abs(render_export(tmp_path / "whole") - render_export(tmp_path / "tiled")).max() < 3 / 255


def test_a_size_that_does_not_cut_evenly_is_resampled_and_reported(tmp_path):
    report = export_recipe(busy_recipe(tmp_path, (32, 32)), tmp_path / "out", tiles=(2, 3))
    assert "control maps: 32 x 32 became 33 x 34, to cut into equal tiles" in report["notes"]
