"""A road's picture follows its curve, as the exported shaders draw it."""

import numpy as np
import pytest

from terrain_splat_addon.export.geometry.road_cutting import pictures_on
from terrain_splat_addon.export.geometry.topology import areas_from_above
from terrain_splat_addon.terrain.recipe.load import snapshot_recipe
from terrain_splat_addon.terrain.recipe.parse import parse_recipe
from terrain_splat_addon.views.preview.road_pixels import road_pixels
from tests.support import gl
from tests.support.exports import export_recipe, read_manifest, write_recipe

PIXELS = 512
PIXEL = 64 / PIXELS
HALF_WIDTH = 3
_TURN = (np.arange(64) + 0.5) / 64 * 2 * np.pi
_ARC = np.linspace(0, 2 * np.pi, 97)
# Smooth and tiling. Red is highest a quarter of the way across, and green and blue tell the place up the picture.
WAVES = np.dstack(np.broadcast_arrays(np.sin(_TURN), np.sin(_TURN[::-1, None]), np.cos(_TURN[::-1, None])))
WAVES = (128 + 100 * WAVES).astype(np.uint8)
BEND = 20 * np.column_stack([np.cos(_ARC[:60]), np.sin(_ARC[:60])])


def exported(folder, lines, near=(), layer=(), settings=(), **recipe):
    near = {"distance": HALF_WIDTH, "along": True} | dict(near)
    rules = [{"over_paint": True, "near": near | {"points": np.round(line, 4).tolist()}} for line in lines]
    road = {"albedo": WAVES, "rule": rules} | dict(layer)
    rows, columns = np.indices((17, 17))
    recipe = {"heights": np.sin(rows / 2) * np.cos(columns / 3), "control_size": 129} | recipe
    export_recipe(write_recipe(folder, ["#808080", road], **recipe), folder / "out", layer_size=64, **dict(settings))
    return folder / "out"


def from_above(folder, **options):
    return gl.render_export(folder, size=(PIXELS, PIXELS), **options)


def waves_at(picture, points):
    """Each channel's wave, from -1 to 1."""
    columns, rows = ((np.asarray(points) * [1, -1] + 32) / PIXEL).astype(int).T
    return (picture[rows, columns, :3] * 255 - 128) / 100


def widest_tear(folder):
    """The most by which two copies of a vertex differ in what they show of the waves."""
    manifest = read_manifest(folder)
    places, shown = [], []
    for tile in manifest["tiles"]:
        for kind in {chunk.get("kind") for chunk in tile["mesh"]["chunks"]}:
            mesh = gl.shipped_mesh(folder, manifest, tile, kind)
            waves = np.zeros((len(mesh["a_position"]), 2), complex)
            for at, code in [("a_uv0", "a_uv1"), ("a_uv2", "a_uv3")][: [None, "road", "junction"].index(kind)]:
                waves += (2 * (mesh[code][:, :1] % 1) - 0.5) * np.exp(2j * np.pi * mesh[at])
            places.append(mesh["a_position"])
            shown.append(waves)
    _, first, place = np.unique(np.concatenate(places), True, True, axis=0)
    waves = np.concatenate(shown)
    assert np.abs(waves).max() > 0.9
    return np.abs(waves - waves[first][place.ravel()]).max()


