"""Brushes on a terrain object, and on the level that it is part of."""

from collections.abc import Callable
from functools import cache

import bpy
import numpy as np

from ...errors import TerrainError, naming
from ...terrain.brushes.canvas import Canvas, LayerCanvas, strongest_layer
from ...terrain.brushes.channel_canvas import Goal, HoleCanvas, TintCanvas
from ...terrain.brushes.effects import Effect
from ...terrain.brushes.level_canvases import LevelCanvases
from ...terrain.brushes.settings import Brush
from ...terrain.brushes.stroke import Point, Stroke, fill, smoothing
from ...terrain.ground.surface import Floats, Surface
from ...terrain.level.borders import differ
from ...terrain.level.place import HERE, GridPosition
from ...terrain.level.surfaces import LevelSurface
from ...terrain.plants.brush import PlantCanvas
from ...terrain.weights.channels import HOLES, TINT, channel_named
from ...terrain.weights.grid import WeightGrid
from .. import state
from ..data import storage
from ..data.contents import layers_of
from ..ground.mesh import world_matrix
from ..ground.surfaces import own_surface_of, surface_of
from ..levels.layout import layer_ids_for, level_of
from ..levels.paint import store_together
from ..plants.scatter_settings import channel_of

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
        level = level_of(obj)
        self.terrains = level.seen_from(obj)
        self.surface_at = cache(lambda step: read(self.terrains[step]))
        shifts = {step: level.shift(obj, member) for step, member in self.terrains.items()}
        self.surface = LevelSurface.over(shifts, self.surface_at)

    @classmethod
    def of(cls, obj: bpy.types.Object, *, needs_ground: bool) -> "Ground":
        return cls(obj, lambda terrain: surface_for(terrain, needs_ground=needs_ground))

    def layer_at(self, point: Point) -> str:
        """Return the name of the layer with the most weight there."""
        step = self.surface.step_under(point)
        obj = self.terrains[step]
        spec = state.spec_of(obj)
        found = strongest_layer(
            state.own_weights_of(obj, spec), self.surface_at(step), point - self.surface.shifts[step]
        )
        return next(layer.name for layer in spec.layers if layer.id == found)


class Painting:
    """The canvases of one stroke. No terrain changes until `store`, and then only those that the stroke changed."""

    def __init__(self, ground: Ground, brush: Brush, canvas_of: CanvasOf) -> None:
        self._ground = ground
        self._brush = brush
        self._canvas_of = canvas_of
        # Each canvas's terrain, and the paint that it started from.
        self.terrains: dict[Canvas, bpy.types.Object] = {}
        self._before: dict[Canvas, WeightGrid] = {}
        self._canvases = LevelCanvases(ground.surface, self._open)
        self.first = self._canvases.at(HERE)

    def _open(self, step: GridPosition) -> Canvas:
        home, obj = self._ground.terrains[HERE], self._ground.terrains[step]
        surface = surface_of(obj) if self._brush.slope.enabled else self._ground.surface_at(step)
        canvas = self._canvas_of(obj, surface)
        if isinstance(canvas, LayerCanvas) and obj != home:
            _check_shared(canvas.effect, home, obj)
        self.terrains[canvas] = obj
        self._before[canvas] = canvas.paint.copy()
        return canvas

    def fill(self, brush: Brush, step: GridPosition = HERE, mask: Floats | None = None) -> None:
        fill(self._canvases, step, brush, mask)

    def stroke(self, brush: Brush) -> Stroke:
        return Stroke(self._canvases, brush)

    def store(self) -> None:
        changed = [canvas for canvas, before in self._before.items() if differ(canvas.paint, before)]
        store_together({self.terrains[canvas]: canvas.paint for canvas in changed}, self.first.channel)


def _check_shared(effect: Effect, home: bpy.types.Object, other: bpy.types.Object) -> None:
    ids = layer_ids_for(other, home)
    for layer in layers_of(home):
        if layer.id in effect.layers and ids.get(layer.id) != layer.id:
            raise TerrainError(
                f"the stroke reaches terrain {other.name!r}, which does not share layer {layer.name!r}; "
                "join the terrains again to give them one library"
            )


def layer_canvas(obj: bpy.types.Object, surface: Surface, effect: Effect) -> LayerCanvas:
    """Return a copy to paint on. The terrain changes only when the copy's paint is stored."""
    storage.check_editable(obj)
    spec = state.spec_of(obj)
    grids = state.paint_of(obj), state.rules_of(obj, spec), state.own_weights_of(obj, spec)
    with naming(f"terrain {obj.name!r}"):
        return LayerCanvas(spec, surface, effect, *grids, state.rules_of(obj, spec, over_paint=True))


def hole_canvas(obj: bpy.types.Object, surface: Surface, *, cut: bool) -> HoleCanvas:
    return HoleCanvas(*_channel_on(obj, surface, HOLES.name), cut=cut)


def tint_canvas(obj: bpy.types.Object, surface: Surface, goal: Goal, smooth_for: Brush | None = None) -> TintCanvas:
    surface, paint = _channel_on(obj, surface, TINT.name)
    return TintCanvas(surface, paint, goal, smoothing(surface, smooth_for) if smooth_for else None)


def plant_canvas(obj: bpy.types.Object, surface: Surface, scatter: bpy.types.Object, way: str) -> PlantCanvas:
    channel = channel_of(scatter)
    return PlantCanvas(channel, *_channel_on(obj, surface, channel), way)


def _channel_on(obj: bpy.types.Object, surface: Surface, channel: str) -> tuple[Surface, WeightGrid]:
    storage.check_editable(obj)
    paint = state.paint_of(obj, channel)
    return surface.sampled(channel_named(channel).centres(surface.rect, paint.shape), paint.shape), paint
