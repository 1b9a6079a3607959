"""The panel for the active layer's rules."""

import bpy

from ..data.contents import contents_of
from ..roads.owners import followed_by
from .base import Context, Layout, Panel, active_layer, address_of, can_edit, draw_message, draw_properties
from .limits import draw_limits, is_open

_PART_ICONS = {
    "near": "CURVE_DATA",
    "height": "EMPTY_SINGLE_ARROW",
    "slope": "DRIVER_ROTATIONAL_DIFFERENCE",
    "curvature": "SPHERECURVE",
    "facing": "ORIENTATION_NORMAL",
    "noise": "RNDCURVE",
}


def rule_icon(rule: bpy.types.PropertyGroup) -> str:
    """Of its first part, or nothing for a rule with none."""
    masked = "MOD_MASK" if rule.mask_image or rule.mask_attribute else ""
    return next((icon for name, icon in _PART_ICONS.items() if getattr(rule, name).enabled), masked)


def draw_part(layout: Layout, owner: bpy.types.PropertyGroup, name: str) -> None:
    """A checkbox that opens the settings of one range."""
    part = getattr(owner, name)
    box = layout.box() if part.enabled else layout
    box.prop(part, "enabled", text=owner.bl_rna.properties[name].name)
    if part.enabled:
        keys = [key for key in type(part).__annotations__ if key != "enabled"]
        if name in ("height", "slope"):
            draw_limits(box, part, name)
            keys = [key for key in keys if key not in ("min", "max")]
        elif name == "near":
            # A road's width is set in the Road panel.
            unused = "road_width" if not any(followed_by(part)) else "distance" if part.road_width else ""
            keys = [key for key in keys if key != unused]
        draw_properties(box, part, *keys)
        if name == "height" and is_open(part, "min") and is_open(part, "max"):
            box.operator("terrain_splat.fit_heights").part = address_of(part)


class RulePanel(Panel):
    bl_idname = "TERRAIN_SPLAT_PT_rule"
    bl_label = "Layer Rule"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_header(self, context: Context) -> None:
        if not (layer := active_layer(context.object).settings).more_rules:
            self.layout.enabled = can_edit(layer)
            self.layout.prop(layer.rule, "enabled", text="")

    def draw_header_preset(self, context: Context) -> None:
        self.layout.label(text=active_layer(context.object).name, translate=False)

    def draw(self, context: Context) -> None:
        layout = self.layout
        item = active_layer(context.object)
        layer = item.settings
        layout.enabled = can_edit(layer)
        if item.id == contents_of(context.object).base_layer:
            draw_message(layout, context, "the base layer needs no rule: it shows wherever nothing else does")
        for position in sorted(item.rules_off):
            draw_message(layout, context, f"rule {position + 1} does not apply to this terrain; see Layer Library")
        if layer.more_rules:
            for position, rule in enumerate(item.rules):
                header, body = layout.panel(f"terrain_splat_rule_{position}")
                header.prop(rule, "enabled", text=f"Rule {position + 1}")
                header.operator("terrain_splat.remove_rule", text="", icon="X", emboss=False).position = position
                if body:
                    _draw_rule(body, rule)
        else:
            _draw_rule(layout, layer.rule)
        layout.operator("terrain_splat.add_rule", icon="ADD")


def _draw_rule(layout: Layout, rule: bpy.types.PropertyGroup) -> None:
    column = layout.column()
    column.active = rule.enabled
    for name in _PART_ICONS:
        draw_part(column, rule, name)
    draw_properties(column, rule, "strength", "over_paint", "mask_image", "mask_attribute")
    if rule.mask_image or rule.mask_attribute:
        draw_properties(column, rule, "mask_channel", "invert_mask")


CLASSES = (RulePanel,)
