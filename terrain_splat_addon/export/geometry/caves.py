"""Where a modelled mesh has ground beneath other ground, which its heightmap cannot hold."""

from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ...pictures.images.resample import resample_texels
from ...terrain.ground.mesh import Mesh
from ...terrain.ground.raster import rasterize
from ...terrain.ground.surface import Floats, texel_at
from ...terrain.model.spec import Rect
from ...terrain.snapshot import TerrainSnapshot
from ...terrain.weights.grid import Shape
from .piece import POSITION, Piece
from .topology import Flags, areas_from_above

# The margin around a cave, in texels. Its walls stand there, and the normal map's filter reaches that far.
_MARGIN = 3
# Caves are told apart, and named, on a grid of this many patches a side.
_PATCHES = 32
_MAX_NAMED = 5

# An export asks several times, and looking takes as long as making the heightmap.
_found: WeakKeyDictionary[Mesh, dict[object, Flags]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Caves:
    # Which of the heightmap's texels have ground beneath other ground.
    covered: Flags
    rect: Rect

    @cached_property
    def _near(self) -> Flags:
        return _widened(self.covered)

    def surroundings(self) -> Flags:
        """Mark the texels that hold the vertices near the caves, and the ground that shades those closely."""
        return _widened(self._near)

    def is_near(self, positions: NDArray) -> Flags:
        return self._near[self._texels(positions)]

    def is_over(self, positions: NDArray) -> Flags:
        """Tell which positions lie over or under a cave. On a shared edge, both neighbours get the same answer."""
        return self.covered[self._texels(positions)]

    def _texels(self, positions: NDArray) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        rows, columns = self.covered.shape
        row, column = np.rint(texel_at(self.rect, (rows, columns), positions[:, 0], positions[:, 1])).astype(np.intp)
        return row.clip(0, rows - 1), column.clip(0, columns - 1)

    def lost_places(self, piece: Piece, holes: Floats | None) -> list[str]:
        """Name the largest caves of which a mesh has less than half the floor, by their middles in terrain space."""
        shape = self.covered.shape[0], self.covered.shape[1]
        wanted = self.covered if holes is None else self.covered & (resample_texels(holes, shape) == 0)
        kept = _covered(piece.vertices[:, POSITION], piece.triangles, self.rect, shape)
        rows, columns = np.nonzero(wanted)
        patch = rows * _PATCHES // shape[0], columns * _PATCHES // shape[1]
        cave = _connected(patch)
        areas = np.bincount(cave)
        lost = np.flatnonzero(2 * np.bincount(cave, kept[rows, columns]) < areas)
        places = []
        for number in lost[np.argsort(-areas[lost], kind="stable")]:
            x = self.rect.x_min + columns[cave == number].mean() * self.rect.width / (shape[1] - 1)
            y = self.rect.y_max - rows[cave == number].mean() * self.rect.depth / (shape[0] - 1)
            places.append(f"({x:.1f}, {y:.1f})")
        if len(places) > _MAX_NAMED:
            return [*places[:_MAX_NAMED], f"{len(places) - _MAX_NAMED} more places"]
        return places


def caves_of(snapshot: TerrainSnapshot) -> Caves | None:
    if not snapshot.mesh:
        return None
    mesh = snapshot.mesh
    rect = snapshot.rect_in_metres
    (rows, columns) = snapshot.heightmap.shape
    known = _found.setdefault(mesh, {})
    key = (rect, rows, columns, snapshot.scale[2])
    if key not in known:
        known[key] = _covered(mesh.positions * snapshot.scale, mesh.triangles, rect, (rows, columns))
    return Caves(known[key], rect) if known[key].any() else None


def _covered(positions: NDArray, triangles: NDArray[np.int32], rect: Rect, shape: Shape) -> Flags:
    """Mark the texels that have two floors. Only faces that look up count, so a slab's underside makes no cave."""
    areas = areas_from_above(positions, triangles)
    if areas.sum() < -np.abs(areas).sum() / 4:
        # The mesh is wound the other way.
        areas = -areas
    floors = triangles[areas > 0]
    is_one_sheet = areas.min() >= 0 and areas.sum() <= rect.width * rect.depth * (1 + 1e-5)
    if is_one_sheet or not len(floors) or not (top := rasterize(positions, floors, rect, shape)).overlaps:
        return np.zeros(shape, bool)
    bottom = rasterize(positions * [1, 1, -1], floors, rect, shape)
    gaps = top.sample(floors, positions[:, 2]) - bottom.sample(floors, positions[:, 2])
    return gaps > rect.width / (shape[1] - 1) / 2


def _widened(marked: Flags) -> Flags:
    for _ in range(_MARGIN):
        marked = _spread(marked)
    return marked


def _spread(values: NDArray) -> NDArray:
    """Return the largest value of each 3 x 3 neighbourhood."""
    padded = np.pad(values, 1)
    rows = np.maximum(np.maximum(padded[:-2], padded[1:-1]), padded[2:])
    return np.maximum(np.maximum(rows[:, :-2], rows[:, 1:-1]), rows[:, 2:])


def _connected(patches: tuple[NDArray, NDArray]) -> NDArray[np.intp]:
    """Label the patches, so that those that touch have the same number."""
    numbers = np.zeros((_PATCHES, _PATCHES), np.intp)
    numbers[patches] = patches[0] * _PATCHES + patches[1] + 1
    while not np.array_equal(spread := np.where(numbers > 0, _spread(numbers), 0), numbers):
        numbers = spread
    return numbers[patches]
