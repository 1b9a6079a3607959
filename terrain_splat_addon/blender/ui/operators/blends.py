"""Operators that set rules to suit the terrain's heights and slopes."""

# Blender declares properties as annotations.
# mypy: disable-error-code="valid-type"

import math

import bpy
from bpy import props

from ....errors import TerrainError
from ....terrain.rules.autoblend import HeightBlend, SlopeBlend
from ....terrain.weights.compose import covered_share
from ... import state
from ...data import changes
from ...data.contents import layers_of
from ...data.properties import annotations_of
from ...data.stored_values import read
from ...ground.surfaces import surface_of
from ...layers import autoblend, edit, height_bands
from ...paint import repaint
from ..base import (
    Context,
    TerrainOperator,
    active_layer,
    active_position,
    addressed,
    draw_properties,
    hidden,
    refuse,
    show_textures,
)

_CLEAR_PAINT = props.BoolProperty(
    name="Clear Paint", description="Also remove all paint, which lies over the rules", options={"SKIP_SAVE"}
)


class _Blend(TerrainOperator):
    def blend(self, obj: bpy.types.Object) -> None:
        raise NotImplementedError

    def run(self, context: Context) -> None:
        obj = context.object
        with changes.as_one(obj):
            self.blend(obj)
            if self.clear_paint:
                repaint.clear_paint(obj)
        show_textures(context)
        if (share := covered_share(state.paint_of(obj))) > 0.5:
            self.warn([f"paint hides {share:.0%} of the rules; tick Clear Paint in the redo panel to see them"])


class Band(bpy.types.PropertyGroup):
    use: props.BoolProperty(name="Use", description="Give this layer a band of heights", default=True)


class HeightBlendOperator(_Blend):
    """Spread the layers over the terrain's heights, from sand to snow. Layers placed by slope are left as they are"""

    bl_idname = "terrain_splat.height_blend"
    bl_label = "Height Blend"
    __annotations__ = annotations_of(HeightBlend) | {
        "clear_paint": _CLEAR_PAINT,
        "bands": hidden(props.CollectionProperty, "The layers to choose from, lowest first", type=Band),
    }

    def invoke(self, context: Context, event: bpy.types.Event) -> set[str]:
        obj = context.object
        if not self.bands:
            self._offer(height_bands.suggested_bands(obj))
        try:
            used = {band.name: band.use for band in self.bands}
            tuned = height_bands.tuned_layers(obj, used, read(self, HeightBlend))
        except TerrainError as error:
            return refuse(self, error)
        if not tuned:
            return self.execute(context)
        named = ", ".join(tuned[:3]) + (f" and {len(tuned) - 3} more" if len(tuned) > 3 else "")
        return context.window_manager.invoke_confirm(
            self,
            event,
            title="Replace tuned rules?",
            message=f"Height Blend replaces the rules of {named}.",
            confirm_text="Replace",
            icon="WARNING",
            translate=False,
        )

    def _offer(self, offered: dict[str, bool]) -> None:
        for name, use in offered.items():
            band = self.bands.add()
            band.name = name
            band.use = use

    def blend(self, obj: bpy.types.Object) -> None:
        if not self.bands:
            self._offer(height_bands.listed_bands(obj))
        places = {band.name: edit.position_of(obj, band.name) for band in self.bands}
        autoblend.height_blend(obj, [places[band.name] for band in self.bands if band.use], read(self, HeightBlend))
        for band in self.bands:
            if not band.use and (rule := layers_of(obj)[edit.position_of(obj, band.name)].settings.rule).height.enabled:
                rule.enabled = False

    def draw(self, _context: Context) -> None:
        draw_properties(self.layout, self.properties, "shift", "softness", "noise", "clear_paint")
        column = self.layout.column(align=True, heading="Low to High")
        column.use_property_split = True
        for band in self.bands:
            column.prop(band, "use", text=band.name, translate=False)


class SlopeBlendOperator(_Blend):
    """Put the active layer on the terrain's steep ground, over the other rules"""

    bl_idname = "terrain_splat.slope_blend"
    bl_label = "Slope Blend"
    __annotations__ = annotations_of(SlopeBlend) | {"clear_paint": _CLEAR_PAINT}

    def invoke(self, context: Context, _event: bpy.types.Event) -> set[str]:
        # The angle remembered from last time suited another terrain.
        self.angle = 0.0
        return self.execute(context)

    def blend(self, obj: bpy.types.Object) -> None:
        self.angle = math.radians(autoblend.slope_blend(obj, active_position(obj), read(self, SlopeBlend)))


class FitHeights(TerrainOperator):
    """Start from the upper half of this terrain's heights"""

    bl_idname = "terrain_splat.fit_heights"
    bl_label = "Fit to Terrain"
    bl_options = {"UNDO", "INTERNAL"}

    brush: hidden(props.BoolProperty, "Set the brush's limits rather than the active layer's rule")
    part: hidden(props.StringProperty, "Where the range is stored, if it is neither of those")

    def run(self, context: Context) -> None:
        obj = context.object
        surface = surface_of(context.object)
        heights = surface.world_axis(2, surface.window)
        low, high = float(heights.min()), float(heights.max())
        limits = (context.workspace.terrain_splat_brush if self.brush else active_layer(obj).settings.rule).height
        if self.part:
            limits = addressed(context, self.part)
        with changes.as_one(obj):
            limits.enabled = True
            limits.fade = (high - low) / 10
            limits.min, limits.max = (low + high) / 2, high + limits.fade


CLASSES = (Band, HeightBlendOperator, SlopeBlendOperator, FitHeights)
