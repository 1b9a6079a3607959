"""Draw an export in real OpenGL with the shader that it ships, reading only its files."""

import ctypes
import itertools
import json
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import moderngl
import numpy as np
from PIL import Image

from tests.support.exports import read_ktx2

TEXTURE_2D, TEXTURE_2D_ARRAY, TEXTURE0, UNSIGNED_BYTE = 0x0DE1, 0x8C1A, 0x84C0, 0x1401
MAG_FILTER, MIN_FILTER, WRAP_S, WRAP_T, MAX_LEVEL, UNPACK_ALIGNMENT = 0x2800, 0x2801, 0x2802, 0x2803, 0x813D, 0x0CF5
# Magnification and minification.
FILTERS = {
    "nearest": (0x2600, 0x2600),
    "linear": (0x2601, 0x2703),
    "index": (0x2600, 0x2700),
    "weights": (0x2601, 0x2701),
}
WRAPS = {"repeat": 0x2901, "clamp": 0x812F, "mirror": 0x8370}
# By vkFormat: the internal format, and for plain ones the pixel format.
PLAIN = {9: (0x8229, 0x1903), 16: (0x822B, 0x8227), 37: (0x8058, 0x1908), 43: (0x8C43, 0x1908)}
COMPRESSED = {147: 0x9274, 148: 0x9275, 151: 0x9278, 152: 0x9279, 145: 0x8E8C, 146: 0x8E8D} | {
    157 + 2 * block + srgb: 0x93B0 + block + 0x20 * srgb for block in range(14) for srgb in (0, 1)
}


@cache
def context():
    """Use it in a `with` block, which makes it current: Blender may have a context of its own in this process."""
    return moderngl.create_context(standalone=True, backend="egl")


@cache
def _idle_framebuffer():
    """moderngl goes back to the last framebuffer in use, so that must be one that is never released."""
    return context().simple_framebuffer((1, 1))


def _gl(name, *arguments):
    """moderngl cannot upload compressed arrays, so those calls go to the driver directly."""
    egl = ctypes.CDLL("libEGL.so.1")
    egl.eglGetProcAddress.restype = ctypes.c_void_p
    return ctypes.CFUNCTYPE(ctypes.c_int)(egl.eglGetProcAddress(name.encode()))(*arguments)


def bind_ktx2(path, unit, filtering, wrap):
    """Upload a file's levels as they are, and return the texture's GL name."""
    file, name = read_ktx2(path), ctypes.c_uint()
    kind, depth = (TEXTURE_2D_ARRAY, (file.layers,)) if file.layers else (TEXTURE_2D, ())
    dimensions = "3D" if file.layers else "2D"
    _gl("glGenTextures", 1, ctypes.byref(name))
    _gl("glActiveTexture", TEXTURE0 + unit)
    _gl("glBindTexture", kind, name)
    _gl("glPixelStorei", UNPACK_ALIGNMENT, 1)
    for level, data in enumerate(file.levels):
        size = max(1, file.width >> level), max(1, file.height >> level), *depth
        if file.vk_format in PLAIN:
            internal, layout = PLAIN[file.vk_format]
            _gl(f"glTexImage{dimensions}", kind, level, internal, *size, 0, layout, UNSIGNED_BYTE, data)
        else:
            _gl(f"glCompressedTexImage{dimensions}", kind, level, COMPRESSED[file.vk_format], *size, 0, len(data), data)
    values = (*FILTERS[filtering], WRAPS[wrap], WRAPS[wrap], len(file.levels) - 1)
    for key, value in zip((MAG_FILTER, MIN_FILTER, WRAP_S, WRAP_T, MAX_LEVEL), values, strict=True):
        _gl("glTexParameteri", kind, key, value)
    assert context().error == "GL_NO_ERROR", path
    return name


