"""Which of a layer's settings are baked into the arrays, so that no pixel pays for them."""

import dataclasses
from dataclasses import dataclass

from ...terrain.model.layer import Layer
from ...terrain.model.spec import TerrainSpec

# This is what the shader applies from its table, unless that holds layings.
LOOKS = ("tint", "normal_strength", "roughness_scale", "height_offset")

_NEUTRAL = Layer(0)


def normals_need_height(layer: Layer) -> bool:
    """A height map gives a layer its normals, or helps to tell its normal map's convention."""
    return not layer.normal or layer.normal_convention == "auto"


@dataclass(frozen=True)
class Finish:
    # The albedo array's alpha holds heights.
    with_height: bool = False
    # Heights are levelled, and derived from the albedo where a layer has none.
    with_relief: bool = False
    # `LOOKS` are baked too.
    with_looks: bool = False

    @classmethod
    def of(cls, spec: TerrainSpec) -> "Finish":
        return cls(spec.shading.reads_heights, spec.shading.transition > 0, spec.has_layings)

    def fields(self, layer: Layer) -> tuple[str, ...]:
        """Return the names of the settings that shape this layer's part of the arrays."""
        names = ["albedo", "contrast"] if layer.albedo else ["albedo", "color"]
        names += ["brightness", "saturation", "offset"]
        names += ["normal", "normal_convention", "roughness", "roughness_channel", "invert_roughness"]
        if self.with_height or normals_need_height(layer):
            names += ["height", "height_channel"]
        if self.with_relief:
            names.append("levelling")
        if self.with_looks:
            names += [name for name in LOOKS if self.with_height or name != "height_offset"]
        return tuple(names)

    def baked(self, layer: Layer) -> Layer:
        """Return the layer with all that stays out of the arrays at its default."""
        return dataclasses.replace(_NEUTRAL, **{name: getattr(layer, name) for name in self.fields(layer)})

    def left_to_shader(self, layer: Layer) -> Layer:
        """Return the layer without the looks that the arrays hold already."""
        if not self.with_looks:
            return layer
        return dataclasses.replace(layer, **{name: getattr(_NEUTRAL, name) for name in LOOKS})
