"""Generated grounds as heights in 0..1, at any scale and angle. A turned one does not tile."""

import numpy as np

from test_scenes import fields

SIZE = 256


def _coordinates(count, angle):
    rows, columns = (np.indices((SIZE, SIZE)) + 0.5) * count / SIZE
    cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
    return columns * cos + rows * sin, rows * cos - columns * sin


def _noise(rng, lowest, highest=1e9, falloff=1.0):
    return fields.noise(SIZE, int(rng.integers(1 << 30)), lowest, highest, falloff)


def _stones(rng, to_edge, column, row, joint=0.07):
    tones = rng.random((61, 61))[column.astype(int) % 61, row.astype(int) % 61]
    return fields.ramp(to_edge, 0, joint * 1.5) * (0.6 + 0.4 * tones)


def _to_edge(position):
    return np.abs(position - np.round(position))


def _courses(rng, count, angle, length, offsets):
    x, y = _coordinates(count, angle)
    x = x / length + offsets[np.floor(y).astype(int) % len(offsets)]
    return _stones(rng, np.minimum(_to_edge(x) * length, _to_edge(y)), np.floor(x), np.floor(y))


def tiles(rng, count, angle):
    return _courses(rng, count, angle, 1, np.zeros(1))


def bricks(rng, count, angle):
    return _courses(rng, count, angle, rng.choice([2, 3]), np.array([0, 0.5]))


def setts(rng, count, angle):
    return _courses(rng, count, angle, 1.4, rng.random(50))


def planks(rng, count, angle):
    return _courses(rng, count, angle, count, rng.random(50))


def herringbone(rng, count, angle):
    x, y = _coordinates(count, angle)
    column, row = np.floor(x), np.floor(y)
    phase = (column - row) % 4
    left, top = column - (phase == 1), row - (phase == 2)
    width, height = np.where(phase < 2, 2, 1), np.where(phase < 2, 1, 2)
    return _stones(rng, np.minimum.reduce([x - left, left + width - x, y - top, top + height - y]), left, top)


def hexagons(rng, count, angle):
    x, y = _coordinates(count, angle)
    found = []
    for half in 0, 0.5:
        column, row = np.round(x - half) + half, np.round(y / 3**0.5 - half) + half
        across, down = np.abs(x - column), np.abs(y - row * 3**0.5)
        found.append(np.stack([0.5 - np.maximum(across, across / 2 + down * 0.75**0.5), 2 * column, 2 * row]))
    return _stones(rng, *np.where(found[0][0] > found[1][0], *found))


def ripples(rng, count, angle):
    x, y = _coordinates(count, angle)
    wobble = _noise(rng, 1, 4, 1.5) if rng.random() < 0.6 else np.sin(4 * np.pi * x / count)
    return 0.5 + 0.4 * np.sin(2 * np.pi * (y + rng.uniform(0, 0.025) * count * wobble))


def strata(rng, count, angle):
    y = _coordinates(count, angle)[1] + rng.uniform(0, 0.015) * count * _noise(rng, 1, 6, 1.5)
    return rng.random(300)[np.searchsorted(np.sort(rng.uniform(-60, 60, 299)), y)]


def gravel(rng, count, _angle):
    stones = fields.stones(SIZE, int(rng.integers(1 << 30)), count, jitter=1)
    return fields.ramp(stones.to_edge, 0, 0.3) * (0.5 + 0.5 * stones.traits[0])


def grass(rng, count, _angle):
    return fields.strokes(SIZE, int(rng.integers(1 << 30)), 40 * count**2, 0.7 / count)[0]


def soil(rng, count, _angle):
    return 0.5 + 0.15 * _noise(rng, count / 4, falloff=rng.uniform(0.5, 2.5))


def doubled_soil(rng, count, angle):
    return np.tile(soil(rng, count, angle)[::2, ::2], (2, 2))


RIGHT_CHOICES = {
    **dict.fromkeys((tiles, bricks, setts, planks, herringbone, hexagons), "off"),
    **dict.fromkeys((ripples, strata), "shift"),
    **dict.fromkeys((gravel, grass, soil, doubled_soil), "turn"),
}


def picture(make, seed):
    """Grey bytes, at a scale, angle, contrast and level of noise that the seed chooses."""
    rng = np.random.default_rng(seed)
    ground = make(rng, int(rng.choice([4, 6, 8, 12, 16, 24])), rng.choice([0, 0, 90, 45, rng.uniform(0, 180)]))
    dirt = rng.uniform(0, 0.8) * ground.std() * _noise(rng, 2, falloff=rng.uniform(0, 1.2))
    return (128 + rng.uniform(60, 200) * (ground - ground.mean() + dirt)).clip(0, 255).astype(np.uint8)
