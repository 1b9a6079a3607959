"""Plants and props as they cast into the baked light."""

from collections.abc import Iterable

import numpy as np

from ..ground.transforms import Y_UP
from ..light.occluders import Occluder
from .kinds import Kind
from .measures import casts_shadow
from .parts import shape_of

# This is the share of the light that passes a face that is cut out or blended.
LEAF_TRANSMISSION = 0.5


def occluders_of_kinds(kinds: Iterable[Kind]) -> tuple[Occluder, ...]:
    occluders = []
    for kind in kinds:
        shape = shape_of(kind.model)
        if len(kind.matrices) and casts_shadow(kind.shipping, *shape.mesh, kind.matrices):
            for part in shape.parts:
                positions = np.asarray(part.positions @ Y_UP, np.float32)
                occluders.append(
                    Occluder(positions, part.triangles, kind.matrices, 0 if shape.is_solid(part) else LEAF_TRANSMISSION)
                )
    return tuple(occluders)