def decode_etc2(data, width, height, has_alpha):
    """Return the RGBA [row, column, channel] that the driver makes of one image's blocks."""
    pixels, name = np.empty((height, width, 4), np.uint8), ctypes.c_uint()
    with context():
        _gl("glGenTextures", 1, ctypes.byref(name))
        _gl("glBindTexture", TEXTURE_2D, name)
        internal = COMPRESSED[151 if has_alpha else 147]
        _gl("glCompressedTexImage2D", TEXTURE_2D, 0, internal, width, height, 0, len(data), data)
        _gl("glGetTexImage", TEXTURE_2D, 0, PLAIN[37][1], UNSIGNED_BYTE, ctypes.c_void_p(pixels.ctypes.data))
        _gl("glDeleteTextures", 1, ctypes.byref(name))
        assert context().error == "GL_NO_ERROR"
    return pixels


@dataclass
class Camera:
    """In Blender's world. `view_projection` is a 4 x 4 matrix that takes column vectors to clip space."""

    position: tuple
    view_projection: np.ndarray


def looking_down(x_min, y_min, x_max, y_max, height=1000.0):
    """An orthographic camera whose picture is exactly that rectangle, with +Y at the top."""
    matrix = np.diag([2 / (x_max - x_min), 2 / (y_max - y_min), -1e-4, 1])
    matrix[:2, 3] = -(x_max + x_min) / (x_max - x_min), -(y_max + y_min) / (y_max - y_min)
    return Camera(((x_min + x_max) / 2, (y_min + y_max) / 2, height), matrix)


def looking_at(eye, target, vertical_degrees=45.0, aspect=1.0, near=0.1, far=10000.0):
    back = np.subtract(eye, target) / np.linalg.norm(np.subtract(eye, target))
    right = np.cross((0, 0, 1), back) / np.linalg.norm(np.cross((0, 0, 1), back))
    view = np.eye(4)
    view[:3, :3] = right, np.cross(back, right), back
    view[:3, 3] = -view[:3, :3] @ eye
    focal = 1 / np.tan(np.radians(vertical_degrees) / 2)
    projection = np.diag([focal / aspect, focal, (far + near) / (near - far), 0])
    projection[2, 3], projection[3, 2] = 2 * far * near / (near - far), -1
    return Camera(tuple(eye), projection @ view)


def heightmap_mesh(folder, tile):
    """A tile's vertex attributes and triangles, from its RAW heightmap."""
    entry, (x_min, y_min, _), (x_max, y_max, _) = tile["heightmap"], tile["bounds"]["min"], tile["bounds"]["max"]
    rows, columns, (low, high) = entry["height"], entry["width"], entry["range"]
    z = np.fromfile(folder / entry["raw"], "<u2").reshape(rows, columns) / 65535 * (high - low) + low
    x, y = np.meshgrid(np.linspace(x_min, x_max, columns), np.linspace(y_max, y_min, rows))
    down, across = np.gradient(z, (y_max - y_min) / (rows - 1), (x_max - x_min) / (columns - 1))
    normals = np.stack([-across, down, np.ones_like(z)], -1)
    vertex = np.arange(rows * columns).reshape(rows, columns)
    a, b, c, d = vertex[1:, :-1], vertex[1:, 1:], vertex[:-1, 1:], vertex[:-1, :-1]
    return {
        "a_position": np.stack([x, y, z], -1).reshape(-1, 3),
        "a_normal": (normals / np.linalg.norm(normals, axis=-1, keepdims=True)).reshape(-1, 3),
        "triangles": np.stack([a, b, c, a, c, d], -1).reshape(-1, 3),
    }


def _normals_of_heights(folder, tile, positions):
    (x_min, y_min, _), (x_max, y_max, _) = tile["bounds"]["min"], tile["bounds"]["max"]
    rows, columns = tile["heightmap"]["height"], tile["heightmap"]["width"]
    column = np.rint((positions[:, 0] - x_min) / (x_max - x_min) * (columns - 1)).clip(0, columns - 1)
    row = np.rint((y_max - positions[:, 1]) / (y_max - y_min) * (rows - 1)).clip(0, rows - 1)
    return heightmap_mesh(folder, tile)["a_normal"][(row * columns + column).astype(int)]


