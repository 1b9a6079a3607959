"""Export a whole level."""

# Blender declares properties as annotations.
# mypy: disable-error-code="valid-type"

import bpy
from bpy import props

from ....errors import TerrainError
from ....export.level.agreement import SHARED_SETTINGS
from ...data import storage
from ...data.group_values import values_of
from ...levels.layout import astray_notes, layout_of, level_members_of, record_of
from ..base import Context, TerrainOperator, browse, hidden, refuse
from .export import Exporting, export_tooltip

_FOLDER = "export_folder"


def level_folder(obj: bpy.types.Object) -> str:
    """Where the terrain's level was last exported, if it was."""
    return next(filter(None, (record.get(_FOLDER) for record in map(record_of, level_members_of(obj)) if record)), "")


def differing_settings(obj: bpy.types.Object) -> list[tuple[bpy.types.Object, str]]:
    """Return each other member with each export setting that would keep it from meeting this terrain."""
    own = values_of(obj.terrain_splat.export)
    return [
        (member, name)
        for member in level_members_of(obj)
        for name, value in values_of(member.terrain_splat.export).items()
        if name in SHARED_SETTINGS and value != own[name]
    ]


class ShareExportSettings(TerrainOperator):
    """Give every terrain of the level this one's export settings, as far as they must be the same"""

    bl_idname = "terrain_splat.share_export_settings"
    bl_label = "Use This Terrain's Settings"

    def run(self, context: Context) -> None:
        differing = differing_settings(context.object)
        for member, _ in differing:
            storage.check_editable(member)
        for member, name in differing:
            setattr(member.terrain_splat.export, name, getattr(context.object.terrain_splat.export, name))


class ExportLevel(Exporting):
    """Write every terrain of the level, one set of layers, and a scene that places them"""

    bl_idname = "terrain_splat.export_level"
    bl_label = "Export Level"

    ask: hidden(props.BoolProperty, "Choose a folder even if the level remembers one", default=True)

    @classmethod
    def poll(cls, context: Context) -> bool:
        if not super().poll(context):
            return False
        cls.poll_message_set("The terrain is not part of a level")
        return layout_of(context.object) is not None

    @classmethod
    def description(cls, context: Context, properties: bpy.types.OperatorProperties) -> str:
        return export_tooltip(properties, level_folder(context.object) if storage.is_terrain(context.object) else "")

    def invoke(self, context: Context, _event: bpy.types.Event) -> set[str]:
        self.directory = self.directory or level_folder(context.object)
        if self.directory and not self.ask:
            return self.execute(context)
        if not self.directory:
            self.filename = bpy.path.clean_name(record_of(context.object)["name"])
        return browse(self, context)

    def execute(self, context: Context) -> set[str]:
        layout = layout_of(context.object)
        assert layout
        self.directory = self.directory or level_folder(context.object)
        self.warn(astray_notes(context.object))
        try:
            state = self.start(context, layout)
        except TerrainError as error:
            return refuse(self, error)
        for member in layout.members.values():
            if not (self.is_scripted or member.library):
                record_of(member)[_FOLDER] = self.directory
        return state


CLASSES = (ShareExportSettings, ExportLevel)
