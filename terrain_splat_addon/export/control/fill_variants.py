"""The solved control maps of a terrain that has variants."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...solver import variants
from .solution import Solution


@dataclass(frozen=True)
class VariedSolution(Solution):
    """Its mips name positions in `table.variants`, where a plain one names layer ids."""

    table: variants.Table
    # This has been applied to the mips.
    folding: variants.Folding
    # The texels whose strongest layer stays plain for want of an idle slot.
    crowded: NDArray[np.bool_]
