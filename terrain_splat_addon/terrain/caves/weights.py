"""A cave's weights: its paint over its rules, and the ground's own weights where its faces come out into the open."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..ground.surface import Floats, Surface
from ..model.spec import TerrainSpec
from ..weights.grid import BLOCK, FULL, WeightGrid
from .lattice import FACINGS
from .rules import Followed, ruled_weights
from .sites import Sites

# This is how many layers, each laid from one side, a pixel of a cave shows.
CAVE_SLOTS = 4
# A face takes nothing from a side whose cosine to its normal is below the first, as that would smear.
FACING_RANGE = 0.2, 0.45
# No light is traced off a cave's walls. This share of the sky's stands in for it, so that a deep cave is not black.
BOUNCED_LIGHT = 0.2
# This is what is left for a face that suits none of the sides around it.
LEAST_FACING = 1e-5


@dataclass(frozen=True, eq=False)
class CaveWeights:
    sites: Sites
    # These are the layers that have weight.
    ids: tuple[int, ...]
    # These are [site, layer], and sum to 1 at each site.
    weights: Floats

    def by_point(self) -> Floats:
        """Return [point, facing, layer]. A point's sum to 1."""
        sites = self.sites
        values = np.zeros((len(sites.points), len(FACINGS), len(self.ids)), np.float32)
        values[sites.point, sites.facing] = self.weights * sites.presence[:, None]
        return values

    def at(self, positions: NDArray, by_point: Floats) -> Floats:
        """Filter any values of the points at positions in terrain space. They are zero away from the caves."""
        values = np.zeros((len(positions), *by_point.shape[1:]), np.float32)
        for point, share in zip(*self.sites.around(positions), strict=True):
            values += by_point[point] * share.reshape(-1, *[1] * (by_point.ndim - 1))
        return values


def suitability(normals: Floats) -> Floats:
    """Return [face, facing]: how far a face with that unit normal may be laid from each side."""
    low, high = FACING_RANGE
    return ((normals @ FACINGS.T - low) / (high - low)).clip(LEAST_FACING, 1)


class CaveLayers:
    """This holds what a cave's weights are made of besides paint. Arrays are [layer, site], ordered as `ids`."""

    def __init__(
        self, spec: TerrainSpec, sites: Sites, surface: Surface, ground: WeightGrid, followed: Followed
    ) -> None:
        self.sites = sites
        self.ids = [layer.id for layer in spec.layers]
        self.rules = ruled_weights(spec, sites, surface, followed, over_paint=False)
        self._over_paint = ruled_weights(spec, sites, surface, followed, over_paint=True)
        self._ground = ground_weights(sites, surface, ground, self.ids)

    def weights(self, paint: Floats) -> CaveWeights:
        own = covering(self._over_paint, covering(paint, self.rules))
        weights = self._ground + (own - self._ground) * self.sites.hidden
        weights[weights < 1 / 255] = 0
        used = np.flatnonzero(weights.any(axis=1))
        weights = weights[used] / np.maximum(weights.sum(axis=0), np.float32(1e-12))
        return CaveWeights(self.sites, tuple(self.ids[number] for number in used), np.ascontiguousarray(weights.T))


def covering(above: Floats, beneath: Floats) -> Floats:
    return above + beneath * np.maximum(1 - above.sum(axis=0), 0)


def ground_weights(sites: Sites, surface: Surface, grid: WeightGrid, ids: list[int]) -> Floats:
    """Read a grid from above at the sites, as [layer, site]. A texel counts less the further it lies above or below."""
    x, y, z = (sites.positions / sites.scale - sites.offset).T
    rows, columns = (place.clip(0, side - 1) for place, side in zip(surface.texel_at(x, y), grid.shape, strict=True))
    top = np.minimum(rows, grid.shape[0] - 2).astype(np.intp)
    left = np.minimum(columns, grid.shape[1] - 2).astype(np.intp)
    row = top + np.array([0, 0, 1, 1])[:, None]
    column = left + np.array([0, 1, 0, 1])[:, None]
    apart = (surface.heights[row, column] - z) * sites.scale[2] / (2 * max(surface.texel_size))
    shares = ((1 - np.abs(row - rows)) * (1 - np.abs(column - columns)) + 1e-3) / (1 + apart**4)
    shares /= shares.sum(axis=0) * FULL
    weights = np.zeros((len(ids), *row.shape), np.float32)
    blocks = row // BLOCK * grid.shape[1] + column // BLOCK
    for number in np.unique(blocks).tolist():
        if block := grid.blocks.get(divmod(number, grid.shape[1])):
            within = blocks == number
            for layer_id, plane in zip(block.ids.tolist(), block.planes, strict=True):
                if layer_id in ids:
                    weights[ids.index(layer_id)][within] = plane[row[within] % BLOCK, column[within] % BLOCK]
    return (weights * shares.astype(np.float32)).sum(axis=1)
