"""Which methods each table compares."""

from dataclasses import replace

from . import methods
from .scene import Scene
from .shaders import with_slots

ALL_LOOKS = {"anti_tiling": True, "cliffs": "baked", "transition": 8.0}


def for_quality(scene):
    yield methods.all_layers(scene.dense, scene.features)
    yield methods.four_corners(scene.dense, scene.features)
    for slots in 2, 3, 4:
        for make in methods.solved, methods.best_in_shader, methods.sorted_slots, methods.modulo_slots:
            yield make(scene.dense, with_slots(scene.features, slots))


def for_speed(scene):
    dense, three, two = scene.dense, scene.features, with_slots(scene.features, 2)
    yield methods.all_layers(dense, three)
    yield methods.four_corners(dense, three)
    yield methods.four_corners(dense, three, agree=True)
    yield methods.best_in_shader(dense, three)
    yield methods.best_in_shader(dense, three, gpu_mips=True)
    yield scene.shipped("**Ours, 3 slots**")
    yield methods.best_in_shader(dense, two, gpu_mips=True)
    yield methods.solved(dense, two)


def for_looks(snapshot, folder, layer_size):
    """Pairs of a scene and a method. Best 3 has the GPU's mips, which is its cheaper form."""
    snapshot = with_a_cliff(snapshot)
    flat = Scene(snapshot, folder / "flat", layer_size, height_blend=True)
    steep = Scene(snapshot, folder / "steep", layer_size, keep_cliffs=True, height_blend=True)
    cases = []
    for hex_tiling, triplanar in (True, False), (False, True), (True, True):
        extras = {"hex_tiling": hex_tiling, "triplanar": triplanar}
        scene = steep if triplanar else flat
        cases.append((scene, methods.all_layers(scene.dense, scene.features, **extras)))
        cases.append((scene, methods.best_in_shader(scene.dense, scene.features, gpu_mips=True, **extras)))
    varied = Scene(snapshot, folder / "varied", layer_size, keep_cliffs=True, **ALL_LOOKS)
    return [*cases, (varied, varied.shipped("**Ours, anti-tiling, baked cliffs, crisp transitions**"))]


def with_a_cliff(snapshot):
    """If no layer is a cliff, the one with the largest repeat becomes one: in the valley, the rock."""
    layers = snapshot.spec.layers
    if any(layer.cliff for layer in layers):
        return snapshot
    widest = max(layers, key=lambda layer: layer.tile_size)
    layers = tuple(replace(layer, cliff=layer is widest) for layer in layers)
    return replace(snapshot, spec=replace(snapshot.spec, layers=layers))
