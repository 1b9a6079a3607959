"""Bring the scatter objects up to date, a little at a time or all at once.

The .blend is the only truth. What is remembered here is compared with it before use, so undo needs no notice.
"""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache

import bpy

from ...errors import TerrainError, naming
from ...terrain.model.scatter import Scatter
from ...terrain.plants.placement import Placement, Site, joined
from ...terrain.weights.grid import WeightGrid
from ...terrain.weights.resample import resampled
from .. import state
from ..data.stored_values import read
from ..ground.space import metres_per_unit
from ..levels.layout import layer_ids_for
from . import instance_nodes
from .scatter_settings import all_scatters, channel_of, layer_of, remember_names, scatters_on, terrain_of, terrains_of
from .sites import SiteReader

# A step places plants for this many seconds, so that a stroke can begin at any time.
STEP_SECONDS = 0.015

# The keys are session ids, which outlive undo: a terrain's, and a scatter object's with a terrain's.
_readers: dict[int, SiteReader] = defaultdict(SiteReader)
_placements: dict[tuple[int, int], Placement] = defaultdict(Placement)
# These say why a scatter object is not up to date.
_problems: dict[int, str] = {}


def problem(scatter: bpy.types.Object) -> str:
    return _problems.get(scatter.session_uid, "")


def refresh(terrain: bpy.types.Object) -> None:
    """Bring the terrain's plants up to date now. Raise the first fault, once all the other kinds are."""
    advance(terrain, math.inf)
    for scatter in scatters_on(terrain):
        if problem(scatter):
            raise TerrainError(problem(scatter))


def advance(terrain: bpy.types.Object, seconds: float = STEP_SECONDS) -> bool:
    """Work on the terrain's plants for about this long, and tell whether they are up to date."""
    site_of = cache(_site_of)
    deadline = None
    for scatter in _own(scatters_on(terrain)):
        try:
            for _ in _steps(scatter, {terrain: None}, site_of):
                # The clock starts once the site is read, so that each step gets something done.
                deadline = deadline or time.monotonic() + seconds
                if time.monotonic() > deadline:
                    return False
        except TerrainError as error:
            _problems[scatter.session_uid] = str(error)
    _release_unused()
    return True


def show_stroke(scatter: bpy.types.Object, unstored: Mapping[bpy.types.Object, WeightGrid]) -> None:
    """Show the plant brush's paint on these terrains before it is stored."""
    # The panel tells of a fault, and the stroke goes on.
    with suppress(TerrainError):
        for _ in _steps(scatter, unstored, _site_of):
            pass


def _own(scatters: list[bpy.types.Object]) -> list[bpy.types.Object]:
    """A linked one shows what its own file holds, and Blender keeps a mesh in Edit Mode elsewhere."""
    return [obj for obj in scatters if not obj.library and not obj.data.library and obj.mode == "OBJECT"]


def _site_of(terrain: bpy.types.Object) -> Site:
    return _readers[terrain.session_uid].read(terrain)


def _steps(
    scatter: bpy.types.Object,
    edited: Mapping[bpy.types.Object, WeightGrid | None],
    site_of: Callable[[bpy.types.Object], Site],
) -> Iterator[None]:
    """Place the plants of the edited terrains, and of any that has none yet, and then show them all."""
    with naming(f"scatter {scatter.name!r}"):
        remember_names(scatter)
        instance_nodes.show_models(scatter)
        kind = read(scatter.terrain_splat_scatter, Scatter)
        home = terrain_of(scatter)
        layer = layer_of(scatter)
        placements = {member: _placements[scatter.session_uid, member.session_uid] for member in terrains_of(scatter)}
        for member, placement in placements.items():
            if member in edited or not placement.is_whole:
                site = site_of(member)
                paint = edited.get(member) or state.paint_of(member, channel_of(scatter))
                layer_id = layer_ids_for(member, home).get(layer.id, -1) if layer else -1
                yield from placement.update(kind, layer_id, site, resampled(paint, site.weights.shape))
    checksum = repr((metres_per_unit(), [placement.checksum for placement in placements.values()]))
    if not instance_nodes.is_shown(scatter, checksum):
        instance_nodes.show_points(scatter, joined([placement.plants for placement in placements.values()]), checksum)
    _problems.pop(scatter.session_uid, None)


def _release_unused() -> None:
    scatters = {scatter.session_uid for scatter in all_scatters()}
    for key in [key for key in _placements if key[0] not in scatters]:
        del _placements[key]
    for unused in _readers.keys() - {terrain for _, terrain in _placements}:
        del _readers[unused]


def forget() -> None:
    _readers.clear()
    _placements.clear()
    _problems.clear()
