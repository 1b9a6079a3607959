"""The quick update for a stroke in progress: texels bid for each slot in turn, starting from what they hold."""

import numpy as np
from numpy.typing import NDArray

from ..terrain.weights.grid import WeightGrid, Window
from .control import Control
from .lattice import agreed, framed, over_corners
from .painted import Keys, Labels, Painted, labels_of, strongest
from .shares import write_shares

# Cells this far outside the edit may change too, which gives a layer room to move to another slot.
ROOM = 3
_WON = np.uint16(0x8000)


def draft(control: Control, weights: WeightGrid, edited: Window) -> Window:
    """Update `control` quickly and approximately after an edit inside `edited`; returns the window rewritten."""
    if edited.intersection(weights.window).empty:
        return Window(0, 0, 0, 0)
    target = edited.grown(ROOM).intersection(weights.window)
    window = target.grown(1).intersection(weights.window)
    painted = Painted.of_patch(weights.read(window), window)
    ranked = strongest(painted.planes, np.arange(len(painted.ids)), control.slots)
    labels = labels_of(ranked)
    # Seven bits of weight leave the top bit to mark a winner.
    offers = ((ranked >> 1) + np.uint16(128) - (ranked >> 15 << 7) & np.uint16(0x7F00) | labels) * (ranked > 0)
    filler = labels_of(over_corners(np.maximum, ranked[0]))

    ids = control.layers[window.top : window.bottom - 1, window.left : window.right - 1].transpose(2, 0, 1)
    # A layer that the window no longer has becomes its first.
    label_of = np.zeros(1 << 16, np.uint8)
    label_of[painted.ids] = np.arange(len(painted.ids))
    cells = label_of.take(ids)
    inside = Window(target.top, target.left, target.bottom - 1, target.right - 1).within(window)
    held = [_holds(plane, labels) for plane in cells]
    order = _cheapest_first(ranked, np.array(held))
    for slot in [*order, order[0]]:
        elsewhere = np.logical_or.reduce(held[:slot] + held[slot + 1 :])
        winners = _auction(offers * ~elsewhere, labels)
        cells[slot][inside] = (labels_of(winners) + filler * (winners == 0))[inside]
        held[slot] = _holds(cells[slot], labels)
    write_shares(control, painted, cells, window, target, fade=False)
    return target


def _cheapest_first(ranked: Keys, held: NDArray[np.bool_]) -> list[int]:
    """Order the slots by how little the layer that lacks most weight would displace in each."""
    ranked, held = ranked[:, ::3, ::3], held[..., ::3, ::3]
    labels, weights = labels_of(ranked), (ranked >> 8).astype(np.int32)
    copies = held.sum(axis=0)
    newcomer = labels == np.bincount(labels.ravel(), (weights * (copies == 0)).ravel()).argmax()
    prices = weights * np.where(newcomer, -1, (copies == 1) & newcomer.any(axis=0))
    return np.argsort((held * prices).sum(axis=(1, 2, 3)), kind="stable").tolist()


def _holds(cells: Labels, labels: Labels) -> NDArray[np.bool_]:
    """Tell which of each texel's ranked layers one slot's cells let it use."""
    label, usable = agreed(cells)
    return (labels == label) & usable


def _auction(offers: Keys, labels: Labels) -> Keys:
    """Return each cell's highest bid. A texel that lost a cell first bids again, for its neighbours' layer."""
    bids = offers.max(axis=0)
    won = _holds(labels_of(over_corners(np.maximum, bids)), labels_of(bids)) & (bids > 0)
    taken = over_corners(np.maximum, framed(over_corners(np.maximum, bids * won)))
    again = (offers * ((labels == labels_of(taken)) | (taken == 0))).max(axis=0)
    return over_corners(np.maximum, np.maximum(again, (bids | _WON) * won))
