"""Store paint so that the texels which terrains share stay the same on each."""

import bpy

from ...terrain.level.borders import changed_border, take_border, with_fullest_borders
from ...terrain.level.mosaic import Mosaic
from ...terrain.level.place import HERE, GridPosition, opposite
from ...terrain.weights.channels import HOLES, LAYERS
from ...terrain.weights.grid import Patch, WeightGrid, Window
from .. import state
from ..data import storage
from .layout import Layout, layer_ids_for, level_of

# The colour's pixels end at a terrain's edges, so none is shared.
_SHARED_CHANNELS = LAYERS, HOLES.name


def store(obj: bpy.types.Object, paint: WeightGrid, channel: str = LAYERS) -> None:
    """Replace a channel's paint. In a level, what changed on a border changes on the neighbour too."""
    store_together({obj: paint}, channel)


def store_together(painted: dict[bpy.types.Object, WeightGrid], channel: str) -> None:
    """Store the paint of terrains in one level. Where several changed a shared texel, the last one counts."""
    grids = {obj: paint.copy() for obj, paint in painted.items()}
    for obj, paint in painted.items() if channel in _SHARED_CHANNELS else ():
        old = state.paint_of(obj, channel)
        for step, other in level_of(obj).around(obj).items():
            if step == HERE or storage.is_read_only(other) or not (border := changed_border(old, paint, step)):
                continue
            changed, patch = border
            if other not in grids:
                grids[other] = state.paint_of(other, channel)
            take_border(grids[obj], opposite(step), changed, patch)
            take_border(grids[other], step, changed, _as_on(other, obj, patch, channel))
    for obj, paint in grids.items():
        state.store_paint(obj, paint, channel=channel)


def mend_borders(layout: Layout) -> None:
    """Make the paint of terrains that were painted apart the same along their borders."""
    for channel in _SHARED_CHANNELS:
        paints = {obj: state.paint_of(obj, channel) for obj in layout.members.values()}
        for obj, paint in paints.items():
            mended = _mended(obj, layout.around(obj), paints, channel)
            if mended.written_since(paint) and not storage.is_read_only(obj):
                state.store_paint(obj, mended, channel=channel)


def _mended(
    obj: bpy.types.Object,
    around: dict[GridPosition, bpy.types.Object],
    paints: dict[bpy.types.Object, WeightGrid],
    channel: str,
) -> WeightGrid:
    def read(step: GridPosition, part: Window) -> Patch:
        return _as_on(obj, around[step], paints[around[step]].read(part), channel)

    return with_fullest_borders(paints[obj], Mosaic(paints[obj].shape, around), read)


def _as_on(obj: bpy.types.Object, source: bpy.types.Object, patch: Patch, channel: str) -> Patch:
    return patch.renumbered(layer_ids_for(obj, source)) if channel == LAYERS else patch
