"""Headerless pictures, as Unity, Unreal, Photoshop and terrain generators write them.

A file's length fits several readings. The expected shape is taken unless the bytes speak against it, and a file that
still has two readings is refused.
"""

import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np

from ...base.limits import MAX_SOURCE_SIZE
from ...errors import TerrainError
from .color import has_alpha, is_grey, to_unit
from .picture import Picture, UnreadableError, checked_size
from .raw_evidence import Evidence, Fit, Reading

# These are the sample types that each suffix can mean, the usual one first.
SAMPLE_TYPES = {
    ".raw": ("<u2", ">u2", "|u1", "<f4", ">f4"),
    ".r16": ("<u2", ">u2"),
    ".r32": ("<f4", ">f4"),
    ".r8": ("|u1",),
}
BYTE_ORDERS = ("auto", "little", "big")

# A reading still fits while it is within these factors of the best one.
_CLOSE_BITS = 1.1
_CLOSE_SHAPE = 1.03
_CLOSE_BYTE_ORDER = 1.15
# Random samples have a roughness of about 3.
_NOISE = 2.4
# With fewer pixels, a shape can look smooth by chance.
_FEW_PIXELS = 256
_SHORTEST_SIDE = 8
_LONGEST_ASPECT = 64


@dataclass(frozen=True)
class RawLayout:
    """This is what is known of a headerless file before it is read."""

    size: tuple[int, int] | None = None
    byte_order: str = "auto"
    # This is the width over the depth of the ground that the picture covers.
    aspect: float = 1.0
    # A map of weights is expected to have this many channels. Any other file is grey.
    weight_channels: int | None = None
    # This is the reading that was chosen for the whole set to which the file belongs.
    reading: Reading | None = None

    def __post_init__(self) -> None:
        if self.size and not all(1 <= side <= MAX_SOURCE_SIZE for side in self.size):
            raise TerrainError(f"raw_size must be a width and a height of 1 to {MAX_SOURCE_SIZE}, not {[*self.size]}")
        if self.byte_order not in BYTE_ORDERS:
            raise TerrainError(f"raw_byte_order must be one of {', '.join(BYTE_ORDERS)}, not {self.byte_order!r}")

    def implies(self, reading: Reading) -> bool:
        """Tell whether the reading has the shape of the ground, counted in pixels or in the cells between them."""
        if self.size:
            return True
        return any(abs((reading.height - edge) * self.aspect - (reading.width - edge)) < 0.51 for edge in (0, 1))

    def allows(self, reading: Reading) -> bool:
        """A square may be stretched over any ground."""
        return self.implies(reading) or reading.width == reading.height

    def advice(self, setting: str) -> str:
        """The RAW settings are those of the heights alone."""
        return f"set {setting}" if self.weight_channels is None else "save it as PNG or TIFF"


GUESSED = RawLayout()


def read(file: BinaryIO, suffix: str, layout: RawLayout) -> Picture:
    check_length(file.seek(0, os.SEEK_END), suffix, layout)
    file.seek(0)
    data = file.read()
    reading = layout.reading or choose_reading([data], suffix, layout)
    return Picture(reading.pixels(data).astype(reading.sample.newbyteorder("=")))


def check_length(length: int, suffix: str, layout: RawLayout) -> None:
    """Refuse a file that is past the size limit, before it is read."""
    allowed = [reading for reading in _readings(length, suffix, layout) if layout.allows(reading)]
    if allowed:
        smallest = min(allowed, key=lambda reading: max(reading.width, reading.height))
        checked_size(smallest.width, smallest.height)
    elif not length or length > 4 * MAX_SOURCE_SIZE**2:
        raise _misfit(length, layout)


def choose_reading(files: Sequence[bytes], suffix: str, layout: RawLayout) -> Reading:
    """Return the one reading that fits these files, which have the same length and were written alike."""
    evidence = Evidence(files)
    every = list(_readings(evidence.length, suffix, layout))
    readings = _with_level_rows(every, evidence, layout) or _with_possible_channels(every, evidence, layout)
    fits = {reading: fit for reading in readings if (fit := evidence.fit(reading))}
    if not any(map(layout.allows, fits)):
        smooth = [reading for reading in _best_readings(fits) if fits[reading].roughness < _NOISE / 2]
        raise _misfit(evidence.length, layout, smooth[0] if smooth else None)
    best = _best_readings(fits)
    expected = list(filter(layout.implies, best)) or list(filter(layout.allows, best))
    if not expected:
        expected = [reading for reading in fits if layout.allows(reading) and _is_same_ground(reading, best[0], files)]
    if not expected:
        shape = f"[{best[0].width}, {best[0].height}]"
        raise UnreadableError(
            f"{evidence.length} bytes fit {_described(best[0])} better than a square or the terrain's shape; "
            + layout.advice(f"raw_size = {shape}, or to its true size")
        )
    wanted = min(abs(reading.channels - (layout.weight_channels or 1)) for reading in expected)
    chosen, *rivals = (item for item in expected if abs(item.channels - (layout.weight_channels or 1)) == wanted)
    is_unusual = chosen.sample.itemsize != np.dtype(SAMPLE_TYPES[suffix][0]).itemsize
    is_judged = layout.weight_channels is None and not layout.size and chosen.width * chosen.height >= _FEW_PIXELS
    if is_unusual and is_judged and fits[chosen].roughness > _NOISE:
        raise UnreadableError(
            f"as {_described(chosen)} it is noise; save it as one grey channel with no header, and "
            "set raw_size = [width, height]"
        )
    rivals += [other for other in best if other not in expected and _rivals_shape(other, chosen, fits, evidence)]
    _check_rivals(chosen, rivals, evidence, layout)
    if chosen.width == chosen.height:
        _check_folds(chosen, every, evidence, layout)
    return chosen


