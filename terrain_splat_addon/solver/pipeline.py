"""Solving a whole terrain, or the part that an edit can reach."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ..weights.grid import WeightGrid, Window
from .control import Control

ROUNDS = 4
REACH = 40
CHUNK = 256


def solve(weights: WeightGrid, slots: int, progress: Callable[[float], None] | None = None) -> Control:
    height, width = weights.shape
    control = Control(np.zeros((height, width, slots), np.uint16), np.zeros((height, width, slots), np.uint8))
    for top in range(0, height, CHUNK):
        for left in range(0, width, CHUNK):
            _solve_window(control, weights, Window(top, left, top + CHUNK, left + CHUNK), ROUNDS, REACH)
        if progress:
            progress(min(1, (top + CHUNK) / height))
    return control


def resolve(control: Control, weights: WeightGrid, edited: Window) -> Window:
    """Bring `control` up to date after an edit inside `edited`, and return the window rewritten."""
    return _solve_window(control, weights, edited.grown(REACH), ROUNDS, REACH)


def draft(control: Control, weights: WeightGrid, edited: Window) -> Window:
    """Like `resolve`, but quick and approximate."""
    return _solve_window(control, weights, edited.grown(1), 1, 4)


def _around(cells: NDArray) -> list[NDArray]:
    return [cells[..., :-1, :-1], cells[..., :-1, 1:], cells[..., 1:, :-1], cells[..., 1:, 1:]]


def _held(cells: NDArray) -> NDArray:
    first, *others = _around(np.pad(cells, 1, "edge"))
    return np.where(np.logical_and.reduce([first == other for other in others]), first, -1)


def _solve_window(control: Control, weights: WeightGrid, target: Window, rounds: int, margin: int) -> Window:
    target = target.intersection(weights.window)
    if target.empty:
        return target
    window = target.grown(margin).intersection(weights.window)
    ids, planes = weights.read(window)
    keys = planes.astype(np.int32) << 8 | np.arange(len(ids), dtype=np.int32)[:, None, None]
    keys = np.sort(keys, axis=0)[::-1][: control.slots]
    keys = np.where(keys >> 8 > 0, keys, keys[0] & 255)
    labels, values = keys & 255, keys >> 8
    cells = [np.maximum.reduce(_around(keys[0])) & 255] * control.slots
    held = [_held(plane) for plane in cells]
    for slot in list(range(control.slots)) * rounds:
        others = np.array(held[:slot] + held[slot + 1 :])
        bids = np.where((labels[:, None] == others).any(axis=1), labels[0], keys).max(axis=0)
        bids += (others < 0).all(axis=0) << 24
        cells[slot] = np.maximum.reduce(_around(bids)) & 255
        held[slot] = _held(cells[slot])
    shares = np.zeros((control.slots, *window.shape), np.int64)
    for slot, label in enumerate(held):
        first = np.logical_and.reduce([label >= 0] + [label != earlier for earlier in held[:slot]])
        shares[slot] = (((labels == label) * values).sum(axis=0) + 1) * first
    shares[0] += shares.sum(axis=0) == 0
    running = shares.cumsum(axis=0)
    rounded = np.diff((running * 255 + running[-1] // 2) // running[-1], axis=0, prepend=0)
    layers, used = np.array(cells), np.maximum.reduce(_around(rounded)) > 0
    layers = np.pad(np.where(used, layers, (layers * used).max(axis=0)), ((0, 0), (0, 1), (0, 1)), "edge")
    control.layers[target.slices] = ids[layers].transpose(1, 2, 0)[target.within(window)]
    control.weights[target.slices] = rounded.transpose(1, 2, 0)[target.within(window)]
    return target
