"""A cave's paint as it is stored: by place and facing, so that it does not depend on the mesh's vertices."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from ...errors import TerrainError
from ..ground.surface import Floats
from ..ground.transforms import transformed
from ..weights.grid import FULL
from .lattice import FACINGS, STEPS, Keys, Numbers, find, keys_of, places_of
from .sites import Sites

# Paint follows a face that has moved up to this many cells along its normal.
_FOLLOWS = 24


@dataclass(frozen=True, eq=False)
class CavePaint:
    """It has a record for every site, painted or not, so that a face that moves finds its own."""

    # These are in object space.
    places: Floats = field(default_factory=lambda: np.zeros((0, 3), np.float32))
    facing: NDArray[np.uint8] = field(default_factory=lambda: np.zeros(0, np.uint8))
    ids: NDArray[np.uint16] = field(default_factory=lambda: np.zeros(0, np.uint16))
    # These are [layer, record]. As on the ground, they sum to how much of the rules they cover.
    planes: NDArray[np.uint16] = field(default_factory=lambda: np.zeros((0, 0), np.uint16))

    def on(self, sites: Sites, ids: Sequence[int]) -> Floats:
        """Return [layer, site] for these layers."""
        records = self._records_of(sites)
        found = np.flatnonzero(records >= 0)
        values = np.zeros((len(ids), len(records)), np.float32)
        for layer_id, plane in zip(self.ids.tolist(), self.planes, strict=True):
            if layer_id in ids:
                values[ids.index(layer_id), found] = plane[records[found]] / np.float32(FULL)
        return values

    def with_values(self, sites: Sites, ids: Sequence[int], values: Floats) -> "CavePaint":
        """Replace the paint at the sites. The paint of faces that are gone stays, in case they come back."""
        kept = np.setdiff1d(np.flatnonzero(self.planes.any(axis=0)), self._records_of(sites))
        all_ids = np.union1d(self.ids, ids).astype(np.uint16)
        planes = np.zeros((len(all_ids), len(sites.point) + len(kept)), np.uint16)
        planes[np.searchsorted(all_ids, ids), : len(sites.point)] = np.rint(values.clip(0, 1) * FULL)
        planes[np.searchsorted(all_ids, self.ids), len(sites.point) :] = self.planes[:, kept]
        places = places_of(sites.points[sites.point]) * sites.cell / sites.scale - sites.offset
        used = planes.any(axis=1)
        return CavePaint(
            np.concatenate([places, self.places[kept]]).astype(np.float32),
            np.concatenate([sites.facing, self.facing[kept]]).astype(np.uint8),
            all_ids[used],
            planes[used],
        )

    def renumbered(self, new_ids: Mapping[int, int]) -> "CavePaint":
        """Return the same paint under other ids. The paint of an id that is not listed is left out."""
        ids = sorted({new_ids[old] for old in self.ids.tolist() if old in new_ids})
        planes = np.zeros((len(ids), len(self.facing)), np.uint32)
        for old, plane in zip(self.ids.tolist(), self.planes, strict=True):
            if old in new_ids:
                planes[ids.index(new_ids[old])] += plane
        return CavePaint(self.places, self.facing, np.array(ids, np.uint16), planes.clip(max=FULL).astype(np.uint16))

    def without_layer(self, layer_id: int) -> "CavePaint":
        """Lift a layer off as `weights.compose.without_layer` does, so that what lay under it closes the gap."""
        others = self.ids != layer_id
        left = np.maximum(FULL - self.planes[~others].sum(axis=0, dtype=np.int32), 1)
        planes = np.rint(self.planes[others] / left * FULL).clip(max=FULL).astype(np.uint16)
        return replace(self, ids=self.ids[others], planes=planes)

    def moved(self, matrix: NDArray[np.float64]) -> "CavePaint":
        places = transformed(self.places, matrix).astype(np.float32)
        turned = (FACINGS @ np.linalg.inv(matrix[:3, :3]) @ FACINGS.T).argmax(axis=1).astype(np.uint8)
        return replace(self, places=places, facing=turned[self.facing])

    def _records_of(self, sites: Sites) -> Numbers:
        """Return each site's record, or -1."""
        records = np.full(len(sites.point), -1)
        if not len(self.ids):
            return records
        stored = _with_facing(keys_of(np.rint((self.places + sites.offset) * sites.scale / sites.cell)), self.facing)
        points = sites.points[sites.point]
        outward = STEPS[sites.facing // 2]

        def take(among: Numbers, shifts: Sequence[Keys], facings: Sequence[Numbers]) -> None:
            keys, first = np.unique(stored[among], return_index=True)
            for shift in shifts:
                for facing in facings:
                    missing = np.flatnonzero(records < 0)
                    found = find(keys, _with_facing(points[missing] + shift[missing], facing[missing]))
                    records[missing[found >= 0]] = among[first[found[found >= 0]]]

        every = np.arange(len(stored))
        take(every, [outward * 0], [sites.facing])
        deserted = np.setdiff1d(every, records)
        take(every, [outward, -outward], [sites.facing])
        # Further off, only paint whose own face has gone is taken, so a new cave takes none from the one below it.
        take(deserted, [outward * (way * far) for far in range(2, _FOLLOWS) for way in (1, -1)], [sites.facing])
        beside = [np.full_like(points, step) for step in (0, *STEPS, *-STEPS)]
        take(every, beside, [sites.facing, *(np.full_like(sites.facing, each) for each in range(len(FACINGS)))])
        return records

    def to_bytes(self) -> bytes:
        counts = np.array([len(self.facing), len(self.ids)], "<u4")
        parts = counts, self.places.T.astype("<f4"), self.facing, self.ids.astype("<u2"), self.planes.astype("<u2")
        return zlib.compress(b"".join(part.tobytes() for part in parts), 1)

    @classmethod
    def from_bytes(cls, stored: bytes) -> "CavePaint":
        try:
            data = zlib.decompress(stored)
            count, layers = np.frombuffer(data, "<u4", 2).tolist()
            return cls(
                np.frombuffer(data, "<f4", 3 * count, 8).reshape(3, count).T,
                np.frombuffer(data, np.uint8, count, 8 + 12 * count),
                np.frombuffer(data, "<u2", layers, 8 + 13 * count),
                np.frombuffer(data, "<u2", layers * count, 8 + 13 * count + 2 * layers).reshape(layers, count),
            )
        except (zlib.error, ValueError):
            raise TerrainError("the paint of its caves is damaged") from None


def _with_facing(keys: Keys, facing: NDArray) -> Keys:
    return keys * 8 + facing
