"""Anti-tiling, baked cliffs, crisp transitions and a layer's angle, as an export ships and draws them."""

import json
from dataclasses import replace

import numpy as np
import pytest

from terrain_splat_addon.export.run import export_snapshot
from terrain_splat_addon.terrain.recipe.load import snapshot_recipe
from terrain_splat_addon.terrain.recipe.parse import parse_recipe
from tests.support import pictures, terrains
from tests.support.cli import main
from tests.support.exports import export_recipe, folder_bytes, read_control, read_manifest, write_recipe
from tests.support.gl import looking_at, looking_down, render_export, showing
from tests.support.half import in_half_precision

ALL_ON = {"anti_tiling": True, "cliffs": "baked", "transition": 12}


def stones(seed=0, **more):
    picture = pictures.ground(32, seed)
    return {"albedo": picture[..., :3].copy(), "height": picture[..., 3].copy()} | more


def flat(*color):
    """A picture of one colour, which gets variants as a plain colour does not."""
    return {"albedo": np.full((8, 8, 3), color, np.uint8), "anti_tiling": "turn"}


def cone(side, degrees=60):
    return np.maximum(28 - np.hypot(*np.mgrid[-32 : 32 : side * 1j, -32 : 32 : side * 1j]), 0) * np.tan(
        np.radians(degrees)
    )


def layer_weights(folder):
    manifest, (index, weights) = read_manifest(folder), read_control(folder)
    layer_of = np.array([each["layer"] for each in manifest.get("variants", [])] or range(len(manifest["layers"])))
    return (np.eye(len(manifest["layers"]))[layer_of[index]] * weights[..., None]).sum(-2)


def test_the_looks_are_on_by_default_and_each_flag_turns_one_off(tmp_path):
    recipe = write_recipe(tmp_path, [stones()], heights=cone(65), control_size=65, shading=None)

    def looks(*flags):
        assert main("export", recipe, "--out", tmp_path / "out", "--target", "raw", "--layer-size", "8", *flags) == 0
        manifest = read_manifest(tmp_path / "out")
        patterns = any(each["pattern"] for each in manifest.get("variants", []))
        return patterns, bool(sides_in(tmp_path / "out")), manifest["shading"]["transition"]

    assert looks() == (True, True, 8)
    assert looks("--no-anti-tiling") == (False, True, 8)
    assert looks("--cliffs", "off") == (True, False, 8)
    assert looks("--transition", "0") == (True, True, 0)


def test_anti_tiling_changes_no_weight_or_fetch(tmp_path):
    recipe = write_recipe(tmp_path, [stones(n) for n in range(5)], weights=terrains.painted((65, 65), 5))
    for name, flags in ("plain", []), ("varied", ["--anti-tiling"]):
        main("export", recipe, "--out", tmp_path / name, "--target", "raw", "--layer-size", "8", *flags)
    plain, varied = (read_manifest(tmp_path / name) for name in ("plain", "varied"))
    assert (plain["format"], varied["format"]) == (3, 3) and "variants" not in plain
    assert 4 * len(varied["layers"]) < len(varied["variants"]) <= 8 * len(varied["layers"])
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
    layer["anti_tiling"] = "turn"
    export_recipe(write_recipe(tmp_path, [layer], control_size=65), tmp_path / "out", anti_tiling=True, layer_size=64)

    def shown(value):
        return render_export(tmp_path / "out", edit=showing(value))

    down, across = np.gradient(shown("sqrt(surface.albedo)")[..., 0])
    lean = shown("surface.normal")[..., :2]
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
        layers = [{"albedo": bands, "from_above": not cliff, "anti_tiling": "shift"}]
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
    recipe = write_recipe(tmp_path, [flat(255, 0, 0), flat(0, 255, 0)], weights=mix, shading={"transition": 12})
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


@pytest.mark.parametrize("cliffs", ["baked", "off"])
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
    recipe = write_recipe(tmp_path, [stones()] * 3, weights=weights)
    figures = export_recipe(recipe, tmp_path / "out", anti_tiling=True)["variants"]
    x, y = figures["crowded_places"][0]["world"]
    assert 18 < figures["crowded"] < 30 and x > 0 > y


def sides_in(folder):
    return {each["layer"] for each in read_manifest(folder).get("variants", []) if each["projection"]}


def test_every_layer_with_pictures_is_laid_from_the_side_without_a_tick(tmp_path):
    layers = [stones(0), stones(1), stones(2, from_above=True), "#808080"]
    ids = np.indices((65, 65))[0] // 8 % 4
    export_recipe(write_recipe(tmp_path, layers, ids=ids, heights=cone(65), shading=ALL_ON), tmp_path / "out")
    assert sides_in(tmp_path / "out") == {0, 1}
    assert [each["layer"] for each in read_manifest(tmp_path / "out")["variants"]].count(3) == 1


@pytest.mark.parametrize(("layers", "degrees"), [([stones(0), stones(1)], 30), (["#804020", "#208040"], 70)])
@pytest.mark.parametrize("anti_tiling", [False, True])
def test_ground_that_cannot_smear_pays_nothing_for_cliffs(tmp_path, layers, degrees, anti_tiling):
    recipe = write_recipe(tmp_path, layers, weights=terrains.soft((65, 65), 2), heights=cone(65, degrees))
    for cliffs in "off", "baked":
        export_recipe(recipe, tmp_path / cliffs, cliffs=cliffs, anti_tiling=anti_tiling)
    off, baked = folder_bytes(tmp_path / "off"), folder_bytes(tmp_path / "baked")
    assert all(off[name] == baked[name] for name in ("terrain.frag", "index.ktx2", "weights.ktx2"))


@pytest.mark.parametrize(("degrees", "scale", "steep"), [(30, 4.0, True), (65, 0.25, False)])
def test_baked_cliffs_follow_the_z_scale(tmp_path, degrees, scale, steep):
    recipe = write_recipe(tmp_path, [stones()], heights=cone(65, degrees), control_size=65, shading=ALL_ON)
    snapshot = replace(snapshot_recipe(parse_recipe(recipe)), matrix=np.diag([1, 1, scale, 1]))
    export_snapshot(snapshot, tmp_path / "out", {"targets": "raw", "layer_size": 8})
    assert bool(sides_in(tmp_path / "out")) == steep


@pytest.mark.parametrize(("layers", "in_use"), [(256, 3), (100, 100), (256, 256)])
def test_any_number_of_layers_exports_and_only_variants_in_use_count(tmp_path, layers, in_use):
    rows, columns = np.indices((64, 64)) // 4
    ids = (rows * 16 + columns) % in_use
    recipe = write_recipe(tmp_path, [flat(9, 9, 9)] * layers, ids=ids, heights=cone(64), shading=ALL_ON)
    report = export_recipe(recipe, tmp_path / "out", layer_size=8, normals=False)
    assert report["seams"] == 0 and (layer_weights(tmp_path / "out").argmax(-1) == ids).mean() > 0.85
    assert len(read_manifest(tmp_path / "out").get("variants", [])) <= 256
    assert bool(sides_in(tmp_path / "out")) == (in_use < 256)
    assert any("names at most 256 variants" in note for note in report["notes"]) == (in_use > 3)
