"""A model's lower-detail meshes.

Leaves and blades are many separate scraps, which no edge collapse can join. So some are left out, and the rest grow to
cover the same area (Cook et al., "Stochastic Simplification of Aggregate Detail"). The vertices of all else are merged
on a grid, which works on any mesh, however it is connected.
"""

import math

import numpy as np
from numpy.typing import NDArray

from ...terrain.ground.surface import Floats
from ...terrain.plants.parts import Part, joined
from ...terrain.plants.shade import LEAF_TRANSMISSION

Labels = NDArray[np.intp]

_MAX_LODS = 6
# Each LOD aims at this share of the triangles of the one before, and ships if it has at most the second share.
_STEP = 0.25
_WORTHWHILE = 0.7
_FEWEST_TRIANGLES = 12
_FEWEST_SOLID_TRIANGLES = 24
# A leaf has at most so many triangles, and foliage has at least so many leaves.
_LEAF_TRIANGLES = 40
_FEWEST_LEAVES = 12
_FEWEST_KEPT_LEAVES = 6
# A leaf grows to this share of the model's size at most.
_LARGEST_LEAF = 0.7
# Thinned foliage must cover this share of what it did, seen along each axis on a grid of so many cells.
_LEAST_COVER = 0.9
_COVER_CELLS = 12
_COVER_SAMPLES = 8000


def lods_of(parts: list[Part]) -> list[list[Part]]:
    """Return the parts of each LOD, starting with `parts` themselves."""
    size = float(np.ptp(np.concatenate([part.positions for part in parts]), axis=0).max())
    split = [leaves_and_rest(part) for part in parts]
    leaves = [each for each, _ in split]
    solids = [each for _, each in split]
    lods = [parts]
    for number in range(1, _MAX_LODS):
        if _triangles(lods[-1]) <= _FEWEST_TRIANGLES:
            break
        solids = [solid and _clustered(solid, size) for solid in solids]
        thinned = [each and _thinned(each, _STEP**number, size) for each in leaves]
        lod = [joined([each for each in pair if each]) for pair in zip(thinned, solids, strict=True) if any(pair)]
        if _triangles(lod) <= _WORTHWHILE * _triangles(lods[-1]):
            lods.append(lod)
    return lods


def usual_counts(triangles: int) -> list[int]:
    """Return about the triangles of each LOD of a model that has this many."""
    counts = [triangles]
    while len(counts) < _MAX_LODS and _WORTHWHILE * counts[-1] >= _FEWEST_SOLID_TRIANGLES:
        counts.append(max(round(_STEP * counts[-1]), _FEWEST_SOLID_TRIANGLES))
    return counts


def _triangles(parts: list[Part]) -> int:
    return sum(len(part.triangles) for part in parts)


def _labels(rows: NDArray) -> Labels:
    """Number the distinct rows."""
    order = np.lexsort(rows.T)
    labels = np.empty(len(rows), np.intp)
    labels[order] = np.cumsum(np.append(False, (rows[order[1:]] != rows[order[:-1]]).any(axis=1)))
    return labels


def _islands(part: Part) -> Labels:
    """Number the connected pieces, and return each vertex's. Vertices at one place are connected."""
    places = _labels(part.positions)
    corners = places[part.triangles]
    roots = np.arange(places.max() + 1)
    while (roots[corners] != (least := roots[corners].min(axis=1, keepdims=True))).any():
        np.minimum.at(roots, roots[corners].ravel(), least.repeat(3))
        while (roots != roots[roots]).any():
            roots = roots[roots]
    return np.unique(roots, return_inverse=True)[1][places]


def _means(labels: Labels, values: NDArray) -> NDArray:
    return np.stack([np.bincount(labels, column) for column in values.T], axis=1) / np.bincount(labels)[:, None]


def _boxes(labels: Labels, points: NDArray) -> tuple[NDArray, NDArray]:
    """Return the least corner and the extent of each label's points."""
    ordered = points[np.argsort(labels, kind="stable")]
    counts = np.bincount(labels)
    low = np.minimum.reduceat(ordered, np.cumsum(counts) - counts)
    return low, np.maximum.reduceat(ordered, np.cumsum(counts) - counts) - low


