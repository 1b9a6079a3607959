"""What the viewport shows of a terrain, on `Object.terrain_splat_preview`. None of it changes an export."""

import bpy
from bpy import props

from ..data import changes

_VIEWS = (
    ("shipped", "As Shipped", "What the phone draws, before texture compression"),
    ("codec", "With Compression", "What the phone draws, with the artefacts of the first target's codec"),
    ("painted", "As Painted", "The weights with no slot budget. What the slots drop shows in its layer's mean colour"),
    ("layer", "Layer Weight", "The active layer's weight as painted, from black to white"),
    ("layer_colors", "Layer Colours", "The weights as painted, with a plain colour for each layer"),
    ("heat_map", "Lost Weight", "What the slot budget drops: blue for nothing, yellow for 15%, red for 35% or more"),
)


def _changed(group: bpy.types.PropertyGroup, _context: bpy.types.Context) -> None:
    changes.announce(group.id_data)


_PROPERTIES = {
    "view": props.EnumProperty(
        items=_VIEWS, name="View", description="What the terrain's material shows", update=_changed, options=set()
    ),
    "solo": props.BoolProperty(
        name="Solo",
        description="Show only the active layer's textures, and the other layers in plain grey",
        update=_changed,
        options=set(),
    ),
    "node_group": props.PointerProperty(
        type=bpy.types.NodeTree, name="Node Group", description="The terrain's nodes, for use in any material"
    ),
    "material": props.PointerProperty(
        type=bpy.types.Material, name="Material", description="The material made for the preview"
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
