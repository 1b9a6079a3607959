"""Pictures that EEVEE renders from the preview."""

from pathlib import Path

import bpy
from PIL import Image

from tests.support.renders import set_camera

from . import patches
from .sheets import sheet


def views(blend: Path, scratch: Path) -> Image.Image:
    # More layers meet here than there are slots, so that the views differ.
    crowd = {"sand": (-78, 20), "leaf litter": (-75, 22.5), "pebbles": (-73, 19.5), "flagstones": (-76, 18)}
    terrain = patches.cliffs(blend.parent / "textures", *crowd)
    terrain.set_export(effort="fastest", layer_size=256)
    for layer, point in crowd.items():
        terrain.paint(layer, [point], radius=6.5, strength=0.6)
    terrain.object.terrain_splat.active_layer = terrain.layers.index("sandstone")
    set_camera((-78, 2, 17), (-77, 23, 5.5))
    scene = bpy.context.scene
    scene.render.engine = "BLENDER_EEVEE" if bpy.app.version >= (5, 0) else "BLENDER_EEVEE_NEXT"
    scene.render.resolution_x, scene.render.resolution_y, scene.render.filepath = 424, 260, str(scratch / "render.png")
    # The ground then shows its baked shadow.
    scene.eevee.taa_render_samples, scene.eevee.use_shadows, bpy.data.lights["Sun"].use_shadow = 1, False, False
    settings, panels = terrain.object.terrain_splat_preview, {}
    for view in settings.bl_rna.properties["view"].enum_items:
        settings.view = view.identifier
        bpy.ops.render.render(write_still=True)
        panels[view.name] = Image.open(scene.render.filepath).convert("RGB")
    return sheet(panels, 3)
