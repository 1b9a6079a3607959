"""A line in the viewport while the preview is not yet what would ship."""

import blf
import bpy

from ..handlers import stop_timers
from .follow import lag

_LOOK_SECONDS = 0.1
_COLOR = 1.0, 0.8, 0.45, 1.0
_FONT = 0
_SHOWING_MATERIALS = "MATERIAL", "RENDERED"

_handlers: list[object] = []
# This is the text that the viewports were last asked to draw.
_told = [""]


def _text(obj: bpy.types.Object | None) -> str:
    reason = lag(obj) if obj else ""
    return reason and f"The preview is behind: {reason}"


def _draw() -> None:
    context = bpy.context
    space = context.space_data
    if space.shading.type not in _SHOWING_MATERIALS or not space.overlay.show_overlays:
        return
    if text := _text(context.object):
        scale = context.preferences.system.ui_scale
        blf.size(_FONT, 14 * scale)
        blf.color(_FONT, *_COLOR)
        blf.enable(_FONT, blf.SHADOW)
        blf.shadow(_FONT, 6, 0, 0, 0, 1)
        blf.position(_FONT, (context.region.width - blf.dimensions(_FONT, text)[0]) / 2, 40 * scale, 0)
        blf.draw(_FONT, text)
        blf.disable(_FONT, blf.SHADOW)


def _redraw_on_change() -> float:
    if (text := _text(bpy.context.view_layer.objects.active)) != _told[0]:
        _told[0] = text
        for window in bpy.context.window_manager.windows:
            for area in window.screen.areas:
                if area.type == "VIEW_3D":
                    area.tag_redraw()
    return _LOOK_SECONDS


def register() -> None:
    if not bpy.app.background:
        _handlers.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL"))
        bpy.app.timers.register(_redraw_on_change, first_interval=_LOOK_SECONDS, persistent=True)


def unregister() -> None:
    while _handlers:
        bpy.types.SpaceView3D.draw_handler_remove(_handlers.pop(), "WINDOW")
    stop_timers(_redraw_on_change)
