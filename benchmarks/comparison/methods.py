"""Our method and its rivals: the control textures and shader of each, and what it should show.

Each takes weights [row, column, layer] and the features of the shipped shader.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from terrain_splat_addon.export.control.solution import pack_indices, pack_weights
from terrain_splat_addon.solver import Control, solve
from terrain_splat_addon.terrain.weights.grid import WeightGrid, Window

from . import shaders


@dataclass
class Method:
    name: str
    shader: str
    fetches: int
    # By sampler: bytes [row, column, channel], or [map, row, column, channel] for an array.
    textures: dict
    # The weights [row, column, layer] at the same point (down, across) of every cell.
    shown: Callable | None = None


def solved(dense, features):
    control = solve(WeightGrid.from_dense(dense), features.slots)
    return _indexed(f"**Ours, {features.slots} slots**", control, dense, features)


def sorted_slots(dense, features):
    """The common recipe: the strongest layer goes in slot 0."""
    layers = _strongest(_cell_means(dense), features.slots)
    weights = np.take_along_axis(dense, _strongest(dense, features.slots), -1)
    return _indexed(f"{features.slots} slots, sorted by weight", Control(layers, _bytes(weights)), dense, features)


def modulo_slots(dense, features):
    """Each layer has one slot for good. Where two layers of a slot meet, the stronger has it."""
    slots, means = features.slots, _cell_means(dense)
    layers = np.dstack([means[..., slot::slots].argmax(-1) * slots + slot for slot in range(slots)])
    weights = np.dstack([dense[..., slot::slots].max(-1) for slot in range(slots)])
    return _indexed(f"Slot = layer mod {slots}", Control(layers, _bytes(weights)), dense, features)


def all_layers(dense, features, *, hex_tiling=False, triplanar=False):
    stored = _bytes(dense)
    views = sum(3 if layer.cliff else 1 for layer in features.layers)
    return Method(
        _with_extras("All layers", hex_tiling, triplanar),
        shaders.all_layers(features, hex_tiling, triplanar),
        shaders.map_count(features) + 2 * views * (3 if hex_tiling else 1),
        _classic_maps(stored),
        lambda *point: bilinear(stored / 255, *point),
    )


def best_in_shader(dense, features, *, gpu_mips=False, hex_tiling=False, triplanar=False):
    """Reads every weight map, and then only the strongest layers of each pixel."""
    stored = _bytes(dense)

    def shown(*point):
        weights = bilinear(stored / 255, *point)
        best = _strongest(weights, features.slots)
        kept = np.take_along_axis(weights, best, -1)
        return _by_layer(best, kept / kept.sum(-1, keepdims=True), dense.shape[2])

    name = f"Best {features.slots}, GPU's mips" if gpu_mips else f"Best {features.slots}"
    return Method(
        _with_extras(name, hex_tiling, triplanar),
        shaders.best_in_shader(features, gpu_mips, hex_tiling, triplanar),
        shaders.map_count(features) + 2 * features.slots * (3 if hex_tiling else 1) * (3 if triplanar else 1),
        _classic_maps(stored),
        shown,
    )


def four_corners(dense, features, *, agree=False):
    """With `agree`, only the short path, which is right in the `agreeing_cells` alone."""
    layers = _corner_layers(dense)
    weights = _bytes(np.take_along_axis(dense, layers, -1))
    return Method(
        "Four corners, where they agree" if agree else "Four corners",
        shaders.four_corners(features, agree),
        8 if agree else 20,
        # Phones pad three channels to four.
        {"ts_index_map": np.dstack([layers.astype(np.uint8), weights])},
        lambda *point: bilinear(_by_layer(layers, weights / 255, dense.shape[2]), *point),
    )


def agreeing_cells(dense):
    layers = _corner_layers(dense)
    others = layers[1:, :-1], layers[:-1, 1:], layers[1:, 1:]
    return np.all([corner == layers[:-1, :-1] for corner in others], axis=(0, -1))


def bilinear(texels, down, across):
    rows = texels[:-1] * (1 - down) + texels[1:] * down
    return rows[:, :-1] * (1 - across) + rows[:, 1:] * across


def _indexed(name, control, dense, features):
    whole, count = Window(0, 0, *dense.shape[:2]), dense.shape[2]
    textures = {
        "ts_index_map": pack_indices(control, whole, list(range(count))),
        "ts_weight_map": pack_weights(control, whole),
    }

    def shown(*point):
        return _by_layer(control.layers[:-1, :-1], bilinear(control.weights / 255, *point), count)

    return Method(name, shaders.indexed(features), 2 + 2 * features.slots, textures, shown)


def _with_extras(name, hex_tiling, triplanar):
    if hex_tiling:
        name += ", hex tiling"
    return f"{name}, triplanar" if triplanar else name


def _corner_layers(dense):
    """The lower one first, so that neighbours agree whichever is stronger."""
    return np.sort(_strongest(dense, 2), axis=-1)


def _classic_maps(stored):
    padded = np.pad(stored, ((0, 0), (0, 0), (0, -stored.shape[2] % 4)))
    return {"ts_classic_weights": np.stack(np.split(padded, padded.shape[2] // 4, axis=-1))}


def _strongest(weights, count):
    return np.argsort(-weights, axis=-1, kind="stable")[..., :count]


def _cell_means(dense):
    return np.pad(bilinear(dense, 0.5, 0.5), ((0, 1), (0, 1), (0, 0)), "edge")


def _bytes(weights):
    totals = np.cumsum(weights, axis=-1)
    return np.diff(np.rint(255 * totals / totals[..., -1:]), axis=-1, prepend=0).astype(np.uint8)


def _by_layer(layers, weights, count):
    result = np.zeros((*layers.shape[:2], count), np.float32)
    rows, columns = np.indices(layers.shape[:2])
    for slot in range(layers.shape[2]):
        result[rows, columns, layers[..., slot]] += weights[..., slot]
    return result
