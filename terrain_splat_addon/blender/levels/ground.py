"""The ground around a member of a level, as an export needs it."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

import bpy
import numpy as np

from ...terrain.ground.edges import SIDES, SharedEdges
from ...terrain.ground.surface import Floats
from ...terrain.level.fit import height_step
from ...terrain.level.lines import agreed_lines
from ...terrain.level.mosaic import Mosaic
from ...terrain.level.normals import with_agreed_normals
from ...terrain.level.place import GridPosition
from ...terrain.snapshot import TerrainSnapshot
from ...terrain.weights.grid import Shape, Window
from ..ground.surfaces import heightmap_of, own_surface_of
from .layout import Layout, transform_of


def heights_in(layout: Layout, obj: bpy.types.Object, width: int, shape: Shape) -> Floats:
    """A heightmap of that shape in object space, with `width` more texels on every side."""
    around = layout.around(obj)

    def read(step: GridPosition, part: Window) -> Floats:
        return heightmap_of(around[step], shape)[part.slices] + np.float32(layout.shift(obj, around[step])[2])

    return Mosaic(shape, around).planes(Window(0, 0, *shape).grown(width), read, sloping=True)


def height_steps(grid: dict[GridPosition, bpy.types.Object], of: Sequence[bpy.types.Object]) -> Iterator[str]:
    """How the heights differ along the edges that some terrains have in a grid."""
    for ((row, column), obj), step in itertools.product(grid.items(), ((0, 1), (1, 0))):
        other = grid.get((row + step[0], column + step[1]))
        if other and (obj in of or other in of):
            sides = transform_of(obj), own_surface_of(obj), transform_of(other), own_surface_of(other)
            if fault := height_step(*sides, step):
                yield fault


def placed(snapshot: TerrainSnapshot, layout: Layout, obj: bpy.types.Object) -> TerrainSnapshot:
    """The snapshot of a member, with its place and with ground that runs on into its neighbours'."""
    around, heightmap, rect = layout.around(obj), snapshot.heightmap, snapshot.spec.rect
    shape = heightmap.shape[0], heightmap.shape[1]
    covered = Mosaic(shape, around).covered(Window(0, 0, *shape).grown(1))
    wide = np.where(covered, heights_in(layout, obj, 1, shape), np.nan)
    beyond = {side.name: side.line(wide)[1:-1] for side in SIDES if side.line(covered)[1:-1].any()}
    rims = {step: own_surface_of(member).rim for step, member in around.items()}
    mesh = with_agreed_normals(snapshot.mesh, rect, rims) if snapshot.mesh else None
    lifts = {step: float(layout.shift(obj, member)[2]) for step, member in around.items()}
    rows, columns = (np.array(list(layout.members)) - layout.placements[obj].step).T.tolist()
    further = {"north": -min(rows), "south": max(rows), "west": -min(columns), "east": max(columns)}
    edges = SharedEdges.from_margin(heightmap, rect, beyond)
    edges = replace(edges, lines=edges.lines | agreed_lines(rims, lifts), beyond=further)
    notes = (*snapshot.notes, *height_steps(around, [obj]))
    return replace(snapshot, notes=notes, mesh=mesh, level=layout.place(obj), edges=edges)
