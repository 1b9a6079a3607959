"""Faults that users of other terrain tools report, and the views, all in one frame seen from above."""

import numpy as np
import pytest

from terrain_splat_addon.pictures.images.color import linear_to_srgb, srgb_to_linear
from tests.preview import scenes
from tests.support import gl, renders
from tests.support.exports import read_control, read_manifest

# Two pixels a metre.
SIDE = 2 * scenes.SIDE
RED, GREEN, BLUE = "#ff0000", "#00ff00", "#0000ff"
PALETTE = np.array([(17 * (number % 16), 17 * (number // 16), 255 * (number % 2)) for number in range(256)])
LETTER = np.array([[mark == "#" for mark in row] for row in ("....", ".###", ".#..", ".##.", ".#..", ".#..", "....")])
VIEWS = "shipped", "painted", "layer", "layer_colors", "heat_map", "solo"


def _three_way_mix():
    """Two slots drop the blue on the left, and nothing on the right."""
    weights = np.zeros((33, 33, 3))
    weights[:, :16], weights[:, 16:] = (0.45, 0.35, 0.2), (0.6, 0.4, 0)
    return weights


def _with_magenta(folder, name, slots, weight):
    """A ramp between two low layers, while a tall magenta one is put by hand in the last slot."""
    from terrain_splat_addon.blender import preview

    low, tall = {"height_offset": -1}, {"height_offset": 1}
    layers = [{"color": "#00ff00"} | low, {"color": "#004000"} | low, {"color": "#ff00ff"} | tall]
    options = {"shading": {"height_blend": True, "sharpness": 6}, "export": {"slots": slots}}
    terrain = scenes.make(folder, name, layers, **options)
    preview.refresh(terrain.object)
    image = scenes.images_of(terrain.object)["control"]
    indices, weights = np.hsplit(np.zeros_like(scenes.pixels_of(image)), 2)
    indices[:] = 0, 1, 2, 2
    weights[..., 0] = np.random.default_rng(0).integers(0, 256 - weight, weights.shape[:2])
    weights[..., 1] = 255 - weight - weights[..., 0]
    image.pixels.foreach_set((np.hstack([indices, weights]) / np.float32(255)).ravel())
    return terrain


def _mid_stroke(folder):
    """Large enough that the stroke shows through the patch, which does not cover the terrain."""
    from terrain_splat_addon.blender import preview

    terrain = scenes.make(folder, "stroke", [RED, BLUE], ids=np.zeros((400, 400)), heights=np.zeros((2, 2)))
    preview.refresh(terrain.object)
    scenes.stroke(terrain, 1, [(10, -20), (25, -20)], radius=4)
    return terrain


@pytest.fixture(scope="module")
def frame(tmp_path_factory):
    folder, bpy = tmp_path_factory.mktemp("cases"), scenes.empty_file()
    corner, marked = np.zeros((9, 9)), np.zeros((5, 5))
    corner[0, 0], marked[1, 3] = 10, 1
    colors = ["#{:02x}{:02x}{:02x}".format(*color) for color in PALETTE]
    every_byte = np.kron(np.arange(256).reshape(16, 16), np.ones((4, 4)))
    made = {
        "letter": scenes.make(folder, "letter", [BLUE, RED], ids=np.kron(LETTER, np.ones((9, 16))), heights=corner),
        "texel": scenes.make(folder, "texel", ["#000000", "#ffffff"], ids=marked),
        "bytes": scenes.make(folder, "bytes", colors, ids=every_byte, export={"slots": 4}),
        "no weight": _with_magenta(folder, "none", 3, 0),
        "some weight": _with_magenta(folder, "some", 3, 6),
        "stroke": _mid_stroke(folder),
    }
    for view in VIEWS:
        made[view] = scenes.make(folder, view, [RED, GREEN, BLUE], weights=_three_way_mix(), export={"slots": 2})
        made[view].object.terrain_splat.active_layer = 1
        settings = made[view].object.terrain_splat_preview
        settings.view, settings.solo = ("shipped", True) if view == "solo" else (view, False)
    width = scenes.arrange([terrain.object for terrain in made.values()])
    for name, terrain in made.items():
        renders.wire(terrain.object, "unlit", refresh=name != "stroke")
    bpy.context.scene.view_settings.view_transform = "AgX"
    renders.set_camera((0, 0, 100), width=width)
    whole = scenes.render_sparingly(made, (2 * width, 2 * width), (*VIEWS, "no weight", "some weight"))
    pictures = {}
    for name, terrain in made.items():
        x, y, _ = terrain.object.location
        top, left = round(width - 2 * y - SIDE / 2), round(width + 2 * x - SIDE / 2)
        pictures[name] = whole[top : top + SIDE, left : left + SIDE]
    return made, pictures


def _from_above(terrain, folder):
    terrain.export(folder)
    x, y, _ = terrain.object.location
    return gl.render_export(folder, gl.looking_down(x - 32, y - 32, x + 32, y + 32, 100), (SIDE, SIDE))


def test_a_letter_and_a_raised_corner_lie_the_same_way_round(frame, tmp_path):
    terrain, ours = frame[0]["letter"], frame[1]["letter"]
    rows, columns = ((np.arange(count) + 0.5) * SIDE // count for count in LETTER.shape)
    assert np.array_equal(ours[np.ix_(rows.astype(int), columns.astype(int))][..., 0] > 0.5, LETTER)
    assert renders.differences(ours, _from_above(terrain, tmp_path))[1] <= 8
    assert max(terrain.object.data.vertices, key=lambda vertex: vertex.co.z).co[:] == (-32, 32, 10)
    shipped = gl.heightmap_mesh(tmp_path, read_manifest(tmp_path)["tiles"][0])["a_position"]
    assert shipped[shipped[:, 2].argmax()] == pytest.approx((-32, 32, 10))


def test_a_marked_texel_peaks_at_the_same_point(frame, tmp_path):
    for picture in frame[1]["texel"], _from_above(frame[0]["texel"], tmp_path):
        weights = srgb_to_linear(picture[..., 0])
        row, column = ((np.indices(weights.shape) + 0.5) * weights).sum(axis=(1, 2)) / weights.sum()
        assert (column / 2 - 32, 32 - row / 2) == pytest.approx((16, 16), abs=0.05)
        assert weights.max() > 0.95


def test_every_index_byte_survives_agx(frame, tmp_path):
    terrain, ours = frame[0]["bytes"], frame[1]["bytes"]
    centres = ((4 * np.arange(16) + 1.5) / 63 * SIDE).astype(int)
    assert np.abs(ours[np.ix_(centres, centres)][..., :3].reshape(256, 3) * 255 - PALETTE).max() < 1.5
    assert renders.differences(ours, _from_above(terrain, tmp_path))[1] <= 8
    indices = scenes.shown_control(terrain.object, 4)[0]
    assert np.array_equal(indices, read_control(tmp_path)[0])
    assert len(np.unique(indices)) == 256


def test_a_tall_layer_with_no_weight_leaves_no_trace(frame):
    assert frame[1]["no weight"][..., [0, 2]].max() < 0.5 / 255
    assert frame[1]["no weight"][..., 1].min() > 0.2
    assert frame[1]["some weight"][..., [0, 2]].min() > 0.5


def test_a_stroke_shows_while_it_is_painted(frame):
    blue = frame[1]["stroke"][..., 2] > 0.5
    rows, columns = np.nonzero(blue)
    assert blue[104, 84:114].all()
    assert 96 <= rows.min() < rows.max() < 112
    assert 76 <= columns.min() < columns.max() < 122
    assert not scenes.shown_control(frame[0]["stroke"].object, 3)[0].any(), "the full image was not sent again"


@pytest.mark.parametrize(
    ("view", "left", "right"),
    [
        ("shipped", (0.45 / 0.8, 0.35 / 0.8, 0), (0.6, 0.4, 0)),
        ("painted", (0.45, 0.35, 0.2), (0.6, 0.4, 0)),
        ("layer", (0.35,) * 3, (0.4,) * 3),
        ("solo", (0.0225, 0.46, 0.0225), (0.024, 0.424, 0.024)),
    ],
)
def test_a_view_shows_its_weights(frame, view, left, right):
    assert frame[1][view][64, [20, 108], :3] == pytest.approx(linear_to_srgb(np.array([left, right])), abs=3 / 255)


def test_layer_colours_mix_by_the_painted_weights(frame):
    from terrain_splat_addon.views.preview.views import layer_color

    expected = linear_to_srgb(_three_way_mix()[0, [0, -1]] @ [layer_color(number) for number in range(3)])
    assert frame[1]["layer_colors"][64, [20, 108], :3] == pytest.approx(expected, abs=3 / 255)


def test_the_heat_map_is_hot_only_where_weight_is_dropped(frame):
    (hot_red, _, hot_blue), (cold_red, _, cold_blue) = frame[1]["heat_map"][64, [20, 108], :3]
    assert hot_red > 0.9 > 0.2 > hot_blue
    assert cold_red < cold_blue


def test_no_line_at_a_repeat_and_no_shimmer_in_the_distance(bpy, tmp_path):
    """Left: white where it repeats, with a dark middle that a wrong mip would bring out. Right: the finest checks."""
    framed = np.pad(np.zeros((12, 12), np.uint8), 10, constant_values=255)
    checks = (np.indices((32, 32)).sum(axis=0) % 2 * 255).astype(np.uint8)
    layers = [{"albedo": framed, "tile_size": 2}, {"albedo": checks, "tile_size": 1}]
    ids = np.tile(np.arange(64) // 32, (64, 1))
    terrain = scenes.make(tmp_path, layers=layers, ids=ids, shading={"lod": "gradient"})
    renders.wire(terrain.object, "unlit")
    renders.set_camera((-1, -31, 2), (-1, -24, 0))
    ours = renders.render((320, 240))
    theirs = scenes.shipped(terrain, tmp_path / "out", (320, 240))

    white = theirs[..., :3].min(axis=-1) > 0.999
    assert white.sum() > 10_000
    assert ours[white].min() > 0.97
    far_checks = ours[56:76, 200:260, 0]
    assert far_checks == pytest.approx(float(linear_to_srgb(np.array(0.5))), abs=2 / 255)
    mean, p99 = renders.differences(ours, theirs)
    print(f"ground: {mean:.2f} {p99:.2f}")
    assert mean <= 2
