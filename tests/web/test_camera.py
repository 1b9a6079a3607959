"""The viewer's cameras, as its address tells of them."""

from urllib.parse import parse_qs

import numpy as np
import pytest

from tests.native.cases import CASES, export_case
from tests.plants import models
from tests.support.exports import export_recipe, write_recipe
from tests.support.gl import looking_at
from tests.web.browser import viewing
from tests.web.pictures import SIZE

MIDDLE = SIZE[0] / 2, SIZE[1] / 2
EYE_HEIGHT = 1.7
SHIFT = 8


def ground_height(x):
    """A valley that runs from south to north, 400 m wide, with a floor of 200 m."""
    return np.maximum(np.abs(x) - 100, 0)


@pytest.fixture(scope="module")
def valley(tmp_path_factory):
    folder = tmp_path_factory.mktemp("valley")
    heights = np.tile(ground_height(np.linspace(-200, 200, 17)), (17, 1))
    stripes = np.tile(np.repeat(np.uint8([40, 230] * 2), 8), (32, 1))
    recipe = write_recipe(folder, [{"albedo": stripes, "tile_size": 1}], heights=heights, size=[400, 400])
    export_recipe(recipe, folder / "out")
    with viewing(folder / "out") as url:
        yield url


def start(browser, url, query="", size=SIZE):
    """Nothing is drawn, since only the camera is judged, and a software GPU compiles slowly."""
    browser.open(f"{url}?{query}", size, "WebGL2RenderingContext.prototype.drawElements = () => {}", touch=True)
    assert browser.wait("document.body.dataset.state") == "indexed"
    browser.run("document.querySelector('details').hidden = true; history.replaceState(null, '', '?')")


def rested(browser):
    """The eye and the point looked at, once the move has ended."""
    query = parse_qs(browser.wait("location.search.slice(1)"))
    browser.run("history.replaceState(null, '', '?')")
    assert not browser.problems
    return [np.array(query[key][0].split(","), float) for key in ("eye", "at")]


def on_screen(point, eye, at):
    x, y, _, w = looking_at(eye, at, aspect=SIZE[0] / SIZE[1]).view_projection @ [*point, 1]
    return (1 + x / w) / 2 * SIZE[0], (1 - y / w) / 2 * SIZE[1]


def test_mouse_and_fingers_turn_pan_and_zoom(browser, valley):
    start(browser, valley, "eye=0,-80,60&at=0,0,0")
    browser.drag((100, 70), (120, 70))
    eye, at = rested(browser)
    assert eye[0] < -10
    assert (eye[2], np.linalg.norm(eye), *at) == pytest.approx((60, 100, 0, 0, 0), abs=0.01)
    browser.drag(MIDDLE, (130, 90), button="right")
    assert on_screen((0, 0, 0), *rested(browser)) == pytest.approx((130, 90), abs=0.1)
    browser.wheel(MIDDLE, 200)
    eye, _ = rested(browser)
    assert eye[2] > 70
    browser.touch("Start", (71, 72), (121, 72))
    browser.touch("Move", (46, 72), (146, 72))
    browser.touch("End")
    assert rested(browser)[0][2] == pytest.approx(eye[2] / 2, rel=0.01)


def test_zooming_reaches_the_ground_under_the_pointer_and_panning_still_moves(browser, valley):
    start(browser, valley)
    browser.click("[name=home]")
    goal = 60, -70, 0
    place = on_screen(goal, *rested(browser))
    for _ in range(5):
        browser.wheel(place, -1400)
    browser.frames(2)
    browser.drag(MIDDLE)
    eye, at = rested(browser)
    assert 0.3 < eye[2] < 1
    # The wheel's place is in whole pixels, each of which covered metres at first.
    assert np.linalg.norm(eye - goal) < 8
    browser.drag((20, 72), (170, 72), button="right")
    assert eye[0] - rested(browser)[0][0] > np.linalg.norm(at - eye) / 2


