"""How a picture holds its normals, and whether it holds any."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...errors import TerrainError
from ...pictures.images.color import Floats, has_alpha, is_grey, linear_to_srgb, srgb_to_linear, to_unit
from .normals import unit_vectors

# Ground that tiles is level on average, so its mean x and y are near zero. This is a lean of 17 degrees.
MAX_MEAN_TILT = 0.3
# Shrinking a map of fine detail shortens its vectors.
USUAL_LENGTHS = (0.55, 1.25)
# The channels of a colour picture rise and fall together, and those of a normal map do not.
COLOR_CORRELATION = 0.8

# "signed" is floats from -1 to 1. The last two undo a colour conversion that the map should never have had.
Curve = Literal["plain", "signed", "from_srgb", "to_srgb"]


class Storage(NamedTuple):
    has_z: bool
    # BC3 normal maps ("DXT5nm") have it there, since alpha is compressed on its own.
    x_in_alpha: bool = False
    curve: Curve = "plain"

    def vectors(self, pixels: NDArray) -> Floats:
        if self.x_in_alpha:
            pixels = pixels[..., [3, 1, 2]]
        return unit_vectors(_decoded(pixels[..., :3], self.curve), has_z=self.has_z)


def storage_of(pixels: NDArray) -> Storage:
    """Judge from a sample of the pixels, and refuse a picture that is no tangent-space normal map."""
    if is_grey(pixels):
        raise TerrainError("a grey picture is not a normal map; is it the layer's height?")
    # An odd step does not fall in time with blocks or checkers.
    step = min(pixels.shape[:2]) // 128 * 2 + 1
    sample = pixels[::step, ::step].reshape(-1, pixels.shape[-1])
    signed = sample.dtype.kind == "f" and np.mean(sample[:, :2] < -0.01) > 0.05
    curve: Curve = "signed" if signed else "plain"
    values = _decoded(sample, curve).T * 2 - 1
    x, y, z = values[:3]
    if has_alpha(pixels) and abs(x.mean()) > 0.9 and _lean(values[3], y) < MAX_MEAN_TILT:
        return Storage(has_z=False, x_in_alpha=True, curve=curve)
    if _lean(x, y) < MAX_MEAN_TILT:
        has_z = bool(z.mean() > 0.2 and USUAL_LENGTHS[0] < np.median(_lengths(values)) < USUAL_LENGTHS[1])
        # Without z, blue is one value, as in BC5, or another map.
        if has_z or not (_move_together(x, y) and _move_together(y, z)):
            return Storage(has_z and z.mean() < 1, curve=curve)
    elif storage := _leaning_storage(sample, curve):
        return storage
    raise TerrainError(
        "this is not a tangent-space normal map; is it a colour picture, or in object space? "
        "Leave the normal map out to take normals from the layer's height map"
    )


def _leaning_storage(sample: NDArray, curve: Curve) -> Storage | None:
    """A map that leans to one side was either converted like a colour, or truly slopes."""
    mistakes: tuple[Curve, ...] = "from_srgb", "to_srgb"
    for undoing in mistakes:
        values = _decoded(sample, undoing).T * 2 - 1
        if _lean(values[0], values[1]) < MAX_MEAN_TILT / 3 and _are_unit_normals(values):
            return Storage(has_z=True, curve=undoing)
    values = _decoded(sample, curve).T * 2 - 1
    if _are_unit_normals(values):
        return Storage(has_z=True, curve=curve)
    if abs(values[2].mean()) == 1 and _lean(values[0], values[1]) < 1:
        return Storage(has_z=False, curve=curve)
    return None


def _decoded(pixels: NDArray, curve: Curve) -> Floats:
    unit = to_unit(pixels / 2 + 0.5 if curve == "signed" else pixels)
    if curve == "from_srgb":
        return srgb_to_linear(unit)
    return linear_to_srgb(unit) if curve == "to_srgb" else unit


def _lean(x: Floats, y: Floats) -> float:
    return float(np.hypot(x.mean(), y.mean()))


def _lengths(values: Floats) -> Floats:
    return np.linalg.norm(values[:3], axis=0)


def _are_unit_normals(values: Floats) -> bool:
    colored = _move_together(values[0], values[1]) and _move_together(values[1], values[2])
    return bool(values[2].mean() > 0.2 and np.median(np.abs(_lengths(values) - 1)) < 0.12 and not colored)


def _move_together(first: Floats, second: Floats) -> bool:
    return bool(min(first.std(), second.std()) > 0.01 and np.corrcoef(first, second)[0, 1] > COLOR_CORRELATION)
