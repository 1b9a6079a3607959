"""The Level panel, which joins terrains."""

from ...levels import join
from ...levels.layout import astray_notes, claimed_by
from ..base import Context
from .ground import GroundPanel
from .widgets import FoldedPanel, draw_message


class LevelPanel(FoldedPanel):
    bl_idname = "TERRAIN_SPLAT_PT_level"
    bl_parent_id = GroundPanel.bl_idname
    bl_label = "Level"

    def draw_header(self, context: Context) -> None:
        if astray_notes(context.object):
            self.layout.label(text="", icon="ERROR")

    def draw(self, context: Context) -> None:
        layout = self.layout
        obj = context.object
        level = claimed_by(obj)
        if level is None:
            draw_message(layout, context, "a level is several terrains, side by side, that you paint and export as one")
            layout.operator("terrain_splat.join_level", icon="MESH_GRID")
            return
        notes = astray_notes(obj)
        if obj in level.members.values():
            count = len(level.members)
            row = layout.row(align=True)
            row.label(text=f"{level.name}: {count} terrain{'s' if count > 1 else ''}", icon="MESH_GRID")
            row.operator("terrain_splat.rename_level", text="", icon="GREASEPENCIL")
            notes += join.library_notes(level, obj)
            layout.operator("terrain_splat.stitch_borders", icon="AUTOMERGE_ON")
        for note in notes[:2]:
            draw_message(layout.box(), context, note, "ERROR")
        if join.can_put_back(level, obj):
            layout.operator("terrain_splat.put_back", icon="LOOP_BACK")
        row = layout.row(align=True)
        row.operator("terrain_splat.join_level", text="Join Selected")
        row.operator("terrain_splat.leave_level")


CLASSES = (LevelPanel,)
