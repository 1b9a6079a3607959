"""The operator that brings the preview into view."""

from ....errors import TerrainError
from ... import preview
from ...preview.material import is_shown, show_material
from ..base import Context, TerrainOperator, show_textures


class ShowPreview(TerrainOperator):
    """Show the terrain's layers in the viewport. Its other materials are kept in the file"""

    bl_idname = "terrain_splat.show_preview"
    bl_label = "Show Preview"
    edits = False

    def run(self, context: Context) -> None:
        obj = context.object
        if not is_shown(obj):
            preview.refresh(obj)
            if obj.library or obj.terrain_splat_preview.node_group is None:
                raise TerrainError(preview.problem(obj) or f"terrain {obj.name!r} is linked from another file")
            show_material(obj)
        show_textures(context)


CLASSES = (ShowPreview,)
