"""What each brush does at full strength: the weights that it moves a window's weights toward."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ..ground.surface import Floats

TINY = np.float32(1e-12)


@dataclass(frozen=True)
class UnderBrush:
    """This holds the weights under a dab, as planes [layer, row, column] of 0..1 for the ascending `ids`."""

    ids: NDArray[np.uint16]
    weights: Floats
    # This is a function because most effects never read the rules.
    rules: Callable[[], Floats]
    locked: NDArray[np.bool_]
    base_layer: int

    def plane(self, layer_id: int) -> int:
        return int(np.searchsorted(self.ids, layer_id))

    @property
    def free(self) -> Floats:
        """The weight that locked layers leave to the others."""
        return self.weights[~self.locked].sum(axis=0)

    def keeping_locked(self, goal: Floats) -> Floats:
        """Return `goal` with the locked layers unchanged and the others scaled to fit. If none fits, nothing moves."""
        if not self.locked.any():
            return goal
        total = goal[~self.locked].sum(axis=0)
        fitted = np.where(total > 0, goal * (self.free / np.maximum(total, TINY)), self.weights)
        fitted[self.locked] = self.weights[self.locked]
        return fitted


class Effect(Protocol):
    @property
    def layers(self) -> tuple[int, ...]:
        """The ids of the layers that it names."""

    def goal(self, under: UnderBrush) -> Floats: ...


@dataclass(frozen=True)
class Paint:
    layer: int
    target: float = 1.0

    @property
    def layers(self) -> tuple[int, ...]:
        return (self.layer,)

    def goal(self, under: UnderBrush) -> Floats:
        own = under.plane(self.layer)
        goal = np.zeros_like(under.weights)
        free = under.free if under.locked.any() else np.float32(1)
        goal[own] = free
        if self.target < 1:
            others = self._others(under)
            total = others.sum(axis=0)
            given_up = np.where(total > 0, np.maximum(free - np.float32(self.target), 0), 0)
            goal[own] -= given_up
            goal += others * (given_up / np.maximum(total, TINY))
        goal[under.locked] = under.weights[under.locked]
        return goal

    def _others(self, under: UnderBrush) -> Floats:
        """Return the layers that get what this one gives up: those beside it, or else the rules or the base layer."""
        allowed = (~under.locked & (under.ids != self.layer))[:, None, None]
        others = under.weights * allowed
        for fallback in under.rules(), (under.ids == under.base_layer)[:, None, None]:
            others += fallback * (allowed & ~others.any(axis=0))
        return others


@dataclass(frozen=True)
class Replace:
    old: int
    new: int

    @property
    def layers(self) -> tuple[int, ...]:
        return self.old, self.new

    def goal(self, under: UnderBrush) -> Floats:
        goal = under.weights.copy()
        old = under.plane(self.old)
        goal[old] = 0
        goal[under.plane(self.new)] += under.weights[old]
        return goal


@dataclass(frozen=True)
class Erase:
    layers = ()

    def goal(self, under: UnderBrush) -> Floats:
        return under.keeping_locked(under.rules())


@dataclass(frozen=True)
class Sharpen:
    layers = ()

    def goal(self, under: UnderBrush) -> Floats:
        squared = under.weights * under.weights
        return under.keeping_locked(squared / squared.sum(axis=0))


@dataclass(frozen=True)
class Smooth:
    """Smoothing reads `reach` more texels on every side than it gives back."""

    reach: int
    layers = ()

    def goal(self, under: UnderBrush) -> Floats:
        blurred = self.blurred(under.weights)
        blurred /= blurred.sum(axis=0)
        inner = under.weights[:, self.reach : -self.reach, self.reach : -self.reach]
        return replace(under, weights=inner).keeping_locked(blurred)

    def blurred(self, planes: Floats) -> Floats:
        span = 2 * self.reach + 1
        width = planes.shape[2]
        # Flat arrays add much faster. A sum that runs on into the next row or plane lies in the margin that is cut off.
        sums = _running_sums(_running_sums(planes.ravel(), span, width), span, 1)
        return sums.reshape(planes.shape)[:, : 1 - span, : 1 - span] / np.float32(span * span)


def _running_sums(values: Floats, span: int, stride: int) -> Floats:
    """Add to each value the next `span - 1` that lie `stride` apart. The span must be odd."""
    # Runs double in length. Differences of a cumulative sum would be simpler, but zero must stay exactly zero.
    total = values.copy()
    runs = values
    summed = length = 1
    while summed < span:
        runs = runs[: -length * stride] + runs[length * stride :]
        length *= 2
        if span & length:
            added = runs[summed * stride :]
            total[: len(added)] += added
            summed += length
    return total
