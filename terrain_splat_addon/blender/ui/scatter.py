"""Scatter on the active layer."""

from ..data import storage
from ..plants import scatter
from .base import Context, TerrainOperator, active_layer


class ScatterOnLayer(TerrainOperator):
    """Add an object whose Geometry Nodes strew the other selected object, or a cone, by this layer's live weight"""

    bl_idname = "terrain_splat.scatter_on_layer"
    bl_label = "Scatter on Layer"

    def run(self, context: Context) -> None:
        terrain = context.object
        others = (each for each in context.selected_objects if each != terrain and not storage.is_terrain(each))
        made = scatter.add_scatter(terrain, active_layer(terrain), next(others, None), None)
        self.report({"INFO"}, f"{made.name} follows the paint. Its modifier has the density")


CLASSES = (ScatterOnLayer,)
