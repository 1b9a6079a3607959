"""Everything about a terrain except its paint and its shape."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

from ...base.limits import MAX_LAYERS, MAX_STAGES
from ...errors import TerrainError
from .export_settings import ExportSettings
from .layer import Layer
from .light import Light
from .shading import Shading
from .stage import Stage


class Rect(NamedTuple):
    """The object-space rectangle that the control maps cover. Their first row lies along `y_max`."""

    x_min: float
    y_min: float
    x_max: float
    y_max: float

    @property
    def width(self) -> float:
        return self.x_max - self.x_min

    @property
    def depth(self) -> float:
        return self.y_max - self.y_min


@dataclass(frozen=True)
class TerrainSpec:
    name: str
    rect: Rect
    layers: tuple[Layer, ...]
    # The id of the layer beneath all rules. It is kept by id so that reordering the list changes no ground.
    base_layer: int = 0
    stages: tuple[Stage, ...] = ()
    shading: Shading = Shading()
    export: ExportSettings = ExportSettings()
    light: Light = Light()

    def __post_init__(self) -> None:
        if not 1 <= len(self.layers) <= MAX_LAYERS:
            raise TerrainError(f"a terrain has 1 to {MAX_LAYERS} layers, not {len(self.layers)}")
        if len(self.stages) > MAX_STAGES:
            raise TerrainError(f"a terrain has at most {MAX_STAGES} stages, not {len(self.stages)}")
        for kind, items in ("layers", self.layers), ("stages", self.stages):
            for name, count in Counter(item.name for item in items).items():
                if count > 1:
                    raise TerrainError(f"{count} {kind} are named {name!r}; names must be unique")

    @property
    def active_stages(self) -> tuple[Stage, ...]:
        """The stages that run, each with coordinates of its own. One that waits for its texture does not run."""
        resolved: dict[str, Stage] = {}
        for stage in self.stages:
            resolved[stage.name] = _with_own_coordinates(stage, resolved)
        return tuple(
            stage for stage in resolved.values() if stage.enabled and (stage.texture or not stage.reads_texture)
        )

    @property
    def has_distant_detail(self) -> bool:
        """A flat colour is meant to be flat, and gets none."""
        return self.shading.distant_detail > 0 and any(layer.albedo for layer in self.layers)

    def wants_patterns(self, layer: Layer) -> bool:
        """Tell whether anti-tiling may turn and shift a layer. A flat colour would look the same."""
        return self.shading.anti_tiling and layer.has_pictures and layer.anti_tiling != "off"

    def wants_sides(self, layer: Layer) -> bool:
        """Tell whether baked cliffs lay a layer from the side on steep faces. A flat colour cannot smear."""
        return self.shading.cliffs == "baked" and layer.has_pictures and not layer.from_above

    @property
    def bakes_cliffs(self) -> bool:
        return any(map(self.wants_sides, self.layers))

    @property
    def has_variants(self) -> bool:
        """Whether an index may name a variant of a layer, rather than the layer."""
        return self.bakes_cliffs or any(map(self.wants_patterns, self.layers))

    @property
    def has_layings(self) -> bool:
        """Whether a slot's row of the table may say how its pictures lie. The looks are then baked into the arrays."""
        return self.has_variants or any(layer.angle for layer in self.layers)

    @property
    def has_road_pictures(self) -> bool:
        """Whether a rule lays its layer's picture along a curve."""
        return any(rule.active and rule.near.enabled and rule.near.along for each in self.layers for rule in each.rules)

    def check_stages(self) -> None:
        """Refuse stages that are only half set up, which the preview passes over but an export must not."""
        running = {stage.name for stage in self.active_stages}
        for stage in self.stages:
            if stage.enabled and stage.name not in running:
                raise TerrainError(f"stage {stage.name!r} reads a texture but has none")


def _with_own_coordinates(stage: Stage, earlier: dict[str, Stage]) -> Stage:
    if stage.coordinates != "stage":
        return stage
    if stage.source_stage not in earlier:
        raise TerrainError(
            f"stage {stage.name!r} takes its coordinates from {stage.source_stage!r}, which is not an earlier stage"
        )
    source = earlier[stage.source_stage]
    (scale_u, scale_v), (offset_u, offset_v) = stage.scale, stage.offset
    return replace(
        stage,
        coordinates=source.coordinates,
        uv_map=source.uv_map,
        scale=(source.scale[0] * scale_u, source.scale[1] * scale_v),
        offset=(source.offset[0] * scale_u + offset_u, source.offset[1] * scale_v + offset_v),
    )
