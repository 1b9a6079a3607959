"""Go between a terrain and its roads without the Outliner. While the brush is in hand, a click selects nothing."""

# Blender declares properties as annotations.
# mypy: disable-error-code="valid-type"

import bpy
from bpy import props

from ....errors import TerrainError
from ..base import Context, Operator, hidden


def select_only(context: Context, name: str) -> None:
    obj = context.view_layer.objects.get(name)
    if obj is None or not obj.visible_get():
        raise TerrainError(f"{name!r} is hidden or in another scene; show it in the Outliner first")
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    for other in context.selected_objects:
        other.select_set(False)
    obj.select_set(True)
    context.view_layer.objects.active = obj


class SelectTerrain(Operator):
    """Select this terrain, and show its settings here"""

    bl_idname = "terrain_splat.select_terrain"
    bl_label = "Select Terrain"
    bl_options = {"UNDO", "INTERNAL"}

    name: hidden(props.StringProperty, "The terrain's name")

    def run(self, context: Context) -> None:
        select_only(context, self.name)


class EditRoad(Operator):
    """Open the road's curve in Edit Mode, to move its points or to add a bridge or a tunnel"""

    bl_idname = "terrain_splat.edit_road"
    bl_label = "Edit Curve"
    bl_options = {"UNDO", "INTERNAL"}

    name: hidden(props.StringProperty, "The name of the road's curve")

    def run(self, context: Context) -> None:
        if (curve := context.view_layer.objects.get(self.name)) and (curve.library or curve.data.library):
            raise TerrainError(f"road {self.name!r} is linked from another file; edit it there")
        select_only(context, self.name)
        bpy.ops.object.mode_set(mode="EDIT")
        if isinstance(context.space_data, bpy.types.SpaceView3D):
            bpy.ops.wm.tool_set_by_id(name="builtin.move")


CLASSES = (SelectTerrain, EditRoad)
