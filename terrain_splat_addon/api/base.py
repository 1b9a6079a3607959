"""What all of a terrain's methods rely on."""

import bpy

from ..blender.data import storage
from ..blender.data.contents import Item, layers_of
from ..blender.layers import edit
from ..errors import TerrainError


class TerrainBase:
    def __init__(self, obj: bpy.types.Object) -> None:
        storage.check_terrain(obj)
        if not hasattr(obj, "terrain_splat"):
            raise TerrainError("the add-on is not enabled; call terrain_splat_addon.register() first")
        storage.upgrade(obj)
        self.object = obj

    @property
    def layers(self) -> list[str]:
        """The layers' names, in the order of `weights()`."""
        return [layer.name for layer in layers_of(self.object)]

    def _position(self, name: str) -> int:
        return edit.position_of(self.object, name)

    def _layer(self, name: str) -> Item:
        return layers_of(self.object)[self._position(name)]
