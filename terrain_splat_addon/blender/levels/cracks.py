"""Find the cracks between the terrains of a level, and stitch them."""

import itertools
from collections.abc import Collection, Iterator, Mapping
from weakref import WeakKeyDictionary

import bpy
import numpy as np

from ...base.digest import digest_of
from ...errors import TerrainError, naming
from ...terrain.ground.rim import EAST, SIDES, SOUTH
from ...terrain.ground.surface import Floats, Surface
from ...terrain.ground.transforms import transformed
from ...terrain.level.border_line import BorderLine, in_object_space, in_side_space, widest_crack
from ...terrain.level.fit import Vector
from ...terrain.level.place import GridPosition, opposite
from ...terrain.level.stitching import moves_toward, stitched
from ..data import storage
from ..data.arrays import array_of
from ..ground.mesh import evaluated_mesh, read_shape
from ..ground.space import frame_or_identity
from ..ground.surfaces import own_surface_of
from ..roads import flattening
from .layout import Layout, level_of, transform_of

# Stitching one border can move a corner of the next, and a modifier can take back a part of a move.
_MOST_PASSES = 4

# A surface lasts for as long as its mesh stays the same.
_lines: WeakKeyDictionary[Surface, dict[GridPosition, BorderLine]] = WeakKeyDictionary()


def _line_of(obj: bpy.types.Object, side: GridPosition) -> BorderLine:
    surface = own_surface_of(obj)
    if surface not in _lines:
        with naming(f"terrain {obj.name!r}"), evaluated_mesh(obj) as mesh:
            shape = read_shape(obj, mesh)
        _lines[surface] = {each: BorderLine.of(shape, surface.rect, each) for each in SIDES}
    return _lines[surface][side]


def _crack(one: bpy.types.Object, other: bpy.types.Object, side: GridPosition) -> str:
    """Describe the crack between a terrain and the neighbour at one of its sides, if there is one."""
    transform, others = transform_of(one), transform_of(other)
    theirs = _line_of(other, opposite(side)).lifted(transform.way_to(others)[2])
    sideways, height = widest_crack(_line_of(one, side), theirs) * transform.scale[[abs(side[0]), 2]]
    if max(sideways, height) <= max(transform.tolerance, others.tolerance):
        return ""
    what = "step in height" if height >= sideways else "sideways gap or overlap"
    where = f"along the edge between {one.name!r} and {other.name!r}"
    return f"there is a {what} of up to {max(sideways, height):.4g} m {where}"


def cracks(grid: Mapping[GridPosition, bpy.types.Object], of: Collection[bpy.types.Object]) -> Iterator[str]:
    """Describe the cracks along the borders that some of a grid's terrains have."""
    for ((row, column), obj), side in itertools.product(grid.items(), (EAST, SOUTH)):
        other = grid.get((row + side[0], column + side[1]))
        if other and (obj in of or other in of) and (crack := _crack(obj, other, side)):
            yield crack


def border_digest(obj: bpy.types.Object, other: bpy.types.Object, side: GridPosition) -> str:
    """Both terrains at a border get the same digest, until the mesh of either changes along it."""
    lines = [_line_of(obj, side).vertices(), _line_of(other, opposite(side)).vertices()]
    return digest_of(line.astype("<f4") for line in lines[:: sum(side)])


def stitch(obj: bpy.types.Object) -> list[str]:
    """Close the cracks in a terrain's level, and return the names of the terrains that changed.

    At each border, the terrain that is nearer to `obj` keeps its heights. An error leaves all the meshes as they were.
    """
    storage.check_terrain(obj)
    bpy.context.view_layer.update()
    level = level_of(obj)
    with flattening.switched_off(list(level.members.values())):
        return _stitch_level(level, obj)


def _stitch_level(level: Layout, obj: bpy.types.Object) -> list[str]:
    borders = _borders_outward(level, obj)
    before: dict[bpy.types.Object, tuple[bpy.types.Mesh, Floats]] = {}
    try:
        for _, (kept, follower, side) in itertools.product(range(_MOST_PASSES), borders):
            if _crack(kept, follower, side):
                _stitch_border(kept, follower, side, before)
        for crack in cracks(level.members, level.members.values()):
            raise TerrainError(f"{crack}, and a modifier, a shape key or a linked mesh holds it open; apply it first")
    except TerrainError:
        for changed, (mesh, positions) in before.items():
            changed.data = mesh
            _set_positions(mesh, positions)
        raise
    return [changed.name for changed in before]


def _borders_outward(
    level: Layout, first: bpy.types.Object
) -> list[tuple[bpy.types.Object, bpy.types.Object, GridPosition]]:
    """List each border as the terrain that keeps its heights, the one that follows, and the side of the former."""
    members = level.members.values()
    order: list[bpy.types.Object] = []
    # A linked mesh cannot follow. A part of the level that a gap cuts off starts from its own first terrain.
    for start in *(member for member in members if member.data.library), first, *members:
        waiting = [start]
        while waiting:
            if (member := waiting.pop(0)) not in order:
                order.append(member)
                waiting += [other for side, other in level.around(member).items() if side in SIDES]
    order.sort(key=lambda member: not member.data.library)
    return [
        (kept, follower, opposite(side))
        for position, follower in enumerate(order)
        for side, kept in level.around(follower).items()
        if side in SIDES and kept in order[:position]
    ]


def _stitch_border(
    kept: bpy.types.Object,
    follower: bpy.types.Object,
    side: GridPosition,
    before: dict[bpy.types.Object, tuple[bpy.types.Mesh, Floats]],
) -> None:
    transform = transform_of(kept)
    along, across = (0, 1) if side[0] else (1, 0)
    extent = transform.rect.width, transform.rect.depth
    scale = transform.scale[[along, across, 2]]
    lift = transform.way_to(transform_of(follower))[2]
    lines = _line_of(kept, side), _line_of(follower, opposite(side)).lifted(lift)
    goals = stitched(*lines, extent[along])
    for obj, own_side, line, goal in zip((kept, follower), (side, opposite(side)), lines, goals, strict=True):
        if obj.data.library or np.abs(goal - line.vertices()).max() < line.slack / 8:
            continue
        points = in_side_space(_evaluated_positions(obj), storage.rect_of(obj), own_side)
        positions = array_of(obj.data.vertices, "co", np.float32, 3)
        before.setdefault(obj, (obj.data, positions))
        if obj.data.users > 1:
            obj.data = obj.data.copy()
        moves = moves_toward(points, line.vertices(), goal, extent[across], scale)
        to_mesh = np.linalg.inv(frame_or_identity(obj))[:3, :3]
        _set_positions(obj.data, positions + in_object_space(moves, side) @ to_mesh.T)


def _evaluated_positions(obj: bpy.types.Object) -> Floats:
    """Return where the modifiers put each vertex of the mesh."""
    if obj.mode != "OBJECT":
        raise TerrainError(f"terrain {obj.name!r} must be in Object Mode to be stitched")
    with evaluated_mesh(obj) as mesh:
        if len(mesh.vertices) != len(obj.data.vertices):
            raise TerrainError(f"a modifier adds or removes vertices of terrain {obj.name!r}; apply it, then stitch")
        positions = array_of(mesh.vertices, "co", np.float32, 3)
        return transformed(positions, frame_or_identity(obj)).astype(np.float32)


def _set_positions(mesh: bpy.types.Mesh, positions: Floats | Vector) -> None:
    mesh.vertices.foreach_set("co", positions.astype(np.float32).ravel())
    mesh.update()
    bpy.context.view_layer.update()