def test_no_move_and_no_address_puts_the_camera_under_the_ground(browser, valley):
    start(browser, valley, "eye=150,0,-20&at=0,0,0")
    random = np.random.default_rng(1)
    upwards = [((96, 140), (96, 0), button) for button in ("left", "right", "left")]
    anywhere = [(*random.uniform(0, SIZE, (2, 2)).tolist(), button) for button in ("left", "right") * 6]
    for *places, button in [(MIDDLE, "left"), *upwards, *anywhere]:
        browser.drag(*places, button=button)
        eye, _ = rested(browser)
        assert eye[2] > ground_height(np.clip(eye[0], -200, 200)) + 0.3
    browser.click("[name=home]")
    eye, at = rested(browser)
    assert at == pytest.approx((0, 0, 50), abs=0.01)
    assert eye[2] > 300


def test_at_eye_level_keys_the_stick_and_the_wheel_walk_over_the_ground(browser, valley):
    size = 320, 200
    start(browser, valley, "eye=60,0,80&at=130,0,30", size)
    browser.drag((160, 100), clicks=2)
    browser.wait("location.search.includes('walk=true')")
    eye, _ = rested(browser)
    assert eye == pytest.approx((130, 0, 30 + EYE_HEIGHT), abs=0.01)

    def walked():
        nonlocal eye
        before, (eye, _) = eye, rested(browser)
        assert eye[2] == pytest.approx(ground_height(eye[0]) + EYE_HEIGHT, abs=0.01)
        return np.sign((eye - before)[:2].round(2)).tolist()

    for code, direction in ("KeyW", [1, 0]), ("ArrowLeft", [0, 1]):
        browser.hold(code, 4)
        assert walked() == direction
    x, y = browser.middle_of("#stick")
    browser.touch("Start", (x, y + 40))
    browser.frames(4)
    browser.touch("End")
    assert walked() == [-1, 0]
    browser.wheel((100, 100), -300)
    assert walked() == [1, 0]
    browser.drag((100, 100), (140, 100))
    assert walked() == [0, 0]


def test_at_eye_level_only_the_layer_arrays_are_filtered_anisotropically(browser, valley):
    record = """
        window.filtered = new Set();
        const { texParameterf } = WebGL2RenderingContext.prototype;
        WebGL2RenderingContext.prototype.texParameterf = function (kind, name, value) {
          if (value > 1) filtered.add(kind === this.TEXTURE_2D_ARRAY);
          return texParameterf.call(this, kind, name, value);
        };"""
    browser.open(f"{valley}?eye=0,0,2&at=0,10,1&walk=true", SIZE, record)
    browser.wait("document.body.dataset.state")
    browser.run("document.querySelector('details').hidden = document.getElementById('stick').hidden = true")
    sharp = browser.screenshot()
    browser.click("[name=anisotropic]")
    browser.frames(2)
    contrast = [picture[68:80, :, 0].std(axis=1).mean() for picture in (sharp, browser.screenshot())]
    assert contrast[0] > 1.3 * contrast[1]
    assert browser.run("return [...filtered]") == [True]


def test_after_a_click_the_arrows_walk_and_after_tab_they_choose(browser, valley):
    browser.open(f"{valley}?eye=0,0,2&at=0,10,1&walk=true", (520, 510))
    browser.wait("document.body.dataset.state")
    browser.press("[value=classic]")
    browser.wait("location.search.includes('classic')")
    browser.hold("ArrowUp", 3, windowsVirtualKeyCode=38)
    assert rested(browser)[0][1] > 0.05
    assert browser.run("return document.forms[0].shader.value") == "classic"
    for modifiers in 0, SHIFT:
        browser.hold("Tab", windowsVirtualKeyCode=9, modifiers=modifiers)
    browser.hold("ArrowUp", windowsVirtualKeyCode=38)
    assert browser.run("return document.forms[0].shader.value") == "indexed"


