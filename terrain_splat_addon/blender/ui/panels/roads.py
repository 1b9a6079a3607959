"""The Roads panel."""

import bpy

from ...data import storage
from ...data.contents import Item, layers_of
from ...roads.owners import followed_by
from ...roads.settings import is_road
from ..base import Context, Layout, active_layer, draw_properties
from .widgets import FoldedPanel, draw_message, draw_switches, large_row

# A level may have hundreds. The others show when their curves are selected.
_LISTED_ROADS = 12


def _roads_of(layer: Item) -> list[bpy.types.Object]:
    return [curve for rule in layer.rules for curve in followed_by(rule.near)]


def _draw_textures(layout: Layout, curve: bpy.types.Object) -> None:
    """These belong to the rule that lays the road's surface."""
    layers = layers_of(curve.parent) if storage.is_terrain(curve.parent) else []
    nears = (rule.near for layer in layers for rule in layer.rules)
    if near := next((near for near in nears if near.road_width and curve in followed_by(near)), None):
        draw_switches(layout, near, "along")
        if near.along:
            draw_properties(layout, near, "repeats")


def _draw_road(layout: Layout, curve: bpy.types.Object) -> None:
    road = curve.terrain_splat_road
    draw_properties(layout, road, "width")
    _draw_textures(layout, curve)
    draw_switches(layout, road, "level", *(["follow_ground"] if road.level else []))
    for position, stretch in enumerate(road.stretches):
        row = layout.row(align=True)
        row.prop(stretch, "enabled", text="")
        row.prop(stretch, "kind", text="")
        button = row.operator("terrain_splat.remove_stretch", text="", icon="X")
        button.road = curve.name
        button.position = position
    if not road.level:
        return
    header, body = layout.panel(f"terrain_splat_road_shape_{curve.session_uid}", default_closed=True)
    header.label(text="Shape")
    if body:
        draw_properties(body, road, "shoulder", "bank", *(["smoothing", "max_gradient"] if road.follow_ground else []))
        draw_properties(body, road, "camber", "depth", *(["section"] if road.depth else []))
        draw_switches(body, road, "refine")


class RoadsPanel(FoldedPanel):
    """It shows the selected road, or else all that the terrain's layers follow."""

    bl_idname = "TERRAIN_SPLAT_PT_road"
    bl_label = "Roads"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_road(context.object) or super().poll(context)

    def draw(self, context: Context) -> None:
        if is_road(context.object):
            self._draw_selected(context)
        else:
            self._draw_all(context)

    def _draw_selected(self, context: Context) -> None:
        layout = self.layout
        if context.object.mode == "EDIT":
            row = layout.row(align=True)
            row.operator("terrain_splat.add_stretch", text="Add Bridge").kind = "bridge"
            row.operator("terrain_splat.add_stretch", text="Add Tunnel").kind = "tunnel"
        else:
            layout.operator("terrain_splat.edit_road", icon="EDITMODE_HLT").name = context.object.name
        _draw_road(layout, context.object)

    def _draw_all(self, context: Context) -> None:
        layout = self.layout
        active = active_layer(context.object)
        by_layer = {layer.name: _roads_of(layer) for layer in (active, *layers_of(context.object))}
        # A further road is of the same stuff as the last, and so costs no further layer.
        road_layer = next((name for name, roads in by_layer.items() if roads), "")
        row = large_row(layout)
        row.operator("terrain_splat.draw_road", icon="GREASEPENCIL").layer = road_layer
        row.operator("terrain_splat.add_road", icon="CURVE_DATA").layer = road_layer
        if active.name != road_layer:
            text = f"Draw Road of {active.name}"
            layout.operator("terrain_splat.draw_road", text=text, translate=False).layer = active.name
        roads = list(dict.fromkeys(curve for roads in by_layer.values() for curve in roads))
        for curve in sorted(roads[:_LISTED_ROADS], key=lambda curve: curve.name):
            header, body = layout.panel(f"terrain_splat_road_{curve.session_uid}", default_closed=len(roads) > 1)
            header.label(text=curve.name, translate=False)
            header.operator("terrain_splat.edit_road").name = curve.name
            if body:
                _draw_road(body, curve)
        if len(roads) > _LISTED_ROADS:
            draw_message(layout, context, f"there are {len(roads)} roads. Select the curve of another to see it here")


CLASSES = (RoadsPanel,)
