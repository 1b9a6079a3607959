"""Greedy insertion, after Garland and Heckbert: add the samples that lie furthest from the mesh, in rounds."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import run_starts
from .topology import Doubles, Numbers
from .triangulation import Triangulation

# The triangulation's units in one cell of a grid, so that other vertices can lie between the grid's.
UNITS_PER_CELL = 1024
# While triangles are large, it is enough to look at about this many samples in each.
_SAMPLES_PER_TRIANGLE = 64
# No flip makes a triangle whose height is less than this share of its length.
_LEAST_QUALITY = 0.02
# Each time, it tries the edges of this many triangles, which bounds the time for a large mesh.
_FLIPPED_TRIANGLES = 4000
# A flip that lowers the mean error may raise a triangle's own to this share of the worst.
_CEILING = 0.8
# Samples that are measured at once. They stay in the processor's cache.
_BATCH = 1 << 16


class Pace(NamedTuple):
    """Larger rounds are quicker, and waste more vertices."""

    # A round considers this share of the triangles, the worst first.
    share: float
    # It leaves those whose error is under this share of the worst, as a cliff takes many rounds and must not go short.
    least_of_worst: float
    legalize: bool = True


QUICK = Pace(0.7, 0.2)
CAREFUL = Pace(0.25, 0.5)
# The last vertices go in without Delaunay's flips, which could undo those that follow the ground.
_LAST = CAREFUL._replace(legalize=False)
# The shares of the budget that are left each time that edges are flipped to follow the ground, and the pace up to then.
_STAGES = (0.4, CAREFUL), (0.2, CAREFUL), (0.1, CAREFUL), (0.03, CAREFUL), (0.01, CAREFUL), (0.003, _LAST), (0, _LAST)


class Refinement(ABC):
    """Samples have one or more values, such as a height, each scaled so that its error counts in metres."""

    def __init__(self, mesh: Triangulation, values: NDArray) -> None:
        """`values` are [channel, vertex], of the vertices that the mesh has so far."""
        self.mesh = mesh
        self.values = np.zeros((len(values), len(mesh.x)))
        self.values[:, : mesh.vertex_count] = values
        # The sample that each further vertex was made from.
        self.samples = np.full(len(mesh.x), -1)
        # Each triangle's largest error, and the sample that has it.
        self.errors = np.zeros(len(mesh.changed), np.float32)
        self._worst = np.zeros(len(mesh.changed), np.intp)
        mesh.changed[:] = True

    def refine_to(self, target: int, tolerance: float, pace: Pace) -> None:
        """Add vertices until there are `target` triangles or one fewer, or no error is above `tolerance`."""
        mesh = self.mesh
        while True:
            errors = self._current_errors()
            room = (target - mesh.count) // 2
            if room <= 0 or (worst := errors.max()) <= tolerance:
                return
            chosen = np.flatnonzero(errors > max(tolerance, pace.least_of_worst * worst))
            # The last rounds are small, so that they mend what the earlier ones made worse.
            if len(chosen) > (count := max(1, min(int(pace.share * mesh.count), room * 2 // 3))):
                chosen = chosen[errors[chosen] >= np.partition(errors[chosen], -count)[-count]]
            chosen = self._apart(chosen)[-count:]
            x, y, values = self._sample(self._worst[chosen])
            vertices = mesh.insert(x, y, chosen, pace.legalize)
            self.values[:, vertices[vertices >= 0]] = values[:, vertices >= 0]
            self.samples[vertices[vertices >= 0]] = self._worst[chosen[vertices >= 0]]

    def _current_errors(self) -> NDArray[np.float32]:
        if len(changed := np.flatnonzero(self.mesh.changed[: self.mesh.count])):
            self.mesh.changed[changed] = False
            self._measure(changed)
        return self.errors[: self.mesh.count]

    def _apart(self, triangles: Numbers) -> Numbers:
        """Return the triangles with no worse neighbour, the worst last. One vertex often serves two neighbours."""
        errors = self.errors[triangles]
        keep = np.ones(len(triangles), bool)
        for edge in range(3):
            neighbours = self.mesh.twins[3 * triangles + edge] // 3
            theirs = self.errors[neighbours]
            keep &= (neighbours < 0) | (theirs < errors) | ((theirs == errors) & (neighbours < triangles))
        return triangles[keep][np.argsort(errors[keep], kind="stable")]

    @abstractmethod
    def _measure(self, triangles: Numbers) -> None:
        """Update the errors and the worst samples of these triangles."""

    @abstractmethod
    def _sample(self, samples: Numbers) -> tuple[Doubles, Doubles, NDArray]:
        """Return the samples' x, their y and their values [channel, sample]."""


