"""Each tile's mesh files, and their entry in the manifest."""

from typing import Any

from ..formats.records import AttributeEntry, LodsEntry, MeshEntry
from ..geometry.caves import caves_of
from ..geometry.chunks import Chunk, TileMesh
from ..geometry.gltf import glb_bytes
from ..geometry.modelled import has_gaps
from ..package import Package
from .cutting import Tile


def add_meshes(package: Package, meshes: list[TileMesh]) -> list[MeshEntry]:
    snapshot = package.snapshot
    has_caves = bool(snapshot.caves or caves_of(snapshot))
    has_holes = snapshot.holes is not None or bool(snapshot.mesh and has_gaps(snapshot, snapshot.mesh))
    # Normals take a third of a file, so they are left out where the heightmap or the normal map has them.
    with_normals = bool(snapshot.mesh and not package.settings.triangles)
    entries = [_add_mesh(package, *each, with_normals) for each in zip(package.tiling.tiles(), meshes, strict=True)]
    for entry in entries:
        if has_holes:
            entry["holes"] = True
        if has_caves:
            entry["caves"] = True
    if package.settings.triangles:
        package.notes.append(f"the mesh has {sum(entry['triangles'] for entry in entries)} triangles, and a normal map")
    return entries


def _add_mesh(package: Package, tile: Tile, mesh: TileMesh, with_normals: bool) -> MeshEntry:
    def write(chunks: list[Chunk], kinds: list[str], name: str) -> tuple[bytes, list[dict[str, Any]]]:
        stored = [
            chunk if with_normals or kind else _without_normals(chunk)
            for chunk, kind in zip(chunks, kinds, strict=True)
        ]
        data, layout = glb_bytes(stored, f"{name}_{tile.column}_{tile.row}")
        return data, [
            place | {"kind": kind, "attributes": _attributes(chunk)} if kind else place
            for place, chunk, kind in zip(layout, stored, kinds, strict=True)
        ]

    if not mesh.chunks:
        return MeshEntry(file="", triangles=0, attributes=[], chunks=[])
    data, layout = write(mesh.chunks, mesh.kinds, "chunk")
    entry = MeshEntry(
        file=package.files.add(f"{tile.folder}mesh.glb", data),
        triangles=sum(chunk["triangles"] for chunk in layout),
        # Plain ground comes first.
        attributes=_attributes(mesh.chunks[0] if with_normals else _without_normals(mesh.chunks[0])),
        chunks=layout,
    )
    if mesh.lods:
        # They get a file of their own, since a plain glTF reader would draw them all at once.
        data, layout = write(mesh.lods, [mesh.kinds[switch["chunk"]] for switch in mesh.switches], "lod")
        name = package.files.add(f"{tile.folder}mesh_lods.glb", data)
        entry["lods"] = LodsEntry(file=name, chunks=[a | b for a, b in zip(layout, mesh.switches, strict=True)])
    return entry


def _without_normals(chunk: Chunk) -> Chunk:
    return {key: values for key, values in chunk.items() if key != "NORMAL"}


def _attributes(chunk: Chunk) -> list[AttributeEntry]:
    return [
        AttributeEntry(name=key, type="byte" if values.itemsize == 1 else "float", size=values.shape[1])
        for key, values in chunk.items()
        if key != "indices"
    ]
