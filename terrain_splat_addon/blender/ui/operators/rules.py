"""Operators on the active layer's rules."""

# Blender declares properties as annotations.
# mypy: disable-error-code="valid-type"

from bpy import props

from ...layers import rules
from ..base import Context, TerrainOperator, active_position, hidden


class AddRule(TerrainOperator):
    """Give the active layer another rule. The layer lies wherever any of its rules holds"""

    bl_idname = "terrain_splat.add_rule"
    bl_label = "Add Rule"
    bl_options = {"UNDO"}

    def run(self, context: Context) -> None:
        rules.add_rule(context.object, active_position(context.object), {})


class RemoveRule(TerrainOperator):
    """Remove this rule from the layer"""

    bl_idname = "terrain_splat.remove_rule"
    bl_label = "Remove Rule"
    bl_options = {"UNDO"}

    position: hidden(props.IntProperty, "The rule's place among those of the active layer", min=0)

    def run(self, context: Context) -> None:
        rules.remove_rule(context.object, active_position(context.object), self.position)


CLASSES = (AddRule, RemoveRule)
