"""Drive headless Chromium through its debugging pipe, and run the viewer as a user does."""

import base64
import io
import json
import os
import re
import select
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image

from terrain_splat_addon.views.viewer.server import listening

TIMEOUT = 90
# It names this machine too, but a browser trusts it no more than an address on a LAN.
PLAIN_HOST = "computer.test"
FLAGS = (
    *("--headless", "--no-sandbox", "--remote-debugging-pipe", "--no-first-run", "--disable-dev-shm-usage"),
    *("--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--force-color-profile=srgb"),
    # Nothing but this machine can be reached.
    "--disable-background-networking",
    f"--host-resolver-rules=MAP {PLAIN_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)


class PageError(Exception):
    pass


class Browser:
    """One tab. `problems` collects the page's exceptions and its console's errors and warnings."""

    def __init__(self, profile):
        # Chromium reads commands from descriptor 3 and answers on 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", shutil.which("chromium"), *FLAGS]
        self.process = subprocess.Popen(
            [*command, f"--user-data-dir={profile}"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=0
        )
        self.unread, self.last_id, self.session, self.problems, self.preload = b"", 0, {}, [], None
        self.loads = 0
        tab = self.call("Target.createTarget", url="about:blank")
        self.session = {"sessionId": self.call("Target.attachToTarget", flatten=True, **tab)["sessionId"]}
        for domain in "Page", "Runtime", "Log":
            self.call(f"{domain}.enable")

    def close(self):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()

    def call(self, method, **params):
        self.last_id += 1
        request = {"id": self.last_id, "method": method, "params": params} | self.session
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while (message := self._read()).get("id") != self.last_id:
            pass
        assert "error" not in message, message
        return message["result"]

    def _read(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], TIMEOUT)[0], f"Chromium is silent; {self.problems}"
            data = os.read(self.process.stdout.fileno(), 1 << 20)
            assert data, "Chromium has ended"
            self.unread += data
        text, _, self.unread = self.unread.partition(b"\0")
        message = json.loads(text)
        if message.get("method") == "Page.loadEventFired":
            self.loads += 1
        event = message.get("params", {})
        level = event.get("entry", {}).get("level") or event.get("type")
        if ("exceptionDetails" in event or level in ("error", "warning")) and "GPU stall" not in text.decode():
            self.problems.append(event)
        return message

    def follow(self, selector):
        """Click what loads another page, and wait for that."""
        before = self.loads
        self.click(selector)
        while self.loads == before:
            self._read()

    def open(self, url, size=(256, 192), first="", touch=False):
        """`first` is a script that runs before the page's own."""
        if self.preload:
            self.call("Page.removeScriptToEvaluateOnNewDocument", **self.preload)
        self.preload = self.call("Page.addScriptToEvaluateOnNewDocument", source=first)
        self.resize(size)
        self.call("Emulation.setTouchEmulationEnabled", enabled=touch, maxTouchPoints=2)
        # The last page may still be asking a server that has stopped.
        self.call("Page.navigate", url="about:blank")
        self.wait("location.href === 'about:blank'")
        self.problems.clear()
        self.call("Page.navigate", url=url)
        self.wait("document.readyState === 'complete'")

    def resize(self, size):
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **metrics)

    def run(self, body):
        """The result of an async function with that body."""
        answer = self.call(
            "Runtime.evaluate", expression=f"(async () => {{ {body} }})()", awaitPromise=True, returnByValue=True
        )
        if "exceptionDetails" in answer:
            raise PageError(answer["exceptionDetails"])
        return answer["result"].get("value")

    def wait(self, condition):
        return self.run(f"while (!({condition})) await new Promise((go) => setTimeout(go, 20)); return {condition};")

    def text(self, selector):
        return self.run(f"return document.querySelector({json.dumps(selector)}).textContent")

    def middle_of(self, selector):
        box = self.run(f"return document.querySelector({json.dumps(selector)}).getBoundingClientRect().toJSON()")
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def click(self, selector):
        self.run(f"document.querySelector({json.dumps(selector)}).click()")

    def drag(self, *places, button="left", clicks=1):
        """Press at the first place and let go at the last."""
        moves = [("mouseMoved", place) for place in places[1:]]
        for kind, (x, y) in ("mousePressed", places[0]), *moves, ("mouseReleased", places[-1]):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button=button, clickCount=clicks)

    def press(self, selector):
        """Click with the mouse, which also gives the control the focus."""
        self.run(f"document.querySelector({json.dumps(selector)}).scrollIntoView({{ block: 'center' }})")
        self.drag(self.middle_of(selector))

    def hold(self, code, frames=0, **event):
        self.call("Input.dispatchKeyEvent", type="rawKeyDown", code=code, key=code, **event)
        self.frames(frames)
        self.call("Input.dispatchKeyEvent", type="keyUp", code=code, key=code)

    def wheel(self, place, pixels):
        self.call("Input.dispatchMouseEvent", type="mouseWheel", x=place[0], y=place[1], deltaX=0, deltaY=pixels)

    def touch(self, kind, *places):
        points = [{"x": x, "y": y, "id": number} for number, (x, y) in enumerate(places)]
        self.call("Input.dispatchTouchEvent", type=f"touch{kind}", touchPoints=points)

    def frames(self, count):
        self.run(f"for (let n = 0; n < {count}; n++) await new Promise(requestAnimationFrame)")

    def screenshot(self):
        """sRGB floats [row, column, 3]."""
        png = base64.b64decode(self.call("Page.captureScreenshot")["data"])
        return np.asarray(Image.open(io.BytesIO(png)).convert("RGB")) / 255


@contextmanager
def viewing(folder, host="127.0.0.1"):
    """The address of the viewer's server, which runs in this process, as that starts far sooner than another."""
    with listening(Path(folder), "127.0.0.1", 0) as server:
        server.host = host
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://{host}:{server.server_address[1]}/"
        finally:
            server.shutdown()


@contextmanager
def viewer_process(folder, port=0):
    """The process of `terrain-splat view`, and its address. It must end quietly on Ctrl+C."""
    command = [sys.executable, "-m", "terrain_splat_addon", "view", folder, "--port", str(port)]
    # A shell starts background jobs with Ctrl+C ignored, and children inherit that.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    signal.signal(signal.SIGINT, before)
    try:
        line = process.stdout.readline()
        address = re.search(r"http://127\.0\.0\.1:\d+/", line)
        assert address, line
        yield process, address[0]
    finally:
        process.send_signal(signal.SIGINT)
        rest = process.communicate(timeout=TIMEOUT)[0]
    assert (process.returncode, rest) == (0, "")
