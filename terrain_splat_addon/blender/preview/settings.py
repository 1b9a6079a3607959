"""What the viewport shows of a terrain, on `Object.terrain_splat_preview`. None of it changes an export."""

import bpy
from bpy import props

from ..data import changes

_VIEWS = (
    ("shipped", "As in the Game", "Show what the phone draws, before texture compression"),
    ("codec", "With Compression", "Show what the phone draws, with the texture compression of the first platform"),
    ("painted", "As Painted", "Show every layer, however many overlap. Those that a game drops are a flat colour"),
    ("layer", "Layer Weight", "Show where the active layer lies, from black to white"),
    ("layer_colors", "Layer Colours", "Show each layer in a flat colour of its own"),
    (
        "heat_map",
        "Lost Paint",
        "Show where too many layers overlap: blue loses nothing, yellow 15% and red 35% or more",
    ),
)


def _changed(group: bpy.types.PropertyGroup, _context: bpy.types.Context) -> None:
    changes.announce(group.id_data)


_PROPERTIES = {
    "view": props.EnumProperty(
        items=_VIEWS,
        name="View",
        description="Choose what the viewport shows of the terrain",
        update=_changed,
        options=set(),
    ),
    "solo": props.BoolProperty(
        name="Solo",
        description="Show only the active layer's textures, and the other layers in plain grey",
        update=_changed,
        options=set(),
    ),
    "node_group": props.PointerProperty(
        type=bpy.types.NodeTree, name="Node Group", description="Use these nodes to show the terrain in any material"
    ),
    "material": props.PointerProperty(
        type=bpy.types.Material, name="Material", description="Use this material to show the preview"
    ),
}
_Group = type("TerrainSplatPreview", (bpy.types.PropertyGroup,), {"__annotations__": _PROPERTIES})


def register() -> None:
    bpy.utils.register_class(_Group)
    bpy.types.Object.terrain_splat_preview = props.PointerProperty(
        type=_Group, name="Terrain Splat Preview", description="How the viewport shows the terrain"
    )


def unregister() -> None:
    del bpy.types.Object.terrain_splat_preview
    bpy.utils.unregister_class(_Group)
