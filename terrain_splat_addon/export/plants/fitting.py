"""Choose each kind's cells, LODs and distances, so that a whole level's plants fit a phone from every place."""

import bisect
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ...base.cache import Cache
from ...base.limits import PHONE_DRAW_CALLS, PIXELS_A_METRE
from ...terrain.model.export_settings import ExportSettings
from ...terrain.plants.kinds import DrawCost, Drawing, Kind
from ...terrain.plants.measures import casts_shadow, measures_of
from ...terrain.plants.parts import shape_of
from .models import meshes_of

# With room in the budget, the last plant vanishes at this many pixels, and thinning starts at half that distance.
VANISHING_PIXELS = 8
PROP_VANISHING_PIXELS = 2
# An LOD takes over when its triangles are about this many pixels across.
TRIANGLE_PIXELS = 6
PROP_TRIANGLE_PIXELS = 2
# All of a cell has one LOD, so cells are halved until one of each kind hold at most this many triangles together.
_CELL_TRIANGLES = 30_000
_LARGEST_CELL = 64.0
# Smaller cells would give a loader more work, and choose LODs no better.
_CELLS_TO_FIRST_LOD = 4
# A prop of so few triangles is not worth a second draw call.
SIMPLE_PROP = 200
# Distances shrink in this many steps of 2 ** -0.25. Few strokes then change them, and with them every terrain.
STEPS = 32
# This is the most places along a side of the level at which the cost is worked out.
_PLACES = 256
# Unity draws at most so many instances in one call.
_UNITY_BATCH = 250


@dataclass
class _Fitted:
    kind: Kind
    # Before the budget shrinks any distance.
    drawing: Drawing
    # Of each of the model's LODs.
    triangles: list[int]
    chunks: list[int]
    # The spectra of its cells' counts of instances, and of which cells have any.
    spectra: NDArray[np.complex128]

    def at(self, step: int) -> Drawing:
        """LODs give way first. Tall plants make the skyline, so they give up their distance last."""
        scale = 2 ** (-step / 4)
        drawing = self.drawing
        reach = 1 if self.kind.shipping.draw_distance else scale ** (0.25 if drawing.shadow else 0.5)
        distance = round(drawing.distance * reach, 2)
        lods = tuple((lod, round(start * scale, 2)) for lod, start in drawing.lods if start * scale < distance)
        return drawing._replace(thin_from=round(drawing.thin_from * reach, 2), distance=distance, lods=lods)

    def draw_calls(self, step: int) -> int:
        return sum(self.chunks[lod] for lod, _ in self.at(step).lods)


def settled(
    kinds: Sequence[Kind], placement: NDArray, settings: ExportSettings, cache: Cache | None
) -> tuple[Kind, ...]:
    """Return the kinds of a whole level with their `drawing` and `cost`. `placement` leads from terrain space."""
    if all(kind.drawing for kind in kinds):
        return tuple(kinds)
    budget = settings.plant_triangles
    to_terrain = np.linalg.inv(placement)
    result = list(kinds)
    for is_prop in False, True:
        places = {
            number: (kind.matrices[:, :, 3] @ to_terrain[:2, :3].T + to_terrain[:2, 3]) * (1, -1)
            for number, kind in enumerate(kinds)
            if kind.is_prop == is_prop
        }
        if places:
            view = _View(list(places.values()), _UNITY_BATCH if settings.engine == "unity" else 0)
            fitted = [
                _fitted(number, kinds[number], own, view, _CELL_TRIANGLES / len(places), cache)
                for number, own in places.items()
            ]
            step = _fit(fitted, view, budget) if budget and not is_prop else 0
            cost = DrawCost(view.most_triangles(fitted, step), view.most_draw_calls(fitted, step))
            for number, each in zip(places, fitted, strict=True):
                result[number] = replace(each.kind, drawing=each.at(step), cost=cost)
    return tuple(result)


