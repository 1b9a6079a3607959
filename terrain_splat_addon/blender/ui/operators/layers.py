"""Operators on the lists of layers and stages."""

# Blender declares properties as annotations.
# mypy: disable-error-code="valid-type"

import colorsys

import bpy
from bpy import props

from ....errors import TerrainError
from ....terrain.model.stage import PRESETS
from ...data.contents import contents_of, layers_of
from ...data.properties import title
from ...layers import edit, texture_layers
from ...library import references
from ..base import Context, TerrainOperator, active_layer, active_position, hidden, show_textures

_DIRECTIONS = (
    ("UP", "Up", "Move it toward the start of the list"),
    ("DOWN", "Down", "Move it toward the end of the list"),
)
_PRESET_USES = {
    "macro": "Vary the colour with one image over the whole terrain",
    "detail": "Add grain close up with a small repeating image",
    "lightmap": "Apply light that you have baked on a second UV map",
    "vertex_tint": "Multiply by the mesh's colour attribute",
    "second_scale": "Lay a texture again at a much larger scale, to hide its tiling",
}


class AddImageLayer(TerrainOperator):
    """Add a layer from an image of this file, with the other maps that are named like it"""

    bl_idname = "terrain_splat.add_image_layer"
    bl_label = "Add Layer from Image"
    bl_options = {"UNDO"}

    image: props.StringProperty(name="Image", description="Name the image to use")

    def run(self, context: Context) -> None:
        if self.image not in bpy.data.images:
            raise TerrainError(f"this file has no image {self.image!r}")
        texture_layers.add_from_image(context.object, bpy.data.images[self.image])
        show_textures(context)


class AddColorLayer(TerrainOperator):
    """Add a layer of one flat colour, which can be given textures later"""

    bl_idname = "terrain_splat.add_color_layer"
    bl_label = "Add Colour Layer"

    def run(self, context: Context) -> None:
        obj = context.object
        # Steps of the golden ratio keep any number of hues apart.
        color = colorsys.hsv_to_rgb(
            (references.owner_of_new(obj).terrain_splat.next_layer_id * 0.618 - 0.35) % 1, 0.75, 0.3
        )
        edit.add_layer(obj, {"color": color, "tile_size": active_layer(obj).settings.tile_size})


class RemoveLayer(TerrainOperator):
    """Remove the active layer. What lay under its paint shows again"""

    bl_idname = "terrain_splat.remove_layer"
    bl_label = "Remove Layer"

    def run(self, context: Context) -> None:
        edit.remove_layer(context.object, active_position(context.object))


class MoveLayer(TerrainOperator):
    """Move the active layer. A later layer's rule lies over an earlier one's; paint is not affected"""

    bl_idname = "terrain_splat.move_layer"
    bl_label = "Move Layer"
    bl_options = {"UNDO"}

    direction: props.EnumProperty(name="Direction", description="Choose which way to move it", items=_DIRECTIONS)

    def run(self, context: Context) -> None:
        position = active_position(context.object)
        to = _stepped(position, self.direction, len(layers_of(context.object)))
        edit.move(context.object, position, to)


class SetBaseLayer(TerrainOperator):
    """Make the active layer the one that shows wherever there is no paint and no rule holds"""

    bl_idname = "terrain_splat.set_base_layer"
    bl_label = "Use as Base Layer"

    def run(self, context: Context) -> None:
        edit.set_base_layer(context.object, active_position(context.object))


class SoloLayer(TerrainOperator):
    """Show only where this layer lies, or all layers again. Exports are not affected"""

    bl_idname = "terrain_splat.solo_layer"
    bl_label = "Solo Layer"
    bl_options = {"UNDO", "INTERNAL"}

    position: hidden(props.IntProperty, "The layer's place in the list", min=0)

    def run(self, context: Context) -> None:
        obj = context.object
        if self.position >= len(layers_of(obj)):
            raise TerrainError(f"terrain {obj.name!r} has no layer at position {self.position}")
        solo = not (obj.terrain_splat_preview.solo and active_position(obj) == self.position)
        obj.terrain_splat.active_layer = self.position
        obj.terrain_splat_preview.solo = solo
        show_textures(context)


class AddStage(TerrainOperator):
    """Lay one more texture over all the layers"""

    bl_idname = "terrain_splat.add_stage"
    bl_label = "Add Stage"
    bl_options = {"UNDO"}

    preset: props.EnumProperty(
        name="Preset",
        description="Choose what the stage is for",
        items=[
            *((name, title(name), _PRESET_USES[name]) for name in PRESETS),
            ("custom", "Custom", "Set the stage up yourself"),
        ],
    )

    def run(self, context: Context) -> None:
        edit.add_stage(context.object, None if self.preset == "custom" else self.preset, {})


class _StageOperator(TerrainOperator):
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        if not super().poll(context):
            return False
        return 0 <= context.object.terrain_splat.active_stage < len(contents_of(context.object).stages)


class RemoveStage(_StageOperator):
    """Remove the active stage"""

    bl_idname = "terrain_splat.remove_stage"
    bl_label = "Remove Stage"

    def run(self, context: Context) -> None:
        edit.remove(context.object, context.object.terrain_splat.active_stage, "stage")


class MoveStage(_StageOperator):
    """Apply the active stage earlier or later"""

    bl_idname = "terrain_splat.move_stage"
    bl_label = "Move Stage"

    direction: props.EnumProperty(name="Direction", description="Choose which way to move it", items=_DIRECTIONS)

    def run(self, context: Context) -> None:
        settings = context.object.terrain_splat
        to = _stepped(settings.active_stage, self.direction, len(contents_of(context.object).stages))
        edit.move(context.object, settings.active_stage, to, "stage")


def _stepped(position: int, direction: str, count: int) -> int:
    return max(position - 1, 0) if direction == "UP" else min(position + 1, count - 1)


CLASSES = (
    AddImageLayer,
    AddColorLayer,
    RemoveLayer,
    MoveLayer,
    SetBaseLayer,
    SoloLayer,
    AddStage,
    RemoveStage,
    MoveStage,
)
