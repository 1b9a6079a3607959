"""A mesh as it is without its roads, and what the roads make of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .boxes import Numbers, pairs_in_boxes
from .line import Doubles
from .network import Network
from .refining import Patch, longest_edges, refined
from .shaping import lifts

# Ground that lies this far under other ground is not the top.
_COVERED = 0.05
# A vertex is tested this far to either side, so that the foot of a wall does not count as under its top.
_NUDGE = np.array([0.00083, 0.00056])


class Shaped(NamedTuple):
    # The vertices that move, among which those of the patch count too, and how far up.
    moved: Numbers
    lifts: Doubles
    patch: Patch | None


@dataclass(frozen=True, eq=False)
class NaturalGround:
    """What is worked out from it is kept, so that only the first edit of a road pays for that."""

    # As [axis, vertex], in the world.
    points: Doubles
    triangles: NDArray[np.int32]

    @cached_property
    def bounds(self) -> Doubles:
        return np.array([self.points[:2].min(axis=1), self.points[:2].max(axis=1)])

    @cached_property
    def _measures(self) -> tuple[NDArray[np.float32], NDArray[np.float32], bool]:
        """Each triangle's middle and longest edge from above, and whether they cover the ground just once."""
        x, y = (self.points[:2] - self.bounds[0, :, None]).astype(np.float32).take(self.triangles.T, axis=1)
        across = x[[1, 2, 0]] - x
        up = y[[1, 2, 0]] - y
        longest = np.sqrt((across * across + up * up).max(axis=0))
        areas = across[0] * up[1] - up[0] * across[1]
        covered = np.abs(areas).sum(dtype=float) / 2
        whole = np.prod(self.bounds[1] - self.bounds[0])
        is_sheet = bool(areas.min() >= 0 or areas.max() <= 0) and abs(covered - whole) < 1e-6 * whole
        return np.stack([x.sum(axis=0), y.sum(axis=0)]) / np.float32(3), longest, is_sheet

    @cached_property
    def _size_classes(self) -> list[tuple[Numbers | None, NDArray[np.float32], float]]:
        """The triangles in classes of like size, each with their middles and its longest edge."""
        middles, longest, _ = self._measures
        if longest.max() <= 4 * longest.mean():
            return [(None, middles, float(longest.max()))]
        classes = np.ceil(np.log(np.maximum(longest / longest.mean(), 1)))
        groups = [np.flatnonzero(classes == size) for size in np.unique(classes)]
        return [(group, middles[:, group], float(longest[group].max())) for group in groups]

    def triangles_near(self, low: Doubles, high: Doubles) -> Numbers:
        """Return the triangles that reach into any of the boxes, and a few more."""
        found = np.zeros(len(self.triangles), bool)
        for group, (x, y), longest in self._size_classes:
            for middles, _ in pairs_in_boxes(x, y, low - self.bounds[0] - longest, high - self.bounds[0] + longest):
                found[middles if group is None else group[middles]] = True
        return np.flatnonzero(found)

    def top_heights(self, x: Doubles, y: Doubles) -> Doubles:
        """Return the height of the highest face at each place, or -inf where there is none."""
        places = np.column_stack([x, y])
        corners = self.points[:, self.triangles[self.triangles_near(places, places)].T]
        top = np.full(len(x), -np.inf)
        for points, hit in pairs_in_boxes(x, y, corners[:2].min(axis=1).T, corners[:2].max(axis=1).T):
            across = corners[0][:, hit] - x[points]
            up = corners[1][:, hit] - y[points]
            shares = across[[1, 2, 0]] * up[[2, 0, 1]] - across[[2, 0, 1]] * up[[1, 2, 0]]
            areas = shares.sum(axis=0)
            shares /= np.where(np.abs(areas) > 1e-12, areas, np.nan)
            inside = (shares >= -1e-9).all(axis=0)
            np.maximum.at(top, points[inside], (shares * corners[2][:, hit]).sum(axis=0)[inside])
        return top

    def shaped(self, network: Network, wanted: Doubles) -> Shaped:
        """`wanted` has the X and Y of the vertices that its neighbours have on its borders, and it has not."""
        patch = self._patch(network, wanted)
        points = self.points
        if patch:
            points = np.hstack([points, (points[:, patch.parents] * patch.parent_shares).sum(axis=-1)])
        moved, rises = lifts(network, *points)
        if not self._measures[2] and len(moved):
            on_top = self._is_on_top(points[:, moved])
            moved, rises = moved[on_top], rises[on_top]
        return Shaped(moved, rises, patch)

    def _patch(self, network: Network, wanted: Doubles) -> Patch | None:
        longest = self._measures[1]
        finest = 0 if len(wanted) else longest_edges(network)[1].min(initial=np.inf)
        if max(size for *_, size in self._size_classes) <= finest:
            return None
        near = self.triangles_near(*network.boxes(network.bank))
        return refined(network, self.points[:2].T, self.triangles, near[longest[near] > 0.99 * finest], wanted)

    def _is_on_top(self, points: Doubles) -> NDArray[np.bool_]:
        inner = self.bounds + np.array([_NUDGE, -_NUDGE]) / 2
        sides = np.concatenate([np.clip(points[:2].T + nudge, *inner) for nudge in (_NUDGE, -_NUDGE)])
        return self.top_heights(*sides.T).reshape(2, -1).min(axis=0) < points[2] + _COVERED
