"""The last resort, which makes three slots always enough: a block laid anew without a seam, whatever lies around it.

Each texel in turn takes one slot. A slot is barred only where two settled neighbours hold different layers in it,
and those two cannot touch each other. The order keeps that rare:

1. The rim, from its corners toward the middles of its sides. No texel has over five settled neighbours, so one of
   three slots is open. All but the corners, the texels next to them and the last of each side have at most one slot
   barred, and so stay out of the third.
2. Four walls in the shape of a #. They too have at most one slot barred.
3. The nine rooms between the walls, in the third slot. Each touches at most one layer there, and takes that.
"""

from itertools import product

import numpy as np

from .search_state import SearchState

# Texels a side: those of a block of the search that touch no frozen cell.
SIZE = 14
_WALL = 4
_ROOM_SLOT = 2
_RIM, _WALLS, _ROOMS = range(3)

Place = tuple[int, int]


def _turn(place: Place) -> tuple[int, int]:
    near, far = sorted(min(at, SIZE - 1 - at) for at in place)
    if near == 0:
        return _RIM, far
    if _WALL not in (near, far):
        return _ROOMS, near
    # A wall starts at the rim and at its crossings, and closes between them.
    return _WALLS, 0 if near == 1 else 1 + far - near


_ORDER = sorted(product(range(SIZE), range(SIZE)), key=_turn)


def rebuild(state: SearchState, top: int, left: int) -> None:
    """Rewrite the texels from that row and column of `state` on. No texel around them loses its last slot."""
    height, width = state.window.shape
    texels = {
        (row, column): texel
        for row, column in product(range(-1, SIZE + 1), range(-1, SIZE + 1))
        if 0 <= top + row < height and 0 <= left + column < width
        if state.care[texel := (top + row) * width + left + column]
    }
    inside = [place for place in _ORDER if place in texels]
    settled = {place: held for place in texels.keys() - inside if (held := state.usable_slot(texels[place]))}

    def neighbours_labels(place: Place, slot: int) -> set[int]:
        around = (settled.get((place[0] + down, place[1] + across)) for down, across in product((-1, 0, 1), repeat=2))
        return {held[1] for held in around if held and held[0] == slot}

    rooms: dict[Place, list[Place]] = {}
    for place in inside:
        if _turn(place)[0] == _ROOMS:
            rooms.setdefault((_room(place[0]), _room(place[1])), []).append(place)
            continue
        slot, labels = next((slot, found) for slot in range(3) if len(found := neighbours_labels(place, slot)) < 2)
        settled[place] = slot, min(labels, default=state.strongest(texels[place]))
    for places in rooms.values():
        labels = set().union(*(neighbours_labels(place, _ROOM_SLOT) for place in places))
        settled |= dict.fromkeys(places, (_ROOM_SLOT, min(labels, default=state.strongest(texels[places[-1]]))))
    slots, chosen = np.array([settled[place] for place in inside]).T
    state.write(np.array([texels[place] for place in inside]), slots, chosen.astype(np.uint8))


def _room(at: int) -> int:
    return 0 if at <= _WALL else 1 if at < SIZE - _WALL else 2
