"""PVRTC1 at 4 bits a pixel, for square pictures whose side is a power of two.

Each 4 x 4 block holds two colours. They form two small pictures, which the GPU enlarges bilinearly, wrapping at the
edges; each pixel then picks one of four mixes of the two. The encoder alternates between picking the mixes and
fitting the colours to them by least squares.
"""

import numpy as np
import texture2ddecoder
from numpy.typing import NDArray

from ..images.color import Bytes, Floats
from .formats import PixelFormat, from_bgra

Ints = NDArray[np.int32]

LEAST_SIZE = 8
# Eighths of the second colour in each mix.
MIXES = np.array([0, 3, 5, 8], np.int32)
# Bits of red, green and blue in the first and the second colour. A translucent colour has 3 bits of alpha too.
OPAQUE_BITS = np.array([(5, 5, 4), (5, 5, 5)], np.int32)
TRANSLUCENT_BITS = OPAQUE_BITS - 1
OPAQUE_FLAG = 0x8000
# These take the decoder's 5-bit colour and 4-bit alpha to 0..255.
SCALES = np.array([255 / 31, 255 / 31, 255 / 31, 17], np.float32)
# Alpha is height, whose errors only shift a transition a little.
IMPORTANCE = np.array([1, 1, 1, 0.25], np.float32)
ROUNDS = {"fastest": 2, "fast": 4, "medium": 8, "thorough": 16, "exhaustive": 32}
# A block's share in the 8 x 8 pixels that start two before its own.
_TENT = np.array([0, 1, 2, 3, 4, 3, 2, 1], np.float32) / 4
FOOTPRINT = np.outer(_TENT, _TENT).ravel()
# Keeps the fit from drifting where the mixes say nothing of one colour.
DAMPING = 0.02


