"""The pictures of the plants and the houses. Each model has one, so that it takes one draw call."""

import numpy as np
from PIL import Image, ImageDraw

from ..fields import Field, courses, noise, ramp
from .swatch import shades

SIZE = 512
# A tree's picture has its bark to the right of the first, and a pine's has dense needles to the right of the second.
BARK_FROM, CORE_FROM = 0.875, 0.94
_OVERSAMPLING = 2


class Sheet:
    """A cut-out picture. A point is a complex number: 0 is the lower left corner, and 1 + 1j the upper right."""

    def __init__(self, seed: int, size: int = SIZE, width: float = 1.0) -> None:
        self.rng = np.random.default_rng(seed)
        self._side = size * _OVERSAMPLING
        self._width = width
        self._picture = Image.new("RGBA", (self._side, self._side))
        self._draw = ImageDraw.Draw(self._picture)

    def shape(self, outline: np.ndarray, color: Field) -> None:
        corners = np.column_stack([outline.real * self._width, 1 - outline.imag]) * self._side
        self._draw.polygon(corners.ravel().tolist(), (*np.rint(color).astype(int).tolist(), 255))

    def blade(self, start: complex, way: complex, width: float, colors: Field, bend: float = 0.0) -> complex:
        """Draw a tapering stroke with a piece for each of its colours, and return its tip."""
        along = np.linspace(0, 1, len(colors) + 1)
        middle = start + way * (along + 1j * bend * along**2)
        aside = 0.5j * way / abs(way) * width * (1 - 0.85 * along**2)
        for piece, color in enumerate(colors):
            ends = slice(piece, piece + 2)
            self.shape(np.concatenate([(middle + aside)[ends], (middle - aside)[ends][::-1]]), color)
        return middle[-1]

    def leaf(self, start: complex, way: complex, color: Field, width: float = 0.36) -> None:
        along = np.linspace(0, 1, 8)
        for side, light in (1, 1.0), (-1, 0.86):
            self.shape(start + way * (along + 1j * side * width * np.sin(np.pi * along**0.75)), color * light)

    def pixels(self) -> Field:
        """Clear pixels take the mean colour, so that filtering gives the leaves no dark rim."""
        pixels = np.array(self._picture.reduce(_OVERSAMPLING), np.float32)
        pixels[pixels[..., 3] < 32, :3] = pixels[pixels[..., 3] > 200, :3].mean(axis=0)
        return pixels


def bough(colors: str) -> Field:
    sheet = Sheet(1, width=BARK_FROM - 0.01)
    rng = sheet.rng
    wood = shades(np.zeros(3), "46362a")

    def shoot(start: complex, way: complex, light: float) -> None:
        sheet.blade(start, way, 0.012, shades(np.array([0.1, 0.3]), colors))
        for along in np.linspace(0.05, 1, int(abs(way) * 190)):
            needle = way / abs(way) * np.exp(1j * rng.choice([-1, 1]) * rng.uniform(0.35, 0.9)) * 0.04
            tone = light + 0.45 * along**2 + rng.normal(0, 0.1)
            sheet.blade(start + way * along, needle, 0.007, shades(np.array([tone]), colors))

    sheet.blade(0.5, 0.9j, 0.022, wood)
    for height in np.linspace(0.1, 0.84, 11):
        for side in -1, 1:
            reach = 0.5 * np.sin(np.pi * (0.17 + 0.8 * height)) * rng.uniform(0.75, 1)
            start = 0.5 + 1j * (height + rng.normal(0, 0.01))
            way = 1j * np.exp(1j * side * rng.uniform(0.85, 1.05)) * reach
            for along in np.arange(0.25, 0.9, 0.07 / reach):
                twig = way / reach * np.exp(1j * rng.choice([-0.7, 0.7])) * 0.12 * (1.3 - along)
                shoot(start + way * along, twig, 0.1 + 0.3 * along)
            shoot(start, way, 0.3)
    shoot(0.5 + 0.6j, 0.35j, 0.4)
    strip = shades(0.5 + 0.2 * _streaks(2, 8, 1), "2c221a 54402e 76604a")
    first = round(CORE_FROM * SIZE)
    strip[:, first:] = shades(0.3 + 0.3 * noise(SIZE, 3, 40, 160, 0), colors)[:, first:]
    return _with_bark(sheet.pixels(), strip)


def spray(colors: str, bark: str, leaf: float) -> Field:
    """A fan of leafy twigs. `leaf` is a leaf's length, as a share of the picture."""
    sheet = Sheet(3, width=BARK_FROM - 0.01)
    rng = sheet.rng
    wood = shades(np.zeros(4), "40342a")
    sheet.blade(0.5, 0.6j, 0.014, wood)
    stems = []
    for number, height in enumerate(np.linspace(0.08, 0.56, 11)):
        start = 0.5 + 1j * height
        way = 1j * np.exp(1j * (-1) ** number * (1.15 - 1.8 * (height - 0.08))) * rng.uniform(0.3, 0.38)
        sheet.blade(start, way, 0.007, wood)
        stems += [(start + way * along, way / abs(way)) for along in np.linspace(0.25, 1, int(0.9 / leaf))]
    for order, index in enumerate(rng.permutation(len(stems))):
        start, way = stems[index]
        tone = 0.1 + 0.5 * order / len(stems) + 0.4 * rng.random()
        sheet.leaf(start, way * np.exp(1j * rng.normal(0, 1)) * leaf * rng.uniform(0.7, 1.2), shades(tone, colors))
    return _with_bark(sheet.pixels(), shades(ramp(_streaks(4, 1, 2), -1.9, -0.2), bark))


