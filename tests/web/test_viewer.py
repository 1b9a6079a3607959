import re
from urllib.parse import parse_qs

import numpy as np
import pytest

from tests.support.exports import export_recipe, write_recipe
from tests.support.gl import render_export
from tests.web.browser import viewing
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
from tests.web.scenes import hills_recipe


def show(browser, url, eye=EYE, at=AT, more="", first=""):
    browser.open(f"{url}?eye={','.join(map(str, eye))}&at={','.join(map(str, at))}&{more}", SIZE, first)
    assert browser.wait("document.body.dataset.state") != "failed", browser.text("#status")
    browser.run("document.querySelector('details').hidden = true")
    picture = browser.screenshot()
    assert not browser.problems
    return picture


def reference(folder, **options):
    def with_ambient(source):
        return source.replace("albedo * ts_ambient", "albedo * 0.25")

    return render_export(folder, CAMERA, SIZE, sun=SUN, edit=with_ambient, **options)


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


def test_the_best_target_for_the_device_loads_a_layer_a_frame(browser, exports):
    with viewing(exports / "hills") as url:
        for lacking, target in ("^$", "android"), ("astc", "android-etc2"), ("astc|etc", "raw"):
            picture = show(browser, url, first=WITHOUT % lacking + COUNT_UPLOADS)
            assert browser.run("return [document.forms[0].format.value, uploads]") == [target, [1] * 12]
            assert_matches(picture, reference(exports / "hills", target=target))


@pytest.mark.parametrize("target", ["android", "ios-pvrtc"])
def test_a_browser_without_the_format_gets_it_decoded(browser, tmp_path, target):
    export_recipe(hills_recipe(tmp_path, 2), tmp_path / "out", targets=[target, "raw"])
    with viewing(tmp_path / "out") as url:
        picture = show(browser, url, more=f"target={target}", first=WITHOUT % "astc|etc")
        assert "cannot load" in browser.text("#advice")
    # Desktop GL has no PVRTC, so that is held to the uncompressed picture, and to the codec's error.
    exact = target == "android"
    assert_matches(picture, reference(tmp_path / "out", target=target if exact else "raw"), 1 if exact else 2.5)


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
        assert re.fullmatch(r"Indexed [\d.]+ ms\nClassic [\d.]+ ms\nat 192 x 144 pixels", browser.text("[name=times]"))


def test_mouse_and_fingers_move_the_camera(browser, exports):
    def after(*events):
        before = browser.run("return location.search")
        for method, params in events:
            browser.call(f"Input.dispatch{method}Event", **params)
        browser.wait(f"location.search !== {before!r}")
        query = parse_qs(browser.run("return location.search.slice(1)"))
        eye, at = (np.array(query[key][0].split(","), float) for key in ("eye", "at"))
        return eye, at, np.linalg.norm(eye - at)

    def drag(button):
        steps = ("mousePressed", 100), ("mouseMoved", 120), ("mouseReleased", 120)
        return [("Mouse", {"type": kind, "x": x, "y": 70, "button": button}) for kind, x in steps]

    def fingers(kind, *places):
        return "Touch", {"type": kind, "touchPoints": [{"x": x, "y": 70, "id": n} for n, x in enumerate(places)]}

    with viewing(exports / "letter") as url:
        show(browser, url, (0, -80, 60), (0, 0, 0))
        eye, at, distance = after(*drag("left"))
        assert eye[0] < -10
        assert (eye[2], distance, *at) == pytest.approx((60, 100, 0, 0, 0), abs=0.01)
        _, at, distance = after(*drag("right"))
        assert at[0] < -5
        assert distance == pytest.approx(100, abs=0.01)
        *_, distance = after(("Mouse", {"type": "mouseWheel", "x": 90, "y": 70, "deltaX": 0, "deltaY": 200}))
        assert distance > 110
        browser.call("Emulation.setTouchEmulationEnabled", enabled=True, maxTouchPoints=2)
        *_, pinched = after(fingers("touchStart", 70, 120), fingers("touchMove", 45, 145), fingers("touchEnd"))
        assert pinched == pytest.approx(distance / 2, rel=0.01)
        browser.call("Emulation.setTouchEmulationEnabled", enabled=False)
