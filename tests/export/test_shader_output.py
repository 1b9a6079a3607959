"""What the shipped shader draws from the shipped files, in real OpenGL."""

import numpy as np
import pytest
import texture2ddecoder

from tests.support import pictures, terrains
from tests.support.exports import export_recipe, read_control, read_ktx2, read_manifest, write_recipe
from tests.support.gl import looking_at, looking_down, render_export
from tests.support.half import in_half_precision


def linear(srgb):
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def srgb(values):
    return np.where(values <= 0.0031308, values * 12.92, 1.055 * np.maximum(values, 1e-9) ** (1 / 2.4) - 0.055)


def hex_color(rgb):
    return "#" + bytes(map(int, rgb)).hex()


def decoded_layers(path):
    """Level 0 as RGBA [layer, row, column, channel], by texture2ddecoder."""
    file = read_ktx2(path)
    decode = {
        148: texture2ddecoder.decode_etc2,
        152: texture2ddecoder.decode_etc2a8,
        172: lambda *arguments: texture2ddecoder.decode_astc(*arguments, 8, 8),
    }[file.vk_format]
    blocks = np.frombuffer(file.levels[0], np.uint8).reshape(file.layers, -1)
    bgra = np.frombuffer(b"".join(decode(layer.tobytes(), file.width, file.height) for layer in blocks), np.uint8)
    return bgra.reshape(file.layers, file.height, file.width, 4)[..., [2, 1, 0, 3]] / 255


def bilinear(read, row, column):
    top, left = np.floor(row).astype(int), np.floor(column).astype(int)
    down, across = (row - top)[..., None], (column - left)[..., None]
    return sum(
        read(top + y, left + x) * (down if y else 1 - down) * (across if x else 1 - across)
        for y in (0, 1)
        for x in (0, 1)
    )


def numpy_blend(folder, size):
    """The albedo from above, worked out from the format's description alone."""
    manifest, (index, weights) = read_manifest(folder), read_control(folder)
    layers = decoded_layers(folder / manifest["arrays"]["albedo"])
    layers[..., :3] = linear(layers[..., :3])
    side, (x_min, y_min, x_max, y_max) = layers.shape[1], manifest["rect"]
    across, down = np.meshgrid(*[(np.arange(size) + 0.5) / size] * 2)
    row, column = down * (index.shape[0] - 1), across * (index.shape[1] - 1)
    shares = bilinear(lambda y, x: weights[y, x] / 255, row, column)
    x, y = x_min + across * (x_max - x_min), y_max - down * (y_max - y_min)
    color, total = 0, 0
    for slot in range(index.shape[-1]):
        layer = index[row.astype(int), column.astype(int), slot]
        repeats = side / np.array([entry["tile_size"] for entry in manifest["layers"]])[layer]
        texel = bilinear(lambda r, c, at=layer: layers[at, r % side, c % side], -y * repeats - 0.5, x * repeats - 0.5)
        share = shares[..., slot, None]
        if manifest["shading"]["height_blend"]:
            share = share * 2 ** (manifest["shading"]["sharpness"] * texel[..., 3:])
        tint = np.array([entry["tint"] for entry in manifest["layers"]])[layer]
        color, total = color + texel[..., :3] * tint * share, total + share
    return srgb(color / total)


@pytest.mark.parametrize(
    ("slots", "count", "target", "height_blend"),
    [
        (2, 6, "android", False),
        (3, 16, "android", False),
        (4, 6, "ios", True),
        (2, 20, "android-etc2", True),
        (3, 20, "android", True),
        (4, 20, "android-etc2", False),
    ],
)
def test_gl_matches_a_numpy_blend_of_independently_decoded_blocks(tmp_path, slots, count, target, height_blend):
    layers = [
        {"albedo": np.roll(texture[..., :3], n, -1), "height": texture[..., 3].copy(), "tile_size": 13 + n}
        for n, texture in enumerate(pictures.ground(32, seed) for seed in range(count))
    ]
    layers[1]["tint"] = [1, 0.5, 0.25]
    weights = terrains.soft((41, 57), count, feature=10)
    recipe = write_recipe(tmp_path, layers, weights=weights, size=[64, 48], shading={"height_blend": height_blend})
    export_recipe(recipe, tmp_path / "out", slots=slots, targets=target, keep_unused=True)
    assert read_manifest(tmp_path / "out")["control"]["index_bits"] == (4 if count <= 16 else 8)
    # Every layer is magnified, so it is read at level 0.
    difference = np.abs(render_export(tmp_path / "out")[..., :3] - numpy_blend(tmp_path / "out", 256)) * 255
    assert difference.mean() < 1
    # Beside a slot's change of layer the GPU takes too coarse a mip. Two slots break there, with weight to show it.
    assert np.percentile(difference, 97 if slots == 2 else 99) < 4


