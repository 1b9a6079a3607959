"""Start a real Blender in a window of its own X server."""

import os
import subprocess
from contextlib import contextmanager

from tests.support import REPO


@contextmanager
def _running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def blender_window(script, folder, size=(1000, 700)):
    """Yields the process and its display. The script gets `folder` as its last argument, and the log goes there."""
    server = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", f"{size[0]}x{size[1]}x24"]
    with _running(server, stdout=subprocess.PIPE, text=True) as xvfb, (folder / "log").open("wb") as log:
        display = f":{xvfb.stdout.readline().strip()}"
        environment = os.environ | {
            "DISPLAY": display,
            "PYTHONPATH": os.pathsep.join([str(REPO), os.environ.get("BLENDER_SITE", str(REPO / ".venv-site"))]),
            "PYTHONUNBUFFERED": "1",
            # Versions of Mesa resize each other's cache index, which crashes the one that has it mapped.
            "MESA_SHADER_CACHE_DIR": str(folder / "shaders"),
            "BLENDER_USER_RESOURCES": str(folder / "profile"),
        }
        command = [
            *(os.environ["BLENDER_EXECUTABLE"], "--factory-startup", "--python-use-system-env"),
            *("--enable-event-simulate", "--window-geometry", "0", "0", *map(str, size)),
            *("--python", script, "--", folder),
        ]
        with _running(command, env=environment, cwd=REPO, stdout=log, stderr=log) as blender:
            yield blender, display
