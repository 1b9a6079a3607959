"""Make a level of a tiled set."""

from dataclasses import replace

import bpy

from ...errors import TerrainError, naming
from ...terrain.model.layer import Layer
from ...terrain.recipe.tiled import TiledImport, load_set
from ...terrain.weights.channels import TINT
from .. import create, state
from ..data import changes
from ..data.contents import layers_of
from ..data.properties import unique_name
from ..data.stored_values import check_writable, write
from ..ground.space import metres_per_unit
from ..roads.point_curves import lay_points
from .join import join
from .layout import levels


def import_level(request: TiledImport) -> tuple[list[bpy.types.Object], list[str]]:
    """Return the new, selected terrains, centred on the origin, and notes on what was assumed."""
    with naming(request.origin):
        loaded = load_set(request)
        for part in (*loaded.spec.layers, *loaded.spec.stages):
            create.check_pictures(part)
            check_writable(part)
        name = request.name or unique_name(loaded.spec.name, {level.name for level in levels()})
        # The layers' settings come last, so that a rule's points are laid once, and on a terrain that is in place.
        bare = tuple(Layer(layer.id, layer.name) for layer in loaded.spec.layers)
        made: list[bpy.types.Object] = []
        try:
            for tile in loaded.tiles:
                x, y = tile.numbers
                spec = replace(loaded.spec, name=f"{name} x{x} y{y}", layers=bare)
                made.append(create.terrain_from_heightmap(spec, tile.heightmap, tile.paint))
                made[-1].location.xy = [metres / metres_per_unit() for metres in tile.centre]
                if tile.tint:
                    state.store_paint(made[-1], tile.tint, channel=TINT.name)
            notes = loaded.notes + join(made, name, touching=False)
        except TerrainError:
            bpy.data.batch_remove([*made, *(obj.data for obj in made)])
            raise
    written = list(zip((layer.settings for layer in layers_of(made[0])), loaded.spec.layers, strict=True))
    with changes.as_one(made[0]):
        for item, layer in written:
            write(item, layer)
        lay_points(made[0], written)
    for obj in made:
        obj.select_set(True)
    bpy.context.view_layer.objects.active = made[0]
    return made, notes
