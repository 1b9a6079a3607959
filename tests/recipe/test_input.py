"""Input as it really comes, all the way into an export."""

import numpy as np
import pytest
from PIL import Image

from tests.support.exports import export_recipe, read_manifest, shipped_weights, write_recipe
from tests.support.pictures import save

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
    np.testing.assert_allclose(shipped, expected, atol=(high - low) / 65535)
