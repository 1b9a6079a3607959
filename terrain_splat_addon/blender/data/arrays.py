"""Read Blender's collections as arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def array_of(collection: Any, name: str, dtype: type, *item_shape: int) -> NDArray[Any]:
    values: NDArray[Any] = np.empty((len(collection), *item_shape), dtype)
    collection.foreach_get(name, values.ravel())
    return values
