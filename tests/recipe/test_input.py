"""Input as it really comes, all the way into an export."""

import unicodedata

import numpy as np
import pytest
from PIL import Image

from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.terrain.recipe.load import snapshot_recipe
from terrain_splat_addon.terrain.recipe.parse import parse_recipe
from tests.support.exports import export_recipe, read_manifest, shipped_weights, write_recipe
from tests.support.pictures import hills, save

COLORS = ["#ff0000", "#00ff00", "#0000ff", "#ffffff"]
HEIGHTMAPS = [
    *("dem_moon.tif", "dem_portrait.tif", "dem_squared.tif", "elev.tif"),
    *("heightmap_bowl.png", "terrain.png", "mountain1.exr", "terrain2.exr"),
]


def test_a_texel_with_zero_alpha_survives_a_blend_file(bpy, tmp_path):
    from terrain_splat_addon import api

    save(tmp_path / "splat.png", np.full((9, 9, 4), (200, 55, 0, 0), np.uint8))
    api.import_recipe(write_recipe(tmp_path, COLORS, splatmaps=["splat.png"]))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "field.blend"))
    (tmp_path / "splat.png").unlink()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "field.blend"))
    api.Terrain(bpy.data.objects["field"]).export(tmp_path / "out", layer_size=8, keep_unused=True)
    assert (np.rint(shipped_weights(tmp_path / "out") * 255) == (200, 55, 0, 0)).all()


@pytest.mark.parametrize("texel", [(100, 100, 55), (100, 100, 55, 255)])
def test_the_report_tells_why_there_is_no_fourth_layer(tmp_path, texel):
    save(tmp_path / "splat.png", np.full((9, 9, len(texel)), texel, np.uint8))
    report = export_recipe(write_recipe(tmp_path, COLORS, splatmaps=["splat.png"]), tmp_path / "out")
    assert report["unused_layers"] == ["layer3"]
    assert any("splat.png" in note and "alpha" in note for note in report["notes"])


def recipe_of(folder, text):
    (folder / "recipe.toml").write_text(f'name = "field"\nsize = 8\n{text}', "utf-8")
    return folder / "recipe.toml"


def layers_with(*keys):
    return "".join(f"[[layer]]\n{each}\n" for each in keys)


@pytest.mark.parametrize(
    ("keys", "ids"),
    [(["", "", ""], [0, 1, 2]), (["id = 9", "", ""], [9, 0, 1]), (["", "id = 0", "", "id = 2"], [1, 0, 3, 2])],
)
def test_layers_without_an_id_take_the_lowest_free_ones(tmp_path, keys, ids):
    assert [layer.id for layer in parse_recipe(recipe_of(tmp_path, layers_with(*keys))).spec.layers] == ids


@pytest.mark.parametrize("second", ["3", "-1", "32768", "1.5", '"a"'])
def test_a_bad_id_is_refused(tmp_path, second):
    with pytest.raises(TerrainError, match=r"layer 2: .*\bid\b"):
        parse_recipe(recipe_of(tmp_path, layers_with("id = 3", f"id = {second}")))


@pytest.mark.parametrize("painted_by", ["mask", "id_map", "splatmaps"])
def test_given_ids_reach_the_export_from_a_recipe_and_from_blender(bpy, tmp_path, painted_by):
    from terrain_splat_addon import api

    second = np.indices((9, 9))[1] > 4
    save(tmp_path / "mask.png", np.uint8(second * 255))
    save(tmp_path / "id_map.png", np.uint8(second))
    save(tmp_path / "splatmaps.png", np.uint8(np.dstack([second * 0, second * 255, second * 0])))
    key = f'{painted_by} = "{painted_by}.png"\n'
    own, terrains = (key, "") if painted_by == "mask" else ("", key)
    export = "[export]\nlayer_size = 8\nid_map = true\n"
    recipe = recipe_of(tmp_path, terrains + layers_with("id = 32767", own) + export)
    export_recipe(recipe, tmp_path / "direct")
    api.import_recipe(recipe).export(tmp_path / "blend")
    for folder in tmp_path / "direct", tmp_path / "blend":
        assert [layer["id"] for layer in read_manifest(folder)["layers"]] == [32767, 0]
        np.testing.assert_array_equal(Image.open(folder / "layer_ids.png"), np.where(second, 0, 32767))
        np.testing.assert_array_equal(shipped_weights(folder).argmax(axis=-1), second)


