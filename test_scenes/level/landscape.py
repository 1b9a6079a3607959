"""The level's heights: a river between terraced cliffs and wooded hills, under mountains."""

import numpy as np
from PIL import Image

from ..fields import Field, noise, ramp
from ..valley import eroded

METRES = 300.0
_SIDE = 513
# X, y, height and radius in metres.
_PEAKS = (
    (112, 92, 104, 150),
    (38, 138, 74, 115),
    (158, 22, 62, 100),
    (135, -135, 56, 95),
    (45, -140, 40, 105),
    (-45, -150, 26, 105),
)
CAVE_X, CAVE_FLOOR = -44.0, 5.2
# The river's water lies this far below the valley's floor, and its bed is dry to the east of its spring.
WATER_DEPTH, SPRING_X = 1.9, 34.0


def _bends(x: Field) -> Field:
    """The valley turns south at its western end, so that from within it the level's edge does not show."""
    return -42 * ramp(x, -98, -180)


def river_y(x: Field) -> Field:
    return -25 + 6 * np.sin(x / 24 + 2.3) + 1.6 * np.sin(x / 9.5 + 1) - 45 * ramp(x, 20, 150) + _bends(x)


def road_y(x: Field) -> Field:
    return -3 + 5 * np.sin(x / 19 + 2.6) - 40 * ramp(x, 25, 150) + _bends(x)


def cliff_y(x: Field) -> Field:
    """The foot of the cliffs. They leave a bay for the village."""
    bays = 21 * np.exp(-(((x + 78) / 18) ** 2)) - 1.5 * np.exp(-(((x + 24) / 12) ** 2))
    return 15 + 4 * np.cos((x - CAVE_X) / 13) + 80 * ramp(x, -25, 60) + bays + _bends(x)


def floor_z(x: Field) -> Field:
    return 4.5 + x / 90 + 9 * ramp(x, 10, 170)


def heights(side: int) -> Field:
    """Metres at `side` x `side` points. The first row is the +Y edge."""
    x = np.linspace(-METRES / 2, METRES / 2, _SIDE, dtype=np.float32)[None]
    y = -x.T
    south = river_y(x) - y
    hills = _mountains() * ramp(np.maximum(y - road_y(x), south - 10), -8, 48)
    # The lane climbs this spur, which looks over the village.
    spur = 4.6 * np.exp(-((np.hypot(x + 100, y + 67) / 21) ** 2))
    hills = hills + spur + ramp(south, 10, 70) * (8 + 0.9 * _noise(7, 5, 16, 1.4))
    ground = floor_z(x) + 0.22 * _noise(1, 8, 40, 1.5) + np.maximum(hills, _terraces(x, y, y - cliff_y(x)))
    bed = floor_z(x) - 1.3 - 1.5 * ramp(x, SPRING_X + 12, SPRING_X - 12)
    return _resized(ground + (bed - ground) * ramp(np.abs(south) + 0.35 * _noise(2, 20, 90), 9.5, 2), side)


def height_at(ground: Field, x: float, y: float) -> float:
    """Return the nearest of the level's heights."""
    row, column = np.rint((np.array([-y, x]) / METRES + 0.5).clip(0, 1) * (len(ground) - 1)).astype(int)
    return float(ground[row, column])


def _terraces(x: Field, y: Field, inland: Field) -> Field:
    # The face is kept plain where the cave goes in.
    rough = ramp(np.hypot(x - CAVE_X, inland), 4, 11)
    buttresses = 2.3 * np.abs(_noise(3, 14, 40, 1.2)) + 0.3 * _noise(4, 50, 140)
    talus = 2.8 * ramp(inland + buttresses, -7, 4) * rough + 1.2 * ramp(inland, -9, 0) * (1 - rough)
    total = talus + 0.03 * inland.clip(0)
    for number, (back, rise, run) in enumerate([(0, 7.5, 3.2), (8, 3, 2), (21, 5.5, 3), (44, 5, 3), (74, 6, 4)]):
        wander = back / 8 * _noise(10 + number, 6, 20, 1.5).clip(-1.5, 1.5)
        total = total + rise * ramp(inland + buttresses * (0.3 + 0.7 * rough) - 1 + wander, back, back + run)
    return total + ramp(inland, 0, 10) * 0.6 * _noise(5, 6, 40, 1.5)


def _mountains() -> Field:
    """Each finer grid adds ridges and is eroded again."""
    x = np.linspace(-METRES / 2, METRES / 2, 129, dtype=np.float32)[None]
    warp = 4 * _noise(6, 3, 10, 1.4, 129)
    cones = []
    for number, (east, north, top, reach) in enumerate(_PEAKS):
        across, up = x - east + warp, -x.T - north + warp.T
        spurs = 1 - 0.2 * np.abs(np.sin(2.5 * np.arctan2(up, across) + number))
        cones.append(top * (1 - np.hypot(across, up) / (reach * spurs)).clip(0) ** 1.4)
    mass = np.linalg.norm(cones, 5, axis=0)
    for side, steps, roughness in (129, 14, 4.5), (257, 6, 1.5), (513, 2, 0.3):
        mass = _resized(mass, side)
        crags = 0.8 - np.abs(_noise(side, side / 16, side / 4, 1.3, side))
        mass, _ = eroded(mass + roughness * crags * (0.04 + ramp(mass, 16, 64)), steps)
    return mass


def _noise(seed: int, lowest: float, highest: float, falloff: float = 1.0, side: int = _SIDE) -> Field:
    return np.pad(noise(side - 1, seed, lowest, highest, falloff), (0, 1), "wrap")


def _resized(field: Field, side: int) -> Field:
    return np.asarray(Image.fromarray(field.astype(np.float32)).resize((side, side), Image.Resampling.BICUBIC))
