import shutil

import pytest

from terrain_splat_addon.cli import main
from terrain_splat_addon.export.run import export_snapshot
from tests.support import require
from tests.support.exports import export_recipe
from tests.web.browser import Browser
from tests.web.scenes import hills_recipe, letter_recipe, modelled


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    require(shutil.which("chromium"), "Chromium")
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture
def browser(chromium):
    yield chromium
    # The pages draw without pause.
    chromium.open("about:blank")


@pytest.fixture(scope="session")
def exports(tmp_path_factory):
    """A folder of exports for three.js, by what they show."""
    sources, folder = tmp_path_factory.mktemp("sources"), tmp_path_factory.mktemp("exports")
    three, hills = {"engine": "three", "layer_size": 32}, hills_recipe(sources / "hills")
    every_target = {"targets": ["raw", "android-etc2", "android"], "albedo_block": "6x6"}
    export_recipe(letter_recipe(sources / "letter"), folder / "letter", **three, tiles=(2, 2), id_map=True, mesh_lods=0)
    export_recipe(hills, folder / "hills", **three, **every_target, classic=True)
    export_recipe(hills, folder / "budget", **three, triangles=300, tiles=(2, 2), color_map=16, control_mips=True)
    export_snapshot(modelled(hills), folder / "modelled", three | {"targets": "raw", "tiles": (3, 2), "color_map": 0})
    many = hills_recipe(sources / "many", 18, [], shading={"lod": "distance", "lod_distance": 40})
    export_recipe(many, folder / "many", **three, targets="android-etc2", slots=4, normals=False, keep_unused=True)
    sharing = [str(hills_recipe(sources / name, count, [], name=name)) for name, count in (("north", 3), ("south", 2))]
    flags = "--share-layers", "--engine", "three", "--layer-size", "32", "--quiet"
    assert main(["export", *sharing, "--out", str(folder), *flags]) == 0
    return folder