def shipped_mesh(folder, manifest, tile, kind=None):
    """The vertex attributes and triangles of one kind of surface, from a tile's glTF file by the manifest's offsets."""
    data, parts, first = (folder / tile["mesh"]["file"]).read_bytes(), [], 0
    names = {"POSITION": "a_position", "NORMAL": "a_normal", "COLOR_0": "a_color"}
    for chunk in (each for each in tile["mesh"]["chunks"] if each.get("kind") == kind):
        part, offset = {}, chunk["offset"]
        for attribute in chunk.get("attributes", tile["mesh"]["attributes"]):
            name, size, is_byte = attribute["name"], attribute["size"], attribute["type"] == "byte"
            values = np.frombuffer(data, "u1" if is_byte else "<f4", chunk["vertices"] * size, offset).reshape(-1, size)
            offset += values.nbytes
            if name in ("POSITION", "NORMAL"):
                values = values[:, [0, 2, 1]] * [1, -1, 1]
            if name.startswith("TEXCOORD"):
                values = values * [1, -1] + [0, 1]
            part[names.get(name, name.replace("TEXCOORD_", "a_uv"))] = values / 255 if is_byte else values
        if "a_normal" not in part:
            part["a_normal"] = _normals_of_heights(folder, tile, part["a_position"])
        part["triangles"] = (
            np.frombuffer(data, "<u2", chunk["triangles"] * 3, offset).reshape(-1, 3).astype(int) + first
        )
        parts.append(part)
        first += chunk["vertices"]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def in_full_precision(source):
    """Samplers stay as they are, since the vertex shader declares some too."""
    return re.sub("mediump (?!sampler)", "highp ", source)


def showing(value):
    """An `edit` that draws a vec3 in place of the lit colour. It may name `surface` and `light`."""
    return lambda source: source.replace(
        "fragment = tsLit(surface, light);", f"fragment = vec4({value}, 1.0);"
    ).replace("void main()", "uniform highp mat4 ts_placement;\nvoid main()")


def render_export(
    folder,
    camera=None,
    size=(256, 256),
    *,
    sun=None,
    mesh=None,
    target=None,
    far=False,
    classic=False,
    edit=None,
    ambient=0,
):
    """sRGB floats [row, column, 4], top row first, with alpha 0 off the terrain.

    The camera defaults to the whole terrain from above. With no `sun` the picture is the unlit albedo; `sun` is a
    direction, and then the only light but `ambient`. `mesh` replaces the export's: "triangles" (left out for a triangle
    list) and the vertex shader's attributes by name, in terrain space. `edit` may rewrite the fragment shader's source.
    """
    folder, ctx = Path(folder), context()
    manifest = json.loads((folder / "terrain.json").read_text("utf-8"))
    target = target or manifest["targets"][0]
    arrays = manifest["arrays_by_target"][target]
    camera = camera or looking_down(*manifest["bounds"]["min"][:2], *manifest["bounds"]["max"][:2])
    kind = "far_fragment" if far else "classic_fragment" if classic else "fragment"
    fragment = (folder / arrays["shader"][kind]).read_text("utf-8")
    with ctx:
        sources = {None: ((folder / arrays["shader"]["vertex"]).read_text("utf-8"), fragment)}
        for each in manifest.get("kinds", []):
            names = (arrays["shader"][f"{each['name']}_{role}"] for role in ("vertex", "fragment"))
            own = [(folder / name).read_text("utf-8") for name in names]
            sources[each["name"]] = sources[None] if far and each["far"] else own
        programs = {name: ctx.program(vertex, (edit or str)(pixel)) for name, (vertex, pixel) in sources.items()}
        buffers = ctx.renderbuffer(size, dtype="f4"), ctx.depth_renderbuffer(size)
        frame = ctx.framebuffer(*buffers)
        frame.use()
        frame.clear(0, 0, 0, 0)
        ctx.enable(moderngl.DEPTH_TEST)
        table = ctx.buffer(np.array(manifest["uniforms"]["ts_layers"], "f4"))
        table.bind_to_uniform_block(0)
        uniforms = manifest["uniforms"] | {
            "ts_placement": np.reshape(manifest["placement"], (4, 4)).T.ravel(),
            "ts_view_projection": camera.view_projection.T.ravel(),
            "ts_camera": camera.position,
            "ts_sun_direction": np.divide(sun, np.linalg.norm(sun)) if sun else (0, 0, 1),
            "ts_sun_color": (1, 1, 1) if sun else (0, 0, 0),
            "ts_ambient": (ambient if sun else 1,) * 3,
        }
        del uniforms["ts_layers"]
        for tile, (surface, program) in itertools.product(manifest["tiles"], programs.items()):
            for name, value in (uniforms | tile["uniforms"]).items():
                if name in program:
                    program[name].value = tuple(value)
            textures = _bind_textures(folder, program, manifest, tile, target)
            if mesh or "mesh" not in tile:
                if surface is None:
                    _draw(program, mesh or heightmap_mesh(folder, tile), manifest)
            elif any(chunk.get("kind") == surface for chunk in tile["mesh"]["chunks"]):
                _draw(program, shipped_mesh(folder, manifest, tile, surface), manifest)
            for texture in textures:
                _gl("glDeleteTextures", 1, ctypes.byref(texture))
        picture = np.frombuffer(frame.read(components=4, dtype="f4"), "f4").reshape(size[1], size[0], 4)[::-1]
        _idle_framebuffer().use()
        for resource in (frame, *buffers, table, *programs.values()):
            resource.release()
    return picture


