import numpy as np

from terrain_splat_addon.export.layers.convention import apparent_convention
from terrain_splat_addon.export.layers.naming import recognise_maps
from terrain_splat_addon.export.layers.normals import unit_vectors
from terrain_splat_addon.pictures.images.read import read_image
from terrain_splat_addon.terrain.recipe.load import snapshot_recipe
from terrain_splat_addon.terrain.recipe.parse import parse_recipe
from test_scenes.valley import write_valley
from tests.support.exports import folder_bytes


def test_the_scene_is_the_same_every_time(valley, tmp_path):
    assert folder_bytes(write_valley(tmp_path, texture_size=64).parent) == folder_bytes(valley.parent)


def test_every_layer_shows_somewhere(valley):
    snapshot = snapshot_recipe(parse_recipe(valley))
    weights = snapshot.weights.to_dense([layer.id for layer in snapshot.spec.layers])
    assert (weights.mean(axis=(0, 1)) > 0.003).all()


def test_the_textures_tile_and_are_recognised_by_name(valley):
    found = {each.albedo: each for each in recognise_maps((valley.parent / "textures").rglob("*"))}
    for layer in parse_recipe(valley).spec.layers:
        for role in "albedo", "normal", "height", "roughness":
            assert getattr(found[layer.albedo.path], role) == getattr(layer, role).path
            pixels = read_image(getattr(layer, role)).astype(float)
            for axis in 0, 1:
                steps = np.abs(pixels - np.roll(pixels, 1, axis)).mean(axis=(1 - axis, 2))
                assert steps[0] <= 1.2 * steps[1:].max()
        assert apparent_convention(unit_vectors(read_image(layer.normal), has_z=True)) == "opengl"