def grass(colors: str, petals: str = "") -> Field:
    sheet = Sheet(5, SIZE // 2)
    rng = sheet.rng
    along = np.linspace(0, 1, 6)
    for number in range(80):
        across = rng.uniform(-1, 1)
        tall = rng.uniform(0.35, 0.95) * (1 - 0.35 * across**2) * (0.8 if petals else 1)
        tones = 0.5 * along * tall + 0.2 * number / 80 + 0.4 * rng.random()
        way = 1j * tall * np.exp(-0.14j * across + 0.08j * rng.normal())
        sheet.blade(0.5 + 0.3 * across, way, 0.017, shades(tones, colors), rng.uniform(-0.15, 0.15) - 0.1 * across)
    for across in np.linspace(-1, 1, 4) if petals else ():
        way = 1j * rng.uniform(0.5, 0.92) * np.exp(-0.14j * across)
        head = sheet.blade(0.5 + 0.28 * across, way, 0.016, shades(0.3 + 0.4 * along, colors))
        color = shades(rng.integers(len(petals.split())) / max(len(petals.split()) - 1, 1), petals)
        for petal in np.exp(2j * np.pi * np.arange(8) / 8):
            sheet.leaf(head, 0.04 * petal.real + 0.032j * petal.imag, color, 0.3)
        sheet.shape(head + 0.011 * np.exp(1j * np.arange(7)), shades(0.0, "d8a020"))
    return sheet.pixels()


def rock() -> Field:
    size = SIZE // 2
    tone = 0.5 + 0.13 * noise(size, 6, 2, falloff=1.2) + 0.08 * noise(size, 7, 30, falloff=0.3)
    color = shades(tone, "4c4842 847c70 b0a898")
    lichen = 0.6 * ramp(noise(size, 8, 4, falloff=1.1), 0.9, 1.4)[..., None]
    return color + (shades(tone, "5c6438 9ca060") - color) * lichen


def masonry(colors: str, size: int = SIZE) -> Field:
    blocks = courses(size, 11, 14, 7)
    grain = 0.05 * noise(size, 12, 8, falloff=0.7) + 0.05 * noise(size, 13, 2, 8)
    tone = (0.5 + 0.36 * blocks.traits[0] - 0.14 * blocks.offset[0] + grain) * ramp(blocks.to_edge, -0.06, 0.1)
    return shades(tone, colors)


def wood() -> Field:
    return shades(0.5 + 0.1 * noise(SIZE // 2, 14, 20, falloff=0.3), "6c5c48 94805e b0a080")


def house(plaster: str, tiles: str) -> Field:
    """The quarters are a long wall and a gable above, and the roof and masonry below."""
    size = SIZE // 2
    v, u = np.mgrid[1 : 0 : size * 1j, 0 : 1 : size * 1j]
    grain = 0.07 * noise(size, 9, 3, falloff=0.9)

    def wall(posts: int, beams: tuple[float, ...], windows: list[tuple[float, float, float, float]]) -> Field:
        color = shades(0.45 + 0.3 * ramp(v, 0, 0.3) + grain, plaster)
        timber = shades(0.5 + 2 * grain, "2c2018 544030")
        bay = u * posts
        framed = np.abs(bay - np.rint(bay)) < 0.013 * posts
        framed |= (np.abs(bay - posts / 2) > posts / 2 - 1) & (
            np.abs(np.minimum(bay, posts - bay) - 1 + v / beams[-1]) < 0.07
        )
        for beam in 0.0, *beams:
            framed |= np.abs(v - beam) < 0.03 * beams[-1]
        color[framed] = timber[framed]
        for x, y, wide, tall in windows:
            frame = (np.abs(u - x) < wide + 0.01) & (np.abs(v - y) < tall + 0.02)
            color[frame] = timber[frame]
            inside = (np.abs(u - x) < wide) & (np.abs(v - y) < tall)
            if y <= tall:
                color[inside] = shades(0.6 + grain - 0.5 * (u * 55 % 1 < 0.2), "3c281c 7c5434")[inside]
            else:
                shutters = (np.abs(u - x) < 1.7 * wide) & (np.abs(v - y) < tall) & ~frame
                color[shutters] = shades(0.6 + grain - 0.4 * (v * 30 % 1 < 0.3), "203830 487860")[shutters]
                panes = inside & (np.abs(u - x) > 0.004) & (np.abs(v - y) > 0.006)
                color[inside] = 205
                color[panes] = shades(0.4 + (v - y) / tall / 3, "141c24 486078")[panes]
        return color

    front = wall(5, (0.97,), [(0.3, 0.55, 0.055, 0.17), (0.5, 0.38, 0.062, 0.38), (0.7, 0.55, 0.055, 0.17)])
    gable = wall(3, (0.52,), [(0.5, 0.3, 0.09, 0.09), (0.5, 0.68, 0.06, 0.06)])
    row, down = np.divmod(v * 14, 1)
    column, across = np.divmod(u * 24 + row / 2, 1)
    tone = np.random.default_rng(10).random((16, 40))[row.astype(int), column.astype(int)]
    roof = shades(0.45 + 0.3 * tone + grain - 0.45 * ramp(down, 0.6, 1) - 0.25 * (across < 0.12), tiles)
    stone = masonry("6c685e a8a498 c4c0b4 d4d0c4", size)
    return np.concatenate([np.concatenate(pair, axis=1) for pair in ((front, gable), (roof, stone))])


def _streaks(seed: int, down: int, across: int) -> Field:
    """Return noise that is stretched by these factors."""
    return noise(SIZE, seed, 12, falloff=0.8).repeat(down, 0).repeat(across, 1)[:SIZE, :SIZE]


def _with_bark(pixels: Field, bark: Field) -> Field:
    first = round(BARK_FROM * SIZE)
    pixels[:, first:, :3] = bark[:, first:]
    pixels[:, first:, 3] = 255
    return pixels
