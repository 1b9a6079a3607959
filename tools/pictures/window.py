"""A screenshot of the Blender at $BLENDER_EXECUTABLE, in the middle of a stroke."""

import time
from pathlib import Path

from PIL import Image, ImageGrab

from tests.window.session import blender_window

# The viewport alone, in pixels.
_VIEWPORT = 0, 27, 990, 718


def painting(blend: Path, scratch: Path) -> Image.Image:
    """The script finds the level's textures two folders above `scratch`."""
    ready = scratch / "ready"
    ready.unlink(missing_ok=True)
    with blender_window(Path(__file__).with_name("in_window.py"), scratch, (1200, 800)) as (blender, display):
        while not ready.exists():
            if blender.poll() is not None or "Traceback" in (scratch / "log").read_text():
                raise RuntimeError((scratch / "log").read_text())
            time.sleep(0.5)
        return ImageGrab.grab(xdisplay=display).crop(_VIEWPORT)
