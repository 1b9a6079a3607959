"""What was done to a layer's maps, in few words."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

# This is what happened, with {} where the maps go, and the map that it happened to.
Change = tuple[str, str]

RESIZED = "{{}} resized from {} x {}"
MISSING = "no {} map"
_LISTED_NAMES = 8


def merged(changes: Iterable[Sequence[str]]) -> tuple[str, ...]:
    """Return one note for each kind of change, such as "no normal or height map"."""
    roles = defaultdict(list)
    for text, role in changes:
        roles[text].append(role)
    return tuple(text.format(_listed(names, "or" if text == MISSING else "and")) for text, names in roles.items())


def note_lines(notes_by_layer: Mapping[str, Sequence[str]]) -> list[str]:
    """Return each different note once, with the layers that have it."""
    layers = defaultdict(list)
    for name, notes in notes_by_layer.items():
        for note in notes:
            layers[note].append(name)
    lines = []
    for note, names in sorted(layers.items()):
        if len(names) == len(notes_by_layer) > 1:
            names = ["every layer"]
        elif len(names) > _LISTED_NAMES:
            names = [*names[: _LISTED_NAMES - 1], f"{len(names) - _LISTED_NAMES + 1} more"]
        lines.append(f"{note[0].upper()}{note[1:]}: {', '.join(names)}")
    return lines


def _listed(names: Sequence[str], conjunction: str) -> str:
    return f"{', '.join(names[:-1])} {conjunction} {names[-1]}" if len(names) > 1 else names[0]
