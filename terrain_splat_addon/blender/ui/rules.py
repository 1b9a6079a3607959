"""Operators on the active layer's rules."""

# Blender declares properties as annotations.
# mypy: disable-error-code="valid-type"

from bpy import props

from ...terrain.model.rule import Near
from ..data.contents import layers_of
from ..data.properties import annotations_of, unique_name
from ..layers import rules
from .base import Context, TerrainOperator, active_position, hidden, layer_names, show_textures


class AddRule(TerrainOperator):
    """Give the active layer another rule. The layer lies wherever any of its rules holds"""

    bl_idname = "terrain_splat.add_rule"
    bl_label = "Add Rule"
    bl_options = {"UNDO"}

    def run(self, context: Context) -> None:
        rules.add_rule(context.object, active_position(context.object), {})


class RemoveRule(TerrainOperator):
    """Remove this rule"""

    bl_idname = "terrain_splat.remove_rule"
    bl_label = "Remove Rule"
    bl_options = {"UNDO"}

    position: hidden(props.IntProperty, "The rule's place among those of the active layer", min=0)

    def run(self, context: Context) -> None:
        rules.remove_rule(context.object, active_position(context.object), self.position)


class AddRoad(TerrainOperator):
    """Lay a road along the selected curve, or along a new one across the terrain. Edit the curve, and it follows"""

    bl_idname = "terrain_splat.add_road"
    bl_label = "Add Road"
    __annotations__ = {
        "layer": props.StringProperty(
            name="Layer",
            description="The layer to lay, or a name for a new one",
            search=layer_names,
            options={"SKIP_SAVE"},
        ),
        **annotations_of(Near, without=("enabled", "object", "collection", "fill")),
        "level": props.BoolProperty(
            name="Level Ground", description="Add a modifier that brings the ground to the curve's height"
        ),
    }

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Switch to Object Mode")
        return context.mode == "OBJECT" and super().poll(context)

    def run(self, context: Context) -> None:
        obj = context.object
        self.layer: str = self.layer or unique_name("Road", {layer.name for layer in layers_of(obj)})
        curves = [other for other in context.selected_objects if other.type == "CURVE"]
        for curve in curves or [None]:
            near = {"object": curve, "distance": self.distance, "fade": self.fade}
            rules.add_road(obj, self.layer, near, level=self.level)
        show_textures(context)


CLASSES = (AddRule, RemoveRule, AddRoad)