def texel_view(folder):
    """A render with a pixel at each inner texel's centre."""
    manifest = read_manifest(folder)
    (x_min, y_min, x_max, y_max), control = manifest["rect"], manifest["control"]
    x, y = (x_max - x_min) / (control["width"] - 1) / 2, (y_max - y_min) / (control["height"] - 1) / 2
    camera = looking_down(x_min + x, y_min + y, x_max - x, y_max - y)
    return render_export(folder, camera, (control["width"] - 2, control["height"] - 2))[..., :3] * 255


@pytest.mark.parametrize("keep_unused", [False, True])
def test_flat_colours_show_in_their_places_when_some_layers_are_unused(tmp_path, keep_unused):
    colors = np.random.default_rng(0).integers(0, 256, (9, 3))
    ids = np.kron([[8, 1, 4], [2, 7, 1]], np.ones((6, 5), int))
    recipe = write_recipe(tmp_path, map(hex_color, colors), ids=ids)
    report = export_recipe(recipe, tmp_path / "out", slots=4, targets="android", keep_unused=keep_unused)
    assert report["unused_layers"] == ([] if keep_unused else ["layer0", "layer3", "layer5", "layer6"])
    assert np.abs(texel_view(tmp_path / "out") - colors[ids][1:-1, 1:-1]).max() < 2.5


