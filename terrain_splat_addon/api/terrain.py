"""A terrain, and the library and level that it may belong to."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy

from ..blender.data import storage
from ..blender.data.contents import contents_of, layers_of
from ..blender.data.images import full_path
from ..blender.export.scene_export import SceneExport
from ..blender.layers import autoblend, edit, rules, texture_layers
from ..blender.layers.replace_material import replace_from_files
from ..blender.levels import cracks
from ..blender.levels import join as joining
from ..blender.levels.layout import Layout, layout_of, levels, scene_of
from ..blender.library import library_files, references
from ..blender.library import linking as libraries
from ..blender.light import settings as light_settings
from ..blender.roads.adding import add_road
from ..errors import TerrainError
from ..export.run import warnings_in
from ..terrain.model.export_settings import ExportSettings
from ..terrain.model.layer import Layer
from ..terrain.model.shading import Shading
from ..terrain.model.stage import Stage
from ..terrain.model.tables import as_scalar
from ..terrain.rules.autoblend import HeightBlend, SlopeBlend
from .maps import Maps
from .plants import Plants


class Library:
    """An edit of a layer library, or of any terrain that links it, reaches all of those terrains."""

    def __init__(self, obj: bpy.types.Object) -> None:
        references.check_library(obj)
        storage.upgrade(obj)
        self.object = obj

    @property
    def layers(self) -> list[str]:
        return [layer.name for layer in layers_of(self.object)]

    @property
    def terrains(self) -> "list[Terrain]":
        return [Terrain(obj) for obj in references.terrains_of(self.object)]

    def add_layer(self, name: str, **settings: Any) -> str:
        return edit.add_layer(self.object, {"name": name, **self._without_points(settings)}).name

    def set_layer(self, layer: str, /, **settings: Any) -> None:
        edit.set_layer(self.object, edit.position_of(self.object, layer), self._without_points(settings))

    def remove_layer(self, layer: str) -> None:
        """Remove the layer from the library. A terrain that has paint of it keeps it as its own."""
        edit.remove_layer(self.object, edit.position_of(self.object, layer))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a .blend that holds only the library, as an asset."""
        library_files.save_library(self.object, full_path(path))

    def _without_points(self, settings: dict[str, Any]) -> dict[str, Any]:
        if any(rule.near.points for rule in edit.checked(Layer(0), settings).rules):
            raise TerrainError("a library has no ground to lay points on; set this rule on one of its terrains")
        return settings


class Level:
    """This is the level that a terrain is a member of. It follows as terrains come and go."""

    def __init__(self, member: bpy.types.Object) -> None:
        if (layout := layout_of(member)) is None:
            raise TerrainError(f"terrain {member.name!r} is not part of a level")
        self._identity = layout.identity
        self._scene = scene_of(member)

    @property
    def name(self) -> str:
        return self._layout().name

    @name.setter
    def name(self, name: str) -> None:
        joining.rename(self.terrains[0].object, as_scalar("name", name, str))

    @property
    def terrains(self) -> "list[Terrain]":
        """The members are listed row by row, from the -X end of the +Y edge."""
        return [Terrain(obj) for obj in self._layout().members.values()]

    def export(self, folder: str | os.PathLike[str], *, cache: bool = True, **settings: Any) -> dict[str, Any]:
        """Write a folder for each terrain, one set of arrays and a scene. Returns each terrain's report by name."""
        return _export(self._layout(), folder, settings, cache)

    def _layout(self) -> Layout:
        for layout in levels(self._scene):
            if layout.identity == self._identity and layout.members:
                return layout
        raise TerrainError("the level has no terrains left")


