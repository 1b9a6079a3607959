"""One terrain in real OpenGL, drawn by any method with the same mesh, layer arrays and camera."""

import time
from dataclasses import replace
from functools import cached_property
from itertools import cycle

import moderngl
import numpy as np

from terrain_splat_addon.export.run import export_snapshot
from terrain_splat_addon.terrain.model.export_settings import ExportSettings
from terrain_splat_addon.terrain.model.layer import Layer
from terrain_splat_addon.terrain.model.light import Light
from terrain_splat_addon.terrain.model.shading import Shading
from terrain_splat_addon.terrain.weights.grid import WeightGrid
from tests.support.exports import PLAIN_SHADING, read_ktx2, read_manifest
from tests.support.gl import bind_ktx2, context, heightmap_mesh

from . import shaders
from .methods import Method

# Few triangles, so that the time is the fragment shader's.
VERTICES_A_SIDE = 33
SUN = np.array([0.6, -0.3, 0.6]) / 0.9
_KEPT = "name", "color", "albedo", "normal", "roughness", "height", "tile_size"
# Each scene keeps its layer arrays on two texture units of its own.
_UNITS = cycle(range(2, 30))


def with_layer_count(snapshot, count):
    """Fewer layers stand in for the rest. More are copies, which take over in turn in squares of 32 texels."""
    layers = snapshot.spec.layers
    dense = snapshot.weights.to_dense([layer.id for layer in layers])
    squares = (np.indices(dense.shape[:2]) // 32).sum(axis=0)
    spread = np.zeros((*dense.shape[:2], count), np.float32)
    for number in range(len(layers)):
        copies = range(number, count, len(layers)) or [number % count]
        for turn, copy in enumerate(copies):
            spread[..., copy] += dense[..., number] * (squares % len(copies) == turn)
    renamed = tuple(replace(layers[n % len(layers)], id=n, name=f"{n}") for n in range(count))
    spec = replace(snapshot.spec, layers=renamed, base_layer=0)
    return replace(snapshot, spec=spec, weights=WeightGrid.from_dense(spread))


class Scene:
    """An export at three slots with no stages. Its layers keep their pictures and tile sizes, and no other look."""

    def __init__(self, snapshot, folder, layer_size, *, keep_cliffs=False, **shading):
        layers = tuple(
            Layer(layer.id, **{name: getattr(layer, name) for name in _KEPT}, cliff=keep_cliffs and layer.cliff)
            for layer in snapshot.spec.layers
        )
        export = ExportSettings(
            targets=("raw",), layer_size=layer_size, keep_unused=True, triangles=0, mesh_lods=0, color_map=0
        )
        spec = replace(
            snapshot.spec,
            layers=layers,
            shading=Shading(**PLAIN_SHADING | shading),
            stages=(),
            export=export,
            light=Light(occlusion=False),
        )
        self._report = export_snapshot(replace(snapshot, spec=spec), folder, {})
        self._folder, self.manifest = folder, read_manifest(folder)
        self._arrays, (self._tile,) = self.manifest["arrays"], self.manifest["tiles"]
        self.dense = snapshot.weights.to_dense([layer["id"] for layer in self.manifest["layers"]])
        self.features = shaders.features_of(self.manifest)
        self.vertex_shader = (folder / self._arrays["shader"]["vertex"]).read_text("utf-8")

    def shipped(self, name):
        """The export's own shader and control maps."""
        shader = (self._folder / self._arrays["shader"]["fragment"]).read_text("utf-8")
        files = {f"ts_{kind}": self._folder / self._tile["control"][kind] for kind in ("index_map", "weight_map")}
        textures = {sampler: read_ktx2(file).pixels(0) for sampler, file in files.items()}
        return Method(name, shader, self._report["fetches"]["indexed"], textures)

    def drawing(self, method, camera, *, sun=True, linear=False):
        """A function that draws one frame, inside `with context()`. Without `sun` it shows the albedo."""
        ctx = context()
        fragment = method.shader.replace("\n", "\n#define TS_LINEAR_OUTPUT\n", 1) if linear else method.shader
        program = ctx.program(self.vertex_shader, fragment)
        textures = {name: _texture(name, pixels) for name, pixels in method.textures.items()}
        uniforms = self.manifest["uniforms"] | self._tile["uniforms"]
        uniforms |= {
            "ts_placement": np.eye(4).ravel(),
            "ts_view_projection": camera.view_projection.T.ravel(),
            "ts_camera": camera.position,
            "ts_sun_direction": SUN,
            "ts_sun_color": [1.1 * sun] * 3,
            "ts_ambient": [0.35 if sun else 1] * 3,
        }
        for name, value in uniforms.items():
            if name in program and name != "ts_layers":
                program[name].value = tuple(value)
        for name, unit in [*zip(textures, range(2), strict=False), *((f"ts_{n}", u) for n, u in self._units.items())]:
            program[name].value = unit
        vertices = ctx.vertex_array(program, [(self._mesh, "3f 3f", "a_position", "a_normal")])

        def draw():
            self._table.bind_to_uniform_block(0)
            for unit, texture in enumerate(textures.values()):
                texture.use(unit)
            ctx.clear()
            vertices.render()
            ctx.finish()

        return draw

    @cached_property
    def _table(self):
        return context().buffer(np.array(self.manifest["uniforms"]["ts_layers"], "f4"))

    @cached_property
    def _units(self):
        units = {name: next(_UNITS) for name in ("albedo", "normal")}
        for name, unit in units.items():
            bind_ktx2(self._folder / self._arrays[name], unit, "linear", "repeat")
        return units

    @cached_property
    def _mesh(self):
        mesh, heightmap = heightmap_mesh(self._folder, self._tile), self._tile["heightmap"]
        rows, columns = (
            np.linspace(0, heightmap[side] - 1, VERTICES_A_SIDE).astype(int) for side in ("height", "width")
        )
        vertex = rows[:, None] * heightmap["width"] + columns
        a, b, c, d = vertex[1:, :-1], vertex[1:, 1:], vertex[:-1, 1:], vertex[:-1, :-1]
        corners = np.stack([a, b, c, a, c, d], -1).ravel()
        return context().buffer(np.hstack([mesh["a_position"], mesh["a_normal"]])[corners].astype("f4"))


def use_frame(size):
    frame = context().simple_framebuffer(size)
    frame.use()
    context().enable(moderngl.DEPTH_TEST)
    return frame


def picture(frame):
    """Bytes [row, column, 4], top row first."""
    return np.frombuffer(frame.read(components=4), np.uint8).reshape(frame.height, frame.width, 4)[::-1]


def frame_times(drawings, frames):
    """Milliseconds as [drawing, frame]. The drawings take turns, so that a slow spell falls on all of them."""
    times = np.empty((len(drawings), 1 + frames))
    for frame in range(1 + frames):
        for number, draw in enumerate(drawings):
            start = time.perf_counter()
            draw()
            times[number, frame] = 1000 * (time.perf_counter() - start)
    # The first frame compiles the shader.
    return times[:, 1:]


def _texture(name, pixels):
    data = np.ascontiguousarray(pixels)
    if data.ndim == 4:
        texture = context().texture_array(data.shape[2::-1], data.shape[3], data)
    else:
        texture = context().texture(data.shape[1::-1], data.shape[2], data)
    texture.filter = (moderngl.NEAREST if name == "ts_index_map" else moderngl.LINEAR,) * 2
    texture.repeat_x = texture.repeat_y = False
    return texture
