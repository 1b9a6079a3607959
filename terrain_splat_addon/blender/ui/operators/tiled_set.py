"""The operator that imports a tiled set as a level."""

# Blender declares properties as annotations.
# mypy: disable-error-code="valid-type"

import bpy
from bpy import props

from ....base.limits import MAX_CONTROL_SIZE
from ....terrain.recipe.tiled import TiledImport
from ...levels.tiled_set import import_level
from ..base import Context, chosen_files, full_path, hidden, picture_filter
from .make import ImportOperator, welcome


def _of_this_set(make: object, name: str, description: str, **rest: object) -> object:
    """Make a setting that is not remembered for the next set."""
    return make(name=name, description=description, options={"SKIP_SAVE"}, **rest)  # type: ignore[operator]


def _names(text: str) -> tuple[str, ...] | None:
    return tuple(name.strip() for name in text.split(",") if name.strip()) or None


class ImportLevel(ImportOperator):
    """Make a level from a folder of tiled heightmaps and splat maps, as Gaea, Unity and other tools write them"""

    bl_idname = "terrain_splat.import_level"
    bl_label = "Import Tiled Heightmaps"

    directory: hidden(props.StringProperty, "The set's folder", subtype="DIR_PATH")
    files: hidden(props.CollectionProperty, "Its files, if not all", type=bpy.types.OperatorFileListElement)
    filter_glob: picture_filter()
    size: props.FloatProperty(
        name="Size (m)", description="Set the length of the whole level's longer side", default=2000, min=0.001
    )
    height: props.FloatProperty(
        name="Height (m)", description="Set how high white lies above black", default=300, min=0
    )
    resolution: props.IntProperty(
        name="Splat Map Size",
        description="Set how many pixels of paint lie along each terrain's longer side; 0 keeps the size of the maps",
        min=0,
        max=MAX_CONTROL_SIZE,
    )
    heights: _of_this_set(
        props.StringProperty, "Heights", "Name the heightmaps, without their numbers, if their name lacks 'height'"
    )
    maps: _of_this_set(
        props.StringProperty,
        "Maps",
        "Name the maps of paint, with commas. With none, all splat maps and masks are taken",
    )
    layers: _of_this_set(
        props.StringProperty, "Layers", "Name a layer for each of the maps' channels, in order and with commas"
    )
    colors: _of_this_set(
        props.StringProperty, "Colours", "Name the colour map if its name lacks 'color', or type 'none' to leave it out"
    )
    pattern: _of_this_set(
        props.StringProperty, "Pattern", "Give the pattern of unusual file names, such as section_{x}-{y}"
    )
    y_axis: props.EnumProperty(
        name="Y Numbers Rise",
        description="Choose which way the Y numbers in the names run. Change it if north and south come out swapped",
        items=(
            ("auto", "Auto", "Work it out from the names and the borders"),
            ("north", "North", "Let the numbers rise toward +Y"),
            ("south", "South", "Let the numbers rise toward -Y"),
        ),
        options={"SKIP_SAVE"},
    )
    overlap: _of_this_set(
        props.IntProperty,
        "Overlap",
        "Set how many pixels neighbouring tiles share; -1 finds it out",
        default=-1,
        min=-1,
    )

    def run(self, context: Context) -> None:
        files = chosen_files(self)
        # One file is a click in the folder, and no set.
        paths = files if len(files) > 1 or not self.directory else [full_path(self.directory)]
        request = TiledImport(
            tuple(paths),
            self.size,
            self.height,
            self.heights.strip(),
            _names(self.maps),
            _names(self.layers),
            y_axis=self.y_axis,
            overlap=None if self.overlap < 0 else self.overlap,
            control_size=self.resolution or None,
            pattern=self.pattern.strip(),
            colors=self.colors.strip(),
        )
        terrains, notes = import_level(request)
        self.warn(notes)
        welcome(context, terrains[0], self.size)


CLASSES = (ImportLevel,)
