"""A cave cannot take its light from a map that is seen from above, so its vertices carry it."""

import numpy as np

from ..baked_light import BakedLight
from .caves import Caves
from .chunks import Chunk, TileMesh

# The name of the UV map that holds it, which is the mesh's last.
CAVE_LIGHT = ".cave_light"


def with_cave_light(meshes: list[TileMesh], caves: Caves, light: BakedLight | None) -> list[TileMesh]:
    """Give the vertices in and around the caves their shares of sky and sun, and the others -1."""
    chunks = [chunk for tile in meshes for chunk in (*tile.chunks, *tile.lods)]
    positions, normals = (
        np.concatenate([chunk[name] for chunk in chunks])[:, [0, 2, 1]] * np.array([1, -1, 1], np.float32)
        for name in ("POSITION", "NORMAL")
    )
    shares = np.full((len(positions), 2), -1, "<f4")
    near = caves.is_near(positions)
    # All chunks are lit at once, since most of the work is the same for each.
    shares[near] = light.at_vertices(positions[near], normals[near]).clip(0, 1) if light and near.any() else 1
    if light and not light.sun:
        # The shader then lets any sun in as far as the sky gets.
        shares[near, 1] = 0
    # glTF's V runs down, and every loader turns it back.
    shares[:, 1] = 1 - shares[:, 1]
    by_chunk = iter(np.split(shares, np.cumsum([len(chunk["POSITION"]) for chunk in chunks])))

    def lit(chunk: Chunk) -> Chunk:
        last = {name: chunk[name] for name in ("COLOR_0", "indices") if name in chunk}
        first = {name: values for name, values in chunk.items() if name not in last}
        return first | {f"TEXCOORD_{len(first) - 2}": next(by_chunk)} | last

    return [tile._replace(chunks=list(map(lit, tile.chunks)), lods=list(map(lit, tile.lods))) for tile in meshes]
