"""Tiled sets, cut from one known landscape in each program's way."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.terrain.recipe.tiled import TiledImport, load_set
from terrain_splat_addon.terrain.weights.channels import TINT
from tests.support import cli, pictures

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
    elif path.suffix == ".tif":
        pictures.save(path, np.float32(values))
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


def island_in_the_sea(seed, centre=(16, 16)):
    y, x = np.indices((2 * CELLS + 1,) * 2)
    relief = landscape(2, 2, seed=seed)[0] if seed else 0.5
    return np.maximum(1 - np.hypot(x - centre[0], y - centre[1]) / 11, 0) * relief


@pytest.mark.parametrize("north", [True, False])
@pytest.mark.parametrize("overlap", [0, 1])
@pytest.mark.parametrize("pattern", ["h_x{x}_y{y}.png", "h_y{y}_x{x}.r16", "h_{x}_{y}.png", "land_{x:02}_{y:02}.tif"])
def test_an_island_in_a_flat_sea_stays_whole(tmp_path_factory, pattern, overlap, north):
    for seed, centre in enumerate([(15.5, 16.5), (14, 18), (18, 13), (16, 16)]):
        folder = tmp_path_factory.mktemp("set")
        heights = island_in_the_sea(seed, centre)
        cut(folder, pattern, heights, (2, 2), overlap, north)
        for y_axis in "auto", "north" if north else "south":
            assert_shows(loaded_from(folder, y_axis=y_axis), (2, 2), heights)


@pytest.mark.parametrize(
    ("pattern", "north"), [("h_x{x}_y{y}.png", True), ("h_y{y}_x{x}.png", False), ("h_{x:02}_{y:02}.png", False)]
)
def test_where_the_borders_are_all_sea_the_programs_convention_decides(tmp_path, pattern, north):
    heights = np.zeros((33, 33))
    heights[4:9, 5:11] = 0.5
    cut(tmp_path, pattern, heights, (2, 2), 0, north)
    assert_shows(loaded_from(tmp_path), (2, 2), heights)
    cut(tmp_path / "plain", "h_{x}_{y}.png", heights, (2, 2), 0, north)
    with pytest.raises(TerrainError, match="set y_axis"):
        loaded_from(tmp_path / "plain")


def test_terrain3d_regions_on_both_sides_of_the_origin(tmp_path):
    heights, _ = landscape(4, 4)
    for row, column in np.ndindex(4, 4):
        name = "".join(f"{number:03}" if number < 0 else f"_{number:02}" for number in (column - 2, row - 2))
        save(tmp_path / f"land{name}.tif", heights[row * CELLS + 1 :, column * CELLS :][:CELLS, :CELLS])
    assert_shows(loaded_from(tmp_path, (4, 4)), (4, 4), heights)


@pytest.mark.parametrize("first", [(0, 0), (-500, -500)])
def test_unitys_neighbours_lie_around_the_terrain_without_a_position(tmp_path, first):
    heights, _ = landscape(2, 2)
    cut(tmp_path, "{x}{y}.raw", heights, (2, 2), overlap=0, upside_down=True)
    for x, y in np.ndindex(2, 2):
        position = f"_({first[0] + 1000 * x:.2f}, 0.00, {first[1] + 1000 * y:.2f})" if x or y else ""
        (tmp_path / f"{x}{y}.raw").rename(tmp_path / f"Terrain{position}_heightmap.raw")
    assert_shows(loaded_from(tmp_path), (2, 2), heights)


def test_other_names_take_a_pattern(tmp_path):
    heights, _ = landscape(3, 2)
    cut(tmp_path, "section_{y}-{x}.png", heights, (3, 2), north=False)
    with pytest.raises(TerrainError, match="set a pattern"):
        loaded_from(tmp_path)
    assert_shows(loaded_from(tmp_path, (3, 2), pattern="section_{y}-{x}"), (3, 2), heights)


@pytest.mark.parametrize("dtype", ["<f4", ">f4", "u1", ">u2"])
def test_a_raw_set_with_tiles_of_flat_sea_has_one_layout(tmp_path, dtype):
    heights = np.pad(island_in_the_sea(1), ((0, 0), (0, CELLS))) + 0.1
    full = 1 if "f" in dtype else np.iinfo(dtype).max
    for row, column in np.ndindex(2, 3):
        tile = heights[row * CELLS + 1 :, column * CELLS :][:CELLS, :CELLS]
        (tile * full).astype(dtype).tofile(tmp_path / f"h_x{column}_y{1 - row}.raw")
    tile = loaded_from(tmp_path, (3, 2)).tiles[4]
    np.testing.assert_allclose(tile.heightmap, 100 * heights[CELLS:, CELLS : 2 * CELLS + 1], atol=0.6)


@pytest.mark.parametrize("missing", [["x1_y1"], ["x2_y2", "x0_y1"], ["x1_y0", "x1_y1", "x1_y2"]])
def test_a_set_with_gaps_a_partial_map_and_colours_is_one_level(bpy, api, tmp_path, missing):
    from terrain_splat_addon.blender import state

    heights, weights = landscape(3, 3)
    cut(tmp_path, "height_x{x}_y{y}.png", heights, (3, 3), overlap=0)
    cut(tmp_path, "splat0_x{x}_y{y}.png", weights, (3, 3), overlap=0)
    cut(tmp_path, "color_x{x}_y{y}.png", np.broadcast_to([1, 0, 1], (49, 49, 3)), (3, 3), overlap=0)
    save(tmp_path / "splat1_x0_y0.png", np.broadcast_to([1, 0, 0, 0], (CELLS, CELLS, 4)))
    for numbers in missing:
        for file in tmp_path.glob(f"*{numbers}.png"):
            file.unlink()
    with pytest.warns(UserWarning, match="gaps"):
        level = api.import_level(tmp_path, 48, name="a")
    assert len(level.terrains) == 9 - len(missing)
    shares = {terrain.object.name: terrain.weights()[8, 8, 4] for terrain in level.terrains}
    assert shares.pop("a x0 y0") == pytest.approx(0.5, abs=0.01) and not any(shares.values())
    tint = state.paint_of(level.terrains[0].object, TINT.name)
    np.testing.assert_allclose(TINT.read(tint)[:, 3, 3], [0, 1, 0, 0], atol=1e-3)


def test_too_many_texels_in_all_are_refused(tmp_path):
    cut(tmp_path, "h_x{x}_y{y}.png", landscape(5, 5)[0], (5, 5))
    with pytest.raises(TerrainError, match="too large together"):
        loaded_from(tmp_path, control_size=4097)


@pytest.fixture
def island(tmp_path):
    heights, weights = landscape(2, 2)
    cut(tmp_path, "island_height_x{x}_y{y}.png", heights, (2, 2))
    cut(tmp_path, "island_splat_x{x}_y{y}.png", weights, (2, 2))
    return tmp_path


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("island_height_x1_y0.png", None, "'island_height' lacks the tile x1 y0"),
        ("island_height_x1-y~2.png", np.zeros((17, 17)), "looks like a tile"),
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
    bpy.ops.terrain_splat.import_level(directory=str(island), size=64, resolution=9)
    assert [terrain.control_size for terrain in api.Terrain(bpy.context.object).level.terrains] == [(9, 9)] * 4


def test_the_command_saves_a_level_with_a_librarys_layers(bpy, api, island):
    (island / "layers.toml").write_text("".join(f'[[layer]]\nname = "{name}"\ntile_size = 7\n' for name in "abcd"))
    with pytest.raises(TerrainError, match=r"set layers .* a, b, c, d"):
        loaded_from(island, library=island / "layers.toml")
    layers = "--library", island / "layers.toml", *(f"--layer={name}" for name in "abcd")
    done = cli.run("import", island, "--size", 32, *layers, "--out", island / "out.blend")
    assert done.returncode == 0, done.stderr
    bpy.ops.wm.open_mainfile(filepath=str(island / "out.blend"))
    terrain = api.Terrain(bpy.data.objects["island x1 y0"])
    assert (len(terrain.level.terrains), terrain.layers) == (4, [*"abcd"])
    assert terrain.library.object.terrain_splat.layers["d"].tile_size == 7
    assert cli.main("import", island, "--out", island / "other.blend") == 2
