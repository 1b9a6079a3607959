"""The level's eighteen materials. Each function dresses a bare swatch; lengths are in metres."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..fields import Field, Stones, courses, ramp, stones
from .swatch import Swatch, shades

GREEN = "445626 607634 7e9244 a8b062"
STRAW = "6a6232 938648 b5a462 d2c48a"
LOAM = "3a2f21 564631 6f5c41"
DUST = "66563f 8a775a a8967a"
GREY_STONE = "66625c 8a8378 9c8c74 a5a29a c9c0ae"


def grass(ground: Swatch) -> None:
    ground.earth("38401c 4c5424 606030", 0.008)
    ground.blades(ground.places(22000), 0.07, 0.02, GREEN)
    ground.blades(ground.places(1500), 0.11, 0.02, STRAW)
    ground.blades(ground.places(620), 0.13, 0.06, GREEN, clump=34)
    ground.leaves(ground.places(900, ramp(ground.noise(6, 14), 1, 2)), 0.04, "44682c 6c9044", width=0.9, lift=0.04)


def meadow(ground: Swatch) -> None:
    ground.earth("38401c 4c5424", 0.008)
    ground.blades(ground.places(18000), 0.08, 0.02, GREEN)
    ground.blades(ground.places(520), 0.18, 0.07, "425224 627432 869446 b2b268", clump=36)
    for petals in "d8d8c4 f6f4e8", "d2ac28 f0d648":
        ground.stones(ground.places(190, ramp(ground.noise(5, 14), 0.4, 1.8)), 0.016, petals, lift=7)


def dry_grass(ground: Swatch) -> None:
    ground.earth("4c4428 6c5e3a 83734a", 0.008)
    ground.stones(ground.places(70), 0.05, GREY_STONE, sharp=True)
    ground.blades(ground.places(12000), 0.08, 0.015, "4e5626 747436 9c9450")
    ground.blades(ground.places(330), 0.17, 0.06, STRAW, clump=44)
    ground.blades(ground.places(170), 0.12, 0.06, "4a5824 6c7832 929848", clump=30)


def moss(ground: Swatch) -> None:
    ground.earth(LOAM, 0.008)
    for count, radius in (420, 0.2), (900, 0.07):
        ground.stones(ground.places(count), radius, "4c5a26 5c6c2a 747e34", tall=0.22)
    fuzz = ground.noise(60, falloff=0)
    ground.color *= (1 + 0.1 * fuzz)[..., None]
    ground.height += 0.0012 * fuzz
    ground.roughness[:] = 1
    ground.stones(ground.places(22), 0.1, GREY_STONE, sharp=True)
    ground.leaves(ground.places(60), 0.07, "6c4a26 b08a3e")


def leaf_litter(ground: Swatch) -> None:
    ground.earth(LOAM)
    ground.leaves(ground.places(2600), 0.12, "40301e 5e4428 7c5c34", lift=0.008)
    ground.blades(ground.places(40), 0.4, 0.02, "3a2e22 6c5c48", width=2)
    ground.leaves(ground.places(1100), 0.13, "5a4c2c 7a6034 94783c a8944c 787c38")
    ground.blades(ground.places(260), 0.13, 0.06, GREEN, clump=30)


def needles(ground: Swatch) -> None:
    ground.earth(LOAM, 0.008)
    ground.coat(shades(ground.noise(30) / 5 + 0.5, "485c26 708438"), ramp(ground.noise(5, 50), -1, 0))
    ground.blades(ground.places(9000, ramp(ground.noise(5, 20), -1.5, 1)), 0.07, 0.008, "42321f 6c5030 96764a")
    ground.blades(ground.places(45), 0.45, 0.025, "352a20 7a6a56", width=2)
    ground.stones(ground.places(50), 0.04, "3c2a1c 70502e", tall=0.9)
    ground.blades(ground.places(130), 0.13, 0.05, GREEN, clump=24)


def dirt(ground: Swatch) -> None:
    ground.earth(DUST, 0.005)
    ground.stones(ground.places(2600, ramp(ground.noise(5, 20), -0.6, 1.5)), 0.016, "7a664a a89474 bcb098")
    ground.stones(ground.places(130), 0.05, "7c6e5a 9c8c74 b4a892", sharp=True, tall=0.4)
    ground.blades(ground.places(22), 0.08, 0.03, "546428 949a4c", clump=22)


def gravel(ground: Swatch) -> None:
    ground.earth("5e5444 8a7c66")
    ground.stones(ground.places(11000), 0.022, "756c5e 978b78 b5aa96", sharp=True, lift=0.3)
    ground.stones(ground.places(1100), 0.042, GREY_STONE, sharp=True, lift=0.2)


def pebbles(ground: Swatch) -> None:
    ground.earth("62563f 948463")
    for count, radius in (4200, 0.035), (800, 0.085), (70, 0.17):
        ground.stones(ground.places(count), radius, GREY_STONE, tall=0.5, lift=0.12)


def scree(ground: Swatch) -> None:
    ground.earth("504a42 767064")
    for count, radius in (5000, 0.055), (800, 0.14), (60, 0.3):
        ground.stones(ground.places(count), radius, "6e6960 8e877a aca496", sharp=True, tall=0.5, lift=0.15)


def _joints(ground: Swatch) -> None:
    ground.earth("54482f 7c6c4e", 0.002)
    ground.coat(shades(ground.noise(30) / 5 + 0.5, "465624 6e7e34"), ramp(ground.noise(4, 30), 0.1, 1))


def _pave(ground: Swatch, laid: Stones, bevel: float, colors: str, where: Field | float = 1) -> Field:
    """Return how much the stones cover."""
    grain, joint = ground.noise(10, falloff=0.9), bevel / 6
    raised = where * np.sqrt(ramp(laid.to_edge + 0.008 * grain, joint, bevel))
    lean = ((laid.traits[:2] - 0.5) * laid.offset).sum(axis=0)
    cover = ramp(raised, 0.15, 0.45)
    ground.coat(shades(0.05 + 0.75 * laid.traits[2] + 0.15 * raised + 0.06 * grain, colors), cover)
    ground.height += raised * (0.02 + 0.015 * lean + 0.006 * laid.traits[0] + 0.0007 * grain)
    ground.roughness -= 0.25 * cover
    return cover


def cobbles(ground: Swatch) -> None:
    """A street's whole width: rows of setts between two kerbs."""
    _joints(ground)
    # In kerb widths from the nearer side.
    inward = np.minimum(*(np.arange(ground.size)[::way] for way in (1, -1))) * 18 / ground.size
    setts = courses(ground.size, ground.seed(), 26, 17, 0.06)
    setts = setts._replace(to_edge=np.minimum(setts.to_edge, 1.4 * (inward - 2)))
    cover = _pave(ground, setts, 0.24, "78736c 8e8578 a4937a 9c988e bcae96")
    kerbs = Stones(*(part.swapaxes(-1, -2) for part in courses(ground.size, ground.seed(), 18, 8, 0.025)))
    cover += _pave(ground, kerbs, 0.14, "989080 b0a794 c2b8a2", (inward >= 1) & (inward < 2))
    ground.blades(ground.places(150, (1 - cover).clip(0) * ramp(inward, 6, 0)), 0.07, 0.02, GREEN, clump=14)


