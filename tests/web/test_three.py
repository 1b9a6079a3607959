import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.support import require
from tests.support.exports import export_recipe, write_recipe
from tests.support.gl import render_export
from tests.web.browser import PageError
from tests.web.pictures import (
    AT,
    CAMERA,
    COUNT_UPLOADS,
    EYE,
    LETTER_EYE,
    SIZE,
    SUN,
    WITHOUT,
    assert_matches,
    assert_shows_letter,
)
from tests.web.scenes import LETTER

HERE = Path(__file__).parent
# three.js has its own highlights, and takes what they reflect out of the diffuse light.
LEVELS = 3


@pytest.fixture(scope="module")
def site(exports):
    """The exports on a plain web server."""
    require((HERE / "node_modules").is_dir(), "'npm install' in tests/web")
    shutil.copy(HERE / "three.html", exports)
    for folder in exports, exports / "letter":
        (folder / "node_modules").symlink_to(HERE / "node_modules")
    command = [sys.executable, "-u", "-m", "http.server", "--bind", "127.0.0.1", "--directory", exports, "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield re.search(r"http://[\d.:]+/", server.stdout.readline())[0]
        server.terminate()


def load(browser, site, name, first="", **options):
    browser.open(f"{site}three.html", SIZE, first)
    browser.run(f"scene.add(window.terrain = await loader.load('{name}', {json.dumps(options)}))")


def drawn(browser, eye=EYE, at=AT, sun=None):
    browser.run(f"draw(...{json.dumps([eye, at, sun])})")
    picture = browser.screenshot()
    assert not browser.problems
    return picture


def test_the_letter_f_is_the_right_way_round_in_the_picture_and_for_gameplay(browser, site):
    load(browser, site, "letter/terrain.json")
    assert_shows_letter(drawn(browser, LETTER_EYE, (0, 0, 0)))
    centres = ((np.arange(5) * 8 + 3.5) * 1.6 - 32).tolist()
    names = browser.run(f"""
        terrain.position.x = 1000;
        const at = (x, y) => terrain.layerAt(fromBlender([1000 + x, y, 5]))?.name;
        return [{centres}.map((y) => {centres}.map((x) => at(x, -y))), at(32, -32), at(33, 0)];""")
    assert names == [np.where(LETTER, "layer1", "layer0").tolist(), "layer0", None]


@pytest.mark.parametrize("name", ["budget", "modelled", "many"])
def test_the_picture_matches_the_reference_unlit_and_in_the_sun(browser, site, exports, name):
    load(browser, site, name)
    assert_matches(drawn(browser), render_export(exports / name, CAMERA, SIZE))
    assert_matches(drawn(browser, sun=SUN), render_export(exports / name, CAMERA, SIZE, sun=SUN), LEVELS)


def test_it_takes_the_scenes_shadows_and_fog_and_survives_a_lost_context(browser, site):
    load(browser, site, "hills", target="raw")
    low_sun = -3, 1, 1
    plain = drawn(browser, sun=low_sun)
    browser.run("""
        const loser = renderer.getContext().getExtension("WEBGL_lose_context");
        renderer.domElement.addEventListener("webglcontextlost", () => setTimeout(() => loser.restoreContext()));
        loser.loseContext();
        await new Promise((go) => renderer.domElement.addEventListener("webglcontextrestored", go));
        renderer.setClearColor(0x0000ff);""")
    browser.problems.clear()
    assert np.abs(drawn(browser, sun=low_sun) - plain).mean() < 0.5 / 255
    browser.run("""
        renderer.shadowMap.enabled = light.castShadow = true;
        Object.assign(light.shadow.camera, { left: -50, right: 50, top: 50, bottom: -50 });""")
    darker = (plain - drawn(browser, sun=low_sun)).max(axis=-1) > 0.1
    assert 0.01 < darker.mean() < 0.2
    browser.run("scene.fog = new THREE.Fog(0x0000ff, 1, 2)")
    assert (drawn(browser, sun=low_sun) == (0, 0, 1)).all()


@pytest.mark.parametrize(("lacking", "target"), [("^$", "android"), ("astc", "android-etc2"), ("astc|etc", "raw")])
def test_the_best_target_for_the_device_loads_a_layer_a_frame(browser, site, exports, lacking, target):
    load(browser, site, "hills/", WITHOUT % lacking + COUNT_UPLOADS)
    picture = drawn(browser, sun=SUN)
    assert browser.run("return [terrain.target, uploads]") == [target, [1] * 12]
    assert_matches(picture, render_export(exports / "hills", CAMERA, SIZE, sun=SUN, target=target), LEVELS)


def test_far_tiles_show_the_colour_map(browser, site, exports):
    load(browser, site, "budget", farDistance=20)
    assert_matches(drawn(browser, sun=SUN), render_export(exports / "budget", CAMERA, SIZE, sun=SUN, far=True), LEVELS)
    browser.run("draw([-16, 11, 25], [-16, 12, 0])")
    assert browser.run("return terrain.space.children.map((tile) => tile.getCurrentLevel())") == [0, 1, 1, 1]


def test_terrains_that_share_layers_hold_them_once_until_the_last_goes(browser, site, exports):
    load(browser, site, "north", COUNT_UPLOADS)
    browser.run("scene.add(window.south = await loader.load('south')); terrain.removeFromParent().dispose()")
    assert_matches(drawn(browser), render_export(exports / "south", CAMERA, SIZE))
    uploads, before, after = browser.run("""
        const before = renderer.info.memory.textures;
        south.dispose();
        await new Promise(requestAnimationFrame);
        return [uploads, before, renderer.info.memory.textures];""")
    assert (uploads, before - after) == ([1] * 6, 4)


def test_a_coarser_mesh_from_the_heightmap_still_covers_its_tiles(browser, site):
    load(browser, site, "letter", maxCells=14)
    assert_shows_letter(drawn(browser, LETTER_EYE, (0, 0, 0)))
    assert browser.run("return renderer.info.render.triangles") == 4 * 7 * 7 * 2


def test_what_cannot_load_says_what_to_export(browser, site, exports, tmp_path):
    export_recipe(write_recipe(tmp_path, ["#ff0000"]), exports / "plain")
    browser.open(f"{site}three.html", SIZE, WITHOUT % "etc")
    for arguments, message in {
        "'many'": "cannot load the target android-etc2. Export again with --target android as well",
        "'letter', {target: 'ios'}": "has no target ios, only raw",
        "'letter', {farDistance: 9}": "export again with --color-map",
        "'plain'": "export again with --engine three",
        "'nowhere'": "/nowhere/terrain.json: 404",
        "'plain/report.json'": "was not written by Terrain Splat",
    }.items():
        with pytest.raises(PageError, match=message):
            browser.run(f"await loader.load({arguments})")


def test_the_example_page_shows_the_terrain(browser, site):
    browser.open(f"{site}letter/example.html", SIZE)
    browser.wait("document.querySelector('canvas') && document.getElementById('status').textContent !== 'Loading…'")
    browser.run("await new Promise(requestAnimationFrame)")
    red, green, _ = np.moveaxis(browser.screenshot(), -1, 0)
    assert not browser.problems
    assert min((red > green + 0.5).mean(), (green > red + 0.5).mean()) > 0.03
