"""A terrain cut into equal tiles, where neighbours share their border texels."""

from collections.abc import Iterator
from typing import NamedTuple

from ...terrain.model.spec import Rect
from ...terrain.weights.grid import Shape, Window


class Tiling(NamedTuple):
    columns: int
    rows: int

    def tile_shape(self, whole: tuple[int, ...]) -> Shape:
        """Return the smallest tile that keeps the resolution of `whole`."""
        return -(-(whole[0] - 1) // self.rows) + 1, -(-(whole[1] - 1) // self.columns) + 1

    def joined(self, tile: Shape) -> Shape:
        return (tile[0] - 1) * self.rows + 1, (tile[1] - 1) * self.columns + 1

    def fitted(self, whole: tuple[int, ...]) -> Shape:
        """Return the nearest shape from `whole` up that cuts evenly."""
        return self.joined(self.tile_shape(whole))

    def tiles(self) -> Iterator["Tile"]:
        for row in range(self.rows):
            for column in range(self.columns):
                yield Tile(self, column, row)


class Tile(NamedTuple):
    """Row 0 lies along the +Y edge."""

    tiling: Tiling
    column: int
    row: int

    @property
    def folder(self) -> str:
        """What goes before the names of this tile's files."""
        return "" if self.tiling == (1, 1) else f"tile_{self.column}_{self.row}/"

    def window(self, whole: tuple[int, ...]) -> Window:
        """This tile's part of a map of a fitted shape."""
        rows, columns = self.tiling.tile_shape(whole)
        top, left = self.row * (rows - 1), self.column * (columns - 1)
        return Window(top, left, top + rows, left + columns)

    def rect(self, whole: Rect) -> Rect:
        left, right = (whole.x_min + whole.width * (self.column + side) / self.tiling.columns for side in (0, 1))
        top, bottom = (whole.y_max - whole.depth * (self.row + side) / self.tiling.rows for side in (0, 1))
        return Rect(left, bottom, right, top)
