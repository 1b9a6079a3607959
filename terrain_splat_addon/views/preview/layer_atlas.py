"""A terrain's layers as the preview holds them: places in the atlases, and a table of each layer's numbers."""

import dataclasses
import hashlib
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...base.cache import Cache
from ...base.limits import MAX_LAYERS
from ...base.progress import Progress
from ...errors import TerrainError
from ...export.control.variant_table import uv_transform_of
from ...export.layers.anti_tiling import store_anti_tiling
from ...export.layers.arrays import LayerMips, layer_mips
from ...export.layers.colors import graded
from ...export.layers.finish import LOOKS, Finish
from ...pictures.images.color import Bytes, Floats, linear_to_srgb, to_bytes, to_linear
from ...pictures.images.source import ImageSource, file_stamp
from ...solver.variants import Variant
from ...terrain.model.export_settings import ExportSettings
from ...terrain.model.layer import Layer
from ...terrain.model.spec import TerrainSpec
from . import atlas

# The table's rows. It has a column for each index: a variant, or else a layer in the order of their ids. The rows from
# LAYER_LOOKS are the first four again, always by layer, for caves. The last row tells of the patch.
TINT, LOOK_SIZE, REPEATS, PLACE, TURN, FINE_TURN, LAYER_LOOKS = range(7)
PATCH_PLACE = LAYER_LOOKS + TURN
TABLE_SHAPE = (PATCH_PLACE + 1, MAX_LAYERS, 4)
# Blender uploads the table as half floats, which hold whole numbers up to this. Repeats are four such digits, and a
# cosine or sine is two, the second in halves.
DIGIT = 2048
SOLO_GREY = (0.04, 0.04, 0.04)
MISSING_COLOR = (1.0, 0.0, 1.0)

_WHITE = Layer(0, color=(1.0, 1.0, 1.0))


def fingerprint(*inputs: object) -> str:
    """Return a key that changes with the settings or the pictures, without reading any file."""
    return hashlib.sha256(repr([_identity(value) for value in inputs]).encode()).hexdigest()[:32]


def _identity(value: object) -> object:
    if isinstance(value, Layer):
        return [_identity(getattr(value, field.name)) for field in dataclasses.fields(value)]
    if not isinstance(value, ImageSource):
        return value
    # The key is saved with the .blend, so it must hold in another process.
    return file_stamp(value.path) if value.data is None else hashlib.sha256(value.data).hexdigest()


class Atlases(NamedTuple):
    by_role: dict[str, Bytes]
    # This is the mean linear colour of each place.
    means: Floats
    problems: list[str]


