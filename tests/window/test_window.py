"""Each scenario is played in one real Blender window, with simulated events."""

import os
import re
import shutil
import time
from pathlib import Path

import pytest

from tests.support import require
from tests.window.session import blender_window

HERE = Path(__file__).parent
SOURCE = "".join(
    (HERE / name).read_text() for name in ("scenarios.py", "sidebar.py", "brushes.py", "levels.py", "panels.py")
)
SCENARIOS = re.findall(r"^def ([a-z]\w+)\(user, folder\)", SOURCE, re.MULTILINE)


@pytest.fixture(scope="module")
def window(tmp_path_factory):
    require(os.environ.get("BLENDER_EXECUTABLE") and shutil.which("Xvfb"), "$BLENDER_EXECUTABLE and Xvfb")
    folder = tmp_path_factory.mktemp("window")
    with blender_window(HERE / "driver.py", folder) as (blender, _):
        yield blender, folder


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_scenario(window, scenario):
    blender, folder = window
    log, outcome = folder / "log", folder / scenario / "outcome"
    logged, deadline = len(log.read_text()), time.monotonic() + 240
    (folder / f"{scenario}.request").touch()
    while not outcome.exists():
        assert blender.poll() is None and time.monotonic() < deadline, log.read_text()
        time.sleep(0.05)
    # Blender prints the errors of panels, timers and operators, and carries on.
    printed = log.read_text()[logged:]
    if (failure := outcome.read_text()) or re.search(r"Traceback|rna_ui|not found", printed):
        pytest.fail(failure + printed, pytrace=False)
