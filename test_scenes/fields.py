"""Seeded patterns that repeat without a seam."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Field = NDArray[np.floating]


def noise(size: int, seed: int, lowest: float, highest: float = 1e9, falloff: float = 1.0) -> Field:
    """Unit-variance noise with `lowest` to `highest` waves a side. A larger `falloff` makes it smoother."""
    waves = np.hypot(np.fft.fftfreq(size, 1 / size)[:, None], np.fft.rfftfreq(size, 1 / size))
    gain = np.maximum(waves, 1) ** -falloff * np.exp(-((waves / highest) ** 2)) * (1 - np.exp(-((waves / lowest) ** 4)))
    field = np.fft.irfft2(np.fft.rfft2(np.random.default_rng(seed).standard_normal((size, size))) * gain)
    return (field / field.std()).astype(np.float32)


def ramp(values: Field, start: float, end: float) -> Field:
    """A smooth step from 0 at `start` to 1 at `end`."""
    step = np.clip((values - start) / (end - start), 0, 1)
    return step * step * (3 - 2 * step)


class Stones(NamedTuple):
    # Distances are in stone widths.
    to_centre: Field
    to_edge: Field
    # Three random numbers in 0..1 that are the same all over one stone.
    traits: Field
    # Down and across from the stone's centre.
    offset: Field


def stones(size: int, seed: int, count: int, jitter: float = 0.9, wobble: float = 0.06) -> Stones:
    """A Voronoi pattern of `count` x `count` stones."""
    rng = np.random.default_rng(seed)
    centres = 0.5 + jitter * (rng.random((2, count * count), np.float32) - 0.5)
    bends = np.stack([noise(size, seed + axis, count / 2, count * 4, 1.6) for axis in (1, 2)])
    position = np.indices((size, size), np.float32) * (count / size) + wobble * bends
    home = np.floor(position).astype(np.int32)
    inside = position - np.floor(position)
    nearest, second = np.full((2, size, size), 9, np.float32)
    owner, offset = np.zeros((size, size), np.int32), np.zeros((2, size, size), np.float32)
    for step in np.ndindex(3, 3):
        shift = np.array(step, np.int8)[:, None, None] - 1
        row, column = (home + shift) % count
        stone = row * count + column
        away = inside - shift - centres.take(stone, axis=1)
        distance = np.sqrt(away[0] ** 2 + away[1] ** 2)
        closer = distance < nearest
        second = np.minimum(second, np.maximum(nearest, distance))
        nearest, owner, offset = (
            np.minimum(nearest, distance),
            np.where(closer, stone, owner),
            np.where(closer, away, offset),
        )
    return Stones(nearest, second - nearest, rng.random((3, count * count), np.float32).take(owner, axis=1), offset)


def courses(size: int, seed: int, rows: int, columns: int, wobble: float = 0.04) -> Stones:
    """Rows of blocks of uneven lengths, as in a wall or a street. Distances are in the rows' heights."""
    rng = np.random.default_rng(seed)
    down, across = np.indices((size, size), np.float32) / size
    down = down * rows + wobble * noise(size, seed + 1, 3, rows * 2, 1.2)
    row = np.floor(down).astype(int) % rows
    shift, phase = rng.random((2, rows), np.float32)[:, row]
    uneven = 0.2 * np.sin(2 * np.pi * (across * (2 * columns // 5) + phase))
    across = (across + shift) * columns + uneven + wobble * noise(size, seed + 2, 3, rows * 2, 1.2)
    offset = np.stack([down % 1 - 0.5, (across % 1 - 0.5) * rows / columns])
    inside = np.stack([0.5 - np.abs(offset[0]), 0.5 * rows / columns - np.abs(offset[1])])
    # A soft minimum rounds the corners.
    to_edge = -0.06 * np.log(np.exp(-inside / 0.06).sum(axis=0))
    traits = rng.random((3, rows, columns), np.float32)[:, row, np.floor(across).astype(int) % columns]
    return Stones(np.hypot(*offset), to_edge, traits, offset)


def strokes(size: int, seed: int, count: int, length: float) -> tuple[Field, Field]:
    """Short curved lines that rise to their tips, as blades or needles: their height and a shade for each, in 0..1."""
    rng = np.random.default_rng(seed)
    start, (turn, bend, tall, shade) = rng.random((2, count, 1)), rng.random((4, count, 1))
    along = np.linspace(0, 1, max(2, round(length * size * 1.5)))
    angle = 2 * np.pi * turn + (bend - 0.5) * along
    rows, columns = ((start + length * along * np.stack([np.sin(angle), np.cos(angle)])) * size).astype(int) % size
    heights = (0.4 + 0.6 * tall) * (0.3 + 0.7 * along)
    # Height is the high byte, so the tallest blade at a pixel brings its shade along.
    top = np.zeros((size, size), np.int64)
    np.maximum.at(top, (rows, columns), (heights * 255).astype(int) * 256 + (shade * 255).astype(int))
    return (top >> 8) / np.float32(255), (top & 255) / np.float32(255)
