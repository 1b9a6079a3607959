"""Keep each terrain's ground in step with the roads of its level.

Without a window that happens as soon as Blender evaluates an edit. With one it waits for a timer, or for a reader.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import bpy
import numpy as np
from bpy.app import handlers

from ...base.digest import digest_of
from ...errors import TerrainError, naming
from ...terrain.ground.transforms import transformed
from ...terrain.roads.line import CentreLine, Doubles
from ...terrain.roads.network import Network
from ...terrain.roads.profile import graded
from ..data import changes, storage
from ..ground.mesh import is_sculpting_multires, is_standing_in, world_matrix
from ..ground.space import frame_or_identity, metres_per_unit
from ..handlers import Listeners, stop_timers
from ..levels.layout import level_members_of, levels
from . import modifier, owners
from .natural_mesh import NaturalMesh, lacked_vertices, read_natural
from .outlines import Curve
from .settings import half_width_of, is_road

# In seconds. Edits that come within this time are followed together.
PAUSE = 0.03


@dataclass
class _Terrain:
    natural: NaturalMesh | None = None
    # Whether the mesh may have changed since it was read, and the matrix that it was read with.
    is_stale: bool = True
    matrix: bytes = b""
    # What the last pass over its level read, and the key that it left in the modifier.
    inputs: object = None
    key: str = ""
    fault: str = ""


@dataclass
class _State:
    # By session id.
    terrains: dict[int, _Terrain] = field(default_factory=dict)
    is_dirty: bool = True
    # While it is running, what Blender reports is its own doing.
    is_running: bool = False
    pauses: int = 0
    unit: float = 1.0


_state = _State()


def catch_up(obj: bpy.types.Object, *, thorough: bool = False) -> None:
    """Have the terrain's ground show its roads as they are now. If `thorough`, its mesh is read again in any case."""
    if _state.is_running or _state.pauses:
        return
    if thorough and any(map(is_road, bpy.data.objects)):
        _mark_stale(obj)
    bpy.context.evaluated_depsgraph_get()
    _follow(obj)
    if (known := _state.terrains.get(obj.session_uid)) and known.fault:
        raise TerrainError(known.fault)


def lines_of(obj: bpy.types.Object) -> tuple[CentreLine, ...]:
    """Return the roads that flatten the terrain's level."""
    return tuple(line for curve in _curves(level_members_of(obj)) for line in curve.lines())


@contextmanager
def switched_off(terrains: Sequence[bpy.types.Object]) -> Iterator[None]:
    """Have the terrains show their natural ground. Where that meets, the ground with roads does too."""
    shown = [own for own in map(modifier.modifier_of, terrains) if own and own.show_viewport]
    _state.pauses += 1
    try:
        for own in shown:
            own.show_viewport = False
        yield
    finally:
        _state.pauses -= 1
        for own in shown:
            own.show_viewport = True


def _follow(wanted: bpy.types.Object | None = None) -> None:
    """Shape the terrains of the current scene and, wherever it is, the one that is wanted."""
    is_unknown = wanted and wanted.session_uid not in _state.terrains
    if _state.is_running or _state.pauses or not (_state.is_dirty or is_unknown):
        return
    _state.is_running = True
    try:
        terrains = [obj for obj in dict.fromkeys([*bpy.context.scene.objects, wanted]) if _is_ours(obj)]
        present = {obj.session_uid for obj in bpy.data.objects}
        _state.terrains = {uid: known for uid, known in _state.terrains.items() if uid in present}
        if wanted:
            # One that is not ours to shape is known from now on too.
            _known(wanted)
        if any(map(is_road, bpy.data.objects)) or any(map(modifier.modifier_of, terrains)):
            _shape_all(terrains)
        else:
            _state.terrains = {uid: _Terrain() for uid in _state.terrains}
        _state.is_dirty = False
    finally:
        _state.is_running = False


def _shape_all(terrains: list[bpy.types.Object]) -> None:
    for layout in levels():
        for stray, _ in layout.astray:
            owners.hand_over(layout, stray)
    waiting = dict.fromkeys(terrains)
    while waiting:
        members = level_members_of(next(iter(waiting)))
        fault = ""
        try:
            _shape_level(members)
        except TerrainError as error:
            fault = str(error)
        for member in members:
            waiting.pop(member, None)
            _known(member).fault = fault
    bpy.context.evaluated_depsgraph_get()


def _is_ours(obj: bpy.types.Object | None) -> bool:
    """A linked terrain shows what its own file holds."""
    if obj is None or not storage.is_terrain(obj) or storage.is_read_only(obj):
        return False
    return bool(obj[storage.KEY]["format"] <= storage.FORMAT)


def _known(obj: bpy.types.Object) -> _Terrain:
    return _state.terrains.setdefault(obj.session_uid, _Terrain())


def _shape_level(members: list[bpy.types.Object]) -> None:
    if any(map(is_sculpting_multires, members)):
        return
    curves = _curves(members)
    lines = [line for curve in curves for line in curve.lines()]
    reached = _reached(members, lines)
    naturals = {obj: _natural(obj) for obj in reached}
    inputs = curves, [natural.key for natural in naturals.values()]
    network = None
    for obj in filter(_is_ours, members):
        known = _known(obj)
        if obj not in naturals:
            known.natural = None
            modifier.remove_modifier(obj)
        elif (known.inputs, known.key) != (inputs, modifier.stored_key(obj)):
            network = network or graded(lines, lambda x, y: _heights(list(naturals.values()), x, y))
            with naming(f"terrain {obj.name!r}"):
                known.key = _shape(obj, naturals[obj], network, lacked_vertices(obj, naturals[obj], naturals.values()))
            known.inputs = inputs
        # The preview and the export both read what the viewport shows.
        if (own := modifier.modifier_of(obj)) and not (own.show_viewport and own.show_render):
            own.show_viewport = own.show_render = True


