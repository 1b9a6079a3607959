"""A layer's source pictures as float planes [plane, row, column] of one size."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ...errors import TerrainError, naming
from ...pictures.images.aspect import aspect_of
from ...pictures.images.color import Floats, color_of, grey_of, has_alpha, to_linear
from ...pictures.images.read import read_image
from ...pictures.images.resample import resize_stored
from ...pictures.images.source import ImageSource
from ...terrain.model.layer import Color, Layer
from . import normals
from .convention import apparent_convention, convention_beside, likely_convention, named_convention
from .normal_storage import Storage, storage_of
from .notes import MISSING, RESIZED, Change

DEFAULT_HEIGHT = 0.5
DEFAULT_ROUGHNESS = 0.8
_JUDGED_SIZE = 512


def channel_of(layer: Layer, role: str) -> str:
    """The channel that holds the layer's "height" or "roughness"; "packed" is alpha if there is one, else grey."""
    channel, source = getattr(layer, f"{role}_channel"), getattr(layer, role)
    if channel != "auto":
        return channel
    return "packed" if source is not None and source in (layer.albedo, layer.normal) else "grey"


@dataclass
class LayerSources:
    """Reads a layer's maps at `size`, noting what it changes or makes up."""

    size: int
    # Whether to read only the middle square of an oblong picture, which otherwise is squeezed into the square.
    cropped: bool = False
    changes: list[Change] = field(default_factory=list)
    _pixels: dict[ImageSource, NDArray] = field(default_factory=dict)

    def color(self, source: ImageSource | None, flat_color: Color) -> Floats:
        """Red, green and blue in linear light."""
        if source is None:
            return self._flat(*flat_color)
        pixels = self._read(source)
        if pixels.dtype.kind == "f":
            self.changes.append(("{} converted from linear floats to sRGB", "albedo"))
        planes = self._resized("albedo", pixels, lambda strip: to_linear(np.moveaxis(color_of(strip), -1, 0)))
        return np.broadcast_to(planes, (3, self.size, self.size))

    def normal(
        self, source: ImageSource | None, convention: str, height: ImageSource | None, height_channel: str
    ) -> Floats:
        """Return x, y and z, OpenGL style, as averages of unit vectors whose length tells how much those differ."""
        if source is None and height is not None:
            self.changes.append(("{}s derived from the height map", "normal"))
            return normals.from_heights(self._unlisted(self.size).height(height, height_channel), aspect_of(height))
        if source is None:
            self.changes.append((MISSING, "normal"))
            return self._flat(0, 0, 1)
        planes = self.stored_normal(source)
        if convention == "auto":
            convention = self.convention_of(source, height, height_channel)
            if convention == "directx":
                self.changes.append(("{} map read as DirectX", "normal"))
        if convention == "directx":
            planes[1] *= -1
        return planes

    def stored_normal(self, source: ImageSource) -> Floats:
        """Return x, y and z in the picture's own convention."""
        storage = self._storage(source)
        if storage.x_in_alpha:
            self.changes.append(("{} map read with x in alpha", "normal"))
        if storage.curve in ("from_srgb", "to_srgb"):
            self.changes.append(("{} map read without the gamma that it was saved with", "normal"))
        return self._resized("normal", self._read(source), storage.vectors)

    def convention_of(self, source: ImageSource, height: ImageSource | None, height_channel: str) -> str:
        """Tell a normal map's convention. It is judged at sizes of its own, so that the layer size plays no part."""
        if named := named_convention(source.path):
            return named
        pixels = self._read(source)
        corner = self._storage(source).vectors(pixels[:_JUDGED_SIZE, :_JUDGED_SIZE])
        if found := apparent_convention(corner):
            return found
        whole = self._unlisted(min(_JUDGED_SIZE // 2, *pixels.shape[:2]))
        vectors = whole.stored_normal(source)
        found = apparent_convention(vectors)
        if not found and height:
            found = convention_beside(vectors, normals.from_heights(whole.height(height, height_channel)))
        return found or likely_convention(source.path)

    def _storage(self, source: ImageSource) -> Storage:
        pixels = self._read(source)
        with naming(source.path):
            return storage_of(pixels)

    def _unlisted(self, size: int) -> "LayerSources":
        """Return a reader of the same pictures whose changes go into no note."""
        return LayerSources(size, _pixels=self._pixels)

    def height(self, source: ImageSource | None, channel: str) -> Floats:
        return self._scalar("height", source, channel, DEFAULT_HEIGHT)

    def roughness(self, source: ImageSource | None, channel: str, *, invert: bool) -> Floats:
        plane = self._scalar("roughness", source, channel, DEFAULT_ROUGHNESS)
        return 1 - plane if invert and source is not None else plane

    def _scalar(self, role: str, source: ImageSource | None, channel: str, default: float) -> Floats:
        if source is None:
            self.changes.append((MISSING, role))
            return self._flat(default)
        pixels = self._read(source)
        if channel in ("alpha", "packed") and has_alpha(pixels):
            pixels = pixels[..., -1:]
        elif channel == "alpha":
            raise TerrainError(f"{source}: {role}_channel is alpha, but the picture has none")
        elif channel in ("red", "green", "blue") and pixels.shape[-1] >= 3:
            pixels = pixels[..., ("red", "green", "blue").index(channel), None]
        if pixels.dtype.kind == "f":
            pixels = self._in_unit_range(role, source, color_of(pixels))
        return self._resized(role, pixels, lambda strip: grey_of(strip)[None])

    def _in_unit_range(self, role: str, source: ImageSource, pixels: NDArray) -> NDArray:
        """Float heights may be in any unit, or signed. Roughness may only overshoot a little."""
        low, high = float(pixels.min()), float(pixels.max())
        if role == "roughness" and (low < -0.5 or high > 2):
            raise TerrainError(f"{source}: roughness runs from 0 to 1, but this picture holds {low:.3g} to {high:.3g}")
        if role == "roughness" or (low >= -0.01 and high <= 1.01):
            return pixels
        self.changes.append((f"{{}} scaled to 0..1 from {low:.3g}..{high:.3g}", role))
        return (pixels - low) / (high - low) if high > low else np.full_like(pixels, DEFAULT_HEIGHT)

    def _read(self, source: ImageSource) -> NDArray:
        if source not in self._pixels:
            self._pixels[source] = read_image(source)
        return self._pixels[source]

    def _resized(self, role: str, pixels: NDArray, decode: Callable[[NDArray], Floats]) -> Floats:
        height, width, _ = pixels.shape
        if self.cropped:
            side = min(height, width)
            pixels = pixels[(height - side) // 2 :, (width - side) // 2 :][:side, :side]
        if (height, width) != (self.size, self.size):
            self.changes.append((RESIZED.format(width, height), role))
        return resize_stored(pixels, decode, (self.size, self.size))

    def _flat(self, *values: float) -> Floats:
        return np.broadcast_to(np.array(values, np.float32)[:, None, None], (len(values), self.size, self.size))
