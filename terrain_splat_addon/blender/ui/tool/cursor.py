"""The ground under the mouse, and the brush's ring on it."""

import contextlib
import math

import bpy
import gpu
import numpy as np
from bpy_extras import view3d_utils
from gpu_extras.batch import batch_for_shader

from ....errors import TerrainError
from ....terrain.brushes.dab import flat_ring, ring
from ....terrain.ground.ray import Vector, cast
from ....terrain.ground.surface import Surface
from ...data import storage
from ...ground.caves import last_sites, sites_of
from ...ground.space import in_metres, metres_per_unit
from ...ground.surfaces import last_surface
from ...handlers import stop_timers
from ...paint.painting import Ground
from ..base import Context, refusal

_COLORS = {"ERASE": (1.0, 0.4, 0.3), "SMOOTH": (0.5, 0.8, 1.0), "SHARPEN": (1.0, 0.85, 0.3), "HOLE": (1.0, 0.3, 0.9)}
_LINE_POINTS = 65

# While the brush is being resized, the point that its ring stays on.
pinned: list[Vector] = []
# While a straight line is being dragged out, the point that it starts from.
line_start: list[Vector] = []
# The session ids of the terrains under the cursor whose meshes are still to be read.
_unread: set[int] = set()


def point_at(context: Context, surface: Surface, position: tuple[float, float], margin: float = 0.0) -> Vector | None:
    """Return the object-space ground under a position in the region."""
    return cast(surface, *ray_at(context, position), margin)


def ray_at(context: Context, position: tuple[float, float]) -> tuple[Vector, Vector]:
    origin = view3d_utils.region_2d_to_origin_3d(context.region, context.region_data, position)
    direction = view3d_utils.region_2d_to_vector_3d(context.region, context.region_data, position)
    return np.array(origin) * metres_per_unit(), np.array(direction)


def _to_clip(context: Context, surface: Surface) -> Vector:
    to_units = np.diag([1 / metres_per_unit()] * 3 + [1])
    return np.array(context.region_data.perspective_matrix) @ to_units @ surface.matrix


def metres_per_pixel(context: Context, surface: Surface, point: Vector) -> float:
    """Across the view, at an object-space point."""
    view = context.region_data
    depth = abs(_to_clip(context, surface)[3] @ np.append(point, 1)) * metres_per_unit()
    return float(2 * depth / (view.window_matrix[0][0] * context.region.width))


def draw(context: Context, window_position: tuple[int, int]) -> None:
    obj = context.object
    region = context.region
    settings = context.workspace.terrain_splat_brush
    if refusal(obj) or context.region_data is None or settings.mode in ("FILL", "PICK"):
        return
    ground = Ground(obj, _surface_so_far, last_sites)
    surface = ground.surface
    if last_surface(obj)[0] is None:
        return
    position = window_position[0] - region.x, window_position[1] - region.y
    hit = None if pinned else ground.hit_near_caves(*ray_at(context, position), settings.radius)
    centre = pinned[0] if pinned else hit.point if hit else point_at(context, surface, position, settings.radius)
    if centre is None:
        return
    color = _COLORS.get(settings.mode, (1.0, 1.0, 1.0))
    follows = settings.follow_surface or settings.mode == "HOLE"
    rim, inner = (
        flat_ring(surface, centre, radius, hit.normal) if hit else ring(surface, centre, radius, follow_surface=follows)
        for radius in (settings.radius, settings.radius * settings.strength)
    )
    _draw_line(context, surface, rim, (0, 0, 0, 0.5), 3.5)
    _draw_line(context, surface, rim, (*color, 1), 1.5)
    _draw_line(context, surface, inner, (*color, 0.4), 1)
    if line_start:
        line = np.linspace(line_start[0], centre, _LINE_POINTS)
        line[:, 2] = surface.height_at(line[:, 0], line[:, 1])
        _draw_line(context, surface, line, (0, 0, 0, 0.5), 3.5)
        _draw_line(context, surface, line, (*color, 1), 1.5)
    if context.scene.terrain_splat_stamp or settings.shape != "round":
        stamp_top = round((settings.rotation / math.tau + 0.25) * (len(rim) - 1)) % (len(rim) - 1)
        _draw_line(context, surface, np.array([centre, rim[stamp_top]]), (*color, 0.7), 1)


def _draw_line(context: Context, surface: Surface, points: Vector, color: tuple[float, ...], width: float) -> None:
    region = context.region
    to_clip = _to_clip(context, surface)
    clip = points @ to_clip[:, :3].T + to_clip[:, 3]
    if (clip[:, 3] <= 0).any():
        return
    pixels = np.zeros((len(points), 3), np.float32)
    pixels[:, :2] = (clip[:, :2] / clip[:, 3:] + 1) / 2 * (region.width, region.height) + (region.x, region.y)
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
    shader.uniform_float("lineWidth", width * context.preferences.system.pixel_size)
    shader.uniform_float("color", color)
    gpu.state.blend_set("ALPHA")
    batch_for_shader(shader, "LINE_STRIP", {"pos": pixels}).draw(shader)
    gpu.state.blend_set("NONE")


def _surface_so_far(obj: bpy.types.Object) -> Surface:
    """Drawing must not evaluate the scene, so a timer reads the mesh. The first stroke then starts at once, too."""
    surface, current = last_surface(obj)
    if not current:
        _unread.add(obj.session_uid)
        if not bpy.app.timers.is_registered(_read_surface):
            bpy.app.timers.register(_read_surface)
    return surface or Surface.flat(storage.rect_of(obj), storage.shape_of(obj), in_metres(obj, obj.matrix_world))


def _read_surface() -> None:
    waiting = [obj for obj in bpy.context.view_layer.objects if obj.session_uid in _unread]
    _unread.clear()
    for obj in waiting:
        # A mesh that cannot be read is reported when a stroke starts.
        with contextlib.suppress(TerrainError):
            sites_of(obj)


def forget() -> None:
    stop_timers(_read_surface)
