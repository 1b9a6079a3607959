"""Lists of a terrain's layers and stages, of which some are stored in its library and some on the terrain itself."""

from typing import Any

import bpy
from bpy import props

from ...data.contents import Item
from ..base import Context, Layout

_KINDS = "layer", "stage"


def draw_list(layout: Layout, context: Context, list_type: str, kind: str, count: int, **options: int) -> None:
    """Blender's list needs one collection, so it gets blank rows, and draws each from the item at its position."""
    key = f"terrain_splat_{kind}_rows"
    rows = getattr(context.window_manager, key)
    while len(rows) < count:
        rows.add()
    while len(rows) > count:
        rows.remove(count)
    active = context.object.terrain_splat, f"active_{kind}"
    layout.template_list(list_type, "", context.window_manager, key, *active, **options)


class ItemList:
    """Filters and sorts a list by its items' names, since the rows have none."""

    def items_of(self, obj: bpy.types.Object) -> list[Item]:
        raise NotImplementedError

    def filter_items(self: Any, context: Context, _data: object, _key: str) -> tuple[list[int], list[int]]:
        items = self.items_of(context.object)
        shown = bpy.types.UI_UL_list.filter_items_by_name(self.filter_name, self.bitflag_filter_item, items)
        return shown, bpy.types.UI_UL_list.sort_items_by_name(items) if self.use_filter_sort_alpha else []


def register() -> None:
    for kind in _KINDS:
        rows = props.CollectionProperty(type=bpy.types.PropertyGroup, options={"HIDDEN", "SKIP_SAVE"})
        setattr(bpy.types.WindowManager, f"terrain_splat_{kind}_rows", rows)


def unregister() -> None:
    for kind in _KINDS:
        delattr(bpy.types.WindowManager, f"terrain_splat_{kind}_rows")
