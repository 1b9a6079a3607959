"""Bring one terrain's nodes and images up to date, redoing only what differs."""

import dataclasses
from collections.abc import Callable, Sequence
from functools import partial

import bpy
import numpy as np

from ...base.cache import Cache
from ...errors import TerrainError, naming
from ...export.control.variant_table import variant_table
from ...export.layers.pictures import stage_levels
from ...export.tiles.cutting import Tiling
from ...solver.variants import Variant
from ...terrain.caves.weights import CaveWeights
from ...terrain.distant_detail import DistantDetail
from ...terrain.macro import Macro
from ...terrain.model.spec import TerrainSpec
from ...terrain.model.stage import Stage
from ...terrain.weights.channels import CHANNELS, HOLES, TINT
from ...terrain.weights.grid import Shape, WeightGrid, Window
from ...views.preview import background
from ...views.preview.baked_pictures import UNLIT, LightPicture
from ...views.preview.cave_pixels import CavePicture, cave_picture
from ...views.preview.channel_pictures import HolesPicture, TintPicture
from ...views.preview.control_maps import ControlMaps, Plan
from ...views.preview.control_pixels import ControlPatch
from ...views.preview.layer_atlas import PATCH_PLACE, TABLE_SHAPE, LayerAtlas, fingerprint
from ...views.preview.stale import Part, Stale
from ...views.preview.varied_maps import VariantPlan
from ...views.preview.views import View, layer_color
from .. import state
from ..data import storage
from ..data.contents import layers_of
from ..ground.caves import sites_of
from ..ground.mesh import world_matrix
from ..levels.layout import level_of, record_of
from ..light.settings import light_of
from ..paint.cave_paint import cave_weights_of
from . import group as nodes
from . import pictures
from .baking import Baked, detail_inputs, light_inputs
from .borders import BENDS, NO_BENDS, bend_pixels
from .cave_nodes import CAVES, cave_values
from .layer_nodes import BlendOptions
from .light_nodes import LIGHT, light_values
from .material import own_group, show_holes, show_light
from .road_nodes import ROADS, ShownRoads
from .space_nodes import space_values
from .stage_nodes import lookup_of
from .values import blend_values, cascade_values, hole_values, size_in_metres

_NO_OVERLAY = np.zeros((1, 1, 4), np.uint8)
# In seconds. Dragging a slider should not start a process at every step.
_BAKE_PAUSE = 0.2
# Older Metal allows a material 16 samplers, and EEVEE needs some of its own.
_MAX_IMAGES = 14


