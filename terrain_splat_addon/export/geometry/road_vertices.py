"""Take the triangles of roads out of the ground, and give their vertices what shaders/kinds/road.glsl reads."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ...terrain.roads.ribbon_faces import ribbon_faces
from .kinds import JUNCTION, ROAD, Kind, Part
from .piece import POSITION, Piece
from .road_cutting import RoadCuts
from .topology import as_keys, distinct_rows, indexed, open_edges


def split_roads(cuts: RoadCuts, ground: Piece, beside: list[Part]) -> list[Part]:
    """Take the roads' triangles out of the ground. Their layers go by their ids until `finish_road`."""
    # The copies of a vertex along a crease or a seam must agree.
    first, place = distinct_rows(ground.vertices[:, :2] + np.float32(0))
    points = ground.vertices[first, :2].astype(np.float64)
    corners = place.ravel()[ground.triangles]
    laid = ribbon_faces(cuts.ribbons, points, corners, cuts.coarseness, open_edges(corners).T)
    if not laid:
        return [Part(ground)]
    own = ground.vertices[ground.triangles[laid.faces]]
    # A cave lays every layer from above or from the side, so the picture gives way to that at its mouth.
    for part in beside:
        laid.shares[...] *= ~np.isin(as_keys(own[..., POSITION]), as_keys(part.piece.vertices[:, POSITION]))[:, None]
    u, v, angle = np.moveaxis(laid.coordinates, -1, 0)
    codes = laid.layers[..., None] + 0.25 + 0.5 * np.rint(laid.shares * 64) / 64
    numbers = np.stack([u, v, codes, angle], -1)
    is_junction = laid.layers[:, 1] >= 0
    return [
        Part(Piece(ground.vertices, np.delete(ground.triangles, laid.faces, axis=0)).compacted()),
        Part(indexed(np.dstack([own, numbers[:, 0]])[~is_junction]), ROAD),
        Part(indexed(np.dstack([own, numbers[:, 0], numbers[:, 1]])[is_junction]), JUNCTION),
    ]


def finish_road(chunk: dict[str, NDArray], kind: Kind, positions: Mapping[int, int]) -> None:
    """Give the chunk its layers' `positions` in the arrays, by their ids. A layer that does not ship gets no share."""
    for name in [name for name in chunk if name.startswith("TEXCOORD")][-kind.uv_maps :][1::2]:
        values = chunk[name].copy()
        ids, fractions = np.divmod(values[:, 0], 1)
        for layer_id in np.unique(ids).astype(int).tolist():
            is_own = ids == layer_id
            values[is_own, 0] = positions[layer_id] + fractions[is_own] if layer_id in positions else 0.25
        chunk[name] = values