@pytest.mark.parametrize(
    ("way", "repeats", "settings", "shading"),
    [(1, 1, {}, {}), (-1, 1, {"triangles": 2500, "tiles": [2, 2]}, None), (1, 2, {"slots": 2}, {"height_blend": True})],
)
def test_the_picture_spans_the_road_and_runs_up_it_with_its_left_on_the_left(tmp_path, way, repeats, settings, shading):
    shading = {"distant_detail": 0.0, "anti_tiling": True, "transition": 8} if shading is None else shading
    folder = exported(tmp_path, [BEND[::way]], {"repeats": repeats}, settings=settings, shading=shading)
    rng = np.random.default_rng(0)
    angles, left = rng.uniform(0.1, _ARC[59] - 0.1, 500), rng.uniform(-2.2, 2.2, 500)
    points = (20 - way * left)[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    walked = 20 * (angles if way > 0 else _ARC[59] - angles)
    across, up = np.array([HALF_WIDTH - left, walked]) * np.pi * repeats / HALF_WIDTH
    expected = np.column_stack([np.sin(across), np.sin(up), np.cos(up)])
    assert np.abs(waves_at(from_above(folder), points) - expected).max() < 0.2 * repeats
    assert sum(tile["mesh"]["triangles"] for tile in read_manifest(folder)["tiles"]) <= settings.get("triangles", 9999)


SHAPES = {
    "loop": [11.3 * np.column_stack([np.cos(_ARC), np.sin(_ARC)])],
    "figure of eight": [np.column_stack([24 * np.sin(_ARC + 1), 13 * np.sin(2 * _ARC + 2)])],
    "hairpin": [[(-25, -4), (15, -4), (18, -2), (18, 2), (15, 4), (-25, 4)]],
    "sharp corners": [[(-25, -20), (20, -20), (-15, 0), (-15, 22), (20, 22)]],
    "junctions": [[(-40, 0), (40, 3)], [(-12, 1), (-20, 25)], [(8, -25), (16, 25)], [(12, 2), (28, -20)]],
}


@pytest.mark.parametrize("triangles", [0, 4000])
@pytest.mark.parametrize("name", SHAPES)
def test_no_shape_tears_the_picture_or_opens_the_ground(tmp_path, name, triangles):
    folder = exported(tmp_path, SHAPES[name], settings={"triangles": triangles})
    picture = from_above(folder)
    assert picture[..., 3].min() == 1 and widest_tear(folder) < 0.02
    # The waves span 0.8, and only a crowd of repeats would come near that from one pixel to the next.
    assert max(np.abs(np.diff(picture, axis=axis)).max() for axis in (0, 1)) < 0.45


@pytest.mark.parametrize("seed", range(6))
def test_a_tangle_of_roads_has_no_tear(tmp_path, seed):
    lines = np.random.default_rng(seed).uniform(-34, 34, (3, 4, 2))
    settings = {"triangles": 3000 * (seed % 2), "tiles": [1 + seed % 3, 1]}
    assert widest_tear(exported(tmp_path, lines, settings=settings)) < 0.02


def test_no_kerb_crosses_the_mouth_of_a_side_road(tmp_path):
    kerbed = np.zeros((64, 64, 3), np.uint8)
    kerbed[:, 1:5] = kerbed[:, -5:-1] = 255
    picture = from_above(exported(tmp_path, [[(-40, 0), (40, 0)], [(0, 0), (0, 25)]], layer={"albedo": kerbed}))
    assert waves_at(picture, [(0, 2.7)]).max() < -1 and waves_at(picture, [(0, -2.7), (8, 2.7)]).min() > 0.5


@pytest.mark.parametrize("slots", [2, 3, 4])
def test_the_edge_the_colour_and_the_light_are_the_grounds_own(tmp_path, slots):
    """A plain picture looks alike however it lies, so nothing else may differ."""
    plain = {"albedo": np.full((8, 8, 3), (200, 90, 40), np.uint8), "tint": [0.9, 1, 0.7], "height_offset": 0.2}
    pictures = []
    for along in True, False:
        near = {"points": BEND.tolist(), "along": along, "fade": 2}
        rule = {"over_paint": True, "near": near, "noise": {"amount": 1, "size": 5}}
        shading = {"transition": 10, "macro_variation": True, "distant_detail": 0.5}
        options = {"settings": {"slots": slots}, "shading": shading, "heights": np.zeros((17, 17))}
        folder = exported(tmp_path / str(along), [], layer=plain | {"rule": rule}, **options)
        pictures.append(from_above(folder, sun=(1, 0, 2), ambient=0.2, edit=gl.in_full_precision))
    assert np.abs(pictures[0] - pictures[1]).max() < 3 / 255


@pytest.mark.parametrize("anti_tiling", [False, True])
def test_bumps_turn_with_the_road(tmp_path, anti_tiling):
    leaning = {"normal": np.full((8, 8, 3), (166, 191, 231), np.uint8), "normal_convention": "opengl"}
    options = {"shading": {"anti_tiling": anti_tiling}, "heights": np.zeros((17, 17))}
    picture = from_above(exported(tmp_path, [BEND], layer=leaning, **options), edit=gl.showing("surface.normal"))
    outward = BEND[2:-2] / 20
    normals = (waves_at(picture, BEND[2:-2]) * 100 + 128) / 255
    assert normals[:, :2] == pytest.approx(0.3 * outward + 0.5 * outward[:, ::-1] * [-1, 1], abs=0.03)


def test_the_rest_of_the_ground_keeps_its_shader(tmp_path):
    laid, plain = (exported(tmp_path / str(along), [BEND], {"along": along}) for along in (True, False))
    assert (laid / "terrain.frag").read_text() == (plain / "terrain.frag").read_text()
    assert [each["name"] for each in read_manifest(laid)["kinds"]] == ["road"] and not read_manifest(plain)["kinds"]


def test_an_oblong_picture_keeps_its_proportions(tmp_path):
    folder = exported(tmp_path, [[(-40, 0), (40, 0)]], layer={"albedo": WAVES.repeat(4, axis=0)})
    x = np.linspace(-30, 30, 50)
    seen = waves_at(from_above(folder), np.column_stack([x, 0 * x]))[:, 1]
    assert seen == pytest.approx(np.sin((x + 40) * 2 * np.pi / (8 * HALF_WIDTH)), abs=0.1)


def test_a_lower_detail_mesh_moves_the_picture_by_no_more_than_a_pixel_or_two(tmp_path):
    x = np.linspace(-310, 310, 6000)
    line = np.column_stack([x, 20 * np.sin(x / 25)])
    options = {"size": [600, 60], "control_size": 601, "heights": np.zeros((11, 101)), "settings": {"tiles": [5, 1]}}
    folder = exported(tmp_path, [line[::20]], **options)
    manifest = read_manifest(folder)
    mesh = manifest["tiles"][0]["mesh"]
    lods = [chunk for chunk in mesh["lods"]["chunks"] if chunk.get("kind") == "road"]
    assert lods
    for lod in lods:
        shipped = gl.shipped_mesh(folder, manifest, {"mesh": mesh | mesh["lods"] | {"chunks": [lod]}}, "road")
        places, at = (shipped[name][shipped["triangles"]].mean(axis=1) for name in ("a_position", "a_uv0"))
        away = np.linalg.norm(places[:, None, :2] - line, axis=2).min(axis=1)
        strays = np.abs(np.abs(2 * at[:, 0] - 1) * HALF_WIDTH - away)[away < HALF_WIDTH]
        assert strays.max() < 2 * lod["distance"] / 935


ODD = {
    "a point": ([(3, 3)], {}),
    "a point given twice": ([(3, 3), (3, 3), (20, 3), (20, 3)], {}),
    "there and back": ([(-20, 0), (20, 0), (-20, 0)], {}),
    "a tiny loop": (0.2 * SHAPES["loop"][0] / 11.3, {}),
    "tapering to nothing": ([(-20, 0, 0), (0, 5, 2), (20, 0, 0)], {}),
    "thinner than a texel": (BEND, {"distance": 0.01}),
    "wider than the terrain": (BEND, {"distance": 500}),
    "beside the terrain": ([(-40, 38), (40, 38)], {}),
    "far longer than the terrain": ([(-9e4, 0), (9e4, 1)], {}),
    "all bridge": ([(-20, 0), (20, 0)], {"road": {"stretches": [{"start": [-20, 0], "end": [20, 0]}]}}),
    "a loop with a bridge": (SHAPES["loop"][0], {"road": {"stretches": [{"start": [10, -5], "end": [10, 5]}]}}),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ODD)
def test_an_odd_line_is_previewed_and_exported(tmp_path, name):
    line, near = ODD[name]
    folder = exported(tmp_path, [line], near, settings={"triangles": 3000}, control_size=65)
    manifest = read_manifest(folder)
    tile = manifest["tiles"][0]
    meshes = [gl.shipped_mesh(folder, manifest, tile, chunk.get("kind")) for chunk in tile["mesh"]["chunks"]]
    assert all(np.isfinite(values).all() for mesh in meshes for values in mesh.values())
    assert sum(areas_from_above(mesh["a_position"], mesh["triangles"]).sum() for mesh in meshes) == pytest.approx(4096)
    snapshot = snapshot_recipe(parse_recipe(tmp_path / "recipe.toml"))
    columns = {layer.id: number for number, layer in enumerate(snapshot.spec.layers)}
    shown = road_pixels(pictures_on(snapshot), snapshot.rect_in_metres, columns, mirrored=False)
    assert len(shown.pixels) < 100 and (shown.pixels.any() or not manifest["kinds"])
