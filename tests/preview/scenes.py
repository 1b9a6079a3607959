"""Small terrains for the preview's tests. Many share a frame, because each render costs seconds in software."""

import importlib.util
import math

import numpy as np

import terrain_splat_addon
from tests.support import gl, renders, require, terrains
from tests.support.exports import write_recipe

SIDE = 64
PITCH = 70
SUNS = (1, 0, 1), (0, 1, 1), (-1, -1, 1.5)


def empty_file():
    """What the `bpy` fixture gives, for fixtures that outlive a test."""
    require(importlib.util.find_spec("bpy"), "Blender")
    import bpy

    terrain_splat_addon.register()
    bpy.ops.wm.read_homefile(use_empty=True)
    return bpy


def blotches(seed, channels=3, size=32, feature=6, contrast=35):
    """A tiling picture around a random colour."""
    rng = np.random.default_rng(seed)
    planes = [rng.uniform(70, 190) + contrast * terrains.noise(rng, (size, size), feature) for _ in range(channels)]
    return np.clip(np.dstack(planes), 0, 255).astype(np.uint8).squeeze()


def normal_map(seed, size=32):
    rng = np.random.default_rng(seed)
    x, y = (np.clip(0.3 * terrains.noise(rng, (size, size), 10), -0.65, 0.65) for _ in range(2))
    return np.rint(np.dstack([x, y, np.sqrt(1 - x * x - y * y)]) * 127.5 + 127.5).astype(np.uint8)


def textured_layers(count, **look):
    return [
        {
            "albedo": blotches(number),
            "normal": normal_map(number),
            "height": blotches(100 + number, 1, contrast=60),
            "roughness": blotches(200 + number, 1),
            "tile_size": 17 + 1.3 * number,
        }
        | look
        for number in range(count)
    ]


def hills(height=6.0):
    return height * terrains.noise(np.random.default_rng(5), (33, 33), 20)


def make(folder, name="field", layers=5, *, shading=(), export=(), **recipe):
    """An imported recipe: by default soft patches of textured layers, uncompressed and under distance LOD."""
    from terrain_splat_addon import api

    layers = textured_layers(layers) if isinstance(layers, int) else layers
    if "ids" not in recipe and "weights" not in recipe:
        recipe["weights"] = terrains.soft((33, 33), len(layers), feature=14, softness=1.5)
    shading = {"lod": "distance", "lod_distance": 200} | dict(shading)
    export = {"layer_size": 32, "targets": ["raw"]} | dict(export)
    return api.import_recipe(write_recipe(folder / name, layers, name=name, shading=shading, export=export, **recipe))


def arrange(objects):
    """Put the objects in a square around the origin, and return its width."""
    columns = math.ceil(math.sqrt(len(objects)))
    for number, obj in enumerate(objects):
        row, column = divmod(number, columns)
        obj.location.xy = (column - (columns - 1) / 2) * PITCH, ((columns - 1) / 2 - row) * PITCH
    return columns * PITCH


def render_sparingly(made, size, in_cycles):
    """Software GL takes long to compile each distinct material, so Cycles draws the terrains that are named."""
    pictures = []
    for cycles in False, True:
        for name, terrain in made.items():
            terrain.object.hide_render = (name in in_cycles) != cycles
        pictures.append(renders.render(size, cycles=cycles))
    for terrain in made.values():
        terrain.object.hide_render = False
    return np.where(pictures[0][..., 3:] > 0, *pictures)


def shipped(terrain, folder, size, *, as_shipped=False, **options):
    """The terrain's export in GL, seen by the camera of the last render. Its mesh is Blender's, unless `as_shipped`."""
    terrain.export(folder)
    whole = tuple(terrain.object.terrain_splat.export.tiles) == (1, 1)
    mesh = renders.gl_mesh(terrain.object) if whole and not as_shipped else None
    return gl.render_export(folder, renders.gl_camera(), size, mesh=mesh, **options)


def render_under_three_suns(terrain):
    """Each sun has a colour channel to itself, so one frame tests both axes of the normals."""
    renders.wire(terrain.object, "diffuse")
    for channel, sun in enumerate(SUNS):
        renders.add_sun(sun).data.color = np.eye(3)[channel]
    renders.set_camera((0, -40, 110), (0, 0, 0))
    return renders.render((192, 192))


