"""A level's scene in Godot and its prefab in Unity's loader put each terrain where it stood."""

import json

import numpy as np
import pytest

from tests.levels.grids import SIZE, landscape, piece
from tests.native.hlsl import nodes
from tests.native.test_godot_engine import GODOT, godot, packed

PLACE = np.array([100, 40, 7])
# From the first terrain's origin, with the terrain and the layer there.
PROBES = {(-10, 6): (0, "grass"), (30, 0): (0, "sand"), (34, 0): (1, "sand"), (80, -20): (1, "grass")}
PROBE_LEVEL = """extends SceneTree
func _initialize():
    var level = load("res://isle/level.tscn").instantiate()
    root.add_child(level)
    for frame in 3:
        await physics_frame
    var found = []
    for point in POINTS:
        var at = Vector3(point[0], 0, -point[1])
        var ray = PhysicsRayQueryParameters3D.create(at + Vector3.UP * 99, at + Vector3.DOWN * 99)
        var hit = root.world_3d.direct_space_state.intersect_ray(ray)
        var layers = level.get_children().map(func(each): return each.layer_name(each.layer_id_at(at)))
        found.append([hit.position.y, layers])
    print("found: ", JSON.stringify(found))
    quit()
"""


@pytest.fixture
def level(bpy):
    from terrain_splat_addon import api

    pieces = [piece(0, column, lift=2.0 * column) for column in range(2)]
    for each in pieces:
        each.object.location = np.add(each.object.location, PLACE)
    pieces[1].object.name = "r0c1 é.001"
    joined = api.join(pieces)
    pieces[0].paint("sand", [np.add(PLACE[:2], (SIZE / 2, 0))], radius=8)
    return joined


@pytest.mark.skipif(not GODOT, reason="needs Godot 4 at $GODOT")
def test_godot(level, tmp_path):
    level.export(tmp_path / "project" / "isle", engine="godot", id_map=True)
    points = [(PLACE[:2] + point).tolist() for point in PROBES]
    (tmp_path / "probe.gd").write_text(PROBE_LEVEL.replace("POINTS", json.dumps(points)))
    log = godot("--headless", "--main-pack", packed(tmp_path / "project"), "--script", tmp_path / "probe.gd")
    found = json.loads(log.partition("found: ")[2].splitlines()[0])
    for (height, layers), (point, (terrain, layer)) in zip(found, PROBES.items(), strict=True):
        assert height == pytest.approx(PLACE[2] + landscape(*point), abs=0.05)
        assert (layers[terrain], layers[1 - terrain]) == (layer, "")


def test_unity(level, tmp_path, run_unity):
    level.export(tmp_path / "Assets" / "isle", engine="unity", id_map=True)
    built = run_unity([(x + PLACE[0], 0, y + PLACE[1]) for x, y in PROBES])
    assert (built["levels"], built["errors"]) == ([["r0c0", "r0c1 é.001"]], [])
    for number, (terrain, layer) in enumerate(PROBES.values()):
        assert built["terrains"][terrain]["layers"][number] == layer
    for column, terrain in enumerate(built["terrains"]):
        [(chunk, matrix)] = [each for each in nodes(terrain["ground"]) if each[0]["name"].startswith("Chunk")]
        x, z, y = (
            np.reshape(chunk["mesh"]["vertices"], (-1, 3)) @ matrix[:3, :3].T + matrix[:3, 3] - PLACE[[0, 2, 1]]
        ).T
        assert x.min() == pytest.approx((column - 0.5) * SIZE)
        assert np.abs(z - landscape(x, y)).max() < 1e-3
