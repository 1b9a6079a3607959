"""Keep the texels that terrains share the same on each of them."""

import numpy as np
from numpy.typing import NDArray

from ..ground.rim import SIDES
from ..weights.grid import Patch, Shape, WeightGrid, Window
from .mosaic import Mosaic, Read
from .place import GridPosition, opposite


def shared_window(shape: Shape, step: GridPosition) -> Window:
    """Return the texels that a terrain shares with its neighbour at a step."""
    return Mosaic(shape, ()).window_of(step).intersection(Window(0, 0, *shape))


def with_owners_borders(grid: WeightGrid, mosaic: Mosaic, read: Read) -> WeightGrid:
    """Return the grid at HERE, with its first row and column as the terrains that own them have them."""
    result = grid.copy()
    for side in (-1, 0), (0, -1):
        line = shared_window(grid.shape, side)
        _write_differences(result, line, mosaic.weights(line, read))
    return result


def with_fullest_borders(paint: WeightGrid, mosaic: Mosaic, read: Read) -> WeightGrid:
    """Return the paint at HERE, where each shared texel has the paint of the terrain that covers it most."""
    result = paint.copy()
    for side in SIDES:
        line = shared_window(paint.shape, side)
        best = WeightGrid(paint.shape)
        for step, part, own in mosaic.parts(line):
            theirs = read(step, own)
            so_far = best.read(part)
            best.write(part, _chosen(theirs.planes.sum(axis=0) >= so_far.planes.sum(axis=0), theirs, so_far))
        _write_differences(result, line, best.read(line))
    return result


def changed_border(old: WeightGrid, new: WeightGrid, step: GridPosition) -> tuple[NDArray[np.bool_], Patch] | None:
    """Return a mask of the shared texels that differ and the new weights of them all, or None if none differs."""
    line = shared_window(new.shape, step)
    if all(old.blocks.get(key) is new.blocks.get(key) for key, _ in new.block_windows(line)):
        return None
    patch = new.read(line)
    changed = _differing(old.read(line), patch)
    return (changed, patch) if changed.any() else None


def take_border(paint: WeightGrid, step: GridPosition, changed: NDArray[np.bool_], patch: Patch) -> None:
    """Write what `changed_border` gave for a step into the paint of the neighbour there."""
    line = shared_window(paint.shape, opposite(step))
    _write_differences(paint, line, _chosen(changed, patch, paint.read(line)))


def _write_differences(grid: WeightGrid, window: Window, patch: Patch) -> None:
    """Blocks that hold these weights already keep their identity."""
    differing = _differing(grid.read(window), patch)
    for _, area in grid.block_windows(window.around(differing)):
        part = area.intersection(window)
        if differing[part.within(window)].any():
            grid.write(part, Patch(patch.ids, patch.planes[(..., *part.within(window))]))


def _aligned(*patches: Patch) -> tuple[NDArray[np.uint16], NDArray[np.uint16]]:
    """Return the ids of all the patches, and their planes as [patch, layer, row, column]."""
    ids = np.unique(np.concatenate([patch.ids for patch in patches]))
    planes = np.zeros((len(patches), len(ids), *patches[0].planes.shape[1:]), np.uint16)
    for spread, patch in zip(planes, patches, strict=True):
        spread[np.searchsorted(ids, patch.ids)] = patch.planes
    return ids, planes


def _differing(one: Patch, other: Patch) -> NDArray[np.bool_]:
    first, second = _aligned(one, other)[1]
    return (first != second).any(axis=0)


def _chosen(condition: NDArray[np.bool_], one: Patch, other: Patch) -> Patch:
    ids, (first, second) = _aligned(one, other)
    return Patch(ids, np.where(condition, first, second))
