"""Finding a regular pattern or a direction in a picture, from its power spectrum, one octave at a time.

Gravel and grass spread their power evenly over all directions. Ripples and strata gather it in one. Paving shows
in one of three ways: it repeats in a second direction, it has joints at right angles, or it has evenly spaced joints.
"""

import functools
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...pictures.images.color import Floats

# Pictures are judged at this side in pixels.
SIZE = 256
# These are the middle of each octave, in waves a repeat.
OCTAVES = (5, 10, 20, 40, 80)
# These are the least that an octave must vary to be seen: in sRGB from 0 to 1, and in the tilt of normals.
VISIBLE_COLOR, VISIBLE_TILT = 0.004, 0.02
# An octave with less than this share of the strongest one's power is lost beside that.
VISIBLE_SHARE = 0.06
# Each measure must exceed what chance gives by this much. Each is a share of an octave's power.
DIRECTED, PERIODIC, SQUARE, RULED = 0.35, 0.2, 0.1, 0.3
# Wavy ripples stray this far from their direction, and the rows of hexagons lie farther apart.
STRAY_ANGLE = np.radians(40)
# Straight joints keep within this of theirs.
JOINT_ANGLE = np.radians(10)
# Joints are thin: they lie at least this many wavelengths apart, where ripples lie one apart.
JOINT_SPACING = 2.4


class Structure(IntEnum):
    NONE = 0
    DIRECTION = 1
    PATTERN = 2


class Measures(NamedTuple):
    """These say what one octave shows, each less what a random picture would show by chance."""

    # This is how much of the power lies in one direction.
    directed: float
    # This is how much repeats in another direction.
    periodic: float
    # This is how much more lies at right angles to the main direction than aslant.
    square: float
    # This is how much comes from thin, evenly spaced lines, as between planks.
    ruled: float


def color_structure(color: Floats) -> Structure:
    """`color` is sRGB, as [channel, SIZE, SIZE]."""
    return _structure(octave_measures(color_power(color), VISIBLE_COLOR))


def relief_structure(tilts: Floats) -> Structure:
    """`tilts` is the x and y of normals in either convention, as [2, SIZE, SIZE]."""
    return _structure(octave_measures(_power(tilts), VISIBLE_TILT))


def color_power(color: Floats) -> NDArray:
    """Work from the differences between pixels, so that the edges of a picture that does not tile add nothing."""
    steps = [np.diff(color, axis=axis, append=color.take([-1], axis)) for axis in (1, 2)]
    gain = 4 * np.sin(np.pi * np.fft.fftfreq(SIZE)) ** 2
    return _power(np.concatenate(steps)) / np.maximum(gain[:, None] + gain, 1e-9) / len(color)


def _power(planes: Floats) -> NDArray:
    spectra = np.fft.fft2(planes) / SIZE**2
    return (spectra.real**2 + spectra.imag**2).sum(axis=0)


def _structure(octaves: Iterator[Measures]) -> Structure:
    found = Structure.NONE
    for measures in octaves:
        if measures.periodic > PERIODIC or measures.square > SQUARE or measures.ruled > RULED:
            return Structure.PATTERN
        if measures.directed > DIRECTED:
            found = Structure.DIRECTION
    return found


def octave_measures(power: NDArray, visible: float) -> Iterator[Measures]:
    """Measure each octave that can be seen."""
    windows = _octave_windows()
    totals = [float((power * window).sum()) for window in windows]
    for window, total in zip(windows, totals, strict=True):
        if total > max(visible**2, VISIBLE_SHARE * max(totals)):
            # A spectrum is symmetric, so half of its bins are independent.
            chance = float(np.sqrt(2 * np.square(window).sum()) / window.sum())
            yield _measured(power * window / total, chance)


def _measured(shares: NDArray, chance: float) -> Measures:
    doubled = _doubled_angles()
    twofold = (shares * doubled).sum()
    fourfold = (shares * doubled**2).sum()
    # A square grid has no one direction, so take the stronger of its two.
    main = np.exp(1j * np.angle(twofold if abs(twofold) > abs(fourfold) else np.sqrt(fourfold)))
    if (twofold * main.conjugate()).real < 0:
        main = -main
    from_main = np.abs(np.angle(doubled * main.conjugate())) / 2
    perpendicular = shares[from_main > np.pi / 2 - JOINT_ANGLE].sum()
    aslant = shares[(from_main > STRAY_ANGLE) & (from_main < STRAY_ANGLE + 3 * JOINT_ANGLE)].sum() / 3
    along = from_main < JOINT_ANGLE
    return Measures(
        directed=float(abs(twofold)) - 2 * chance,
        periodic=_highest_repeat(shares * (from_main > STRAY_ANGLE)) - 3 * chance,
        square=float(perpendicular - aslant) - 0.75 * chance,
        ruled=_joint_repeat(shares[along], _waves()[along] * np.cos(from_main[along])) - 4 * chance,
    )


def _highest_repeat(power: NDArray) -> float:
    """Return the highest autocorrelation beyond its central peak."""
    correlation = np.fft.irfft2(power[:, : SIZE // 2 + 1]) * SIZE**2
    wavelength = SIZE / max(float((power * _waves()).sum() / max(power.sum(), 1e-12)), 1)
    lags = np.abs(np.fft.fftfreq(SIZE, 1 / SIZE))
    # A picture that holds itself twice each way is no pattern.
    lags = np.minimum(lags, SIZE / 2 - lags)
    return float(correlation[np.hypot(lags[:, None], lags) > min(1.4 * wavelength, SIZE / 5)].max())


def _joint_repeat(power: NDArray, waves: NDArray) -> float:
    """Return the autocorrelation across the lines, if they first repeat only after several wavelengths."""
    steps = 4
    spectrum = np.bincount(np.rint(waves * steps).astype(np.intp), power)
    correlation = np.fft.rfft(spectrum, SIZE * steps**2).real[: SIZE * steps * 2 // 5]
    mean_waves = (power * waves).sum() / max(power.sum(), 1e-12)
    wavelengths = np.arange(len(correlation)) * mean_waves / (SIZE * steps)
    near = correlation[(wavelengths > 0.6) & (wavelengths < JOINT_SPACING)].max(initial=0)
    far = correlation[wavelengths >= JOINT_SPACING].max(initial=0)
    # Layers of random thickness repeat a little at some distance, by chance.
    return float(far) if far > 0.65 * power.sum() > near else 0.0


@functools.cache
def _waves() -> NDArray:
    steps = np.fft.fftfreq(SIZE, 1 / SIZE)
    return np.hypot(steps[:, None], steps)


@functools.cache
def _doubled_angles() -> NDArray:
    """Return each bin's direction as a complex number. Doubling the angle makes opposite directions one."""
    steps = np.fft.fftfreq(SIZE)
    return np.exp(2j * np.arctan2(steps[:, None], steps))


@functools.cache
def _octave_windows() -> list[NDArray]:
    waves = np.maximum(_waves(), 0.5)
    return [np.maximum(1 - np.abs(np.log2(waves / middle)), 0) * (waves < SIZE / 2) for middle in OCTAVES]
