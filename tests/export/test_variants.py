"""Anti-tiling, baked cliffs, crisp transitions and a layer's angle, as an export ships and draws them."""

import json

import numpy as np
import pytest

from terrain_splat_addon.errors import TerrainError
from tests.support import pictures, terrains
from tests.support.cli import main
from tests.support.exports import export_recipe, folder_bytes, read_control, read_manifest, write_recipe
from tests.support.gl import looking_at, looking_down, render_export
from tests.support.half import in_half_precision

ALL_ON = {"anti_tiling": True, "cliffs": "baked", "transition": 12}


def stones(seed=0, **more):
    picture = pictures.ground(32, seed)
    return {"albedo": picture[..., :3].copy(), "height": picture[..., 3].copy()} | more


def cone(side, degrees=60):
    return np.maximum(28 - np.hypot(*np.mgrid[-32 : 32 : side * 1j, -32 : 32 : side * 1j]), 0) * np.tan(
        np.radians(degrees)
    )


def layer_weights(folder):
    manifest, (index, weights) = read_manifest(folder), read_control(folder)
    layer_of = np.array([each["layer"] for each in manifest.get("variants", [])] or range(len(manifest["layers"])))
    return (np.eye(len(manifest["layers"]))[layer_of[index]] * weights[..., None]).sum(-2)


def test_the_flag_asks_for_format_2_and_changes_no_weight_or_fetch(tmp_path):
    recipe = write_recipe(tmp_path, [stones(n) for n in range(5)], weights=terrains.painted((65, 65), 5))
    for name, flags in ("plain", []), ("varied", ["--anti-tiling"]):
        main("export", recipe, "--out", tmp_path / name, "--target", "raw", "--layer-size", "8", *flags)
    plain, varied = (read_manifest(tmp_path / name) for name in ("plain", "varied"))
    assert (plain["format"], varied["format"]) == (3, 3) and "variants" not in plain
    assert len(varied["variants"]) == 8 * len(varied["layers"])
    assert np.array_equal(layer_weights(tmp_path / "plain"), layer_weights(tmp_path / "varied"))
    report = json.loads((tmp_path / "varied" / "report.json").read_text())
    assert report["fetches"]["indexed"] == 8 and report["variants"]["count"] == len(varied["variants"])


def test_the_picture_no_longer_repeats_but_an_opted_out_layer_does(tmp_path):
    def likeness(choice):
        layers = [stones(tile_size=8, anti_tiling=choice), stones()]
        export_recipe(write_recipe(tmp_path, layers, control_size=65), tmp_path / "out", anti_tiling=True)
        picture = render_export(tmp_path / "out")[..., 1]
        return np.corrcoef(picture[:, 32:].ravel(), picture[:, :-32].ravel())[0, 1]

    assert likeness("off") > 0.99 and abs(likeness("turn")) < 0.25 and abs(likeness("shift")) < 0.35


def test_normals_turn_with_their_pictures(tmp_path):
    """Every variant of a picture that grows brighter to its right, with normals that lean the same way."""
    ramp = np.tile(np.linspace(60, 250, 64).astype(np.uint8), (64, 1))
    layer = {"albedo": ramp, "normal": np.full((8, 8, 3), (218, 128, 218), np.uint8), "tile_size": 12, "angle": 30}
    export_recipe(write_recipe(tmp_path, [layer], control_size=65), tmp_path / "out", anti_tiling=True, layer_size=64)

    def shown(value):
        define = f"#define tsLit(albedo, normal, roughness, halfway, toSun) vec4({value}, 1.0)\nvoid main()"
        return render_export(tmp_path / "out", edit=lambda source: source.replace("void main()", define))

    down, across = np.gradient(shown("sqrt(albedo)")[..., 0])
    lean = shown("normal")[..., :2]
    agreement = (across * lean[..., 0] - down * lean[..., 1]) / np.maximum(np.hypot(across, down), 1e-6) / 0.707
    assert np.percentile(agreement, 35) > 0.93
    assert len(np.unique(np.rint(np.arctan2(lean[..., 1], lean[..., 0])))) > 5


def test_an_angle_turns_anticlockwise(tmp_path):
    picture = pictures.ground(32)[..., :3].copy()
    drawn = []
    for angle in 0, 90:
        layers = [{"albedo": picture, "tile_size": 16, "angle": angle, "tint": [1, 0.5, 0.7]}]
        export_recipe(write_recipe(tmp_path, layers, control_size=9), tmp_path / "out")
        assert read_manifest(tmp_path / "out")["format"] == 3
        drawn.append(render_export(tmp_path / "out", looking_down(-8, -8, 8, 8), (64, 64)))
    assert np.abs(np.rot90(drawn[0]) - drawn[1]).max() < 3 / 255


@pytest.mark.parametrize("anti_tiling", [False, True])
def test_a_baked_cliff_shows_its_bands_on_a_wall_for_no_fetch(tmp_path, anti_tiling):
    bands = np.repeat(np.array([0, 255], np.uint8), 16)[:, None].repeat(32, 1)
    changes = {}
    for cliff in False, True:
        layers = [{"albedo": bands, "cliff": cliff, "anti_tiling": "shift"}]
        recipe = write_recipe(tmp_path, layers, heights=cone(129, 78), control_size=129, shading={"cliffs": "baked"})
        assert export_recipe(recipe, tmp_path / "out", anti_tiling=anti_tiling)["fetches"]["indexed"] == 8
        column = render_export(tmp_path / "out", looking_at((0, -70, 50), (0, -20, 40)))[:, 128, 0]
        changes[cliff] = np.count_nonzero(np.diff(column > 0.7))
    # The picture spans about 42 m of wall, and the bands change every 2 m of an unstretched one.
    assert changes[False] < 9 and 14 <= changes[True] <= 24


