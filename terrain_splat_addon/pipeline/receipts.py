"""Remember in the cache what each member of a level was exported from, so that an unchanged one is not read again."""

import contextlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ..base.cache import Cache
from ..base.digest import digest_of, parts_of
from ..errors import TerrainError
from ..export.formats.manifest import MANIFEST, checksum_of, read_manifest
from ..terrain.model.spec import TerrainSpec


class Receipt(NamedTuple):
    # This is a digest of all that reading the member depends on.
    key: str
    # These are the layers that it ships.
    layer_ids: list[int]
    # This is a digest of the layers that the whole level ships, which make the shared arrays.
    level_layers: str = ""


def level_layers_digest(specs: Iterable[TerrainSpec]) -> str:
    """Digest the layers in the order of the arrays. Their pictures' contents are in each member's key."""
    ordered = sorted(specs, key=lambda spec: spec.name)
    return digest_of(parts_of(list(dict.fromkeys(layer for spec in ordered for layer in spec.layers))))


def keep(cache: Cache, receipt: Receipt, folder: Path) -> None:
    cache.put(f"receipt {receipt.key} {checksum_of(folder / MANIFEST)}", json.dumps(receipt).encode())


def find(cache: Cache, key: str, folder: Path) -> Receipt | None:
    """Return the receipt of the export in `folder`, if that was made with this key and all its files are untouched."""
    with contextlib.suppress(OSError, TerrainError):
        if data := cache.get(f"receipt {key} {checksum_of(folder / MANIFEST)}"):
            manifest = read_manifest(folder / MANIFEST)
            is_whole = all(checksum_of(folder / name) == listed for name, listed in manifest["files"].items())
            if is_whole and all((folder / name).exists() for name in manifest["seeds"]):
                return Receipt(*json.loads(data))
    return None
