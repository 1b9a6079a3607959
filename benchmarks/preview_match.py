"""Print how far EEVEE is from the shipped shader on the demo valley, and what the preview adds to a .blend.

python -m benchmarks.preview_match [FOLDER_FOR_PICTURES]
"""

import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np
from PIL import Image

import terrain_splat_addon
from terrain_splat_addon import api
from test_scenes.valley import write_valley
from tests.support import gl, renders

SIZE = 640, 360
CAMERAS = {"overview": ((60, -330, 190), (0, 0, 30)), "ground level": ((25, -120, None), (0, -40, 12))}
EYE_HEIGHT = 1.7


def saved_megabytes(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True, compress=False)
    return path.stat().st_size / 1e6


def measure(folder, pictures):
    terrain_splat_addon.register()
    bpy.ops.wm.read_homefile(use_empty=True)
    terrain = api.import_recipe(write_valley(folder / "valley"))
    total = saved_megabytes(folder / "valley.blend")
    packed = {image.name: image.packed_file.size / 1e6 for image in bpy.data.images if image.name.startswith(".")}
    lines = [f"{total:.1f} MB in all, of which " + ", ".join(f"{name} {size:.2f}" for name, size in packed.items())]
    lines += ["", "| Layer LOD | Camera | Mean | 99th percentile |", "|---|---|---|---|"]
    # The export would dim its albedo by the occlusion, which the preview has in another output.
    terrain.set_light(occlusion=False)
    renders.wire(terrain.object, "unlit")
    mesh = renders.gl_mesh(terrain.object)
    for lod in "distance", "gradient":
        terrain.set_shading(lod=lod)
        terrain.export(folder / "out", targets="raw")
        for name, ((x, y, z), target) in CAMERAS.items():
            renders.set_camera((x, y, z or terrain.object.ray_cast((x, y, 999), (0, 0, -1))[1].z + EYE_HEIGHT), target)
            ours = renders.render(SIZE)
            theirs = gl.render_export(folder / "out", renders.gl_camera(), SIZE, mesh=mesh)
            lines.append("| {} | {} | {:.2f} | {:.1f} |".format(lod, name, *renders.differences(ours, theirs)))
            if pictures:
                both = np.rint(np.vstack([ours, theirs]).clip(0, 1) * 255).astype(np.uint8)
                Image.fromarray(both).save(Path(pictures, f"{lod} {name}.png"))
    print("\n".join(lines))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch), sys.argv[1] if sys.argv[1:] else None)
