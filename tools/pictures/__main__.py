import argparse
import subprocess
import sys
from pathlib import Path

import bpy

import terrain_splat_addon
from tests.support import REPO

from . import comparisons, level, rendered, sidebar, window, words

# Each takes the level's .blend and a folder for its own files, and starts with an empty scene.
PICTURES = {
    # Godot draws these, under the Mobile renderer.
    "level.jpg": level.eye_level,
    "godot.jpg": level.from_the_air,
    "roads.jpg": level.roads,
    "cave.jpg": level.cave,
    "plants.jpg": level.plants,
    "light.jpg": comparisons.light,
    "rules.jpg": comparisons.rules,
    "anti-tiling.jpg": comparisons.anti_tiling,
    "transitions.jpg": comparisons.transitions,
    "cliffs.jpg": comparisons.cliffs,
    # Chromium draws this.
    "viewer.jpg": level.viewer,
    # EEVEE draws these.
    "views.jpg": rendered.views,
    "painting.jpg": window.painting,
    # These show no result.
    "sidebar.png": sidebar.panels,
    "words.png": words.diagram,
}
FILES = {Path(file).stem: file for file in PICTURES}

parser = argparse.ArgumentParser("python -m tools.pictures", description="Make the pictures in docs/images.")
parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(FILES)}; by default all")
parser.add_argument("--level", type=Path, default=REPO / "build" / "pictures", help="its folder; made if it is missing")
arguments = parser.parse_args()
if unknown := set(arguments.names) - set(FILES):
    parser.error(f"no picture is named {', '.join(sorted(unknown))}")

blend = arguments.level.resolve() / "canyon.blend"
if not blend.exists():
    export = "export", blend, "--engine", "godot", "--out", blend.parent / "godot" / "canyon", "--jobs", "2"
    for command in ("test_scenes.level", blend.parent), ("terrain_splat_addon", *export):
        subprocess.run([sys.executable, "-m", *command], cwd=REPO, check=True)
terrain_splat_addon.register()
for name in arguments.names or FILES:
    scratch, path = blend.parent / "scratch" / name, REPO / "docs" / "images" / FILES[name]
    scratch.mkdir(parents=True, exist_ok=True)
    bpy.ops.wm.read_homefile(use_empty=True)
    PICTURES[path.name](blend, scratch).save(path, quality=80, optimize=True)
    print(path, flush=True)
