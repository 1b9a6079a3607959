"""The viewer's page while its server stops, hangs or gets a new export, and on plain http as a phone has it."""

import re
import signal
from urllib.parse import urlsplit

import numpy as np

from tests.support.exports import export_recipe, write_recipe
from tests.web.browser import PLAIN_HOST, viewer_process, viewing
from tests.web.scenes import hills_recipe
from tests.web.test_viewer import refusal, show

STATUS = "document.getElementById('status').textContent"
# The page's pauses pass ten times as fast.
HURRY = """
    for (const name of ["setTimeout", "setInterval"]) {
      const original = window[name];
      window[name] = (run, delay) => original(run, delay > 100 ? delay / 10 : delay);
    }"""
# Frames do not wait for the display.
UNCAPPED = """
    const { port1, port2 } = new MessageChannel(), waiting = [];
    port1.onmessage = () => waiting.shift()(performance.now());
    const original = requestAnimationFrame;
    window.requestAnimationFrame = (run) =>
      document.forms[0].tour.disabled ? (waiting.push(run), port2.postMessage(0)) : original(run);"""


def still_draws(browser):
    before = browser.screenshot()
    browser.click("[name=lit]")
    browser.frames(2)
    return np.abs(browser.screenshot() - before).mean() > 0.01


def test_without_the_server_the_page_stays_and_its_warning_clears_by_itself(browser, exports):
    with viewing(exports / "hills") as url:
        show(browser, url, first=HURRY)
        browser.run("window.isSamePage = true")
    for control in "[value=classic]", "[name=measure]", "[name=tour]":
        assert "server does not answer" in refusal(browser, control)
    browser.click("#reload")
    browser.hold("F5", windowsVirtualKeyCode=116)
    browser.run("const { format } = document.forms[0]; format.value = 'raw'; format.onchange()")
    assert still_draws(browser)
    with viewer_process(exports / "hills", port=urlsplit(url).port):
        browser.wait(f"!{STATUS}")
        browser.click("[value=classic]")
        browser.wait("document.body.dataset.state === 'classic'")
        assert browser.run("return [window.isSamePage, document.forms[0].format.value]") == [True, "android"]


def test_while_the_server_hangs_it_draws_on_and_says_that_it_waits(browser, exports):
    with viewer_process(exports / "hills") as (process, url):
        show(browser, url, first=HURRY)
        process.send_signal(signal.SIGSTOP)
        try:
            browser.click("[value=classic]")
            browser.click("[name=measure]")
            browser.wait(f"{STATUS}.startsWith('Waiting for the viewer')")
            assert still_draws(browser)
        finally:
            process.send_signal(signal.SIGCONT)
        browser.wait(f"document.body.dataset.state === 'classic' && !{STATUS}")


def test_a_new_export_is_noticed_untouched_and_never_mixed_with_the_old(browser, tmp_path):
    export_recipe(hills_recipe(tmp_path / "old", 2, []), tmp_path / "out")
    with viewing(tmp_path / "out") as url:
        before = show(browser, url, first=HURRY)
        export_recipe(hills_recipe(tmp_path / "new", 5, [], name="new"), tmp_path / "out")
        browser.wait(f"{STATUS}.startsWith('The export changed') && !document.getElementById('reload').hidden")
        refusal(browser, "[value=classic]")
        assert (browser.screenshot() == before).all()
        browser.follow("#reload")
        assert browser.wait("document.body.dataset.state") == "indexed"
        assert browser.text("#name") == "new"


def test_on_plain_http_a_fixed_walk_gives_one_line_to_copy(browser, tmp_path):
    """Half of the terrain is a hole, in which no leg of the walk can start."""
    holes = np.repeat(np.uint8([[0] * 8 + [255] * 9]), 17, axis=0)
    export_recipe(write_recipe(tmp_path, ["#808080"], heights=np.zeros((17, 17)), holes=holes), tmp_path / "out")
    with viewing(tmp_path / "out", PLAIN_HOST) as url:
        browser.open(url, (64, 96), UNCAPPED, touch=True)
        assert browser.wait("document.body.dataset.state") == "indexed"
        assert browser.run("return [isSecureContext, 'clipboard' in navigator]") == [False, False]
        browser.click("[name=tour]")
        browser.wait(f"{STATUS}.startsWith('Walking, part 1 of 2')")
        browser.hold("Escape")
        browser.wait(f"{STATUS}.includes('interrupted') && !document.forms[0].tour.disabled")
        browser.click("[name=tour]")
        line = browser.wait("document.forms[0].result.value")
    time = r"\d+\.\d ms"
    figures = rf"{time} a frame, 95% within {time} \| uncapped: indexed {time}, classic {time}"
    costs = r"at most [1-9]\d* triangles in [1-9]\d* draw calls \| [\d.]+ MiB \| 64 x 96 pixels \| raw"
    assert re.fullmatch(
        rf"Terrain Splat walk of export \w{{8}} \| {figures} \| {costs} \| .*SwiftShader.*Chrome.*", line
    )
    browser.resize((320, 480))
    browser.press("[name=copy]")
    assert browser.text("[name=copy]") == "Copied"
    browser.run("document.body.appendChild(window.pasted = document.createElement('input')).focus()")
    browser.hold("KeyV", commands=["paste"])
    assert browser.run("return pasted.value") == line
