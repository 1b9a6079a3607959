import re

import numpy as np
import pytest

from tests.native.cases import CASES, export_case
from tests.support import REPO
from tests.support.exports import export_recipe, read_manifest, write_recipe
from tests.support.gl import looking_at, render_export
from tests.web.browser import viewing
from tests.web.pictures import (
    AT,
    CAMERA,
    COUNT_DRAWS,
    COUNT_UPLOADS,
    EYE,
    HIDE_PANEL,
    LETTER_EYE,
    SIZE,
    SUN,
    WITHOUT,
    assert_matches,
    assert_shows_letter,
)
from tests.web.scenes import damaging, hills_recipe

# A page that draws without pause takes every core from the rest of the test.
SLOW_DOWN = """
    const original = requestAnimationFrame;
    window.requestAnimationFrame = (run) => setTimeout(() => original(run), 100);"""


def show(browser, url, eye=EYE, at=AT, more="", first=""):
    browser.open(f"{url}?eye={','.join(map(str, eye))}&at={','.join(map(str, at))}&{more}", SIZE, first)
    assert browser.wait("document.body.dataset.state") != "failed", browser.text("#status")
    browser.run(HIDE_PANEL + SLOW_DOWN)
    picture = browser.screenshot()
    assert not browser.problems
    return picture


def reference(folder, **options):
    return render_export(folder, CAMERA, SIZE, sun=SUN, ambient=0.25, **options)


def switch_to_classic(browser):
    browser.run("document.querySelector('[value=classic]').click()")
    browser.wait("document.body.dataset.state !== 'indexed'")
    picture = browser.screenshot()
    assert not browser.problems
    return picture


def test_the_letter_f_and_its_raised_corner_are_the_right_way_round(browser, exports):
    with viewing(exports / "letter") as url:
        assert_shows_letter(show(browser, url, LETTER_EYE, (0, 0, 0)))


@pytest.mark.parametrize("name", ["budget", "modelled", "south"])
def test_the_picture_matches_the_reference(browser, exports, name):
    with viewing(exports / name) as url:
        assert_matches(show(browser, url), reference(exports / name))


@pytest.mark.parametrize(("name", "eye", "at"), [("cave", (8, -16, 4), (8, 5, 3)), ("roads", (4, -22, 24), (3, 0, 0))])
def test_a_kind_of_surface_is_drawn_with_its_own_shaders(browser, tmp_path, name, eye, at):
    folder = export_case(CASES[name], tmp_path / "exports" / "field", "generic")
    expected = render_export(folder, looking_at(eye, at, aspect=SIZE[0] / SIZE[1]), SIZE, sun=SUN, ambient=0.25)
    with viewing(folder) as url:
        assert_matches(show(browser, url, eye, at), expected, 2)


def test_the_best_target_for_the_device_loads_a_layer_a_frame(browser, exports):
    with viewing(exports / "hills") as url:
        for lacking, target in ("^$", "android"), ("astc", "android-etc2"), ("astc|etc", "raw"):
            picture = show(browser, url, first=WITHOUT % lacking + COUNT_UPLOADS)
            assert browser.run("return [document.forms[0].format.value, uploads]") == [target, [1] * 12]
            assert_matches(picture, reference(exports / "hills", target=target))


@pytest.mark.parametrize("target", ["ios-pvrtc", "desktop"])
def test_a_browser_without_the_format_gets_it_decoded(browser, tmp_path, target):
    """The test of each engine's export decodes ASTC."""
    export_recipe(hills_recipe(tmp_path, 2), tmp_path / "out", targets=[target, "raw"])
    with viewing(tmp_path / "out") as url:
        picture = show(browser, url, more=f"target={target}", first=WITHOUT % "astc|etc|bptc")
        assert "cannot load" in browser.text("#advice")
    # Desktop GL has no PVRTC, so that is held to the uncompressed picture, and to the codec's error.
    exact = target != "ios-pvrtc"
    assert_matches(picture, reference(tmp_path / "out", target=target if exact else "raw"), 1 if exact else 2.5)


def test_a_desktop_takes_bc7_before_raw(browser, tmp_path):
    export_recipe(hills_recipe(tmp_path, 2), tmp_path / "out", targets=["raw", "desktop"])
    with viewing(tmp_path / "out") as url:
        picture = show(browser, url)
        assert browser.run("return document.forms[0].format.value") == "desktop"
    assert_matches(picture, reference(tmp_path / "out", target="desktop"))


