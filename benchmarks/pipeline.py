"""Time whole commands: a first export, one with nothing changed, and one after a stroke. docs/speed.md quotes it."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from tests.support import SHARED

TERRAINS = SHARED / "corpus" / "terrains"
STROKE = """
import sys, bpy, terrain_splat_addon
from terrain_splat_addon import api
terrain_splat_addon.register()
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
api.Terrain(bpy.data.objects["u3d8"]).paint("rock020", [(0, 0), (40, 10)], radius=8, strength=0.5)
bpy.ops.wm.save_mainfile()
"""


def command(*arguments: object) -> tuple[float, bytes]:
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "terrain_splat_addon", *map(str, arguments)], capture_output=True)
    if done.returncode:
        sys.exit(done.stderr.decode())
    return time.perf_counter() - start, done.stdout


def export(*arguments: object) -> tuple[float, dict[str, Any]]:
    """The seconds, and what the run did over all terrains."""
    seconds, output = command("export", *arguments, "--json")
    runs = [entry["report"]["run"] for entry in json.loads(output)["terrains"]]
    return seconds, {
        "layers encoded": sum(run["layers_encoded"] for run in runs),
        "files written": sum(len(run["files_written"]) for run in runs),
    }


def show(label: str, runs: list[tuple[float, dict[str, Any]]]) -> None:
    seconds = [run[0] for run in runs]
    print(f"{label}: {statistics.median(seconds):.2f} s ({min(seconds):.2f} to {max(seconds):.2f}), {runs[-1][1]}")


def main(folder: Path) -> None:
    os.environ["TERRAIN_SPLAT_CACHE"] = str(folder / "cache")
    # An installed package is not compiled again by every process.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    recipe, blend = TERRAINS / "u3d8" / "recipe.toml", folder / "u3d8.blend"
    show("u3d8, cold", [export(recipe, "--out", folder / "recipe")])
    show("u3d8, nothing changed", [export(recipe, "--out", folder / "recipe") for _ in range(7)])

    command("import", recipe, "--out", blend)
    export(blend, "--out", folder / "blend")
    subprocess.run([sys.executable, "-c", STROKE, blend], capture_output=True, check=True)
    show("u3d8.blend after a stroke", [export(blend, "--out", folder / "blend")])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
