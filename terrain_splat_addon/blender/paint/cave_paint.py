"""The paint and the weights of a terrain's caves."""

import bpy

from ...errors import naming
from ...terrain.caves.paint import CavePaint
from ...terrain.caves.rules import Followed
from ...terrain.caves.weights import CaveLayers, CaveWeights
from ...terrain.ground.surface import Floats
from ...terrain.model.spec import TerrainSpec
from ...terrain.rules.evaluate import active_rules
from ...terrain.weights.grid import WeightGrid
from ..data import storage
from ..data.contents import contents_of
from ..ground.caves import sites_of
from ..ground.surfaces import own_surface_of
from ..roads.outlines import Guides, laid_lines


def cave_paint_of(obj: bpy.types.Object) -> CavePaint:
    """The layers have the ids that the spec gives them."""
    paint = storage.load_caves(obj)
    return paint.renumbered(new_ids) if (new_ids := contents_of(obj).new_ids) else paint


def cave_layers_of(obj: bpy.types.Object, spec: TerrainSpec, ground: WeightGrid) -> tuple[CaveLayers, Floats] | None:
    """Return what lies around the caves' paint, and that paint at their sites. `ground` has the terrain's weights."""
    if (sites := sites_of(obj)) is None:
        return None
    with naming(f"terrain {obj.name!r}"):
        outlines = Guides().outlines(obj, active_rules(spec, over_paint=False))
        followed = Followed(outlines, laid_lines(obj, spec.layers))
        layers = CaveLayers(spec, sites, own_surface_of(obj), ground, followed)
    return layers, cave_paint_of(obj).on(sites, layers.ids)


def cave_weights_of(obj: bpy.types.Object, spec: TerrainSpec, ground: WeightGrid) -> CaveWeights | None:
    found = cave_layers_of(obj, spec, ground)
    return found[0].weights(found[1]) if found else None
