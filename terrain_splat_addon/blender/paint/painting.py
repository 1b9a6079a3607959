"""Brushes on a terrain object, and on the level that it is part of."""

from collections.abc import Callable
from functools import cache

import bpy
import numpy as np

from ...errors import TerrainError, naming
from ...terrain.brushes.canvas import Canvas, LayerCanvas, strongest_layer
from ...terrain.brushes.cave_canvas import CaveCanvas
from ...terrain.brushes.channel_canvas import Goal, HoleCanvas, TintCanvas
from ...terrain.brushes.effects import Effect
from ...terrain.brushes.level_canvases import LevelCanvases
from ...terrain.brushes.settings import Brush
from ...terrain.brushes.stroke import Point, Stroke, fill, smoothing
from ...terrain.caves.sites import Sites
from ...terrain.ground.ray import cast
from ...terrain.ground.surface import Floats, Surface
from ...terrain.level.place import HERE, GridPosition
from ...terrain.level.surfaces import LevelSurface
from ...terrain.plants.brush import PlantCanvas
from ...terrain.weights.channels import HOLES, TINT, channel_named
from ...terrain.weights.grid import WeightGrid
from .. import state
from ..data import storage
from ..data.contents import layers_of
from ..ground.caves import Hit, ray_cast, sites_of
from ..ground.mesh import world_matrix
from ..ground.surfaces import own_surface_of, surface_of
from ..levels.layout import layer_ids_for, level_of
from ..levels.paint import store_together
from ..plants.scatter_settings import channel_of
from .cave_paint import cave_layers_of, cave_paint_of, cave_weights_of

CanvasOf = Callable[[bpy.types.Object, Surface], Canvas]


def surface_for(obj: bpy.types.Object, *, needs_ground: bool) -> Surface:
    """The mesh is read only if the work depends on it."""
    flat = Surface.flat(storage.rect_of(obj), storage.shape_of(obj), world_matrix(obj))
    if not np.linalg.norm(np.cross(flat.matrix[:3, 0], flat.matrix[:3, 1])):
        raise TerrainError(f"terrain {obj.name!r} is scaled to nothing along X or Y")
    return own_surface_of(obj) if needs_ground or flat.tilted else flat


class Ground:
    """This is all the ground that a brush on one terrain can reach. Points are in that terrain's object space."""

    def __init__(
        self,
        obj: bpy.types.Object,
        read: Callable[[bpy.types.Object], Surface],
        read_sites: Callable[[bpy.types.Object], Sites | None] = sites_of,
    ) -> None:
        level = level_of(obj)
        self.terrains = level.seen_from(obj)
        self.surface_at = cache(lambda step: read(self.terrains[step]))
        self.sites_at = cache(lambda step: read_sites(self.terrains[step]))
        shifts = {step: level.shift(obj, member) for step, member in self.terrains.items()}
        self.surface = LevelSurface.over(shifts, self.surface_at)

    @classmethod
    def of(cls, obj: bpy.types.Object, *, needs_ground: bool) -> "Ground":
        return cls(obj, lambda terrain: surface_for(terrain, needs_ground=needs_ground))

    def is_hidden(self, point: Point) -> bool:
        """Tell whether a point is nearer to a face that cannot be seen from above than to any that can."""
        step = self.surface.step_under(point)
        sites = self.sites_at(step)
        return bool(sites and sites.hides(point - self.surface.shifts[step], self.surface_at(step)))

    def hit_near_caves(self, origin: Point, direction: Point, radius: float) -> Hit | None:
        """Return where a world ray meets a mesh, as an object-space point, if a dab there would reach a cave."""
        hits = {}
        for step, obj in self.terrains.items():
            if self.sites_at(step) and (hit := ray_cast(obj, self.surface_at(step), origin, direction)):
                hits[step] = hit
        if not hits:
            return None
        step = min(hits, key=lambda each: float(np.linalg.norm(hits[each].point - origin)))
        point = self.surface.inverse[:3] @ [*hits[step].point, 1]
        # The ground of a terrain without caves may stand in the way.
        first = cast(self.surface, origin, direction)
        if (
            first is not None
            and self.surface.step_under(first) != step
            and not self.sites_at(self.surface.step_under(first))
        ):
            start = self.surface.inverse[:3] @ [*origin, 1]
            if np.linalg.norm(first - start) < np.linalg.norm(point - start):
                return None
        sites = self.sites_at(step)
        assert sites
        is_near = sites.nearest(point - self.surface.shifts[step])[1] < radius + sites.cell
        # A ray that passes under an overhang and out again meets the heights too early.
        is_misled = first is None or np.linalg.norm((first - point) * sites.scale) > radius
        return Hit(point, hits[step].normal) if is_near or is_misled else None

    def layer_at(self, point: Point, *, is_exact: bool = False) -> str:
        """Return the name of the layer with the most weight there."""
        step = self.surface.step_under(point)
        obj = self.terrains[step]
        spec = state.spec_of(obj)
        weights = state.own_weights_of(obj, spec)
        local = point - self.surface.shifts[step]
        if is_exact and self.is_hidden(point) and (caves := cave_weights_of(obj, spec, weights)):
            found = caves.ids[caves.weights[caves.sites.nearest(local)[0]].argmax()]
        else:
            found = strongest_layer(weights, self.surface_at(step), local)
        return next(layer.name for layer in spec.layers if layer.id == found)


class Painting:
    """This holds one stroke's canvases. No terrain changes until `store`, and then only those that it changed."""

    def __init__(self, ground: Ground, brush: Brush, canvas_of: CanvasOf) -> None:
        self._ground = ground
        self._brush = brush
        self._canvas_of = canvas_of
        # This has each canvas's terrain, and the paint that it started from.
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
        changed = [canvas for canvas, before in self._before.items() if canvas.paint.written_since(before)]
        store_together({self.terrains[canvas]: canvas.paint for canvas in changed}, self.first.channel)
        for canvas, obj in self.terrains.items():
            if isinstance(canvas, LayerCanvas) and (caves := canvas.changed_caves):
                paint = cave_paint_of(obj).with_values(caves.layers.sites, caves.layers.ids, caves.paint)
                state.store_cave_paint(obj, paint)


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

    def open_caves() -> CaveCanvas | None:
        found = cave_layers_of(obj, spec, grids[2])
        return CaveCanvas(spec, own_surface_of(obj), *found, effect) if found else None

    with naming(f"terrain {obj.name!r}"):
        return LayerCanvas(spec, surface, effect, *grids, state.rules_of(obj, spec, over_paint=True), open_caves)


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
