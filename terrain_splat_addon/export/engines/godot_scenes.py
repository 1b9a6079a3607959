"""The scenes of a Godot export: a level's, the light's, and the demo with its walker."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...pictures.images.color import linear_to_srgb
from ..formats.records import SunEntry
from ..package import Files
from ..shader.source import shader_file

_DEFAULT_SUN = SunEntry(direction=[2 / 3, -1 / 3, 2 / 3], color=[1.0] * 3, sky_color=[0.25] * 3)


def node_name(name: str) -> str:
    # These characters are those that Godot refuses in a node's name, and those that would end the string.
    return re.sub(r'[.:@/"%\\\x00-\x1f]', "_", name) or "Terrain"


def level_scene(name: str, folders: Sequence[str]) -> str:
    """Each terrain's scene places its own ground."""
    parts = [f"[gd_scene load_steps={len(folders) + 2} format=3]"]
    parts.append('[ext_resource type="Script" path="level.gd" id="level"]')
    nodes: dict[str, int] = {}
    for number, folder in enumerate(folders, 1):
        parts.append(f'[ext_resource type="PackedScene" path="{folder}/terrain.tscn" id="{number}"]')
        node = node_name(folder)
        nodes[f"{node} {number}" if node in nodes else node] = number
    parts.append(f'[node name="{node_name(name)}" type="Node3D"]\nscript = ExtResource("level")')
    parts += [f'[node name="{node}" parent="." instance=ExtResource("{number}")]' for node, number in nodes.items()]
    return "\n\n".join(parts) + "\n"


def add_demo(files: Files, manifests: Sequence[Mapping[str, Any]], scene: str, loader_folder: str) -> None:
    """Add the light, and a scene in which a character walks the terrains."""
    files.add("light.tscn", _light_scene(manifests[0]))
    corners = np.array([each["bounds"][key] for each in manifests for key in ("min", "max")])
    low, high = corners.min(axis=0), corners.max(axis=0)
    # A terrain that an older version exported has no start.
    starts = [each["godot"]["start"] for each in manifests if "start" in each["godot"]]
    start = min(starts, key=lambda each: each["cost"])
    placement = np.reshape(manifests[0]["placement"], (4, 4))
    x, y, z, _ = placement @ [*start["place"], high[2], 1]
    east, north = placement[:2, :2] @ start["facing"]
    values = {
        "TS_START": f"{x:.3f}, {z:.3f}, {-y:.3f}",
        "TS_HEADING": f"{math.atan2(-east, north):.3f}",
        "TS_REACH": f"{2 * np.linalg.norm(high - low):.3f}",
        "TS_SCENE": scene,
        "TS_LOADER": loader_folder,
    }
    files.seeds["demo.tscn"] = _filled("demo.tscn", values).encode()


def _filled(template: str, values: Mapping[str, str]) -> str:
    return re.sub("|".join(values), lambda found: values[found[0]], shader_file(f"godot/{template}"))


def _light_scene(manifest: Mapping[str, Any]) -> str:
    """Return a scene with the level's sun and sky, or with the viewer's where the level has none."""
    sun = manifest.get("light", {}).get("sun", _DEFAULT_SUN)
    x, y, z = sun["direction"]
    # A light shines along its own -Z.
    back = np.array([x, z, -y])
    right = np.cross([0, 1, 0], back) if math.hypot(x, y) > 1e-6 else np.array([1.0, 0, 0])
    right /= np.linalg.norm(right)
    values = {"TS_SUN_BASIS": np.column_stack([right, np.cross(back, right), back]).ravel()}
    for name, color in ("SUN", sun["color"]), ("SKY", sun["sky_color"]):
        energy = max(*color, 1e-6)
        values |= {
            f"TS_{name}_COLOR": linear_to_srgb(np.array(color, np.float32) / energy),
            f"TS_{name}_ENERGY": np.array([energy]),
        }
    return _filled("light.tscn", {name: ", ".join(f"{n:.6f}" for n in numbers) for name, numbers in values.items()})
