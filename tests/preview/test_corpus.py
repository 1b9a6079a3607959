"""Real terrains in the material that the add-on makes for them."""

import numpy as np

from tests.preview import scenes
from tests.support import gl, renders


def test_generated16_and_worldsend109_render(bpy, corpus, tmp_path):
    from terrain_splat_addon import api
    from terrain_splat_addon.blender import preview

    made = [api.import_recipe(corpus / "terrains" / name / "recipe.toml") for name in ("generated16", "worldsend109")]
    for terrain, x in zip(made, (-300, 520), strict=True):
        terrain.set_export(layer_size=64, targets="raw")
        terrain.object.location.x, terrain.object.scale.z = x, 0.1
    renders.add_sun((0, 0.5, 1))
    renders.set_camera((240, 0, 1000), width=1600)
    ours = renders.render((300, 200), cycles=True)
    for terrain in made:
        assert not preview.problem(terrain.object)
        assert len(set(scenes.images_of(terrain.object).values())) <= 14
        terrain.export(tmp_path)
        theirs = gl.render_export(tmp_path, renders.gl_camera(), (300, 200), sun=(0, 0.5, 1))
        ground = theirs[..., 3] > 0
        assert theirs[ground, :3].std(axis=0).min() > 0.05
        # The two light a surface by different formulas.
        print("corpus", renders.differences(ours, theirs))
        assert renders.differences(ours, theirs)[0] < 6
        assert np.corrcoef(ours[ground, 1], theirs[ground, 1])[0, 1] > 0.95
