"""The panel for the active layer's rules."""

import bpy

from ...data.contents import contents_of
from ...roads.owners import followed_by
from ..base import Context, Layout, active_layer, address_of, can_edit, draw_properties
from ..operators.limits import is_open
from .widgets import LAYERS_PANEL, FoldedPanel, draw_message, draw_switches

_PART_ICONS = {
    "near": "CURVE_DATA",
    "height": "EMPTY_SINGLE_ARROW",
    "slope": "DRIVER_ROTATIONAL_DIFFERENCE",
    "curvature": "SPHERECURVE",
    "facing": "ORIENTATION_NORMAL",
    "noise": "RNDCURVE",
}


def rule_icon(rule: bpy.types.PropertyGroup) -> str:
    """Return the icon of the rule's first part, or nothing if it has none."""
    masked = "MOD_MASK" if rule.mask_image or rule.mask_attribute else ""
    return next((icon for name, icon in _PART_ICONS.items() if getattr(rule, name).enabled), masked)


def _draw_limits(layout: Layout, part: bpy.types.PropertyGroup, kind: str) -> None:
    """Draw both ends of a range, whose `kind` is "height" or "slope"."""
    column = layout.column()
    for end in "min", "max":
        split = column.split(factor=0.4)
        label = split.row()
        label.alignment = "RIGHT"
        label.label(text=part.bl_rna.properties[end].name)
        row = split.row(align=True)
        buttons = []
        if kind == "height" and is_open(part, end):
            buttons.append(row.operator("terrain_splat.toggle_limit", text="No Limit"))
        else:
            row.prop(part, end, text="")
            if kind == "height":
                buttons.append(row.operator("terrain_splat.toggle_limit", text="", icon="X"))
        buttons.append(row.operator("terrain_splat.pick_limit", text="", icon="EYEDROPPER"))
        for button in buttons:
            button.part = address_of(part)
            button.end = end


def draw_part(layout: Layout, owner: bpy.types.PropertyGroup, name: str) -> None:
    """Draw a checkbox that opens the settings of one range."""
    part = getattr(owner, name)
    box = layout.box() if part.enabled else layout
    box.prop(part, "enabled", text=owner.bl_rna.properties[name].name)
    if part.enabled:
        keys = [key for key in type(part).__annotations__ if key != "enabled"]
        if name in ("height", "slope"):
            _draw_limits(box, part, name)
            keys = [key for key in keys if key not in ("min", "max")]
        elif name == "near":
            # A road's width is set in the Roads panel.
            unused = "road_width" if not any(followed_by(part)) else "distance" if part.road_width else ""
            keys = [key for key in keys if key != unused and (key != "repeats" or part.along)]
        switches = [key for key in keys if part.bl_rna.properties[key].type == "BOOLEAN"]
        draw_properties(box, part, *(key for key in keys if key not in switches))
        draw_switches(box, part, *switches)
        if name == "height" and is_open(part, "min") and is_open(part, "max"):
            box.operator("terrain_splat.fit_heights").part = address_of(part)


class RulePanel(FoldedPanel):
    bl_idname = "TERRAIN_SPLAT_PT_rule"
    bl_parent_id = LAYERS_PANEL
    bl_label = "Rules"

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
                    _draw_rule(body, rule, position)
        else:
            _draw_rule(layout, layer.rule, 0)
        layout.operator("terrain_splat.add_rule", icon="ADD")


def _draw_rule(layout: Layout, rule: bpy.types.PropertyGroup, position: int) -> None:
    column = layout.column()
    column.active = rule.enabled
    for name in _PART_ICONS:
        draw_part(column, rule, name)
    draw_properties(column, rule, "strength")
    draw_switches(column, rule, "over_paint")
    is_masked = bool(rule.mask_image or rule.mask_attribute)
    header, body = layout.panel(f"terrain_splat_mask_{position}", default_closed=not is_masked)
    header.label(text="Mask")
    if body:
        details = ("mask_channel", "invert_mask") if is_masked else ()
        draw_properties(body, rule, "mask_image", "mask_attribute", *details, active=rule.enabled)


CLASSES = (RulePanel,)
