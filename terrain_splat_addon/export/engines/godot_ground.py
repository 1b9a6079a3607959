"""A Godot export's meshes and colliders, as resources that spare the loader GDScript's slow loops."""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base.cache import Contents, remembered
from ...pictures.codecs.godot_resource import resource_bytes
from ...terrain.model.spec import Rect
from ..geometry import colliders
from ..geometry.chunks import Chunk
from ..geometry.grid import grid_indices, shipped_heights
from ..package import Package
from ..tiles.cutting import Tile
from ..tiles.distant import FOLDER, distant_chunks

# Positions in Mesh.ArrayType.
_VERTEX, _NORMAL, _COLOR, _CUSTOM0, _INDEX, _ARRAY_MAX = 0, 1, 3, 6, 12, 13
# This must match terrain_geometry.gd.
_CHUNK_CELLS = 128
# Bytes that Godot's own physics holds for a block's shape and for a triangle, as measured in 4.6.
_BLOCK_BYTES = 2800
_TRIANGLE_BYTES = 180


def add_ground(package: Package, plan: dict[str, Any]) -> None:
    """Add the files, and name them in the plan's tiles."""
    shipped = shipped_heights(package.snapshot) * np.float32(package.snapshot.scale[2])
    # One more texel all round gives neighbouring tiles the same normals along their border.
    padded = np.pad(shipped, 1, "reflect", reflect_type="odd")
    for number, (tile, planned) in enumerate(zip(package.tiling.tiles(), plan["tiles"], strict=True)):
        window = tile.window(shipped.shape)
        rect = tile.rect(package.snapshot.rect_in_metres)
        heights = shipped[window.slices]
        chunks: list[Chunk] | None = None
        if package.meshes is None:
            around = padded[window.top : window.bottom + 2, window.left : window.right + 2]
            in_cells = around / (rect.width / (heights.shape[1] - 1))
            planned["heights"]["file"] = _add(package, f"{tile.folder}height", resource_bytes(in_cells.ravel()))
            package.files.held[planned["heights"]["file"]] = "meshes", 28 * heights.size
            if not colliders.has_square_cells(rect, window.shape):
                chunks = _chunks_of_heights(heights, rect)
        else:
            mesh = package.meshes[number]
            chunks = mesh.chunks
            if chunks:
                planned["mesh"] = _add_meshes(package, f"{tile.folder}mesh", chunks, "meshes")
            if mesh.lods:
                planned["lod_mesh"] = _add_meshes(package, f"{tile.folder}mesh_lods", mesh.lods, "meshes")
        planned["colliders"] = _add_colliders(package, tile, heights, chunks)


def add_distant_ground(package: Package, plan: dict[str, Any]) -> None:
    for tile, planned, chunk in zip(package.tiling.tiles(), plan["tiles"], distant_chunks(package), strict=True):
        planned["mesh"] = _add_meshes(package, f"{FOLDER}{tile.folder}mesh", [chunk], "distant")


def _add(package: Package, stem: str, data: bytes) -> str:
    return package.files.add(f"{stem}.res", data)