def _flatness(part: Part, islands: Labels) -> NDArray:
    """Return 1 for each flat piece, down to 0 for a closed one or a tube."""
    first, second, third = part.positions[part.triangles.T]
    areas = np.cross(second - first, third - first)
    means = _means(islands[part.triangles[:, 0]], np.column_stack([areas, np.linalg.norm(areas, axis=1)]))
    return np.linalg.norm(means[:, :3], axis=1) / np.maximum(means[:, 3], 1e-30)


def leaves_and_rest(part: Part) -> tuple[Part | None, Part | None]:
    islands = _islands(part)
    owners = islands[part.triangles[:, 0]]
    counts = np.bincount(owners)
    # A few triangles back to back are a leaf with two sides.
    is_leaf = (counts <= _LEAF_TRIANGLES) & ((_flatness(part, islands) > 0.3) | (counts <= 4))
    if is_leaf.sum() < _FEWEST_LEAVES:
        return None, part
    chosen = is_leaf[owners]
    rest = None if chosen.all() else part.with_triangles(part.triangles[~chosen])
    return part.with_triangles(part.triangles[chosen]), rest


def _thinned(leaves: Part, share: float, size: float) -> Part:
    """Keep that share of the leaves, or more where they cannot grow enough to fill the crown."""
    islands = _islands(leaves)
    count = islands.max() + 1
    kept = max(round(share * count), _FEWEST_KEPT_LEAVES)
    least = _LEAST_COVER * _cover(leaves, leaves)
    while kept < count:
        if _cover(fewer := _fewer_and_larger(leaves, islands, kept, size), leaves) >= least:
            return fewer
        kept = math.ceil(1.25 * kept)
    return leaves


def _cover(leaves: Part, whole: Part) -> float:
    """Return about the share of the box of `whole` that the leaves hide, as if they lay at random in each cell."""
    corners = leaves.positions[leaves.triangles].astype(np.float64)
    areas = np.abs(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])) / 2
    repeats = math.ceil(_COVER_SAMPLES / len(corners))
    points = np.random.default_rng(0).dirichlet([1, 1, 1], repeats) @ corners
    cell = np.maximum(np.ptp(whole.positions, axis=0), 1e-9) / _COVER_CELLS
    x, y, z = ((points.reshape(-1, 3) - whole.positions.min(axis=0)) / cell).astype(np.intp).clip(0, _COVER_CELLS - 1).T
    # These are the leaves' areas as seen along each axis, in cells.
    depths = (areas * cell / cell.prod() * (1 - LEAF_TRANSMISSION) / repeats).repeat(repeats, axis=0)
    cells = np.column_stack([y, x + _COVER_CELLS, x + 2 * _COVER_CELLS]) * _COVER_CELLS + np.column_stack([z, z, y])
    return float(np.mean(1 - np.exp(-np.bincount(cells.ravel(), depths.ravel(), 3 * _COVER_CELLS**2))))


def _fewer_and_larger(leaves: Part, islands: Labels, kept: int, size: float) -> Part:
    """Keep leaves that are spread evenly through the crown, and grow them to the area of all."""
    count = islands.max() + 1
    chosen = _spread_choice(_means(islands, leaves.positions), np.arange(count), kept)
    part = leaves.with_triangles(leaves.triangles[np.isin(islands[leaves.triangles[:, 0]], chosen)])
    islands = _islands(part)
    centres = _means(islands, part.positions)[islands]
    offsets = part.positions - centres
    spread = _means(islands, (offsets[:, :, None] * offsets[:, None]).reshape(-1, 9)).reshape(-1, 3, 3)
    axes = np.linalg.eigh(spread)[1]
    _, width, length = np.maximum(_boxes(islands, np.einsum("nji,nj->ni", axes[islands], offsets))[1], 1e-9).T
    # A blade that is long already grows only wider.
    longer = np.clip(_LARGEST_LEAF * size / length, 1, np.sqrt(count / kept))
    wider = np.clip(_LARGEST_LEAF * size / width, 1, count / kept / longer)
    growth = np.stack([np.minimum(wider, longer), wider, longer], axis=1)
    grown = np.einsum("nij,nj->ni", (axes * growth[:, None] @ axes.transpose(0, 2, 1))[islands], offsets) + centres
    positions = grown.clip(leaves.positions.min(axis=0), leaves.positions.max(axis=0)).astype(np.float32)
    return part._replace(attributes=part.attributes | {"POSITION": positions})


