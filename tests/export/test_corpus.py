"""Every corpus terrain, exported and judged by the outside scorer."""

import tomllib
from functools import lru_cache

import pytest

from tests.support.exports import export_recipe
from tests.support.scoring import scorer

TERRAINS = "coastline24", "generated16", "outpost6", "terrabrush5", "u3d8", "urho3", "vuelo5", "worldsend109"


@lru_cache(maxsize=1)
def source_of(recipe):
    return scorer()["read_source"](recipe)


def test_no_corpus_terrain_is_left_out(corpus):
    assert sorted(path.parent.name for path in corpus.glob("terrains/*/recipe.toml")) == list(TERRAINS)


@pytest.mark.parametrize("slots", [2, 3, 4])
@pytest.mark.parametrize("name", TERRAINS)
def test_seams_and_error(corpus, tmp_path, name, slots):
    recipe = corpus / "terrains" / name / "recipe.toml"
    report = export_recipe(recipe, tmp_path, slots=slots, targets="android", layer_size=16, normals=False)
    names, source = source_of(recipe)
    score = scorer()["score"](source, *scorer()["read_export"](tmp_path, names))

    assert report["seams"] == pytest.approx(score["seams"], abs=0.01)
    assert report["lost"] == pytest.approx(score["error"], rel=0.1, abs=0.1)
    if slots > 2:
        assert score["seams"] == 0
    if "id_map" in tomllib.loads(recipe.read_text("utf-8")):
        assert slots == 2 or score["error"] <= {3: 2, 4: 0}[slots]
    else:
        assert score["error"] <= min(1.5 * score["floor"] + 0.15, score["floor"] + 4.25)
        assert score["blotch"] <= 0.25 if slots > 2 else score["seams"] <= 1.5 * score["junctions"] + 0.01
