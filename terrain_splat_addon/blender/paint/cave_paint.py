"""The paint and the weights of a terrain's caves. The paint is bytes beside the ground's, for the same reasons."""

from collections.abc import Mapping

import bpy

from ...errors import naming
from ...terrain.caves.paint import CavePaint
from ...terrain.caves.weights import CaveLayers, CaveWeights
from ...terrain.ground.surface import Floats
from ...terrain.model.spec import TerrainSpec
from ...terrain.weights.grid import WeightGrid
from ..data import storage
from ..data.contents import contents_of
from ..ground.caves import sites_of
from ..ground.surfaces import own_surface_of
from ..roads.outlines import laid_lines

_KEY = "caves"


def cave_paint_of(obj: bpy.types.Object) -> CavePaint:
    """The layers have the ids that the spec gives them."""
    paint = _stored(obj)
    return paint.renumbered(new_ids) if (new_ids := contents_of(obj).new_ids) else paint


def _stored(obj: bpy.types.Object) -> CavePaint:
    if (stored := obj[storage.KEY].get(_KEY)) is None:
        return CavePaint()
    with naming(f"terrain {obj.name!r}"):
        return CavePaint.from_bytes(bytes(stored))


def save(obj: bpy.types.Object, paint: CavePaint) -> None:
    # Bytes that are assigned over earlier ones are cut off at their first zero.
    obj[storage.KEY].pop(_KEY, None)
    if len(paint.ids):
        obj[storage.KEY][_KEY] = paint.to_bytes()
    # Without a tag, undo can take the object for unchanged and keep it as it is.
    obj.update_tag(refresh={"OBJECT"})


def renumber(obj: bpy.types.Object, new_ids: Mapping[int, int]) -> None:
    save(obj, _stored(obj).renumbered(new_ids))


def cave_layers_of(obj: bpy.types.Object, spec: TerrainSpec, ground: WeightGrid) -> tuple[CaveLayers, Floats] | None:
    """Return what lies around the caves' paint, and that paint at their sites. `ground` has the terrain's weights."""
    if (sites := sites_of(obj)) is None:
        return None
    with naming(f"terrain {obj.name!r}"):
        layers = CaveLayers(spec, sites, own_surface_of(obj), ground, laid_lines(obj, spec.layers))
    return layers, cave_paint_of(obj).on(sites, layers.ids)


def cave_weights_of(obj: bpy.types.Object, spec: TerrainSpec, ground: WeightGrid) -> CaveWeights | None:
    found = cave_layers_of(obj, spec, ground)
    return found[0].weights(found[1]) if found else None