def flagstones(ground: Swatch) -> None:
    _joints(ground)
    cover = _pave(ground, stones(ground.size, ground.seed(), 6, 0.85, 0.022), 0.11, "8c8270 a29278 b8a688")
    ground.blades(ground.places(70, 1 - cover), 0.05, 0.02, GREEN, clump=12)


def sand(ground: Swatch) -> None:
    rows, columns = np.indices(ground.height.shape) / ground.size
    phase = (5 * rows + 17 * columns + 0.28 * ground.noise(3, 10, 1.4)) % 1
    ripples = np.minimum(ramp(phase, 0, 0.7), ramp(phase, 1, 0.65)) * (0.75 + 0.2 * ground.noise(3, 9))
    grain = ground.noise(40, falloff=0)
    ground.height = 0.02 * ripples + 0.0003 * grain + 0.006 * ground.noise(3, 10)
    ground.color = shades(0.42 + 0.16 * ripples + 0.06 * grain + 0.04 * ground.noise(4), "7c6c50 9c8c6c b8aa88")
    ground.stones(ground.places(60), 0.022, GREY_STONE)


def cracked_mud(ground: Swatch) -> None:
    ground.earth("88745a a8947a bcac90", 0.001)
    for count, gap, depth in (9, 0.075, 0.02), (23, 0.05, 0.003):
        plates = stones(ground.size, ground.seed(), count, wobble=0.045)
        crack = ramp(plates.to_edge / (gap * (1 + 0.3 * ground.noise(6, 30)).clip(0.2)), 1.2, 0.3)
        ground.height += depth * (0.35 * ramp(plates.to_edge, 0.45, 0.05) - crack)
        ground.color *= (0.97 + 0.06 * plates.traits[0] - (0.1 + 18 * depth) * crack)[..., None]


def mud(ground: Swatch) -> None:
    ground.earth("4a3c2a 65533b 7c694c", 0.01)
    ground.stones(ground.places(260), 0.04, "54483a 8c806c", tall=0.45)
    puddles = ramp(ground.height, -0.004, -0.008)
    ground.coat(shades(puddles, "564834 4c4232"), puddles)
    ground.height, ground.roughness = np.maximum(ground.height, -0.007), 0.7 - 0.4 * puddles


