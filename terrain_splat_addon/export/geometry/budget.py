"""Which mesh ships: the modelled one, the heightmap's grid, or one made to the triangle budget."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ...base.limits import MAX_TRIANGLES, PHONE_TRIANGLES
from ...errors import TerrainError
from ...terrain.ground.mesh import Mesh
from ...terrain.ground.surface import Floats
from ...terrain.snapshot import TerrainSnapshot
from ..tiles.cutting import Tiling
from .cave_cutting import cut_for_caves, triangles_wanted
from .caves import Caves, caves_of
from .collapse import Reduction, Restraints
from .creases import strays, with_new_normals
from .cut import cut_into_tiles, tile_borders
from .grid import grid_piece, grid_triangles
from .holes import outline_length, without_holes
from .modelled import is_height_field, modelled_piece
from .piece import Piece
from .road_cutting import cut_for_roads, pictures_on, road_cuts
from .road_edges import ROAD_IMPORTANCE, is_on_road, road_edges
from .shared_edges import is_on_shared_edge, shared_sides, with_edge_normals, with_shared_lines
from .simplified import simplified_piece
from .topology import joined, welded

# How much more an error counts around a cave: it is seen from near by, and has no normal map.
_CAVE_IMPORTANCE = 16.0


def with_settled_budget(snapshot: TerrainSnapshot) -> TerrainSnapshot:
    """Set the budget to 0 if every triangle fits, and thin the shared edges to what the budget can afford."""
    budget = snapshot.spec.export.triangles
    if budget and snapshot.edges:
        # It depends on the budget alone, so that a neighbour keeps the same points.
        most = max(1, min(int(3 * math.sqrt(budget / 2)), budget // 16))
        snapshot = replace(snapshot, edges=snapshot.edges.thinned(most))
    whole = replace(snapshot, spec=replace(snapshot.spec, export=replace(snapshot.spec.export, triangles=0)))
    if budget and _fits(whole, budget):
        return whole
    if budget > MAX_TRIANGLES and 2 * snapshot.heightmap.size > MAX_TRIANGLES:
        raise TerrainError(f"triangles is {budget}; the limit is {MAX_TRIANGLES}")
    if not budget and needs_mesh(snapshot) and not snapshot.mesh and grid_triangles(snapshot) > MAX_TRIANGLES:
        raise TerrainError(
            f"its holes or roads need a mesh, which would have {grid_triangles(snapshot)} triangles; the limit is "
            f"{MAX_TRIANGLES}, so set triangles or heightmap_side"
        )
    return snapshot


def _fits(whole: TerrainSnapshot, budget: int) -> bool:
    # A recipe that names a budget of its own asks for a mesh and a normal map.
    if not whole.mesh and budget != PHONE_TRIANGLES:
        return False
    if (len(whole.mesh.triangles) if whole.mesh else grid_triangles(whole)) > budget:
        return False
    is_cut = (
        whole.holes is not None
        or whole.caves
        or pictures_on(whole)
        or shared_sides(whole)
        or (whole.mesh and whole.spec.export.tiles != (1, 1))
    )
    return not is_cut or sum(len(piece.triangles) for piece in tile_pieces(whole)) <= budget


def needs_mesh(snapshot: TerrainSnapshot) -> bool:
    """Tell whether a mesh has to ship, because a loader could not build it from the heightmap."""
    shaped = snapshot.mesh is not None or snapshot.holes is not None
    return shaped or bool(snapshot.spec.export.triangles or shared_sides(snapshot) or pictures_on(snapshot))


def tile_pieces(snapshot: TerrainSnapshot) -> list[Piece]:
    """Return the mesh that ships, in terrain space and in the order of `Tiling.tiles()`."""
    budget = snapshot.spec.export.triangles
    cuts = road_cuts(snapshot)
    piece = _ground(snapshot, cuts.triangles if cuts else 0)
    if cuts:
        piece = cut_for_roads(snapshot, cuts, piece, budget - len(piece.triangles) if budget else MAX_TRIANGLES // 4)
    return _in_tiles(snapshot, piece)


def _ground(snapshot: TerrainSnapshot, spare: int) -> Piece:
    """Return one mesh for all tiles, which leaves `spare` triangles of a budget unspent."""
    budget = snapshot.spec.export.triangles
    mesh = snapshot.mesh
    if not budget:
        return cut_for_caves(snapshot, _whole(snapshot), MAX_TRIANGLES // 8)
    if mesh and (snapshot.caves or caves_of(snapshot) or not is_height_field(snapshot, mesh)):
        piece = _reduced_model(snapshot, mesh, spare)
        return cut_for_caves(snapshot, piece, budget - spare - len(piece.triangles))
    piece = (
        simplified_piece(snapshot, road_edges(snapshot), spare)
        if snapshot.holes is None
        else _simplified_with_holes(snapshot, snapshot.holes, spare)
    )
    return with_edge_normals(snapshot, piece)


def _whole(snapshot: TerrainSnapshot) -> Piece:
    piece = modelled_piece(snapshot, snapshot.mesh) if snapshot.mesh else grid_piece(snapshot)
    return _cut(snapshot, with_shared_lines(snapshot, piece))


def _simplified_with_holes(snapshot: TerrainSnapshot, holes: Floats, spare: int) -> Piece:
    """Cut the holes, and reduce only the small triangles along their outlines, which is quick and spares the relief."""
    budget = snapshot.spec.export.triangles
    uncut = simplified_piece(snapshot, road_edges(snapshot), spare + min(budget // 4, outline_length(holes)))
    target = budget - spare
    piece = _cut(snapshot, uncut)
    is_old = np.isin(_places(piece), _places(uncut))[piece.triangles].all(axis=1)
    rest, near = (Piece(piece.vertices, piece.triangles[part]).compacted() for part in (is_old, ~is_old))
    if len(piece.triangles) > target and len(near.triangles):
        piece = welded(joined([rest, _reduced(snapshot, near, target - len(rest.triangles), pinned=rest)]))
    if len(piece.triangles) > target:
        piece = _reduced(snapshot, piece, target)
    return _checked(piece, budget, "holes")


def _places(piece: Piece) -> NDArray[np.complex64]:
    return piece.vertices[:, 0] + 1j * piece.vertices[:, 1]


def _reduced_model(snapshot: TerrainSnapshot, mesh: Mesh, spare: int) -> Piece:
    """Take vertices out of the modelled mesh itself. A mesh made from above would lose its caves, gaps or seams."""
    caves = caves_of(snapshot)
    budget = snapshot.spec.export.triangles
    spare += min(budget // 8, triangles_wanted(snapshot.caves)) if snapshot.caves else 0
    piece = _checked(_reduced(snapshot, _whole(snapshot), budget - spare, caves), budget, "holes, caves and UV seams")
    if not caves:
        return with_edge_normals(snapshot, piece)
    if lost := caves.lost_places(piece, snapshot.holes):
        raise TerrainError(
            f"triangles is {budget}, which cannot keep the overhangs or caves at X, Y = "
            f"{', '.join(lost)}; allow more, or 0 for all {len(mesh.triangles)}"
        )
    piece = with_new_normals(piece, caves.is_near(piece.vertices)[piece.triangles] | strays(piece))
    return with_edge_normals(snapshot, piece, caves.is_over(piece.vertices))


def _cut(snapshot: TerrainSnapshot, piece: Piece) -> Piece:
    return piece if snapshot.holes is None else without_holes(piece, snapshot.holes, snapshot.rect_in_metres)


def _in_tiles(snapshot: TerrainSnapshot, piece: Piece) -> list[Piece]:
    return cut_into_tiles(piece, Tiling(*snapshot.spec.export.tiles), snapshot.rect_in_metres)


def _reduced(
    snapshot: TerrainSnapshot, piece: Piece, target: int, caves: Caves | None = None, pinned: Piece | None = None
) -> Piece:
    """Get as near `target` as possible, with no triangle across a tile's border. Vertices shared with `pinned` stay."""
    settings = snapshot.spec.export
    rect = snapshot.rect_in_metres
    piece = welded(joined(_in_tiles(snapshot, piece)))
    across, upward = tile_borders(Tiling(*settings.tiles), rect)
    planes = [*across, rect.x_min, rect.x_max], [*upward, rect.y_min, rect.y_max]
    importance = None
    if caves:
        importance = np.where(caves.is_near(piece.vertices)[piece.triangles].any(axis=1), _CAVE_IMPORTANCE, 1.0)
    if snapshot.flattened:
        on_road = np.where(is_on_road(snapshot, piece)[piece.triangles].any(axis=1), ROAD_IMPORTANCE, 1.0)
        importance = on_road if importance is None else np.maximum(importance, on_road)
    stays = is_on_shared_edge(snapshot, piece.vertices)
    if pinned:
        stays |= np.isin(_places(piece), _places(pinned))
    return Reduction(piece, Restraints(stays, planes), importance).reduce_to(target).compacted()


def _checked(piece: Piece, budget: int, kept: str) -> Piece:
    if (least := len(piece.triangles)) > budget:
        raise TerrainError(f"triangles is {budget}, but its {kept} need more; allow about {least + least // 4}")
    return piece
