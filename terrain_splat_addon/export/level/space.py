"""Give a member the level's space as its own, so that its textures run on across borders at no cost to the shader."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ...terrain.model.spec import Rect
from ...terrain.snapshot import TerrainSnapshot


def in_level_space(
    snapshot: TerrainSnapshot, shift: NDArray[np.float64], matrix: NDArray[np.float64]
) -> TerrainSnapshot:
    """`shift` leads from the member's object space to the level's, and `matrix` from there to the world."""
    rect = Rect(*np.add(snapshot.spec.rect, np.tile(shift[:2], 2)).tolist())
    mesh = snapshot.mesh
    return replace(
        snapshot,
        spec=replace(snapshot.spec, rect=rect),
        heightmap=snapshot.heightmap + np.float32(shift[2]),
        mesh=mesh and replace(mesh, positions=(mesh.positions + shift).astype(np.float32)),
        edges=snapshot.edges and snapshot.edges.lifted(shift[2]),
        matrix=matrix,
    )
