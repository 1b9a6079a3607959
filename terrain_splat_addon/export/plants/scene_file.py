"""Models and their instances as one glTF file, with the materials as their own files had them."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ...terrain.ground.surface import Floats
from ...terrain.ground.transforms import is_sheared, quaternions_of, sizes_of, with_y_up
from ...terrain.plants.gltf import Gltf
from ...terrain.plants.kinds import Kind, Model
from ...terrain.plants.parts import Shape, shape_of

_INSTANCING = "EXT_mesh_gpu_instancing"
_VERTICES, _INDICES = 34962, 34963
_SIGNATURES = {b"\x89PNG": "image/png", b"\xff\xd8": "image/jpeg", b"RIFF": "image/webp"}


def instances_glb(placed: Iterable[tuple[Kind, Floats]]) -> bytes:
    """The matrices are in terrain space, with Z up."""
    scene = _Scene()
    for kind, upright in placed:
        node = {"name": kind.model.name, "mesh": scene.mesh(kind.model)}
        matrices = with_y_up(upright)
        if kind.is_prop:
            sheared = is_sheared(matrices)
            for matrix in matrices[sheared]:
                scene.add_sheared(node, matrix)
            matrices = matrices[~sheared]
        if kind.is_prop and len(matrices) == 1:
            scene.add_root(node | {name.lower(): values[0].tolist() for name, values in _poses(matrices).items()})
        elif len(matrices):
            attributes = {name: scene.gltf.add_array(values) for name, values in _poses(matrices).items()}
            scene.add_root(node | {"extensions": {_INSTANCING: {"attributes": attributes}}})
            scene.extensions.add(_INSTANCING)
    return scene.glb()


def model_glb(model: Model) -> bytes:
    """Return the model alone, as one mesh."""
    scene = _Scene()
    scene.add_root({"name": model.name, "mesh": scene.mesh(model)})
    return scene.glb()


def _poses(matrices: Floats) -> dict[str, Floats]:
    poses = {"TRANSLATION": matrices[:, :, 3], "ROTATION": quaternions_of(matrices), "SCALE": sizes_of(matrices)}
    return {name: values.astype("<f4") for name, values in poses.items()}


class _Scene:
    def __init__(self) -> None:
        self.gltf = Gltf()
        self.extensions: set[str] = set()
        self._roots: list[int] = []
        self._meshes: dict[str, int] = {}
        self._images: dict[bytes, int] = {}

    def add_root(self, node: dict[str, Any]) -> None:
        self._roots.append(self.gltf.add("nodes", node))

    def add_sheared(self, node: dict[str, Any], matrix: Floats) -> None:
        """A node cannot shear, but a turned node within a stretched one does."""
        left, sizes, right = np.linalg.svd(matrix[:, :3])
        sign = np.linalg.det(left)
        inner = self.gltf.add("nodes", node | {"rotation": quaternions_of(right[None] * sign)[0].tolist()})
        outer = {"translation": matrix[:, 3], "rotation": quaternions_of(left[None] * sign)[0], "scale": sizes}
        self.add_root({name: values.tolist() for name, values in outer.items()} | {"children": [inner]})

    def glb(self) -> bytes:
        self.gltf.document["scene"] = self.gltf.add("scenes", {"nodes": self._roots})
        if self.extensions:
            self.gltf.document["extensionsUsed"] = sorted(self.extensions)
        return self.gltf.glb()

    def mesh(self, model: Model) -> int:
        if model.key not in self._meshes:
            shape = shape_of(model)
            primitives = []
            for part in shape.parts:
                attributes = {
                    name: self.gltf.add_array(values, bounds=name == "POSITION", target=_VERTICES)
                    for name, values in part.attributes.items()
                }
                indices = part.triangles.reshape(-1, 1).astype("<u2" if len(part.positions) < 65535 else "<u4")
                primitives.append(
                    {
                        "attributes": attributes,
                        "indices": self.gltf.add_array(indices, target=_INDICES),
                        "material": self.gltf.add("materials", self._copied(shape, shape.material_of(part))),
                    }
                )
            self._meshes[model.key] = self.gltf.add("meshes", {"name": model.name, "primitives": primitives})
        return self._meshes[model.key]

    def _copied(self, shape: Shape, values: dict[str, Any]) -> dict[str, Any]:
        """Copy a material, or a part of one, together with the textures that it refers to."""
        self.extensions.update(values.get("extensions", ()))
        copy = {key: self._copied(shape, each) if isinstance(each, dict) else each for key, each in values.items()}
        for key, reference in copy.items():
            if key.endswith("Texture"):
                reference["index"] = self._texture(shape, reference)
        return copy

    def _texture(self, shape: Shape, reference: dict[str, Any]) -> int:
        picture = shape.picture_of(reference)
        data = picture.data or b""
        kind = next((kind for start, kind in _SIGNATURES.items() if data.startswith(start)), "image/png")
        if data not in self._images:
            image = {"name": picture.path.stem, "mimeType": kind, "bufferView": self.gltf.add_view(data)}
            self._images[data] = self.gltf.add("images", image)
        texture: dict[str, Any] = {"source": self._images[data]}
        if kind == "image/webp":
            texture = {"extensions": {"EXT_texture_webp": texture}}
            self.extensions.add("EXT_texture_webp")
        if (sampler := shape.gltf.document["textures"][reference["index"]].get("sampler")) is not None:
            texture["sampler"] = self.gltf.add("samplers", shape.gltf.document["samplers"][sampler])
        return self.gltf.add("textures", texture)