class GridRefinement(Refinement):
    """Its samples are a grid [channel, row, column], in which NaN marks one that must not become a vertex."""

    def __init__(self, mesh: Triangulation, values: NDArray, grid: NDArray[np.float32]) -> None:
        super().__init__(mesh, values)
        self._whole = self._grid = grid
        self._step = 1
        # The sum of the errors of each triangle's samples.
        self._sums = np.zeros(len(self.errors), np.float32)

    def spend(self, target: int, tolerance: float) -> None:
        """Refine to `target` triangles, from coarse samples to all of them."""
        for self._step in 16, 8, 4, 2, 1:
            self._grid = np.ascontiguousarray(self._whole[:, :: self._step, :: self._step])
            self.mesh.changed[:] = True
            self.refine_to(min(target // 4, self._grid[0].size // _SAMPLES_PER_TRIANGLE), tolerance, QUICK)
        self.refine_to(target // 4, tolerance, QUICK)
        for left, pace in _STAGES:
            self.refine_to(target - int(left * target), tolerance, pace)
            for _ in range(2):
                self._follow_ground(tolerance)

    def _follow_ground(self, tolerance: float) -> None:
        """Flip edges where that lowers the error, as Delaunay's rule knows nothing of ridges and cliffs."""
        mesh = self.mesh
        errors = self._current_errors()
        if errors.max() <= tolerance:
            return
        ceiling = _CEILING * errors.max()
        count = min(_FLIPPED_TRIANGLES // 2, mesh.count)
        worst = np.concatenate([np.argpartition(each[: mesh.count], -count)[-count:] for each in (errors, self._sums)])
        edges = mesh.flippable((3 * worst[:, None] + np.arange(3)).ravel())
        edges = np.unique(np.minimum(edges, mesh.twins[edges]))
        start, end, tip, other_tip = mesh.quads(edges)
        flipped = np.stack([np.append(start, end), np.tile(tip, 2), np.tile(other_tip, 2)])
        largest, sums, _ = self._scan_triangles(*flipped)
        largest[_quality(mesh.x[flipped], mesh.y[flipped]) < _LEAST_QUALITY] = np.inf
        pairs = np.stack([edges, mesh.twins[edges]]) // 3
        gain = np.maximum(errors[pairs].max(axis=0), ceiling) - np.maximum(largest.reshape(2, -1).max(axis=0), ceiling)
        mean_gain = self._sums[pairs].sum(axis=0) - sums.reshape(2, -1).sum(axis=0)
        order = np.lexsort((mean_gain, gain))
        mesh.flip(edges[order[((gain > 0) | ((gain == 0) & (mean_gain > tolerance)))[order]]])

    def _sample(self, samples: Numbers) -> tuple[Doubles, Doubles, NDArray]:
        row, column = np.divmod(samples, self._whole.shape[2])
        return column * float(UNITS_PER_CELL), row * float(UNITS_PER_CELL), self._whole[:, row, column]

    def _measure(self, triangles: Numbers) -> None:
        corners = (self.mesh.corners[3 * triangles + corner] for corner in range(3))
        self.errors[triangles], self._sums[triangles], worst = self._scan_triangles(*corners)
        row, column = np.divmod(worst, self._grid.shape[2])
        self._worst[triangles] = (row * self._whole.shape[2] + column) * self._step

    def _scan_triangles(self, a: Numbers, b: Numbers, c: Numbers) -> tuple[NDArray, ...]:
        mesh = self.mesh
        a, b = _by_height(mesh.y, a, b)
        b, c = _by_height(mesh.y, b, c)
        a, b = _by_height(mesh.y, a, b)
        x, y = (np.stack([axis[a], axis[b], axis[c]]) / (UNITS_PER_CELL * self._step) for axis in (mesh.x, mesh.y))
        values = np.stack([self.values.take(each, axis=1) for each in (a, b, c)])
        work = np.cumsum(np.abs(_twice_area(x, y)) / 2 + 4 * (y[2] - y[0]))
        cuts = np.flatnonzero(np.diff(work.astype(np.intp) // _BATCH)) + 1
        batches = zip(*(np.split(each, cuts, axis=-1) for each in (x, y, values)), strict=True)
        return tuple(map(np.concatenate, zip(*(_scan(self._grid, *batch) for batch in batches), strict=True)))


class PointRefinement(Refinement):
    """Its samples lie anywhere."""

    def __init__(self, mesh: Triangulation, values: NDArray, samples: tuple[Doubles, Doubles, NDArray]) -> None:
        super().__init__(mesh, values)
        self._x, self._y, self._sample_values = samples
        # Walks are short if they start from the triangle of a sample that came just before.
        self._triangles = np.zeros(len(self._x), np.intp)
        for step in 512, 16:
            found = mesh.locate(self._x[::step], self._y[::step], self._triangles[::step])
            self._triangles = found.repeat(step)[: len(self._x)]

    def _sample(self, samples: Numbers) -> tuple[Doubles, Doubles, NDArray]:
        return self._x[samples], self._y[samples], self._sample_values[:, samples]

    def _measure(self, triangles: Numbers) -> None:
        changed = np.zeros(self.mesh.count, bool)
        changed[triangles] = True
        self.errors[triangles] = 0
        moved = np.flatnonzero(changed[self._triangles])
        for start in range(0, len(moved), _BATCH // 4):
            samples = moved[start : start + _BATCH // 4]
            x, y, values = self._sample(samples)
            found = self._triangles[samples] = self.mesh.locate(x, y, self._triangles[samples])
            sides = self.mesh.sides(found, x, y)
            # An edge's area weighs the corner across from it.
            mixed = sum(
                sides[edge] * self.values[:, self.mesh.corners[3 * found + (edge + 2) % 3]] for edge in range(3)
            )
            errors = np.abs(mixed / sides.sum(axis=0) - values).max(axis=0).astype(np.float32)
            while len(worse := np.flatnonzero(errors > self.errors[found])):
                found, errors, samples = found[worse], errors[worse], samples[worse]
                self.errors[found] = errors
                self._worst[found] = samples


def _by_height(y: Doubles, a: Numbers, b: Numbers) -> tuple[Numbers, Numbers]:
    swap = (b - a) * (y[a] > y[b])
    return a + swap, b - swap


def _twice_area(x: NDArray, y: NDArray) -> Doubles:
    return (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0])


def _quality(x: Doubles, y: Doubles) -> Doubles:
    """Return a triangle's height over its longest side."""
    return np.abs(_twice_area(x, y)) / ((x - x[[1, 2, 0]]) ** 2 + (y - y[[1, 2, 0]]) ** 2).max(axis=0)


def _scan(grid: NDArray[np.float32], x: Doubles, y: Doubles, values: Doubles) -> tuple[NDArray, NDArray, Numbers]:
    """Return each triangle's largest error, the sum of its errors, and the largest one's place in the flat grid..

    The first axis of `x`, `y` and `values` is the corner, by ascending y.
    """
    owner, row, left, lengths = _spans(x, y)
    errors, sums = np.zeros((2, x.shape[1]), np.float32)
    worst = np.zeros(x.shape[1], np.intp)
    if not len(owner):
        return errors, sums, worst
    area = _twice_area(x, y)
    across = _twice_area(values, y) / area
    down = _twice_area(x, values) / area
    at_origin = values[0] - across * x[0] - down * y[0]
    starts = np.cumsum(lengths) - lengths
    span = np.zeros(starts[-1] + lengths[-1], np.intp)
    span[starts[1:]] = 1
    np.cumsum(span, out=span)
    along = np.arange(len(span)) - starts.take(span)
    places = (row * grid.shape[2] + left).astype(np.intp).take(span) + along
    steps = along.astype(np.float32)
    off = np.zeros(len(span), np.float32)
    for channel, plane in enumerate(grid):
        slope = across[channel].take(owner)
        first = at_origin[channel].take(owner) + slope * left + down[channel].take(owner) * row
        expected = first.astype(np.float32).take(span) + slope.astype(np.float32).take(span) * steps
        np.fmax(off, np.abs(expected - plane.take(places)), out=off)
    # Positive floats sort like their bits, so one maximum finds both the error and its place.
    firsts = run_starts(owner)
    largest = np.maximum.reduceat((off.view(np.int32).astype(np.int64) << 32) | places, starts[firsts])
    errors[owner[firsts]] = (largest >> 32).astype(np.int32).view(np.float32)
    sums[owner[firsts]] = np.add.reduceat(off, starts[firsts])
    worst[owner[firsts]] = largest & 0xFFFFFFFF
    return errors, sums, worst


def _spans(x: Doubles, y: Doubles) -> tuple[Numbers, Doubles, Doubles, Numbers]:
    """The runs of samples in the triangles: each one's triangle, row, first column and length.

    A sample on an edge belongs to the triangle on its left or above it, if there is one.
    """
    top = np.floor(y[0]) + (y[0] > 0)
    counts = (np.floor(y[2]) - top + 1).astype(np.intp)
    owner = np.arange(len(top)).repeat(counts)
    row = np.arange(len(owner)) + (top + counts - np.cumsum(counts)).take(owner)
    long, upper, lower = ((x[b] - x[a]) / np.maximum(y[b] - y[a], 1e-9) for a, b in ((0, 2), (0, 1), (1, 2)))
    below = row - y[1].take(owner)
    one = x[0].take(owner) + long.take(owner) * (row - y[0].take(owner))
    other = x[1].take(owner) + np.stack([upper, lower], 1).take(2 * owner + (below > 0)) * below
    left, right = np.minimum(one, other), np.maximum(one, other)
    left = np.floor(left + 1e-10) + (left > 1e-10)
    lengths = (np.floor(right + 1e-10) - left + 1).astype(np.intp)
    filled = np.flatnonzero(lengths > 0)
    return owner.take(filled), row.take(filled), left.take(filled), lengths.take(filled)
