"""What a stroke writes to, and the canvas of the layers."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ...errors import TerrainError
from ..ground.surface import Floats, Surface
from ..model.spec import TerrainSpec
from ..rules.evaluate import base_layer
from ..weights.channels import LAYERS
from ..weights.compose import paint_over_rules
from ..weights.grid import FULL, Patch, WeightGrid, Window, quantize, without_empty
from .cave_canvas import CaveCanvas
from .effects import TINY, Effect, Erase, Paint, Replace, Sharpen, Smooth, UnderBrush

Reader = Callable[[Window], Patch]


class Canvas(Protocol):
    """A canvas is a copy of one channel of one terrain's paint, and knows what the brush does to it."""

    channel: str
    paint: WeightGrid
    # This is the ground at each texel of the paint.
    surface: Surface
    # Dabs always build up if the goal moves with each of them, as it does in smoothing.
    builds_up: bool

    def apply(self, window: Window, amount: Floats, read_around: Reader) -> None:
        """Move the window's paint `amount` of the way to the goal.

        Smoothing blurs what `read_around` gives, which may reach into the neighbours' canvases.
        """

    def reader(self) -> Reader:
        """Return a function that reads what smoothing blurs, as it is now."""


class LayerCanvas:
    """The layers' canvas changes `paint` and `weights`, so both must be the caller's own copies."""

    def __init__(
        self,
        spec: TerrainSpec,
        surface: Surface,
        effect: Effect,
        paint: WeightGrid,
        rules: WeightGrid,
        weights: WeightGrid,
        over_paint: WeightGrid,
        open_caves: Callable[[], CaveCanvas | None] = lambda: None,
    ) -> None:
        if isinstance(effect, Replace) and effect.old == effect.new:
            raise TerrainError("a layer cannot replace itself")
        for layer in spec.layers:
            if layer.locked and layer.id in effect.layers:
                raise TerrainError(f"layer {layer.name!r} is locked; unlock it to change its weight")
        self.channel = LAYERS
        self.surface = surface
        self.effect = effect
        self.paint = paint
        self.rules = rules
        self.weights = weights
        self._open_caves = open_caves
        self._over_paint = over_paint
        self.builds_up = isinstance(effect, Smooth | Sharpen)
        self._known = frozenset(layer.id for layer in spec.layers)
        self._locked = frozenset(layer.id for layer in spec.layers if layer.locked)
        self._base = base_layer(spec).id

    @cached_property
    def caves(self) -> CaveCanvas | None:
        """It is opened by the first dab in a cave, so that a stroke on the ground need not read the mesh."""
        return self._open_caves()

    @property
    def changed_caves(self) -> CaveCanvas | None:
        return self.caves if "caves" in vars(self) and self.caves and self.caves.is_changed else None

    def apply(self, window: Window, amount: Floats, read_around: Reader) -> None:
        effect = self.effect
        paint = without_empty(self.paint.read(window))
        rules = self.rules.read(window)
        named = {self._base, *effect.layers}
        if isinstance(effect, Paint) and effect.target == 1 and not self._locked:
            # The usual stroke does not depend on what lies under it.
            ids = self._ids(named, paint)
            planes = _planes(paint, ids) * (1 - amount)
            planes[np.searchsorted(ids, effect.layer)] += amount
        elif isinstance(effect, Erase) and not self._locked:
            ids = self._ids(named, paint)
            planes = _planes(paint, ids) * (1 - amount)
        else:
            ids, planes = self._moved(window, amount, paint, rules, read_around)
        painted = quantize(ids, planes)
        self.paint.write(window, painted)
        weights = paint_over_rules(painted, rules, self._known)
        if self._is_covered(window):
            weights = paint_over_rules(self._over_paint.read(window), weights, self._known)
        self.weights.write(window, weights)

    def reader(self) -> Reader:
        return partial(self._uncovered, self.paint.copy(), self.weights.copy())

    def _uncovered(self, paint: WeightGrid, weights: WeightGrid, window: Window) -> Patch:
        if self._is_covered(window):
            # Smoothing what shows would copy a road into the paint, to stay behind when the road moves.
            return paint_over_rules(paint.read(window), self.rules.read(window), self._known)
        return weights.read(window)

    def _is_covered(self, window: Window) -> bool:
        covered = self._over_paint.blocks
        return bool(covered) and any(key in covered for key, _ in self.paint.block_windows(window))

    def _moved(
        self, window: Window, amount: Floats, paint: Patch, rules: Patch, read_around: Reader
    ) -> tuple[NDArray[np.uint16], Floats]:
        effect = self.effect
        if isinstance(effect, Smooth):
            weights = without_empty(read_around(window.grown(effect.reach)))
        else:
            weights = self._uncovered(self.paint, self.weights, window)
        # Smoothing and sharpening only share out the weights that are there, so they need no more planes.
        ids = self._ids(set() if self.builds_up else {self._base, *effect.layers, *rules.ids.tolist()}, paint, weights)
        locked = np.array([layer_id in self._locked for layer_id in ids.tolist()])
        under = UnderBrush(ids, _planes(weights, ids), partial(_planes, rules, ids), locked, self._base)
        goal = effect.goal(under)
        if isinstance(effect, Erase):
            goal = _as_least_paint(goal, under.rules())
        elif isinstance(effect, Replace):
            # Where there is nothing to replace, the rules stay live.
            amount = np.where(under.weights[under.plane(effect.old)] > 0, amount, 0)
        moved = _planes(paint, ids)
        moved *= 1 - amount
        moved += goal * amount
        return ids, moved

    def _ids(self, named: set[int], *patches: Patch) -> NDArray[np.uint16]:
        present = named.union(*(patch.ids.tolist() for patch in patches))
        return np.array(sorted(present & self._known), np.uint16)


def _planes(patch: Patch, ids: NDArray[np.uint16]) -> Floats:
    """Return the patch as 0..1, with one plane for each of `ids`."""
    if np.array_equal(patch.ids, ids):
        return patch.fractions()
    planes = np.zeros((len(ids), *patch.planes.shape[1:]), np.float32)
    places = {layer_id: place for place, layer_id in enumerate(ids.tolist())}
    for layer_id, plane in zip(patch.ids.tolist(), patch.planes, strict=True):
        if layer_id in places:
            np.multiply(plane, np.float32(1 / FULL), out=planes[places[layer_id]])
    return planes


def _as_least_paint(weights: Floats, rules: Floats) -> Floats:
    """Return the paint with the least coverage that gives `weights` over `rules`."""
    bare = np.where(rules > 0, weights / np.maximum(rules, TINY), 1).min(axis=0)
    return np.maximum(weights - rules * bare, 0)


def strongest_layer(weights: WeightGrid, surface: Surface, point: NDArray[np.float64]) -> int:
    """Return the id of the layer with the most weight at the texel nearest to an object-space point."""
    row, column = np.clip(np.rint(surface.texel_at(point[0], point[1])), 0, np.array(weights.shape) - 1).astype(int)
    ids, planes = weights.read(Window(int(row), int(column), int(row) + 1, int(column) + 1))
    return int(ids[planes.argmax()])
