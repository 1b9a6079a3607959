"""Place one kind of plant on one terrain. Blender and recipes both do it here."""

import math
import operator
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...errors import TerrainError
from ..ground.mesh_index import MeshIndex
from ..ground.surface import Floats, Surface, bilinear
from ..model.scatter import Scatter
from ..model.spec import Rect
from ..weights.channels import HOLES, PLANT_PAINT
from ..weights.grid import FULL, Patch, WeightGrid, Window
from .brush import ADDED, REMOVED
from .clearings import Props, Road, on_roads
from .pattern import Bits, Numbers, Pattern, hashed, uniform

# This bounds one kind on one terrain, were its layer everywhere.
MAX_SCATTERED = 20_000_000
# A chunk has about this many candidates, which takes less than a frame, and at most this many cells a side.
_CHUNK_CANDIDATES = 20_000
_CHUNK_SIDE = 256


class Plants(NamedTuple):
    # They are in the world, in metres.
    positions: Floats
    # They are quaternions, with W first.
    rotations: Floats
    sizes: Floats
    # This is the layer's weight under each.
    weights: Floats
    # A plant keeps its id for as long as it stands.
    ids: Bits

    def matrices(self) -> Floats:
        """Return [plant, 3, 4], from a model to the world."""
        w, x, y, z = self.rotations.T
        turned = [
            [0.5 - y * y - z * z, x * y - w * z, x * z + w * y],
            [x * y + w * z, 0.5 - x * x - z * z, y * z - w * x],
            [x * z - w * y, y * z + w * x, 0.5 - x * x - y * y],
        ]
        return np.dstack([(np.array(turned) * (2 * self.sizes)).transpose(2, 0, 1), self.positions])

    def variations(self) -> NDArray[np.int32]:
        """Return numbers that tell, modulo the count of a kind's models, which one each plant is."""
        return (hashed(self.ids, 4) >> 8).astype(np.int32)


_NONE = Plants(
    np.empty((0, 3), np.float32),
    np.empty((0, 4), np.float32),
    np.empty(0, np.float32),
    np.empty(0, np.float32),
    np.empty(0, np.uint32),
)


def joined(parts: Sequence[Plants]) -> Plants:
    return Plants(*map(np.concatenate, zip(_NONE, *parts, strict=True)))


@dataclass(frozen=True, eq=False)
class Site:
    """A site is all that the plants of a terrain depend on, apart from their kind."""

    rect: Rect
    # This is in object space. Plants stand on a mesh where there is one.
    ground: MeshIndex | Surface
    weights: WeightGrid
    # It has the texels of the weights, as the plant brush's paint has.
    holes: WeightGrid
    # It leads from object space to the world.
    matrix: NDArray[np.float64] = field(default_factory=lambda: np.eye(4))
    # These metres lead from terrain space to the level's, where the pattern lies.
    offset: tuple[float, float] = (0.0, 0.0)
    roads: tuple[Road, ...] = ()
    props: Props = field(default_factory=Props)

    @property
    def scale(self) -> Numbers:
        return np.linalg.norm(self.matrix[:3, :2], axis=0)

    @property
    def area(self) -> float:
        return float(self.rect.width * self.rect.depth * self.scale.prod())


def check_count(kind: Scatter, area: float) -> None:
    if Pattern(kind).density * area > MAX_SCATTERED:
        raise TerrainError(f"density must be at most {MAX_SCATTERED / area:.3g} here, not {kind.density:g}")


class _Chunk(NamedTuple):
    # These blocks of paint were read for it.
    blocks: list[Patch | None]
    plants: Plants
    checksum: int


class Placement:
    """This places one kind on one terrain. It remembers its chunks, and redoes only those whose paint changed."""

    def __init__(self) -> None:
        self._inputs: object = None
        self._chunks: dict[Window, _Chunk] = {}
        # It is false until an update has run to its end.
        self.is_whole = False

    @property
    def plants(self) -> Plants:
        return joined([chunk.plants for chunk in self._chunks.values()])

    @property
    def checksum(self) -> int:
        return zlib.crc32(np.array([chunk.checksum for chunk in self._chunks.values()], np.uint32).tobytes())

    def update(self, kind: Scatter, layer: int, site: Site, paint: WeightGrid) -> Iterator[None]:
        """Yield after each chunk, so that the caller can pause or give up. `paint` is that of the plant brush."""
        if not site.area:
            raise TerrainError("the terrain is scaled to nothing along X or Y")
        check_count(kind, site.area)
        place = site.rect, site.weights.shape, site.matrix.tobytes(), site.offset
        inputs = kind, layer, place, site.ground, site.roads, site.props.meshes
        if inputs != self._inputs:
            self._inputs = inputs
            self._chunks = {}
            self.is_whole = False
        pattern = Pattern(kind)
        for window in _windows(site, pattern):
            keys = [key for key, _ in paint.block_windows(window)]
            blocks = [grid.blocks.get(key) for grid in (site.weights, site.holes, paint) for key in keys]
            known = self._chunks.get(window)
            if known is None or not all(map(operator.is_, blocks, known.blocks)):
                plants = _grown(kind, layer, site, paint, pattern, window)
                self._chunks[window] = _Chunk(blocks, plants, zlib.crc32(b"".join(map(np.ndarray.tobytes, plants))))
                yield
        self.is_whole = True


