"""A terrain's brush strokes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import bpy
from numpy.typing import ArrayLike

from ..blender.layers import edit
from ..blender.paint.painting import Ground, Painting, hole_canvas, layer_canvas, tint_canvas
from ..errors import naming
from ..terrain.brushes import effects, stroke
from ..terrain.brushes.canvas import Canvas
from ..terrain.brushes.channel_canvas import color_goal, cutting, wetness_goal
from ..terrain.brushes.settings import Brush, TintBrush
from ..terrain.ground.ray import point_under
from ..terrain.ground.surface import Surface
from .base import TerrainBase


class Brushes(TerrainBase):
    def paint(self, layer: str, points: ArrayLike, **brush: Any) -> None:
        """Paint one stroke through world points, in metres. With a Z they can lie in a cave, and paint only that."""
        layer_id = self._layer(layer).id
        # None is refused here rather than taken for the whole terrain.
        self._brush(
            () if points is None else points, brush, lambda _, settings: effects.Paint(layer_id, settings.target)
        )

    def fill(self, layer: str, **brush: Any) -> None:
        """Paint the whole terrain, within the brush's limits on height and slope."""
        layer_id = self._layer(layer).id
        self._brush(None, brush, lambda _, settings: effects.Paint(layer_id, settings.target))

    def erase(self, points: ArrayLike | None = None, **brush: Any) -> None:
        """Take paint away, so that the rules show again. Without points, this and the next three act everywhere."""
        self._brush(points, brush, lambda *_: effects.Erase())

    def smooth(self, points: ArrayLike | None = None, **brush: Any) -> None:
        self._brush(points, brush, stroke.smoothing)

    def sharpen(self, points: ArrayLike | None = None, **brush: Any) -> None:
        self._brush(points, brush, lambda *_: effects.Sharpen())

    def replace(self, old: str, new: str, points: ArrayLike | None = None, **brush: Any) -> None:
        """Give the weight of the layer `old` to `new`."""
        effect = effects.Replace(self._layer(old).id, self._layer(new).id)
        self._brush(points, brush, lambda *_: effect)

    def cut_holes(self, points: ArrayLike, radius: float = 5.0, **brush: Any) -> None:
        """Cut the ground away along world XY points."""
        self._holes(() if points is None else points, {"radius": radius, **brush}, cut=True)

    def fill_holes(self, points: ArrayLike | None = None, radius: float = 5.0, **brush: Any) -> None:
        """Bring the ground back. Without points, this and the next two act everywhere."""
        self._holes(points, {"radius": radius, **brush}, cut=False)

    def paint_tint(self, color: str | Sequence[float], points: ArrayLike | None = None, **brush: Any) -> None:
        """Paint a colour that the ground's own is multiplied by. White erases."""
        goal = color_goal(edit.checked(TintBrush(), {"color": color}).color)
        self._stroke(points, brush, lambda obj, surface, _: tint_canvas(obj, surface, goal))

    def paint_wetness(self, wetness: float, points: ArrayLike | None = None, **brush: Any) -> None:
        """Paint a wetness from 0, which is dry, to 1, which is darkest and glossiest."""
        goal = wetness_goal(edit.checked(TintBrush(), {"wetness": wetness}).wetness)
        self._stroke(points, brush, lambda obj, surface, _: tint_canvas(obj, surface, goal))

    def pick(self, point: Sequence[float]) -> str:
        """Return the layer with the most weight at a world point. With a Z it can lie in a cave."""
        [given], _ = stroke.checked_path([point], 1)
        ground = Ground.of(self.object, needs_ground=len(given) == 3)
        if len(given) == 3:
            return ground.layer_at(ground.surface.inverse[:3] @ [*given, 1], is_exact=True)
        return ground.layer_at(point_under(ground.surface, *given))

    def _brush(
        self, points: ArrayLike | None, values: dict[str, Any], effect_of: Callable[[Surface, Brush], effects.Effect]
    ) -> None:
        self._stroke(points, values, lambda obj, surface, brush: layer_canvas(obj, surface, effect_of(surface, brush)))

    def _holes(self, points: ArrayLike | None, values: dict[str, Any], *, cut: bool) -> None:
        self._stroke(points, values, lambda obj, surface, _: hole_canvas(obj, surface, cut=cut), is_hole=True)

    def _stroke(
        self,
        points: ArrayLike | None,
        values: dict[str, Any],
        canvas_of: Callable[[bpy.types.Object, Surface, Brush], Canvas],
        *,
        is_hole: bool = False,
    ) -> None:
        with naming(f"terrain {self.object.name!r}"):
            stamp = values.pop("stamp", None)
            pressure = values.pop("pressure", 1.0)
            brush = edit.checked(Brush(), values)
            if stamp is not None:
                brush = replace(brush, stamp=edit.picture_source("stamp", stamp))
            path = None if points is None else stroke.checked_path(points, pressure)
        is_exact = path is not None and path[0].shape[1] == 3
        ground = Ground.of(self.object, needs_ground=brush.needs_ground or is_exact or is_hole)
        painting = Painting(ground, brush, lambda obj, surface: canvas_of(obj, surface, brush))
        if is_hole:
            brush = cutting(brush)
        with naming(f"terrain {self.object.name!r}"):
            if path is None:
                painting.fill(brush)
            else:
                line = painting.stroke(brush)
                line.is_hidden = ground.is_hidden if is_exact else None
                stroke.stroke_through(line, *path)
        painting.store()