def _readings(length: int, suffix: str, layout: RawLayout) -> Iterator[Reading]:
    """Yield every reading of that many bytes, the usual ones first."""
    excluded = {"auto": "", "little": ">", "big": "<"}[layout.byte_order]
    for channels in 1, 2, 3, 4:
        for sample in (np.dtype(name) for name in SAMPLE_TYPES[suffix] if name[0] != excluded):
            count, spare = divmod(length, sample.itemsize * channels)
            if spare or not count:
                continue
            if layout.size:
                if math.prod(layout.size) == count:
                    yield Reading(sample, channels, *layout.size)
                continue
            sides = np.arange(1, math.isqrt(count) + 1)
            for side in sides[count % sides == 0][::-1].tolist():
                is_likely = count >= _FEW_PIXELS and side >= _SHORTEST_SIDE and count <= _LONGEST_ASPECT * side**2
                for width in dict.fromkeys((count // side, side)):
                    reading = Reading(sample, channels, width, count // width)
                    if is_likely or layout.allows(reading):
                        yield reading


def _with_level_rows(readings: list[Reading], evidence: Evidence, layout: RawLayout) -> list[Reading]:
    """Return the allowed grey readings in which each row has one height. Narrower rows are smoother, not truer."""
    if (layout.weight_channels or 1) > 1:
        return []
    grey = [reading for reading in readings if reading.channels == 1 and layout.allows(reading) and reading.width > 2]
    level = [reading for reading in grey if not evidence.varies_along_rows(reading) and evidence.fit(reading)]
    return list(filter(layout.implies, level)) or level


def _with_possible_channels(readings: list[Reading], evidence: Evidence, layout: RawLayout) -> list[Reading]:
    """Heights are grey, and any alpha is a cut-out. Patterns that are no chance rule out the other pixel formats."""
    readings = [reading for reading in readings if max(reading.width, reading.height) <= MAX_SOURCE_SIZE]
    # One reading stands for all the shapes of its kind, and an allowed one if there is any.
    kinds = {(item.sample, item.channels): item for item in sorted(readings, key=layout.allows)}
    possible = {kind for kind, reading in kinds.items() if reading.channels == 1}
    certain = set()
    for kind, reading in kinds.items():
        if reading.channels == 1:
            continue
        pixels = evidence.samples(reading)
        with np.errstate(invalid="ignore"):
            if (layout.weight_channels or 1) > 1:
                possible.add(kind)
                sums = to_unit(pixels).sum(axis=-1)
                is_whole = sums.any() and np.mean(np.abs(sums[sums != 0] - 1) < 0.02) > 0.9
                if is_whole and reading.channels >= (layout.weight_channels or 1):
                    certain.add(kind)
            elif _is_grey_picture(pixels) and (has_alpha(pixels) or evidence.varies_along_rows(reading)):
                certain.add(kind)
    return [reading for reading in readings if (reading.sample, reading.channels) in (certain or possible)]


def _is_grey_picture(pixels: np.ndarray) -> bool:
    """Tell whether [place, channel] is grey that varies, with no alpha or one that is nearly all opaque or clear."""
    grey = pixels[:, 0]
    if not is_grey(pixels) or (grey == grey[0]).all():
        return False
    if not has_alpha(pixels):
        return True
    white = np.iinfo(pixels.dtype).max if pixels.dtype.kind == "u" else 1
    opaque = pixels[:, -1] == white
    # On a plateau at the greatest height, the next sample of a plain grey file looks like an opaque alpha.
    shows_ground = opaque.any() and np.mean(grey[opaque] != white) > 0.5 and np.ptp(grey[opaque]) > 0
    return bool(shows_ground and np.mean(opaque | (pixels[:, -1] == 0)) > 0.95)


def _best_readings(fits: dict[Reading, Fit]) -> list[Reading]:
    """Keep the readings that the bytes allow. Pixel formats keep their order, and the smoothest of each leads."""
    formats: dict[tuple[int, int], list[Reading]] = {}
    for reading in fits:
        formats.setdefault(reading.pixel_format, []).append(reading)
    for readings in formats.values():
        readings.sort(key=lambda reading: fits[reading].roughness)
    least = min((fit.roughness for fit in fits.values()), default=0.0)
    least_of_integers = min((fit.roughness for item, fit in fits.items() if item.sample.kind != "f"), default=0.0)
    # A format that shows noise loses to one that shows ground, however few bits its noise takes.
    smooth = [readings for readings in formats.values() if fits[readings[0]].roughness <= max(3 * least, _NOISE / 3)]
    fewest = min((fits[readings[0]].bits for readings in smooth), default=0.0)
    best = []
    for readings in smooth:
        smoothest = readings[0]
        # Round floats have bytes that are mostly zero, and so cheap, in any format.
        is_only_order = smoothest._replace(sample=smoothest.sample.newbyteorder()) not in fits
        is_clear_float = smoothest.sample.kind == "f" and is_only_order
        is_clear_float &= fits[smoothest].roughness < 0.9 * least_of_integers
        if fits[smoothest].bits > _CLOSE_BITS * fewest and not is_clear_float:
            continue
        for reading in readings:
            margin = _CLOSE_SHAPE if reading.width != smoothest.width else _CLOSE_BYTE_ORDER
            if fits[reading].roughness <= margin * fits[smoothest].roughness:
                best.append(reading)
    return best


def _rivals_shape(other: Reading, chosen: Reading, fits: dict[Reading, Fit], evidence: Evidence) -> bool:
    """Rough ground is about as smooth in any shape, but its values still jump where its rows end."""
    if other.sample != chosen.sample or other.channels != chosen.channels or other.width == chosen.width:
        return False
    if evidence.shows_row_ends(other, chosen):
        return True
    # An oblong that the terrain's size implies needs no proof. A square is only the usual shape.
    is_smoother = chosen.width == chosen.height and fits[other].roughness < fits[chosen].roughness
    return is_smoother and not evidence.shows_row_ends(chosen, other)


def _is_same_ground(one: Reading, other: Reading, files: Sequence[bytes]) -> bool:
    """Tell whether both show the same picture once it is stretched, as they do if each row has a single height."""
    rows = math.lcm(one.height, other.height)
    for data in files:
        with np.errstate(invalid="ignore"):
            first, second = (reading.pixels(data)[..., : 1 if reading.channels < 3 else 3] for reading in (one, other))
            if one.width != other.width:
                if rows > MAX_SOURCE_SIZE or (first != first[:, :1]).any() or (second != second[:, :1]).any():
                    return False
                first, second = (pixels[:, :1].repeat(rows // len(pixels), axis=0) for pixels in (first, second))
            first, second = (pixels if pixels.dtype.kind == "f" else to_unit(pixels) for pixels in (first, second))
            if first.shape[0] != second.shape[0] or not np.allclose(first, second, rtol=0, atol=1e-6):
                return False
    return True


def _check_rivals(chosen: Reading, rivals: list[Reading], evidence: Evidence, layout: RawLayout) -> None:
    """Refuse if another reading fits as well and gives other ground. A flat file takes the usual reading."""
    if not rivals or all((pixels == pixels[0, 0]).all() for pixels in map(chosen.pixels, evidence.files)):
        return
    for rival in rivals:
        if _is_same_ground(chosen, rival, evidence.files):
            continue
        if rival.pixel_format == chosen.pixel_format and rival.width == chosen.width:
            remedy = layout.advice('raw_byte_order = "little" (Windows) or "big" (Mac)')
            raise UnreadableError(f"both byte orders fit; {remedy}")
        raise _ambiguity(chosen, rival, layout)


def _check_folds(square: Reading, readings: list[Reading], evidence: Evidence, layout: RawLayout) -> None:
    """Refuse a square that may be an oblong, however smooth it is."""
    for other in readings:
        is_oblong = other[:2] == square[:2] and other.width != square.width
        if is_oblong and evidence.shows_folds(square, other):
            raise _ambiguity(square, other, layout)


def _ambiguity(chosen: Reading, rival: Reading, layout: RawLayout) -> UnreadableError:
    remedy = layout.advice(f"raw_size = [{chosen.width}, {chosen.height}] or [{rival.width}, {rival.height}]")
    if rival.width == chosen.width:
        remedy = "give it the suffix .r8, .r16 or .r32 for its depth"
    return UnreadableError(f"it fits both {_described(chosen)} and {_described(rival)}; {remedy}")


def _described(reading: Reading) -> str:
    channels = f" in {reading.channels} channels" if reading.channels > 1 else ""
    return f"{reading.width} x {reading.height} pixels of {8 * reading.sample.itemsize} bits{channels}"


def _misfit(length: int, layout: RawLayout, likely: Reading | None = None) -> UnreadableError:
    if layout.size:
        shape = f"{layout.size[0]} x {layout.size[1]}"
        return UnreadableError(f"{length} bytes are not {shape} samples; the file is truncated, or raw_size is wrong")
    hint = f", probably [{likely.width}, {likely.height}]" if likely else ""
    return UnreadableError(
        f"{length} bytes are neither a square nor the terrain's shape; unless the file is truncated, "
        + layout.advice(f"raw_size = [width, height]{hint}")
    )
