"""Operators on all of a terrain's holes or tint."""

# Blender declares properties as annotations.
# mypy: disable-error-code="valid-type"

import bpy
from bpy import props

from ...base.limits import MAX_TINT_SIZE
from ...terrain.weights.channels import HOLES, TINT
from ..data import storage
from ..paint import repaint
from .base import Context, Layout, TerrainOperator

_SIZES = [size for size in (1 << power for power in range(6, 13)) if size <= MAX_TINT_SIZE]


class ClearHoles(TerrainOperator):
    """Bring back all the ground that was cut away"""

    bl_idname = "terrain_splat.clear_holes"
    bl_label = "Clear Holes"

    def run(self, context: Context) -> None:
        repaint.clear_paint(context.object, HOLES.name)


class ClearTint(TerrainOperator):
    """Remove all painted colour and wetness, and with them their map and its fetch"""

    bl_idname = "terrain_splat.clear_tint"
    bl_label = "Clear Colour and Wetness"

    def run(self, context: Context) -> None:
        repaint.clear_paint(context.object, TINT.name)


class SetTintSize(TerrainOperator):
    """Resample the map that holds the colour and wetness"""

    bl_idname = "terrain_splat.set_tint_size"
    bl_label = "Set Tint Size"

    size: props.EnumProperty(
        name="Size",
        description="Side of the map in pixels",
        items=[(str(size), f"{size} px", "Side of the map in pixels") for size in _SIZES],
        default=str(TINT.default_size),
    )

    def run(self, context: Context) -> None:
        repaint.set_tint_size(context.object, int(self.size))


def draw_settings(layout: Layout, obj: bpy.types.Object, settings: bpy.types.PropertyGroup) -> None:
    """Those of the brush in hand, if it paints holes or tint."""
    if settings.mode == "HOLE":
        layout.operator(ClearHoles.bl_idname, icon="TRASH")
    elif settings.mode in ("TINT", "WET"):
        layout.prop(settings, "color" if settings.mode == "TINT" else "wetness")
        row = layout.row(align=True)
        row.operator_menu_enum(SetTintSize.bl_idname, "size", text=f"Map of {storage.shape_of(obj, TINT.name)[0]} px")
        row.operator(ClearTint.bl_idname, text="", icon="TRASH")


CLASSES = (ClearHoles, ClearTint, SetTintSize)
