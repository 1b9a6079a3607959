"""Everything that is fixed when a shader compiles."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np

from ...terrain.caves.weights import BOUNCED_LIGHT
from ...terrain.model.layer import Layer
from ...terrain.model.shading import Shading
from ...terrain.model.stage import Stage, uv_map_names
from ...terrain.model.tables import updated
from ...terrain.weights.grid import Shape
from ..control.solution import index_bits
from ..control.variant_table import UvTransform
from ..formats.records import Manifest
from ..geometry.kinds import CAVE, KINDS, MOUTH, Kind
from ..maps import MAPS, light, normal, samplers
from ..maps.map import Map, Sampler
from .source import shader_file, vector
from .table import Table, packed_table


@dataclass(frozen=True)
class Features:
    slots: int
    layers: tuple[Layer, ...]
    # This is that of one tile.
    control_shape: Shape
    # This is in metres, along X and Y.
    texel_size: tuple[float, ...] = (1.0, 1.0)
    # This is None if only the albedo ships.
    normal_layout: str | None = "xyr1"
    shading: Shading = Shading()
    control_mips: bool = False
    stages: tuple[Stage, ...] = ()
    maps: tuple[Map, ...] = ()
    # Each index has its layer's position and a UV transform here. Without them an index is a layer, with no transform.
    layings: tuple[tuple[int, UvTransform], ...] = ()
    baked_light: bool = False
    # Toward the sun whose shadow is baked, in terrain space. It is zero if there is none.
    baked_sun: tuple[float, ...] = (0.0, 0.0, 0.0)
    # This is the width and height of a tile's maps, by name.
    map_sizes: dict[str, list[int]] = field(default_factory=dict)
    tint_range: float = 1.0
    full_material: bool = False
    # These are the terrain's kinds of surface, and the one that the shader is for. Plain ground has none.
    kinds: tuple[Kind, ...] = ()
    kind: Kind | None = None
    # Each layer's width over its depth. The arrays hold every layer as a square.
    aspects: tuple[float, ...] = (1.0,)
    # Whether terrain space is a mirror image of the world.
    mirrored: bool = False

    @classmethod
    def of(cls, manifest: Manifest, target: str) -> "Features":
        """Shaders follow from the manifest alone, so the viewer makes the very ones that an export would."""
        control = manifest["control"]
        arrays = manifest["arrays_by_target"][target]
        stages = tuple(updated(Stage(), stage) for stage in manifest["stages"])
        listed = {(entry["name"], entry["vertex"]) for entry in manifest["maps"]}
        if "caves" in manifest["tiles"][0].get("mesh", {}) and not manifest["kinds"] and "light" not in manifest:
            # Before format 3, no vertex said where the normal map does not hold.
            listed.discard((normal.MAP.name, False))
        rect = manifest["tiles"][0]["uniforms"]["ts_tile_rect"]
        sun = manifest.get("light", {}).get("sun")
        to_sun = np.array(sun["direction"] if sun else [0, 0, 0]) @ np.reshape(manifest["placement"], (4, 4))[:3, :3]
        return cls(
            slots=control["slots"],
            layers=tuple(_layer(**look) for look in manifest["layers"]),
            aspects=tuple(look.get("aspect", 1.0) for look in manifest["layers"]),
            control_shape=(control["height"], control["width"]),
            texel_size=(1 / (rect[2] * (control["width"] - 1)), 1 / (rect[3] * (control["height"] - 1))),
            normal_layout=arrays.get("normal_layout"),
            shading=updated(Shading(), manifest["shading"]),
            control_mips=control["levels"] > 1,
            stages=stages,
            baked_light="light" in manifest,
            baked_sun=tuple(to_sun.round(6).tolist()),
            map_sizes={entry["name"]: entry["size"] for entry in manifest["maps"] if "size" in entry},
            tint_range=manifest["tint_range"],
            full_material=manifest["full_material"],
            kinds=tuple(KINDS[entry["name"]] for entry in manifest["kinds"]),
            mirrored=bool(np.linalg.det(np.reshape(manifest["placement"], (4, 4))) < 0),
            maps=tuple(each for each in MAPS if (each.name, each.vertex) in listed),
            layings=tuple((each["layer"], UvTransform(**each["laying"])) for each in manifest.get("variants", [])),
        )

    def of_kinds(self) -> list["Features"]:
        """Return the features of the shader of each kind of surface."""
        return [replace(self, kind=kind) for kind in self.kinds]

    @property
    def kind_name(self) -> str:
        return self.kind.name if self.kind else ""

    @property
    def kind_code(self) -> list[str]:
        """The code for the kind's vertices, and that for its pixels."""
        return shader_file(f"kinds/{self.kind.source}").split("// TS_PIXEL\n") if self.kind else ["", ""]

    def kind_data(self, uv_map: Callable[[int], str]) -> str:
        """Return the macro that gives a kind's numbers as two vectors. `uv_map` names a vertex's UV map."""
        pairs = [uv_map(number) for number in range(len(uv_map_names(self.stages)), self.mesh_uv_maps)]
        pairs += ["0.0, 0.0"] * 4
        return f"#define TS_KIND_DATA vec4({pairs[0]}, {pairs[1]}), vec4({pairs[2]}, {pairs[3]})"

    @property
    def samplers(self) -> list[Sampler]:
        """These are the samplers of the full shader and of the far one."""
        return samplers(self.normal_layout is not None, self.maps, self.stages)

    def samplers_of(self, *, far: bool) -> list[Sampler]:
        """Return those that the near or the far shader reads, in either stage."""
        return [each for each in self.samplers if each.vertex or (each.far if far else each.near)]

    @property
    def ground_maps(self) -> list[Sampler]:
        """The map that holds the ground's normals or its light, if there is one."""
        return [each for each in self.maps if each in (normal.MAP, light.PIXEL_MAP, light.VERTEX_MAP)]

    @property
    def mesh_uv_maps(self) -> int:
        return len(uv_map_names(self.stages)) + (self.kind.uv_maps if self.kind else 0)

    @property
    def table(self) -> Table:
        return packed_table(self.layers, self.layings)

    def defines(self, *, far: bool) -> str:
        shown = [layer for layer in self.layers if layer.id >= 0]
        numbers = {
            "SLOTS": self.slots,
            "FAR": far,
            "ROWS": len(self.table.block) // 4,
            "LAYER_COUNT": len(self.layers),
            "INDEX_BITS": index_bits(len(self.layings or self.layers)),
            "NORMALS": self.normal_layout is not None,
            "HEIGHT_BLEND": self.shading.reads_heights,
            "CRISP": self.shading.transition > 0,
            "LAYINGS": bool(self.layings),
            "SIDES": any(laying.lean < 1 for _, laying in self.layings),
            "OBLONG": any(aspect != 1 for aspect in self.aspects),
            "DISTANCE_LOD": self.shading.lod == "distance",
            "CONTROL_MIPS": self.control_mips,
            "NORMAL_MAP": normal.MAP in self.maps,
            "BAKED_LIGHT": self.baked_light,
            "VERTEX_LIGHT": light.VERTEX_MAP in self.maps,
            "CAVES": self.kind in (CAVE, MOUTH),
            "KIND_VARYINGS": self.kind.varyings if self.kind else 0,
            **{f"KIND_{name.upper()}": name == self.kind_name for name in KINDS},
            "MIRRORED": self.mirrored,
            "FULL_MATERIAL": self.full_material,
            "MESH_UV_MAPS": self.mesh_uv_maps,
            "UV_MAPS": len(uv_map_names(self.stages)),
            "VERTEX_COLORS": any(stage.reads_vertex_color for stage in self.stages),
            "OWN_LOOKS": len({(layer.tint, layer.normal_strength, layer.roughness_scale) for layer in shown}) > 1,
            "FIRST_LAYER": self.layers.index(shown[0]),
            "HEIGHT_OFFSETS": any(layer.height_offset for layer in shown),
            "STRONG_ROUGHNESS": any(layer.roughness_scale > 1 for layer in shown),
            "STRONG_NORMALS": any(layer.normal_strength > 1 for layer in shown),
        }
        lines = [f"#define TS_{name} {int(value)}" for name, value in numbers.items()]
        lines.append(f"#define TS_CONTROL_SIZE {vector(self.control_shape[::-1])}")
        ground_size = self.map_sizes[self.ground_maps[0].name] if self.ground_maps else (1, 1)
        lines.append(f"#define TS_GROUND_MAP_SIZE {vector(ground_size)}")
        lines.append(f"#define TS_COLOR_MAP_SIZE {vector(self.map_sizes.get('color_map', (1, 1)))}")
        lines.append(f"#define TS_SHADING {vector(shading_vector(self.shading))}")
        lines.append(f"#define TS_TEXEL_SIZE {vector(self.texel_size)}")
        lines.append(f"#define TS_ASPECT(page) {_aspect_by_page(self.aspects)}")
        lines.append(f"#define TS_TINT_RANGE {float(self.tint_range)!r}")
        lines.append(f"#define TS_BAKED_SUN {vector(self.baked_sun)}")
        pairs = (f" , maps{number // 2}.{'zw' if number % 2 else 'xy'}" for number in range(numbers["UV_MAPS"]))
        lines.append(f"#define TS_UV_MAP_ARGUMENTS{''.join(pairs)}")
        if numbers["CAVES"]:
            lines.append(f"#define TS_BOUNCED_LIGHT {BOUNCED_LIGHT}")
        if self.kind:
            lines.append(f"#define TS_SET_REPEATS(repeats, layers) {_repeats_by_layer(self.layers)}")
        if layout := self.normal_layout:
            swizzle = "".join("rgba"[layout.index(channel)] for channel in "xyr")
            lines.append(f"#define TS_NORMAL_XY_ROUGHNESS(texel) texel.{swizzle}")
        return "\n".join(lines) + "\n"


