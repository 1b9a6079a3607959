"""A window of the control maps, in the form that the steps hand on."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
# Positions in a table of variants, in 8 bits or 16.
Keys = NDArray[np.unsignedinteger[Any]]


class Slots(NamedTuple):
    """Both arrays are [slot, row, column]. The cells lie between the texels, so they are one fewer each way."""

    cells: Keys
    weights: Bytes
