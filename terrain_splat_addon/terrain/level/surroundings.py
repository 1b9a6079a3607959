"""What the export of a level's member needs of the others, so that both sides of a border come to the same bytes."""

from dataclasses import dataclass

from ..ground.surface import Floats
from ..weights.grid import WeightGrid, Window


@dataclass(frozen=True, eq=False)
class Vicinity:
    """A vicinity is a member and the ground around it, on one mip. Windows count from the level's first corner."""

    own: Window
    # This window is solved. It holds `own`, and as much around it as its variants depend on.
    solved: Window
    # It has only the blocks that solving that window reads.
    weights: WeightGrid
    # These cover `solved`, in metres of the level's space. Only baked cliffs have them.
    heights: Floats | None
    # These three are those of a variants.MapPlacement for `solved`.
    origin: tuple[float, float]
    spacing: tuple[float, float]
    texel_size: tuple[float, float]


@dataclass(frozen=True, eq=False)
class Surroundings:
    # The largest mip comes first.
    mips: tuple[Vicinity, ...]
    # This is the level's slot count, which "auto" stands for.
    slots: int

    def border_layers(self) -> set[int]:
        """With two slots, a cell on a border may take the layer of the cell across it."""
        if self.slots > 2:
            return set()
        found: set[int] = set()
        for mip in self.mips:
            ring = mip.own.grown(1)
            for key, block in mip.weights.block_windows(ring):
                ids, planes = mip.weights.blocks[key]
                found.update(ids[planes[(..., *block.intersection(ring).within(block))].any(axis=(1, 2))].tolist())
        return found
