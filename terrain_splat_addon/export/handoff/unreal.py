"""What Unreal's Landscape imports, and the figures to type in. docs/unreal.md describes it.

Unreal counts in centimetres, and its Y runs against Blender's. So a picture's first row is the +Y edge there too.
"""

import math
import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...errors import TerrainError
from ...pictures.images.resample import resample_texels
from ...pictures.images.write import png_bytes
from ...terrain.snapshot import TerrainSnapshot
from ...terrain.weights.channels import HOLE_LEVEL
from ...terrain.weights.grid import Shape
from ...terrain.weights.resample import resampled
from ..geometry.modelled import bare_texels
from ..package import Package
from .byte_weights import ByteWeights

FOLDER = "unreal/"
_SECTION_QUADS = 63
# Epic's recommended sides in vertices, each with the sections along a component's side.
_SIDES = {127: 1, 253: 1, 505: 1, 1009: 1, 2017: 2, 4033: 2}
# A height is (word - _MIDDLE) / _STEPS_PER_UNIT times the Z scale.
_MIDDLE, _STEPS_PER_UNIT = 32768, 128
# Unreal hides the ground where its visibility layer is above two thirds.
_HIDDEN_FROM = 170


@dataclass(frozen=True)
class Landscape:
    """This is the manifest's entry. Pairs are X and Y; the rest is as Unreal's import panel asks for it."""

    heightmap: str
    # They are listed by layer name.
    weightmaps: dict[str, str]
    # This is empty if all of the ground shows.
    visibility: str
    resolution: tuple[int, int]
    section_quads: int
    sections_per_component: int
    components: tuple[int, int]
    # This is the location of the centre.
    location: tuple[float, float, float]
    yaw: float
    scale: tuple[float, float, float]


@dataclass(frozen=True)
class _Grid:
    """A landscape has square quads in whole components, so an oblong terrain may not fill it."""

    quad_metres: float
    sections: int
    # These are the vertices that the terrain covers, from the first row and column on.
    ground: Shape
    # A landscape cannot be mirrored, so the pictures of a mirrored terrain are turned upside down.
    mirrored: bool

    @property
    def components(self) -> Shape:
        rows, columns = (math.ceil((side - 1) / (self.sections * _SECTION_QUADS)) for side in self.ground)
        return rows, columns

    @property
    def shape(self) -> Shape:
        rows, columns = (count * self.sections * _SECTION_QUADS + 1 for count in self.components)
        return rows, columns

    def filled(self, plane: NDArray) -> NDArray:
        spare = (0, self.shape[0] - self.ground[0]), (0, self.shape[1] - self.ground[1])
        return np.pad(plane[::-1] if self.mirrored else plane, spare, "edge")


def add_files(package: Package) -> Landscape:
    snapshot, files = package.snapshot, package.files
    grid = _grid(snapshot)
    words, middle, step = _heights(snapshot, grid)
    weights = ByteWeights(resampled(snapshot.weights, grid.ground))
    weightmaps = {}
    for number, layer in enumerate(layer for layer in package.layers if layer.id >= 0):
        name = f"{FOLDER}weights/{number:03}_{re.sub(r'[^a-z0-9]+', '-', layer.name.lower())[:40]}.png"
        weightmaps[layer.name] = files.add(name, png_bytes(grid.filled(weights.of_layer(layer.id))))
    hidden = _hidden(snapshot, grid)
    location, yaw = _placement(package, grid, middle)
    quad = round(grid.quad_metres * 100, 6)
    landscape = Landscape(
        heightmap=files.add(f"{FOLDER}height.png", png_bytes(words)),
        weightmaps=weightmaps,
        visibility=files.add(f"{FOLDER}visibility.png", png_bytes(hidden)) if hidden.any() else "",
        resolution=(grid.shape[1], grid.shape[0]),
        section_quads=_SECTION_QUADS,
        sections_per_component=grid.sections**2,
        components=(grid.components[1], grid.components[0]),
        location=location,
        yaw=yaw,
        scale=(quad, quad, round(step * 100 * _STEPS_PER_UNIT, 6)),
    )
    steps = files.add(f"{FOLDER}import.txt", _import_text(landscape))
    package.notes.append(f"in Unreal, import with the scale {_xyz(landscape.scale)}; {steps} has the rest")
    return landscape