class Preview:
    """This records what one terrain's images were made from. It keeps no reference into Blender's data."""

    def __init__(self) -> None:
        self.maps: ControlMaps | None = None
        self.stale = Stale()
        self.problems: list[str] = []
        self.active_layer = -1
        # The nodes were built for this many slots.
        self._slots = 0
        self._wanted_layers: LayerAtlas | None = None
        self._table = np.zeros(TABLE_SHAPE, np.float32)
        # The table was made by this function, for these variants.
        self._make_table: Callable[[Sequence[Variant]], np.ndarray] | None = None
        self._variants: tuple[Variant, ...] = ()
        self._patch = ControlPatch()
        self._tint = TintPicture()
        self._channels: dict[str, HolesPicture | TintPicture] = {HOLES.name: HolesPicture(), TINT.name: self._tint}
        # Calling `Baked[...]` would leave the class in a cache of `typing`, and the bpy module would hang at exit.
        self._detail: Baked[DistantDetail] = Baked("the preview's distant detail")
        self._light: Baked[LightPicture] = Baked("the preview's light")
        self._shows_light = False
        self._shows_caves = False
        self._has_weights = False
        self._caves: CavePicture | None = None
        # This is None unless a road's picture follows its curve.
        self._roads: ShownRoads | None = None
        # This is None unless the terrain was joined to a level.
        self._bends: np.ndarray | None = None
        # The paint that a stroke is changing is kept by channel, and shows in place of what is stored.
        self.unstored: dict[str, WeightGrid] = {}
        # The full control image lacks this window, so the patch shows it.
        self._unsent: Window | None = None
        # For each role, this has the session id of the image that holds our pixels.
        self._uploaded: dict[str, int] = {}

    def forget_uploads(self) -> None:
        """Undo can bring back an image with other pixels."""
        self._uploaded.clear()

    def has_layers(self, obj: bpy.types.Object) -> bool:
        """Tell whether `update_look` would be quick. If not, `load_layers` should come first."""
        layers = self._wanted_layers = _layer_atlas(obj, state.spec_of(obj))
        return not layers.reads_pictures or bool(_found_atlases(layers)) or background.has_ended(layers.key)

    def load_layers(self) -> bool:
        """Have another process read the layers' pictures, and tell whether they are there."""
        layers = self._wanted_layers
        assert layers
        return bool(_found_atlases(layers)) or background.run(layers.key, "the preview's layers", lambda: layers.load)

    def update_look(self, obj: bpy.types.Object) -> ControlMaps:
        """Follow everything but the weights."""
        spec = state.spec_of(obj)
        self.problems = []
        settings = obj.terrain_splat_preview
        self.active_layer = obj.terrain_splat.active_layer
        active = spec.layers[min(max(self.active_layer, 0), len(spec.layers) - 1)].id
        layers = _layer_atlas(obj, spec)
        images = self._atlases(layers)

        plan = Plan(storage.shape_of(obj), spec.export.slots, Tiling(*spec.export.tiles), spec.export.control_mips)
        view = _view(settings.view, layers, active, images["albedo"]["means"])
        maps = self.maps
        if maps is None or maps.plan != plan:
            maps = self.maps = ControlMaps(plan, view, self.stale)
            self._patch = ControlPatch(maps.shape)
            self.forget_uploads()
        # In a level, patterns and pictures run on across the borders.
        level = level_of(obj)
        place = level.place(obj)
        scale = _scale_of(obj)
        variant_plan = _variant_plan(
            spec, size_in_metres(spec, scale), maps.shape, place.first_texel, joined=len(level.members) > 1
        )
        maps.set_view(view, variant_plan)
        self._make_table = partial(layers.table, active if settings.solo else None)
        self._draw_table(maps)

        self._tint.macro = Macro.of(spec, world_matrix(obj))
        self._tint.wants_detail = spec.has_distant_detail
        if spec.has_distant_detail and self._detail.want(*detail_inputs(obj, spec)):
            self.stale.mark(Part.DETAIL, pause=_BAKE_PAUSE)
        for name in CHANNELS:
            self._draw_channel(name, self.unstored.get(name) or state.paint_of(obj, name))
        painted = tuple(self._channel_pixels())

        group = own_group(obj)
        shading = spec.shading
        # Until the weights are there, the mesh tells. That spares building the nodes twice.
        self._shows_caves = bool(self._caves if self._has_weights else sites_of(obj))
        crisp = shading.transition > 0
        self._roads = (self._roads or ShownRoads()) if spec.has_road_pictures else None
        options = BlendOptions(
            maps.slots,
            spec.export.normals,
            shading.reads_heights,
            spec.has_layings,
            crisp,
            self._shows_caves,
            bool(self._roads),
        )
        self._slots = maps.slots
        joined = record_of(obj) is not None
        if joined != (self._bends is not None):
            self._bends = NO_BENDS if joined else None
        self._shows_light = spec.light.is_baked
        # Every terrain has a control map, a patch, a table and an overlay.
        taken = 4 + len(images) + len(painted) + self._shows_caves + bool(self._roads) + joined + self._shows_light
        mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        # In Edit Mode the evaluated mesh has no attributes to ask.
        has_colors = any(source.color_attributes.default_color_name for source in (mesh, obj.data))
        stages = self._stages(spec, layers.target, mesh, images, room=_MAX_IMAGES - taken)
        vertex_colors = has_colors and any(stage.reads_vertex_color for stage in stages)
        images = nodes.images_of(group) | images
        lookups = tuple(map(lookup_of, stages))
        structure = nodes.Structure(
            options, lookups, vertex_colors, painted, joined, self._patch.side, self._shows_light
        )
        nodes.build(group, structure)
        nodes.set_images(group, images)
        values = blend_values(spec, layers, maps, scale) | {"position offset": place.offset} | space_values(obj)
        nodes.set_values(group, values | cascade_values(stages, has_vertex_colors=vertex_colors))
        if self._caves:
            nodes.set_values(group, cave_values(self._caves))
        if self._roads:
            if self._roads.has_old_proportions(spec) and self._roads.follow(obj, spec, maps.shape):
                self._uploaded.pop(ROADS, None)
            nodes.set_values(group, self._roads.values)
        if HOLES.name in painted:
            nodes.set_values(group, hole_values(storage.shape_of(obj, HOLES.name)))
            show_holes(obj)
        if self._shows_light:
            self._set_light_values(obj)
            show_light(obj)
        return maps

    def follow_weights(self, obj: bpy.types.Object, weights: WeightGrid) -> None:
        """Each layer has its own strength of distant detail."""
        self._has_weights = True
        self._tint.weights = weights
        self._draw_tint(obj)
        spec = state.spec_of(obj)
        self.follow_caves(obj, cave_weights_of(obj, spec, weights))
        if self._roads and self._roads.follow(obj, spec, weights.shape):
            self._uploaded.pop(ROADS, None)
            nodes.set_values(obj.terrain_splat_preview.node_group, self._roads.values)

    def follow_caves(self, obj: bpy.types.Object, caves: CaveWeights | None) -> None:
        """A terrain's first cave needs new nodes, and so does losing its last."""
        columns = {layer_id: column for column, layer_id in enumerate(sorted(layer.id for layer in layers_of(obj)))}
        self._caves = cave_picture(caves, columns) if caves else None
        self._uploaded.pop(CAVES, None)
        if self._shows_caves != bool(self._caves):
            self.update_look(obj)
        elif self._caves:
            nodes.set_values(obj.terrain_splat_preview.node_group, cave_values(self._caves))

    def bake_detail(self, obj: bpy.types.Object, *, wait: bool = False) -> None:
        if not self._tint.wants_detail or self._detail.work(wait=wait):
            self.stale.clear(Part.DETAIL)
            self._tint.detail = self._detail.result
            self._draw_tint(obj)

    def bake_light(self, obj: bpy.types.Object, *, wait: bool = False) -> None:
        """The last bake stays until the next one is there."""
        if self._shows_light:
            if self._light.want(*light_inputs(obj)):
                if not self._light.work(wait=wait):
                    return
                self._uploaded.pop(LIGHT, None)
            self._set_light_values(obj)
        self.stale.clear(Part.LIGHT)

    def _set_light_values(self, obj: bpy.types.Object) -> None:
        values = light_values(light_of(obj), self._light.result or UNLIT, level_of(obj).scene)
        nodes.set_values(obj.terrain_splat_preview.node_group, values)

    def _draw_tint(self, obj: bpy.types.Object) -> None:
        self._draw_channel(TINT.name, self.unstored.get(TINT.name) or state.paint_of(obj, TINT.name))

    def _draw_table(self, maps: ControlMaps) -> None:
        assert self._make_table
        self._variants = maps.varied.shown if maps.varied else ()
        table = self._make_table(self._variants)
        if not np.array_equal(table[:PATCH_PLACE], self._table[:PATCH_PLACE]):
            self._table = table
            self._uploaded.pop("table", None)

    def settle(self, obj: bpy.types.Object, maps: ControlMaps) -> None:
        """Make the control maps exact. Another slot count then needs other nodes."""
        maps.settle()
        if maps.slots != self._slots:
            self.update_look(obj)

    def follow_ground(self, obj: bpy.types.Object) -> None:
        """The light along a level's borders follows the meshes."""
        if self._bends is not None and not np.array_equal(bends := bend_pixels(obj), self._bends):
            self._bends = bends
            self._uploaded.pop(BENDS, None)

    def show_unstored(self, obj: bpy.types.Object) -> None:
        """Show a stroke in progress. A channel's first paint needs new nodes, and so does erasing its last."""
        painted = self._channel_pixels().keys()
        for name, paint in self.unstored.items():
            self._draw_channel(name, paint)
        if painted != self._channel_pixels().keys():
            self.update_look(obj)
        self.upload(obj, tag=False)

    def _draw_channel(self, name: str, paint: WeightGrid) -> None:
        if self._channels[name].follow(paint):
            self._uploaded.pop(name, None)

    def _channel_pixels(self) -> dict[str, np.ndarray]:
        return {name: picture.pixels for name, picture in self._channels.items() if picture.pixels is not None}

    def upload(self, obj: bpy.types.Object, *, whole: bool = False, tag: bool = True) -> None:
        """Send what was drawn to Blender. With `whole`, nothing is left to the patch."""
        maps = self.maps
        group = obj.terrain_splat_preview.node_group
        if maps is None or group is None:
            return
        if maps.varied and maps.varied.shown is not self._variants:
            self._draw_table(maps)
        images = nodes.images_of(group)
        changed, maps.changed = maps.changed, None
        wanted: dict[str, np.ndarray] = {
            "control": maps.picture,
            "patch": self._patch.pixels,
            "table": self._table,
            "overlay": _NO_OVERLAY if maps.overlay is None else maps.overlay,
            **self._channel_pixels(),
        }
        if self._caves:
            wanted[CAVES] = self._caves.pixels
        if self._roads:
            wanted[ROADS] = self._roads.picture.pixels
        if self._bends is not None:
            wanted[BENDS] = self._bends
        if self._shows_light:
            wanted[LIGHT] = (self._light.result or UNLIT).pixels
        stale = {role for role in wanted if role not in images or self._uploaded.get(role) != images[role].session_uid}
        if changed:
            self._unsent = changed.union(self._unsent or changed)
            stale |= {"patch"} if maps.overlay is None else {"patch", "overlay"}
            if not self._patch.cover(maps.picture, maps.shape, self._unsent, changed):
                stale.add("control")
        if "control" in stale or (whole and self._unsent):
            stale |= {"control", "patch"}
            self._patch.close()
            self._unsent = None
        if tuple(self._table[PATCH_PLACE, 0]) != self._patch.place:
            self._table[PATCH_PLACE, 0] = self._patch.place
            stale.add("table")
        for role in stale:
            image = pictures.rewritten(images.get(role), role, wanted[role], srgb=role in ("overlay", TINT.name))
            if image != images.get(role):
                nodes.set_images(group, {role: image})
            elif tag:
                image.update_tag()
            self._uploaded[role] = image.session_uid
        if stale:
            # This has EEVEE start its samples again.
            obj.update_tag(refresh={"OBJECT"})

    def _atlases(self, layers: LayerAtlas) -> dict[str, bpy.types.Image]:
        if not (images := _found_atlases(layers)):
            loaded = background.result(layers.key, lambda: layers.load)
            for role, pixels in loaded.by_role.items():
                key = f"{role} {layers.key}"
                images[role] = pictures.find(key) or pictures.create(role, pixels, srgb=role == "albedo", key=key)
            images["albedo"]["means"] = loaded.means.ravel().tolist()
            images["albedo"]["problems"] = "\n".join(loaded.problems)
        self.problems += images["albedo"]["problems"].splitlines()
        if layers.dropped_levels:
            self.problems.append(
                f"the preview shows the layers at {layers.size} px, as more would take too much memory"
            )
        return images

    def _stages(
        self, spec: TerrainSpec, target: str, mesh: bpy.types.Mesh, images: dict[str, bpy.types.Image], room: int
    ) -> list[Stage]:
        """Return the stages that can be shown, and add their pictures to `images`."""
        running: tuple[Stage, ...] = ()
        shown: list[Stage] = []
        try:
            running = spec.active_stages
            spec.check_stages()
        except TerrainError as error:
            self.problems.append(str(error))
        for stage in running:
            try:
                with naming(f"stage {stage.name!r}"):
                    if stage.reads_texture:
                        _check_uv_map(stage, mesh)
                        if sum(each.reads_texture for each in shown) >= room:
                            raise TerrainError(
                                f"it ships, but the preview leaves it out, as EEVEE has room for only {room} stages "
                                "with textures on this terrain"
                            )
                        images[f"stage {len(shown)}"] = _stage_image(stage, spec, target)
                shown.append(stage if stage.reads_texture else dataclasses.replace(stage, texture=None))
            except TerrainError as error:
                self.problems.append(str(error))
        return shown