def place(kind: Scatter, layer: int, site: Site, paint: WeightGrid | None = None) -> Plants:
    placement = Placement()
    for _ in placement.update(kind, layer, site, paint or WeightGrid(site.weights.shape)):
        pass
    return placement.plants


def _windows(site: Site, pattern: Pattern) -> Iterator[Window]:
    """Yield the texels of each chunk. Neighbours share those along their border."""
    rows, columns = site.weights.shape
    per_cell = pattern.candidates_per_square_metre * site.area / ((rows - 1) * (columns - 1))
    side = min(math.ceil(math.sqrt(_CHUNK_CANDIDATES / per_cell)), _CHUNK_SIDE) if per_cell else 0
    for top, left in product(range(0, rows - 1, side), range(0, columns - 1, side)) if side else ():
        yield Window(top, left, min(top + side + 1, rows), min(left + side + 1, columns))


def _grown(kind: Scatter, layer: int, site: Site, paint: WeightGrid, pattern: Pattern, window: Window) -> Plants:
    ids, planes = site.weights.read(window)
    weight_plane = planes[ids == layer].sum(axis=0, dtype=np.float32) / np.float32(FULL)
    brushed = PLANT_PAINT.read(paint, window)
    if not weight_plane.any() and not brushed[ADDED].any():
        return _NONE
    scale = site.scale
    rows, columns = site.weights.shape
    left, top = (site.rect.x_min, site.rect.y_max) * scale + site.offset
    across, down = (site.rect.width / (columns - 1), site.rect.depth / (rows - 1)) * scale
    x_min, x_max = (left + column * across for column in (window.left, window.right - 1))
    y_max, y_min = (top - row * down for row in (window.top, window.bottom - 1))
    found = pattern.within(Rect(x_min, y_min, x_max, y_max))
    texels = (y_max - found.y) / down, (found.x - x_min) / across
    weights = bilinear(weight_plane, *texels)
    shares = weights * pattern.clumps(found.x, found.y)
    if brushed.any():
        added, removed = (bilinear(brushed[plane], *texels) for plane in (ADDED, REMOVED))
        shares = shares * (1 - removed) + added * np.maximum(1 - shares, 0)
    if (holes := HOLES.read(site.holes, window)[0]).any():
        shares[bilinear(holes, *texels) > 0] = 0
    kept = np.flatnonzero(found.ranks < shares)
    x = (found.x[kept] - site.offset[0]) / scale[0]
    y = (found.y[kept] - site.offset[1]) / scale[1]
    points, normals = _on_ground(site, x, y)
    stands = np.isfinite(points[:, 2]) & (normals[:, 2] >= math.cos(math.radians(kind.max_slope)) - 1e-9)
    # What is scattered on a road's own layer is meant to lie on it.
    roads = [road for road in site.roads if road.layer != layer]
    stands[stands] = ~on_roads(roads, points[stands], kind.clearance)
    stands[stands] = ~site.props.cover(points[stands], kind.clearance)
    plant_ids = found.ids[kept[stands]]
    return Plants(
        points[stands].astype(np.float32),
        _rotations(kind, plant_ids, normals[stands]),
        _within(kind.size, uniform(plant_ids, 0)).astype(np.float32),
        weights[kept[stands]].astype(np.float32),
        plant_ids,
    )


def _on_ground(site: Site, x: Numbers, y: Numbers) -> tuple[Numbers, Numbers]:
    """Return the world's points and unit normals at object-space coordinates."""
    if isinstance(site.ground, MeshIndex):
        heights, normals = site.ground.top_at(x, y)
    else:
        heights = site.ground.height_at(x, y)
        normals = bilinear(site.ground.normals, *site.ground.texel_at(x, y)).T
    linear = site.matrix[:3, :3]
    normals = normals @ np.linalg.pinv(linear)
    normals /= np.copysign(np.maximum(np.linalg.norm(normals, axis=1), 1e-30), normals[:, 2])[:, None]
    return np.column_stack([x, y, heights]) @ linear.T + site.matrix[:3, 3], normals


def _within(limits: tuple[float, float], shares: Numbers) -> Numbers:
    return limits[0] + (limits[1] - limits[0]) * shares


def _rotations(kind: Scatter, ids: Bits, normals: Numbers) -> Floats:
    """Turn each plant about its own axis, and then tip that axis over."""
    # A tip is a complex number: its argument is the way, and its length is the angle.
    downhill = np.exp(1j * np.arctan2(normals[:, 1], normals[:, 0]))
    tip = downhill * (kind.lean * np.arccos(np.minimum(normals[:, 2], 1)))
    if kind.tilt:
        tip += np.exp(2j * np.pi * uniform(ids, 2)) * (math.radians(kind.tilt) * np.sqrt(uniform(ids, 3)))
    half_tip = np.abs(tip) / 2
    turn = np.exp(0.5j * np.radians(_within(kind.turn, uniform(ids, 1))))
    about_z = np.cos(half_tip) * turn
    sideways = 0.5j * tip * np.sinc(half_tip / np.pi) * turn.conj()
    return np.column_stack([about_z.real, sideways.real, sideways.imag, about_z.imag]).astype(np.float32)