def _grid(snapshot: TerrainSnapshot) -> _Grid:
    rect = snapshot.rect_in_metres
    finest = max(*snapshot.weights.shape, *snapshot.heightmap.shape)
    side = min(_SIDES, key=lambda side: abs(math.log(side / finest)))
    quad_metres = max(rect.width, rect.depth) / (side - 1)
    rows, columns = (max(1, round(length / quad_metres)) + 1 for length in (rect.depth, rect.width))
    turn = snapshot.matrix[:3, :3] / snapshot.scale
    if turn[2, 2] < 1 - 1e-6:
        raise TerrainError(
            "it is tilted, and an Unreal landscape lies level; apply its rotation and scale in Blender, "
            "then Refit with Stretch"
        )
    return _Grid(quad_metres, _SIDES[side], (rows, columns), mirrored=bool(np.linalg.det(turn) < 0))


def _heights(snapshot: TerrainSnapshot, grid: _Grid) -> tuple[NDArray[np.uint16], float, float]:
    """Return the words, the height of _MIDDLE, and the metres from one word to the next."""
    metres = resample_texels(snapshot.heightmap, grid.ground).astype(np.float64) * snapshot.scale[2]
    low, high = float(metres.min()), float(metres.max())
    # Nearly flat ground keeps a metre of range, to leave room for sculpting.
    middle = (low + high) / 2
    step = max(high - low, 1) / (2 * (_MIDDLE - 1))
    return grid.filled(np.rint((metres - middle) / step + _MIDDLE).astype(np.uint16)), middle, step


def _hidden(snapshot: TerrainSnapshot, grid: _Grid) -> NDArray[np.uint8]:
    """Holes, gaps between the modelled faces, and what lies beyond the terrain."""
    holes = bare_texels(snapshot, grid.ground).astype(np.float32)
    if snapshot.holes is not None:
        holes = np.maximum(holes, resample_texels(snapshot.holes, grid.ground))
    hidden = grid.filled(np.rint(np.interp(holes, [0, HOLE_LEVEL, 1], [0, _HIDDEN_FROM, 255])).astype(np.uint8))
    hidden[grid.ground[0] :] = hidden[:, grid.ground[1] :] = 255
    return hidden


def _placement(package: Package, grid: _Grid, middle: float) -> tuple[tuple[float, float, float], float]:
    """Return the landscape's centre and yaw in Unreal's world."""
    snapshot = package.snapshot
    rect = package.snapshot.rect_in_metres
    turn = snapshot.matrix[:3, :3] / snapshot.scale
    spare_down, spare_across = np.subtract(grid.shape, grid.ground) * grid.quad_metres
    if grid.mirrored:
        spare_down = -spare_down
    centre = (rect.x_min + rect.x_max + spare_across) / 2, (rect.y_min + rect.y_max - spare_down) / 2, middle
    world = (turn @ centre + snapshot.matrix[:3, 3]) * (100, -100, 100)
    # Adding zero keeps "-0" out of the text.
    x, y, z = (round(float(value), 3) + 0.0 for value in world)
    return (x, y, z), round(-math.degrees(math.atan2(turn[1, 0], turn[0, 0])), 6) + 0.0


def _xyz(values: tuple[float, float, float]) -> str:
    return "X {:.10g}, Y {:.10g}, Z {:.10g}".format(*values)


def _import_text(landscape: Landscape) -> str:
    sections = math.isqrt(landscape.sections_per_component)
    settings = {
        "Heightmap File": landscape.heightmap,
        "Location": _xyz(landscape.location),
        "Rotation": _xyz((0, 0, landscape.yaw)),
        "Scale": _xyz(landscape.scale),
        "Section Size": f"{landscape.section_quads}x{landscape.section_quads} Quads",
        "Sections Per Component": f"{sections}x{sections}",
        "Number of Components": "{} x {}".format(*landscape.components),
        "Overall Resolution": "{} x {}".format(*landscape.resolution),
    }
    if landscape.visibility:
        settings["Visibility layer"] = landscape.visibility
    lines = ["In Landscape mode, choose Manage > New > Import from File.", ""]
    lines += [f"{name:24}{value}" for name, value in settings.items()]
    lines += ["", "Choose a material with these weight-blended layers, and give each its file:", ""]
    lines += [f"{name:23} {file}" for name, file in landscape.weightmaps.items()]
    return "\n".join(lines) + "\n"
