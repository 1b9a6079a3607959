"""Which layers Height Blend takes, and in what order."""

from collections.abc import Mapping

import bpy

from ...errors import naming
from ...terrain.model.rule import Rule
from ...terrain.rules.altitude import altitude, is_built
from ...terrain.rules.autoblend import HeightBlend, height_rules
from ..data.contents import Item, contents_of, layers_of
from ..ground.surfaces import level_surfaces
from . import edit
from .autoblend import unsloped_positions


def _is_banded(layer: Item) -> bool:
    return bool(layer.settings.rule.enabled and layer.settings.rule.height.enabled)


def listed_bands(obj: bpy.types.Object) -> dict[str, bool]:
    """Return the layers that no slope rule places, in the list's order, and whether each is to get a band."""
    contents = contents_of(obj)
    layers = [contents.layers[place] for place in unsloped_positions(obj)]
    # A second run keeps to the layers of the first, and leaves out those that are only painted.
    is_first = not any(map(_is_banded, layers))
    return {layer.name: is_first or _is_banded(layer) or layer.id == contents.base_layer for layer in layers}


def suggested_bands(obj: bpy.types.Object) -> dict[str, bool]:
    """As `listed_bands`, but a first run goes by the names, and leaves out what is built or has a rule of its own."""
    listed = listed_bands(obj)
    layers = {layer.name: layer for layer in layers_of(obj)}
    if any(_is_banded(layers[name]) for name in listed):
        return listed
    natural = [name for name in listed if not is_built(name) and not layers[name].read_layer().rule.active]
    return {name: name in natural or len(natural) < 2 for name in sorted(listed, key=altitude)}


def tuned_layers(obj: bpy.types.Object, bands: Mapping[str, bool], blend: HeightBlend) -> list[str]:
    """Name the layers whose rule these bands would replace, unless it is empty or one that they would make."""
    names = [name for name, use in bands.items() if use]
    layers = layers_of(obj)
    with naming(f"terrain {obj.name!r}"):
        untouched = [Rule(), *height_rules(level_surfaces(obj), max(len(names), 2), blend)]
    return [name for name in names if layers[edit.position_of(obj, name)].read_layer().rule not in untouched]