class Terrain(Plants, Maps):
    """This wraps a terrain object. Like any reference into Blender's data, it does not outlive an undo or a load."""

    @property
    def stages(self) -> list[str]:
        return [stage.name for stage in contents_of(self.object).stages]

    @property
    def library(self) -> Library | None:
        """This is None if the terrain links no library, or one that is missing."""
        library = references.library_of(self.object)
        return Library(library) if library else None

    def link_library(
        self, library: Library, *, merge: bool = False, adopt: bool = False, take_shading: bool = False
    ) -> list[str]:
        """Follow a library, and return what changed. The ground stays as it is, unless the terrain is to `adopt` it."""
        return libraries.link([self.object], object_of(library), libraries.Options(merge, adopt, take_shading))

    def unlink_library(self) -> None:
        """Keep the layers as they are, and follow the library no longer."""
        libraries.unlink(self.object)

    @property
    def level(self) -> Level | None:
        """This is None for a terrain on its own, one that was moved out of its place, and a member's copy."""
        return Level(self.object) if layout_of(self.object) else None

    def leave_level(self) -> None:
        """Be a terrain on its own again, with the same paint and library."""
        joining.leave(self.object)

    def stitch_borders(self) -> list[str]:
        """Close the cracks in the level, keeping this terrain's heights. Returns the names of those that changed."""
        return cracks.stitch(self.object)

    def add_layer(self, name: str, **settings: Any) -> str:
        """Add a last layer and return its name, which gets a number if it was taken."""
        return edit.add_layer(self.object, {"name": name, **settings}).name

    def add_layers_from(self, *paths: str | os.PathLike[str]) -> list[str]:
        """Add a layer for each material that the names in these folders or files tell of, and return their names."""
        return texture_layers.add_from_files(self.object, [edit.picture_source("a path", path).path for path in paths])

    def replace_material(self, layer: str, *paths: str | os.PathLike[str]) -> None:
        """Give a layer the pictures of the one material in these folders or files. Its other settings stay."""
        found = [edit.picture_source("a path", path).path for path in paths]
        replace_from_files(self.object, self._position(layer), found)

    def duplicate_layer(self, layer: str) -> str:
        """Add a layer after it, with its settings and no paint, and return the new name."""
        return edit.duplicate_layer(self.object, self._position(layer)).name

    def set_layer(self, layer: str, /, **settings: Any) -> None:
        edit.set_layer(self.object, self._position(layer), settings)

    def remove_layer(self, layer: str) -> None:
        """Remove the layer. What lay under its paint shows again."""
        edit.remove_layer(self.object, self._position(layer))

    def move_layer(self, layer: str, position: int) -> None:
        """A later layer's rule lies over an earlier one's. Paint is not affected."""
        edit.move(self.object, self._position(layer), as_scalar("position", position, int))

    def set_base_layer(self, layer: str) -> None:
        """Choose the layer that lies beneath all rules."""
        edit.set_base_layer(self.object, self._position(layer))

    def set_rule(self, layer: str, position: int = 0, /, **settings: Any) -> None:
        """Change a rule, as in `set_rule("rock", slope={"min": 40, "fade": 10})`. A part set to None is cleared."""
        rules.set_rule(self.object, self._position(layer), as_scalar("position", position, int), settings)

    def add_rule(self, layer: str, /, **settings: Any) -> int:
        """Give the layer one more place to lie, and return that rule's position."""
        return rules.add_rule(self.object, self._position(layer), settings)

    def remove_rule(self, layer: str, position: int) -> None:
        rules.remove_rule(self.object, self._position(layer), as_scalar("position", position, int))

    def add_road(self, layer: str, /, **settings: Any) -> bpy.types.Object:
        """Lay the layer, which may be new, over the paint along an `object` or through `points`. Returns the curve.

        With `level=True` it flattens the ground. On a curve that is a road already, it changes the given settings.
        """
        return add_road(self.object, as_scalar("layer", layer, str), settings)

    def height_blend(self, layers: Sequence[str] | None = None, **settings: Any) -> None:
        """Replace the layers' rules with bands from low to high. The first becomes the base layer."""
        positions = None if layers is None else [self._position(layer) for layer in layers]
        autoblend.height_blend(self.object, positions, edit.checked(HeightBlend(), settings))

    def slope_blend(self, layer: str, **settings: Any) -> None:
        """Replace the layer's rule with one for steep ground, and move the layer last."""
        autoblend.slope_blend(self.object, self._position(layer), edit.checked(SlopeBlend(), settings))

    def add_stage(self, preset: str | None = None, **settings: Any) -> str:
        return edit.add_stage(self.object, preset, settings).name

    def set_stage(self, stage: str, /, **settings: Any) -> None:
        found = edit.editable(self.object, edit.position_of(self.object, stage, "stage"), "stage")
        edit.set_values(self.object, found.settings, Stage, settings)

    def remove_stage(self, stage: str) -> None:
        edit.remove(self.object, edit.position_of(self.object, stage, "stage"), "stage")

    def set_shading(self, **settings: Any) -> None:
        edit.set_values(self.object, contents_of(self.object).shading, Shading, settings)

    def set_light(self, **settings: Any) -> None:
        """Set the light of the whole level, such as `sun={"direction": 270, "elevation": 45}`. None removes the sun."""
        light_settings.set_light(self.object, settings)

    def set_export(self, **settings: Any) -> None:
        """Store export settings with the terrain. The preview follows them."""
        edit.set_values(self.object, self.object.terrain_splat.export, ExportSettings, settings)

    def export(self, folder: str | os.PathLike[str], *, cache: bool = True, **settings: Any) -> dict[str, Any]:
        """Write an export and return its report. `settings` override the stored ones for this export only."""
        return _export(self.object, folder, settings, cache)[self.object.name]


def _export(
    subject: bpy.types.Object | Layout, folder: str | os.PathLike[str], settings: dict[str, Any], cache: bool
) -> dict[str, Any]:
    reports = SceneExport(subject, Path(bpy.path.abspath(os.fspath(folder))), settings, use_cache=cache).run()
    for warning in warnings_in(reports.values()):
        warnings.warn(warning, stacklevel=3)
    return reports


def object_of(item: Any) -> bpy.types.Object:
    return item.object if isinstance(item, Terrain | Library) else item
