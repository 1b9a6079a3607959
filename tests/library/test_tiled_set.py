"""Tiled sets, cut from one known landscape in each program's way."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.terrain.recipe.tiled import TiledImport, load_set
from tests.support import cli

CELLS = 16
GUID = "3f2a9c1e-77b0-4c55-9d1a-0e6b5f4a2c88"


def landscape(columns, rows, margin=0, seed=0):
    """Heights and four weights at the level's vertices and `margin` beyond them, the northern row first."""
    y, x = np.mgrid[-margin : rows * CELLS + 1 + margin, -margin : columns * CELLS + 1 + margin]
    waves = np.random.default_rng(seed).uniform(-0.2, 0.2, (5, 6, 3))
    fields = [0.5 + sum(np.sin(a * x + b * y + 30 * c) for a, b, c in field) / 12 for field in waves]
    weights = np.stack(fields[1:], axis=-1) ** 4
    return fields[0], weights / weights.sum(axis=-1, keepdims=True)


def save(path, values):
    path.parent.mkdir(exist_ok=True)
    if path.suffix in (".raw", ".r16", ".r32"):
        (values.astype("<f4") if path.suffix == ".r32" else np.rint(values * 65535).astype("<u2")).tofile(path)
    else:
        kind = np.uint8 if values.ndim == 3 else np.uint16
        Image.fromarray(np.rint(values * np.iinfo(kind).max).astype(kind)).save(path)


def cut(folder, pattern, values, grid, overlap=1, north=True, first=0, upside_down=False):
    """`values` have the margin that the overlap needs. With none, the northern row and eastern column are left out."""
    for row, column in np.ndindex(grid[1], grid[0]):
        top, left = row * CELLS + (0 if overlap else 1), column * CELLS
        start = overlap // 2 - (overlap - 1) // 2 if overlap else 0
        tile = values[top + start :, left + start :][: CELLS + overlap, : CELLS + overlap]
        name = pattern.format(x=column + first, y=(grid[1] - 1 - row if north else row) + first)
        save(folder / name, tile[::-1] if upside_down else tile)


def assert_shows(loaded, grid, heights, weights=None):
    """Apart from the level's northern and eastern edge, which a set without overlap lacks."""
    assert len(loaded.tiles) == grid[0] * grid[1]
    for tile in loaded.tiles:
        left = round(tile.centre[0] + (grid[0] - 1) * CELLS / 2)
        top = round((grid[1] - 1) * CELLS / 2 - tile.centre[1])
        known = slice(0 if top else 1, None), slice(None, -1 if left == (grid[0] - 1) * CELLS else None)
        place = slice(top, top + CELLS + 1), slice(left, left + CELLS + 1)
        np.testing.assert_allclose(tile.heightmap[known], 100 * heights[place][known], atol=0.002)
        if weights is not None:
            paint = tile.paint.to_dense([layer.id for layer in loaded.spec.layers])
            np.testing.assert_allclose(paint[known], weights[place][known], atol=0.01)


def loaded_from(folder, grid=(2, 2), **settings):
    return load_set(TiledImport((folder,), max(grid) * CELLS, **settings))


