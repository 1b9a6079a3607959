"""Digests of all that an export is made from, which tell whether it is current without making it again.

They are of the terrain as read, not of its files, so no path, date, comment or other object in a .blend plays a part.
"""

import dataclasses

from ...base.digest import digest_of, parts_of
from ...errors import TerrainError
from ...pictures.images.read import in_memory
from ...pictures.images.source import ImageSource
from ...terrain.model.export_settings import ExportSettings
from ...terrain.model.schema import AUTO
from ...terrain.snapshot import TerrainSnapshot
from ..layers.layer_set import shipped_spec
from .records import Fingerprint


def fingerprint_of(snapshot: TerrainSnapshot) -> Fingerprint:
    """Digest a snapshot, which must have the export's settings."""
    spec = shipped_spec(snapshot)
    # Budgets change no byte of an export, unless the slot count follows from one.
    max_lost = spec.export.max_lost if spec.export.slots == AUTO else 100
    settings = dataclasses.replace(spec.export, max_fetches=0, max_memory=0, max_lost=max_lost)
    settings = dataclasses.replace(settings, max_plant_triangles=0, max_plant_draw_calls=0)
    settings = dataclasses.replace(settings, max_download=0, max_total_memory=0)
    content = dataclasses.replace(
        snapshot, spec=dataclasses.replace(spec, export=ExportSettings()), notes=(), level=None
    )
    # The report names the unused layers.
    parts = list(parts_of((content, [layer.name for layer in snapshot.spec.layers]), (ImageSource,)))
    pictures = [part for part in parts if isinstance(part, ImageSource)]
    return Fingerprint(
        terrain=digest_of("picture" if isinstance(part, ImageSource) else part for part in parts),
        pictures=digest_of(map(_content, pictures)),
        settings=digest_of(parts_of(settings)),
    )


def _content(picture: ImageSource) -> bytes | None:
    try:
        return in_memory(picture).data
    except TerrainError:
        # If the export needs the picture, it says so.
        return None