def _fitted(
    number: int, kind: Kind, places: NDArray, view: "_View", cell_triangles: float, cache: Cache | None
) -> _Fitted:
    entry = meshes_of(kind.model, cache)[1]
    triangles = [sum(entry["chunks"][chunk]["triangles"] for chunk in lod) for lod in entry["lods"]]
    size, height, radius = measures_of(kind)
    cell = max(_LARGEST_CELL, view.spacing, 2.0 ** math.ceil(math.log2(np.ptp(places, axis=0).max() / 64 + 1)))
    most_cells = max(4096, len(places) // 8)
    across = PROP_TRIANGLE_PIXELS if kind.is_prop else TRIANGLE_PIXELS
    starts = [size * PIXELS_A_METRE / (across * math.sqrt(count)) for count in triangles]
    if kind.is_prop and triangles[0] <= SIMPLE_PROP:
        del starts[1:]
    while cell > max(view.spacing, 4, starts[0] / _CELLS_TO_FIRST_LOD):
        counts = view.counts(places, cell)
        if counts.max() * triangles[0] <= cell_triangles or np.prod(np.ptp(places, axis=0) * 2 / cell) > most_cells:
            break
        cell /= 2
    # Distances are measured to origins, and a large prop may be near while its origin is far.
    margin = radius if kind.is_prop else 0
    vanishing = PROP_VANISHING_PIXELS if kind.is_prop else VANISHING_PIXELS
    distance = max(margin + (kind.shipping.draw_distance or size * PIXELS_A_METRE / vanishing), 1)
    lods = [(lod, margin + start) for lod, start in enumerate(starts)]
    thin_from = distance if kind.is_prop else distance / 2
    shadow = casts_shadow(kind.shipping, *shape_of(kind.model).mesh, kind.matrices)
    drawing = Drawing(number, radius, height, shadow, cell, thin_from, distance, ((0, 0.0), *lods[1:]))
    counts = view.counts(places, cell)
    spectra = np.fft.rfft2([counts, counts > 0], view.padded)
    return _Fitted(kind, drawing, triangles, [len(lod) for lod in entry["lods"]], spectra)


def _fit(fitted: list[_Fitted], view: "_View", budget: int) -> int:
    """Leave out LODs until the draw calls fit, and return the step at which the triangles do."""
    # Half of the calls are kept for batches that overflow.
    calls = PHONE_DRAW_CALLS // 2 if view.batch else PHONE_DRAW_CALLS

    def fits(step: int) -> bool:
        spare = max(PHONE_DRAW_CALLS - sum(each.draw_calls(step) for each in fitted), PHONE_DRAW_CALLS - calls)
        return view.most_triangles(fitted, step) <= budget and view.further_batches(fitted, step) <= spare

    while True:
        step = 0 if fits(0) else bisect.bisect_left(range(STEPS), True, key=fits)
        reducible = [each for each in fitted if len(each.at(step).lods) > 1]
        if not reducible:
            return step
        if sum(each.draw_calls(step) for each in fitted) > calls:
            while reducible and sum(each.draw_calls(step) for each in fitted) > calls:
                _drop_lod(max(reducible, key=lambda each: (len(each.at(step).lods), each.draw_calls(step))), step)
                reducible = [each for each in fitted if len(each.at(step).lods) > 1]
        elif fits(step):
            return step
        else:
            # Even the cells at the camera's feet are too much at full detail.
            worst = max(reducible, key=lambda each: view.most_triangles([each], step))
            lods = worst.drawing.lods
            worst.drawing = worst.drawing._replace(lods=((lods[1][0], 0.0), *lods[2:]))


def _drop_lod(each: _Fitted, step: int) -> None:
    """The next LOD takes over from halfway between the two distances. The full mesh goes last."""
    lods = list(each.drawing.lods[: len(each.at(step).lods)])
    middle = len(lods) // 2
    _, start = lods.pop(middle)
    if middle < len(lods):
        lods[middle] = lods[middle][0], math.sqrt(start * lods[middle][1])
    each.drawing = each.drawing._replace(lods=tuple(lods))


class _View:
    """Squares over the level, each of which stands for a camera anywhere within it.

    What a cell costs depends only on its distance, so the cost at all places is a convolution. The camera's height is
    left out, since it can only make a cell further.
    """

    def __init__(self, places: list[NDArray], batch: int) -> None:
        # The most instances in one draw call, or 0 for any number.
        self.batch = batch
        self._costs: dict[tuple[Drawing, str], NDArray[np.float32]] = {}
        low = np.min([each.min(axis=0) for each in places], axis=0)
        high = np.max([each.max(axis=0) for each in places], axis=0)
        self.spacing = 2.0 ** math.ceil(math.log2(max((high - low).max() / _PLACES, 2)))
        # No kind has larger cells, so all cells start within the squares.
        largest = max(_LARGEST_CELL, 8 * self.spacing)
        self._start = np.floor(low / largest) * largest
        self.shape = tuple(((high - self._start) // self.spacing + 1).astype(int).tolist())
        # Multiples of 32 transform quickly.
        self.padded = tuple(-(-2 * side // 32) * 32 for side in self.shape)

    def counts(self, places: NDArray, cell: float) -> NDArray[np.intp]:
        """Return each cell's count, in the square at its least corner."""
        squares = ((np.floor(places / cell) * cell - self._start) / self.spacing).astype(np.intp)
        flat = np.bincount(np.ravel_multi_index(tuple(squares.T), self.shape), minlength=math.prod(self.shape))
        return flat.reshape(self.shape)

    def most_triangles(self, fitted: Sequence[_Fitted], step: int) -> int:
        """Return a bound, rounded up to whole thousands."""
        return math.ceil(self._most(fitted, step, "triangles") / 1000 - 1e-6) * 1000

    def further_batches(self, fitted: Sequence[_Fitted], step: int) -> int:
        return int(self._most(fitted, step, "chunks") / self.batch) if self.batch else 0

    def most_draw_calls(self, fitted: Sequence[_Fitted], step: int) -> int:
        return sum(each.draw_calls(step) for each in fitted) + self.further_batches(fitted, step)

    def _most(self, fitted: Sequence[_Fitted], step: int, counted: str) -> float:
        total = np.zeros(self.shape)
        for each in fitted:
            key = each.at(step), counted
            if key not in self._costs:
                self._costs[key] = self._cost(key[0], getattr(each, counted), each.spectra)
            total += self._costs[key]
        return float(total.max())

    def _cost(self, drawing: Drawing, by_lod: list[int], spectra: NDArray[np.complex128]) -> NDArray[np.float32]:
        offsets = (np.fft.fftfreq(side, 1 / side) * self.spacing for side in self.padded)
        down, across = (np.maximum(np.maximum(at - drawing.cell_size, -at - self.spacing), 0) for at in offsets)
        distances = np.sqrt(down[:, None] ** 2 + across**2)
        lods, starts = zip(*drawing.lods, strict=True)
        costs = np.take(by_lod, lods)[np.searchsorted(starts, distances, "right") - 1]
        shares = np.clip((drawing.distance - distances) / max(drawing.distance - drawing.thin_from, 1e-6), 0, 1)
        # A thinned cell's count is rounded up.
        kernels = np.array([costs * shares, costs * ((shares > 0) & (shares < 1))])
        cost = np.fft.irfft2((np.fft.rfft2(kernels) * spectra).sum(axis=0), self.padded)
        return cost[: self.shape[0], : self.shape[1]].astype(np.float32)
