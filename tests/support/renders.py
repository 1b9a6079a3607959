"""Render Blender's scene, and describe its camera and meshes to the GL renderer."""

import tempfile
from pathlib import Path

import numpy as np

from terrain_splat_addon.pictures.images.color import linear_to_srgb


def set_camera(eye, target=None, *, width=None):
    """A perspective camera, or with `width` an orthographic one that looks straight down."""
    import bpy
    from mathutils import Vector

    scene = bpy.context.scene
    if scene.camera is None:
        scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
        scene.collection.objects.link(scene.camera)
    camera = scene.camera
    camera.location, camera.data.clip_end = eye, 5000
    camera.data.type, camera.data.ortho_scale, camera.data.lens = "ORTHO" if width else "PERSP", width or 1, 35
    camera.rotation_euler = (Vector(target) - Vector(eye)).to_track_quat("-Z", "Y").to_euler() if target else (0, 0, 0)


def gl_camera():
    """The camera of the last render."""
    import bpy

    from tests.support.gl import Camera

    scene = bpy.context.scene
    size = {"x": scene.render.resolution_x, "y": scene.render.resolution_y}
    projection = scene.camera.calc_matrix_camera(bpy.context.evaluated_depsgraph_get(), **size)
    return Camera(tuple(scene.camera.location), np.array(projection @ scene.camera.matrix_world.inverted()))


def wire(obj, shader, *, refresh=True):
    """Wear a material of one's own around the terrain's group: "unlit" albedo, or "diffuse" with its normal."""
    from terrain_splat_addon.blender import compat, preview

    if refresh:
        preview.refresh(obj)
    material = compat.node_material(shader)
    nodes, links = material.node_tree.nodes, material.node_tree.links
    group = nodes.new("ShaderNodeGroup")
    group.node_tree = obj.terrain_splat_preview.node_group
    surface = nodes.new("ShaderNodeEmission" if shader == "unlit" else "ShaderNodeBsdfDiffuse")
    links.new(group.outputs["Base Color"], surface.inputs["Color"])
    if shader == "diffuse":
        links.new(group.outputs["Normal"], surface.inputs["Normal"])
    links.new(surface.outputs[0], nodes["Material Output"].inputs["Surface"])
    obj.material_slots[0].material = material
    return material


def add_sun(direction):
    """A sun without shadows that gives a white, facing diffuse surface the value 1."""
    import bpy
    from mathutils import Vector

    sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.data.energy, sun.data.angle, sun.data.use_shadow = np.pi, 0, False
    sun.rotation_euler = Vector(direction).to_track_quat("Z", "Y").to_euler()
    bpy.context.scene.collection.objects.link(sun)
    return sun


def render(size=(128, 128), *, cycles=False, samples=1, shadows=False):
    """sRGB floats [row, column, 4], top row first, with one sample at each pixel's centre."""
    import bpy

    scene = bpy.context.scene
    scene.render.engine = "CYCLES" if cycles else "BLENDER_EEVEE" if bpy.app.version >= (5, 0) else "BLENDER_EEVEE_NEXT"
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.resolution_percentage, scene.render.film_transparent = 100, True
    scene.render.filter_size, scene.eevee.taa_render_samples = 0 if samples == 1 else 1.5, samples
    scene.eevee.use_shadows = shadows
    if cycles:
        scene.cycles.samples, scene.cycles.filter_width, scene.cycles.use_denoising = samples, 0.01, False
    scene.render.image_settings.file_format = "OPEN_EXR"
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = str(Path(folder, "render.exr"))
        bpy.ops.render.render(write_still=True)
        image = bpy.data.images.load(scene.render.filepath)
        pixels = np.empty((size[1], size[0], 4), np.float32)
        image.pixels.foreach_get(pixels.ravel())
        bpy.data.images.remove(image)
    pixels[..., :3] = linear_to_srgb(pixels[..., :3])
    return pixels[::-1]


def differences(ours, theirs):
    """The mean and 99th percentile, in 255ths, of each pixel's worst channel where both pictures show ground."""
    both = (ours[..., 3] > 0.99) & (theirs[..., 3] > 0.99)
    assert both.sum() > 0.9 * (theirs[..., 3] > 0.99).sum() > 0
    errors = np.abs(ours - theirs)[both][:, :3].max(axis=1) * 255
    return float(errors.mean()), float(np.percentile(errors, 99))


def gl_mesh(obj):
    """The object's triangles for `render_export`, with its first colour attribute, which must be on points."""
    mesh, scale = obj.data, np.array(obj.scale)
    normals = np.array([vertex.normal for vertex in mesh.vertices]) / scale
    attributes = {
        "a_position": np.array([vertex.co for vertex in mesh.vertices]) * scale,
        "a_normal": normals / np.linalg.norm(normals, axis=1, keepdims=True),
        "triangles": np.array([triangle.vertices for triangle in mesh.loop_triangles]),
    }
    if mesh.color_attributes:
        attributes["a_color"] = np.array([item.color for item in mesh.color_attributes[0].data])
    for number, layer in enumerate(mesh.uv_layers):
        uvs = attributes[f"a_uv{number}"] = np.zeros((len(mesh.vertices), 2))
        uvs[[loop.vertex_index for loop in mesh.loops]] = [item.vector for item in layer.uv]
    return attributes
