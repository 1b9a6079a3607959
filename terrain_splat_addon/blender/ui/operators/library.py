"""The layer library's operators."""

# Blender declares properties as annotations.
# mypy: disable-error-code="valid-type"

from typing import Any

import bpy
from bpy import props

from ....errors import TerrainError
from ...data import storage
from ...library import library_files, linking, references
from ..base import (
    Browsing,
    Context,
    Operator,
    browse,
    full_path,
    hidden,
    refuse,
    selected_terrains,
    sentence,
)


def libraries() -> list[bpy.types.Object]:
    return [obj for obj in bpy.data.objects if references.is_library(obj)]


class _OnTerrains(Operator):
    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select one or more terrains")
        return bool(selected_terrains(context))


class Linking:
    """This is mixed into an operator that gives terrains a library. It asks before their shading is replaced."""

    adopt: props.BoolProperty(
        name="Adopt Settings",
        description="Take the library's layers by name, and its rules, stages and base layer. The ground may change",
        options={"SKIP_SAVE"},
    )
    take_shading: props.BoolProperty(
        name="Take Shading", description="Replace shading that differs from the library's", options={"SKIP_SAVE"}
    )

    def link_options(self, *, merge: bool = False) -> linking.Options:
        return linking.Options(merge, self.adopt, self.take_shading)

    def invoke(self: Any, context: Context, event: bpy.types.Event) -> set[str]:
        try:
            self.run(context)
        except linking.ShadingConflict as conflict:
            self.take_shading = True
            message = sentence(str(conflict).partition(";")[0])
            return context.window_manager.invoke_confirm(
                self, event, title="Replace the shading?", message=message, confirm_text="Replace", translate=False
            )
        except TerrainError as error:
            return refuse(self, error)
        return {"FINISHED"}


class MakeLibrary(Linking, _OnTerrains):
    """Put the selected terrains' layers, stages and shading in a library that they all follow"""

    bl_idname = "terrain_splat.make_library"
    bl_label = "Make Library"

    name: props.StringProperty(name="Name", description="Give the library a name", default=linking.DEFAULT_NAME)

    def run(self, context: Context) -> None:
        self.warn(linking.make_library(selected_terrains(context), self.name, self.link_options())[1])


class LinkLibrary(Linking, _OnTerrains):
    """Have the selected terrains follow this library. The ground stays as it is"""

    bl_idname = "terrain_splat.link_library"
    bl_label = "Link Library"

    library: hidden(props.StringProperty, "The library's name, with that of its file if it is linked")
    merge: props.BoolProperty(
        name="Add Own Layers", description="Add to the library the layers that it lacks", options={"SKIP_SAVE"}
    )

    def run(self, context: Context) -> None:
        found = {obj.name: obj for obj in libraries()} | {obj.name_full: obj for obj in libraries()}
        if self.library not in found:
            raise TerrainError(f"there is no layer library named {self.library!r}")
        self.warn(linking.link(selected_terrains(context), found[self.library], self.link_options(merge=self.merge)))


class UnlinkLibrary(_OnTerrains):
    """Let the selected terrains keep their layers as they are, and follow the library no longer"""

    bl_idname = "terrain_splat.unlink_library"
    bl_label = "Unlink Library"

    def run(self, context: Context) -> None:
        terrains = selected_terrains(context)
        for obj in terrains:
            storage.check_editable(obj)
        for obj in terrains:
            linking.unlink(obj)


class LoadLibrary(Browsing, Linking, _OnTerrains):
    """Have the selected terrains follow the library in another .blend"""

    bl_idname = "terrain_splat.load_library"
    bl_label = "Link from File"
    bl_options = {"UNDO"}

    filepath: hidden(props.StringProperty, "The .blend that holds the library", subtype="FILE_PATH")
    filter_glob: hidden(props.StringProperty, "The files to list", default="*.blend")
    name: props.StringProperty(
        name="Library", description="Name the library to take, if the file holds several", options={"SKIP_SAVE"}
    )
    link: props.BoolProperty(name="Link", description="Follow that file, rather than append a copy", default=True)

    def run(self, context: Context) -> None:
        loaded = library_files.load_library(full_path(self.filepath), self.name or None, link=self.link)
        self.warn(linking.link(selected_terrains(context), loaded, self.link_options()))


def active_library(context: Context) -> bpy.types.Object | None:
    return context.object if references.is_library(context.object) else references.library_of(context.object)


class _OnLibrary(Operator):
    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select a terrain that links a library of this file")
        found = active_library(context)
        return found is not None and not storage.is_read_only(found)


class MarkLibraryAsset(_OnLibrary):
    """Show the library in the Asset Browser"""

    bl_idname = "terrain_splat.mark_library_asset"
    bl_label = "Mark as Asset"

    def run(self, context: Context) -> None:
        if found := active_library(context):
            found.asset_mark()


class SaveLibrary(_OnLibrary):
    """Write a .blend that holds only the library, as an asset"""

    bl_idname = "terrain_splat.save_library"
    bl_label = "Save Library"
    bl_options: set[str] = set()

    filepath: hidden(props.StringProperty, "The .blend to write", subtype="FILE_PATH")
    filter_glob: hidden(props.StringProperty, "The files to list", default="*.blend")
    check_existing: hidden(props.BoolProperty, "Warn before replacing a file", default=True)

    def invoke(self, context: Context, _event: bpy.types.Event) -> set[str]:
        self.filepath = "layers.blend"
        return browse(self, context)

    def run(self, context: Context) -> None:
        if found := active_library(context):
            library_files.save_library(found, full_path(self.filepath))


CLASSES = (
    MakeLibrary,
    LinkLibrary,
    UnlinkLibrary,
    LoadLibrary,
    MarkLibraryAsset,
    SaveLibrary,
)
