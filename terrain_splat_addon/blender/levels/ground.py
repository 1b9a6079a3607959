"""The ground around a member of a level, as an export needs it."""

from dataclasses import replace

import bpy
import numpy as np

from ...errors import TerrainError
from ...terrain.ground.edges import SIDES, SharedEdges
from ...terrain.ground.surface import Floats
from ...terrain.level.lines import agreed_lines
from ...terrain.level.mosaic import Mosaic
from ...terrain.level.normals import with_agreed_normals
from ...terrain.level.place import GridPosition
from ...terrain.snapshot import TerrainSnapshot
from ...terrain.weights.grid import Shape, Window
from ..ground.surfaces import heightmap_of, own_surface_of
from .cracks import border_digest, cracks
from .layout import Layout


def heights_in(layout: Layout, obj: bpy.types.Object, width: int, shape: Shape) -> Floats:
    """Return a heightmap of that shape in object space, with `width` more texels on every side."""
    around = layout.around(obj)

    def read(step: GridPosition, part: Window) -> Floats:
        return heightmap_of(around[step], shape)[part.slices] + np.float32(layout.shift(obj, around[step])[2])

    return Mosaic(shape, around).planes(Window(0, 0, *shape).grown(width), read, sloping=True)


def placed(snapshot: TerrainSnapshot, layout: Layout, obj: bpy.types.Object) -> TerrainSnapshot:
    """Give a member's snapshot its place, and ground that runs on into its neighbours'. A crack is refused."""
    around = layout.around(obj)
    for crack in cracks(around, [obj]):
        raise TerrainError(f"{crack}; select the terrain whose edge is right, and press Stitch Borders")
    heightmap = snapshot.heightmap
    rect = snapshot.spec.rect
    shape = heightmap.shape[0], heightmap.shape[1]
    covered = Mosaic(shape, around).covered(Window(0, 0, *shape).grown(1))
    wide = np.where(covered, heights_in(layout, obj, 1, shape), np.nan)
    beyond = {side.name: side.line(wide)[1:-1] for side in SIDES if side.line(covered)[1:-1].any()}
    rims = {step: own_surface_of(member).rim for step, member in around.items()}
    mesh = with_agreed_normals(snapshot.mesh, rect, rims) if snapshot.mesh else None
    lifts = {step: float(layout.shift(obj, member)[2]) for step, member in around.items()}
    rows, columns = (np.array(list(layout.members)) - layout.placements[obj].step).T.tolist()
    further = {"north": -min(rows), "south": max(rows), "west": -min(columns), "east": max(columns)}
    digests = {side.name: border_digest(obj, around[side.step], side.step) for side in SIDES if side.step in around}
    edges = SharedEdges.from_margin(heightmap, rect, beyond)
    edges = replace(edges, lines=edges.lines | agreed_lines(rims, lifts), beyond=further, digests=digests)
    return replace(snapshot, mesh=mesh, level=layout.place(obj), edges=edges)
