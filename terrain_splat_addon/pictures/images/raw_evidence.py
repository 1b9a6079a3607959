"""How well a way of reading a headerless file fits its bytes. Ground is smooth, and misread bytes are noise."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_PROBE_COUNT = 2048
_CANDIDATE_COUNT = 1 << 16
# Steps of the golden ratio fall in time with no row length.
_GOLDEN_RATIO = 0.6180339887
# Flat ground repeats after this many bytes, whatever its depth and channels.
_FLAT_PERIOD = 48
# Floats that are all smaller than this are misread bytes.
_LOWEST_SUMMIT = 1e-7
# Folds are looked for in about this many rows.
_FOLDED_ROWS = 256


class Reading(NamedTuple):
    """A reading is one way to take a file's bytes as pixels."""

    sample: np.dtype
    channels: int
    width: int
    height: int

    def pixels(self, data: bytes) -> NDArray:
        return np.frombuffer(data, self.sample).reshape(self.height, self.width, self.channels)

    @property
    def pixel_format(self) -> tuple[int, int]:
        """The bytes in a sample, and the samples in a pixel."""
        return self.sample.itemsize, self.channels


class Fit(NamedTuple):
    """Lower is better in both."""

    # Slopes and bends as a share of the values' spread. It compares readings of one pixel format.
    roughness: float
    # This is the bits that a simple predictor would need for each byte of the file. It compares pixel formats.
    bits: float


def changing_bytes(data: bytes) -> NDArray[np.intp]:
    """Return an even sample of the offsets at which the picture is not flat."""
    values = np.frombuffer(data, np.uint8)
    offsets = _spread_over(max(len(data) - _FLAT_PERIOD, 0), _CANDIDATE_COUNT)
    return offsets[values[offsets] != values[offsets + _FLAT_PERIOD]]


def _spread_over(length: int, count: int) -> NDArray[np.intp]:
    if length <= count:
        return np.arange(length)
    return (np.arange(count) * _GOLDEN_RATIO % 1 * length).astype(np.intp)