def _bind_textures(folder, program, manifest, tile, target):
    arrays = manifest["arrays_by_target"][target]
    samplers = {
        "ts_index_map": (tile["control"]["index_map"], "index", "clamp"),
        "ts_weight_map": (tile["control"]["weight_map"], "weights", "clamp"),
        "ts_albedo": (arrays["albedo"], "linear", "repeat"),
        "ts_normal": (arrays.get("normal"), "linear", "repeat"),
        "ts_tint": (arrays.get("tint"), "linear", "clamp"),
        "ts_color_map": (tile.get("color_map", {}).get(target), "linear", "clamp"),
        "ts_light_map": (tile.get("light_map", {}).get(target), "linear", "clamp"),
        "ts_normal_map": (tile.get("normal_map", {}).get(target), "linear", "clamp"),
    }
    for number, stage in enumerate(manifest["stages"]):
        samplers[f"ts_stage{number}"] = arrays["stages"][number], stage["filter"], stage["wrap"]
    textures = []
    for name, (file, filtering, wrap) in samplers.items():
        if name in program:
            program[name].value = len(textures)
            textures.append(bind_ktx2(folder / file, len(textures), filtering, wrap))
    if "ts_classic_weights" in program:
        program["ts_classic_weights"].value = len(textures)
        textures.append(_bind_pngs([folder / name for name in tile["classic"]["weight_maps"]], len(textures)))
    return textures


def _bind_pngs(paths, unit):
    maps, name = np.stack([np.asarray(Image.open(path)) for path in paths]), ctypes.c_uint()
    _gl("glGenTextures", 1, ctypes.byref(name))
    _gl("glActiveTexture", TEXTURE0 + unit)
    _gl("glBindTexture", TEXTURE_2D_ARRAY, name)
    internal, layout = PLAIN[37]
    _gl("glTexImage3D", TEXTURE_2D_ARRAY, 0, internal, *maps.shape[2::-1], 0, layout, UNSIGNED_BYTE, maps.tobytes())
    for key, value in (MIN_FILTER, FILTERS["linear"][0]), (WRAP_S, WRAPS["clamp"]), (WRAP_T, WRAPS["clamp"]):
        _gl("glTexParameteri", TEXTURE_2D_ARRAY, key, value)
    return name


def _draw(program, mesh, manifest):
    ctx, positions, bounds = context(), np.asarray(mesh["a_position"]), manifest["bounds"]
    terrain_uv = (positions[:, :2] - bounds["min"][:2]) / np.subtract(bounds["max"], bounds["min"])[:2]
    defaults = {"a_color": np.ones((len(positions), 4))} | {f"a_uv{n}": terrain_uv for n in range(8)}
    content = [
        (ctx.buffer(np.ascontiguousarray(values, "f4")), f"{np.shape(values)[1]}f", name)
        for name, values in (defaults | mesh).items()
        if name in program
    ]
    indices = ctx.buffer(np.ascontiguousarray(mesh.get("triangles", np.arange(len(positions))), "u4"))
    vertices = ctx.vertex_array(program, content, indices)
    vertices.render()
    for resource in (vertices, indices, *(buffer for buffer, _, _ in content)):
        resource.release()
