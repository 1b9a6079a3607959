"""The sidebar's panels side by side, from the Blender at $BLENDER_EXECUTABLE."""

import json
import time
from pathlib import Path

from PIL import Image, ImageGrab

from tests.window.session import blender_window

_WINDOW = 700, 860


def panels(blend: Path, scratch: Path) -> Image.Image:
    """The script finds the level's textures beside `scratch`. It writes a box for each column, and waits."""
    box = scratch / "box"
    box.unlink(missing_ok=True)
    columns = []
    with blender_window(Path(__file__).with_name("in_sidebar.py"), scratch, _WINDOW) as (blender, display):
        while blender.poll() is None and "Traceback" not in (scratch / "log").read_text():
            if not box.exists():
                time.sleep(0.2)
            elif corners := json.loads(box.read_text()):
                columns.append(ImageGrab.grab(corners, xdisplay=display))
                box.unlink()
            else:
                sheet = Image.new("RGB", (sum(column.width for column in columns), columns[0].height))
                for number, column in enumerate(columns):
                    sheet.paste(column, (number * column.width, 0))
                return sheet
    raise RuntimeError((scratch / "log").read_text())
