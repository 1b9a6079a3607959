"""How strongly one dab touches each texel."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import smoothstep
from ...pictures.images.read import read_image
from ...pictures.images.resample import mip_chain, resize
from ..ground.surface import Floats, Surface, bilinear, slope_degrees
from ..rules.masks import mask_of
from ..rules.ranges import within_heights, within_slopes
from ..weights.grid import Window
from .settings import Brush
from .shapes import shape_mask

_LARGEST_STAMP = 1024
_RING_POINTS, _RING_STEPS = 65, 12
# A hard edge fades over this many texels, so that it filters to a line with no steps in it.
_HARD_EDGE = 2
# Each takes 1 at the centre and 0 from the rim on.
_FALLOFFS = {
    "smooth": smoothstep,
    "sphere": lambda inside: np.sqrt(inside * (2 - inside)),
    "linear": lambda inside: inside,
    "sharp": lambda inside: inside * inside,
    "constant": lambda inside: (inside > 1e-4).astype(np.float32),
}


class Dab(NamedTuple):
    # The centre is in object space, the radius in metres, and the turn in radians.
    centre: NDArray[np.float64]
    radius: float
    turn: float = 0.0
    # This is the world normal of the plane that a stamp lies in; by default the object's XY plane.
    normal: NDArray[np.float64] | None = None


class Stamp:
    """A stamp is a picture with its mips, so that a small dab averages it and does not pick stray pixels."""

    def __init__(self, brush: Brush) -> None:
        mask = mask_of(read_image(brush.stamp)) if brush.stamp else shape_mask(brush.shape)
        side = min(max(*mask.shape, 2), _LARGEST_STAMP)
        self.half_extent = np.array(mask.shape) / max(mask.shape)
        self.mips = mip_chain(np.clip(resize(mask, (side, side), wrap=False), 0, 1))[:-1]

    def sample(self, right: Floats, up: Floats, texels_across: float) -> Floats:
        """Read the picture at points where the picture's longer side runs from -1 to 1."""
        mip = next((mip for mip in self.mips if len(mip) <= 1.5 * texels_across), self.mips[-1])
        down, right = -up / self.half_extent[0], right / self.half_extent[1]
        rows, columns = ((axis + 1) * (len(mip) / 2) - 0.5 for axis in (down, right))
        return np.where(np.maximum(abs(down), abs(right)) <= 1, bilinear(mip, rows, columns), 0).astype(np.float32)


def footprint(surface: Surface, brush: Brush, dab: Dab) -> Window:
    """Return the texels that the dab can touch."""
    reach = dab.radius if brush.is_round else dab.radius * math.sqrt(2)
    if brush.falloff == "hard":
        reach += _HARD_EDGE / 2 * max(surface.texel_size)
    # A world sphere spans this much of each object axis.
    extent = reach * np.linalg.norm(surface.inverse[:2, :3], axis=1)
    top, left = surface.texel_at(dab.centre[0] - extent[0], dab.centre[1] + extent[1])
    bottom, right = surface.texel_at(dab.centre[0] + extent[0], dab.centre[1] - extent[1])
    window = Window(math.ceil(top), math.ceil(left), math.floor(bottom) + 1, math.floor(right) + 1)
    return window.intersection(surface.window)


def dab_mask(surface: Surface, brush: Brush, dab: Dab, stamp: Stamp | None, window: Window) -> Floats:
    """Return the dab's strength of 0..1 at each texel of the window. A stamp takes the place of the falloff."""
    x, y = surface.axes(window)
    x, y = (x - dab.centre[0]).astype(np.float32), (y - dab.centre[1]).astype(np.float32)[:, None]
    z = surface.heights[window.slices] - np.float32(dab.centre[2]) if brush.follow_surface else np.float32(0)
    to_radii = surface.matrix[:3, :3] / dab.radius
    if stamp is None:
        squared = sum((row[0] * x + row[1] * y + row[2] * z) ** 2 for row in to_radii.astype(np.float32))
        radii = np.sqrt(squared)
        texels = dab.radius / max(surface.texel_size)
        if brush.follow_surface and brush.falloff == "hard" and min(radii.shape) > 1:
            # On a cliff one texel spans much of the dab, and the edge must still fade over two to lie where it should.
            texels = np.minimum(texels, 1 / np.maximum(np.hypot(*np.gradient(radii)), 1e-6))
        return faded(brush, radii, texels)
    normal = surface.up if dab.normal is None else dab.normal
    right, up = (row[0] * x + row[1] * y + row[2] * z for row in tangents(normal, dab.turn) @ to_radii)
    return stamp.sample(right, up, 2 * dab.radius / max(surface.texel_size))


def faded(brush: Brush, radii: Floats, texels: float | Floats) -> Floats:
    """Return a round dab's strength at so many radii from its centre. Its radius spans `texels`."""
    if brush.falloff == "hard":
        return np.clip(0.5 + (1 - radii) * np.float32(texels) / _HARD_EDGE, 0, 1)
    return _FALLOFFS[brush.falloff](np.maximum(1 - radii, 0))


def tangents(normal: NDArray[np.float64], turn: float = 0.0) -> NDArray[np.float64]:
    """Return a stamp's right and up in the plane of a world normal. Unturned on level ground they are +X and +Y."""
    across = np.cross((0, 1, 0), normal) if abs(normal[1]) < 0.999 else np.array([1.0, 0, 0])
    across /= np.linalg.norm(across)
    cos, sin = math.cos(turn), math.sin(turn)
    return np.array([[cos, sin], [-sin, cos]]) @ np.array([across, np.cross(normal, across)])


def limits_mask(surface: Surface, brush: Brush, window: Window) -> Floats:
    """Return a factor of 0..1 at each texel of the window, by the brush's limits on height and slope."""
    mask = np.ones(window.shape, np.float32)
    if brush.height.enabled:
        mask *= within_heights(surface.world_axis(2, window), brush.height)
    if brush.slope.enabled:
        mask *= within_slopes(slope_degrees(surface.world_normals(window)), brush.slope)
    return mask


def flat_ring(
    surface: Surface, centre: NDArray[np.float64], radius: float, normal: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Return a circle [point, axis] in object space, in the plane of a world normal."""
    angles = np.linspace(0, math.tau, _RING_POINTS)
    return (
        centre
        + np.stack([np.cos(angles), np.sin(angles)], axis=1) @ tangents(normal) @ surface.inverse[:3, :3].T * radius
    )


def ring(surface: Surface, centre: NDArray[np.float64], radius: float, *, follow_surface: bool) -> NDArray[np.float64]:
    """Return a closed line [point, axis] in object space along the ground where a dab ends, anticlockwise from +X."""
    angles = np.linspace(0, math.tau, _RING_POINTS)
    outward = np.stack([np.cos(angles), np.sin(angles)], axis=1) @ tangents(surface.up) @ surface.inverse[:3, :3].T
    points = centre + outward[:, None] * np.linspace(0, radius, _RING_STEPS)[:, None]
    points[..., 2] = surface.height_at(points[..., 0], points[..., 1])
    if not follow_surface:
        return points[:, -1]
    distances = np.linalg.norm((points - centre) @ surface.matrix[:3, :3].T, axis=-1)
    distances[:, -1] = np.maximum(distances[:, -1], radius)
    spokes = np.arange(_RING_POINTS)
    outer = np.maximum((distances >= radius).argmax(axis=1), 1)
    near = distances[spokes, outer - 1]
    far = distances[spokes, outer]
    share = ((radius - near) / np.maximum(far - near, 1e-12))[:, None]
    return points[spokes, outer - 1] * (1 - share) + points[spokes, outer] * share
