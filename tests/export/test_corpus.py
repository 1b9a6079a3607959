"""Every corpus terrain, exported and judged by the outside scorer."""

import tomllib
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import pytest

from terrain_splat_addon.export.run import export_snapshot
from terrain_splat_addon.pictures.images.source import ImageSource
from terrain_splat_addon.pictures.images.write import png_bytes
from terrain_splat_addon.terrain.recipe.load import snapshot_recipe
from terrain_splat_addon.terrain.recipe.parse import parse_recipe
from tests.support.exports import read_control, read_manifest
from tests.support.scoring import scorer

TERRAINS = "coastline24", "generated16", "outpost6", "terrabrush5", "u3d8", "urho3", "vuelo5", "worldsend109"
# None of these changes the control maps.
QUICK = {"targets": "raw", "layer_size": 8, "normals": False, "triangles": 0, "mesh_lods": 0, "color_map": 0}


@lru_cache(maxsize=1)
def loaded(recipe):
    """One small picture stands for all textures, which take long to decode."""
    snapshot = snapshot_recipe(parse_recipe(recipe))
    spec = snapshot.spec
    black = ImageSource(Path("a.png"), png_bytes(np.zeros((8, 8), np.uint8)))
    plain = {"albedo": black, "normal": None, "height": None, "roughness": None}
    layers = tuple(replace(layer, **plain) if layer.albedo else layer for layer in spec.layers)
    shading = replace(spec.shading, distant_detail=0)
    spec = replace(spec, layers=layers, shading=shading, light=replace(spec.light, occlusion=False))
    return replace(snapshot, spec=spec), scorer()["read_source"](recipe)


def scored(recipe, folder, **settings):
    snapshot, (names, source) = loaded(recipe)
    report = export_snapshot(snapshot, folder, QUICK | settings)
    score = scorer()["score"](source, *scorer()["read_export"](folder, names))
    assert report["seams"] == pytest.approx(score["seams"], abs=0.01)
    assert report["lost"] == pytest.approx(score["error"], rel=0.1, abs=0.1)
    assert settings["slots"] == 2 or score["seams"] == 0
    return score


def test_no_corpus_terrain_is_left_out(corpus):
    assert sorted(path.parent.name for path in corpus.glob("terrains/*/recipe.toml")) == list(TERRAINS)


@pytest.mark.parametrize("slots", [2, 3, 4])
@pytest.mark.parametrize("name", TERRAINS)
def test_seams_and_error(corpus, tmp_path, name, slots):
    recipe = corpus / "terrains" / name / "recipe.toml"
    table = tomllib.loads(recipe.read_text("utf-8"))
    score = scored(recipe, tmp_path / "off", slots=slots, cliffs="off")
    if "id_map" in table:
        assert slots == 2 or score["error"] <= {3: 2, 4: 0}[slots]
    else:
        assert score["error"] <= min(1.5 * score["floor"] + 0.15, score["floor"] + 4.25)
        assert score["blotch"] <= 0.25 if slots > 2 else score["seams"] <= 1.5 * score["junctions"] + 0.01

    if slots == 3 and "heightmap" in table and "albedo" in table["layer"][0]:
        # Two projections can meet only in an idle slot, so baked cliffs cost up to a third of the weight on them.
        baked = scored(recipe, tmp_path / "baked", slots=slots)
        is_side = np.array([each["projection"] > 0 for each in read_manifest(tmp_path / "baked")["variants"]])
        index, weights = read_control(tmp_path / "baked")
        steep = 100 * np.mean((is_side[index] & (weights > 0)).any(axis=-1))
        print(name, score["error"], baked["error"], steep)
        assert baked["error"] <= score["error"] + steep / 3 + 0.01