def walked_to(browser, url, eye, way, metres):
    """Where a walker ends up. Each notch of the wheel is a stride of 8 m."""
    at = np.add(eye, [*way, 0])
    start(browser, url, f"eye={','.join(map(str, eye))}&at={','.join(map(str, at))}&walk=true", (48, 48))
    browser.run(f"""
        const canvas = document.querySelector("canvas");
        for (let n = 0; n < {metres // 8}; n++) canvas.dispatchEvent(new WheelEvent("wheel", {{ deltaY: -700 }}));""")
    return rested(browser)[0]


def test_one_walks_into_a_cave_and_stops_at_its_walls_and_at_a_cliff(browser, tmp_path):
    """The cliff is 12 m high and stands at y = 0. The cave reaches 12 m into it around x = 8."""
    with viewing(export_case(CASES["cave"], tmp_path / "exports" / "field", "generic")) as url:
        _, y, z = walked_to(browser, url, (8, -10, 2), (0, 1), 32)
        assert 6 < y < 11 and z < 6
        for way in (1, 0.2), (-1, 0.2), (0.5, 1):
            assert walked_to(browser, url, (8, 5, 3), way, 24)[2] < 6
        _, y, z = walked_to(browser, url, (-20, -10, 2), (0, 1), 24)
        assert -3 < y < -1.5 and z < 2.5
        x, y, z = walked_to(browser, url, (-28, -4, 2), (1, 1), 16)
        assert x > -20 and y < -1.5 and z < 2.5


@pytest.fixture(scope="module")
def gorge(tmp_path_factory):
    """A spire stands in the middle of rough ground. East of it lies a flat floor with a lake, a wall and a deck."""
    folder = tmp_path_factory.mktemp("gorge")
    y, x = np.mgrid[100:-100:65j, -100:100:65j]
    heights = np.clip(60 - 3 * np.hypot(x, y), 0, None) + np.where(x < 20, 3 + 3 * np.sin(x / 2) * np.sin(y / 2), 0)
    slab = models.model("slab", [[-1, 0, 1], [1, 0, 1], [1, 0, -1], [-1, 0, -1]], [0, 1, 2, 0, 2, 3])
    wall = np.array([[0, 0, 1], [0, 10, 0], [-10, 0, 0]])
    kinds = [
        models.kind(slab, [(55, -45, 0.3)], axes=np.diag([45, 55, 1]), is_prop=True),
        models.kind(slab, [(90, 85, 0)], axes=wall, is_prop=True, collider=True),
        models.kind(slab, [(85, 60, 0.3)], axes=np.diag([10, 2, 1]), is_prop=True, collider=True),
    ]
    models.export_with(write_recipe(folder, ["#808080"], heights=heights, size=[200, 200]), folder / "out", kinds)
    with viewing(folder / "out") as url:
        yield url


def test_eye_level_finds_dry_even_ground_with_a_view(browser, gorge):
    start(browser, gorge)
    browser.click("[name=walk]")
    eye, at = rested(browser)
    assert eye[0] > 20 and eye[1] > 10 and eye[2] == pytest.approx(EYE_HEIGHT, abs=0.01)
    ahead = eye[:2] + np.linspace(0, 5)[:, None] * (at - eye)[:2]
    assert np.hypot(*ahead.T).min() > 20 and np.abs(ahead).max() < 100


def test_colliders_stop_and_carry_the_walker_and_other_props_do_not(browser, gorge):
    assert walked_to(browser, gorge, (80, 85, 2), (1, 0), 16) == pytest.approx((89.7, 85, EYE_HEIGHT), abs=0.15)
    assert walked_to(browser, gorge, (85, 52, 2), (0, 1), 8) == pytest.approx((85, 60, 0.3 + EYE_HEIGHT), abs=0.02)
    assert walked_to(browser, gorge, (60, 14, 2), (0, -1), 8) == pytest.approx((60, 6, EYE_HEIGHT), abs=0.02)