@given(
    st.sampled_from([(2, 2), (3, 2), (1, 3), (2, 1)]),
    st.sampled_from(["_x{x}_y{y}", "_y{y:02}_x{x:02}"]),
    st.sampled_from([0, 1, 2, 5]),
    st.booleans(),
    st.integers(0, 99),
)
def test_the_borders_tell_the_direction_and_the_overlap(tmp_path_factory, grid, numbers, overlap, north, seed):
    folder = tmp_path_factory.mktemp("set")
    heights, weights = landscape(*grid, overlap // 2, seed)
    cut(folder, f"Height{numbers}.png", heights, grid, overlap, north, first=seed % 2)
    cut(folder, f"Splat/Splat{numbers}.png", weights, grid, overlap, north, first=seed % 2)
    assert_shows(loaded_from(folder, grid), grid, *landscape(*grid, seed=seed))


@pytest.mark.parametrize("grid", [(2, 2), (2, 1)])
def test_unitys_raw_heights_lie_upside_down_beside_its_splat_maps(tmp_path, grid):
    heights, weights = landscape(*grid)
    cut(tmp_path, f"Terrain_{{x}}_{{y}}_{GUID}_heightmap.raw", heights, grid, overlap=0, upside_down=True)
    cut(tmp_path, f"Terrain_{{x}}_{{y}}_{GUID}_splatmap_0.png", weights, grid)
    loaded = loaded_from(tmp_path, grid)
    assert loaded.spec.name == "Terrain"
    assert_shows(loaded, grid, heights, weights)


def test_the_setting_settles_a_mirror_image(tmp_path):
    heights, _ = landscape(2, 2)
    cut(tmp_path, "hills_x{x}_y{y}.r16", heights, (2, 2), upside_down=True)
    assert_shows(loaded_from(tmp_path), (2, 2), heights[::-1])
    assert_shows(loaded_from(tmp_path, y_axis="north"), (2, 2), heights)


def test_a_low_tile_of_a_set_in_metres_is_in_metres_too(tmp_path):
    metres = np.maximum(np.indices((17, 33))[1] - 16, 0) * 3 + 0.5
    cut(tmp_path, "dem_x{x}_y{y}.r32", metres, (2, 1))
    assert_shows(loaded_from(tmp_path, (2, 1)), (2, 1), metres / 100)


def test_a_grey_mask_leaves_the_ground_unpainted_where_it_is_dark(tmp_path):
    heights, weights = landscape(2, 2)
    for pattern, values in ("Height", heights), ("SnowMask", weights[..., 0]), ("Flow", weights[..., 1]):
        cut(tmp_path, pattern + "_y{y}_x{x}.png", values, (2, 2), north=False)
    loaded = loaded_from(tmp_path)
    assert [layer.name for layer in loaded.spec.layers] == ["Ground", "Snow"]
    assert "Flow: left out" in loaded.notes[-1]
    assert_shows(loaded, (2, 2), heights, weights[..., [0, 0]] * [0, 1])


@pytest.fixture
def island(tmp_path):
    heights, weights = landscape(2, 2)
    cut(tmp_path, "island_height_x{x}_y{y}.png", heights, (2, 2))
    cut(tmp_path, "island_splat_x{x}_y{y}.png", weights, (2, 2))
    return tmp_path


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("island_height_x1_y0.png", None, "'island_height' lacks 1 of its 2 x 2 tiles: x1 y0"),
        ("island_splat_x0_y1.png", None, "'island_splat' lacks 1"),
        ("island_height_x1_y1.png", np.zeros((9, 9)), "x1_y1.png is 9 x 9 pixels, but .* 17 x 17"),
        ("island_height_x1_y1.png", np.zeros((17, 17)), "x1_y1.png do not meet"),
        ("island_height_x01_y01.png", np.zeros((17, 17)), "the same tile"),
        ("island_height_x99999999_y0.png", np.zeros((17, 17)), "2 to 256"),
        ("other_height_x0_y0.png", np.zeros((17, 17)), "set heights to one of"),
    ],
)
def test_a_faulty_set_is_named_and_makes_nothing(bpy, api, island, name, values, message):
    if values is None:
        (island / name).unlink()
    else:
        save(island / name, values)
    with pytest.raises(TerrainError, match=message):
        api.import_level(island, 32)
    assert not bpy.data.objects


@pytest.mark.every_blender
def test_the_api_and_the_button_make_one_level(bpy, api, island):
    with pytest.warns(UserWarning, match="toward the north"):
        level = api.import_level(island, 32, layers=["grass", "rock", "sand", "snow"])
    north_west, *_, south_east = level.terrains
    assert (level.name, north_west.object.name) == ("island", "island x0 y1")
    assert (north_west.object.location[:], south_east.object.location[:]) == ((-8, 8, 0), (8, -8, 0))
    assert south_east.library.layers == ["grass", "rock", "sand", "snow"]
    np.testing.assert_allclose(south_east.weights(), landscape(2, 2)[1][CELLS:, CELLS:], atol=0.01)
    with pytest.raises(TerrainError, match="already"):
        api.import_level(island, 32, name="island")
    assert len(bpy.data.objects) == 5
    bpy.ops.terrain_splat.import_level(directory=str(island), size=64, resolution=9, best_look=True)
    assert [terrain.control_size for terrain in api.Terrain(bpy.context.object).level.terrains] == [(9, 9)] * 4


def test_the_command_saves_a_level_with_a_librarys_layers(bpy, api, island):
    (island / "layers.toml").write_text("".join(f'[[layer]]\nname = "{name}"\ntile_size = 7\n' for name in "abcd"))
    done = cli.run("import", island, "--size", 32, "--library", island / "layers.toml", "--out", island / "out.blend")
    assert done.returncode == 0, done.stderr
    bpy.ops.wm.open_mainfile(filepath=str(island / "out.blend"))
    terrain = api.Terrain(bpy.data.objects["island x1 y0"])
    assert (len(terrain.level.terrains), terrain.layers) == (4, [*"abcd"])
    assert terrain.library.object.terrain_splat.layers["d"].tile_size == 7
    assert cli.main("import", island, "--out", island / "other.blend") == 2
