"""What the operators and panels share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

import bpy
from bpy import props

from ...errors import TerrainError
from ...pictures.images.read import SUFFIXES
from ..compat import RELATIVE_PATH
from ..data import storage
from ..data.contents import Item, layers_of
from ..data.images import full_path
from ..library import references

Context: TypeAlias = bpy.types.Context
Layout: TypeAlias = bpy.types.UILayout

_PICTURE_GLOB = ";".join(f"*{suffix}" for suffix in SUFFIXES)
_LABEL_LETTERS = 15


def refusal(obj: bpy.types.Object | None, *, editing: bool = True) -> str:
    """Return why the object cannot be worked on, or an empty text."""
    if obj is None:
        return "select a terrain first"
    try:
        (storage.check_editable if editing else storage.check_terrain)(obj)
    except TerrainError as error:
        return str(error)
    return ""


def sentence(message: object) -> str:
    text = str(message)
    return text[:1].upper() + text[1:] if text.split(" ")[0].isalpha() else text


def active_position(obj: bpy.types.Object) -> int:
    return max(min(obj.terrain_splat.active_layer, len(layers_of(obj)) - 1), 0)


def active_layer(obj: bpy.types.Object) -> Item:
    return layers_of(obj)[active_position(obj)]


def layer_names(_owner: object, context: Context, _typed: str) -> list[str]:
    """List the active terrain's layers, for a text property to offer."""
    return [layer.name for layer in layers_of(context.object)]


def selected_terrains(context: Context) -> list[bpy.types.Object]:
    """Return the selected terrains. The active one, whose settings win, comes first."""
    return [obj for obj in dict.fromkeys([context.object, *context.selected_objects]) if storage.is_terrain(obj)]


def refuse(operator: bpy.types.Operator, error: TerrainError) -> set[str]:
    operator.report({"ERROR"}, sentence(error))
    return {"CANCELLED"}


class Operator(bpy.types.Operator):
    """This is one undo step, whose TerrainError is shown as a message."""

    bl_options = {"REGISTER", "UNDO"}

    def run(self, context: Context) -> None:
        raise NotImplementedError

    def execute(self, context: Context) -> set[str]:
        try:
            self.run(context)
        except TerrainError as error:
            return refuse(self, error)
        return {"FINISHED"}

    def warn(self, notes: Iterable[str]) -> None:
        for note in notes:
            self.report({"WARNING"}, sentence(note))


class OnTerrain:
    """This is mixed into an operator that needs an active terrain."""

    edits = True

    @classmethod
    def poll(cls, context: Context) -> bool:
        if reason := refusal(context.object, editing=cls.edits):
            cls.poll_message_set(sentence(reason))  # type: ignore[attr-defined]
        return not reason


class TerrainOperator(OnTerrain, Operator):
    pass


def shows_textures(context: Context) -> bool:
    return context.space_data.shading.type in ("MATERIAL", "RENDERED")


def show_textures(context: Context) -> None:
    """Solid shading would hide what an operator has just done."""
    if isinstance(context.space_data, bpy.types.SpaceView3D) and not shows_textures(context):
        context.space_data.shading.type = "MATERIAL"


def redraw_sidebars() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if area.type == "VIEW_3D" and region.type == "UI":
                    region.tag_redraw()


def redraw_sidebars_in(seconds: float) -> None:
    if not bpy.app.background and not bpy.app.timers.is_registered(redraw_sidebars):
        bpy.app.timers.register(redraw_sidebars, first_interval=seconds)


def hidden(make: Any, description: str, **rest: Any) -> Any:
    """Make an operator property that is neither shown nor remembered."""
    options = RELATIVE_PATH if rest.get("subtype", "").endswith("_PATH") else ()
    return make(description=description, options={"HIDDEN", "SKIP_SAVE", *options}, **rest)


def picture_filter() -> Any:
    return hidden(props.StringProperty, "The files to list", default=_PICTURE_GLOB)


def browse(operator: bpy.types.Operator, context: Context) -> set[str]:
    context.window_manager.fileselect_add(operator)
    return {"RUNNING_MODAL"}


def chosen_files(operator: bpy.types.Operator) -> list[Path]:
    return [full_path(operator.directory) / file.name for file in operator.files if file.name]


class Browsing:
    """This is mixed into an operator that starts in the file browser."""

    def invoke(self, context: Context, _event: bpy.types.Event) -> set[str]:
        return browse(self, context)


def can_edit(group: Any) -> bool:
    """Tell whether settings can be edited. Those of a read-only library, or a terrain's copy of them, cannot."""
    owner = group.id_data
    return not references.why_fixed(owner) if references.is_library(owner) else not references.is_shared(group)


def draw_properties(layout: Layout, group: Any, *names: str, active: bool = True) -> Layout:
    """Draw a column in the style of Blender's own settings."""
    column = layout.column()
    column.use_property_split = True
    column.use_property_decorate = False
    column.active = active
    column.enabled = can_edit(group)
    for name in names:
        prop = group.bl_rna.properties[name]
        if getattr(prop, "fixed_type", None) == bpy.types.Image.bl_rna:
            draw_picture(column, group, name)
        elif len(prop.name) > _LABEL_LETTERS and prop.type != "BOOLEAN":
            # Blender's own split would cut the label off.
            split = column.split(factor=0.56)
            split.use_property_split = False
            label = split.row()
            label.alignment = "RIGHT"
            label.label(text=prop.name)
            split.prop(group, name, text="")
        else:
            column.prop(group, name)
    return column


def draw_picture(layout: Layout, group: Any, name: str) -> None:
    """Draw an image setting on a line of its own, since images' names are long and differ only at their ends."""
    column = layout.column(align=True)
    column.use_property_split = False
    column.label(text=group.bl_rna.properties[name].name)
    row = column.row(align=True)
    row.prop(group, name, text="")
    button = row.operator("terrain_splat.open_picture", text="", icon="FILEBROWSER")
    button.owner = address_of(group)
    button.setting = name


def address_of(group: Any) -> str:
    """Name, for an operator, a group of settings on the active object, its library, the scene or the workspace."""
    root = "library" if references.is_library(group.id_data) else group.id_data.id_type.lower()
    return root if group == group.id_data else f"{root}.{group.path_from_id()}"


def addressed(context: Context, address: str) -> Any:
    root, _, path = address.partition(".")
    try:
        owner: Any = references.library_of(context.object) if root == "library" else getattr(context, root)
        return owner.path_resolve(path) if path else owner
    except (AttributeError, ValueError):
        raise TerrainError(f"there is no setting at {address!r}") from None