def sandstone(ground: Swatch) -> None:
    """Beds of uneven thickness, each broken into blocks by upright joints."""
    rows, columns = np.indices(ground.height.shape) / ground.size
    grain, level = ground.noise(6, falloff=1.05), rows + 0.007 * ground.noise(2, 14, 1.6)
    ground.height, tone = 0.014 * grain, 0.42 + 0.05 * grain
    for beds, blocks, depth in (9, 3, 0.4), (37, 7, 0.07):
        tops = np.cumsum(np.r_[0, 0.3 + ground.rng.random(beds) ** 2])
        in_beds = np.interp(level % 1, tops / tops[-1], np.arange(beds + 1))
        bed, down = in_beds.astype(int) % beds, in_beds % 1
        shift, hardness = ground.rng.random((2, beds))[:, bed]
        along = (columns + shift + 0.006 * ground.noise(5, 40, 1.3)) * blocks
        along += 0.035 * blocks * np.sin(2 * np.pi * (2 * columns + 5 * shift))
        proud, lean = ground.rng.random((2, beds, blocks))[:, bed, np.floor(along).astype(int) % blocks]
        face = ramp(0.5 - np.abs(down - 0.5), -0.04, 0.16) * ramp(0.5 - np.abs(along % 1 - 0.5), -0.025, 0.04)
        ground.height += depth * face * (0.25 + 0.5 * hardness + 0.4 * proud + 0.6 * (lean - 0.5) * (along % 1 - 0.5))
        tone += (0.16 + depth / 2) * (0.8 * hardness + 0.3 * proud - 0.45)
    ground.color = shades(tone, "6a5c4c 907c62 ab977a c6b89e")
    ground.coat(shades(tone, "585640 84825c"), 0.5 * ramp(ground.noise(5, falloff=0.9), 0.9, 1.8))


def granite(ground: Swatch) -> None:
    grain = ground.noise(5, falloff=1.1)
    ground.height, tone = 0.06 * grain, 0.52 + 0.07 * grain
    for count, depth in (4, 2.0), (10, 0.6), (27, 0.14):
        slabs = stones(ground.size, ground.seed(), count, wobble=0.06)
        facet = 2 * ((slabs.traits[:2] - 0.5) * slabs.offset).sum(axis=0) + 0.5 * slabs.traits[2]
        ground.height += depth * facet * ramp(slabs.to_edge, 0, 0.18)
        tone += 0.09 * (slabs.traits[2] - 0.5)
    ground.color = shades(tone, "444446 66645f 858079 a6a094")
    ground.coat(shades(tone, "62663e 9c9c6c"), 0.5 * ramp(ground.noise(7, falloff=0.8), 0.9, 1.7))


def snow(ground: Swatch) -> None:
    drifts, sparkle = ground.noise(3, falloff=1.9), ground.noise(40, falloff=0)
    ground.height = 0.05 * drifts + 0.0008 * sparkle
    ground.color = shades(0.65 + 0.08 * drifts + 0.05 * sparkle, "ccd6e4 e6ebf2 f6f8fa")
    ground.roughness = 0.6 + 0.08 * sparkle


class Ground(NamedTuple):
    dress: Callable[[Swatch], None]
    metres: float
    # Blades are too fine for their true slopes to read as anything but noise.
    bump: float = 1.0
    shadow: float = 0.4


GROUNDS = {
    "grass": Ground(grass, 2.6, 0.15),
    "meadow": Ground(meadow, 2.8, 0.15),
    "dry grass": Ground(dry_grass, 3.0, 0.18, 0.35),
    "moss": Ground(moss, 2.6),
    "needles": Ground(needles, 2.6, 0.5),
    "leaf litter": Ground(leaf_litter, 2.6, 0.6),
    "pebbles": Ground(pebbles, 3.0, shadow=0.45),
    "sand": Ground(sand, 3.2, shadow=0.08),
    "cracked mud": Ground(cracked_mud, 2.8, shadow=0.2),
    "mud": Ground(mud, 3.0, shadow=0.15),
    "scree": Ground(scree, 5.0),
    "granite": Ground(granite, 26.0, shadow=0.35),
    "sandstone": Ground(sandstone, 11.0),
    "snow": Ground(snow, 8.0, shadow=0.04),
    "gravel": Ground(gravel, 2.4, 0.8, 0.3),
    "dirt": Ground(dirt, 2.8, shadow=0.2),
    "flagstones": Ground(flagstones, 3.6, shadow=0.3),
    "cobbles": Ground(cobbles, 4.4, shadow=0.25),
}


def write_ground(folder: Path, name: str, size: int) -> None:
    dress, metres, bump, shadow = GROUNDS[name]
    swatch = Swatch(size, metres, int.from_bytes(name.encode()))
    dress(swatch)
    swatch.write(folder, name.replace(" ", "_"), bump=bump, shadow=shadow)
