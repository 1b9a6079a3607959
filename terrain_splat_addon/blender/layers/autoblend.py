"""Height Blend and Slope Blend on a terrain object."""

from collections.abc import Sequence

import bpy

from ...errors import TerrainError, naming
from ...terrain.model.rule import Rule
from ...terrain.rules.autoblend import HeightBlend, SlopeBlend, height_rules, slope_rule
from ..data import changes
from ..data.stored_values import write
from ..ground.surfaces import level_surfaces
from ..library import references
from . import edit


def unsloped_positions(obj: bpy.types.Object) -> list[int]:
    """Of the layers that are not placed by slope, nor along a road."""
    rules = [layer.rule for layer in obj.terrain_splat.layers]
    return [
        place for place, rule in enumerate(rules) if not (rule.enabled and (rule.slope.enabled or rule.near.enabled))
    ]


def height_blend(obj: bpy.types.Object, positions: Sequence[int] | None, blend: HeightBlend) -> None:
    """Band the layers at `positions` from low to high; by default all that no slope rule places, in list order."""
    references.check_settings_editable(obj)
    layers, positions = obj.terrain_splat.layers, unsloped_positions(obj) if positions is None else positions
    surfaces = level_surfaces(obj)
    with naming(f"terrain {obj.name!r}"):
        if len(set(positions)) < max(len(positions), 2):
            raise TerrainError("Height Blend needs two or more different layers, not counting those placed by slope")
        rules = height_rules(surfaces, len(positions), blend)
    with changes.as_one(obj):
        names = [layers[place].name for place in positions]
        obj.terrain_splat.base_layer = layers[positions[0]].id
        for place, rule in zip(positions, (Rule(), *rules), strict=True):
            write(layers[place].rule, rule)
        # A later rule lies over an earlier one, so a higher band must come later.
        for name, place in zip(names, sorted(positions), strict=True):
            edit.move_layer(obj, layers.find(name), place)


def slope_blend(obj: bpy.types.Object, position: int, blend: SlopeBlend) -> float:
    """Put a layer on the steep ground, and last, over every other rule. Returns the angle in degrees."""
    references.check_settings_editable(obj)
    settings, surfaces = obj.terrain_splat, level_surfaces(obj)
    with naming(f"terrain {obj.name!r}"):
        if len(settings.layers) < 2:
            raise TerrainError("Slope Blend needs a second layer for the gentle ground")
        rule = slope_rule(surfaces, blend)
    with changes.as_one(obj):
        write(settings.layers[position].rule, rule)
        edit.move_layer(obj, position, len(settings.layers) - 1)
        if settings.base_layer == settings.layers[-1].id:
            settings.base_layer = settings.layers[0].id
    return rule.slope.min
