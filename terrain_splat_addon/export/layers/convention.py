"""Telling whether a normal map's green points up the picture (OpenGL) or down it (DirectX)."""

import re
from pathlib import Path

import numpy as np

from ...pictures.images.color import Floats
from .map_names import parse_name

# A map must agree with one convention this strongly, from 0 to 1, before we say so.
EVIDENCE = 0.2
# Fewer pixels can agree by chance.
_LEAST_PIXELS = 24 * 24
# Before ambientCG shipped NormalGL and NormalDX, its one normal map was DirectX style.
_OLD_AMBIENTCG_NORMAL = re.compile(r"[A-Z][A-Za-z]+\d{3}[A-Z]?_\d+K_Normal")


def named_convention(path: Path) -> str | None:
    return parse_name(path.stem).convention


def likely_convention(path: Path) -> str:
    """Return the convention of a map whose name and pixels give none."""
    return "directx" if _OLD_AMBIENTCG_NORMAL.fullmatch(path.stem) else "opengl"


def apparent_convention(vectors: Floats) -> str | None:
    """Judge by the map alone: the slopes of a real surface have no curl, unless y is flipped."""
    x, y = vectors[:2]
    x_up = x[:-1, :-1] + x[:-1, 1:] - x[1:, :-1] - x[1:, 1:]
    y_right = y[:-1, 1:] + y[1:, 1:] - y[:-1, :-1] - y[1:, :-1]
    energy = float((x_up * x_up + y_right * y_right).sum(dtype=np.float64)) / 2
    agreement = float((x_up * y_right).sum(dtype=np.float64))
    if x_up.size < _LEAST_PIXELS or abs(agreement) <= EVIDENCE * energy:
        return None
    return "opengl" if agreement > 0 else "directx"


def convention_beside(vectors: Floats, of_heights: Floats) -> str | None:
    """Judge by the normals of the layer's height map. That also settles ridges and grids, which never have a curl."""
    across, up = (_correlation(vectors[axis], of_heights[axis]) for axis in (0, 1))
    if vectors[0].size < _LEAST_PIXELS or abs(up) <= EVIDENCE:
        return None
    # Red means the same in both conventions, so where it disagrees the heights are depths.
    return "opengl" if (up > 0) != (across < -EVIDENCE) else "directx"


def _correlation(first: Floats, second: Floats) -> float:
    spread = float(first.std() * second.std())
    return float(((first - first.mean()) * second).mean()) / spread if spread > 1e-6 else 0.0
