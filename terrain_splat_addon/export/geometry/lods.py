"""Lower-detail meshes for chunks. Each keeps its chunk's rim, so any two chunks meet whatever detail they show."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...base.limits import PIXELS_A_METRE
from ...terrain.model.spec import Rect
from .caves import Caves
from .collapse import Reduction, Restraints
from .creases import strays, with_new_normals
from .piece import NORMAL, POSITION, Piece
from .refinement import QUICK, PointRefinement
from .topology import Doubles, Numbers, areas_from_above, joined, open_edges, welded
from .triangulation import CrossingEdgesError, Triangulation

# A mesh that keeps more of the last one's triangles than this is not worth its memory.
_MOST_KEPT = 0.75
# Each mesh takes over at least this many times as far away as the last, or as its chunk's radius.
_LEAST_STEP = 1.5
# Greedy insertion leaves most errors under this share of the worst.
_USUAL_OF_WORST = 0.6
_UNITS = 1 << 24

# A mesh with fewer triangles, and its error in metres.
Simplified = tuple[Piece, float]


class Lod(NamedTuple):
    piece: Piece
    # Metres from the chunk's centre to the camera, from which it is drawn.
    distance: float


def chunk_lods(chunks: Sequence[Piece], count: int, level: Rect, caves: Caves | None = None) -> list[list[Lod]]:
    """For each chunk, up to `count` meshes: only those that are drawn from somewhere on the `level`."""
    views = [_radius_and_reach(chunk, level) for chunk in chunks]
    seen = [number for number, (radius, reach) in enumerate(views) if count and _LEAST_STEP * radius < reach]
    pieces = {number: piece for number in seen if len((piece := welded(chunks[number])).triangles)}
    sheets = {number: piece for number, piece in pieces.items() if _is_sheet(piece, caves)}
    try:
        refined = dict(zip(sheets, _refined(list(sheets.values()), count), strict=True)) if sheets else {}
    except CrossingEdgesError:
        refined = {}
    lods: list[list[Lod]] = [[] for _ in chunks]
    for number, piece in pieces.items():
        radius, reach = views[number]
        distance = radius
        triangles = len(piece.triangles)
        for fewer, error in refined.get(number) or _collapsed(piece, count):
            if not 0 < len(fewer.triangles) <= _MOST_KEPT * triangles:
                continue
            distance = max(_LEAST_STEP * distance, radius + error * PIXELS_A_METRE)
            if distance >= reach:
                break
            triangles = len(fewer.triangles)
            has_creases = number not in refined or len(piece.vertices) < len(chunks[number].vertices)
            lods[number].append(
                Lod(with_new_normals(fewer, strays(fewer)) if has_creases else fewer, round(distance, 3))
            )
    return lods


def _radius_and_reach(chunk: Piece, level: Rect) -> tuple[float, float]:
    """The reach is the distance from the chunk's centre to the level's furthest corner."""
    low, high = chunk.vertices[:, POSITION].min(axis=0), chunk.vertices[:, POSITION].max(axis=0)
    away = np.abs(np.reshape(level, (2, 2)) - (low + high)[:2] / 2).max(axis=0)
    return float(np.linalg.norm(high - low)) / 2, float(np.hypot(*away))


def _is_sheet(piece: Piece, caves: Caves | None) -> bool:
    """Tell whether all of it is seen from above, with no seam."""
    if areas_from_above(piece.vertices, piece.triangles).min() <= 0 or (caves and caves.is_near(piece.vertices).any()):
        return False
    rim = piece.vertices[np.unique(open_edges(piece.triangles))]
    return len(np.unique(rim[:, 0] + 1j * rim[:, 1])) == len(rim)


def _collapsed(piece: Piece, count: int) -> Iterator[Simplified]:
    """Each has a quarter of the triangles of the last, as far as the rim allows."""
    reduction = Reduction(piece, Restraints(np.zeros(len(piece.vertices), bool), pin_rims=True))
    for _ in range(count):
        piece = reduction.reduce_to(len(piece.triangles) // 4)
        yield piece, reduction.error


def _refined(sheets: list[Piece], count: int) -> list[list[Simplified]]:
    """Triangulate all the rims at once, and put back the vertices that matter most. A step has four times as many."""
    whole = joined(sheets)
    firsts = np.cumsum([0, *(len(sheet.vertices) for sheet in sheets)])
    starts, ends = np.hstack([open_edges(each.triangles) + first for each, first in zip(sheets, firsts, strict=False)])
    owners = np.searchsorted(firsts, starts, "right") - 1
    places = whole.vertices[:, :2].astype(float) - whole.vertices[:, :2].min(axis=0)
    x, y = np.rint(places.T * (_UNITS / 2 / places.max()) + _UNITS / 4)
    frame = np.array([[0, 1, 1, 0], [0, 0, 1, 1]], float) * _UNITS
    mesh = Triangulation(frame[0], frame[1], np.array([[0, 1, 2], [0, 2, 3]]), len(x) + 4)
    vertex = np.full(len(x), -1)
    vertex[starts] = mesh.insert_all(x[starts], y[starts])
    mesh.keep_edges(vertex[starts], vertex[ends])
    values = _values(whole, places)
    inner = np.flatnonzero(vertex < 0)
    on_rims = np.zeros((len(values), mesh.vertex_count))
    on_rims[:, vertex[starts]] = values[:, starts]
    refinement = PointRefinement(mesh, on_rims, (x[inner], y[inner], values[:, inner]))
    outside = np.count_nonzero(mesh.regions(vertex[starts], vertex[ends], owners) < 0)
    results: list[list[Simplified]] = [[] for _ in sheets]
    for step in range(count, 0, -1):
        refinement.refine_to(outside + len(whole.triangles) // 4**step, 1e-6 * places.max(), QUICK)
        regions = mesh.regions(vertex[starts], vertex[ends], owners)
        added = np.flatnonzero(refinement.samples >= 0)
        original = np.zeros(mesh.vertex_count, np.intp)
        original[added] = inner[refinement.samples[added]]
        for number, sheet in enumerate(sheets):
            # Neighbours share the triangulation's vertices, but each has its own copy of them.
            original[vertex[starts[owners == number]]] = starts[owners == number]
            own: Numbers = np.flatnonzero(regions == number)
            triangles = (original[mesh.triangles[own]] - firsts[number]).astype(np.int32)
            if not len(own) or not 0 <= triangles.min() <= triangles.max() < len(sheet.vertices):
                raise CrossingEdgesError
            results[number].insert(
                0, (Piece(sheet.vertices, triangles).compacted(), _USUAL_OF_WORST * float(refinement.errors[own].max()))
            )
    return results


def _values(piece: Piece, places: Doubles) -> Doubles:
    """Return each vertex's height and carried numbers, as [channel, vertex]. Their errors count like a slope's."""
    spacing = np.sqrt(places.max(axis=0).prod() / len(places))
    return np.array(
        [piece.vertices[:, 2], *(row * spacing for row in piece.vertices[:, NORMAL.stop :].T if np.ptp(row))]
    )
