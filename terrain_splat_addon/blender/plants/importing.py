"""Give a terrain the plants of its recipe."""

import dataclasses
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import bpy

from ...errors import TerrainError
from ...terrain.plants.gltf import read_model
from ...terrain.recipe.plants import RecipeScatter
from ..data.contents import layers_of
from .instance_nodes import models_of
from .scatter import Source, add_scatter, mixed


@contextmanager
def imported_plants(scatters: Sequence[RecipeScatter]) -> Iterator[list[Source]]:
    """Yield what each table scatters. None of it is in a scene, and after an error none of it stays."""
    files = {path: read_model(path).glb for scatter in scatters for path in scatter.models}
    before = _data()
    try:
        roots = {path: _imported(path, glb) for path, glb in files.items()}
        yield [mixed([roots[path] for path in scatter.models]) for scatter in scatters]
    except TerrainError:
        bpy.data.batch_remove(_data() - before)
        raise


def add_scatters(terrain: bpy.types.Object, scatters: Sequence[RecipeScatter], sources: Sequence[Source]) -> None:
    layers = {layer.id: layer for layer in layers_of(terrain)}
    for scatter, source in zip(scatters, sources, strict=True):
        values = dataclasses.asdict(scatter.kind) | dataclasses.asdict(scatter.shipping)
        add_scatter(terrain, layers[scatter.layer], source, values)


def _data() -> set[bpy.types.ID]:
    return {*bpy.data.objects, *bpy.data.collections, *bpy.data.meshes, *bpy.data.materials, *bpy.data.images}


def _imported(path: Path, glb: bytes) -> bpy.types.Object:
    """Return an empty at the file's origin, which is the parent of its whole scene."""
    root = bpy.data.objects.new(path.stem, None)
    before = set(bpy.data.objects)
    with tempfile.TemporaryDirectory() as folder:
        whole = Path(folder) / "model.glb"
        whole.write_bytes(glb)
        try:
            bpy.ops.import_scene.gltf(filepath=str(whole))
        except RuntimeError as error:
            raise TerrainError(f"{path}: Blender cannot import it: {str(error).strip().splitlines()[-1]}") from None
    for obj in set(bpy.data.objects) - before:
        obj.parent = obj.parent or root
        for collection in obj.users_collection:
            collection.objects.unlink(obj)
    models_of(root)
    return root
