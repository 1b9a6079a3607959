"""Which of the terrains that were joined still lie where the level has them."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from .fit import TerrainTransform, Vector, unlikeness
from .place import HERE, GridPosition


@dataclass(frozen=True)
class StoredPlacement:
    """This is what a terrain stores of its level, and how it stands now. Lengths are in object-space units."""

    transform: TerrainTransform
    step: GridPosition
    # These are the first corner of the terrain at step (0, 0) and the height of this terrain's origin, in the level's
    # space.
    corner: tuple[float, float]
    lift: float
    # This tells whether it stands as it did when it was joined.
    unmoved: bool

    @classmethod
    def first(cls, transform: TerrainTransform) -> "StoredPlacement":
        """Start a level whose space is this terrain's, so that its patterns stay where they are."""
        return cls(transform, HERE, (transform.rect.x_min, transform.rect.y_max), 0.0, unmoved=True)

    @property
    def offset(self) -> Vector:
        """The vector that leads from the terrain's object space to the level's."""
        rect = self.transform.rect
        (x, y) = self.corner
        return self.transform.way_over(self.step, self.lift) + np.array([x - rect.x_min, y - rect.y_max, 0])

    def matrix_beside(self, other: "StoredPlacement") -> Vector:
        """Return the matrix that puts it in its place in the other's level."""
        shift = np.eye(4)
        shift[:3, 3] = self.offset - other.offset
        return other.transform.matrix @ shift


def _disagreement(one: StoredPlacement, other: StoredPlacement) -> str:
    if difference := unlikeness(one.transform, other.transform):
        return difference
    miss = float(np.linalg.norm(other.matrix_beside(one)[:3, 3] - other.transform.matrix[:3, 3]))
    # Each of the two may have missed its place by a tolerance along both axes when it was joined.
    if miss > 3 * max(one.transform.tolerance, other.transform.tolerance):
        return f"{other.transform.name!r} lies {miss:.4g} m from its place"
    return ""


@lru_cache(maxsize=16)
def faults(placements: tuple[StoredPlacement, ...]) -> tuple[str, ...]:
    """Say for each placement why it does not hold. The text is empty if it does.

    The level is where most of its terrains agree that it is, so it can be moved as a whole. Of equals, those that
    were not moved count, and then the earlier.
    """
    sound = [placement for placement in placements if placement.transform.scale.all()]
    groups: list[list[StoredPlacement]] = []
    for placement in sound:
        group = next((group for group in groups if not _disagreement(group[0], placement)), None)
        if group is None:
            groups.append([placement])
        else:
            group.append(placement)
    agreeing = max(
        groups,
        key=lambda group: (len({placement.step for placement in group}), sum(placement.unmoved for placement in group)),
        default=[],
    )
    holders = {placement.step: placement for placement in reversed(agreeing)}

    def fault(placement: StoredPlacement) -> str:
        if placement not in sound:
            return f"{placement.transform.name!r} is scaled to nothing"
        if (holder := holders.get(placement.step)) is None:
            return _disagreement(agreeing[0], placement)
        return "" if holder is placement else f"{placement.transform.name!r} is a copy of {holder.transform.name!r}"

    return tuple(map(fault, placements))
