"""A kind's instances as the packed, cell by cell file that docs/export-format.md describes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...terrain.ground.surface import Floats
from ...terrain.ground.transforms import quaternions_of, sizes_of, with_y_up
from .placing import Placed

_CELL = np.dtype([("first", "<u4"), ("count", "<u4"), ("low", "<f4"), ("high", "<f4")])
# Sizes along the three axes that differ by less than this share are stored as one.
_EVEN = 0.002


def packed(placed: Placed, light: Floats, colors: Floats | None) -> tuple[bytes, dict[str, Any]]:
    """Return the file and the keys of the kind's entry that describe it. `colors` are the ground's, in sRGB."""
    assert placed.kind.drawing
    side = placed.kind.drawing.cell_size
    matrices = with_y_up(placed.matrices)
    origins = matrices[:, :, 3]
    places = np.floor(origins[:, [0, 2]] / side).astype(np.intp)
    first = places.min(axis=0)
    columns, rows = places.max(axis=0) - first + 1
    cells = (places[:, 1] - first[1]) * columns + places[:, 0] - first[0]
    order = np.argsort(cells.astype(np.uint64) << np.uint64(32) | _ranks(origins), kind="stable")

    table: NDArray[Any] = np.zeros(rows * columns, _CELL)
    table["count"] = np.bincount(cells, minlength=len(table))
    table["first"] = np.cumsum(table["count"]) - table["count"]
    used = table["count"] > 0
    table["low"][used] = np.minimum.reduceat(origins[order, 1], table["first"][used].astype(np.intp))
    table["high"][used] = np.maximum.reduceat(origins[order, 1], table["first"][used].astype(np.intp))

    entry: dict[str, Any] = {"cell_size": side, "first_column": int(first[0]), "first_row": int(first[1])}
    entry |= {"columns": int(columns), "rows": int(rows), "exact": placed.kind.is_prop, "colored": colors is not None}
    slopes = placed.slopes * np.array([1, -1], np.float32)
    if placed.kind.is_prop:
        ground = np.zeros((len(cells), 3)) if colors is None else colors
        records = np.column_stack([matrices.reshape(-1, 12), light, ground, slopes, placed.ground_heights])
        records = records.astype("<f4")
        entry |= {"stretched": False, "sloped": True, "scale_range": [1.0, 1.0], "ground_height": 0.0}
    else:
        low = table["low"][cells]
        across = origins[:, [0, 2]] / side - places
        up = (origins[:, 1] - low) / np.maximum(table["high"][cells] - low, 1e-20)
        fields = [_steps(np.column_stack([across[:, 0], up, across[:, 1]]), 65535).astype("<u2"), _turns(matrices)]
        sizes, entry["scale_range"] = _sizes(matrices)
        fields += [sizes[:, :1], (_steps(light, 15) @ [16, 1]).astype("u1"), sizes[:, 1:]]
        if colors is not None:
            fields.append((_steps(colors, np.array([31, 63, 31])) @ [2048, 32, 1]).astype("<u2"))
        entry["stretched"] = sizes.shape[1] > 1
        # All three together would not fit in 16 bytes.
        entry["sloped"] = placed.kind.shipping.foot_blend > 0 and not entry["stretched"]
        if entry["sloped"]:
            fields.append(np.rint(slopes * 64).clip(-127, 127).astype("i1"))
        entry["ground_height"] = round(float(np.median(placed.ground_heights)), 3) + 0.0
        records = np.hstack([np.ascontiguousarray(np.c_[each]).view("u1") for each in fields if each.size])
    return table.tobytes() + records[order].tobytes(), entry | {"stride": records[0].nbytes}


def _steps(shares: NDArray, most: NDArray | int) -> NDArray[np.int64]:
    return np.rint(shares.clip(0, 1) * most).astype(np.int64)


def _ranks(origins: Floats) -> NDArray[np.uint64]:
    """Hash each place into 32 bits. The order of thinning is then even, and the same whatever else is added."""
    x, z = np.rint(origins[:, [0, 2]].T * 256).astype(np.int64).view(np.uint64)
    mixed = x * np.uint64(0x9E3779B97F4A7C15) ^ z * np.uint64(0xC2B2AE3D27D4EB4F)
    return (mixed ^ mixed >> np.uint64(31)) * np.uint64(0xBF58476D1CE4E5B9) >> np.uint64(32)


def _turns(matrices: Floats) -> NDArray[np.uint32]:
    quaternions = quaternions_of(matrices)
    largest = quaternions.argmax(axis=1)
    others = quaternions[np.arange(4) != largest[:, None]].reshape(-1, 3)
    return (_steps(others * np.sqrt(0.5) + 0.5, 1022) @ [1, 1 << 10, 1 << 20] | largest << 30).astype("<u4")


def _sizes(matrices: Floats) -> tuple[NDArray[np.uint8], list[float]]:
    """Return one or three bytes for each instance, and the range that they span."""
    logs = np.log(sizes_of(matrices))
    if np.abs(logs - logs[:, :1]).max() < _EVEN:
        logs = logs[:, :1]
    steps = _steps((logs - logs.min()) / max(np.ptp(logs), 1e-9), 255)
    return steps.astype(np.uint8), [float(f"{size:.6g}") for size in np.exp([logs.min(), logs.max()])]
