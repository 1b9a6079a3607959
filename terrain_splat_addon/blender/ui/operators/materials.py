"""Operators that take layers from pictures, or copy one."""

# Blender declares properties as annotations.
# mypy: disable-error-code="valid-type"

from pathlib import Path

import bpy
from bpy import props

from ....pictures.images import archive
from ....pictures.images.read import SUFFIXES
from ....pictures.images.source import ImageSource
from ....terrain.rules.altitude import is_rock
from ...data.images import image_of
from ...layers import edit, texture_layers
from ...layers.replace_material import replace_from_files
from ..base import (
    Browsing,
    Context,
    TerrainOperator,
    active_position,
    addressed,
    browse,
    chosen_files,
    full_path,
    hidden,
    picture_filter,
    show_textures,
)

_MATERIAL_GLOB = ";".join(f"*{suffix}" for suffix in (*SUFFIXES, archive.SUFFIX))


class _FromTextures(Browsing, TerrainOperator):
    bl_options = {"UNDO"}

    directory: hidden(props.StringProperty, "The folder of the textures", subtype="DIR_PATH")
    files: hidden(props.CollectionProperty, "The textures", type=bpy.types.OperatorFileListElement)
    filter_glob: hidden(props.StringProperty, "The files to list", default=_MATERIAL_GLOB)

    def warn_of(self, note: str) -> None:
        self.warn([note])

    def inform(self, note: str) -> None:
        self.report({"INFO"}, note)

    def paths(self) -> list[Path]:
        return chosen_files(self) or [full_path(self.directory)]


class AddTextureLayers(_FromTextures):
    """Add a layer for each material among the chosen files and zips or, with none chosen, in the whole folder"""

    bl_idname = "terrain_splat.add_texture_layers"
    bl_label = "Add Layers"

    def run(self, context: Context) -> None:
        names = texture_layers.add_from_files(context.object, self.paths(), self.warn_of, self.inform)
        # Slope Blend is the next step, and takes the active layer.
        if rock := next(filter(is_rock, names), None):
            context.object.terrain_splat.active_layer = edit.position_of(context.object, rock)
        self.report({"INFO"}, f"Added {', '.join(names)}")
        show_textures(context)


class ReplaceMaterial(_FromTextures):
    """Give the active layer all the textures of another material. Its name, paint, rule and look stay"""

    bl_idname = "terrain_splat.replace_material"
    bl_label = "Replace Textures"

    def run(self, context: Context) -> None:
        replace_from_files(context.object, active_position(context.object), self.paths(), self.warn_of, self.inform)
        show_textures(context)


class DuplicateLayer(TerrainOperator):
    """Add a layer with the active one's textures, look and rule, and no paint"""

    bl_idname = "terrain_splat.duplicate_layer"
    bl_label = "Duplicate Layer"

    def run(self, context: Context) -> None:
        edit.duplicate_layer(context.object, active_position(context.object))


class OpenPicture(TerrainOperator):
    """Choose this image from a file"""

    bl_idname = "terrain_splat.open_picture"
    bl_label = "Open Image"
    bl_options = {"UNDO", "INTERNAL"}

    owner: hidden(props.StringProperty, "Where the setting is stored")
    setting: hidden(props.StringProperty, "The setting that takes the picture")
    filepath: hidden(props.StringProperty, "The picture", subtype="FILE_PATH")
    filter_glob: picture_filter()

    def invoke(self, context: Context, _event: bpy.types.Event) -> set[str]:
        if image := getattr(addressed(context, self.owner), self.setting):
            self.filepath = bpy.path.abspath(image.filepath, library=image.library)
        return browse(self, context)

    def run(self, context: Context) -> None:
        image = image_of(ImageSource(full_path(self.filepath)), is_color=self.setting in ("albedo", "texture"))
        setattr(addressed(context, self.owner), self.setting, image)


CLASSES = (AddTextureLayers, ReplaceMaterial, DuplicateLayer, OpenPicture)
