"""Each tile's mesh files, their entry in the manifest, and what the report says of them."""

from collections.abc import Iterator

from ..formats.records import LodsEntry, MeshEntry
from ..geometry.caves import caves_of
from ..geometry.chunks import Meshes, TileMesh
from ..geometry.gltf import glb_bytes
from ..geometry.grid import grid_shape, shipped_shape
from ..package import Package
from .cutting import Tile


def add_meshes(package: Package, meshes: Meshes) -> list[MeshEntry]:
    entries = [_add_mesh(package, *each) for each in zip(package.tiling.tiles(), meshes.tiles, strict=True)]
    package.notes.extend(_notes(package, meshes, sum(entry["triangles"] for entry in entries)))
    return entries


def _add_mesh(package: Package, tile: Tile, mesh: TileMesh) -> MeshEntry:
    entry = MeshEntry(file="", triangles=0, chunks=[])
    if mesh.chunks:
        data, layout = glb_bytes(mesh.chunks, f"chunk_{tile.column}_{tile.row}")
        name = package.files.add(f"{tile.folder}mesh.glb", data)
        entry = MeshEntry(file=name, triangles=sum(chunk["triangles"] for chunk in layout), chunks=layout)
    if mesh.lods:
        # A file of their own, since a plain glTF reader would draw them all at once.
        data, layout = glb_bytes(mesh.lods, f"lod_{tile.column}_{tile.row}")
        name = package.files.add(f"{tile.folder}mesh_lods.glb", data)
        entry["lods"] = LodsEntry(file=name, chunks=[a | b for a, b in zip(layout, mesh.switches, strict=True)])
    if package.snapshot.holes is not None:
        entry["holes"] = True
    if caves_of(package.snapshot):
        entry["caves"] = True
    return entry


def _notes(package: Package, meshes: Meshes, triangles: int) -> Iterator[str]:
    snapshot, settings = package.snapshot, package.settings
    if settings.triangles:
        note = f"the mesh has {triangles} triangles, and a normal map"
        if snapshot.mesh and not caves_of(snapshot):
            note += "; it is made from above, so it has no UV seams, and gaps between the modelled faces are filled"
        yield note
    elif not snapshot.mesh and (shape := grid_shape(snapshot)) != shipped_shape(snapshot):
        yield f"the mesh is made of {shape[1]} x {shape[0]} of the heights; set triangles to keep the finest relief"
    if meshes.lost_caves:
        places = ", ".join(meshes.lost_caves)
        yield f"the triangle budget could not keep the overhangs or caves at X, Y = {places}; raise triangles"
    if settings.mesh_lods and not any(tile.lods for tile in meshes.tiles):
        yield "there are no mesh LODs: the chunks are little more than their rims and seams, which have to stay"
