"""Heightmaps and elevation models, in metres."""

import numpy as np
from numpy.typing import NDArray

from ...errors import TerrainError
from ...pictures.images.color import Floats, color_of, has_alpha
from ...pictures.images.picture import Picture
from ...pictures.images.raw import GUESSED, RawLayout
from ...pictures.images.read import read_picture
from ...pictures.images.resample import resample_texels, resize
from ...pictures.images.source import ImageSource
from .terraces import without_terraces

DEFAULT_RANGE = (0.0, 100.0)
# Undeclared holes are -9999, -32768 or the like. Only the deepest trenches are in between, so -9999 is listed.
USUAL_NO_DATA, LOWEST_GROUND, HIGHEST_GROUND = -9999, -32766, 1e30
# Floats that are meant as 0..1 overshoot a little; beyond this they are metres.
UNIT_FLOATS = (-1.0, 2.0)
# No mountain is higher, so a GeoTIFF with greater integers does not hold metres.
_HIGHEST_SUMMIT = 9000
# An 8-bit value that is saved at 16 bits is multiplied by this.
_WIDENED_STEP = 257
# A range is often typed in round numbers.
_RANGE_TOLERANCE = 0.1
# A step of this share of all the heights, from one pixel to the next, is no shore.
_WALL = 0.1


def read_heightmap(
    source: ImageSource,
    height_range: tuple[float, float] | None,
    layout: RawLayout = GUESSED,
    *,
    prefer_metres: bool = False,
    smooth: bool = True,
) -> tuple[Floats, list[str]]:
    """Heights as [row, column] with the first row along the +Y edge, and notes for the report.

    `prefer_metres` is for a range that may be only a default, which a GeoTIFF's own metres overrule.
    `smooth` takes the terraces out of 8-bit heights.
    """
    picture = read_picture(source, layout, with_holes=True)
    notes: list[str] = []
    height, width, _ = picture.pixels.shape
    if min(width, height) < 2:
        raise TerrainError(f"{source}: a heightmap needs at least 2 x 2 pixels, not {width} x {height}")
    stored = _height_channel(source, picture.pixels)
    values = stored.astype(np.float32)
    holes = _holes(stored, picture)
    if holes.all():
        raise TerrainError(f"{source}: every pixel is a no-data value")
    if holes.any():
        values = _filled(np.where(holes, np.float32(0), values), (~holes).astype(np.float32))
        notes.append(f"{np.count_nonzero(holes)} no-data pixels are filled from the ground around them")
    elif has_alpha(picture.pixels) and (clear := np.count_nonzero(picture.pixels[..., -1] == 0)):
        _check_cut_out(source, values, picture.pixels[..., -1] == 0)
        notes.append(f"{clear} transparent pixels keep their heights; alpha marks holes only in a GeoTIFF")
    if step := _eight_bit_step(stored):
        notes.append("8-bit heights have only 256 steps; their terraces are smoothed, but 16 bits hold more detail")
        if smooth:
            values = without_terraces(values / step) * step

    lowest, highest = float(values.min()), float(values.max())
    if stored.dtype.kind == "u":
        may_be_metres = prefer_metres and stored.dtype.itemsize > 1 and highest < _HIGHEST_SUMMIT
        in_metres = picture.georeferenced and (height_range is None or may_be_metres)
        full = float(np.iinfo(stored.dtype).max)
    else:
        is_unit = UNIT_FLOATS[0] <= lowest and highest <= UNIT_FLOATS[1]
        in_metres = not is_unit or (picture.georeferenced and height_range is None)
        full = 1.0
    if in_metres:
        if height_range and not prefer_metres:
            _check_range(source, lowest, highest, height_range)
        notes.append(f"its values, {lowest:.6g} to {highest:.6g}, are read as metres")
    else:
        if height_range is None:
            notes.append(
                f"no height_range is given, so black to white is {DEFAULT_RANGE[0]:g} to {DEFAULT_RANGE[1]:g} m"
            )
        low, high = height_range or DEFAULT_RANGE
        values = values / np.float32(full) * np.float32(high - low) + np.float32(low)
    return values, [f"{source.path.name}: {note}" for note in notes]


def _check_range(source: ImageSource, lowest: float, highest: float, height_range: tuple[float, float]) -> None:
    """Refuse metres that contradict the range that was given, since they may be in another unit."""
    low, high = sorted(height_range)
    if max(low - lowest, highest - high) > _RANGE_TOLERANCE * (high - low):
        raise TerrainError(
            f"{source}: its values, {lowest:.6g} to {highest:.6g}, are neither 0 to 1 nor metres within height_range; "
            "remove height_range to read them as metres, or save them as 0 to 1"
        )


def _check_cut_out(source: ImageSource, values: Floats, clear: NDArray[np.bool_]) -> None:
    """Refuse transparent pixels that a paint program has blanked, if they would be a pit or a tower."""
    if clear.all() or np.ptp(values[clear]):
        return
    steps = np.concatenate([np.abs(np.diff(values, axis=axis))[np.diff(clear, axis=axis)] for axis in (0, 1)])
    if np.median(steps) > _WALL * np.ptp(values):
        raise TerrainError(
            f"{source}: {np.count_nonzero(clear)} transparent pixels hold no heights, so they may be sea, holes or "
            "missing data; fill them and save the picture without alpha, or mark them as no-data in a GeoTIFF"
        )


def _height_channel(source: ImageSource, pixels: NDArray) -> NDArray:
    """Red, if green and blue say nothing else: they are constant, or rise with it as in a tinted or dithered grey."""
    color = color_of(pixels)
    stride = 1 + max(color.shape) // 256
    red, *others = np.nan_to_num(color[::stride, ::stride].reshape(-1, color.shape[-1]).T.astype(np.float64))
    for other in others:
        is_grey = np.abs(other - red).max() <= 0.02 * np.abs(red).max()
        if np.ptp(other) and not is_grey and not (np.ptp(red) and np.corrcoef(red, other)[0, 1] > 0.98):
            raise TerrainError(
                f"{source}: the picture is in colour, so it may be a painted map or heights packed into several "
                "channels; save the heights as grey, at 16 bits or as floats"
            )
    return color[..., 0]


def _eight_bit_step(stored: NDArray) -> int:
    """Return the stored distance between neighbouring levels if there are only 256 of them, and otherwise 0."""
    if stored.dtype.itemsize == 1:
        return 1
    is_widened = stored.dtype == np.uint16 and not (stored % _WIDENED_STEP).any()
    # Ground of a few flat levels has the same values at any depth.
    return _WIDENED_STEP if is_widened and np.count_nonzero(np.bincount(stored[::2, ::2].ravel())) > 8 else 0


def _holes(stored: NDArray, picture: Picture) -> NDArray[np.bool_]:
    holes = np.zeros(stored.shape, bool) if picture.no_data is None else stored == picture.no_data
    if picture.holes is not None:
        holes |= picture.holes
    if stored.dtype.kind != "u":
        holes |= (stored == USUAL_NO_DATA) | ~((stored >= LOWEST_GROUND) & (stored <= HIGHEST_GROUND))
    return holes


def _filled(sums: Floats, known: Floats) -> Floats:
    """Heights from `sums`, which are heights times the `known` share of each pixel. Coarser levels fill the rest."""
    if known.min() > 0:
        return sums / known
    half = (sums.shape[0] + 1) // 2, (sums.shape[1] + 1) // 2
    coarse = resample_texels(_filled(resize(sums, half), resize(known, half)), (sums.shape[0], sums.shape[1]))
    return sums + coarse * (1 - known)
