"""What a background load and a streamed walk cost in real Godot and in three.js. docs/streaming.md quotes it.

    GODOT=$(tools/debian_godot.sh) python -m benchmarks.loading load EXPORT     # a level with the target android
    GODOT=$(tools/debian_godot.sh) python -m benchmarks.loading walk ENGINE [SIDE...]

Times are the main thread's CPU time in a frame. Godot draws nothing, since its software renderer would use that thread.
"""

import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from tests.levels.grids import SIZE, piece
from tests.web import browser
from tests.web.test_three import HERE as WEB_TESTS
from tests.web.test_three import serving

HERE = Path(__file__).parent
CROSSINGS = 10
RAYS = 3000


class TracedBrowser(browser.Browser):
    def __init__(self, profile):
        self.events = []
        self.is_complete = False
        super().__init__(profile)

    def _read(self):
        message = super()._read()
        self.is_complete |= message.get("method") == "Tracing.tracingComplete"
        if message.get("method") == "Tracing.dataCollected":
            self.events += [each for each in message["params"]["value"] if each["name"] == "TimeStamp"]
        return message

    def frame_times(self):
        """Return by phase the CPU milliseconds from each frame's stamp to the next."""
        self.call("Tracing.end")
        while not self.is_complete:
            self._read()
        times = defaultdict(list)
        stamps = sorted(self.events, key=lambda each: each["ts"])
        for stamp, following in itertools.pairwise(stamps):
            times[stamp["args"]["data"]["message"]].append((following["tts"] - stamp["tts"]) / 1000)
        return times


def in_three(folder, job):
    browser.FLAGS += "--js-flags=--expose-gc", "--enable-precise-memory-info"
    browser.TIMEOUT = 1800
    page = (WEB_TESTS / "three.html").read_text().replace("./letter/", "./level/")
    (folder / "three.html").write_text(page)
    (folder / "node_modules").symlink_to((WEB_TESTS / "node_modules").resolve())
    tab = TracedBrowser(folder / "profile")
    try:
        with serving(folder, "--bind", "127.0.0.1") as url:
            tab.open(f"{url}three.html", (32, 32))
            tab.call("Tracing.start", traceConfig={"includedCategories": ["devtools.timeline"]})
            result = tab.run(f"{(HERE / 'three.js').read_text()}\nreturn measure({json.dumps(job)})")
            return result | tab.frame_times()
    finally:
        tab.close()


def in_godot(folder, job, options=("--headless",)):
    (folder / "project.godot").write_text("config_version=5\n")
    shutil.copy(HERE / "godot.gd", folder)
    job = {"scene": "res://level/level.tscn", "colliders": True} | job
    command = [os.environ["GODOT"], *options, "--fixed-fps", "60", "--audio-driver", "Dummy", "--resolution", "32x32"]
    command += ["--path", folder, "--script", "godot.gd", "--", json.dumps(job)]
    # As on a game's first start, Godot has no shader in its cache.
    cold = os.environ | {"XDG_DATA_HOME": tempfile.mkdtemp(dir=folder)}
    log = subprocess.run(command, env=cold, capture_output=True, text=True, check=True, timeout=900).stdout
    return json.loads(log.split("RESULT")[1].splitlines()[0])


def times_text(times):
    return f"{len(times)} frames, the longest {max(times):.1f} ms, {sum(each > 16 for each in times)} over 16"


def download_text(level):
    """The reports count the shared layers for each terrain. Plants are left out, as they are not the ground."""
    reports = [json.loads(path.read_text()) for path in level.glob("*/report.json")]
    first, *others = (report["download_bytes"]["android"] for report in reports if "download_bytes" in report)
    parts = {name: size + sum(each[name] for each in others) for name, size in first.items()}
    parts["layers"] = first["layers"]
    del parts["plants"], parts["total"]
    sizes = ", ".join(f"{name} {size / 1e6:.2f}" for name, size in parts.items())
    return f"download of the ground for Android: {sum(parts.values()) / 1e6:.2f} MB ({sizes})"


def load(folder, export):
    shutil.copytree(export, folder / "level")
    print(download_text(folder / "level"), flush=True)
    job = {"level": {"load_in_background": True}, "eye": [60, 20, 0], "crossings": 0}
    if json.loads((folder / "level" / "level.json").read_text())["engine"] == "three":
        result = in_three(folder, job)
        print(f"three.js: {times_text(result['load'])}; first draw {max(result['first draw']):.1f} ms")
        return
    for renderer in "mobile", "gl_compatibility":
        print(f"{renderer}: {times_text(in_godot(folder, job, ('--rendering-method', renderer))['load'])}", flush=True)
    solid, bare = in_godot(folder, job | {"rays": RAYS}), in_godot(folder, job | {"colliders": False})
    worst = 100 * max(solid["gaps"])
    print(f"colliders: {solid['loaded_mb'] - bare['loaded_mb']:.1f} MB, and at most {worst:.1f} cm off in {RAYS} rays")


def export_grid(folder, engine, side):
    import bpy

    import terrain_splat_addon
    from terrain_splat_addon import api

    bpy.ops.wm.read_factory_settings(use_empty=True)
    terrain_splat_addon.register()
    pieces = [piece(row, column, texels=33) for row in range(side) for column in range(side)]
    level = api.join(pieces)
    bpy.ops.mesh.primitive_cone_add(vertices=8)
    pieces[0].scatter("grass", bpy.context.object, 0.02, whole_level=True, collider=True, draw_distance=SIZE)
    level.export(folder / "level", engine=engine)
    terrain_splat_addon.unregister()


def walk(folder, engine, side):
    settings = {"streaming": True, "detail_distance": SIZE / 2, "view_distance": 1.5 * SIZE}
    end = (side - 1) * SIZE
    job = {"level": settings, "eye": [0, 20, 0], "walk": [end, 20, end], "crossings": CROSSINGS}
    result = (in_three if engine == "three" else in_godot)(folder, job)
    second, last = result["crossings"][1], result["crossings"][-1]
    print(
        f"{engine}, {side} x {side}: {times_text(result['walk'])}; peak {result['peak_mb']:.1f} MB; after crossings 2 "
        f"and {CROSSINGS}: {second['mb']:.2f} and {last['mb']:.2f} MB, {second['objects']:.0f} and "
        f"{last['objects']:.0f} objects",
        flush=True,
    )


def main(command, subject, *sides):
    for side in (sides or (4, 8)) if command == "walk" else [0]:
        with tempfile.TemporaryDirectory() as folder:
            if command == "walk":
                export_grid(Path(folder), subject, int(side))
                walk(Path(folder), subject, int(side))
            else:
                load(Path(folder), subject)


if __name__ == "__main__":
    main(*sys.argv[1:])