def _spread_choice(points: NDArray, numbers: Labels, count: int) -> list[int]:
    """Halve the points across their longest side into `count` equal groups, and return the middlemost of each."""
    own = points[numbers]
    if count == 1:
        return [numbers[np.linalg.norm(own - own.mean(axis=0), axis=1).argmin()]]
    ordered = numbers[np.argsort(own[:, np.ptp(own, axis=0).argmax()], kind="stable")]
    first, second = np.split(ordered, [len(numbers) * (count // 2) // count])
    return _spread_choice(points, first, count // 2) + _spread_choice(points, second, count - count // 2)


def _clustered(part: Part, size: float) -> Part:
    """Merge vertices on the finest grid that leaves about a quarter of the triangles."""
    target = max(_STEP * len(part.triangles), _FEWEST_SOLID_TRIANGLES)
    if len(part.triangles) <= target:
        return part
    islands = _islands(part)
    low, extent = _boxes(islands, part.positions)

    def merged(cell: float) -> tuple[Labels, NDArray[np.intp]]:
        # A long piece keeps two cells across, so that a thin trunk stays.
        cells = np.maximum(np.rint(extent / cell), np.where(extent.max(axis=1, keepdims=True) > cell, 2, 1))[islands]
        places = np.minimum((part.positions - low[islands]) / np.maximum(extent[islands], 1e-20) * cells, cells - 1)
        clusters = _labels(np.column_stack([islands, places.astype(np.intp)]))
        corners = clusters[part.triangles]
        whole = np.flatnonzero((corners != np.roll(corners, 1, axis=1)).all(axis=1))
        if not len(whole):
            return clusters, whole
        return clusters, whole[np.sort(np.unique(_labels(np.sort(corners[whole], axis=1)), return_index=True)[1])]

    fine = size / np.sqrt(len(part.triangles)) / 4
    coarse = size / 2
    for _ in range(6):
        middle = np.sqrt(fine * coarse)
        fine, coarse = (middle, coarse) if len(merged(middle)[1]) > target else (fine, middle)
    clusters, kept = merged(coarse)
    if len(kept) < target / 4:
        return part
    positions = _filling(_means(clusters, part.positions)[clusters], islands, low, extent)
    # Each corner keeps its own UVs, so no seam tears.
    shared = _labels(np.column_stack([clusters, _charts(part)]))
    counts = np.bincount(shared)
    attributes = {name: _means(shared, values).astype(np.float32) for name, values in part.attributes.items()}
    attributes["POSITION"] = _means(shared, positions).astype(np.float32)
    normals = attributes["NORMAL"] + 1e-3 * part.attributes["NORMAL"][np.argsort(shared)[np.cumsum(counts) - 1]]
    attributes["NORMAL"] = normals / np.linalg.norm(normals, axis=1, keepdims=True)
    return part._replace(attributes=attributes).with_triangles(shared[part.triangles[kept]].astype(np.int32))


def _charts(part: Part) -> Labels:
    """Number the pieces that share vertices, which seams and sharp edges divide."""
    distinct = np.arange(len(part.positions), dtype=np.float32)[:, None]
    return _islands(part._replace(attributes={"POSITION": distinct}))


def _filling(points: NDArray, islands: Labels, low: NDArray, extent: NDArray) -> Floats:
    """Stretch each piece back to its box, since averaging shrinks it."""
    new_low, new_extent = _boxes(islands, points)
    shares = (points - new_low[islands] + 1e-9) / (new_extent[islands] + 2e-9)
    return (low[islands] + shares * extent[islands]).astype(np.float32)
