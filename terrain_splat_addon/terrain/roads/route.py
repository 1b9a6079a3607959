"""A way across hilly ground that a road could take."""

import heapq
import math

import numpy as np

from .line import Doubles

# Steps to the neighbours and a knight's move away, as (down, across). None leads back west.
_STEPS = ((-1, 0), (1, 0), (-2, 1), (-1, 1), (0, 1), (1, 1), (2, 1), (-1, 2), (1, 2))
# A metre counts twice at this rise along the road, or at this slope of the ground that it is cut into.
_GRADIENT = 0.1
_SIDE_SLOPE = 0.4
# Each metre counts this much more for each share of the ground's depth that it lies off the middle, squared.
_OFF_MIDDLE = 8.0
# The share of the depth along each edge that a road keeps out of.
_EDGE = 0.06
# Steps from one of the curve's points to the next.
_SPACING = 4


def gentlest_route(heights: Doubles, cell: tuple[float, float]) -> Doubles:
    """Return the rows and columns of points from the first column to the last. `cell` is in metres, (down, across)."""
    rows, columns = heights.shape
    slopes = np.hypot(*np.gradient(heights, *cell))
    off_middle = np.linspace(-0.5, 0.5, rows)[:, None]
    prices = (1 + (slopes / _SIDE_SLOPE) ** 2 + _OFF_MIDDLE * off_middle**2).tolist()
    levels = heights.tolist()
    margin = int(_EDGE * rows)
    came_from: dict[tuple[int, int], tuple[int, int] | None] = {}
    waiting: list[tuple[float, tuple[int, int], tuple[int, int] | None]]
    waiting = [(0.0, (row, 0), None) for row in range(margin, rows - margin)]
    while True:
        cost, place, before = heapq.heappop(waiting)
        if place in came_from:
            continue
        came_from[place] = before
        row, column = place
        if column == columns - 1:
            break
        for down, across in _STEPS:
            to_row, to_column = row + down, column + across
            if margin <= to_row < rows - margin and to_column < columns and (to_row, to_column) not in came_from:
                length = math.hypot(down * cell[0], across * cell[1])
                gradient = (levels[to_row][to_column] - levels[row][column]) / length
                price = (prices[row][column] + prices[to_row][to_column]) / 2 + (gradient / _GRADIENT) ** 2
                heapq.heappush(waiting, (cost + length * price, (to_row, to_column), place))
    path = [place]
    while earlier := came_from[path[-1]]:
        path.append(earlier)
    return _thinned(np.array(path[::-1], float))


def _thinned(path: Doubles) -> Doubles:
    """Even out the grid's zigzag, and keep few enough points to edit by hand."""
    path[1:-1] = (path[:-2] + 2 * path[1:-1] + path[2:]) / 4
    return path[np.linspace(0, len(path) - 1, len(path) // _SPACING + 2).round().astype(int)]
