"""An export while it is being put together, all in memory."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..base.cache import Cache
from ..pictures.codecs.formats import Texture
from ..pictures.codecs.ktx2 import ktx2_bytes
from ..pictures.images.color import Floats
from ..terrain.model.export_settings import ExportSettings
from ..terrain.model.layer import Layer
from ..terrain.snapshot import TerrainSnapshot
from .baked_light import BakedLight, baked_light
from .geometry.cave_vertices import finish_caves
from .geometry.chunks import TileMesh, tile_meshes
from .geometry.kinds import CAVE, JUNCTION, KINDS, MOUTH, ROAD, Kind
from .geometry.road_vertices import finish_road
from .layers.arrays import LayerArrays
from .layers.targets import CODECS
from .tiles.cutting import Tiling

_MAX_AUTO_COLOR_MAP = 1024


class Container(NamedTuple):
    """A container says how an engine wants its KTX2 files named and wrapped."""

    suffix: str = ".ktx2"
    wrapped: Callable[[bytes], bytes] = bytes
    # The other binary files that its loader reads get this suffix, and are wrapped in the same way.
    data_suffix: str = ".bin"


@dataclass
class Files:
    """Contents by path within the export's folder, with forward slashes."""

    container: Container
    contents: dict[str, bytes] = field(default_factory=dict)
    # Written only where missing and never checked, because the engine or the user goes on to change them.
    seeds: dict[str, bytes] = field(default_factory=dict)
    textures: dict[str, Texture] = field(default_factory=dict)
    # An engine's loader reads these files in place of the plain meshes. Each has its part in the report, and its
    # memory.
    held: dict[str, tuple[str, int]] = field(default_factory=dict)

    def add(self, name: str, content: bytes | str) -> str:
        self.contents[name] = content.encode() if isinstance(content, str) else content
        return name

    def add_data(self, stem: str, data: bytes) -> str:
        return self.add(stem + self.container.data_suffix, self.container.wrapped(data))

    def add_texture(self, stem: str, texture: Texture) -> str:
        """Add a KTX2 file and return its name."""
        name = self.add(stem + self.container.suffix, self.container.wrapped(ktx2_bytes(texture)))
        self.textures[name] = texture
        return name


@dataclass(frozen=True)
class LayerSet:
    """A layer set holds the layers that ship and their arrays, for one terrain or for several that share them."""

    layers: tuple[Layer, ...]
    arrays: dict[str, LayerArrays]
    files: Files
    # This has the manifest's entries for each target's arrays.
    entries: dict[str, dict[str, str]]
    # This tells how many layers were not in the cache.
    encoded: int
    # A shared set has the entries of the plants' models here, by their keys. Their files are among `files`.
    models: dict[str, dict[str, Any]] = field(default_factory=dict)


@dataclass(frozen=True)
class Package:
    """Its `snapshot` has the export's settings, and weights and heights of shapes that cut evenly into tiles."""

    snapshot: TerrainSnapshot
    layer_set: LayerSet
    cache: Cache | None
    files: Files
    # These go into the report.
    notes: list[str]
    # Where it is going, which may hold an earlier export.
    folder: Path | None = None

    @cached_property
    def layers(self) -> tuple[Layer, ...]:
        """They are in the arrays' order, with this terrain's ids and looks. Another terrain's layer has the id -1."""
        own = {layer.name: layer for layer in self.snapshot.spec.layers}
        return tuple(own.get(layer.name) or Layer(-1, name=layer.name) for layer in self.layer_set.layers)

    @cached_property
    def meshes(self) -> list[TileMesh] | None:
        """These are each tile's chunks, or None if the loaders are to build the ground from the heightmap."""
        meshes = tile_meshes(self.snapshot, self.cache)
        listed = [pair for tile in meshes or () for pair in zip(tile.chunks, tile.kinds, strict=True)]
        positions = {layer.id: number for number, layer in enumerate(self.layers)}
        in_caves = [chunk for chunk, kind in listed if kind in (CAVE.name, MOUTH.name)]
        if in_caves and self.snapshot.caves:
            finish_caves(in_caves, [positions[each] for each in self.snapshot.caves.ids], self._light_in_caves)
        for tile in meshes or ():
            kinds = tile.kinds + [tile.kinds[switch["chunk"]] for switch in tile.switches]
            for chunk, kind in zip(tile.chunks + tile.lods, kinds, strict=True):
                if kind in (ROAD.name, JUNCTION.name):
                    finish_road(chunk, KINDS[kind], positions)
        return meshes

    @property
    def kinds(self) -> list[Kind]:
        """The kinds of surface that its meshes have beside plain ground."""
        names = {name for tile in self.meshes or () for name in tile.kinds}
        return [kind for kind in KINDS.values() if kind.name in names]

    @cached_property
    def light(self) -> BakedLight | None:
        return baked_light(self.snapshot, self.cache)

    def _light_in_caves(self, positions: Floats, normals: Floats) -> Floats:
        if not self.light:
            return np.ones((len(positions), 2), np.float32)
        # With no baked sun, the shader lets any sun in as far as the sky gets.
        return self.light.at_vertices(positions, normals).clip(0, 1) * np.array([1, bool(self.light.sun)], np.float32)

    @property
    def channels(self) -> frozenset[str]:
        """What the terrain has beside its layers: "holes", "tint", and "vertex light" or "pixel light"."""
        names = {name for name in ("holes", "tint") if getattr(self.snapshot, name) is not None}
        if self.light:
            mesh = self.snapshot.mesh
            rows, columns = self.snapshot.heightmap.shape
            # Its vertices would be more than two heights apart.
            is_coarse = mesh is not None and 2 * len(mesh.triangles) < (rows - 1) * (columns - 1)
            names.add("pixel light" if is_coarse else "vertex light")
        return frozenset(names)

    @property
    def color_map_side(self) -> int:
        """The automatic side is the power of two nearest to the longer side of a tile's control maps."""
        if self.settings.color_map >= 0:
            return self.settings.color_map
        texels = max(self.tiling.tile_shape(self.snapshot.weights.shape))
        return min(max(1 << round(np.log2(texels)), 8), _MAX_AUTO_COLOR_MAP)

    @property
    def settings(self) -> ExportSettings:
        return self.snapshot.spec.export

    @property
    def tiling(self) -> Tiling:
        return Tiling(*self.settings.tiles)


def target_stems(stem: str, settings: ExportSettings) -> dict[str, str]:
    """Return a file's stem for each target. Targets that get the same bytes get one file, named after the first."""
    first_with_codec = {CODECS[target]: target for target in reversed(settings.targets)}
    if len(first_with_codec) == 1:
        return dict.fromkeys(settings.targets, stem)
    return {target: f"{stem}_{first_with_codec[CODECS[target]]}" for target in settings.targets}
