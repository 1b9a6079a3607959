"""Screenshots from the Godot at $GODOT, under the Mobile renderer."""

import json
import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from PIL import Image


class Shot(NamedTuple):
    # These two are in Blender's axes.
    eye: tuple[float, float, float]
    target: tuple[float, float, float]
    size: tuple[int, int] = 640, 400
    # In degrees, from top to bottom.
    fov: float = 45
    scene: str = "res://main.tscn"


def shoot(project: Path, shots: Mapping[str, Shot]) -> dict[str, Image.Image]:
    """The project must be a temporary folder, since the Godot that tools/debian_godot.sh installs sees no other."""
    files = {label: project / f"shot{number}.png" for number, label in enumerate(shots)}
    job = [shot._asdict() | {"file": str(files[label])} for label, shot in shots.items()]
    script = shutil.copy(Path(__file__).with_name("godot_shot.gd"), project)
    options = "--path", project, "--rendering-method", "mobile", "--audio-driver", "Dummy", "--resolution", "64x64"
    subprocess.run([os.environ["GODOT"], *options, "--script", script, "--", json.dumps(job)], check=True, timeout=1800)
    return {label: Image.open(file).convert("RGB") for label, file in files.items()}
