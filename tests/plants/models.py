"""Small glTF models, and terrains with plants on them, made without Blender."""

import io
from dataclasses import replace

import numpy as np
from PIL import Image

from terrain_splat_addon.export.run import export_snapshot
from terrain_splat_addon.terrain.model.shipping import Shipping
from terrain_splat_addon.terrain.plants.gltf import Gltf
from terrain_splat_addon.terrain.plants.kinds import Kind, Model
from terrain_splat_addon.terrain.plants.shade import occluders_of_kinds
from terrain_splat_addon.terrain.recipe.load import snapshot_recipe
from terrain_splat_addon.terrain.recipe.parse import parse_recipe


def model(name, positions, triangles, *, uvs=None, picture=None, **material):
    """The positions have Y up. `picture` is RGBA, and is cut out."""
    gltf = Gltf()
    attributes = {"POSITION": gltf.add_array(np.asarray(positions, "<f4"), bounds=True)}
    surface = {"baseColorFactor": [0.1, 0.4, 0.05, 1], "metallicFactor": 0}
    if picture is not None:
        Image.fromarray(picture).save(file := io.BytesIO(), "png")
        image = gltf.add("images", {"name": "leaf", "bufferView": gltf.add_view(file.getvalue())})
        surface = {"baseColorTexture": {"index": gltf.add("textures", {"source": image})}, "metallicFactor": 0}
        attributes["TEXCOORD_0"] = gltf.add_array(np.asarray(uvs, "<f4"))
        material = {"alphaMode": "MASK"} | material
    primitive = {
        "attributes": attributes,
        "indices": gltf.add_array(np.asarray(triangles, "<u4").reshape(-1, 1)),
        "material": gltf.add(
            "materials", {"name": name, "pbrMetallicRoughness": surface, "doubleSided": True} | material
        ),
    }
    node = gltf.add("nodes", {"mesh": gltf.add("meshes", {"primitives": [primitive]})})
    gltf.add("scenes", {"nodes": [node]})
    return Model(name, gltf.glb())


def bush(name="bush", leaves=200, height=1.0, seed=0):
    """Separate triangles in a box that stands on the origin."""
    rng = np.random.default_rng(seed)
    corners = rng.uniform([-0.4, 0.1, -0.4], [0.4, 0.9, 0.4], (leaves, 1, 3)) + rng.uniform(-0.1, 0.1, (leaves, 3, 3))
    return model(name, corners.reshape(-1, 3) * height, np.arange(3 * leaves))


def ball(name="rock", rings=24, radius=0.5):
    """A sphere that touches the origin from above."""
    down, around = np.meshgrid(np.linspace(0, np.pi, rings), np.arange(rings) * 2 * np.pi / rings, indexing="ij")
    points = np.stack([np.sin(down) * np.cos(around), np.cos(down) + 1, np.sin(down) * np.sin(around)], -1) * radius
    here = np.arange(rings * rings).reshape(rings, rings)
    beside = np.roll(here, -1, axis=1)
    faces = np.stack([here[:-1], beside[:-1], here[1:], beside[:-1], beside[1:], here[1:]], -1)
    return model(name, points.reshape(-1, 3).round(6), faces)


def card(picture, name="leaf", **material):
    corners = [[-0.5, 0, 0], [0.5, 0, 0], [0.5, 1, 0], [-0.5, 1, 0]]
    return model(name, corners, [0, 1, 2, 0, 2, 3], uvs=[[0, 1], [1, 1], [1, 0], [0, 0]], picture=picture, **material)


def kind(plant, places, *, axes=None, is_prop=False, lifts=None, **shipping):
    """`places` are X and Y, or X, Y and Z. `axes` are 3 x 3, for all or for each."""
    places = np.asarray(places, float)
    matrices = np.zeros((len(places), 3, 4), np.float32)
    matrices[:, :, :3] = np.eye(3) if axes is None else axes
    matrices[:, : places.shape[1], 3] = places
    return Kind(plant, matrices, Shipping(**shipping), is_prop, lifts)


def export_with(recipe, folder, kinds, **settings):
    snapshot = snapshot_recipe(parse_recipe(recipe))
    snapshot = replace(snapshot, plants=tuple(kinds), occluders=occluders_of_kinds(kinds))
    return export_snapshot(snapshot, folder, {"targets": "raw", "layer_size": 8} | settings)