def ramp_recipe(folder, side=65, **shading):
    ramp = np.broadcast_to(np.linspace(0, 1, side), (side, side))
    layers = [{"color": "#ff0000", "height": stones(0)["height"]}, {"color": "#00ff00", "height": stones(1)["height"]}]
    return write_recipe(folder, layers, weights=np.dstack([1 - ramp, ramp]), shading=shading)


@pytest.mark.parametrize("edit", [None, in_half_precision])
@pytest.mark.parametrize("slots", [2, 3, 4])
def test_a_crisp_ramp_has_few_mixed_pixels_and_follows_the_heights(tmp_path, slots, edit):
    export_recipe(ramp_recipe(tmp_path, transition=12), tmp_path / "out", slots=slots)
    green = ((render_export(tmp_path / "out", size=(512, 512), edit=edit)[..., 1] + 0.055) / 1.055) ** 2.4
    assert np.mean((green > 0.2) & (green < 0.8)) <= 0.15
    assert green[:, 256].std() > 0.15


def test_variants_of_a_layer_count_as_one_in_a_crisp_transition(tmp_path):
    mix = np.broadcast_to([0.45, 0.55], (65, 65, 2))
    recipe = write_recipe(tmp_path, ["#ff0000", "#00ff00"], weights=mix, shading={"transition": 12})
    drawn = []
    for slots, anti_tiling in (3, False), (3, True), (4, True):
        export_recipe(recipe, tmp_path / "out", slots=slots, anti_tiling=anti_tiling)
        drawn.append(render_export(tmp_path / "out"))
    assert all(np.abs(each - drawn[0]).max() < 0.03 for each in drawn)


def test_a_crisp_layer_with_no_weight_leaves_no_trace(tmp_path):
    low, tall = (np.full((8, 8), value, np.uint8) for value in (0, 255))
    layers = [{"color": "#00ff00", "height": low}, {"color": "#ff00ff", "height": tall}]
    ids = (np.indices((33, 33))[1] > 24).astype(int)
    export_recipe(write_recipe(tmp_path, layers, ids=ids, shading=ALL_ON), tmp_path / "out")
    picture = render_export(tmp_path / "out", edit=in_half_precision)
    assert picture[:, :192, 0].max() < 1 / 255 and picture[:, 204:, 1].max() < 1 / 255


def test_far_transitions_shimmer_no_more_than_plain_ones(tmp_path):
    weights = terrains.soft((257, 257), 2, feature=5)
    flicker = {}
    for transition in 0, 12:
        recipe = write_recipe(tmp_path, ["#000000", "#ffffff"], weights=weights, shading={"transition": transition})
        export_recipe(recipe, tmp_path / "out")
        cameras = (looking_at((0, -70, 12 + lift), (0, 0, 0), 15) for lift in (0, 0.05))
        first, second = (render_export(tmp_path / "out", camera, (96, 96))[..., 0] for camera in cameras)
        flicker[transition] = np.abs(first - second).mean()
    assert 0 < flicker[12] < 1.1 * flicker[0]


@pytest.mark.parametrize("cliffs", ["baked", "blended"])
def test_tiles_mips_and_half_precision_show_the_same(tmp_path, cliffs):
    layers = [
        stones(n, cliff=n == 0, tint=[1, 0.8, 0.1 * n], normal=stones(n + 9)["albedo"] // 4 + 112) for n in range(4)
    ]
    layers = [
        layer | {"normal": np.dstack([layer["normal"][..., :2], np.full((32, 32), 250, np.uint8)])} for layer in layers
    ]
    weights = terrains.painted((65, 65), 4)
    recipe = write_recipe(tmp_path, layers, weights=weights, heights=cone(65), shading=ALL_ON | {"cliffs": cliffs})
    export_recipe(recipe, tmp_path / "whole")
    export_recipe(recipe, tmp_path / "cut", tiles=(2, 2), control_mips=True)
    whole = render_export(tmp_path / "whole", sun=(1, 2, 3))
    assert np.abs(render_export(tmp_path / "cut", sun=(1, 2, 3)) - whole).mean() < 1 / 255
    assert np.abs(render_export(tmp_path / "whole", sun=(1, 2, 3), edit=in_half_precision) - whole).mean() < 1 / 255
    export_recipe(recipe, tmp_path / "again")
    assert folder_bytes(tmp_path / "again") == folder_bytes(tmp_path / "whole")


def test_the_report_says_where_no_slot_was_idle(tmp_path):
    weights = np.zeros((129, 129, 3))
    weights[..., 0], weights[70:, 70:] = 1, 1 / 3
    recipe = write_recipe(tmp_path, ["#808080"] * 3, weights=weights)
    figures = export_recipe(recipe, tmp_path / "out", anti_tiling=True)["variants"]
    x, y = figures["crowded_places"][0]["world"]
    assert 18 < figures["crowded"] < 30 and x > 0 > y


def test_too_many_variants_are_cut_or_refused(tmp_path):
    recipe = write_recipe(tmp_path, ["#808080"] * 100, control_size=9)
    report = export_recipe(recipe, tmp_path / "out", anti_tiling=True, keep_unused=True, layer_size=8)
    assert report["variants"]["count"] == 200 and "2 of its 8 patterns" in " ".join(report["notes"])
    with pytest.raises(TerrainError, match="fewer cliff layers"):
        export_recipe(write_recipe(tmp_path, [{"cliff": True}] * 30, control_size=9), tmp_path / "no", cliffs="baked")
    assert not (tmp_path / "no").exists()
