"""A terrain's plants."""

import math
from functools import partial
from typing import Any

import bpy
from numpy.typing import ArrayLike

from ..blender.paint.painting import plant_canvas
from ..blender.plants import follow, props, scatter
from ..blender.plants.scatter import Source
from ..blender.plants.scatter_settings import is_scatter, scatters_on, terrain_of
from ..blender.preview import weight_nodes
from ..errors import TerrainError
from ..terrain.model.tables import as_scalar
from .brushes import Brushes


class Plants(Brushes):
    @property
    def scatters(self) -> list[bpy.types.Object]:
        """The scatter objects that cover this terrain."""
        return scatters_on(self.object)

    def weight_group(self, layer: str) -> bpy.types.NodeTree:
        """Return a group for Geometry Nodes that gives the layer's weight at a position, and follows the paint."""
        return weight_nodes.group_for(self.object, self._layer(layer))

    def scatter(
        self,
        layer: str,
        instance: Source | None = None,
        density: float | None = None,
        *,
        whole_level: bool = False,
        **settings: Any,
    ) -> bpy.types.Object:
        """Return a new object that grows an object, a collection or else grass wherever the layer lies."""
        if density is not None:
            settings["density"] = density
        whole_level = as_scalar("whole_level", whole_level, bool)
        made = scatter.add_scatter(self.object, self._layer(layer), instance, settings, whole_level=whole_level)
        # In a window, the timer would place them only after the script has ended.
        follow.advance(self.object, math.inf)
        return made

    def set_scatter(
        self,
        plants: bpy.types.Object,
        /,
        *,
        layer: str | None = None,
        instance: Source | None = None,
        **settings: Any,
    ) -> None:
        home = Plants(terrain_of(self._own(plants)))
        scatter.set_scatter(plants, None if layer is None else home._layer(layer), instance, settings)

    def remove_scatter(self, plants: bpy.types.Object) -> None:
        scatter.remove_scatter(self._own(plants))

    def add_plants(self, plants: bpy.types.Object, points: ArrayLike | None = None, **brush: Any) -> None:
        """Grow the kind at its full density along world XY points, whatever the layer. Without points, everywhere."""
        self._brush_plants(plants, "add", points, brush)

    def remove_plants(self, plants: bpy.types.Object, points: ArrayLike | None = None, **brush: Any) -> None:
        self._brush_plants(plants, "remove", points, brush)

    def reset_plants(self, plants: bpy.types.Object, points: ArrayLike | None = None, **brush: Any) -> None:
        """Take the kind's brush strokes away, so that it follows its layer again."""
        self._brush_plants(plants, "reset", points, brush)

    def _brush_plants(
        self, plants: bpy.types.Object, way: str, points: ArrayLike | None, brush: dict[str, Any]
    ) -> None:
        canvas_of = partial(plant_canvas, scatter=self._own(plants), way=way)
        self._stroke(points, brush, lambda obj, surface, _: canvas_of(obj, surface))

    def _own(self, plants: bpy.types.Object) -> bpy.types.Object:
        if not is_scatter(plants) or plants not in self.scatters:
            name = getattr(plants, "name", plants)
            raise TerrainError(f"{name!r} is not one of the scatter objects of terrain {self.object.name!r}")
        return plants

    def set_props(self, collection: bpy.types.Collection | str | None, colliders: bool = False) -> None:
        """Ship the objects of this collection with the terrain's level."""
        props.set_props(self.object, collection, colliders)

    def set_shipping(self, obj: bpy.types.Object, /, **settings: Any) -> None:
        """Set how a prop, or the instances of an object with nodes of your own, are drawn in the game."""
        props.set_shipping(obj, settings)
