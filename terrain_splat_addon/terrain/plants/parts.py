"""A model's scene as plain triangles, one part for each material, in glTF's axes."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...errors import TerrainError
from ...pictures.images.source import ImageSource
from ..ground.surface import Floats
from ..ground.transforms import Y_UP, rotation_of
from .gltf import Gltf, reading_gltf
from .kinds import Model

_TRIANGLES = 4
# This is what Blender shows. glTF's default is a white metal, which nobody means by having no material.
_NO_MATERIAL = {
    "pbrMetallicRoughness": {"baseColorFactor": [0.8, 0.8, 0.8, 1], "metallicFactor": 0},
    "doubleSided": True,
}


class Part(NamedTuple):
    # Each is [vertex, number], under glTF's name for it. It always has POSITION and NORMAL, and a COLOR_0 is RGBA.
    attributes: dict[str, Floats]
    triangles: NDArray[np.int32]
    # This is a position in the document's materials, or -1 for none.
    material: int

    @property
    def positions(self) -> Floats:
        return self.attributes["POSITION"]

    def with_triangles(self, triangles: NDArray[np.int32]) -> "Part":
        """Return the part with other triangles, and only the vertices that those use."""
        used, renumbered = np.unique(triangles, return_inverse=True)
        attributes = {name: values[used] for name, values in self.attributes.items()}
        return Part(attributes, renumbered.reshape(-1, 3).astype(np.int32), self.material)


class Shape(NamedTuple):
    gltf: Gltf
    parts: list[Part]

    def material_of(self, part: Part) -> dict[str, Any]:
        return self.gltf.document["materials"][part.material] if part.material >= 0 else _NO_MATERIAL

    def is_solid(self, part: Part) -> bool:
        return bool(self.material_of(part).get("alphaMode", "OPAQUE") == "OPAQUE")

    def picture_of(self, reference: dict[str, Any]) -> ImageSource:
        """Return the picture that a material's reference to a texture leads to."""
        texture = self.gltf.document["textures"][reference["index"]]
        number = next(each["source"] for each in (texture, *texture.get("extensions", {}).values()) if "source" in each)
        image = self.gltf.document["images"][number]
        return ImageSource(Path(f"{image.get('name', number)}.png"), self.gltf.view(image["bufferView"]))

    @property
    def mesh(self) -> tuple[Floats, NDArray[np.int32]]:
        """These are the positions in Blender's axes and the triangles of all its parts."""
        whole = joined([part._replace(attributes={"POSITION": part.positions}) for part in self.parts])
        return np.asarray(whole.positions @ Y_UP, np.float32), whole.triangles

    @property
    def bounds(self) -> Floats:
        """Its least and greatest corner in Blender's axes."""
        points = np.concatenate([part.positions for part in self.parts]) @ Y_UP
        return np.stack([points.min(axis=0), points.max(axis=0)])


@lru_cache(maxsize=64)
def shape_of(model: Model) -> Shape:
    with reading_gltf(f"model {model.name!r}"):
        gltf = Gltf.of(model.glb)
        scene = gltf.document["scenes"][gltf.document.get("scene", 0)]
        groups: dict[tuple[int, tuple[str, ...]], list[Part]] = {}
        for part in _parts_under(gltf, scene.get("nodes", []), np.diag([-1.0 if model.mirrored else 1.0, 1, 1, 1])):
            groups.setdefault((part.material, tuple(part.attributes)), []).append(part)
        if not groups:
            raise TerrainError("has no faces")
        shape = Shape(gltf, [joined(parts) for parts in groups.values()])
        for part in shape.parts:
            shape.material_of(part)
        return shape


def joined(parts: list[Part]) -> Part:
    starts = np.cumsum([0, *(len(part.positions) for part in parts[:-1])])
    attributes = {name: np.concatenate([part.attributes[name] for part in parts]) for name in parts[0].attributes}
    triangles = np.concatenate([part.triangles + start for part, start in zip(parts, starts, strict=True)])
    return Part(attributes, triangles.astype(np.int32), parts[0].material)


def _parts_under(gltf: Gltf, numbers: list[int], parent: NDArray[np.float64]) -> Iterator[Part]:
    for node in (gltf.document["nodes"][number] for number in numbers):
        if "EXT_mesh_gpu_instancing" in node.get("extensions", {}):
            raise TerrainError("holds instances of its own; export it again without GPU Instances")
        matrix = parent @ _matrix_of(node)
        primitives = gltf.document["meshes"][node["mesh"]]["primitives"] if "mesh" in node else []
        for primitive in primitives if np.linalg.det(matrix) else []:
            if primitive.get("mode", _TRIANGLES) > _TRIANGLES:
                raise TerrainError("has triangle strips or fans; export it again with plain triangles")
            if primitive.get("mode", _TRIANGLES) == _TRIANGLES:
                yield _part(gltf, primitive, matrix)
        yield from _parts_under(gltf, node.get("children", []), matrix)


def _matrix_of(node: dict[str, Any]) -> NDArray[np.float64]:
    if "matrix" in node:
        return np.reshape(node["matrix"], (4, 4)).T
    matrix = np.eye(4)
    matrix[:3, :3] = rotation_of(node.get("rotation", [0, 0, 0, 1])) * node.get("scale", 1)
    matrix[:3, 3] = node.get("translation", 0)
    return matrix


def _part(gltf: Gltf, primitive: dict[str, Any], matrix: NDArray[np.float64]) -> Part:
    wanted = "POSITION", "NORMAL", "TEXCOORD_", "COLOR_0"
    found = {name: gltf.array(number) for name, number in primitive["attributes"].items() if name.startswith(wanted)}
    indices = gltf.array(primitive["indices"]) if "indices" in primitive else np.arange(len(found["POSITION"]))
    triangles = indices.reshape(-1, 3).astype(np.int32)
    if "NORMAL" not in found:
        # Such a mesh is shaded flat.
        found = {name: values[triangles.ravel()] for name, values in found.items()}
        triangles = np.arange(triangles.size, dtype=np.int32).reshape(-1, 3)
        first, second, third = found["POSITION"][triangles.T].astype(np.float64)
        found["NORMAL"] = np.cross(second - first, third - first).repeat(3, axis=0)
    found["POSITION"] = found["POSITION"] @ matrix[:3, :3].T + matrix[:3, 3]
    normals = found["NORMAL"] @ np.linalg.inv(matrix[:3, :3])
    normals[~normals.any(axis=1), 1] = 1
    found["NORMAL"] = normals / np.linalg.norm(normals, axis=1, keepdims=True)
    if "COLOR_0" in found:
        missing = 4 - found["COLOR_0"].shape[1]
        found["COLOR_0"] = np.pad(found["COLOR_0"], ((0, 0), (0, missing)), constant_values=1).clip(0, 1)
    if not all(np.isfinite(values).all() for values in found.values()):
        raise TerrainError("has a vertex with a number that is not finite")
    attributes = {name: found[name].astype(np.float32) for name in sorted(found)}
    part = Part(attributes, triangles, primitive.get("material", -1))
    return part.with_triangles(triangles[:, ::-1] if np.linalg.det(matrix) < 0 else triangles)