def _add_meshes(package: Package, stem: str, chunks: list[Chunk], part: str) -> str:
    name = _add(package, stem, resource_bytes(list(map(_surface, chunks))))
    # Godot holds a normal and a tangent in eight bytes, and UV maps in pairs.
    vertex_bytes = [20 + 4 * ("COLOR_0" in each) + 16 * -(-len(_uv_maps(each)) // 2) for each in chunks]
    sizes = [
        size * len(each["POSITION"]) + each["indices"].nbytes for size, each in zip(vertex_bytes, chunks, strict=True)
    ]
    package.files.held[name] = part, sum(sizes)
    return name


def _uv_maps(chunk: Chunk) -> list[NDArray]:
    return [values for name, values in chunk.items() if name.startswith("TEXCOORD")]


def _surface(chunk: Chunk) -> list[Any]:
    """Return the arrays of `ArrayMesh.add_surface_from_arrays`, as `unpacked` in terrain_geometry.gd takes them."""
    arrays: list[Any] = [None] * _ARRAY_MAX
    arrays[_VERTEX] = chunk["POSITION"]
    # The longest part of a normal gets the whole range of its byte.
    normals = chunk["NORMAL"] / np.abs(chunk["NORMAL"]).max(axis=1, keepdims=True)
    arrays[_NORMAL] = np.rint(127 + 127 * normals).astype(np.uint8).tobytes()
    if "COLOR_0" in chunk:
        arrays[_COLOR] = chunk["COLOR_0"] / np.float32(255)
    maps = [values * (1, -1) + (0, 1) for values in _uv_maps(chunk)]
    for number in range(0, len(maps), 2):
        arrays[_CUSTOM0 + number // 2] = np.hstack([maps[number], maps[min(number + 1, len(maps) - 1)]]).ravel()
    # Godot's fronts run clockwise.
    arrays[_INDEX] = np.diff(chunk["indices"][:, ::-1].astype(np.int32).ravel(), prepend=0)
    return arrays


def _chunks_of_heights(heights: NDArray[np.float32], rect: Rect) -> list[Chunk]:
    """Return the triangles that the loader makes of a heightmap, in its order."""
    rows, columns = heights.shape
    x, z = np.meshgrid(np.linspace(rect.x_min, rect.x_max, columns), np.linspace(-rect.y_max, -rect.y_min, rows))
    positions = np.stack([x, heights, z], -1).astype(np.float32)
    chunks = []
    for top in range(0, rows - 1, _CHUNK_CELLS):
        for left in range(0, columns - 1, _CHUNK_CELLS):
            part = positions[top : top + _CHUNK_CELLS + 1, left : left + _CHUNK_CELLS + 1]
            chunks.append({"POSITION": part.reshape(-1, 3), "indices": grid_indices(*part.shape[:2])})
    return chunks


def _add_colliders(
    package: Package, tile: Tile, heights: NDArray[np.float32], chunks: list[Chunk] | None
) -> dict[str, Any]:
    rect = tile.rect(package.snapshot.rect_in_metres)
    resident = colliders.RESIDENT_TRIANGLES // (package.tiling.columns * package.tiling.rows)
    shapes = None if chunks is None else [(chunk["POSITION"], chunk["indices"]) for chunk in chunks]
    inputs = ["colliders", rect, heights, shapes, resident]
    made = remembered(package.cache, inputs, lambda: _colliders(rect, heights, chunks, resident))
    grid = json.loads(made["grid"])
    name = _add(package, f"{tile.folder}colliders", made["file"])
    package.files.held[name] = "colliders", grid.pop("memory")
    return {"file": name, "height_step": colliders.HEIGHT_STEP, **grid}


def _colliders(rect: Rect, heights: NDArray[np.float32], chunks: list[Chunk] | None, resident: int) -> Contents:
    numbers = np.zeros(0, np.int32)
    if chunks is None:
        found = colliders.colliders_of_heights(heights, rect)
    else:
        parts = [chunk["POSITION"][chunk["indices"]] for chunk in chunks]
        corners = np.concatenate([np.zeros((0, 3, 3)), *parts])[..., [0, 2, 1]] * [1, -1, 1]
        shape = heights.shape[0], heights.shape[1]
        found = colliders.colliders_of_mesh(corners.astype(np.float32) + np.float32(0), rect, shape, resident)
        numbers = np.concatenate([numbers, *((at << 16) + np.arange(len(part)) for at, part in enumerate(parts))])
    stored = []
    memory = sum(chunk["POSITION"].nbytes for chunk in chunks or ())
    for block in found.blocks:
        steps = np.diff(np.diff(block.heights, axis=0, prepend=0), axis=1, prepend=0)
        facts = np.array([*block.heights.shape[::-1], block.divisions])
        stored.append([facts, steps.ravel(), np.diff(numbers[block.triangles], prepend=0)])
        triangle_bytes = 12 if block.heights.size else 12 + _TRIANGLE_BYTES
        memory += _BLOCK_BYTES + 4 * block.heights.size + triangle_bytes * len(block.triangles)
    grid = {"cell_size": found.cell_size, "cells": found.cells, "columns": found.columns, "memory": memory}
    return {"grid": json.dumps(grid).encode(), "file": resource_bytes(stored)}
