"""Write meshes as a model with Blender's own glTF exporter, in a scene of their own."""

import contextlib
import io
import logging
from collections.abc import Iterator, Sequence
from typing import Any

import bmesh
import bpy
import numpy as np
from mathutils import Matrix

from ...base.digest import digest_of
from ...base.worker.scratch import scratch_folder
from ...errors import TerrainError
from ...terrain.plants.gltf import Gltf
from ..compat import has_nodes
from ..data.arrays import array_of
from ..export.scene_digest import mesh_digest
from ..ground.mesh import standing_in
from .bake_layout import Temporary
from .baking import bake_material, needs_baking
from .material_nodes import check_material, surface_of, unlink_unexportable
from .shown import Shown

_NAME = "terrain_splat_model"
_KEPT_BYTES = 256 << 20
# Models are kept by the digest of what they were written from. Baking and writing take far longer than the digest.
_written: dict[str, bytes] = {}


def glb_of(pieces: Sequence[tuple[Shown, np.ndarray]]) -> bytes:
    """Each piece comes with its 4 x 4 matrix within the model."""
    for piece, _ in pieces:
        for material in filter(None, _used_materials(piece).values()):
            check_material(material)
    key = digest_of(part for piece, matrix in pieces for part in (mesh_digest(piece.mesh, piece.materials), matrix))
    if key not in _written:
        if sum(map(len, _written.values())) > _KEPT_BYTES:
            _written.clear()
        _written[key] = _write(pieces)
    return _written[key]


def _used_materials(piece: Shown) -> dict[int, bpy.types.Material | None]:
    slots = np.unique(array_of(piece.mesh.polygons, "material_index", np.int32)).tolist()
    materials = piece.materials or [None]
    return {slot: materials[min(slot, len(materials) - 1)] for slot in slots}


@contextlib.contextmanager
def _own_scene() -> Iterator[Temporary]:
    """Leave the file as it was, whatever happens."""
    made = []

    def temporary(datablock: Any) -> Any:
        made.append(datablock)
        return datablock

    window = bpy.context.window
    shown = window and window.scene
    scene = temporary(bpy.data.scenes.new(_NAME))
    with standing_in([]):
        try:
            with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
                yield temporary
        finally:
            if window and window.scene != shown:
                window.scene = shown
            bpy.data.batch_remove(made)


def _write(pieces: Sequence[tuple[Shown, np.ndarray]]) -> bytes:
    names = {}
    with _own_scene() as temporary, scratch_folder() as folder:
        # Copy first, since baking may evaluate the meshes again.
        parts = [
            (temporary(_faces_of(piece.mesh, slot)), material, matrix)
            for piece, matrix in pieces
            for slot, material in _used_materials(piece).items()
        ]
        for number, (mesh, material, matrix) in enumerate(parts):
            obj = temporary(bpy.data.objects.new(f"{_NAME}_{number:03}", mesh))
            bpy.context.scene.collection.objects.link(obj)
            if material:
                _give_material(obj, material, temporary)
                names[mesh.materials[0].name] = material.name
            obj.matrix_basis = Matrix(matrix.tolist())
        _export(str(folder / "model.glb"))
        gltf = Gltf.of((folder / "model.glb").read_bytes())
    # The names of temporary data depend on what else the file holds.
    for item in *gltf.document["nodes"], *gltf.document["meshes"]:
        del item["name"]
    for item in gltf.document.get("materials", []):
        item["name"] = names[item["name"]]
    return gltf.glb()


def _faces_of(source: bpy.types.Mesh, slot: int) -> bpy.types.Mesh:
    """Copy the faces of one material. The exporter loses vertex colours on a mesh that has several."""
    mesh = source.copy()
    if (array_of(mesh.polygons, "material_index", np.int32) != slot).any():
        normals = array_of(mesh.corner_normals, "vector", np.float32, 3)
        mesh.attributes.new(_NAME, "FLOAT_VECTOR", "CORNER").data.foreach_set("vector", normals.ravel())
        faces = bmesh.new()
        faces.from_mesh(mesh)
        bmesh.ops.delete(faces, geom=[face for face in faces.faces if face.material_index != slot], context="FACES")
        faces.to_mesh(mesh)
        faces.free()
        mesh.normals_split_custom_set(array_of(mesh.attributes[_NAME].data, "vector", np.float32, 3).tolist())
    mesh.materials.clear()
    return mesh


def _give_material(obj: bpy.types.Object, material: bpy.types.Material, temporary: Temporary) -> None:
    copy = temporary(material.copy())
    obj.data.materials.append(copy)
    if surface := has_nodes(copy) and surface_of(copy):
        if needs_baking(copy, obj.data):
            obj.data.materials[0] = material
            bake_material(obj, temporary)
        else:
            unlink_unexportable(surface)


def _export(path: str) -> None:
    if "gltf" not in dir(bpy.ops.export_scene):
        raise TerrainError("needs Blender's glTF exporter; enable the add-on 'glTF 2.0 format'")
    # It logs each step to the console, which belongs to our own report.
    logging.disable(logging.WARNING)
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            bpy.ops.export_scene.gltf(
                filepath=path,
                export_format="GLB",
                use_active_scene=True,
                export_animations=False,
                export_morph=False,
                export_skins=False,
                export_all_vertex_colors=False,
                export_active_vertex_color_when_no_material=False,
            )
    except RuntimeError as error:
        raise TerrainError(f"Blender's glTF exporter failed on it: {str(error).strip().splitlines()[-1]}") from None
    finally:
        logging.disable(logging.NOTSET)
