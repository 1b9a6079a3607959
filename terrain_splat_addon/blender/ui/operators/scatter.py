"""Operators that add and remove the kinds of plant."""

# Blender declares properties as annotations.
# mypy: disable-error-code="valid-type"

import bpy
from bpy import props

from ....errors import TerrainError
from ....terrain.rules.altitude import altitude, is_built, is_rock
from ...data import storage
from ...data.contents import Item, layers_of
from ...library import references
from ...paint import repaint
from ...plants import scatter
from ...plants.scatter_settings import can_be_plant, channel_of, is_scatter, scatters_on, terrains_of
from ...roads.owners import followed_by
from ...roads.settings import is_road
from ..base import Context, TerrainOperator, active_layer, hidden


def active_scatter(context: Context) -> bpy.types.Object | None:
    """Return the kind that the panel shows and the brush paints."""
    if is_scatter(context.object):
        return context.object
    scatters = scatters_on(context.object) if storage.is_terrain(context.object) else []
    chosen = context.workspace.terrain_splat_brush.scatter_name if context.workspace else ""
    return next((each for each in scatters if each.name == chosen), scatters[0] if scatters else None)


def chosen_scatter(context: Context) -> bpy.types.Object:
    if (found := active_scatter(context)) is None:
        raise TerrainError("the terrain has no plants yet; scatter some in the Plants panel first")
    if found.library:
        raise TerrainError(f"scatter {found.name!r} is linked from another file; edit it there")
    return found


def label_of(kind: bpy.types.Object) -> str:
    settings = kind.terrain_splat_scatter
    source = settings.collection or settings.object
    name = source.name if source else kind.name
    return f"{name} on {settings.layer}" if settings.layer else name


def grass_layer(terrain: bpy.types.Object) -> Item:
    """Return the active layer. After Slope Blend or Add Road that is rock or a road, so then return a greener one."""
    active = active_layer(terrain)
    soft = [layer for layer in layers_of(terrain) if not _is_hard(layer)]
    if not soft or not _is_hard(active):
        return active
    return min(soft, key=lambda layer: abs(altitude(layer.name) - altitude("grass")))


def plant_layer(terrain: bpy.types.Object) -> Item:
    """Return the active layer, unless it is a road's. Rock stays, since stones may be what is scattered."""
    active = active_layer(terrain)
    return grass_layer(terrain) if _has_road(active) else active


def _has_road(layer: Item) -> bool:
    return any(any(followed_by(rule.near)) for rule in layer.rules)


def _is_hard(layer: Item) -> bool:
    return _has_road(layer) or is_built(layer.name) or is_rock(layer.name)


def _is_plant(obj: bpy.types.Object) -> bool:
    return can_be_plant(obj) and not is_road(obj) and not references.is_library(obj)


def selected_plants(context: Context) -> list[bpy.types.Object]:
    selected = [obj for obj in context.selected_objects if _is_plant(obj)]
    return [obj for obj in selected if obj.parent not in selected]


def offered_plants(context: Context) -> list[scatter.Source]:
    """Return the collections that hold only plants, and then the scene's own objects that could be one."""
    mixes = [each for each in bpy.data.collections if each.all_objects and all(map(_is_plant, each.all_objects))]
    roots = (obj for obj in context.scene.objects if not obj.parent and _is_plant(obj))
    # Copies of one mesh are one plant.
    distinct = {obj.data or obj: obj for obj in sorted(roots, key=lambda obj: obj.name, reverse=True)}
    return [*mixes, *sorted(distinct.values(), key=lambda obj: obj.name)]


class ScatterOnLayer(TerrainOperator):
    """Scatter this plant wherever the layer lies, with settings that suit its size"""

    bl_idname = "terrain_splat.scatter_on_layer"
    bl_label = "Scatter on Layer"

    fit: hidden(props.BoolProperty, "Cover the whole level, with settings that suit the plant's size")
    source: hidden(
        props.EnumProperty,
        "What to scatter",
        items=(
            ("SELECTED", "Selected", "Scatter the other selected objects, or else grass"),
            ("GRASS", "Grass", "Scatter tufts of grass"),
            ("OBJECT", "Object", "Scatter the named object"),
            ("COLLECTION", "Collection", "Scatter the objects of the named collection"),
        ),
    )
    name: hidden(props.StringProperty, "The name of the object or the collection")

    def _chosen(self, context: Context) -> scatter.Source | None:
        if self.source == "GRASS":
            return None
        if self.source == "SELECTED":
            return scatter.mixed(plants) if (plants := selected_plants(context)) else None
        found = (bpy.data.objects if self.source == "OBJECT" else bpy.data.collections).get(self.name)
        if found is None:
            raise TerrainError(f"there is no {self.source.lower()} named {self.name!r}")
        return found

    def invoke(self, context: Context, _event: bpy.types.Event) -> set[str]:
        self.fit = True
        return self.execute(context)

    def run(self, context: Context) -> None:
        terrain = context.object
        source = self._chosen(context)
        values = scatter.fitted_settings(terrain, source) if self.fit else {}
        layer = active_layer(terrain)
        if self.fit:
            layer = grass_layer(terrain) if self.source == "GRASS" else plant_layer(terrain)
        made = scatter.add_scatter(terrain, layer, source, values, whole_level=self.fit)
        if context.workspace:
            context.workspace.terrain_splat_brush.scatter_name = made.name


class RemoveScatter(TerrainOperator):
    """Remove this kind of plant, with its brush strokes"""

    bl_idname = "terrain_splat.remove_scatter"
    bl_label = "Remove Plants"

    def run(self, context: Context) -> None:
        scatter.remove_scatter(chosen_scatter(context))


class ClearPlantStrokes(TerrainOperator):
    """Forget where the brush added and removed this kind of plant"""

    bl_idname = "terrain_splat.clear_plant_strokes"
    bl_label = "Clear Strokes"

    def run(self, context: Context) -> None:
        kind = chosen_scatter(context)
        for terrain in terrains_of(kind):
            if storage.holds_paint(terrain, channel_of(kind)):
                repaint.clear_paint(terrain, channel_of(kind))


class ChooseScatter(TerrainOperator):
    """Show this kind of plant's settings, and paint it with the Plants brush"""

    bl_idname = "terrain_splat.choose_scatter"
    bl_label = "Choose Plants"
    bl_options = {"INTERNAL"}
    edits = False

    name: hidden(props.StringProperty, "The scatter object's name")

    def run(self, context: Context) -> None:
        context.workspace.terrain_splat_brush.scatter_name = self.name


CLASSES = (ScatterOnLayer, RemoveScatter, ClearPlantStrokes, ChooseScatter)