def _curves(members: list[bpy.types.Object]) -> list[Curve]:
    curves = []
    for curve, fill in owners.roads_of(members).items():
        if curve.terrain_splat_road.level:
            with naming(f"road {curve.name!r}"):
                curves.append(Curve.of(curve, half_width_of(curve), fill))
    return curves


def _reached(members: list[bpy.types.Object], lines: list[CentreLine]) -> list[bpy.types.Object]:
    """Return the terrains that a road may reach, so that the others' meshes are not read."""
    if not lines:
        return []
    reaches = [line.points[:, 3].max() * (line.half_width + line.road.shoulder) + line.road.bank for line in lines]
    low = np.array([line.points[:, :2].min(axis=0) - reach for line, reach in zip(lines, reaches, strict=True)])
    high = np.array([line.points[:, :2].max(axis=0) + reach for line, reach in zip(lines, reaches, strict=True)])
    found = []
    for obj in members:
        rect = storage.rect_of(obj)
        box = transformed(np.array(obj.bound_box), frame_or_identity(obj))
        corners = [(x, y, z) for x in rect[::2] for y in rect[1::2] for z in (box[:, 2].min(), box[:, 2].max())]
        places = transformed(np.concatenate([corners, box]), world_matrix(obj))[:, :2]
        if ((low <= places.max(axis=0)) & (high >= places.min(axis=0))).all(axis=1).any():
            found.append(obj)
    return found


def _natural(obj: bpy.types.Object) -> NaturalMesh:
    known = _known(obj)
    matrix = world_matrix(obj) @ frame_or_identity(obj)
    if known.natural is None or known.is_stale or known.matrix != matrix.tobytes():
        with naming(f"terrain {obj.name!r}"):
            known.natural = read_natural(obj, modifier.modifier_of(obj), matrix, known.natural)
        known.is_stale = False
        known.matrix = matrix.tobytes()
    return known.natural


def _heights(naturals: list[NaturalMesh], x: Doubles, y: Doubles) -> Doubles:
    top = np.max([natural.ground.top_heights(x, y) for natural in naturals], axis=0)
    return np.where(np.isfinite(top), top, np.nan)


def _shape(obj: bpy.types.Object, natural: NaturalMesh, network: Network, wanted: Doubles) -> str:
    """Store the terrain's shape, unless it has that already, and return its key."""
    key = digest_of([repr(natural.key), wanted, *network.within(*natural.ground.bounds)])
    if key != modifier.stored_key(obj):
        modifier.store(obj, natural, natural.ground.shaped(network, wanted), key)
    return key


def _mark_stale(obj: bpy.types.Object) -> None:
    _known(obj).is_stale = True
    _state.is_dirty = True


def _tick() -> float | None:
    if bpy.app.is_job_running("RENDER"):
        return 1.0
    bpy.context.evaluated_depsgraph_get()
    _follow()
    return None


def _follow_soon() -> None:
    if bpy.app.background:
        _follow()
    elif not bpy.app.timers.is_registered(_tick):
        bpy.app.timers.register(_tick, first_interval=PAUSE, persistent=True)


def _edited(_obj: bpy.types.Object) -> None:
    _state.is_dirty = True


@handlers.persistent
def _evaluated(_scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    if _state.is_running or is_standing_in():
        return
    for update in depsgraph.updates:
        changed = update.id.original
        # A sculpting stroke is reported as a mere change of shading.
        if storage.is_terrain(changed) and (update.is_updated_geometry or changed.mode != "OBJECT"):
            _mark_stale(changed)
        elif storage.is_terrain(changed):
            # Each frame of a stroke is a change of shading.
            _state.is_dirty |= update.is_updated_transform
        # Deleting an object is reported as a change of its collection.
        elif is_road(changed) or isinstance(changed, bpy.types.Collection):
            _state.is_dirty = True
    if _state.unit != metres_per_unit():
        _state.unit = metres_per_unit()
        _state.is_dirty = True
    if _state.is_dirty and depsgraph.mode == "VIEWPORT":
        _follow_soon()


@handlers.persistent
def _mark_all_stale(*_: object) -> None:
    for known in _state.terrains.values():
        known.is_stale = True
    _state.is_dirty = True


@handlers.persistent
def _before_output(*_: object) -> None:
    # A render job calls this from its own thread, where data must not change.
    if not bpy.app.is_job_running("RENDER") and any(map(is_road, bpy.data.objects)):
        _tick()


def _forget() -> None:
    _state.terrains.clear()
    _state.is_dirty = True


_LISTENERS = Listeners(
    (changes.listeners, _edited),
    (handlers.depsgraph_update_post, _evaluated),
    (handlers.frame_change_post, _mark_all_stale),
    (handlers.undo_post, _mark_all_stale),
    (handlers.redo_post, _mark_all_stale),
    (handlers.save_pre, _before_output),
    (handlers.render_init, _before_output),
    forget=_forget,
)


def register() -> None:
    _LISTENERS.add()


def unregister() -> None:
    stop_timers(_tick)
    _LISTENERS.remove()
