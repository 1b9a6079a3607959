"""Run by test_saved.py in a process of its own, where Mesa writes each shader that it compiles into a folder."""

import os
import sys
from pathlib import Path

import bpy
import numpy as np

from tests.preview import scenes
from tests.support import renders

folder, size, results = Path(sys.argv[1]), (128, 128), {}
bpy.ops.wm.open_mainfile(filepath=str(folder / "moved" / "scene.blend"))
assert not hasattr(bpy.types.Object, "terrain_splat")
results["eevee"], results["cycles"] = renders.render(size), renders.render(size, cycles=True)

import terrain_splat_addon  # noqa: E402
from terrain_splat_addon import api  # noqa: E402

terrain_splat_addon.register()
(folder / "hidden").rename(folder / "field")
terrain = api.Terrain(bpy.data.objects["field"])
for name, change in {
    "first": lambda _: None,
    "values": scenes.change_every_value,
    "slots": lambda _: terrain.set_export(slots=2),
}.items():
    change(terrain)
    results[name] = renders.render(size)
    results[f"shaders after {name}"] = len(list(Path(os.environ["MESA_SHADER_DUMP_PATH"]).iterdir()))
np.savez(folder / "results.npz", **results)
