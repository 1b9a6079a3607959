"""Where the character of a Godot export starts."""

import re

import numpy as np
import pytest

from tests.plants.models import ball, export_with, kind
from tests.support.exports import write_recipe


def start(folder, heights, kinds=()):
    """Its place and the way that it faces, in Blender's X and Y."""
    export_with(write_recipe(folder, ["#406030"], heights=heights), folder / "out", kinds, engine="godot")
    walker = (folder / "out" / "demo.tscn").read_text().split('name="Walker"')[1]
    position, rotation = (np.array(each.split(","), float) for each in re.findall(r"Vector3\((.*)\)", walker)[:2])
    return np.array([position[0], -position[2]]), np.array([-np.sin(rotation[1]), np.cos(rotation[1])])


@pytest.mark.parametrize("turns", range(4))
def test_it_looks_along_a_dead_end_valley_from_its_floor(tmp_path, turns):
    rows, columns = np.indices((65, 65))
    heights = np.maximum(np.abs(rows - 32) - 8, 26 - columns).clip(0)
    along = np.array([np.cos(turns * np.pi / 2), np.sin(turns * np.pi / 2)])
    place, facing = start(tmp_path, np.rot90(heights, turns))
    assert abs(place @ along[::-1]) < 7 and place @ along > -5
    assert facing @ along > 0.9


def test_it_keeps_out_of_a_prop_and_does_not_face_it(tmp_path):
    house = kind(ball(radius=6), [(0, 0, 0)], is_prop=True)
    place, facing = start(tmp_path, np.zeros((17, 17)), [house])
    ahead = place + facing * np.linspace(0, 30, 31)[:, None]
    assert np.linalg.norm(ahead, axis=1).min() > 6.5
