import json
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from tests.support import require
from tests.support.exports import export_recipe, read_manifest, write_recipe
from tests.support.gl import render_export
from tests.support.light import SUN as BAKED_SUN
from tests.support.light import quartered_light  # noqa: F401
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
from tests.web.scenes import LETTER, damaging, hills_recipe

HERE = Path(__file__).parent
LEVELS = 1.5
# three.js tells its developer tools of each scene, which lets a test see the page's own camera.
WATCH_CAMERA = """
    window.__THREE_DEVTOOLS__ = new EventTarget();
    __THREE_DEVTOOLS__.addEventListener("observe", ({ detail }) => {
      if (detail.isScene) detail.onAfterRender = (renderer, scene, camera) => (window.camera = camera);
    });"""


@contextmanager
def serving(folder, *arguments):
    command = [sys.executable, "-u", "-m", "http.server", *arguments, "0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield re.search(r"http://[\d.:]+/", server.stdout.readline())[0]
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def site(exports):
    """The exports on a plain web server."""
    require((HERE / "node_modules").is_dir(), "'npm install' in tests/web")
    shutil.copy(HERE / "three.html", exports)
    for folder in exports, exports / "letter":
        # Another module may have served them already.
        (folder / "node_modules").unlink(missing_ok=True)
        (folder / "node_modules").symlink_to(HERE / "node_modules")
    with serving(exports, "--bind", "127.0.0.1") as url:
        yield url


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
    load(browser, site, "budget", farDistance=5)
    assert_matches(drawn(browser, sun=SUN), render_export(exports / "budget", CAMERA, SIZE, sun=SUN, far=True), LEVELS)
    browser.run("draw([-16, 11, 25], [-16, 12, 0])")
    assert browser.run("return terrain.space.children.map((tile) => tile.children[0].getCurrentLevel())") == [
        0,
        1,
        1,
        1,
    ]


def test_terrains_that_share_layers_hold_them_once_until_the_last_goes(browser, site, exports):
    load(browser, site, "north", COUNT_UPLOADS)
    browser.run("scene.add(window.south = await loader.load('south')); terrain.removeFromParent().dispose()")
    assert_matches(drawn(browser), render_export(exports / "south", CAMERA, SIZE))
    uploads, before, after = browser.run("""
        const before = renderer.info.memory.textures;
        south.dispose();
        await new Promise(requestAnimationFrame);
        return [uploads, before, renderer.info.memory.textures];""")
    # Two arrays, two control maps and each of the ground's maps.
    assert (uploads, before - after) == ([1] * 6, 4 + len(read_manifest(exports / "south")["maps"]))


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
        "'modelled', {farDistance: 9}": "export again with --color-map",
        "'plain'": "export again with --engine three",
        "'nowhere'": "/nowhere/terrain.json: 404",
        "'plain/report.json'": "was not written by Terrain Splat",
    }.items():
        with pytest.raises(PageError, match=message):
            browser.run(f"await loader.load({arguments})")


def open_example(browser, url):
    """What the page says once it has loaded or failed."""
    browser.open(url, SIZE, WATCH_CAMERA)
    browser.wait("!/^Loading|npm install/.test(document.getElementById('status').textContent.trim())")
    browser.frames(2)
    return browser.text("#status")


def test_the_example_page_shows_the_terrain_and_its_camera_follows_the_ground(browser, site):
    assert open_example(browser, f"{site}letter/example.html") == ""
    red, green, _ = np.moveaxis(browser.screenshot(), -1, 0)
    assert not browser.problems
    assert min((red > green + 0.5).mean(), (green > red + 0.5).mean()) > 0.03

    def height():
        browser.frames(2)
        return browser.run("return camera.position.y")

    browser.wheel((96, 72), 3000)
    browser.frames(2)
    assert not browser.run("return document.getElementById('note').hidden")
    for _ in range(12):
        browser.wheel((80, 80), -1500)
    assert 0 < height() < 1
    browser.wheel((96, 72), 6000)
    browser.drag((96, 140), (96, 100), (96, 70))
    assert height() > 0


