"""A whole terrain, ready to export, wherever it came from."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from .caves.weights import CaveWeights
from .ground.edges import SharedEdges
from .ground.mesh import Mesh
from .level.place import LevelPlace
from .level.surroundings import Surroundings
from .light.heights import LevelHeights
from .light.occluders import Occluder
from .model.spec import Rect, TerrainSpec
from .plants.kinds import Kind
from .roads.line import CentreLine
from .weights.grid import WeightGrid


@dataclass(frozen=True, eq=False)
class TerrainSnapshot:
    spec: TerrainSpec
    # Paint over rules.
    weights: WeightGrid
    # Object-space heights over the rectangle, at their own resolution.
    heightmap: NDArray[np.float32]
    # This is from object space to the world.
    matrix: NDArray[np.float64] = field(default_factory=lambda: np.eye(4))
    # This is what reading the source changed or assumed, for the report.
    notes: tuple[str, ...] = ()
    # This is the modelled mesh of a terrain in Blender. A recipe has only its heightmap.
    mesh: Mesh | None = None
    # This is 0..1 at the texels of the weights, and None with no hole. The ground is gone where this, filtered between
    # the texels, is above HOLE_LEVEL.
    holes: NDArray[np.float32] | None = None
    # This is the paint of the TINT channel, if there is any.
    tint: WeightGrid | None = None
    # These are the weights of the faces that cannot be seen from above, if the mesh has any. They are always in level
    # space.
    caves: CaveWeights | None = None
    # Where it lies, if it is joined with others.
    level: LevelPlace | None = None
    # This is how the ground runs on into its neighbours in that level.
    edges: SharedEdges | None = None
    # This is what its export needs of that level. With these, its object space is the level's.
    surroundings: Surroundings | None = None
    # These are the heights of that level, if its light is baked.
    level_heights: LevelHeights | None = None
    # This is what else casts into that light.
    occluders: tuple[Occluder, ...] = ()
    # These are the plants and props that stand on it.
    plants: tuple[Kind, ...] = ()
    # These are the curves that rules lay layers along, in the order of the layers and their rules.
    roads: tuple[CentreLine, ...] = ()
    # These are the roads that have flattened its ground, whose edges a triangle budget keeps.
    flattened: tuple[CentreLine, ...] = ()

    @property
    def scale(self) -> NDArray[np.float64]:
        """The metres in an object-space unit along each axis."""
        return np.linalg.norm(self.matrix[:3, :3], axis=0)

    @property
    def is_mirrored(self) -> bool:
        return bool(np.linalg.det(self.matrix[:3, :3]) < 0)

    @property
    def placement(self) -> NDArray[np.float64]:
        """The matrix from terrain space to the world."""
        return self.matrix / [*self.scale, 1]

    @property
    def rect_in_metres(self) -> Rect:
        """The rectangle in terrain space, which is object space with the object's scale applied."""
        (x, y, _) = self.scale.tolist()
        rect = self.spec.rect
        return Rect(rect.x_min * x, rect.y_min * y, rect.x_max * x, rect.y_max * y)
