"""The plants and props of a terrain, as an export takes them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...base.digest import digest_of
from ..ground.surface import Floats
from ..model.shipping import Shipping


@dataclass(frozen=True)
class Model:
    name: str
    # This is a binary glTF file that holds its pictures. Its whole scene is the model, in metres.
    glb: bytes
    # This tells whether it is mirrored along X. Engines cannot mirror some instances of a mesh and not others.
    mirrored: bool = False

    @cached_property
    def key(self) -> str:
        return digest_of([self.glb, self.mirrored])[:12]


class Drawing(NamedTuple):
    """This says how a kind is drawn throughout a level, in metres. See docs/export-format.md."""

    # It tells the kind from the level's others.
    id: int
    radius: float
    height: float
    shadow: bool
    cell_size: float
    thin_from: float
    distance: float
    # These are the model's LODs that are used, and from what distance each is drawn.
    lods: tuple[tuple[int, float], ...]


class DrawCost(NamedTuple):
    """This is the most that is drawn from any place on the ground."""

    triangles: int
    draw_calls: int


@dataclass(frozen=True, eq=False)
class Kind:
    """A kind is one model and all its instances."""

    model: Model
    # These are [instance, 3, 4], from the model in Blender's axes (Z up) to Blender's world in metres.
    matrices: Floats
    shipping: Shipping = Shipping()
    # A prop stays where it is, even over a hole, and is never thinned.
    is_prop: bool = False
    # This is how far each stands above the ground, in metres. None measures it on the terrain's mesh, and is 0 without
    # one.
    lifts: Floats | None = None
    # The export settles these for a whole level at once. The cost is that of all its plants, or of all its props.
    drawing: Drawing | None = None
    cost: DrawCost | None = None

    def subset(self, chosen: NDArray[np.bool_] | NDArray[np.intp]) -> "Kind":
        return replace(self, matrices=self.matrices[chosen], lifts=None if self.lifts is None else self.lifts[chosen])
