"""Which mesh ships: the modelled one, the heightmap's grid, or one made to the triangle budget."""

import dataclasses
from typing import NamedTuple

import numpy as np

from ...errors import TerrainError
from ...terrain.ground.mesh import Mesh
from ...terrain.snapshot import TerrainSnapshot
from ..tiles.cutting import Tiling
from .caves import Caves, caves_of
from .collapse import Reduction, Restraints
from .creases import strays, with_new_normals
from .cut import cut_into_tiles, tile_borders
from .grid import grid_piece
from .holes import without_holes
from .modelled import modelled_piece
from .piece import Piece
from .shared_edges import is_on_shared_edge, shared_sides, with_edge_normals, with_even_edge
from .simplified import edge_heights, simplified_piece
from .topology import joined, welded

# How much more an error counts around a cave: it is seen from near by, and has no normal map.
_CAVE_IMPORTANCE = 16.0


class ShippedMesh(NamedTuple):
    # In the order of `Tiling.tiles()`.
    pieces: list[Piece]
    # Where the budget could not keep an overhang or a cave.
    lost_caves: list[str]


def ships_mesh(snapshot: TerrainSnapshot) -> bool:
    """Otherwise the heightmap says it all, and each loader builds the mesh."""
    settings = snapshot.spec.export
    shaped = snapshot.mesh is not None or snapshot.holes is not None
    return shaped or bool(settings.triangles or settings.mesh_lods or shared_sides(snapshot))


def without_needless_budget(snapshot: TerrainSnapshot) -> TerrainSnapshot:
    """A modelled mesh that fits the budget ships as it is, unless it has to meet a neighbour's that may not fit."""
    budget = snapshot.spec.export.triangles
    if not snapshot.mesh or len(snapshot.mesh.triangles) > budget or shared_sides(snapshot):
        return snapshot
    spec = dataclasses.replace(snapshot.spec, export=dataclasses.replace(snapshot.spec.export, triangles=0))
    note = f"the mesh is within the budget of {budget} triangles, so it ships as modelled, with no normal map"
    unbudgeted = dataclasses.replace(snapshot, spec=spec, notes=(*snapshot.notes, note))
    return unbudgeted if sum(len(piece.triangles) for piece in tile_pieces(unbudgeted)) <= budget else snapshot


def tile_pieces(snapshot: TerrainSnapshot) -> list[Piece]:
    return shipped_mesh(snapshot).pieces


def shipped_mesh(snapshot: TerrainSnapshot) -> ShippedMesh:
    budget, mesh, caves = snapshot.spec.export.triangles, snapshot.mesh, caves_of(snapshot)
    if not budget:
        whole = modelled_piece(snapshot, mesh) if mesh else grid_piece(snapshot)
        return ShippedMesh(_in_tiles(snapshot, _cut(snapshot, whole)), [])
    if mesh and caves:
        whole = _reduced(snapshot, _cut(snapshot, _with_even_edges(snapshot, mesh, caves)), caves)
        if len(whole.triangles) <= budget:
            whole = with_new_normals(whole, caves.is_near(whole.vertices)[whole.triangles] | strays(whole))
            whole = with_edge_normals(snapshot, whole, caves.is_over(whole.vertices))
            return ShippedMesh(_in_tiles(snapshot, whole), caves.lost_places(whole, snapshot.holes))
    whole = _cut(snapshot, simplified_piece(snapshot))
    if snapshot.holes is not None:
        whole = _reduced(snapshot, whole, None)
    if (least := len(whole.triangles)) > budget:
        raise TerrainError(f"triangles is {budget}, but its holes need more; allow about {least + least // 4}")
    lost = caves.lost_places(whole, snapshot.holes) if caves else []
    return ShippedMesh(_in_tiles(snapshot, with_edge_normals(snapshot, whole)), lost)


def _cut(snapshot: TerrainSnapshot, piece: Piece) -> Piece:
    return piece if snapshot.holes is None else without_holes(piece, snapshot.holes, snapshot.rect_in_metres)


def _in_tiles(snapshot: TerrainSnapshot, piece: Piece) -> list[Piece]:
    return cut_into_tiles(piece, Tiling(*snapshot.spec.export.tiles), snapshot.rect_in_metres)


def _reduced(snapshot: TerrainSnapshot, piece: Piece, caves: Caves | None) -> Piece:
    """As near the budget as it gets, with no triangle across a tile's border."""
    settings, rect = snapshot.spec.export, snapshot.rect_in_metres
    piece = welded(joined(_in_tiles(snapshot, piece)))
    across, upward = tile_borders(Tiling(*settings.tiles), rect)
    planes = [*across, rect.x_min, rect.x_max], [*upward, rect.y_min, rect.y_max]
    importance = None
    if caves:
        importance = np.where(caves.is_near(piece.vertices)[piece.triangles].any(axis=1), _CAVE_IMPORTANCE, 1.0)
    restraints = Restraints(is_on_shared_edge(snapshot, piece.vertices), planes)
    return Reduction(piece, restraints, importance).reduce_to(settings.triangles).compacted()


def _with_even_edges(snapshot: TerrainSnapshot, mesh: Mesh, caves: Caves) -> Piece:
    """The modelled mesh, with the vertices on its shared edges that a neighbour without caves has."""
    piece = modelled_piece(snapshot, mesh)
    for side in shared_sides(snapshot):
        piece = with_even_edge(piece, side, snapshot.rect_in_metres, edge_heights(snapshot, side), caves.is_over)
    return piece
