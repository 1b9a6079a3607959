"""Each tile's mesh in chunks, with the axes and attributes of glTF, which are also Godot's."""

import json
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...base.cache import Cache, Contents, remembered
from ...base.limits import MAX_TRIANGLES
from ...pictures.images.color import to_bytes
from ...terrain.model.stage import uv_map_names
from ...terrain.snapshot import TerrainSnapshot
from .budget import needs_mesh, tile_pieces
from .cache_order import in_cache_order
from .cave_vertices import split_caves
from .caves import caves_of
from .grid import grid_triangles, shipped_shape
from .kinds import Kind, Part, Splitter
from .lods import chunk_lods
from .modelled import stage_attributes
from .piece import NORMAL, POSITION, Piece
from .road_cutting import pictures_on, road_cuts
from .road_vertices import split_roads

# A chunk's attributes go by glTF's names, as [vertex, number] in 32-bit floats or normalised bytes. Its "indices" are
# [triangle, 3] in 16 bits.
Chunk = dict[str, NDArray]


class TileMesh(NamedTuple):
    chunks: list[Chunk]
    # The lower-detail meshes, and for each the "chunk" that it stands in for and from what "distance".
    lods: list[Chunk]
    switches: list[dict[str, Any]]
    # The name of each chunk's kind of surface, which is empty for plain ground.
    kinds: list[str]


def tile_meshes(snapshot: TerrainSnapshot, cache: Cache | None) -> list[TileMesh] | None:
    """Return None if the loaders are to build the ground from the heightmap, which they can do only without LODs."""
    needed = needs_mesh(snapshot)
    if not needed and not (snapshot.spec.export.mesh_lods and grid_triangles(snapshot) <= MAX_TRIANGLES):
        return None
    contents = remembered(cache, _inputs(snapshot), lambda: _packed(snapshot))
    listed = json.loads(contents.pop("tiles"))
    arrays: dict[str, Chunk] = {}
    for key, data in contents.items():
        owner, name, kind, columns = key.split()
        arrays.setdefault(owner, {})[name] = np.frombuffer(data, kind).reshape(-1, int(columns))
    tiles = [
        TileMesh([arrays[key] for key in chunks], [arrays[key] for key in lods], switches, kinds)
        for chunks, lods, switches, kinds in listed
    ]
    return tiles if needed or any(tile.lods for tile in tiles) else None


def _inputs(snapshot: TerrainSnapshot) -> list[object]:
    settings = snapshot.spec.export
    mesh = snapshot.mesh
    stages = snapshot.spec.active_stages
    inputs: list[object] = ["mesh", settings.triangles, settings.tiles, settings.mesh_lods]
    inputs += [snapshot.spec.rect, snapshot.scale, snapshot.holes, snapshot.edges]
    inputs += [len(uv_map_names(stages)), any(stage.reads_vertex_color for stage in stages)]
    inputs += [snapshot.heightmap, shipped_shape(snapshot)]
    if mesh:
        inputs += [mesh.positions, mesh.normals, mesh.triangles, mesh.corner_normals, stage_attributes(snapshot, mesh)]
    if caves := snapshot.caves:
        inputs += [caves.sites.cell, caves.sites.points, caves.sites.shares, caves.by_point()]
    return inputs + [part for road in pictures_on(snapshot) for part in (*road.inputs, snapshot.is_mirrored)]


def _packed(snapshot: TerrainSnapshot) -> Contents:
    contents: Contents = {}
    uv_maps = len(uv_map_names(snapshot.spec.active_stages))

    def add(piece: Piece, kind: Kind | None) -> str:
        owner = str(len(contents))
        for name, values in _attributes(in_cache_order(piece), uv_maps, kind).items():
            contents[f"{owner} {name} {values.dtype.str} {values.shape[1]}"] = values.tobytes()
        return owner

    splitters = _splitters(snapshot)
    chunks_by_tile = [_chunks(piece, splitters) for piece in tile_pieces(snapshot)]
    rect = snapshot.edges.level_around(snapshot.rect_in_metres) if snapshot.edges else snapshot.rect_in_metres
    every_chunk = [chunk for chunks in chunks_by_tile for chunk in chunks]
    lods_by_kind = {}
    for kind in dict.fromkeys(chunk.kind for chunk in every_chunk):
        count = snapshot.spec.export.mesh_lods if kind is None or kind.far else 0
        pieces = [chunk.piece for chunk in every_chunk if chunk.kind == kind]
        lods_by_kind[kind] = iter(chunk_lods(pieces, count, rect, caves_of(snapshot)))
    tiles = []
    for chunks in chunks_by_tile:
        lods = [(number, lod) for number, chunk in enumerate(chunks) for lod in next(lods_by_kind[chunk.kind])]
        switches = [{"chunk": number, "distance": lod.distance} for number, lod in lods]
        kinds = [chunk.kind.name if chunk.kind else "" for chunk in chunks]
        stored = [add(*chunk) for chunk in chunks]
        tiles.append((stored, [add(lod.piece, chunks[number].kind) for number, lod in lods], switches, kinds))
    return contents | {"tiles": json.dumps(tiles).encode()}


def _splitters(snapshot: TerrainSnapshot) -> list[Splitter]:
    """Each gets the plain ground that those before it have left. What they read belongs in `_inputs`."""
    splitters: list[Splitter] = []
    if caves := snapshot.caves:
        splitters.append(lambda ground, _: split_caves(caves, ground))
    if cuts := road_cuts(snapshot):
        splitters.append(partial(split_roads, cuts))
    return splitters


def _chunks(ground: Piece, splitters: list[Splitter]) -> list[Part]:
    others: list[Part] = []
    for split in splitters:
        (ground, _), *taken = split(ground, others) if len(ground.triangles) else [Part(ground)]
        others += taken
    return [Part(chunk, kind) for piece, kind in (Part(ground), *others) for chunk in piece.chunks()]


def _attributes(chunk: Piece, uv_maps: int, kind: Kind | None) -> Chunk:
    normals = chunk.vertices[:, NORMAL].astype(np.float64)
    own_maps = kind.uv_maps if kind else 0
    ends = NORMAL.stop, NORMAL.stop + 2 * uv_maps, chunk.vertices.shape[1] - 2 * own_maps
    _, stage_maps, colors, own = np.split(chunk.vertices, ends, axis=1)
    carried = np.hstack([stage_maps, own])
    normals[~normals.any(axis=1), 2] = 1
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    attributes = {"POSITION": _y_up(chunk.vertices[:, POSITION]), "NORMAL": _y_up(normals)}
    for number in range(uv_maps + own_maps):
        attributes[f"TEXCOORD_{number}"] = carried[:, 2 * number : 2 * number + 2] * [1, -1] + [0, 1]
    stored: Chunk = {name: values.astype("<f4") for name, values in attributes.items()}
    if colors.size:
        stored["COLOR_0"] = to_bytes(colors.clip(0, 1))
    return stored | {"indices": chunk.triangles.astype("<u2")}


def _y_up(vectors: NDArray) -> NDArray:
    return np.stack([vectors[:, 0], vectors[:, 2], -vectors[:, 1]], 1)
