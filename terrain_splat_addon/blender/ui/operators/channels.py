"""Operators on all of a terrain's holes or tint."""

# Blender declares properties as annotations.
# mypy: disable-error-code="valid-type"

from bpy import props

from ....base.limits import MAX_TINT_SIZE
from ....terrain.weights.channels import HOLES, TINT
from ...paint import repaint
from ..base import Context, TerrainOperator

_SIZES = [size for size in (1 << power for power in range(6, 13)) if size <= MAX_TINT_SIZE]


class ClearHoles(TerrainOperator):
    """Bring back all the ground that was cut away"""

    bl_idname = "terrain_splat.clear_holes"
    bl_label = "Clear Holes"

    def run(self, context: Context) -> None:
        repaint.clear_paint(context.object, HOLES.name)


class ClearTint(TerrainOperator):
    """Remove all painted colour and wetness from the terrain"""

    bl_idname = "terrain_splat.clear_tint"
    bl_label = "Clear Colour and Wetness"

    def run(self, context: Context) -> None:
        repaint.clear_paint(context.object, TINT.name)


class SetTintSize(TerrainOperator):
    """Change how finely you can paint colour and wetness"""

    bl_idname = "terrain_splat.set_tint_size"
    bl_label = "Set Colour Resolution"

    size: props.EnumProperty(
        name="Size",
        description="Set the side of the painted colour's map in pixels",
        items=[(str(size), f"{size} px", "Set the side of the painted colour's map in pixels") for size in _SIZES],
        default=str(TINT.default_size),
    )

    def run(self, context: Context) -> None:
        repaint.set_tint_size(context.object, int(self.size))


CLASSES = (ClearHoles, ClearTint, SetTintSize)
