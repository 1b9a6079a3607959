"""Where a terrain lies in its level."""

from dataclasses import dataclass

# A position counts whole terrains along the level's grid, as (rows, columns). Rows run toward -Y, as those of texels
# do.
GridPosition = tuple[int, int]

HERE: GridPosition = (0, 0)
AROUND: tuple[GridPosition, ...] = ((-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1))


def opposite(step: GridPosition) -> GridPosition:
    return -step[0], -step[1]


@dataclass(frozen=True)
class LevelPlace:
    """A level is a grid, perhaps with gaps, of equal terrains that share the texels along their borders."""

    name: str
    # Stays through renaming, and as terrains come and go.
    identity: str
    # These are counted from the terrain that was joined first, so they may be negative. Adding a terrain changes no
    # other's.
    column: int
    row: int
    # These are the terrain's first texel among the level's, as (row, column).
    first_texel: tuple[int, int]
    # Metres to add to a point in terrain space to have it in the level's space, where patterns are laid.
    offset: tuple[float, float, float]
    # These are those steps of AROUND that lead to a terrain.
    neighbours: frozenset[GridPosition]
