"""The Ground panel, which makes a terrain."""

import bpy
import numpy as np

from ....terrain.ground.transforms import transformed
from ... import preview
from ...data import storage
from ...ground.space import frame_or_identity, in_metres
from ...preview.material import is_shown
from ..base import Context, Layout, refusal, shows_textures
from .widgets import Panel, draw_message, large_row

_SOURCES = (
    ("import_heightmap", "From Heightmap...", "IMAGE_DATA"),
    ("make_terrain", "From Selected Mesh", "MESH_GRID"),
    ("import_level", "From Tiled Heightmaps...", "VIEW_ORTHO"),
    ("import_recipe", "From Recipe File...", "FILE_TEXT"),
)


def _draw_sources(layout: Layout) -> None:
    for operator, text, icon in _SOURCES:
        layout.operator(f"terrain_splat.{operator}", text=text, icon=icon)


class NewTerrainMenu(bpy.types.Menu):
    """Make another terrain"""

    bl_idname = "TERRAIN_SPLAT_MT_new_terrain"
    bl_label = "New Terrain"

    def draw(self, _context: Context) -> None:
        self.layout.operator_context = "INVOKE_DEFAULT"
        _draw_sources(self.layout)


def _nearest_terrain(context: Context) -> bpy.types.Object | None:
    """Return the terrain that the active object belongs to, or else the first that shows."""
    candidates = (context.object and context.object.parent, *context.visible_objects)
    return next(filter(storage.is_terrain, candidates), None)


def _fits_its_mesh(obj: bpy.types.Object) -> bool:
    rect = storage.rect_of(obj)
    frame = frame_or_identity(obj)
    (x_min, y_min, _), (x_max, y_max, _) = np.sort(transformed(np.array(obj.bound_box), frame), axis=0)[[0, -1]]
    # The bounds of a mesh whose rotation was applied say nothing of its rectangle.
    is_aligned = np.count_nonzero(frame[:3, :3]) == 3
    apart = max(abs(side - edge) for side, edge in zip(rect, (x_min, y_min, x_max, y_max), strict=True))
    return not is_aligned or apart <= max(rect.width, rect.depth) / 50


class GroundPanel(Panel):
    bl_idname = "TERRAIN_SPLAT_PT_terrain"
    bl_label = "Ground"

    @classmethod
    def poll(cls, _context: Context) -> bool:
        return True

    def draw(self, context: Context) -> None:
        layout = self.layout
        obj = context.object
        if not storage.is_terrain(obj):
            self._draw_start(context)
            return
        if reason := refusal(obj):
            draw_message(layout, context, reason, "LOCKED")
            return
        for problem in preview.problem(obj).splitlines()[:4]:
            draw_message(layout.box(), context, problem, "ERROR")
        rows, columns = storage.shape_of(obj)
        width = storage.rect_of(obj).width * np.linalg.norm(in_metres(obj, obj.matrix_world)[:3, 0])
        row = layout.row(align=True)
        row.operator(
            "terrain_splat.set_resolution", text=f"Splat Map: {columns} x {rows}, {width / (columns - 1):.2g} m"
        )
        row.menu(NewTerrainMenu.bl_idname, text="", icon="ADD")
        if not _fits_its_mesh(obj):
            draw_message(layout, context, "the mesh no longer fits the splat map")
            row = layout.row(align=True)
            row.operator("terrain_splat.refit", text="Refit")
            row.operator("terrain_splat.refit", text="Stretch Paint").stretch = True
        if not shows_textures(context) or not is_shown(obj):
            layout.operator("terrain_splat.show_preview", icon="SHADING_TEXTURE")

    def _draw_start(self, context: Context) -> None:
        if terrain := _nearest_terrain(context):
            button = large_row(self.layout).operator(
                "terrain_splat.select_terrain", text=f"Back to {terrain.name}", icon="LOOP_BACK", translate=False
            )
            button.name = terrain.name
            self.layout.menu(NewTerrainMenu.bl_idname, icon="ADD")
        else:
            _draw_sources(large_row(self.layout).column(align=True))


CLASSES = (NewTerrainMenu, GroundPanel)
