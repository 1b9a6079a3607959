"""Export a million plants from Blender. Run `python -m benchmarks.plants [INSTANCES]`."""

import resource
import sys
import tempfile
import time
from pathlib import Path

import bpy

import terrain_splat_addon
from terrain_splat_addon import api
from terrain_splat_addon.export.report.summary import drawn_text

SIDE = 1000


def main(count: int) -> None:
    terrain_splat_addon.register()
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=256, y_subdivisions=256, size=SIDE)
    terrain = api.make_terrain(bpy.context.object, 513, "grass")
    # Every fiftieth is a tree, which casts into the baked light.
    for share, height in (0.98, 0.5), (0.02, 8.0):
        bpy.ops.mesh.primitive_cone_add(vertices=24, radius1=height / 4, depth=height, location=(0, SIDE, 0))
        terrain.scatter("grass", bpy.context.object, density=share * count / SIDE**2)
    with tempfile.TemporaryDirectory() as folder:
        for name, engine in ("first", "godot"), ("unchanged", "godot"), ("with plants.glb", "generic"):
            start, start_cpu = time.perf_counter(), time.process_time()
            figures = terrain.export(Path(folder, engine), engine=engine)["plants"]
            print(f"{name}: {time.perf_counter() - start:.1f} s, {time.process_time() - start_cpu:.1f} s of CPU")
        size = sum(path.stat().st_size for path in Path(folder, "godot").glob("plants*/*"))
    print(f"{drawn_text(figures)}; {size / figures['count']:.1f} bytes each")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MiB")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
