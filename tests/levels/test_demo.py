"""A small version of the demo's level builds and exports, and Godot's character can walk it."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from test_scenes.level.grounds import GROUNDS, write_ground
from test_scenes.level.landscape import CAVE_FLOOR, CAVE_X, cliff_y, road_y
from tests.native.test_godot_engine import GODOT, godot
from tests.support.exports import read_manifest
from tests.support.gl import looking_down, render_export


def build(folder, side):
    from test_scenes.level.build import build_level

    for name in GROUNDS:
        write_ground(folder / name, name, 64)
    return build_level(folder, side, 16)


def walk(project):
    """From the start: down the lane, over the bridge, along the street, and round the pillar in the cave."""
    from test_scenes.level.daylight import EYE
    from test_scenes.level.roads import LANE

    lane = [place for place in LANE[::-1] if place[1] > EYE[1] + 1]
    cave = [(CAVE_X + x, cliff_y(CAVE_X) + y) for x, y in ((-2.8, 1), (-3, 6.5), (-0.3, 10), (2.4, 6.5), (2.4, -1))]
    route = [*(place[:2] for place in lane), (-64, road_y(-64)), (-53, road_y(-53)), (-47, 9), *cave]
    script = shutil.copy(Path(__file__).with_name("demo_walk.gd"), project)
    log = godot("--headless", "--fixed-fps", "60", "--path", project, "--script", script, "--", json.dumps(route))
    assert "ERROR" not in log, log
    start, *stops = np.array(json.loads(log.split("RESULT")[1].splitlines()[0]))
    assert start == pytest.approx(np.subtract(EYE, (0, 0, 1.7)), abs=0.3)
    assert np.array(stops)[:, :2] == pytest.approx(np.array(route), abs=0.4)
    above_lane = np.array(stops)[: len(lane), 2] - np.array(lane)[:, 2]
    assert above_lane.min() > -0.2 and above_lane.max() > 1, "it crosses on the bridge's hump"
    assert stops[-3][2] < CAVE_FLOOR + 2.5, "it is in the cave, and not on the cliff above"


def test_the_level_shows_every_ground_and_ships_every_kind_of_thing(bpy, tmp_path):
    west, east = build(tmp_path, 129).terrains
    assert west.library.layers == east.layers == list(GROUNDS)
    assert np.maximum(west.weights(), east.weights()).max(axis=(0, 1)).min() > 0.1
    assert {west.pick((x, road_y(x))) for x in (-100, -1, 1, 100)} == {"cobbles"}

    report = west.export(tmp_path / "west", targets=["raw"], triangles=0, mesh_lods=0)
    manifest = read_manifest(tmp_path / "west")
    assert {kind["name"] for kind in manifest["kinds"]} >= {"cave", "road", "junction"} and manifest["light"]["sun"]
    assert report["plants"]["count"] > 1000 and report["props"]["count"] > 10
    picture = render_export(tmp_path / "west", looking_down(-150, -150, 0, 150), (32, 64))
    assert picture[..., 3].all() and picture[..., :3].std(axis=(0, 1)).min() > 0.02


@pytest.mark.skipif(not GODOT, reason="needs Godot 4 at $GODOT")
def test_the_character_walks_over_the_bridge_and_through_the_cave(bpy, tmp_path):
    from test_scenes.level.godot_project import write_project

    write_project(tmp_path / "godot")
    build(tmp_path, 257).export(tmp_path / "godot" / "canyon", engine="godot", targets=["raw"])
    walk(tmp_path / "godot")