@pytest.mark.parametrize("edit", [None, in_half_precision])
def test_all_256_index_bytes_survive(tmp_path, edit):
    colors = np.array([(n // 16 * 17, n % 16 * 17, 128) for n in range(256)])
    ids = np.kron(np.arange(256).reshape(16, 16), np.ones((4, 4), int))
    export_recipe(write_recipe(tmp_path, map(hex_color, colors), ids=ids), tmp_path / "out", layer_size=8)
    picture = render_export(tmp_path / "out", size=(63, 63), edit=edit)[1::4, 1::4, :3] * 255
    assert np.abs(picture.reshape(256, 3) - colors).max() < 2


def test_layer_15_at_the_far_corner_of_2_km_in_half_precision(tmp_path):
    ids = np.full((65, 2049), 14)
    ids[0, :14], ids[-2:, -3:] = np.arange(14), 15
    stripes = np.zeros((32, 32, 3), np.uint8)
    stripes[..., 0], stripes[:, 16:, 2] = 255, 255
    layers = [*["#00ff00"] * 15, {"albedo": stripes, "tile_size": 0.5}]
    export_recipe(write_recipe(tmp_path, layers, ids=ids, size=[2048, 2048]), tmp_path / "out")
    camera = looking_down(1020, -1024, 1024, -1020)
    full = render_export(tmp_path / "out", camera, (128, 128))
    half = render_export(tmp_path / "out", camera, (128, 128), edit=in_half_precision)
    assert np.abs(half[:, 64:, :2] - (1, 0)).max() < 0.01
    assert np.abs(half[:, :32, :2] - (0, 1)).max() < 0.01
    assert np.abs(half - full).max() < 2 / 255

    def with_half_coordinates(source):
        return in_half_precision(source.replace("tsFetch(highp vec3 at", "tsFetch(mediump vec3 at"))

    assert np.abs(render_export(tmp_path / "out", camera, (128, 128), edit=with_half_coordinates) - full).max() > 0.3


@pytest.mark.parametrize("slots", [2, 3, 4])
def test_a_road_one_texel_wide_is_unbroken(tmp_path, slots):
    road = terrains.road_mask((66, 98))
    weights = terrains.with_road(terrains.soft(road.shape, 7, feature=10), road)
    layers = [*(hex_color((0, 30 * n, 255 - 30 * n)) for n in range(7)), "#ff0000"]
    export_recipe(write_recipe(tmp_path, layers, weights=weights), tmp_path / "out", slots=slots)
    red = texel_view(tmp_path / "out")[..., 0]
    assert red[road[1:-1, 1:-1]].min() > 250


@pytest.mark.parametrize("target", ["android", "android-etc2", "ios", "raw"])
def test_the_letter_f_and_a_raised_corner_are_the_right_way_round(tmp_path, target):
    letter = np.pad([[1, 1, 1], [1, 0, 0], [1, 1, 0], [1, 0, 0], [1, 0, 0]], 1)
    heights = np.zeros(letter.shape)
    heights[0, 0] = 9
    # The letter is painted, and it is also the texture of the layer that it is painted in.
    texture = np.kron(np.pad(letter, ((0, 1), (0, 3))), np.full((8, 8), 255)).astype(np.uint8)
    recipe = write_recipe(tmp_path, ["#000000", "#ffffff"], ids=letter, heights=heights)
    export_recipe(recipe, tmp_path / "out", targets=target)
    assert np.array_equal(texel_view(tmp_path / "out")[..., 0] > 128, letter[1:-1, 1:-1])
    from_south = render_export(tmp_path / "out", looking_at((0, -200, 1), (0, 0, 1), 20))[:120, :, 3]
    assert from_south[:, :128].any() and not from_south[:, 128:].any()

    recipe = write_recipe(tmp_path / "textured", [{"albedo": texture, "tile_size": 16}])
    export_recipe(recipe, tmp_path / "out", targets=target, layer_size=64)
    picture = render_export(tmp_path / "out", looking_down(0, 0, 16, 16), (64, 64))
    assert np.array_equal(picture[..., 0] > 0.5, texture > 0)


def test_a_marked_texel_peaks_at_its_world_point(tmp_path):
    ids = np.zeros((5, 5), int)
    ids[1, 3] = 1
    export_recipe(write_recipe(tmp_path, ["#000000", "#ffffff"], ids=ids, size=[40, 80]), tmp_path / "out")
    picture = render_export(tmp_path / "out", looking_down(-19.5, -39.5, 19.5, 39.5), (39, 79))[..., 0]
    row, column = np.unravel_index(picture.argmax(), picture.shape)
    assert (column - 19, 39 - row) == (10, 20)
    assert picture.max() > 0.995


@pytest.mark.parametrize("edit", [None, in_half_precision])
@pytest.mark.parametrize("slots", [2, 3, 4])
def test_a_tall_layer_with_no_weight_leaves_no_trace_at_the_greatest_sharpness(tmp_path, slots, edit):
    low, tall = (np.full((8, 8), value, np.uint8) for value in (0, 255))
    layers = [{"color": hex_color((0, 255 - 60 * n, 0)), "height": low} for n in range(slots - 1)]
    weights = np.pad(terrains.soft((33, 33), slots - 1, feature=6, softness=5), ((0, 0), (0, 0), (0, 1)))
    recipe = write_recipe(
        tmp_path,
        [*layers, {"color": "#ff00ff", "height": tall}],
        weights=weights,
        shading={"height_blend": True, "sharpness": 6},
    )
    export_recipe(recipe, tmp_path / "out", slots=slots, keep_unused=True)
    # The worst case, which the solver need not pick: it waits in the last slot, whose weight is only implied.
    assert not read_control(tmp_path / "out")[1][..., -1].any()

    def with_magenta_last(source):
        read = "    // At four slots the spare"
        assert read in source
        return (edit or str)(source.replace(read, f"indices[{slots - 1}] = {slots - 1}.0;{read}"))

    assert render_export(tmp_path / "out", edit=with_magenta_last)[..., [0, 2]].max() < 1 / 255


@pytest.mark.parametrize("target", ["android", "android-etc2", "raw"])
def test_normals_lean_the_way_that_the_picture_says(tmp_path, target):
    leaning = np.full((8, 8, 3), (218, 128, 218), np.uint8), np.full((8, 8, 3), (128, 218, 218), np.uint8)
    ids = np.kron([[0, 1]], np.ones((4, 4), int))
    recipe = write_recipe(tmp_path, [{"color": "#808080", "normal": normal} for normal in leaning], ids=ids)
    export_recipe(recipe, tmp_path / "out", targets=target)
    east, north = (render_export(tmp_path / "out", size=(4, 1), sun=sun)[0, ::3, 0] for sun in [(1, 0, 0), (0, 1, 0)])
    assert east[0] > 0.35 > 0.1 > east[1]
    assert north[1] > 0.35 > 0.1 > north[0]


def test_the_far_shader_looks_like_the_full_one_from_afar(tmp_path):
    layers = [{"albedo": np.roll(pictures.ground(32, n)[..., :3], n, -1), "tile_size": 0.1} for n in range(5)]
    stage = {"preset": "macro", "texture": pictures.ground(16, 9)[..., :3].copy()}
    recipe = write_recipe(tmp_path, layers, weights=terrains.soft((65, 65), 5), stage=[stage])
    export_recipe(recipe, tmp_path / "out", slots=4, color_map=64, tiles=(2, 1))
    near, far = (render_export(tmp_path / "out", size=(64, 64), far=far)[..., :3] for far in (False, True))
    assert near.std() > 0.05
    assert np.abs(near - far).mean() < 3 / 255


@pytest.mark.parametrize(
    ("shading", "side"),
    [
        ({"transition": 8}, 128),
        ({"transition": 8, "anti_tiling": True}, 64),
        ({"transition": 12}, 16),
        ({"height_blend": True, "sharpness": 6}, 64),
    ],
)
def test_the_far_colour_map_has_the_transitions_of_the_near_shader(tmp_path, shading, side):
    layers = [
        {"color": "#202020", "height": np.full((8, 8), 60, np.uint8)},
        {"color": "#f0e0c0", "height": np.full((8, 8), 170, np.uint8), "height_offset": -0.1},
        {"color": "#3070d0", "height_offset": 0.1},
    ]
    x, y = np.meshgrid(*[np.linspace(0, 1, 65)] * 2)
    weights = np.dstack([1 - x, x, 0.9 * y])
    recipe = write_recipe(tmp_path, layers, weights=weights / weights.sum(-1, keepdims=True), shading=shading)
    export_recipe(recipe, tmp_path / "out", slots=4, color_map=side)
    # The map takes over where each of its pixels covers one of the screen's.
    near, far = (render_export(tmp_path / "out", size=(side, side), far=far)[..., :3] for far in (False, True))
    assert near.std() > 0.1
    assert np.percentile(np.abs(near - far), 99) < 8 / 255


def test_control_mips_take_over_with_distance(tmp_path):
    checks = np.indices((256, 256)).sum(0) % 2
    recipe = write_recipe(tmp_path, ["#000000", "#ffffff"], ids=checks)
    spread = {}
    for mips in False, True:
        export_recipe(recipe, tmp_path / "out", control_mips=mips)
        spread[mips] = render_export(tmp_path / "out", size=(23, 23))[2:-2, 2:-2, 0].std()
    assert spread[True] < 0.02 < 0.1 < spread[False]


def test_distance_lod_follows_the_camera(tmp_path):
    checks = (np.indices((32, 32)).sum(0) % 2 * 255).astype(np.uint8)
    recipe = write_recipe(tmp_path, [{"albedo": checks, "tile_size": 1}], shading={"lod": "distance"})
    export_recipe(recipe, tmp_path / "out")
    views = (render_export(tmp_path / "out", looking_down(0, 0, 1, 1, height), (32, 32)) for height in (1, 25, 50))
    assert [np.ptp(linear(view[..., 0])) for view in views] == pytest.approx([0.98, 0.5, 0], abs=0.02)
