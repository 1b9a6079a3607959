"""Operators that join terrains into a level, and mend it."""

# Blender declares properties as annotations.
# mypy: disable-error-code="valid-type"

from contextlib import AbstractContextManager, nullcontext

import bpy
from bpy import props

from ...levels import cracks, join
from ...levels.layout import record_of
from ...levels.snapping import snapped
from ..base import Context, TerrainOperator, hidden, selected_terrains
from .library import Linking


class JoinLevel(Linking, TerrainOperator):
    """Make the selected terrains one level that you paint as one. They must lie side by side, and be of one size"""

    bl_idname = "terrain_splat.join_level"
    bl_label = "Join Selected Terrains"

    snap: hidden(props.BoolProperty, "Move a terrain that lies nearly in its place, as one that was dragged there does")

    @classmethod
    def poll(cls, context: Context) -> bool:
        if len(selected_terrains(context)) < 2:
            cls.poll_message_set("Select two or more terrains that adjoin")
            return False
        return super().poll(context)

    def invoke(self, context: Context, event: bpy.types.Event) -> set[str]:
        self.snap = True
        return super().invoke(context, event)

    def run(self, context: Context) -> None:
        terrains = selected_terrains(context)
        snapping: AbstractContextManager[dict[str, float]] = snapped(terrains) if self.snap else nullcontext({})
        with snapping as moved:
            self.warn(join.join(terrains, options=self.link_options()))
        for name, metres in moved.items():
            self.report({"INFO"}, f"Moved {name!r} by {metres:.3g} m to close the gap")


class OnLevel(TerrainOperator):
    @classmethod
    def poll(cls, context: Context) -> bool:
        if not super().poll(context):
            return False
        cls.poll_message_set("The terrain is not part of a level")
        return record_of(context.object) is not None


class LeaveLevel(OnLevel):
    """Make this a terrain on its own again. It keeps its paint and its library"""

    bl_idname = "terrain_splat.leave_level"
    bl_label = "Leave Level"

    def run(self, context: Context) -> None:
        join.leave(context.object)


class PutBack(OnLevel):
    """Move, turn and scale the terrain to its place in the level"""

    bl_idname = "terrain_splat.put_back"
    bl_label = "Put Back"

    def run(self, context: Context) -> None:
        join.put_back(context.object)


class StitchBorders(OnLevel):
    """Close the cracks in the level. This terrain keeps the heights along its edges, and its neighbours follow"""

    bl_idname = "terrain_splat.stitch_borders"
    bl_label = "Stitch Borders"

    def run(self, context: Context) -> None:
        mode = context.object.mode
        if mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        try:
            changed = cracks.stitch(context.object)
        finally:
            if mode != "OBJECT":
                bpy.ops.object.mode_set(mode=mode)
        self.report({"INFO"}, f"Stitched {', '.join(changed)}" if changed else "The level has no cracks")


class RenameLevel(OnLevel):
    """Give the level another name"""

    bl_idname = "terrain_splat.rename_level"
    bl_label = "Rename Level"
    bl_property = "name"

    name: props.StringProperty(name="Name", description="Give the level a new name", options={"SKIP_SAVE"})

    def invoke(self, context: Context, _event: bpy.types.Event) -> set[str]:
        self.name = record_of(context.object)["name"]
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Context) -> None:
        join.rename(context.object, self.name)


CLASSES = (JoinLevel, LeaveLevel, PutBack, StitchBorders, RenameLevel)
