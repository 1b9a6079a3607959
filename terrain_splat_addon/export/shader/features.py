"""Everything that is fixed when a shader compiles."""

from dataclasses import dataclass
from typing import Any

from ...terrain.model.layer import Layer
from ...terrain.model.shading import Shading
from ...terrain.model.stage import Stage, uv_map_names
from ...terrain.model.tables import updated
from ...terrain.weights.grid import Shape
from ..control.solution import index_bits
from ..control.variant_table import UvTransform
from ..formats.records import Manifest
from ..maps import MAPS, normal, samplers
from ..maps.map import Map, Sampler
from .source import vector
from .table import Table, packed_table


@dataclass(frozen=True)
class Features:
    slots: int
    layers: tuple[Layer, ...]
    # That of one tile.
    control_shape: Shape
    # None for albedo only.
    normal_layout: str | None = "xyr1"
    shading: Shading = Shading()
    control_mips: bool = False
    stages: tuple[Stage, ...] = ()
    maps: tuple[Map, ...] = ()
    # For each index, its layer's position and how that lies. Without them an index is a layer, laid plainly.
    layings: tuple[tuple[int, UvTransform], ...] = ()
    # Whether the normal map says where the mesh's own normals count.
    caves: bool = False

    @classmethod
    def of(cls, manifest: Manifest, target: str) -> "Features":
        """Shaders follow from the manifest alone, so the viewer makes the very ones that an export would."""
        control, arrays = manifest["control"], manifest["arrays_by_target"][target]
        return cls(
            slots=control["slots"],
            layers=tuple(_layer(**look) for look in manifest["layers"]),
            control_shape=(control["height"], control["width"]),
            normal_layout=arrays.get("normal_layout"),
            shading=updated(Shading(), manifest["shading"]),
            control_mips=control["levels"] > 1,
            stages=tuple(updated(Stage(), stage) for stage in manifest["stages"]),
            caves="mesh" in manifest["tiles"][0] and "caves" in manifest["tiles"][0]["mesh"],
            maps=tuple(each for each in MAPS if each.name in arrays or each.name in manifest["tiles"][0]),
            layings=tuple((each["layer"], UvTransform(**each["laying"])) for each in manifest.get("variants", [])),
        )

    @property
    def samplers(self) -> list[Sampler]:
        """Those of the full shader and the far one."""
        return samplers(self.normal_layout is not None, self.maps, self.stages)

    @property
    def normal_map(self) -> bool:
        return normal.MAP in self.maps

    @property
    def table(self) -> Table:
        return packed_table(self.layers, self.layings, self.shading)

    def defines(self) -> str:
        shown = [layer for layer in self.layers if layer.id >= 0]
        numbers = {
            "SLOTS": self.slots,
            "LAYER_COUNT": len(self.layers),
            "INDEX_BITS": index_bits(len(self.layings or self.layers)),
            "NORMALS": self.normal_layout is not None,
            "HEIGHT_BLEND": self.shading.reads_heights,
            "CRISP": self.shading.transition > 0,
            "LAYINGS": bool(self.layings),
            "SIDES": any(laying.lean < 1 for _, laying in self.layings),
            "CLIFFS": self.shading.cliffs == "blended" and any(layer.cliff for layer in shown),
            "DISTANCE_LOD": self.shading.lod == "distance",
            "CONTROL_MIPS": self.control_mips,
            "NORMAL_MAP": self.normal_map,
            "UV_MAPS": len(uv_map_names(self.stages)),
            "VERTEX_COLORS": any(stage.reads_vertex_color for stage in self.stages),
            "OWN_LOOKS": len({(layer.tint, layer.normal_strength, layer.roughness_scale) for layer in shown}) > 1,
            "FIRST_LAYER": self.layers.index(shown[0]),
            "HEIGHT_OFFSETS": any(layer.height_offset for layer in shown),
            "STRONG_NORMALS": any(layer.normal_strength > 1 for layer in shown),
        }
        lines = [f"#define TS_{name} {int(value)}" for name, value in numbers.items()]
        lines.append(f"#define TS_CONTROL_SIZE {vector(self.control_shape[::-1])}")
        if self.caves:
            lines.append("#define TS_CAVES")
        if layout := self.normal_layout:
            swizzle = "".join("rgba"[layout.index(channel)] for channel in "xyr")
            lines.append(f"#define TS_NORMAL_XY_ROUGHNESS(texel) texel.{swizzle}")
            if numbers["STRONG_NORMALS"]:
                lines.append("#define TS_NORMALIZES_LATER")
        return "\n".join(lines) + "\n"


def _layer(id: int, **look: Any) -> Layer:
    return updated(Layer(id), look)
