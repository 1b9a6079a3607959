"""Brushes on a terrain object, and on the level that it is part of."""

from collections.abc import Callable
from functools import cache

import bpy
import numpy as np

from ...errors import TerrainError, naming
from ...terrain.brushes.canvas import Canvas, LayerCanvas, strongest_layer
from ...terrain.brushes.channel_canvas import Goal, HoleCanvas, TintCanvas
from ...terrain.brushes.effects import Effect
from ...terrain.brushes.level_stroke import LevelCanvases, LevelStroke
from ...terrain.brushes.settings import Brush
from ...terrain.brushes.stroke import Point, Stroke, smoothing
from ...terrain.ground.surface import Surface
from ...terrain.level.borders import differ
from ...terrain.level.place import HERE, GridPosition
from ...terrain.level.surfaces import LevelSurface
from ...terrain.weights.channels import HOLES, TINT, Channel
from ...terrain.weights.grid import WeightGrid
from .. import state
from ..data import storage
from ..ground.mesh import world_matrix
from ..ground.surfaces import own_surface_of, surface_of
from ..levels.layout import layer_ids_for, layout_of
from ..levels.paint import store_together

CanvasOf = Callable[[bpy.types.Object, Surface], Canvas]


def surface_for(obj: bpy.types.Object, *, needs_ground: bool) -> Surface:
    """The mesh is read only if the work depends on it."""
    flat = Surface.flat(storage.rect_of(obj), storage.shape_of(obj), world_matrix(obj))
    if not np.linalg.norm(np.cross(flat.matrix[:3, 0], flat.matrix[:3, 1])):
        raise TerrainError(f"terrain {obj.name!r} is scaled to nothing along X or Y")
    return own_surface_of(obj) if needs_ground or flat.tilted else flat


class Ground:
    """All the ground that a brush in hand for a terrain can reach. Points are in that terrain's object space."""

    def __init__(self, obj: bpy.types.Object, read: Callable[[bpy.types.Object], Surface]) -> None:
        layout = layout_of(obj)
        self.terrains = layout.seen_from(obj) if layout else {HERE: obj}
        self.surface_at = cache(lambda step: read(self.terrains[step]))
        self.surface: Surface = self.surface_at(HERE)
        if layout:
            shifts = {step: layout.shift(obj, member) for step, member in self.terrains.items()}
            self.surface = LevelSurface.over(shifts, self.surface_at)

    @classmethod
    def of(cls, obj: bpy.types.Object, *, needs_ground: bool) -> "Ground":
        return cls(obj, lambda terrain: surface_for(terrain, needs_ground=needs_ground))

    def step_under(self, point: Point) -> GridPosition:
        return self.surface.step_under(point) if isinstance(self.surface, LevelSurface) else HERE

    def layer_at(self, point: Point) -> str:
        """The name of the layer with the most weight there."""
        step = self.step_under(point)
        obj, shift = self.terrains[step], self.surface.shifts[step] if isinstance(self.surface, LevelSurface) else 0
        spec = state.spec_of(obj)
        found = strongest_layer(state.own_weights_of(obj, spec), self.surface_at(step), point - shift)
        return next(layer.name for layer in spec.layers if layer.id == found)


class Painting:
    """The canvases of one stroke. No terrain changes until `store`, and then only those that the stroke changed."""

    def __init__(self, ground: Ground, brush: Brush, canvas_of: CanvasOf) -> None:
        self._ground, self._brush, self._canvas_of = ground, brush, canvas_of
        # Each canvas's terrain, and the paint that it started from.
        self.terrains: dict[Canvas, bpy.types.Object] = {}
        self._before: dict[Canvas, WeightGrid] = {}
        surface = ground.surface
        self._level = LevelCanvases(surface, self._open) if isinstance(surface, LevelSurface) else None
        self.first = self._level.at(HERE) if self._level else self._open(HERE)

    def _open(self, step: GridPosition) -> Canvas:
        home, obj = self._ground.terrains[HERE], self._ground.terrains[step]
        surface = surface_of(obj) if self._brush.slope.enabled else self._ground.surface_at(step)
        canvas = self._canvas_of(obj, surface)
        if isinstance(canvas, LayerCanvas) and obj != home:
            _check_shared(canvas.effect, home, obj)
        self.terrains[canvas], self._before[canvas] = obj, canvas.paint.copy()
        return canvas

    def canvas_under(self, point: Point) -> Canvas:
        return self._level.at(self._ground.step_under(point)) if self._level else self.first

    def stroke(self, brush: Brush) -> Stroke:
        return LevelStroke(self._level, brush) if self._level else Stroke([self.first], brush)

    def store(self) -> None:
        changed = [canvas for canvas, before in self._before.items() if differ(canvas.paint, before)]
        store_together({self.terrains[canvas]: canvas.paint for canvas in changed}, self.first.channel)


def _check_shared(effect: Effect, home: bpy.types.Object, other: bpy.types.Object) -> None:
    ids = layer_ids_for(other, home)
    for layer in home.terrain_splat.layers:
        if layer.id in effect.layers and ids.get(layer.id) != layer.id:
            raise TerrainError(
                f"the stroke reaches terrain {other.name!r}, which does not share layer {layer.name!r}; "
                "join the terrains again to give them one library"
            )


def layer_canvas(obj: bpy.types.Object, surface: Surface, effect: Effect) -> LayerCanvas:
    """A copy to paint on. The terrain changes only when the copy's paint is stored."""
    storage.check_editable(obj)
    spec = state.spec_of(obj)
    grids = state.paint_of(obj), state.rules_of(obj, spec), state.own_weights_of(obj, spec)
    with naming(f"terrain {obj.name!r}"):
        return LayerCanvas(spec, surface, effect, *grids, state.rules_of(obj, spec, over_paint=True))


def hole_canvas(obj: bpy.types.Object, surface: Surface, *, cut: bool) -> HoleCanvas:
    return HoleCanvas(*_channel_on(obj, surface, HOLES), cut=cut)


def tint_canvas(obj: bpy.types.Object, surface: Surface, goal: Goal, smooth_for: Brush | None = None) -> TintCanvas:
    surface, paint = _channel_on(obj, surface, TINT)
    return TintCanvas(surface, paint, goal, smoothing(surface, smooth_for) if smooth_for else None)


def _channel_on(obj: bpy.types.Object, surface: Surface, channel: Channel) -> tuple[Surface, WeightGrid]:
    storage.check_editable(obj)
    paint = state.paint_of(obj, channel.name)
    return surface.sampled(channel.centres(surface.rect, paint.shape), paint.shape), paint