def test_the_example_page_names_a_damaged_or_missing_file(browser, site, exports, tmp_path):
    folder = exports / "damaged"
    export_recipe(hills_recipe(tmp_path, 2, []), folder, engine="three", triangles=50, id_map=True)
    (folder / "node_modules").symlink_to(HERE / "node_modules")
    for name in "mesh.glb", "surface.glsl", "three/material.js", "three/export.js", "terrain.json":
        for cause in damaging(folder / name):
            browser.call("Network.clearBrowserCache")
            assert re.search(f"{name}:? ({cause})", open_example(browser, f"{site}damaged/example.html"))
    # A game's loader makes no checksums unless it asks for them.
    browser.open(f"{site}three.html", SIZE)
    for name in "mesh.glb", "index.ktx2":
        for cause in damaging(folder / name):
            browser.call("Network.clearBrowserCache")
            with pytest.raises(PageError, match=f"{name}:? ({cause})"):
                browser.run("await loader.load('damaged')")


def test_the_example_pages_instructions_work_with_shared_layers(browser, site, exports):
    folder = exports / "south"
    (folder / "node_modules").symlink_to(HERE / "node_modules")
    arguments = re.search(r"<code>python -m http.server (.*?)</code>", (folder / "example.html").read_text())[1]
    with serving(folder, *arguments.split()) as url:
        assert open_example(browser, f"{url}south/example.html") == ""
        assert not browser.problems
    with serving(folder, "--bind", "127.0.0.1") as url:
        assert "serve the one above" in open_example(browser, f"{url}example.html")


@pytest.mark.parametrize(("lacking", "target"), [("astc", "desktop"), ("astc|bptc", "raw")])
def test_a_desktop_takes_bc7_before_raw(browser, site, exports, tmp_path, lacking, target):
    out = exports / f"for_{target}"
    export_recipe(hills_recipe(tmp_path, 3), out, engine="three", targets=["android", "raw", "desktop"])
    load(browser, site, f"{out.name}/", WITHOUT % lacking)
    picture = drawn(browser, sun=SUN)
    assert browser.run("return terrain.target") == target
    assert_matches(picture, render_export(out, CAMERA, SIZE, sun=SUN, target=target), LEVELS)


def test_variants_link_and_draw_in_a_mediump_renderer(browser, site, exports, tmp_path):
    looks = {"anti_tiling": True, "cliffs": "baked", "transition": 8, "lod": "distance"}
    export_recipe(hills_recipe(tmp_path, 3, [], shading=looks), exports / "varied", engine="three")
    load(browser, site, "varied", "window.precision = 'mediump';")
    assert browser.run("return renderer.capabilities.precision") == "mediump"
    assert_matches(drawn(browser), render_export(exports / "varied", CAMERA, SIZE))


@pytest.mark.usefixtures("quartered_light")
@pytest.mark.parametrize("full", [False, True])
def test_the_exports_lights_show_its_baked_light_and_a_lamp_adds_to_them(browser, site, exports, tmp_path, full):
    out = exports / f"lit_{full}"
    export_recipe(hills_recipe(tmp_path, 3, []), out, engine="three", targets="raw", full_material=full)
    load(browser, site, out.name)
    browser.run("scene.add(terrain.createLights())")
    picture = drawn(browser)
    baked, unbaked = (
        render_export(out, CAMERA, SIZE, sun=BAKED_SUN, ambient=0.25, edit=edit)
        for edit in (None, lambda source: source.replace("tsLit(surface, light)", "tsLit(surface, vec2(1.0))"))
    )
    if full:
        # The standard material also mirrors the ambient light, so it is only far nearer to the one than to the other.
        near, far = (np.abs(picture - each[..., :3])[each[..., 3] > 0].mean() for each in (baked, unbaked))
        assert near < far / 4
    else:
        assert_matches(picture, baked, LEVELS)
    browser.run("scene.add(window.lamp = new THREE.PointLight(0xffffff, 500)); lamp.position.y = 25")
    assert (drawn(browser) - picture).mean() > 0.01
