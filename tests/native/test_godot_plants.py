"""Plants and props in a real Godot 4, drawn from a game's pack."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.native.test_godot_engine import GODOT, godot, packed
from tests.plants import garden

pytestmark = pytest.mark.skipif(not GODOT, reason="needs Godot 4 at $GODOT")

TOWARD = 0, -30, 1
# Each keeps the settings of those before it.
SHOTS = {
    "cards": (garden.EYE, garden.AT, {}),
    "culled": (garden.WITHIN, TOWARD, {}),
    "whole": (garden.WITHIN, TOWARD, {"cast_shadows": True}),
    "half": (garden.WITHIN, TOWARD, {"density": 0.5}),
    "near": (garden.WITHIN, TOWARD, {"density": 1, "distance_scale": 0.2}),
}
# At the stretched prop, down onto the rock, and at a card that has no collider.
RAYS = [((1.2, 0, 10.5), (1.2, 9, 10.5)), ((6.01, -18.02, 9), (6.01, -18.02, 0)), ((3, -2, 2), (3, 2, 2))]
# Compiling the shaders is most of the time, so each renderer gets one garden, and CI runs only the quicker.
VISITS = [pytest.param(("gl_compatibility", "mirrored"), marks=pytest.mark.godot), ("mobile", "upright")]


@pytest.fixture(scope="module", params=VISITS, ids=str)
def visited(request, tmp_path_factory):
    """The folder of pictures, the placement, and the results."""
    renderer, placement = request.param
    out = tmp_path_factory.mktemp("godot")
    garden.export_garden(out / "project" / placement, "godot", placement)
    pack = packed(out / "project")
    shots = {name: {"eye": eye, "at": at, "set": settings} for name, (eye, at, settings) in SHOTS.items()}
    job = {"out": str(out), "size": garden.SIZE, "gardens": [placement], "shots": shots, "rays": RAYS}
    (out / "job.json").write_text(json.dumps(job | {"order": list(SHOTS)}))
    driver = shutil.copy(Path(__file__).with_name("godot_plants.gd"), out)
    options = "--rendering-method", renderer, "--audio-driver", "Dummy"
    log = godot("--main-pack", pack, *options, "--script", driver, "--", out / "job.json")
    assert "ERROR" not in log, log
    return out, placement, json.loads((out / "results.json").read_text())[placement]


def test_the_picture(visited):
    garden.assert_shows_cards(np.asarray(Image.open(visited[0] / f"{visited[1]}_cards.png")) / 255)


def test_it_draws_what_the_format_says_and_the_game_scales_that(visited, tmp_path):
    _, placement, results = visited
    costs = results["costs"]
    triangles = {name: cost["said"][0] for name, cost in costs.items()}
    report = garden.export_garden(tmp_path / "exports" / "generic", "generic", placement)
    expected = garden.triangles_around(tmp_path / "exports" / "generic", garden.in_terrain(garden.WITHIN, placement))
    assert triangles["whole"] == pytest.approx(expected, abs=garden.CARD_TRIANGLES)
    assert triangles["culled"] < triangles["whole"] and triangles["near"] < triangles["whole"] / 2
    assert triangles["half"] == pytest.approx(triangles["whole"] / 2, rel=0.1)
    triangles_of_one, calls = costs["near"]["said"]
    assert costs["joined"]["said"] == [2 * triangles_of_one, calls] and costs["left"] == costs["near"]
    for cost in costs.values():
        most = [report["plants"][key] + report["props"][key] for key in ("triangles", "draw_calls")]
        assert 0 < cost["counted"][0] <= cost["said"][0] <= most[0]
        assert 0 < cost["counted"][1] <= cost["said"][1] <= most[1]


def test_only_what_is_asked_to_collides(visited):
    prop, rock, card = visited[2]["hits"]
    assert prop == pytest.approx([1.2, 6, 10.5], abs=0.01)
    assert rock == pytest.approx([6.01, -18.02, 3], abs=0.03)
    assert card is None