def shipped_under_three_suns(terrain, folder, **options):
    def matte(source):
        assert " + reflected.y" in source
        return source.replace(" + reflected.y", "")

    pictures = [shipped(terrain, folder, (192, 192), sun=sun, edit=matte, **options) for sun in SUNS]
    return np.dstack([picture[..., channel] for channel, picture in zip(range(4), pictures * 2, strict=False)])


def add_vertex_colors(obj):
    attribute = obj.data.color_attributes.new("Tint", "FLOAT_COLOR", "POINT")
    x, y, _ = np.array([vertex.co for vertex in obj.data.vertices]).T / SIDE + 0.5
    attribute.data.foreach_set("color", np.column_stack([0.1 + 0.5 * x, 0.6 * y, 0.6 - 0.5 * x, 1 - 0.8 * y]).ravel())
    obj.data.color_attributes.default_color_name = "Tint"


def add_uv_map(obj, name, matrix):
    points = np.array([obj.data.vertices[loop.vertex_index].co.xy for loop in obj.data.loops]) / SIDE + 0.5
    obj.data.uv_layers.new(name=name).uv.foreach_set("vector", (points @ matrix).ravel())


def images_of(obj):
    """Every image in the terrain's node group and the groups inside it, by its node's label."""

    def within(tree):
        for node in tree.nodes:
            if node.type == "GROUP":
                yield from within(node.node_tree)
            elif hasattr(node, "image"):
                yield node.label, node.image

    return dict(within(obj.terrain_splat_preview.node_group))


def pixels_of(image):
    pixels = np.empty((image.size[1], image.size[0], 4), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    return pixels


def shown_control(obj, slots, *, patched=False):
    """The layer positions and weight bytes in the terrain's control image, with or without a stroke's patch."""
    from terrain_splat_addon.views.preview.control_pixels import PATCH_STEP

    images = images_of(obj)
    halves, patches = (np.hsplit(np.rint(pixels_of(images[role]) * 255), 2) for role in ("control", "patch"))
    left, top, _, is_open = (pixels_of(images["table"])[-1, 0] * PATCH_STEP).astype(int)
    if patched and is_open:
        for half, patch in zip(halves, patches, strict=True):
            covered = half[top : top + len(patch), left : left + len(patch)]
            covered[:] = patch[: covered.shape[0], : covered.shape[1]]
    return [half[..., :slots].astype(int) for half in halves]


def update_depsgraph():
    import bpy

    bpy.context.view_layer.update()


def change_every_value(terrain):
    """Edit all that needs no other shader, on a terrain with a stage named "macro"."""
    terrain.add_layer("new", color=(0.9, 0.1, 0.1))
    terrain.paint("new", [(10, 10)], radius=15)
    terrain.remove_layer("layer0")
    terrain.set_layer("layer1", tile_size=5, tint=(0, 1, 0.5), normal_strength=0, roughness_scale=0.5)
    terrain.set_shading(lod="gradient", sharpness=0, lod_distance=10)
    terrain.set_export(layer_size=16, control_mips=True, tiles=(2, 2))
    terrain.set_stage("macro", scale=(1, 3), offset=(0.5, 0), color_operation="add_signed")
    terrain.set_control_size(49)
    terrain.object.terrain_splat_preview.view = "painted"


def stroke(terrain, layer_id, points, **brush):
    """Paint as the brush tool does, up to the moment before the button is released."""
    from terrain_splat_addon.blender import preview
    from terrain_splat_addon.blender.paint.painting import layer_canvas, surface_for
    from terrain_splat_addon.terrain.brushes.effects import Paint
    from terrain_splat_addon.terrain.brushes.level_canvases import LevelCanvases
    from terrain_splat_addon.terrain.brushes.settings import Brush
    from terrain_splat_addon.terrain.brushes.stroke import Stroke

    canvas = layer_canvas(terrain.object, surface_for(terrain.object, needs_ground=False), Paint(layer_id))
    painting = Stroke(LevelCanvases.of_one(canvas), Brush(**{"strength": 1.0} | brush))
    for point in points:
        for _, window in painting.move_to(np.array([*point, 0.0])):
            preview.follow_stroke(terrain.object, canvas.weights, window)
        preview.show_stroke(terrain.object)
    return canvas
