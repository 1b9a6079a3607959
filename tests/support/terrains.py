"""Generated weights of many kinds, as [row, column, layer] in 0..1, for the solver's tests and benchmarks."""

import numpy as np


def noise(rng, shape, feature):
    """Smooth noise of unit variance whose bumps are about `feature` texels across."""
    rows, columns = np.fft.fftfreq(shape[0])[:, None], np.fft.rfftfreq(shape[1])
    spectrum = np.fft.rfft2(rng.standard_normal(shape)) * np.exp(-(rows**2 + columns**2) * feature**2)
    field = np.fft.irfft2(spectrum, shape)
    return (field / field.std()).astype(np.float32)


def normalized(weights):
    return (weights / weights.sum(axis=-1, keepdims=True)).astype(np.float32)


def one_hot(ids, layers):
    return np.eye(layers, dtype=np.float32)[ids]


def soft(shape, layers=16, seed=0, feature=30, softness=0.8):
    """Rounded patches that blend into each other; a few texels hold five layers or more."""
    rng = np.random.default_rng(seed)
    fields = np.stack([noise(rng, shape, feature) for _ in range(layers)], axis=-1)
    return normalized(np.maximum(fields - fields.max(axis=-1, keepdims=True) + softness, 0) ** 2)


def smooth(shape, layers=8, seed=0):
    """Wide, gentle blends, on which any step shows."""
    return soft(shape, layers, seed, feature=min(110, max(shape)), softness=1.2)


def ids(shape, layers=24, seed=0):
    """One layer a texel, in patches with ragged borders."""
    rng = np.random.default_rng(seed)
    fields = [noise(rng, shape, 24) + 0.3 * noise(rng, shape, 3) for _ in range(layers)]
    return one_hot(np.argmax(fields, axis=0), layers)


def speckle(shape, layers=12, seed=0):
    """Hard patches with a tenth of the texels given to random layers."""
    rng = np.random.default_rng(seed + 1)
    patches = ids(shape, layers, seed).argmax(axis=-1)
    return one_hot(np.where(rng.random(shape) < 0.1, rng.integers(layers, size=shape), patches), layers)


def paint_over(weights, layer, coverage):
    weights *= 1 - coverage[..., None]
    weights[..., layer] += coverage


def painted(shape, layers=8, seed=0):
    """Wandering brush strokes of every size, hardness and strength over one base layer."""
    rng = np.random.default_rng(seed)
    weights = one_hot(np.zeros(shape, int), layers)
    for _ in range(1 + shape[0] * shape[1] // 2500):
        layer, radius, hardness = rng.integers(layers), rng.uniform(3, 24), rng.uniform(1, 4)
        strength, at, heading = rng.choice([0.15, 0.4, 1.0]), rng.random(2) * shape, rng.uniform(0, 7)
        for _ in range(rng.integers(1, 24)):
            box = tuple(
                slice(*np.clip([int(c - radius), int(c + radius) + 2], 0, n)) for c, n in zip(at, shape, strict=True)
            )
            rows, columns = np.ogrid[box]
            inside = np.clip((1 - np.hypot(rows - at[0], columns - at[1]) / radius) * hardness, 0, 1)
            paint_over(weights[box], layer, strength * inside**2 * (3 - 2 * inside))
            heading += rng.normal(0, 0.3)
            at += radius / 3 * np.array([np.sin(heading), np.cos(heading)])
    return normalized(weights)


def ruled(shape, layers=8, seed=0):
    """Height bands, rock on slopes and noisy patches over a fractal landscape, as rules make them."""
    rng = np.random.default_rng(seed)
    height = sum(noise(rng, shape, feature) * (feature / 120) ** 1.2 for feature in (120, 50, 20, 8))
    slope = np.hypot(*np.gradient(height))
    weights = one_hot(np.zeros(shape, int), layers)
    bands = layers // 2
    for layer in range(1, bands):
        paint_over(weights, layer, np.clip((height - 3 * layer / bands + 1.5) * 2 + 0.5, 0, 1))
    for layer in range(bands, layers - 1):
        paint_over(weights, layer, np.clip(noise(rng, shape, 40) + 0.3 * noise(rng, shape, 8) - 0.7, 0, 0.9))
    paint_over(weights, layers - 1, np.clip(slope / (slope.mean() or 1) - 1.3, 0, 1))
    return normalized(weights)


def road_mask(shape, seed=0):
    """One winding line from the left edge to the right, a single texel wide."""
    rng = np.random.default_rng(seed)
    columns = np.arange(shape[1])
    swing = min(shape[0] / 3, 20)
    rows = shape[0] * rng.uniform(0.4, 0.6) + swing * np.sin(columns / swing + rng.uniform(0, 7))
    mask = np.zeros(shape, bool)
    mask[rows.astype(int), columns] = True
    return mask


def with_road(weights, mask):
    """The same terrain with one more layer, at full weight on `mask`."""
    weights = np.concatenate([weights, np.zeros_like(weights[..., :1])], axis=-1)
    paint_over(weights, -1, mask.astype(np.float32))
    return weights


def roads(shape, layers=9, seed=0):
    """Soft patches crossed by two thin roads."""
    mask = road_mask(shape, seed) | road_mask(shape[::-1], seed + 1).T
    return with_road(soft(shape, layers - 1, seed), mask)


KINDS = {kind.__name__: kind for kind in (soft, smooth, painted, ruled, roads, ids, speckle)}
