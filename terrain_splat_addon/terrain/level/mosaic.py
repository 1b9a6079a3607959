"""Read across borders, as if a terrain and its neighbours were one grid.

Windows are in the texels of the terrain at HERE. A texel that several terrains share is that of the first of them,
row by row, and a gap repeats the nearest ground. So whichever terrain asks, a texel of the level reads the same.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from ..ground.surface import Floats
from ..weights.grid import Patch, Shape, Window, places_in
from .place import GridPosition

Indices = NDArray[np.intp]
# It gives the weights in a window of the terrain at a step, in that terrain's own texels.
Read = Callable[[GridPosition, Window], Patch]


@dataclass(frozen=True)
class Mosaic:
    shape: Shape
    # Where there are terrains, HERE included.
    steps: Collection[GridPosition]
    # These are the rows or columns that neighbours share. A picture whose pixels end at the terrain's edges shares
    # none.
    shared: int = 1

    def window_of(self, step: GridPosition) -> Window:
        top, left = step[0] * (self.shape[0] - self.shared), step[1] * (self.shape[1] - self.shared)
        return Window(top, left, top + self.shape[0], left + self.shape[1])

    def parts(self, window: Window) -> Iterator[tuple[GridPosition, Window, Window]]:
        """Yield each terrain in the window, and its part in the window's texels and in its own. Owners come last."""
        rows, columns = (
            range((stop - 1) // (side - self.shared), (start - side) // (side - self.shared), -1)
            for start, stop, side in zip(window[:2], window[2:], self.shape, strict=True)
        )
        for step in product(rows, columns):
            if step in self.steps and not (part := (whole := self.window_of(step)).intersection(window)).empty:
                yield step, part, part.moved(-whole.top, -whole.left)

    def covered(self, window: Window) -> NDArray[np.bool_]:
        covered = np.zeros(window.shape, bool)
        for _, part, _ in self.parts(window):
            covered[part.within(window)] = True
        return covered

    def weights(self, window: Window, read: Read) -> Patch:
        """The window must hold the ground that is nearest to its gaps, as one grown from a terrain's texels does."""
        patches = [(part, read(step, own)) for step, part, own in self.parts(window)]
        if len(patches) == 1 and patches[0][0] == window:
            return patches[0][1]
        ids = np.unique(np.concatenate([patch.ids for _, patch in patches]))
        planes = np.zeros((len(ids), *window.shape), np.uint16)
        for part, patch in patches:
            planes[(..., *part.within(window))] = 0
            planes[(places_in(ids, patch.ids), *part.within(window))] = patch.planes
        gaps, nearest = self._gaps(window)
        planes[(..., *gaps)] = planes[(..., *nearest)]
        return Patch(ids, planes)

    def planes(
        self, window: Window, read: Callable[[GridPosition, Window], Floats], *, sloping: bool = False
    ) -> Floats:
        """Read a window of planes [..., row, column].

        With `sloping`, a gap carries on the slope beside it, and so does not look curved.
        """
        pieces = [(part, read(step, own)) for step, part, own in self.parts(window)]
        planes = np.zeros((*pieces[0][1].shape[:-2], *window.shape), np.float32)
        for part, piece in pieces:
            planes[(..., *part.within(window))] = piece
        gaps, nearest = self._gaps(window)
        planes[(..., *gaps)] = planes[(..., *nearest)]
        if sloping:
            mirrored = np.clip(2 * nearest - gaps, 0, np.array(window.shape)[:, None] - 1)
            # Odd reflection along each axis in turn.
            near_row, far_row = (
                2 * planes[..., row, nearest[1]] - planes[..., row, mirrored[1]] for row in (nearest[0], mirrored[0])
            )
            planes[(..., *gaps)] = 2 * near_row - far_row
        return planes

    def _gaps(self, window: Window) -> tuple[Indices, Indices]:
        """Return the places [axis, texel] in the window that no terrain covers, and the nearest one that is covered."""
        gaps = np.array(np.divmod(np.flatnonzero(~self.covered(window)), window.shape[1]))
        if not gaps.size:
            return gaps, gaps
        nearest = gaps.copy()
        least = np.full(gaps.shape[1], np.inf)
        for _, part, _ in self.parts(window):
            rows, columns = part.within(window)
            found = gaps.clip([[rows.start], [columns.start]], [[rows.stop - 1], [columns.stop - 1]])
            distance = ((found - gaps) ** 2).sum(axis=0)
            nearer = distance <= least
            nearest[:, nearer], least[nearer] = found[:, nearer], distance[nearer]
        return gaps, nearest
