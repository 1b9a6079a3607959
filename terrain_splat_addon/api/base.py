"""What all of a terrain's methods rely on."""

import bpy

from ..blender.data import changes, storage
from ..blender.layers import edit
from ..errors import TerrainError


class TerrainBase:
    def __init__(self, obj: bpy.types.Object) -> None:
        storage.check_terrain(obj)
        if not hasattr(obj, "terrain_splat"):
            raise TerrainError("the add-on is not enabled; call terrain_splat_addon.register() first")
        self.object = obj

    @property
    def layers(self) -> list[str]:
        """The layers' names, in the order of `weights()`."""
        return [layer.name for layer in self._settings.layers]

    @property
    def _settings(self) -> bpy.types.PropertyGroup:
        changes.catch_up(self.object)
        return self.object.terrain_splat

    def _position(self, name: str) -> int:
        return edit.position_of(self._settings.layers, "layer", name)

    def _layer(self, name: str) -> bpy.types.PropertyGroup:
        return self._settings.layers[self._position(name)]
