"""The demo's export, as Godot and the viewer show it."""

import shutil
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from test_scenes.level.daylight import EYE, TARGET
from tests.web.browser import Browser, viewing

from .godot import Shot, shoot
from .sheets import sheet

_WIDE, _HALF = (1280, 640), (640, 420)
_SHOTS = {
    "level": Shot(EYE, TARGET, (1600, 800), 47),
    "air": Shot((-135, -112, 48), (-50, -5, 20), _WIDE, 48),
    "roads": Shot((-112, -46, 42), (-75, -22, 0), _WIDE, 40),
    "The mouth": Shot((-49.5, 5.5, 5.9), (-43.5, 20, 7.3), _HALF, 50),
    "From inside": Shot((-46.6, 27.5, 7), (-46.5, 15, 6.2), _HALF, 62),
    "Plants": Shot((30, -13, 6.8), (10, 14, 9.5), _HALF, 46),
    "Props": Shot((-86, -39, 5.2), (-70, -18, 5), _HALF, 46),
}


@cache
def _shots(blend: Path) -> dict[str, Image.Image]:
    """One run takes them all, since most of its time goes into compiling shaders."""
    with tempfile.TemporaryDirectory() as folder:
        return shoot(shutil.copytree(blend.parent / "godot", Path(folder, "godot")), _SHOTS)


def eye_level(blend: Path, _scratch: Path) -> Image.Image:
    return _shots(blend)["level"]


def from_the_air(blend: Path, _scratch: Path) -> Image.Image:
    return _shots(blend)["air"]


def roads(blend: Path, _scratch: Path) -> Image.Image:
    return _shots(blend)["roads"]


def cave(blend: Path, _scratch: Path) -> Image.Image:
    return sheet({label: _shots(blend)[label] for label in ("The mouth", "From inside")}, 2)


def plants(blend: Path, _scratch: Path) -> Image.Image:
    return sheet({label: _shots(blend)[label] for label in ("Plants", "Props")}, 2)


def viewer(blend: Path, scratch: Path) -> Image.Image:
    eye, target = (",".join(map(str, point)) for point in (EYE, TARGET))
    browser = Browser(scratch / "profile")
    try:
        with viewing(blend.parent / "godot" / "canyon") as address:
            browser.open(f"{address}?eye={eye}&at={target}&wind=0", (1280, 640))
            if browser.wait("document.body.dataset.state") == "failed":
                raise RuntimeError(browser.text("#status"))
            browser.click("[name=anisotropic]")
            browser.frames(2)
            return Image.fromarray(np.rint(255 * browser.screenshot()).astype(np.uint8))
    finally:
        browser.close()
