"""A mesh from Blender: as one whose vertices carry its corners' values, and what the view from above would miss."""

import numpy as np

from ...terrain.ground.mesh import Mesh, MeshAttribute
from ...terrain.model.stage import uv_map_names
from ...terrain.snapshot import TerrainSnapshot
from ...terrain.weights.grid import Shape
from .piece import Piece
from .topology import Flags, areas_from_above, distinct_rows, rim_vertices

# This share of the triangles may be folded over. Sculpting leaves a few, which nobody misses.
_MOST_FOLDED = 1e-3
# Corners of one vertex whose UVs or colours differ by more than this lie on a seam.
_SEAM = 1e-4


def stage_attributes(snapshot: TerrainSnapshot, mesh: Mesh) -> list[MeshAttribute]:
    """Return the UV maps and the colours that the stages read. A mesh without colours is white."""
    stages = snapshot.spec.active_stages
    attributes = [mesh.uv_maps[name] for name in uv_map_names(stages)]
    if any(stage.reads_vertex_color for stage in stages):
        attributes.append(mesh.colors or MeshAttribute(np.zeros_like(mesh.triangles), np.ones((1, 4), np.float32)))
    return attributes


def is_height_field(snapshot: TerrainSnapshot, mesh: Mesh) -> bool:
    """Tell whether the mesh is one sheet over the whole rectangle, with no gap, wall, underside or seam."""
    areas = areas_from_above(mesh.positions, mesh.triangles)
    folded = mesh.triangles[areas * np.sign(areas.sum()) <= 0]
    if len(folded) > _MOST_FOLDED * len(areas) or np.isin(folded, rim_vertices(mesh.triangles)).any():
        return False
    return not has_gaps(snapshot, mesh) and not any(_has_seam(mesh, each) for each in stage_attributes(snapshot, mesh))


def has_gaps(snapshot: TerrainSnapshot, mesh: Mesh) -> bool:
    """Tell whether the mesh ends anywhere but along its rectangle, as it does where faces were deleted."""
    rect = snapshot.spec.rect
    (rows, columns) = snapshot.heightmap.shape
    x, y = mesh.positions[rim_vertices(mesh.triangles), :2].T
    across = np.minimum(x - rect.x_min, rect.x_max - x) * ((columns - 1) / rect.width)
    down = np.minimum(y - rect.y_min, rect.y_max - y) * ((rows - 1) / rect.depth)
    return bool((np.abs(np.minimum(across, down)) > 0.5).any())


def bare_texels(snapshot: TerrainSnapshot, shape: Shape) -> Flags:
    """Mark the texels of a grid over the rectangle that have no modelled face above or below them."""
    mesh = snapshot.mesh
    rect = snapshot.spec.rect
    if not (mesh and has_gaps(snapshot, mesh)):
        return np.zeros(shape, bool)
    cells = [(shape[1] - 1) / rect.width, (1 - shape[0]) / rect.depth]
    # A bare texel shows the ground of another.
    column, row = mesh.raster(rect, shape).sample(mesh.triangles, (mesh.positions[:, :2] - rect[::3]) * cells)
    return np.abs(np.stack([row, column]) - np.indices(shape)).max(axis=0) > 0.5


def _has_seam(mesh: Mesh, attribute: MeshAttribute) -> bool:
    at_vertex = np.zeros(len(mesh.positions), np.float32)
    for channel in np.nan_to_num(attribute.values).T:
        at_vertex[mesh.triangles] = values = channel[attribute.corners]
        if np.abs(at_vertex[mesh.triangles] - values).max() > _SEAM:
            return True
    return False


def modelled_piece(snapshot: TerrainSnapshot, mesh: Mesh) -> Piece:
    scale = snapshot.scale.astype(np.float32)
    piece = Piece(mesh.positions * scale, mesh.triangles)
    if split := mesh.corner_normals:
        piece = _with_attribute(piece, MeshAttribute(split.corners, split.values / scale))
    else:
        piece = Piece(np.hstack([piece.vertices, mesh.normals / scale]), piece.triangles)
    for attribute in stage_attributes(snapshot, mesh):
        piece = _with_attribute(piece, attribute)
    return piece


def _with_attribute(piece: Piece, attribute: MeshAttribute) -> Piece:
    """Add an attribute to the vertices. One whose corners disagree is repeated for each further value."""
    corners = piece.triangles.flatten()
    values = np.nan_to_num(attribute.values)[attribute.corners.ravel()]
    at_vertex = np.zeros((len(piece.vertices), values.shape[1]), np.float32)
    at_vertex[corners] = values
    differing = np.flatnonzero((at_vertex[corners] != values).any(axis=1))
    first, number = distinct_rows(np.column_stack([corners[differing], values[differing].view(np.int32)]))
    copies = np.hstack([piece.vertices[corners[differing[first]]], values[differing[first]]])
    corners[differing] = len(piece.vertices) + number
    return Piece(np.concatenate([np.hstack([piece.vertices, at_vertex]), copies]), corners.reshape(-1, 3))
