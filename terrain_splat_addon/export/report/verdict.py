"""Whether a mid-range phone copes with a level, and what to change if not. The advice is in the sidebar's words."""

from typing import NamedTuple

from ...base.limits import PHONE_DRAW_CALLS, PHONE_TRIANGLES
from ...terrain.model.export_settings import ExportSettings
from ...terrain.plants.kinds import DrawCost
from .summary import MIB

# Four layers a pixel take this many with every look, and still cost less than three.js's standard material.
PHONE_FETCHES = 12
# These leave most of a 3 GB phone, and half of a 200 MB download, to the rest of the game.
PHONE_MEMORY = 256 * MIB
PHONE_DOWNLOAD = 100 * MIB

_SHRINKS = {
    "layers": "Lower the Texture Size",
    "paint": "Lower the size of the Splat Map",
    "meshes": "Lower the Triangle Budget",
    "plants": "Use fewer or simpler plants and props",
}


class Load(NamedTuple):
    """A load is what a level asks of a phone."""

    fetches: int
    # This is the count of its heaviest terrain.
    triangles: int
    plants: DrawCost
    props: DrawCost
    # These are bytes by part: "layers", "paint", "meshes" and "plants".
    memory: dict[str, int]
    download: dict[str, int]


def problems(load: Load, settings: ExportSettings) -> list[str]:
    """Return what is too much for a phone, each with its remedy. With none, a phone should cope."""
    found = []
    if settings.full_material:
        found.append("The ground is slow to draw. Untick Full PBR Material")
    if load.fetches > PHONE_FETCHES:
        remedy = "Lower Layers per Pixel, or remove" if settings.slots != 2 else "Remove"
        found.append(f"The ground takes {load.fetches} texture samples. {remedy} Texture Stages")
    if load.triangles > PHONE_TRIANGLES:
        found.append(f"The ground has {load.triangles:,} triangles. Set the Triangle Budget to {PHONE_TRIANGLES:,}")
    if load.plants.triangles > PHONE_TRIANGLES:
        is_limited = 0 < settings.plant_triangles <= PHONE_TRIANGLES
        remedy = "Lower a Density or a Draw Distance" if is_limited else f"Set the Plant Budget to {PHONE_TRIANGLES:,}"
        found.append(f"The plants draw about {load.plants.triangles:,} triangles. {remedy}")
    if load.props.triangles > PHONE_TRIANGLES:
        found.append(f"The props draw about {load.props.triangles:,} triangles. Use fewer or simpler props")
    for name, cost in ("plants", load.plants), ("props", load.props):
        if cost.draw_calls > PHONE_DRAW_CALLS:
            found.append(f"The {name} take about {cost.draw_calls} draw calls. Use fewer different models or materials")
    for sizes, most, text in (
        (load.memory, PHONE_MEMORY, "It takes about {:.0f} MiB of memory. {}"),
        (load.download, PHONE_DOWNLOAD, "The download is about {:.0f} MiB. {}"),
    ):
        if (total := sum(sizes.values())) > most:
            found.append(text.format(total / MIB, _SHRINKS[max(sizes, key=sizes.__getitem__)]))
    return found
