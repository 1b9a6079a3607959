"""Height Blend and Slope Blend on a terrain object."""

from collections.abc import Sequence

import bpy

from ...errors import TerrainError, naming
from ...terrain.model.rule import Rule
from ...terrain.rules.autoblend import HeightBlend, SlopeBlend, height_rules, slope_rule
from ..data import changes
from ..data.contents import contents_of, layers_of
from ..data.stored_values import write
from ..ground.surfaces import level_surfaces
from ..levels.layout import level_members_of
from ..library import references
from . import edit


def unsloped_positions(obj: bpy.types.Object) -> list[int]:
    """Return the positions of the layers that are not placed by slope, nor along a road."""
    rules = [layer.settings.rule for layer in layers_of(obj)]
    return [
        place for place, rule in enumerate(rules) if not (rule.enabled and (rule.slope.enabled or rule.near.enabled))
    ]


def height_blend(obj: bpy.types.Object, positions: Sequence[int] | None, blend: HeightBlend) -> None:
    """Band the layers at `positions` from low to high; by default all that no slope rule places, in list order."""
    references.check_settings_editable(obj)
    positions = unsloped_positions(obj) if positions is None else positions
    surfaces = level_surfaces(obj)
    with naming(f"terrain {obj.name!r}"):
        if len(set(positions)) < max(len(positions), 2):
            raise TerrainError("Height Blend needs two or more different layers, not counting those placed by slope")
        rules = height_rules(surfaces, len(positions), blend)
    with changes.as_one(obj):
        names = [layers_of(obj)[place].name for place in positions]
        _set_base_layer(obj, positions[0])
        for place, rule in zip(positions, (Rule(), *rules), strict=True):
            _set_rule(obj, place, rule)
        # A later rule lies over an earlier one, so a higher band must come later.
        for name, place in zip(names, sorted(positions), strict=True):
            edit.move(obj, edit.position_of(obj, name), place)


def _set_rule(obj: bpy.types.Object, position: int, rule: Rule) -> None:
    """A blend takes in the whole level, so no member skips its rules."""
    layer = edit.editable(obj, position)
    write(layer.settings.rule, rule)
    for member in level_members_of(obj):
        edit.stop_skipping(member, layer, layer.rules[:1])


def _set_base_layer(obj: bpy.types.Object, position: int) -> None:
    for member in level_members_of(obj):
        references.set_own_base(member, False)
    edit.set_base_layer(obj, position)


def slope_blend(obj: bpy.types.Object, position: int, blend: SlopeBlend) -> float:
    """Put a layer on the steep ground, and last, over every other rule. Returns the angle in degrees."""
    references.check_settings_editable(obj)
    surfaces = level_surfaces(obj)
    count = len(layers_of(obj))
    with naming(f"terrain {obj.name!r}"):
        if count < 2:
            raise TerrainError("Slope Blend needs a second layer for the gentle ground")
        rule = slope_rule(surfaces, blend)
    with changes.as_one(obj):
        _set_rule(obj, position, rule)
        edit.move(obj, position, count - 1)
        if contents_of(obj).base_layer == layers_of(obj)[-1].id:
            _set_base_layer(obj, 0)
    return rule.slope.min
