"""A terrain's weights, holes and tint as whole maps: read, imported and resampled."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TypeAlias

import bpy
import numpy as np
from numpy.typing import NDArray

from ..base.cache import Cache
from ..blender import state
from ..blender.data import storage
from ..blender.layers import edit
from ..blender.light.scene import light_scene_of
from ..blender.paint import repaint
from ..errors import TerrainError
from ..pictures.images.resample import resample_texels
from ..terrain.light.bake import bake
from ..terrain.model.tables import as_numbers, as_scalar
from ..terrain.recipe.maps import read_id_map, read_masks, read_splatmaps
from ..terrain.weights.channels import HOLE_LEVEL, HOLES, TINT, WETNESS_PLANE
from ..terrain.weights.grid import Shape
from .base import TerrainBase

Picture: TypeAlias = str | os.PathLike[str] | bpy.types.Image


class Maps(TerrainBase):
    def weights(self) -> NDArray[np.float32]:
        """Paint over rules as [row, column, layer], summing to 1. The first row is the +Y edge."""
        spec = state.spec_of(self.object)
        return state.weights_of(self.object, spec).to_dense([layer.id for layer in spec.layers])

    def holes(self) -> NDArray[np.bool_]:
        """Tell whether each texel [row, column] is cut away."""
        return HOLES.read(state.holes_of(self.object))[0] > HOLE_LEVEL

    def tint(self) -> NDArray[np.float32]:
        """Return [row, column, 4]: the linear colour that was painted, white where there is none, and the wetness."""
        planes = TINT.read(state.paint_of(self.object, TINT.name))
        planes[:WETNESS_PLANE] = 1 - planes[:WETNESS_PLANE]
        return np.moveaxis(planes, 0, -1)

    def light(self) -> NDArray[np.float32]:
        """Return [row, column, 2] on the control texels: the shares of the sky's and the sun's light that arrive."""
        storage.check_terrain(self.object)
        shares = bake(light_scene_of(self.object), Cache())
        return np.moveaxis(resample_texels(shares, storage.shape_of(self.object)), 0, -1).clip(0, 1)

    def import_holes(self, picture: Picture) -> list[str]:
        """Replace the holes: white is a hole. Returns what was assumed."""
        return repaint.import_holes(self.object, edit.picture_source("the holes", picture))

    def import_tint(self, color: Picture | None = None, wetness: Picture | None = None) -> None:
        """Replace the painted colour, the wetness or both."""
        sources = (None if picture is None else edit.picture_source("a tint", picture) for picture in (color, wetness))
        repaint.import_tint(self.object, *sources)

    def set_tint_size(self, size: int) -> None:
        """Resample the colour and wetness to a square of this side, a power of two."""
        repaint.set_tint_size(self.object, as_scalar("tint_size", size, int))

    def bake_rules(self) -> None:
        """Turn all that shows into paint, which no longer follows the mesh."""
        repaint.bake_rules(self.object)

    def import_splatmaps(
        self, pictures: Picture | Sequence[Picture], layers: Sequence[str] | None = None, *, keep_size: bool = False
    ) -> list[str]:
        """Replace the paint: the channels are the weights of `layers`, by default all. Returns what was assumed."""
        listed = pictures if isinstance(pictures, list | tuple) else [pictures]
        sources = [edit.picture_source("a splat map", picture) for picture in listed]
        read = partial(read_splatmaps, listed=layers is not None)
        return repaint.import_maps(self.object, read, sources, self._ids(layers), keep_size=keep_size)

    def import_id_map(
        self, picture: Picture, layers: Sequence[str] | None = None, *, keep_size: bool = False
    ) -> list[str]:
        """Replace the paint: each value is a position in `layers`, by default all."""
        source = edit.picture_source("the id map", picture)
        return repaint.import_maps(self.object, read_id_map, source, self._ids(layers), keep_size=keep_size)

    def import_masks(self, pictures: Mapping[str, Picture], *, keep_size: bool = False) -> list[str]:
        """Replace the paint: each layer's grey picture is its weight, over the rules."""
        sources = {self._layer(layer).id: edit.picture_source("a mask", picture) for layer, picture in pictures.items()}
        return repaint.import_maps(self.object, read_masks, sources, keep_size=keep_size)

    def paint_mask(self, layer: str, picture: Picture) -> None:
        """Paint a layer over what is there, as strongly as the picture is white."""
        repaint.paint_through_mask(self.object, self._layer(layer).id, edit.picture_source("the mask", picture))

    @property
    def control_size(self) -> tuple[int, int]:
        """Width and height in texels."""
        return storage.shape_of(self.object)[::-1]

    def set_control_size(self, size: int | tuple[int, int]) -> None:
        """Resample the paint. `size` is the longer side, or (width, height)."""
        repaint.set_resolution(self.object, checked_size(size))

    def refit(self, *, stretch: bool = False) -> None:
        """Fit the terrain's rectangle to the mesh as it is now. The paint stays in place, unless it is to `stretch`."""
        repaint.refit(self.object, stretch=stretch)

    def _ids(self, names: Sequence[str] | None) -> list[int]:
        ids = [self._layer(name).id for name in (self.layers if names is None else names)]
        if not ids or len(set(ids)) < len(ids):
            raise TerrainError(f"terrain {self.object.name!r}: layers must be one or more different names")
        return ids


def checked_size(size: int | tuple[int, int]) -> int | Shape:
    width, height = as_numbers("control_size", size, int, 2)
    return (height, width) if isinstance(size, list | tuple) else width
