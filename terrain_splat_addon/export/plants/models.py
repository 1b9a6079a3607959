"""Each model's mesh file, with its LODs, and its textures. The terrains of a level share them."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ...base.cache import Cache, Contents, remembered
from ...base.digest import digest_of
from ...pictures.images.color import to_bytes
from ...terrain.model.export_settings import ExportSettings
from ...terrain.plants.gltf import reading_gltf
from ...terrain.plants.kinds import Model
from ...terrain.plants.parts import Part, Shape, shape_of
from ..geometry.chunks import Chunk
from ..geometry.gltf import glb_bytes
from ..package import Files, target_stems
from .crown_shade import shaded
from .lods import leaves_and_rest, lods_of
from .materials import encoded, material_entry, texture_references, uvs_of, wrap_of

FOLDER = "plants/"
_ATTRIBUTES = ("POSITION", "float", 3), ("NORMAL", "float", 3), ("TEXCOORD_0", "float", 2), ("COLOR_0", "byte", 4)
# Indices have 16 bits, and the last value restarts a strip.
_MAX_VERTICES = 65535


def meshes_of(model: Model, cache: Cache | None) -> tuple[bytes, dict[str, Any]]:
    """Return the mesh file, and its "chunks", its "materials", and the chunks of its "lods" and its "solid"."""

    def make() -> Contents:
        shape = shape_of(model)
        materials = _one_part_a_material(shape)
        chunks: list[Chunk] = []
        owners: list[int] = []

        def add(parts: list[Part]) -> list[int]:
            pieces = [piece for part in parts for piece in _small_enough(part)]
            chunks.extend(_chunk(shape, piece) for piece in pieces)
            owners.extend(list(materials).index(piece.material) for piece in pieces)
            return list(range(len(chunks) - len(pieces), len(chunks)))

        with reading_gltf(f"model {model.name!r}"):
            entries = [material_entry(shape, part) for part in materials.values()]
            full, *lower = shaded(shape, lods_of(shape.parts))
            by_part = [add([part]) for part in full]
            lods = [list(range(len(chunks))), *map(add, lower)]
            solid = []
            for part, own in zip(full, by_part, strict=True):
                leaves, rest = leaves_and_rest(part)
                if leaves and rest:
                    solid += add([rest])
                elif not leaves and entries[owners[own[0]]]["alpha"] == "opaque":
                    solid += own
        data, layout = glb_bytes(chunks, "chunk")
        listed = [chunk | {"material": owner} for chunk, owner in zip(layout, owners, strict=True)]
        return {
            "mesh": bytes(data),
            "entry": json.dumps({"chunks": listed, "materials": entries, "lods": lods, "solid": solid}).encode(),
        }

    contents = remembered(cache, ("plant meshes", model.key), make)
    return contents["mesh"], json.loads(contents["entry"])


def _one_part_a_material(shape: Shape) -> dict[int, Part]:
    return {part.material: part for part in shape.parts}


def _small_enough(part: Part) -> Iterator[Part]:
    if len(part.positions) <= _MAX_VERTICES:
        yield part
        return
    for half in np.array_split(part.triangles, 2):
        yield from _small_enough(part.with_triangles(half))


def _chunk(shape: Shape, part: Part) -> Chunk:
    return {
        "POSITION": part.positions,
        "NORMAL": part.attributes["NORMAL"],
        "TEXCOORD_0": uvs_of(shape, part),
        "COLOR_0": to_bytes(part.attributes.get("COLOR_0", np.ones((len(part.positions), 4), np.float32))),
        "indices": part.triangles.astype("<u2"),
    }


def add_models(
    files: Files, models: Iterable[Model], settings: ExportSettings, cache: Cache | None
) -> dict[str, dict[str, Any]]:
    """Return each model's entry of plants.json by its key, with its "lods" as `meshes_of` gives them."""
    entries = {}
    for key, model in sorted({model.key: model for model in models}.items()):
        data, entry = meshes_of(model, cache)
        shape = shape_of(model)
        with reading_gltf(f"model {model.name!r}"):
            for material, part in zip(entry["materials"], _one_part_a_material(shape).values(), strict=True):
                material["textures"] = list(_add_textures(files, shape, part, material, settings, cache))
        attributes = [{"name": name, "type": kind, "size": size} for name, kind, size in _ATTRIBUTES]
        entries[key] = {"id": key, "file": files.add_data(FOLDER + key, data), "attributes": attributes, **entry}
    return entries


def _add_textures(
    files: Files, shape: Shape, part: Part, material: dict[str, Any], settings: ExportSettings, cache: Cache | None
) -> Iterator[dict[str, str]]:
    for name, reference in texture_references(shape.material_of(part)).items():
        picture = shape.picture_of(reference)
        # Models that use a picture in the same way share its file.
        stem = f"{FOLDER}{digest_of([picture.data, material['alpha'], material['cutoff'], material['color'][3]])[:12]}"
        for target, own_stem in target_stems(f"{stem}_{name}", settings).items():
            file = own_stem + files.container.suffix
            if file not in files.contents:
                files.add_texture(own_stem, encoded(picture, name, material, target, settings, cache))
            yield {"name": name, "target": target, "file": file, "wrap": wrap_of(shape, part, reference)}