def test_the_switch_shows_a_classic_exports_own_maps(browser, exports):
    with viewing(exports / "hills") as url:
        indexed = show(browser, url, more="target=raw")
        classic = switch_to_classic(browser)
    expected = reference(exports / "hills", classic=True)
    assert_matches(classic, expected)
    changed = np.abs(expected - reference(exports / "hills")).max(axis=-1) > 4 / 255
    assert np.abs(classic - expected[..., :3])[changed].mean() < np.abs(indexed - expected[..., :3])[changed].mean() / 2


@pytest.mark.parametrize("name", ["many", "south"])
def test_the_switch_works_without_a_classic_export(browser, exports, name):
    with viewing(exports / name) as url:
        assert_matches(show(browser, url), reference(exports / name))
        assert_matches(switch_to_classic(browser), reference(exports / name))


def test_it_times_frames_and_keeps_names_as_text(browser, tmp_path):
    name = '</title><img src=x onerror="alert(1)">\n$& é'
    export_recipe(write_recipe(tmp_path, [{"name": name}], name=name), tmp_path / "out")
    with viewing(tmp_path / "out") as url:
        show(browser, url)
        assert browser.text("#name") == name
        assert browser.run("return document.images.length") == 0
        assert re.fullmatch(r"[\d.]+ ms a frame", browser.wait("document.getElementById('frame').value"))
        browser.run("document.forms[0].measure.click()")
        browser.wait("!document.forms[0].measure.disabled")
        browser.frames(2)
        assert re.fullmatch(r"Indexed [\d.]+ ms\nClassic [\d.]+ ms\nat 192 x 144 pixels", browser.text("[name=times]"))
        browser.drag((100, 100), (120, 100))
        browser.frames(2)
        assert browser.text("[name=times]") == ""


@pytest.mark.parametrize("engine", ["generic", "unity", "godot"])
def test_each_engines_export_shows_the_same_terrain(browser, exports, tmp_path, engine):
    """The other tests' exports are for three.js. Without ASTC, the arrays also pass through the server's decoder."""
    settings = {"targets": "android", "triangles": 300, "tiles": (2, 1), "id_map": True}
    recipe = hills_recipe(tmp_path, 3)
    for each in {engine, "generic"}:
        export_recipe(recipe, tmp_path / each, engine=each, **settings)
    expected = reference(tmp_path / "generic")
    with viewing(tmp_path / engine) as url:
        assert_matches(show(browser, url, first=WITHOUT % "astc"), expected)
        assert_matches(switch_to_classic(browser), expected)


def test_a_damaged_or_missing_file_is_named(browser, tmp_path):
    folder = tmp_path / "out"
    export_recipe(hills_recipe(tmp_path, 2, []), folder, engine="three", triangles=50, classic=True, id_map=True)
    classic_map = read_manifest(folder)["tiles"][0]["classic"]["weight_maps"][0]
    names = "mesh.glb", "terrain.frag", "report.json", classic_map, "layer_ids.raw", "three/material.js", "terrain.json"
    with viewing(folder) as url:
        for name in names:
            for cause in damaging(folder / name):
                browser.open(url, SIZE)
                assert browser.wait("document.body.dataset.state") == "failed"
                assert re.search(f"{name}:? ({cause})", browser.text("#status"))
        # A classic map is first read when it is chosen.
        show(browser, url)
        for cause in damaging(folder / classic_map):
            assert re.search(f"{classic_map} ({cause})", refusal(browser, "[value=classic]"))
        browser.click("[value=classic]")
        browser.wait("document.body.dataset.state === 'classic'")
        assert browser.text("#status") == ""


def refusal(browser, selector):
    """What the page says when that control fails. It must go on with the indexed shader."""
    browser.click(selector)
    browser.wait("document.forms[0].shader.value === 'indexed' && !document.forms[0].measure.disabled")
    browser.frames(2)
    assert browser.run("return [document.forms[0].shader.value, document.forms[0].times.value]") == ["indexed", ""]
    return browser.text("#status")


def test_from_afar_a_note_names_control_mips_unless_they_ship(browser, exports):
    def is_noted(url, eye):
        show(browser, url, eye)
        return not browser.run("return document.getElementById('sparkle').hidden")

    with viewing(exports / "hills") as url:
        assert [is_noted(url, eye) for eye in (EYE, (0, -300, 300))] == [False, True]
        assert "--control-mips" in browser.text("#sparkle")
    with viewing(exports / "budget") as url:
        assert not is_noted(url, (0, -300, 300))


