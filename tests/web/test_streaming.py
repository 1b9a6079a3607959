"""A level's answers, its streaming and a game's own shader code in three.js."""

import json

import numpy as np
import pytest

from tests.levels.strip import HOLE, NAMES, OUTSIDE, POINTS, SAND, assert_answers, export_strip
from tests.web.test_three import HERE, drawn, load, open_example, site  # noqa: F401

OPEN = """scene.remove(terrain);
    const { LevelLoader } = await import("./strip/three/level.js");
    window.open = async (options) => scene.add(window.level = await new LevelLoader(renderer).load("strip", options));
    window.names = () => level.terrains.map((each) => each.name);"""


@pytest.fixture
def strip(bpy, browser, site, exports):  # noqa: F811
    folder = exports / "strip"
    if not folder.exists():
        export_strip(folder, "three")
        (folder / "node_modules").symlink_to(HERE / "node_modules")
    load(browser, site, "letter")
    browser.run(OPEN)
    return folder


def test_a_level_answers_for_its_ground_and_has_one_example_page(strip, browser, site):  # noqa: F811
    answers = browser.run(f"""await open();
        level.position.copy(fromBlender([500, -20, 3]));
        return {json.dumps([*POINTS, HOLE, SAND, OUTSIDE])}.map(([x, y]) => {{
            const at = fromBlender([x + 500, y - 20, 0]), normal = level.normalAt(at), height = level.heightAt(at);
            return {{ height: Number.isNaN(height) ? null : height, normal: [normal.x, -normal.z, normal.y],
                layer: level.layerName(level.layerIdAt(at)), hole: level.isHoleAt(at), loaded: level.isLoadedAt(at) }};
        }});""")
    assert_answers(answers, (500, -20, 3))
    assert open_example(browser, f"{site}strip/example.html") == ""
    assert browser.run("return camera.position.x") == pytest.approx(96) and not browser.problems


def test_streaming_shows_distant_terrains_and_frees_what_it_leaves(strip, browser):
    stops = browser.run("""const follow = new THREE.Object3D(), stops = [];
        await open({ follow, detailDistance: 50, scene });
        for (const x of [0, 190, 0, 190, 0]) {
            follow.position.x = x;
            do await new Promise(requestAnimationFrame), await new Promise(requestAnimationFrame);
            while (!level.isLoaded || level.children.length !== 7);
            draw([96, -1, 300], [96, 0, 0]);
            stops.push([names(), renderer.info.memory.textures, renderer.info.memory.geometries]);
        }
        return stops;""")
    assert [names for names, *_ in stops] == [NAMES[:2], NAMES[2:]] * 2 + [NAMES[:2]] and stops[2] == stops[4]
    streamed = drawn(browser, (96, -1, 300), (96, 0, 0))
    browser.run("level.removeFromParent().dispose(); await open()")
    assert np.abs(streamed - drawn(browser, (96, -1, 300), (96, 0, 0))).mean() < 0.005
    kept = browser.run("""Object.assign(level, { follow: new THREE.Object3D(), memoryBudget: 0.01 });
        for (let frame = 0; frame < 10; frame++) await new Promise(requestAnimationFrame);
        level.follow = null;
        return names();""")
    assert kept == NAMES[:1]


def test_a_failed_terrain_is_named_and_the_others_stay(strip, browser):
    mesh = strip / "r0c1" / "mesh.glb"
    moved = mesh.rename(mesh.with_suffix(".moved"))
    browser.call("Network.clearBrowserCache")
    message, names = browser.run("""const error = await open().catch((error) => error);
        window.level = error.level;
        return [error.message, names()];""")
    moved.rename(mesh)
    assert "r0c1/mesh.glb" in message and names == [NAMES[0], *NAMES[2:]]


@pytest.mark.parametrize("file", ["level.json", "r0c1/mesh.glb"])
def test_a_download_that_breaks_off_is_named(file, strip, browser):
    message = browser.run(f"""const real = fetch;
        const broken = () => new Response(new ReadableStream({{ pull: (stream) => stream.error(new TypeError()) }}));
        window.fetch = async (url, options) => (url.pathname.endsWith("{file}") ? broken() : real(url, options));
        return (await open().catch((error) => error)).message;""")
    assert message == f"/strip/{file}: the download broke off"


def test_a_games_own_code_colours_the_ground_by_its_place_in_the_world(strip, browser):
    custom = strip / "shared_layers" / "custom.glsl"
    seed = custom.read_text()
    custom.write_text(
        seed.replace("// #define", "#define").replace("const float SNOW_LINE = 20.0", "uniform float SNOW_LINE")
    )
    browser.run("await open({ uniforms: { SNOW_LINE: { value: 100 } } })")
    custom.write_text(seed)
    assert drawn(browser, (0, -9, 30), (0, 0, 0)).min(axis=-1).mean() < 0.5
    browser.run("level.position.y = 110")
    assert drawn(browser, (0, -9, 140), (0, 0, 110)).min(axis=-1).mean() > 0.85