@pytest.mark.parametrize(("stored", "typed"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_accents_are_found_however_they_are_encoded(bpy, tmp_path, stored, typed):
    from terrain_splat_addon import api

    path, text = (
        tmp_path / unicodedata.normalize(stored, "été/forêt.png"),
        unicodedata.normalize(typed, "été/forêt.png"),
    )
    path.parent.mkdir()
    save(path, np.zeros((4, 4), np.uint8))
    recipe = recipe_of(tmp_path, layers_with(f'albedo = "{text}"'))
    assert parse_recipe(recipe).spec.layers[0].albedo.path == path
    terrain = api.import_recipe(recipe)
    terrain.add_layer("typed", albedo=tmp_path / text)
    bpy.data.images[0].filepath_raw = str(tmp_path / text)
    terrain.export(tmp_path / "out", layer_size=8, keep_unused=True)
    assert len(read_manifest(tmp_path / "out")["layers"]) == 2


def test_heights_are_rounded_in_64_bits_on_every_numpy(tmp_path):
    metres = np.float32(hills(129) * 913 - 77.7)
    save(tmp_path / "dem.tif", metres)
    export_recipe(write_recipe(tmp_path, COLORS[:1], heightmap="dem.tif", control_size=9), tmp_path / "out")
    low, high = float(metres.min()), float(metres.max())
    expected = [round((value - low) * (65535 / (high - low))) for value in metres.ravel().tolist()]
    assert np.fromfile(tmp_path / "out" / "height.raw", "<u2").tolist() == expected


@pytest.mark.parametrize("name", HEIGHTMAPS)
def test_a_corpus_heightmap_ships_with_its_shape_and_its_heights(corpus, tmp_path, name):
    path = corpus / "heightmaps" / name
    in_metres = path.suffix == ".tif"
    keys = {} if in_metres else {"height_range": [0, 255]}
    export_recipe(write_recipe(tmp_path, COLORS[:1], heightmap=str(path), control_size=9, **keys), tmp_path / "out")
    entry = read_manifest(tmp_path / "out")["tiles"][0]["heightmap"]
    low, high = entry["range"]
    shipped = np.asarray(Image.open(tmp_path / "out" / entry["png"])) / 65535 * (high - low) + low
    if path.suffix == ".exr":
        import OpenEXR

        channels = OpenEXR.File(str(path), separate_channels=True).channels()
        expected = channels.get("R", channels.get("Y")).pixels.astype(float) * 255
    else:
        expected = np.atleast_3d(Image.open(path))[..., 0]
    np.testing.assert_allclose(shipped, expected, atol=(high - low) / 65535 + (0.5 if path.suffix == ".png" else 0))


def test_a_soft_mask_lies_over_the_rules(tmp_path):
    save(tmp_path / "mask.png", np.full((9, 9), 31, np.uint8))
    recipe = recipe_of(tmp_path, layers_with("", "rule.slope = { max = 30 }", 'mask = "mask.png"'))
    weights = snapshot_recipe(parse_recipe(recipe)).weights.to_dense([0, 1, 2])
    np.testing.assert_allclose(weights[4, 4], [0, 224 / 255, 31 / 255], atol=1e-3)


@pytest.mark.parametrize("tiles", [(64, 64), (5, 5)])
def test_too_many_heights_in_all_are_refused(tmp_path, tiles):
    with pytest.raises(TerrainError, match="lower heightmap_side or tiles"):
        export_recipe(write_recipe(tmp_path, COLORS[:1]), tmp_path / "out", tiles=tiles, heightmap_side=4097)
