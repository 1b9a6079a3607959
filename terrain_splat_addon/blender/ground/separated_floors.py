"""Version 0.2 could make a cave's floor a terrain of its own. A level would ship without it, so it is put back."""

from dataclasses import replace

import bmesh
import bpy
import numpy as np

from ...terrain.caves.weights import covering, ground_weights
from ...terrain.model.layer import Layer
from ...terrain.model.rule import Rule
from .. import state
from ..data import storage
from ..data.arrays import array_of
from ..data.stored_values import write
from ..layers import edit
from ..levels.layout import record_of
from ..light.roofs import roof_of, set_roof
from ..paint.cave_paint import cave_layers_of, cave_paint_of
from .surfaces import own_surface_of

# Where the cave's rules come this near to the floor's weights, they stay live under its paint.
_ALIKE = 0.02


def find_roof(floor: bpy.types.Object) -> None:
    """Note the terrain that it was cut out of: one in the same place, with which it shares vertices but no face."""
    if not storage.is_terrain(floor) or record_of(floor):
        return
    for other in filter(storage.is_terrain, bpy.data.objects):
        is_placed_alike = (other.matrix_basis, other.parent) == (floor.matrix_basis, floor.parent)
        if is_placed_alike and other.library == floor.library and _was_cut_from(floor, other):
            set_roof(floor, other)


def _was_cut_from(floor: bpy.types.Object, other: bpy.types.Object) -> bool:
    def shared(collection: str, name: str) -> int:
        own, theirs = (array_of(getattr(obj.data, collection), name, np.float32, 3) for obj in (floor, other))
        return len(np.intersect1d(own.view("V12"), theirs.view("V12")))

    inner, outer = np.array(storage.rect_of(floor)), np.array(storage.rect_of(other))
    is_within = (inner[:2] >= outer[:2]).all() and (inner[2:] <= outer[2:]).all() and (inner != outer).any()
    return bool(is_within and shared("vertices", "co") >= 3 and not shared("polygons", "center"))


def put_back() -> None:
    """Join each such floor to its cave, if that is in a level. The floor's object stays in the file, in no scene."""
    for floor in filter(storage.is_terrain, bpy.data.objects):
        roof = roof_of(floor)
        if not (roof and record_of(roof) and floor.users_scene) or record_of(floor):
            continue
        is_editable = not any(storage.is_read_only(obj) or obj.mode != "OBJECT" for obj in (floor, roof))
        if is_editable and floor.matrix_basis == roof.matrix_basis:
            # This comes first, since reading a mesh can call this function again.
            set_roof(floor, None)
            _join(floor, roof)
            _take_paint(floor, roof)
            floor.use_fake_user = True
            for collection in floor.users_collection:
                collection.objects.unlink(floor)


def _join(floor: bpy.types.Object, roof: bpy.types.Object) -> None:
    editable = bmesh.new()
    for obj in roof, floor:
        editable.from_mesh(obj.data)
    bmesh.ops.remove_doubles(editable, verts=[vertex for vertex in editable.verts if vertex.is_boundary], dist=1e-6)
    if roof.data.users > 1 or roof.data.library:
        roof.data = roof.data.copy()
    editable.to_mesh(roof.data)
    editable.free()
    roof.data.update()


def _take_paint(floor: bpy.types.Object, roof: bpy.types.Object) -> None:
    spec = state.spec_of(floor)
    weights = state.weights_of(floor, spec)
    used = [layer for layer in spec.layers if layer.id in weights.layer_ids()]
    ids = [_id_on(roof, layer) for layer in used]
    roof_spec = state.spec_of(roof)
    if not (found := cave_layers_of(roof, roof_spec, state.weights_of(roof, roof_spec))):
        return
    layers, paint = found
    sites = layers.sites
    surface = own_surface_of(floor)
    shown, painted = np.zeros((2, *paint.shape), np.float32)
    for values, grid in (shown, weights), (painted, state.paint_of(floor)):
        values[[layers.ids.index(each) for each in ids]] = ground_weights(
            sites, surface, grid, [each.id for each in used]
        )
    x, y, z = (sites.positions / sites.scale - sites.offset).T
    is_floor = (np.abs(surface.height_at(x, y) - z) * sites.scale[2] < sites.cell) & (sites.normals[:, 2] > 0.05)
    margin = sites.cell / sites.scale[:2].min()
    left, bottom, right, top = np.add(surface.rect, [-margin, -margin, margin, margin])
    is_floor &= (x > left) & (x < right) & (y > bottom) & (y < top)
    is_alike = np.abs(covering(painted, layers.rules) - shown).max(axis=0) < _ALIKE
    paint[:, is_floor] = np.where(is_alike, painted, shown)[:, is_floor]
    state.store_cave_paint(roof, cave_paint_of(roof).with_values(sites, layers.ids, paint))


def _id_on(roof: bpy.types.Object, layer: Layer) -> int:
    """Return the id of the roof's layer that looks the same, which is added if there is none."""
    look = replace(layer, rule=Rule(), more_rules=(), locked=False)
    for other in state.spec_of(roof).layers:
        if replace(other, id=layer.id, rule=Rule(), more_rules=(), locked=False) == look:
            return other.id
    added = edit.add_layer(roof, {"name": layer.name})
    write(added.settings, replace(look, name=added.name))
    return added.id
