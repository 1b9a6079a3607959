"""Each tile's files, and its entry in the manifest."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

from ...pictures.codecs.formats import uncompressed_texture
from ...terrain.model.spec import Rect
from ..control.solution import TEXELS_TO_FIRST_MIP, Solution, index_bits, pack_indices, pack_weights
from ..formats.records import Bounds, ControlEntry, GridEntry, TileEntry
from ..package import Package
from .cutting import Tile
from .game_maps import add_density_maps, add_heightmaps, add_id_maps
from .mesh_files import add_meshes


def add_tiles(
    package: Package, solution: Solution, keys: list[int], extras: Mapping[str, Sequence[Any]]
) -> list[TileEntry]:
    """`keys` are what the solution calls each index. `extras` are more keys, each with a value for every tile."""
    tiles = list(package.tiling.tiles())
    entries = []
    controls = [_add_control(package, tile, solution, keys) for tile in tiles]
    heightmaps = add_heightmaps(package)
    optional = dict(extras)
    if package.meshes is not None:
        optional["mesh"] = add_meshes(package, package.meshes)
    if package.settings.density_maps:
        optional["density_maps"] = add_density_maps(package)
    if package.settings.id_map:
        optional["id_map"] = add_id_maps(package)
    for number, (tile, control, heightmap) in enumerate(zip(tiles, controls, heightmaps, strict=True)):
        rect = tile.rect(package.snapshot.rect_in_metres)
        width = control["width"]
        height = control["height"]
        first_mip = max(rect.width / (width - 1), rect.depth / (height - 1)) * TEXELS_TO_FIRST_MIP
        entry = TileEntry(
            column=tile.column,
            row=tile.row,
            bounds=bounds_of(rect, heightmap),
            control=control,
            heightmap=heightmap,
            uniforms={
                "ts_tile_rect": rect_uniform(rect),
                "ts_control": [width, height, control["levels"] - 1, first_mip],
            },
        )
        entries.append(cast(TileEntry, entry | {key: values[number] for key, values in optional.items()}))
    return entries


def bounds_of(rect: Rect, heightmap: GridEntry) -> Bounds:
    low, high = heightmap["range"]
    return Bounds(min=[rect.x_min, rect.y_min, low], max=[rect.x_max, rect.y_max, high])


def rect_uniform(rect: Rect) -> list[float]:
    return [rect.x_min, rect.y_max, 1 / rect.width, 1 / rect.depth]


def _add_control(package: Package, tile: Tile, solution: Solution, keys: list[int]) -> ControlEntry:
    mips = [(mip, tile.window(mip.weights.shape)) for mip in solution.mips]
    indices = uncompressed_texture([pack_indices(mip, window, keys) for mip, window in mips])
    weights = uncompressed_texture([pack_weights(mip, window) for mip, window in mips])
    return ControlEntry(
        slots=solution.mips[0].slots,
        index_bits=index_bits(len(keys)),
        width=indices.width,
        height=indices.height,
        levels=len(mips),
        index_map=package.files.add_texture(f"{tile.folder}index", indices),
        weight_map=package.files.add_texture(f"{tile.folder}weights", weights),
    )
