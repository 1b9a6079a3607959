import numpy as np

from tests.paint.ground import grid_object, saved_picture


def painted(base, *others):
    """A small terrain with a spot of each layer but the first."""
    from terrain_splat_addon import api

    terrain = api.make_terrain(grid_object(vertices=3), 33, base)
    terrain.set_export(layer_size=8, targets="raw")
    for number, name in enumerate(others):
        terrain.add_layer(name)
        terrain.paint(name, [(20 * number - 20, 0)], radius=8, strength=1)
    return terrain


def spec(terrain):
    from terrain_splat_addon.blender import state

    return state.spec_of(terrain.object)


def layer(terrain, name):
    return spec(terrain).layers[terrain.layers.index(name)]


def planes(terrain):
    return dict(zip(terrain.layers, np.moveaxis(terrain.weights(), -1, 0), strict=True))


def saved_color(path, color):
    return saved_picture(path, np.full((8, 8, 3), color))


def assert_same_paint(terrain, before):
    now = planes(terrain)
    for name, weights in before.items():
        np.testing.assert_array_equal(now[name], weights)
