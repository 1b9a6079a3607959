"""What the panels share."""

import textwrap
from typing import Any

import bpy

from ..base import Context, Layout, can_edit, refusal, sentence

LAYERS_PANEL = "TERRAIN_SPLAT_PT_layers"

_PIXELS_PER_LETTER = 6
# The panel's margins, the tabs and an icon take the room of so many letters.
_MARGIN_LETTERS = 13
_LARGE_BUTTON = 1.3


class Panel(bpy.types.Panel):
    """This is a sidebar panel for the active terrain."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Terrain"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return not refusal(context.object, editing=False)


class FoldedPanel(Panel):
    bl_options = {"DEFAULT_CLOSED"}


def large_row(layout: Layout) -> Layout:
    """Return a row for a panel's main button."""
    row = layout.row(align=True)
    row.scale_y = _LARGE_BUTTON
    return row


def draw_switches(layout: Layout, group: Any, *names: str) -> None:
    """Checkboxes get the whole width, since beside a column of labels the sidebar would cut their text off."""
    column = layout.column(align=True)
    column.enabled = can_edit(group)
    for name in names:
        column.prop(group, name)


def draw_message(layout: Layout, context: Context, message: object, icon: str = "INFO") -> None:
    """Labels do not wrap by themselves."""
    letters = context.region.width / (context.preferences.system.ui_scale or 1) / _PIXELS_PER_LETTER - _MARGIN_LETTERS
    text = sentence(message)
    text += "" if text.endswith((".", "?")) else "."
    column = layout.column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(textwrap.wrap(text, max(int(letters), 20))):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)