class Evidence:
    """Files of one length and layout, with the places at which every reading of them is judged."""

    def __init__(self, files: Sequence[bytes]) -> None:
        self.files = files
        self.length = len(files[0])
        self._offsets = []
        for data in files:
            # An even sample alone would miss a small island in a wide sea.
            changing = changing_bytes(data)
            changing = changing[_spread_over(len(changing), _PROBE_COUNT)]
            self._offsets.append(np.concatenate([_spread_over(self.length, _PROBE_COUNT), changing]))

    def samples(self, reading: Reading) -> NDArray:
        """Return the pixels at those places, as [place, channel]."""
        return self._crosses(reading, [0])[0]

    def fit(self, reading: Reading) -> Fit | None:
        """Measure how well the reading fits. Return None if the bytes cannot be its floats."""
        crosses = self._crosses(reading, [0, -1, 1, -reading.width, reading.width])
        if reading.sample.kind == "f":
            # Other bytes read as floats are often huge or tiny. The holes of an elevation model say nothing.
            with np.errstate(invalid="ignore"):
                sizes = np.abs(crosses)
                is_usual = (sizes < 1e6) & (sizes > 1e-20)
                is_telling = (sizes != 0) & ~(crosses < -1e38)
            if np.count_nonzero(is_usual) < 0.75 * np.count_nonzero(is_telling):
                return None
            if 0 < sizes[is_usual].max(initial=0) < _LOWEST_SUMMIT:
                return None
            plausible = (is_usual | (sizes == 0)).all(axis=(0, 2))
            crosses = crosses[:, plausible]
        if not crosses.size:
            return Fit(math.inf, math.inf)
        return Fit(_roughness(crosses.astype(np.float64)), _bits(crosses) / reading.sample.itemsize)

    def varies_along_rows(self, reading: Reading) -> bool:
        left, centre, right = self._crosses(reading, [-1, 0, 1])
        if (left != centre).any() or (centre != right).any():
            return True
        return any((pixels != pixels[:, :1]).any() for pixels in map(reading.pixels, self.files))

    def shows_row_ends(self, reading: Reading, other: Reading) -> bool:
        """Tell whether the values jump where the rows of `reading` end and those of `other` do not."""
        starts = np.arange(1, reading.height) * reading.width
        starts = starts[starts % other.width != 0]
        if not starts.size:
            return False
        jumps = []
        for data in self.files:
            with np.errstate(invalid="ignore"):
                around = reading.pixels(data)[..., 0].reshape(-1)[starts[:, None] + np.arange(-2, 2)]
                jumps.append(np.abs(np.diff(around.astype(np.float64), axis=1)).mean(axis=0))
        before, across, after = np.mean(jumps, axis=0)
        return bool(across > 1.4 * max(before, after))

    def shows_folds(self, reading: Reading, other: Reading) -> bool:
        """Whether `reading` looks like `other` with its rows laid side by side, or cut into pieces.

        Such a picture is smooth all the same if the ground is level at both sides, or repeats.
        """
        wider, narrower = max(reading.width, other.width), min(reading.width, other.width)
        if wider % narrower or min(reading.height, other.height) < 3:
            return False
        # The wider reading's rows, each as the narrower one's: [row, piece, column].
        shape = -1, wider // narrower, narrower
        stacks = [reading.pixels(data)[..., 0].reshape(shape) for data in self.files]
        rows = _spread_over(len(stacks[0]) - 1, _FOLDED_ROWS)
        with np.errstate(invalid="ignore"):
            upper, lower = (np.concatenate([each[at] for each in stacks]).astype(float) for at in (rows, rows + 1))
            # Read narrowly, both of these are steps from one row to the next.
            beside = np.abs(np.diff(upper, axis=1)).mean()
            onward = np.abs(lower[:, 0] - upper[:, -1])
            if reading.width == narrower:
                # A picture that was enlarged without a filter has equal columns too.
                steps = np.abs(np.diff(upper, axis=2))
                is_enlarged = steps[..., :: shape[1]].mean() < steps.mean() / 4
                return bool(beside < onward.mean() / 4 and onward.any(axis=1).mean() > 0.5 and not is_enlarged)
            below = np.abs(lower - upper).mean()
            at_ends = np.abs(lower[:, 0, 0] - upper[:, -1, -1]).mean()
            at_folds = np.abs(upper[:, 1:, 0] - upper[:, :-1, -1]).mean()
            is_even = 0.8 * onward.mean() < beside < 1.25 * onward.mean()
            return bool(is_even and beside < 1.05 * below and below < upper.std() and at_ends < 1.4 * at_folds)

    def _crosses(self, reading: Reading, steps: list[int]) -> NDArray:
        """Return the pixels that lie `steps` on from each place, as [step, place, channel]. No step crosses an edge."""
        width, height = reading.width, reading.height
        found = []
        for data, offsets in zip(self.files, self._offsets, strict=True):
            places = offsets // (reading.sample.itemsize * reading.channels)
            if len(steps) > 1:
                rows, columns = np.divmod(places, width)
                places = places[(rows > 0) & (rows < height - 1) & (columns > 0) & (columns < width - 1)]
            pixels = reading.pixels(data).reshape(-1, reading.channels)
            found.append(pixels.take(places + np.array(steps)[:, None], axis=0))
        return np.concatenate(found, axis=1).astype(reading.sample.newbyteorder("="))


def _differences(crosses: NDArray) -> NDArray:
    """Slopes along rows and columns, and then bends along them."""
    centre, left, right, above, below = crosses
    return np.abs([right - centre, below - centre, left + right - 2 * centre, above + below - 2 * centre])


def _roughness(crosses: NDArray[np.float64]) -> float:
    spread = float(crosses.std(axis=(0, 1)).sum())
    if not spread:
        return 0.0
    means = _differences(crosses).mean(axis=1).sum(axis=1) / spread
    # A perfect ramp has no bend but its rounding, which must not decide anything.
    slope = float(means[:2].sum())
    return math.sqrt(slope * (float(means[2:].sum()) + slope / 50))


def _bits(crosses: NDArray) -> float:
    """Return the bits that a simple predictor would need for each sample."""
    if crosses.dtype.kind == "f":
        # The bit patterns of floats of one sign are in the order of their values.
        crosses = np.abs(crosses).view(np.int32)
    values = crosses.astype(np.int64)
    differences = _differences(values)
    # Values that were widened from a lower depth are multiples of one step.
    step = np.maximum(np.gcd.reduce(differences[0], axis=0), 1)
    changed = np.count_nonzero(differences, axis=1)
    typical = differences.sum(axis=1) / np.maximum(changed, 1) / step
    return float((changed / differences.shape[1] * (1 + np.log2(1 + typical))).mean())
