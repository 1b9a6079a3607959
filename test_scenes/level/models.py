"""Put a model together from textured faces, with a material that glTF holds as it is."""

import io

import bpy
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from terrain_splat_addon.blender import compat

from ..fields import Field
from .meshes import mesh_object

UP = np.array([0.0, 0.0, 1.0])
TILE_METRES = 4.0


def unit(vectors: Field) -> Field:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def around(turns: Field | float) -> Field:
    angles = 2 * np.pi * np.asarray(turns)
    return np.stack([np.cos(angles), np.sin(angles), 0 * angles], -1)


class Model:
    def __init__(self) -> None:
        self._vertices: list[Field] = []
        self._triangles: list[np.ndarray] = []
        self._materials: list[int] = []
        # Which of the materials that `finish` gets the next faces have.
        self.material = 0

    def add(self, points: Field, triangles: np.ndarray, uvs: Field, normals: Field, light: Field | float = 1) -> None:
        """`light` darkens the vertices that lie deep in a plant."""
        self._triangles.append(triangles + sum(map(len, self._vertices)))
        self._materials += [self.material] * len(triangles)
        normals = np.broadcast_to(unit(normals), points.shape)
        self._vertices.append(np.column_stack([points, uvs, normals, np.broadcast_to(light, len(points))]))

    def add_sheet(self, grid: Field, u: tuple[float, float], normals: Field, light: Field | float = 1) -> None:
        """Add points [row, column, 3]. From the front, the rows run up the picture and the columns across `u`."""
        rows, columns, _ = grid.shape
        vertex = np.arange(rows * columns).reshape(rows, columns)
        quads = np.stack([vertex[:-1, :-1], vertex[:-1, 1:], vertex[1:, 1:], vertex[1:, :-1]], -1).reshape(-1, 4)
        uvs = np.dstack(np.meshgrid(np.linspace(*u, columns), np.linspace(0.004, 0.996, rows))).reshape(-1, 2)
        normals = np.broadcast_to(normals, grid.shape).reshape(-1, 3)
        triangles = quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
        self.add(grid.reshape(-1, 3), triangles, uvs, normals, np.broadcast_to(light, vertex.shape).ravel())

    def add_face(self, corners: ArrayLike, uvs: Field | None = None, light: Field | float = 1) -> None:
        """Add a flat, convex face whose corners run anticlockwise. With no `uvs`, the picture tiles it upright."""
        points = np.array(corners, float)
        fan = np.array([[0, corner, corner + 1] for corner in range(1, len(points) - 1)])
        normal = np.cross(points[1] - points[0], points[2] - points[0])
        if uvs is None:
            uvs = np.delete(points, np.abs(normal).argmax(), axis=1) / TILE_METRES
        self.add(points, fan, uvs, normal, light)

    def add_prism(self, base: ArrayLike, way: ArrayLike, light: float = 1) -> None:
        """`base` runs anticlockwise, seen from the end that `way` leads to."""
        near = np.array(base, float)
        far = near + way
        for corner in range(len(near)):
            self.add_face([near[corner - 1], near[corner], far[corner], far[corner - 1]], light=light)
        self.add_face(far, light=light)
        self.add_face(near[::-1], light=light)

    def add_box(self, low: tuple[float, float, float], high: tuple[float, float, float]) -> None:
        (left, front, bottom), (right, back, top) = low, high
        base = [(left, front, bottom), (right, front, bottom), (right, back, bottom), (left, back, bottom)]
        self.add_prism(base, UP * (top - bottom))

    def finish(self, name: str, *materials: bpy.types.Material) -> bpy.types.Object:
        points, uvs, normals, light = np.split(np.concatenate(self._vertices), [3, 5, 8], axis=1)
        triangles = np.concatenate(self._triangles)
        obj = mesh_object(name, points, triangles, light.repeat(3, axis=1))
        obj.data.uv_layers.new().uv.foreach_set("vector", uvs[triangles].ravel())
        obj.data.shade_smooth()
        obj.data.normals_split_custom_set_from_vertices(normals.tolist())
        for material in materials:
            obj.data.materials.append(material)
        obj.data.polygons.foreach_set("material_index", self._materials)
        return obj


def packed(name: str, pixels: Field) -> bpy.types.Image:
    file = io.BytesIO()
    Image.fromarray(np.rint(pixels).clip(0, 255).astype(np.uint8)).save(file, "PNG")
    image = bpy.data.images.new(name, 1, 1)
    image.pack(data=file.getvalue(), data_len=file.tell())
    image.source = "FILE"
    image.buffers_free()
    return image


def pictured(name: str, pixels: Field, *, two_sided: bool = False) -> bpy.types.Material:
    """Return a matte material of a packed picture times the vertex colours. A picture with alpha is cut out."""
    material = compat.node_material(name)
    material.use_backface_culling = not two_sided
    nodes, links = material.node_tree.nodes, material.node_tree.links
    surface = nodes["Principled BSDF"]
    surface.inputs["Roughness"].default_value = 1
    surface.inputs["Specular IOR Level"].default_value = 0
    picture = nodes.new("ShaderNodeTexImage")
    picture.image = packed(name, pixels)
    color = nodes.new("ShaderNodeVertexColor")
    color.layer_name = "Color"
    product = nodes.new("ShaderNodeMix")
    product.data_type = "RGBA"
    product.blend_type = "MULTIPLY"
    product.inputs[0].default_value = 1
    first, second = (socket for socket in product.inputs if socket.type == "RGBA")
    links.new(picture.outputs["Color"], first)
    links.new(color.outputs["Color"], second)
    links.new(next(socket for socket in product.outputs if socket.type == "RGBA"), surface.inputs["Base Color"])
    if pixels.shape[2] == 4:
        cut = nodes.new("ShaderNodeMath")
        cut.operation = "ROUND"
        links.new(picture.outputs["Alpha"], cut.inputs[0])
        links.new(cut.outputs[0], surface.inputs["Alpha"])
    return material