def shading_vector(shading: Shading) -> list[float]:
    """Return the blend's `shading` argument."""
    sharpness = 0.0 if shading.transition and not shading.height_blend else shading.sharpness
    return [sharpness, 1 / shading.lod_distance, shading.lod_max, shading.transition]


def _repeats_by_layer(layers: tuple[Layer, ...]) -> str:
    """Return statements that give four layers' repeats a metre. A vertex shader has no table to read them from."""
    statements = [f"repeats = {vector([1 / layers[0].tile_size] * 4)};"]
    for number, (before, layer) in enumerate(pairwise(layers)):
        if layer.tile_size != before.tile_size:
            is_reached = f"step({vector([number + 0.5] * 4)}, layers)"
            statements.append(f"repeats = mix(repeats, {vector([1 / layer.tile_size] * 4)}, {is_reached});")
    return " ".join(statements)


def _aspect_by_page(aspects: tuple[float, ...]) -> str:
    """Return an expression for the aspect of the array layer that is nearest to `page`."""
    code = repr(aspects[0])
    for number, (before, aspect) in enumerate(pairwise(aspects)):
        if aspect != before:
            code = f"page > {number + 0.5} ? {aspect!r} : {code}"
    return f"({code})"


def _layer(id: int, aspect: float = 1.0, **look: Any) -> Layer:
    return updated(Layer(id), look)
