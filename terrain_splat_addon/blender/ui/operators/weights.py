"""Operators on all of a terrain's weights: baking, imported maps and the resolution."""

# Blender declares properties as annotations.
# mypy: disable-error-code="valid-type"

import re
import unicodedata

import bpy
from bpy import props

from ....base.limits import MAX_CONTROL_SIZE, MIN_CONTROL_SIZE
from ....errors import TerrainError
from ....pictures.images.source import ImageSource
from ....terrain.recipe.maps import read_id_map, read_masks, read_splatmaps
from ....terrain.recipe.tiled_names import natural_order
from ...data import storage
from ...data.contents import layers_of
from ...paint import repaint
from ..base import (
    Browsing,
    Context,
    TerrainOperator,
    active_layer,
    chosen_files,
    draw_properties,
    hidden,
    picture_filter,
)

_SIDE_LIMITS = {"min": MIN_CONTROL_SIZE, "max": MAX_CONTROL_SIZE}


class BakeRules(TerrainOperator):
    """Turn all that shows into paint, which no longer follows sculpting or changes to the rules"""

    bl_idname = "terrain_splat.bake_rules"
    bl_label = "Bake Rules into Paint"

    def run(self, context: Context) -> None:
        repaint.bake_rules(context.object)


class ClearPaint(TerrainOperator):
    """Remove all paint, so that only the rules show"""

    bl_idname = "terrain_splat.clear_paint"
    bl_label = "Clear Paint"

    def run(self, context: Context) -> None:
        repaint.clear_paint(context.object)


class ImportMaps(Browsing, TerrainOperator):
    """Bring in splat maps, masks or an ID map from another program, as paint"""

    bl_idname = "terrain_splat.import_maps"
    bl_label = "Import Maps"
    bl_options = {"UNDO"}

    directory: hidden(props.StringProperty, "The folder of the maps", subtype="DIR_PATH")
    files: hidden(props.CollectionProperty, "The maps", type=bpy.types.OperatorFileListElement)
    filter_glob: picture_filter()
    kind: props.EnumProperty(
        name="Kind",
        description="Choose what the images hold",
        items=(
            ("SPLATMAPS", "Splat Maps", "Replace the paint. Each channel is a layer, in the order of the files' names"),
            ("MASKS", "Masks", "Replace the paint. Each grey image is named after its layer"),
            ("ID_MAP", "ID Map", "Replace the paint. Each value is a layer's place in the list, from 0"),
            ("MASK", "Mask for Active Layer", "Paint the active layer as strongly as a grey image is white"),
        ),
    )
    keep_size: props.BoolProperty(
        name="Keep Resolution", description="Resample the maps to the terrain's resolution rather than take theirs"
    )

    def run(self, context: Context) -> None:
        obj = context.object
        sources = [ImageSource(path) for path in sorted(chosen_files(self), key=lambda path: natural_order(path.name))]
        ids = [layer.id for layer in layers_of(obj)]
        if not sources or (len(sources) > 1 and self.kind in ("ID_MAP", "MASK")):
            raise TerrainError("choose only one image" if sources else "choose an image")
        if self.kind == "MASK":
            repaint.paint_through_mask(obj, active_layer(obj).id, sources[0])
        elif self.kind == "ID_MAP":
            self.warn(repaint.import_maps(obj, read_id_map, sources[0], ids, keep_size=self.keep_size))
        elif self.kind == "MASKS":
            self.warn(repaint.import_maps(obj, read_masks, _by_layer(obj, sources), keep_size=self.keep_size))
        else:
            self.warn(repaint.import_maps(obj, read_splatmaps, sources, ids, keep_size=self.keep_size))


def _by_layer(obj: bpy.types.Object, sources: list[ImageSource]) -> dict[int, ImageSource]:
    def letters(text: str) -> str:
        return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", text).lower())

    found: dict[int, ImageSource] = {}
    for source in sources:
        named = [layer for layer in layers_of(obj) if letters(layer.name) in letters(source.path.stem)]
        if not named:
            raise TerrainError(f"{source}: no layer's name is part of this file's name")
        layer = max(named, key=lambda layer: len(layer.name))
        if found.setdefault(layer.id, source) != source:
            raise TerrainError(f"{source} and {found[layer.id].path.name} are both named after layer {layer.name!r}")
    return found


class SetResolution(TerrainOperator):
    """Change how finely you can paint. The button shows the splat map's pixels, and the ground that one covers"""

    bl_idname = "terrain_splat.set_resolution"
    bl_label = "Resize Splat Map"

    longer_side: props.IntProperty(
        name="Longer Side", description="Set the pixels along the terrain's longer side", default=1025, **_SIDE_LIMITS
    )
    square: props.BoolProperty(name="Square Pixels", description="Let the shorter side follow", default=True)
    size: props.IntVectorProperty(
        name="Size",
        description="Set the pixels along X and Y",
        size=2,
        default=(1025, 1025),
        subtype="XYZ",
        **_SIDE_LIMITS,
    )

    def invoke(self, context: Context, _event: bpy.types.Event) -> set[str]:
        self.size = storage.shape_of(context.object)[::-1]
        self.longer_side = max(self.size)
        return context.window_manager.invoke_props_dialog(self)

    def draw(self, _context: Context) -> None:
        draw_properties(self.layout, self.properties, "longer_side" if self.square else "size", "square")

    def run(self, context: Context) -> None:
        repaint.set_resolution(context.object, self.longer_side if self.square else (self.size[1], self.size[0]))


class Refit(TerrainOperator):
    """Fit the splat map to the mesh after you have extended or trimmed it. The paint stays where it is"""

    bl_idname = "terrain_splat.refit"
    bl_label = "Refit to Mesh"

    stretch: props.BoolProperty(
        name="Stretch Paint",
        description="Move and scale the paint to fit the mesh, rather than leave it where it is",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def description(cls, _context: Context, properties: bpy.types.OperatorProperties) -> str:
        return properties.bl_rna.properties["stretch"].description if properties.stretch else ""

    def run(self, context: Context) -> None:
        repaint.refit(context.object, stretch=self.stretch)


CLASSES = (BakeRules, ClearPaint, ImportMaps, SetResolution, Refit)
