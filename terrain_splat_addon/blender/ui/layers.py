"""Operators on the lists of layers and stages."""

# Blender declares properties as annotations.
# mypy: disable-error-code="valid-type"

import colorsys

import bpy
from bpy import props

from ...errors import TerrainError
from ...terrain.model.stage import PRESETS
from ..data.contents import contents_of, layers_of
from ..data.properties import title
from ..layers import edit, texture_layers
from ..library import references
from .base import Context, TerrainOperator, active_layer, active_position, hidden, show_textures
from .materials import AddTextureLayers

_DIRECTIONS = (("UP", "Up", "Toward the start of the list"), ("DOWN", "Down", "Toward the end of the list"))
_PRESET_USES = {
    "macro": "One picture over the whole terrain that varies its colour",
    "detail": "A small repeating picture that adds grain close up",
    "lightmap": "Baked light on a second UV map",
    "vertex_tint": "Multiply by the mesh's colour attribute",
    "second_scale": "A texture again at a much larger scale, to hide its tiling",
}


class AddImageLayer(TerrainOperator):
    """Add a layer from an image of this file, with the other maps that are named like it"""

    bl_idname = "terrain_splat.add_image_layer"
    bl_label = "Add Layer from Image"
    bl_options = {"UNDO"}

    image: props.StringProperty(name="Image", description="The image's name")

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

    direction: props.EnumProperty(name="Direction", description="Which way to move it", items=_DIRECTIONS)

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
    """Add a step that runs after the layer blend"""

    bl_idname = "terrain_splat.add_stage"
    bl_label = "Add Stage"
    bl_options = {"UNDO"}

    preset: props.EnumProperty(
        name="Preset",
        description="The use to set the stage up for",
        items=[
            *((name, title(name), _PRESET_USES[name]) for name in PRESETS),
            ("custom", "Custom", "A stage to set up yourself"),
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
    """Run the active stage earlier or later"""

    bl_idname = "terrain_splat.move_stage"
    bl_label = "Move Stage"

    direction: props.EnumProperty(name="Direction", description="Which way to move it", items=_DIRECTIONS)

    def run(self, context: Context) -> None:
        settings = context.object.terrain_splat
        to = _stepped(settings.active_stage, self.direction, len(contents_of(context.object).stages))
        edit.move(context.object, settings.active_stage, to, "stage")


def _stepped(position: int, direction: str, count: int) -> int:
    return max(position - 1, 0) if direction == "UP" else min(position + 1, count - 1)


class ImageMenu(bpy.types.Menu):
    """Add a layer from an image of this file"""

    bl_idname = "TERRAIN_SPLAT_MT_images"
    bl_label = "From Image"
    bl_options = {"SEARCH_ON_KEY_PRESS"}

    def draw(self, _context: Context) -> None:
        for image in (images := texture_layers.usable_images()):
            button = self.layout.operator(AddImageLayer.bl_idname, text=image.name, icon_value=self.layout.icon(image))
            button.image = image.name
        if not images:
            self.layout.label(text="This file has no images")


class AddMenu(bpy.types.Menu):
    """Add a layer"""

    bl_idname = "TERRAIN_SPLAT_MT_add_layer"
    bl_label = "Add Layer"

    def draw(self, _context: Context) -> None:
        self.layout.operator_context = "INVOKE_DEFAULT"
        self.layout.operator(AddTextureLayers.bl_idname, text="From Files or Folder...", icon="FILE_FOLDER")
        self.layout.menu(ImageMenu.bl_idname, icon="IMAGE_DATA")
        self.layout.operator(AddColorLayer.bl_idname, text="Flat Colour", icon="COLOR")
        self.layout.operator("terrain_splat.add_road", text="Road", icon="CURVE_DATA")


CLASSES = (
    *(AddImageLayer, AddColorLayer, RemoveLayer, MoveLayer, SetBaseLayer, SoloLayer),
    *(AddStage, RemoveStage, MoveStage, ImageMenu, AddMenu),
)
