"""A texture that the shader reads."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from ...pictures.codecs.formats import Texture
from ...terrain.model.spec import TerrainSpec
from ..package import Package


@dataclass(frozen=True, kw_only=True)
class Sampler:
    # This is its key in the manifest. The shader calls it ts_ and this, and reads it by TS_READ_ and this.
    name: str
    # This tells which entry of the manifest names its file.
    place: Literal["control", "tile", "target", "stages"]
    # "index" and "weights" never mix two levels.
    filter: str = "linear"
    wrap: str = "clamp"
    srgb: bool = False
    array: bool = False
    # These tell whether the full shader reads it, which costs a fetch, and whether the far shader does.
    near: bool = True
    far: bool = False
    # This tells whether the vertex shader reads it, which costs a pixel nothing.
    vertex: bool = False

    @property
    def uniform(self) -> str:
        return f"ts_{self.name}"

    @property
    def macro(self) -> str:
        """What reads it at a coordinate. Each engine's bindings file has those that take more."""
        if self.array or self.place == "control":
            return ""
        return f"TS_READ_{self.name.upper().replace('STAGE', 'STAGE_')}"


@dataclass(frozen=True, kw_only=True)
class Map(Sampler):
    """A map is a texture over the terrain that only some terrains have."""

    # This decides from the settings and `Package.channels` whether the terrain has the map.
    wanted: Callable[[TerrainSpec, frozenset[str]], bool]
    # This makes a target's textures: one, or one for each tile.
    make: Callable[[Package, str], list[Texture]]
    # This tells whether each target has a file of its own.
    compressed: bool = True
