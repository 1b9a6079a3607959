"""How high a material usually lies, judged by its name."""

import re

# The bands run from low to high. A word may go on, as in "grassy" or "rocks".
_BANDS = (
    ("water", "river", "seabed", "shore", "coast", "swamp"),
    ("sand", "beach", "dune"),
    ("mud", "pebble", "clay"),
    ("grass", "meadow", "lawn", "field"),
    ("forest", "leaf", "leaves", "moss"),
    ("dirt", "soil", "ground", "earth"),
    ("gravel", "scree", "rubble"),
    ("rock", "stone", "cliff", "granite", "mountain"),
    ("snow", "ice", "glacier"),
)
_BUILT = (
    *("brick", "pav", "cobble", "road", "path", "trail", "track", "street", "asphalt", "concrete"),
    *("tile", "plank", "metal", "wall", "roof", "plaza", "square"),
)
_UNKNOWN = len(_BANDS) / 2


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


def is_built(name: str) -> bool:
    """Tell whether the material is man-made, so that no height suits it."""
    return any(word.startswith(_BUILT) for word in _words(name))


def is_rock(name: str) -> bool:
    """Tell whether the material would suit a cliff."""
    return not is_built(name) and altitude(name) == altitude("rock")


def altitude(name: str) -> float:
    """Return a key to sort by. A name of several materials lies between them, and one of none in the middle."""
    bands = [band for word in _words(name) for band, starts in enumerate(_BANDS) if word.startswith(starts)]
    return sum(bands) / len(bands) if bands else _UNKNOWN
