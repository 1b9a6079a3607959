"""Operators that make a terrain."""

# Blender declares properties as annotations.
# mypy: disable-error-code="valid-type"

import bpy
from bpy import props

from ....base.limits import MAX_CONTROL_SIZE, MAX_SOURCE_SIZE, MIN_CONTROL_SIZE
from ....errors import TerrainError
from ....pictures.images.raw import RawLayout
from ....pictures.images.source import ImageSource
from ... import create
from ...data import storage
from ...ground import orientation
from ...ground.shape_notes import shape_notes
from ..base import Browsing, Context, Operator, full_path, hidden, picture_filter, refuse
from ..tool.brush import fit_radius


def _resolution() -> object:
    return props.IntProperty(
        name="Splat Map Size",
        description="Set how many pixels of paint lie along the terrain's longer side. You can change it later",
        default=1025,
        min=MIN_CONTROL_SIZE,
        max=MAX_CONTROL_SIZE,
    )


def welcome(context: Context, obj: bpy.types.Object, extent: float = 0) -> None:
    """Bring a new terrain, or the level of this `extent` around it, into view, however large it is."""
    fit_radius(context, obj)
    for area in context.screen.areas if context.screen else ():
        if area.type == "VIEW_3D":
            space = area.spaces.active
            size = max(*obj.dimensions, extent)
            space.clip_end = max(space.clip_end, 5 * size)
            # A near plane that close would leave too little depth precision so far out.
            space.clip_start = max(space.clip_start, space.clip_end / 100_000)
            space.region_3d.view_location = (0, 0, (obj.bound_box[0][2] + obj.bound_box[1][2]) / 2)
            space.region_3d.view_distance = 1.4 * size


class MakeTerrain(Operator):
    """Turn the active mesh, with its modifiers, into a terrain"""

    bl_idname = "terrain_splat.make_terrain"
    bl_label = "Make Terrain"

    resolution: _resolution()
    apply_rotation: hidden(props.BoolProperty, "Apply the rotation of ground that lies on its side in its own space")

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select a mesh that is not a terrain yet")
        return context.object is not None and context.object.type == "MESH" and not storage.is_terrain(context.object)

    def invoke(self, context: Context, event: bpy.types.Event) -> set[str]:
        try:
            self.apply_rotation = orientation.is_sideways(context.object)
        except TerrainError as error:
            return refuse(self, error)
        if not self.apply_rotation:
            return self.execute(context)
        return context.window_manager.invoke_confirm(
            self,
            event,
            title="The mesh's rotation is not applied",
            message="Paint would fall on it from the side.",
            confirm_text="Apply Rotation",
        )

    def run(self, context: Context) -> None:
        if self.apply_rotation and orientation.is_sideways(context.object):
            orientation.apply_rotation(context.object)
        create.terrain_from_mesh(context.object, self.resolution)
        self.warn(shape_notes(context.object))
        fit_radius(context, context.object)


class ImportOperator(Browsing, Operator):
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Switch to Object Mode")
        return context.mode == "OBJECT"

    def load(self) -> bpy.types.Object:
        raise NotImplementedError

    def run(self, context: Context) -> None:
        if not self.filepath:
            raise TerrainError("choose a file")
        obj = self.load()
        self.warn(storage.notes_of(obj))
        welcome(context, obj)


class ImportHeightmap(ImportOperator):
    """Make a terrain from a heightmap: PNG, TIFF, EXR or RAW"""

    bl_idname = "terrain_splat.import_heightmap"
    bl_label = "Import Heightmap"

    filepath: hidden(props.StringProperty, "The heightmap", subtype="FILE_PATH")
    filter_glob: picture_filter()
    size: props.FloatProperty(
        name="Size (m)", description="Set the length of the terrain's longer side", default=500, min=0.001
    )
    height: props.FloatProperty(
        name="Height (m)",
        description="Set how high white lies above black. An elevation model in metres keeps its own heights",
        default=100,
        min=0,
    )
    resolution: _resolution()
    # These describe one file, so they are not remembered for the next.
    raw_size: props.IntVectorProperty(
        name="RAW Size",
        description="Give the width and height of a RAW file that is not square, or else leave them at 0",
        size=2,
        min=0,
        max=MAX_SOURCE_SIZE,
        options={"SKIP_SAVE"},
    )
    raw_byte_order: props.EnumProperty(
        name="RAW Byte Order",
        description="Choose the order of the bytes in each of a RAW file's heights",
        items=(
            ("auto", "Auto", "Take whichever order gives smoother ground"),
            ("little", "Little-Endian", "Use the order that other programs call Windows or IBM PC"),
            ("big", "Big-Endian", "Use the order that other programs call Mac"),
        ),
        options={"SKIP_SAVE"},
    )

    def load(self) -> bpy.types.Object:
        width, height = self.raw_size
        layout = RawLayout((width, height) if width or height else None, self.raw_byte_order)
        source = ImageSource(full_path(self.filepath))
        return create.import_heightmap(source, self.size, self.height, self.resolution, layout)


class ImportRecipe(ImportOperator):
    """Make a terrain, with its layers and paint, from a recipe: a text file that describes it"""

    bl_idname = "terrain_splat.import_recipe"
    bl_label = "Import Recipe"

    filepath: hidden(props.StringProperty, "The recipe", subtype="FILE_PATH")
    filter_glob: hidden(props.StringProperty, "The files to list", default="*.toml")

    def load(self) -> bpy.types.Object:
        return create.import_recipe(full_path(self.filepath))


def draw_import_menu(menu: bpy.types.Menu, _context: Context) -> None:
    menu.layout.operator(ImportRecipe.bl_idname, text="Terrain Splat Recipe (.toml)")
    menu.layout.operator(ImportHeightmap.bl_idname, text="Terrain Splat Heightmap")
    menu.layout.operator("terrain_splat.import_level", text="Terrain Splat Tiled Heightmaps")


CLASSES = (MakeTerrain, ImportHeightmap, ImportRecipe)