@pytest.mark.parametrize("size", [(667, 300), (320, 568)])
def test_on_a_phone_a_finger_reaches_everything(browser, exports, size):
    with viewing(exports / "letter") as url:
        browser.open(url, size, touch=True)
        browser.wait("document.body.dataset.state && document.getElementById('frame').value")
        assert not browser.run("return document.querySelector('details').open")
        reached = browser.run("""
            document.querySelector("details").open = true;
            const controls = [...document.querySelectorAll("summary, form label, form button")];
            return controls.filter((each) => each.checkVisibility()).map((control) => {
              control.scrollIntoView({ block: "center" });
              const { x, y, width, height } = control.getBoundingClientRect();
              return height >= 44 && control.contains(document.elementFromPoint(x + width / 2, y + height / 2));
            });""")
        assert reached == [True] * 10
        assert browser.run("return document.querySelector('details').getBoundingClientRect().bottom") <= size[1]
        for part, unfolded in ("#frame", False), ("#frame", True), ("#name", False):
            browser.touch("Start", browser.middle_of(part))
            browser.touch("End")
            browser.wait(f"document.querySelector('details').open === {str(unfolded).lower()}")


def test_the_whole_level_stays_in_view_as_a_phone_turns_and_the_panel_opens(browser, exports):
    with viewing(exports / "letter") as url:
        browser.open(url, (667, 300), touch=True)
        browser.wait("document.body.dataset.state")
        for size, is_open in ((667, 300), True), ((300, 667), True), ((300, 667), False), ((667, 300), False):
            browser.resize(size)
            browser.run(f"const panel = document.querySelector('details'); panel.open = {int(is_open)}")
            browser.frames(2)
            box = browser.run("return document.querySelector('canvas').getBoundingClientRect().toJSON()")
            rows, columns = (slice(round(box[a]), round(box[b])) for a, b in (("top", "bottom"), ("left", "right")))
            red, green, blue = np.moveaxis(browser.screenshot()[rows, columns], -1, 0)
            is_level = np.maximum(red, green) > blue + 0.3
            assert not is_level[[0, -1]].any() and not is_level[:, [0, -1]].any()
            assert max(is_level.any(axis=0).mean(), is_level.any(axis=1).mean()) > 0.65
            assert is_level.size >= size[0] * size[1] * 0.49


def test_it_culls_and_loses_detail_as_a_game_does_and_counts_what_it_draws(browser, tmp_path):
    recipe = hills_recipe(tmp_path, 2, [], 129, size=[900, 900])
    export_recipe(recipe, tmp_path / "out", triangles=12000, tiles=(2, 2), color_map=256)
    manifest = read_manifest(tmp_path / "out")
    meshes = [tile["mesh"] for tile in manifest["tiles"]]
    assert all(len(mesh["chunks"]) == 1 and mesh["lods"] for mesh in meshes)
    full = [mesh["chunks"][0]["triangles"] for mesh in meshes]
    coarsest = sum(mesh["lods"]["chunks"][-1]["triangles"] for mesh in meshes)
    memory = manifest["memory"]["raw"]
    with viewing(tmp_path / "out") as url:
        for eye, at, triangles, calls, far_calls in (
            ((-225, 224, 60), (-225, 225, 0), full[0], 1, 0),
            ((0, -100, 9000), (0, 0, 0), coarsest, 4, 4),
        ):
            show(browser, url, eye, at, first=COUNT_DRAWS)
            assert browser.run("return draws") == {"triangles": triangles, "calls": calls, "far": far_calls}
            size = (memory["own"] + memory["shared"]) / 2**20
            assert browser.text("#cost") == f"{triangles:,} triangles, {calls} draw calls, {size:.1f} MiB"


@pytest.mark.parametrize("name", ["three", "godot", "unity"])
def test_it_shows_what_the_last_release_exported(browser, name):
    folder = REPO / "tests" / "released" / "v2" / name
    manifest = read_manifest(folder)
    low, high = (np.array(manifest["bounds"][end]) for end in ("min", "max"))
    middle = (np.reshape(manifest["placement"], (4, 4)) @ [*(low + high) / 2, 1])[:3]
    with viewing(folder) as url:
        indexed = show(browser, url, middle + np.array([0, -0.1, 0.7]) * (high - low).max(), middle)
        classic = switch_to_classic(browser)
    assert indexed.std(axis=(0, 1)).max() > 0.02
    assert np.abs(indexed - classic).mean() < 0.03