def _layer_atlas(obj: bpy.types.Object, spec: TerrainSpec) -> LayerAtlas:
    return LayerAtlas(spec, spec.export.targets[0] if obj.terrain_splat_preview.view == "codec" else "raw")


def _scale_of(obj: bpy.types.Object) -> list[float]:
    return np.linalg.norm(world_matrix(obj)[:3, :3], axis=0).tolist()


def _variant_plan(
    spec: TerrainSpec, size: tuple[float, float], shape: Shape, origin: tuple[int, int], *, joined: bool
) -> VariantPlan | None:
    if not spec.has_variants:
        return None
    texel_size = max(metres / (texels - 1) for metres, texels in zip(size, shape, strict=True))
    return VariantPlan(variant_table(spec, texel_size, joined=joined), origin, joined)


def _found_atlases(layers: LayerAtlas) -> dict[str, bpy.types.Image]:
    """Return the image of every role, or nothing if one is missing."""
    found = {role: pictures.find(f"{role} {layers.key}") for role in layers.roles}
    return found if all(found.values()) else {}


def _view(name: str, layers: LayerAtlas, active: int, means: list[float]) -> View:
    ids = tuple(layer.id for layer in layers.layers)
    if name == "painted":
        return View(name, ids, tuple(map(tuple, layers.mean_colors(np.reshape(means, (-1, 3))).tolist())))
    if name == "layer":
        return View(name, ids, tuple((float(layer_id == active),) * 3 for layer_id in ids))
    if name == "layer_colors":
        return View(name, ids, tuple(map(layer_color, ids)))
    return View("shipped" if name == "codec" else name, ids)


def _check_uv_map(stage: Stage, mesh: bpy.types.Mesh) -> None:
    names = mesh.uv_layers.keys() + mesh.original.uv_layers.keys()
    if stage.coordinates == "uv" and not (stage.uv_map in names if stage.uv_map else names):
        raise TerrainError(f"the mesh has no UV map {stage.uv_map!r}" if stage.uv_map else "the mesh has no UV map")


def _stage_image(stage: Stage, spec: TerrainSpec, target: str) -> bpy.types.Image:
    assert stage.texture is not None
    srgb, wrap = stage.color_space == "srgb", stage.wrap == "repeat"
    encoding = (spec.export.albedo_block, spec.export.effort) if target != "raw" else ()
    key = "stage " + fingerprint(stage.texture, srgb, wrap, target, *encoding)
    if found := pictures.find(key):
        return found
    levels = stage_levels(stage.texture, srgb=srgb, target=target, wrap=wrap, settings=spec.export, cache=Cache())
    return pictures.create("stage", levels[0][::-1], srgb=srgb, key=key)
