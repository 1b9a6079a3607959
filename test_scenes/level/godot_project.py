"""A Godot project for the level. Its export goes into the project's folder `canyon`."""

import math
from pathlib import Path
from string import Template

from .daylight import EYE, TARGET


def write_project(folder: Path) -> None:
    """The character starts where the level's camera stands."""
    x, y, z = EYE
    start = {"start": f"{x:.2f}, {z:.2f}, {-y:.2f}", "heading": f"{math.atan2(x - TARGET[0], TARGET[1] - y):.3f}"}
    folder.mkdir(parents=True, exist_ok=True)
    for file in Path(__file__).with_name("godot").iterdir():
        (folder / file.name).write_text(Template(file.read_text()).safe_substitute(start))