def encode(pixels: Bytes, pixel_format: PixelFormat, effort: str) -> bytes:
    repeats = max(1, LEAST_SIZE // len(pixels))
    channels = 3 if pixels[..., 3].min() == 255 else 4
    planes = np.tile(np.moveaxis(pixels[..., :channels], -1, 0), (1, repeats, repeats)).astype(np.float32, order="C")
    colors = _first_guess(planes)
    rounds = ROUNDS[effort]
    for done in range(rounds):
        # Rounding early would freeze the colours before they have found their place.
        _refit(colors, planes, rounded=done >= rounds - max(1, rounds // 4))
    picks, _ = _best_mixes(colors, planes)
    blocks = len(picks) // 4
    by_block = picks.reshape(blocks, 4, blocks, 4).swapaxes(1, 2).reshape(blocks, blocks, 16).astype(np.uint32)
    first, second = (_nearest(colors[which], which)[0].astype(np.uint32) for which in (0, 1))
    words = np.empty((blocks * blocks, 2), "<u4")
    words[_block_order(blocks), 0] = (by_block << np.arange(0, 32, 2, dtype=np.uint32)).sum(axis=-1, dtype=np.uint32)
    words[_block_order(blocks), 1] = second << 16 | first
    return words.tobytes()


def decode(data: bytes, pixel_format: PixelFormat, width: int, height: int) -> Bytes:
    side = max(width, LEAST_SIZE)
    return from_bgra(texture2ddecoder.decode_pvrtc(data, side, side, False), side)[:height, :width]


def _block_order(blocks: int) -> NDArray[np.intp]:
    """Return where the block [row, column] is stored: the bits of the two interleaved."""
    spread = np.array([int(f"{number:b}", 4) for number in range(blocks)])
    return spread[:, None] | spread << 1


def _enlarged(small: Floats) -> Floats:
    """Return planes [..., row, column] at four times the size. A block's own value lands on its third pixel."""
    for axis in -1, -2:
        before, after = np.roll(small, 1, axis) - small, np.roll(small, -1, axis) - small
        shape = list(small.shape)
        shape[axis] *= 4
        small = np.stack([small + before / 2, small + before / 4, small, small + after / 4], axis).reshape(shape)
    return small


def _first_guess(planes: Floats) -> Floats:
    """Guess [which, channel, row, column] as each block's mean, less and plus its spread along its main colour axis."""
    channels = len(planes)
    blocks = planes.shape[-1] // 4
    by_block = planes.reshape(channels, blocks, 4, blocks, 4).transpose(1, 3, 0, 2, 4).reshape(blocks, blocks, -1, 16)
    mean = by_block.mean(axis=-1, keepdims=True)
    covariance = (by_block - mean) @ (by_block - mean).swapaxes(-1, -2) / 16
    for axis in 0, 1:
        covariance = (2 * covariance + np.roll(covariance, 1, axis) + np.roll(covariance, -1, axis)) / 4
    # All start from the whole picture's axis, so that neighbours agree on which colour is the first.
    _, directions = np.linalg.eigh(
        covariance.mean(axis=(0, 1)) * np.outer(IMPORTANCE, IMPORTANCE)[:channels, :channels]
    )
    direction = directions[:, -1:] * np.sign(directions[:, -1].sum() or 1)
    for _ in range(2):
        direction = covariance @ (direction * IMPORTANCE[:channels, None])
        variance = np.sqrt(np.square(direction).sum(axis=-2, keepdims=True))
        direction /= variance + np.float32(1e-6)
    # Even a flat block starts with its colours apart, so that a mix can land between two 5-bit steps.
    reach = 1.5 * np.sqrt(variance) * direction + np.where(variance < 1, 2, 0)
    return np.moveaxis(np.stack([mean - reach, mean + reach])[..., 0], -1, 1).clip(0, 255).astype(np.float32, order="C")


def _best_mixes(colors: Floats, planes: Floats) -> tuple[NDArray[np.uint8], Floats]:
    """Return each pixel's pick among MIXES, and the error that remains."""
    error = planes - _enlarged(colors[0])
    span = _enlarged(colors[1] - colors[0])
    weighted = span * IMPORTANCE[: len(planes), None, None]
    along = (error * weighted).sum(axis=0)
    length = (span * weighted).sum(axis=0)
    picks = np.zeros(along.shape, np.uint8)
    for boundary in ((MIXES[:-1] + MIXES[1:]) / 16).tolist():
        picks += along > boundary * length
    error -= span * (MIXES / 8).astype(np.float32)[picks]
    return picks, error


def _refit(colors: Floats, planes: Floats, *, rounded: bool) -> None:
    """Improve `colors` in place, in four sweeps of blocks whose footprints do not overlap.

    Each sweep sees the errors that the earlier ones left, so it makes up for their rounding.
    """
    picks, error = _best_mixes(colors, planes)
    channels = len(planes)
    count = len(picks) // 8
    state = np.concatenate([error, (MIXES / 8).astype(np.float32)[picks][None]])
    offset = np.zeros(2, int)
    for corner in (0, 0), (1, 1), (0, 1), (1, 0):
        shift = 2 - 4 * np.array(corner) - offset
        state = np.roll(state, tuple(shift), axis=(1, 2))
        offset = offset + shift
        footprints = state.reshape(-1, count, 8, count, 8).transpose(1, 3, 0, 2, 4)
        flat = footprints.reshape(count, count, -1, 64)
        mix = flat[:, :, channels:]
        basis = np.concatenate([1 - mix, mix], axis=2) * FOOTPRINT
        (aa, ab), (_, bb) = np.moveaxis(basis @ basis.swapaxes(-1, -2), (2, 3), (0, 1))
        aa, bb = aa + DAMPING, bb + DAMPING
        pull = np.moveaxis(basis @ flat[:, :, :channels].swapaxes(-1, -2), (2, 3), (0, 1))
        old = colors[..., corner[0] :: 2, corner[1] :: 2]
        first = _storable(old[0] + (bb * pull[0] - ab * pull[1]) / (aa * bb - ab * ab), 0, rounded)
        second = _storable(old[1] + (pull[1] - ab * (first - old[0])) / bb, 1, rounded)
        change = np.stack([first, second]) - old
        old += change
        footprints[:, :, :channels] -= (change.transpose(2, 3, 1, 0) @ basis).reshape(count, count, channels, 8, 8)


def _storable(color: Floats, which: int, rounded: bool) -> Floats:
    return _nearest(color, which)[1] if rounded else color.clip(0, 255)


def _nearest(color: Floats, which: int) -> tuple[Ints, Floats]:
    """Return the 16-bit code nearest to each colour [channel, row, column], and the colour that it stands for."""
    codes = OPAQUE_FLAG | _packed(color, OPAQUE_BITS[which], which)
    opaque = (_unpacked(codes, which) * SCALES[:, None, None]).astype(np.float32)[: len(color)]
    if len(color) == 3:
        return codes, opaque
    others = np.rint(color[3] / 34).clip(0, 7).astype(np.int32) << 12 | _packed(color, TRANSLUCENT_BITS[which], which)
    translucent = (_unpacked(others, which) * SCALES[:, None, None]).astype(np.float32)
    gain = ((np.square(opaque - color) - np.square(translucent - color)) * IMPORTANCE[:, None, None]).sum(axis=0)
    return np.where(gain > 0, others, codes), np.where(gain > 0, translucent, opaque)


def _packed(color: Floats, bits: Ints, which: int) -> Ints:
    code = np.zeros(color.shape[1:], np.int32)
    for channel, count in zip(color, bits.tolist(), strict=False):
        steps = _five_bits(np.arange(1 << count, dtype=np.int32), count) * SCALES[0]
        code = code << count | np.searchsorted((steps[:-1] + steps[1:]) / 2, channel).astype(np.int32)
    # The first colour gives its lowest bit to the block's mode.
    return code << 1 - which


def _unpacked(codes: Ints, which: int) -> Ints:
    """Return 5-bit red, green and blue, and 4-bit alpha."""

    def channels(bits: Ints, alpha: Ints) -> Ints:
        shifts = (bits.sum() - bits.cumsum() + 1 - which).tolist()
        fields = zip(shifts, bits.tolist(), strict=True)
        return np.stack([*(_five_bits(codes >> shift & (1 << count) - 1, count) for shift, count in fields), alpha])

    opaque = channels(OPAQUE_BITS[which], np.full_like(codes, 15))
    return np.where(codes & OPAQUE_FLAG, opaque, channels(TRANSLUCENT_BITS[which], (codes >> 12 & 7) << 1))


def _five_bits(values: Ints, bits: int) -> Ints:
    return values << (5 - bits) | values >> (2 * bits - 5)
