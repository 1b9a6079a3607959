"""A square of ground that tiles, built up in metres from coats and strewn things."""

from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from ..fields import Field, noise, ramp


def shades(position: Field, colors: str) -> Field:
    """The sRGB gradient through `colors`, which are hex and apart by spaces, at `position` in 0..1."""
    return _gradient(colors).take((np.clip(position, 0, 1) * 255).astype(np.uint8), axis=0)


@cache
def _gradient(colors: str) -> Field:
    table = np.array([list(bytes.fromhex(color)) for color in colors.split()])
    stops = np.linspace(0, 1, len(table))
    return np.stack([np.interp(np.linspace(0, 1, 256), stops, channel) for channel in table.T], -1).astype(np.float32)


class Swatch:
    def __init__(self, size: int, metres: float, seed: int) -> None:
        self.size, self.metres, self.rng = size, metres, np.random.default_rng(seed)
        self.height = np.zeros((size, size), np.float32)
        self.color = np.zeros((size, size, 3), np.float32)
        self.roughness = np.full((size, size), 0.95, np.float32)

    def seed(self) -> int:
        return int(self.rng.integers(1 << 30))

    def noise(self, lowest: float, highest: float = 1e9, falloff: float = 1.0) -> Field:
        return noise(self.size, self.seed(), lowest, highest, falloff)

    def coat(self, color: Field, cover: Field) -> None:
        self.color += (color - self.color) * cover[..., None]

    def earth(self, colors: str, lumps: float = 0.004) -> None:
        relief, grain = self.noise(5, falloff=1.25), self.noise(40, falloff=0.2)
        self.height = lumps * relief + 0.0005 * grain
        self.color = shades(0.5 + 0.08 * relief + 0.07 * grain + 0.05 * self.noise(4, 30), colors)

    def places(self, count: int, where: Field | None = None) -> Field:
        """Rows and columns as [2, count], as likely as `where` is high."""
        if where is None:
            return self.rng.random((2, count)) * self.size
        chances = where.ravel().astype(float) + 1e-6
        return np.array(np.divmod(self.rng.choice(where.size, count, p=chances / chances.sum()), self.size), float)

    def stones(
        self, places: Field, radius: float, colors: str, *, sharp: bool = False, tall: float = 0.6, lift: float = 0.0
    ) -> None:
        """Worn round, or `sharp` with flat facets. `tall` and `lift` are in radii."""
        u, v, rows, columns = self._frames(places, radius, 0.6)
        tone, level, lean = self.rng.random((3, len(u), 1, 1), np.float32)
        rim = np.zeros_like(u)
        top = 0.75 + (lean - 0.5) * u
        for side in range(6):
            turn, reach, steep = self.rng.random((3, len(u), 1, 1), np.float32)
            angle = (side + 0.8 * turn) * (np.pi / 3)
            out = ((u * np.cos(angle) + v * np.sin(angle)) / (0.6 + 0.3 * reach)).clip(0)
            rim = np.maximum(rim, out) if sharp else rim + np.square(np.square(out))
            top = np.minimum(top, (1 - out) * (1.2 + 3 * steep))
        dome = top if sharp else np.sqrt((1 - np.sqrt(rim)).clip(0))
        grain = self.noise(25, falloff=0.6)[rows, columns]
        heights = radius * (tall * dome + lift * level + 0.006 * grain) + self._under(places)
        self._lay(rows, columns, rim < 1, heights, 0.8 * tone + 0.2 * dome + 0.04 * grain, colors, 0.72)

    def leaves(self, places: Field, length: float, colors: str, *, width: float = 0.6, lift: float = 0.02) -> None:
        u, v, rows, columns = self._frames(places, length / 2, 1)
        tone, level, curl, lean = self.rng.random((4, len(u), 1, 1), np.float32)
        across = np.abs(v) / width
        inside = across < (1 - u * u) * (1 - 0.35 * u) * (1 + 0.1 * np.sin(14 * u))
        veins = np.maximum(ramp(across, 0.16, 0), 0.5 * ramp(np.sin(16 * (u - 0.6 * across)), 0.5, 1))
        heights = lift * (0.3 + level) + length * 0.12 * ((curl - 0.2) * across + (lean - 0.5) * u)
        self._lay(rows, columns, inside, heights + self._under(places), tone - 0.1 * veins, colors, 0.75)

    def blades(self, places: Field, length: float, rise: float, colors: str, *, clump: int = 1, width: int = 1) -> None:
        """From each place `clump` curved blades fan out, lighter toward their tips. `width` is in pixels."""
        pixels = length * self.size / self.metres
        shape = places.shape[1], clump, 1
        turn, bend, reach, tone = self.rng.random((4, *shape))
        vigour, hue = self.rng.random((2, shape[0], 1, 1))
        along = np.linspace(0, 1, max(2, round(pixels * 1.6)))
        angle = 2 * np.pi * turn + (bend - 0.5) * 1.2 * along
        start = places[:, :, None, None] + self.rng.normal(0, 0.16 * pixels, (2, *shape))
        line = start + pixels * (0.4 + 0.6 * reach) * along * np.stack([np.sin(angle), np.cos(angle)])
        rows, columns = np.floor(line).astype(int)
        heights = rise * (0.5 + 0.5 * vigour) * (1.2 - 0.6 * reach) * np.sin(0.3 + 1.7 * along)
        heights = heights + self._under(places)
        tones = 0.4 * tone + 0.25 * hue + 0.35 * along
        for down, across in np.ndindex(width, width):
            at = (rows + down) % self.size, (columns + across) % self.size
            self._lay(*at, np.ones(rows.shape, bool), heights, tones, colors, 0.85)

    def write(self, folder: Path, name: str, *, bump: float = 1.0, shadow: float = 0.45) -> None:
        """`shadow` darkens the hollows, which the sky does not reach. The files are named as downloads are."""
        hollow = sum(self._blurred(metres) - self.height for metres in (0.004 * self.metres, 0.015 * self.metres))
        color = self.color * (1 - shadow * ramp(hollow / hollow.std(), -0.6, 2.6))[..., None]
        per_metre = bump * self.size / self.metres / 2
        down, across = ((np.roll(self.height, -1, axis) - np.roll(self.height, 1, axis)) * per_metre for axis in (0, 1))
        normal = np.stack([-across, down, np.maximum(1, 0.7 * np.hypot(down, across))], -1)
        low, high = np.percentile(self.height, (0.5, 99.5))
        maps = {
            "Color": color,
            "NormalGL": 127.5 + 127.5 * normal / np.linalg.norm(normal, axis=-1, keepdims=True),
            "Displacement": 255 * (self.height - low) / (high - low),
            "Roughness": 255 * self.roughness,
        }
        folder.mkdir(parents=True, exist_ok=True)
        for role, values in maps.items():
            picture = Image.fromarray(np.rint(values).clip(0, 255).astype(np.uint8))
            picture.save(folder / f"{name}_{role}.png", compress_level=1)

    def _blurred(self, metres: float) -> Field:
        step = self.metres / self.size
        waves = np.hypot(np.fft.fftfreq(self.size, step)[:, None], np.fft.rfftfreq(self.size, step))
        return np.fft.irfft2(np.fft.rfft2(self.height) * np.exp(-2 * (np.pi * metres * waves) ** 2))

    def _under(self, places: Field) -> Field:
        rows, columns = places.astype(int) % self.size
        return self._blurred(0.04)[rows, columns][:, None, None]

    def _frames(self, places: Field, radius: float, narrowest: float) -> tuple[Field, ...]:
        """For the pixels around each place: where they lie in a turned and scaled frame, and in the swatch."""
        pixels = radius * self.size / self.metres
        steps = np.arange(-int(pixels * 1.15) - 1, int(pixels * 1.15) + 2)
        turn, scale, narrow = self.rng.random((3, places.shape[1], 1, 1), np.float32)
        row, column = places.astype(int)[:, :, None, None]
        down, across = np.meshgrid(steps, steps, indexing="ij")
        y, x = np.float32([down, across])[:, None] / (pixels * (0.55 + 0.45 * scale))
        cosine, sine = np.cos(2 * np.pi * turn), np.sin(2 * np.pi * turn)
        u, v = x * cosine + y * sine, (y * cosine - x * sine) / (narrowest + (1 - narrowest) * narrow)
        return u, v, (row + down) % self.size, (column + across) % self.size

    def _lay(
        self, rows: Field, columns: Field, inside: Field, heights: Field, tones: Field, colors: str, roughness: float
    ) -> None:
        """The highest thing at each pixel shows."""
        at, heights, tones = (rows[inside], columns[inside]), heights[inside].astype(np.float32), tones[inside]
        np.maximum.at(self.height, at, heights)
        on_top = heights >= self.height[at]
        shown = at[0][on_top], at[1][on_top]
        self.color[shown], self.roughness[shown] = shades(tones[on_top], colors), roughness