class LayerAtlas:
    """Making one reads no picture. Layers with the same pictures share a place."""

    def __init__(self, spec: TerrainSpec, target: str) -> None:
        self.layers = sorted(spec.layers, key=lambda layer: layer.id)
        self.finish = Finish.of(spec)
        self.target = target
        self._has_normals = spec.export.normals
        textures = [self._textures(layer) for layer in self.layers]
        self._distinct = list(dict.fromkeys([_WHITE, *textures]))
        position = {layer: index for index, layer in enumerate(self._distinct)}
        self._positions = [position[layer] for layer in textures]
        sizes = [spec.export.layer_size if layer.has_pictures else 1 for layer in self._distinct]
        self.dropped_levels = atlas.dropped_levels(sizes)
        self.size = max(spec.export.layer_size >> self.dropped_levels, 1)
        self.layout = atlas.lay_out([min(size, self.size) for size in sizes])
        self.roles = ("albedo", "surface") if spec.export.normals or self.finish.with_height else ("albedo",)
        self.reads_pictures = any(layer.has_pictures for layer in self._distinct)
        self._mips = spec.export.mips
        encoding = ("albedo_block", "normal_block", "effort", "engine") if target != "raw" else ()
        self._settings = ExportSettings(
            layer_size=spec.export.layer_size,
            mips=spec.export.mips or self.dropped_levels > 0,
            **{name: getattr(spec.export, name) for name in encoding},
        )
        self.key = fingerprint(target, self.finish, self._settings, *self._distinct)

    def _textures(self, layer: Layer) -> Layer:
        """Keep only what shapes a layer's pixels. A flat colour goes in the table, so that changing it is quick."""
        left_out = self._table_looks(layer)
        if self._is_flat(layer):
            left_out += ["color", "brightness", "saturation"]
        if not self._has_normals:
            left_out += ["normal", "normal_convention", "roughness", "roughness_channel", "invert_roughness"]
            left_out += [] if self.finish.with_height else ["height", "height_channel"]
        return dataclasses.replace(self.finish.baked(layer), **{name: getattr(_WHITE, name) for name in left_out})

    def _table_looks(self, layer: Layer) -> list[str]:
        """Name the looks that go in the table, where a change is quick: all that look the same there as they ship."""
        if not self.finish.with_looks:
            return list(LOOKS)
        names = [] if self._has_normals else ["roughness_scale"]
        if self.target == "raw":
            # A scale above 1 is clipped before it is filtered.
            names += [name for name in ("normal_strength", "roughness_scale") if getattr(layer, name) <= 1]
            names += ["tint", "height_offset"]
        return names

    def _table_look(self, layer: Layer) -> Layer:
        return dataclasses.replace(_WHITE, **{name: getattr(layer, name) for name in self._table_looks(layer)})

    def _is_flat(self, layer: Layer) -> bool:
        return not layer.albedo and self.target == "raw"

    def load(self, progress: Progress) -> Atlases:
        """Read the pictures into atlases. A layer that cannot be read is magenta, and is listed as a problem."""
        cache = Cache()
        loaded = []
        problems = list[str]()
        for position in range(len(self._distinct)):
            progress(position / len(self._distinct))
            loaded.append(self._mips_of(position, cache, problems))
        # Blender's own process then finds the choices without decoding a picture.
        for layer in self.layers:
            store_anti_tiling(layer, cache)
        means = np.array([to_linear(mips.albedo[-1][..., :3]).mean(axis=(0, 1)) for mips in loaded])
        by_role = {"albedo": atlas.albedo_atlas(self.layout, loaded)}
        if "surface" in self.roles:
            by_role["surface"] = atlas.surface_atlas(self.layout, loaded, with_height=self.finish.with_height)
        return Atlases(by_role, means, problems)

    def _mips_of(self, position: int, cache: Cache, problems: list[str]) -> LayerMips:
        layer = self._distinct[position]
        settings = self._settings
        if not layer.has_pictures:
            settings = dataclasses.replace(settings, layer_size=8, mips=True)
        if position in self._positions:
            layer = dataclasses.replace(layer, name=self.layers[self._positions.index(position)].name)
        try:
            return layer_mips(layer, settings, finish=self.finish, target=self.target, cache=cache)
        except TerrainError as error:
            problems.append(str(error))
            return layer_mips(Layer(0, color=MISSING_COLOR), settings, finish=self.finish)

    def mean_colors(self, means: Floats) -> Floats:
        """Return each layer's mean colour with its tint, from the means that `load` gave."""
        return (means[self._positions] * [self._tint(layer) for layer in self.layers]).astype(np.float32)

    def _tint(self, layer: Layer) -> Floats:
        tint = np.array(self._table_look(layer).tint, np.float32)
        if not self._is_flat(layer):
            return tint
        color = graded(np.array(layer.color, np.float32)[:, None, None], layer.brightness, layer.saturation, 1)
        return tint * to_linear(to_bytes(linear_to_srgb(color.ravel())))

    def table(self, solo: int | None = None, variants: Sequence[Variant] = ()) -> Floats:
        """With `solo`, every layer but the one of that id is plain grey."""
        table = np.zeros(TABLE_SHAPE, np.float32)
        numbers = {layer.id: n for n, layer in enumerate(self.layers)}
        looks = [self._look_rows(number, shown=solo in (None, layer.id)) for number, layer in enumerate(self.layers)]
        for column, variant in enumerate(variants or [Variant(layer.id, 0, 0) for layer in self.layers]):
            number = numbers[variant.layer]
            laying = uv_transform_of(self.layers[number], variant)
            turn = np.array([laying.cos, laying.sin]) * DIGIT
            table[:TURN, column] = looks[number]
            table[TURN, column] = *turn.round(), laying.lean, laying.rise
            table[FINE_TURN, column] = *((turn - turn.round()) * 2 * DIGIT).round(), laying.shift, number
        table[LAYER_LOOKS:PATCH_PLACE, : len(looks)] = np.swapaxes(looks, 0, 1)
        return table

    def _look_rows(self, number: int, *, shown: bool) -> list[Sequence[float]]:
        layer = self.layers[number]
        place = self.layout.places[self._positions[number] if shown else 0]
        repeats = 1 / layer.tile_size
        last_mip = math.log2(place.size)
        look = self._table_look(layer)
        origin = place.column / atlas.ALIGN, place.row / atlas.ALIGN
        return [
            (*(self._tint(layer) if shown else SOLO_GREY), layer.aspect),
            (look.normal_strength, look.roughness_scale, look.height_offset, last_mip),
            [int(repeats * DIGIT**digit) % DIGIT for digit in range(4)],
            (*origin, last_mip if self._mips else 0, math.log2(repeats) + last_mip),
        ]
