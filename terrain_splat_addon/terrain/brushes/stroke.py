"""A stroke: dabs spaced along a path."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...errors import TerrainError
from ..ground.ray import point_under
from ..ground.surface import Floats, Surface
from ..level.place import HERE, GridPosition
from ..weights.grid import BLOCK, BlockKey, Window
from .canvas import Canvas, LayerCanvas
from .dab import Dab, Stamp, dab_mask, footprint, limits_mask, tangents
from .effects import Smooth
from .level_canvases import LevelCanvases
from .settings import Brush

Point = NDArray[np.float64]
Changes = Iterator[tuple[Canvas, Window]]

# A huge dab is worked in parts of this many texels a side, which bounds its memory.
_PART = 4 * BLOCK
_MOST_PULLS = 64
# A dab may touch a terrain this many texels beyond its rim, which is more than a hard edge fades over.
_SLACK = 2


def smoothing(surface: Surface, brush: Brush) -> Smooth:
    """A larger brush smooths over a wider span."""
    return Smooth(int(np.clip(brush.radius / max(surface.texel_size) / 8, 1, 8)))


def fill(canvases: LevelCanvases, step: GridPosition, brush: Brush, mask: Floats | None = None) -> None:
    """Work on one terrain's whole canvas, within the brush's limits and a mask of its texels."""
    canvas = canvases.at(step)
    surface = canvas.surface
    if isinstance(canvas, LayerCanvas) and canvas.caves and mask is None:
        canvas.caves.fill(brush)
    for part in _parts(surface.window):
        amount = limits_mask(surface, brush, part) * np.float32(brush.strength)
        canvases.apply(step, part, amount if mask is None else amount * mask[part.slices])


class Stroke:
    """Points are in the object space of the terrain at HERE. Each method yields what it changes, as it is iterated."""

    def __init__(self, canvases: LevelCanvases, brush: Brush) -> None:
        self.surface = canvases.surface
        self.brush = brush
        # While this is set, the points are exact in all three axes and may lie in a cave. It tells which do.
        self.is_hidden: Callable[[Point], bool] | None = None
        self._canvases = canvases
        self._texel_size = canvases.at(HERE).surface.texel_size
        self._stamp = None if brush.is_round else Stamp(brush)
        self._random = np.random.default_rng(brush.seed)
        self._last: tuple[Point, float] | None = None
        # Where the hand is, while the stabiliser keeps the brush behind it.
        self._ahead: tuple[Point, float] | None = None
        self._since_dab = 0.0
        # This is how far the stroke has moved each texel, unless its dabs build up.
        self._reached: dict[tuple[Canvas, BlockKey], Floats] = {}

    def lift(self) -> None:
        """Leave a gap: the next point is not joined to the last."""
        self._last = self._ahead = None

    def finish(self) -> Changes:
        """Let a stabilised brush catch up, so that the stroke ends where the hand did."""
        if self._ahead:
            yield from self._brush_to(*self._ahead, end_on_dab=True)
        self.lift()

    def move_to(self, point: Point, pressure: float = 1.0, *, end_on_dab: bool = False) -> Changes:
        """Dab along the way from the last point."""
        string = self.brush.stabilizer * self.brush.radius
        if not string or self._last is None:
            yield from self._brush_to(point, pressure, end_on_dab)
            return
        start = (self._ahead or self._last)[0]
        self._ahead = point, pressure
        # The string is pulled in short steps, so that the brush rounds a corner alike however far apart the points are.
        pulls = min(math.ceil(4 * self._metres(point - start) / string), _MOST_PULLS)
        for hand in np.linspace(start, point, pulls + 1)[1:]:
            behind = self._last[0] - hand
            if (distance := self._metres(behind)) > string:
                yield from self._brush_to(hand + behind * (string / distance), pressure, end_on_dab=False)

    def _metres(self, way: Point) -> float:
        """Return the length of an object-space vector in metres, as seen from above unless the points are exact."""
        axes = 3 if self.is_hidden else 2
        return float(np.linalg.norm(self.surface.matrix[:3, :axes] @ way[:axes]))

    def _brush_to(self, point: Point, pressure: float, end_on_dab: bool) -> Changes:
        last = self._last
        self._last = (point, pressure)
        if last is not None:
            yield from self._dab_along(*last, point, pressure, end_on_dab)
        if last is None or end_on_dab:
            self._since_dab = 0.0
            yield from self._dab(point, pressure)

    def _dab_along(self, start: Point, pressure: float, end: Point, end_pressure: float, end_on_dab: bool) -> Changes:
        surface, brush = self.surface, self.brush
        way = end - start if brush.follow_surface or self.is_hidden else (end - start) * (1, 1, 0)
        length = float(np.linalg.norm(surface.matrix[:3, :3] @ way))
        step = max(2 * self._radius((pressure + end_pressure) / 2) * brush.spacing, min(self._texel_size) / 2)
        first = max(step - self._since_dab, 1e-9)
        count = max(math.floor((length - (step / 2 if end_on_dab else 0) - first) / step) + 1, 0)
        self._since_dab = length - first - (count - 1) * step if count else self._since_dab + length
        if not count:
            return
        # Only the part of the way that is near the level is walked, however long the rest is.
        span = surface.span_within(surface.bounds, start, way / length, brush.radius * (1.5 + brush.scatter) + step)
        enter, leave = (np.clip(span, -step, length + step) - first) / step
        for index in range(max(math.ceil(enter), 0), min(math.floor(leave) + 1, count)):
            share = (first + index * step) / length
            yield from self._dab(start + (end - start) * share, pressure + (end_pressure - pressure) * share)

    def _steps_reached(self, centre: Point, radius: float) -> list[GridPosition]:
        reach = (radius if self.brush.is_round else radius * math.sqrt(2)) + _SLACK * max(self._texel_size)
        # A sheared terrain's axes are longer than they look.
        reach *= max(np.linalg.norm(self.surface.inverse[:2, :3], axis=1) * self.surface.scale[:2])
        return self.surface.steps_within(centre, reach)

    def _radius(self, pressure: float) -> float:
        # A dab smaller than a texel could fall between them.
        radius = self.brush.radius * (pressure if self.brush.pressure_radius else 1)
        return max(radius, *self._texel_size)

    def _dab(self, centre: Point, pressure: float) -> Changes:
        surface = self.surface
        brush = replace(self.brush, follow_surface=True) if self.is_hidden else self.brush
        is_hidden = self.is_hidden and self.is_hidden(centre)
        radius = self._radius(pressure)
        turn, bearing, distance = self._random.random(3)
        if brush.scatter:
            stray = tangents(surface.up, 2 * math.pi * bearing)[0] * (math.sqrt(distance) * brush.scatter * radius)
            centre = centre + surface.inverse[:3, :3] @ stray
        if brush.follow_surface and not self.is_hidden:
            centre = surface.settled(centre)
        turn = math.radians(brush.rotation + (turn - 0.5) * brush.random_rotation)
        strength = np.float32(brush.strength * (pressure if brush.pressure_strength else 1))
        normal = surface.normal_at(centre) if brush.follow_surface and not brush.is_round else None
        self._canvases.start_dab()
        for step in self._steps_reached(centre, radius):
            canvas = self._canvases.at(step)
            ground = canvas.surface
            dab = Dab(centre - surface.shifts[step], radius, turn, normal)
            if is_hidden:
                if isinstance(canvas, LayerCanvas) and canvas.caves:
                    # The ground's texels set no least size for a cave's dab.
                    dab = dab._replace(radius=brush.radius * (pressure if brush.pressure_radius else 1))
                    builds_up = brush.builds_up or canvas.builds_up
                    canvas.caves.dab(brush, dab, self._stamp, float(strength), builds_up=builds_up)
                    yield canvas, Window(0, 0, 0, 0)
                continue
            for part in _parts(footprint(ground, brush, dab)):
                amount = dab_mask(ground, brush, dab, self._stamp, part) * limits_mask(ground, brush, part) * strength
                if not brush.builds_up and not canvas.builds_up:
                    amount = self._beyond_reached(canvas, part, amount)
                if amount.any():
                    # A stamp leaves much of its footprint alone.
                    touched = part if brush.is_round else part.around(amount > 0)
                    self._canvases.apply(step, touched, amount[touched.within(part)])
                    yield canvas, touched

    def _beyond_reached(self, canvas: Canvas, window: Window, amount: Floats) -> Floats:
        """Return the further move that leaves each texel at the strongest dab so far."""
        for key, area in canvas.paint.block_windows(window):
            common = area.intersection(window)
            reached = self._reached.setdefault((canvas, key), np.zeros(area.shape, np.float32))[common.within(area)]
            wanted = amount[common.within(window)]
            further = np.maximum(wanted - reached, 0) / np.maximum(1 - reached, np.float32(1e-9))
            np.maximum(reached, wanted, out=reached)
            wanted[...] = further
        return amount


def _parts(window: Window) -> Iterator[Window]:
    if not window.empty:
        for top in range(window.top, window.bottom, _PART):
            for left in range(window.left, window.right, _PART):
                yield Window(top, left, top + _PART, left + _PART).intersection(window)


def checked_path(points: ArrayLike, pressure: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return a script's points as [point, XY or XYZ], and a pressure for each."""
    try:
        path = np.array(points, np.float64, ndmin=2)
        pressures = np.broadcast_to(np.asarray(pressure, np.float64), len(path))
    except (TypeError, ValueError):
        raise TerrainError(
            "points must be a list of (x, y) or of (x, y, z), and pressure one number or one for each point"
        ) from None
    if path.ndim != 2 or path.shape[1] not in (2, 3) or not (np.abs(path) < 1e12).all():
        raise TerrainError("points must be a list of one or more (x, y) or (x, y, z), in finite numbers")
    if not ((pressures >= 0) & (pressures <= 1)).all():
        raise TerrainError("pressure must be 0 to 1")
    return path, pressures


def stroke_through(stroke: Stroke, points: NDArray[np.float64], pressures: NDArray[np.float64]) -> None:
    """Dab at each world point, and along the way between them."""
    surface = stroke.surface
    for point, pressure in zip(points.tolist(), pressures.tolist(), strict=True):
        local = surface.inverse[:3] @ [*point, 1] if len(point) == 3 else point_under(surface, *point)
        for _ in stroke.move_to(local, pressure, end_on_dab=True):
            pass
    for _ in stroke.finish():
        pass
