"""Read a manifest, and tell whether the files beside it are the ones that it lists."""

import hashlib
import json
from pathlib import Path, PurePosixPath
from typing import Any

from ...errors import TerrainError
from .upgrade import current_format, upgraded

MANIFEST = "terrain.json"
# Lists the terrains of a level, whose folders lie beside it.
LEVEL_MANIFEST = "level.json"
# Arrays that several terrains share lie in this folder beside theirs, with a manifest of their own.
SHARED_FOLDER = "shared_layers"
SHARED_MANIFEST = "layers.json"
# Lists the renames of an export that cannot be put in place in one step. It exists from the first to the last.
JOURNAL = ".terrain-splat-journal"


class DamagedManifestError(TerrainError):
    pass


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def checksum_of(path: Path) -> str | None:
    return checksum(path.read_bytes()) if path.is_file() else None


def json_bytes(value: object) -> bytes:
    return (json.dumps(value, indent=1, allow_nan=False) + "\n").encode()


def stays_inside(name: str) -> bool:
    path = PurePosixPath(name)
    return bool(path.parts) and not path.is_absolute() and ".." not in path.parts and not set(name) & set("\\:\0")


def read_manifest(path: Path) -> dict[str, Any]:
    """Return it in the current format, whichever release wrote it."""
    try:
        manifest = json.loads(path.read_bytes())
    except OSError as error:
        raise TerrainError(f"{path}: cannot be read: {error.strerror}") from None
    except ValueError as error:
        raise DamagedManifestError(f"{path}: is not valid JSON ({error}); export again to mend it") from None
    if not isinstance(manifest, dict) or not isinstance(manifest.get("format"), int):
        raise TerrainError(f"{path}: was not written by Terrain Splat")
    if not 1 <= manifest["format"] <= (newest := current_format(path.name)):
        raise TerrainError(f"{path}: is a format {manifest['format']} export; this version knows up to {newest}")
    lists = manifest.get("files"), manifest.get("shared_files", {}), manifest.get("seeds", {})
    if not all(isinstance(listed, dict) for listed in lists):
        raise TerrainError(f"{path}: lists no files, so it was not written by Terrain Splat")
    return upgraded(path.name, manifest)


def verify_export(folder: Path) -> dict[str, Any]:
    """Return the manifest of a whole export. A torn or altered one is an error."""
    if (folder / JOURNAL).exists() and not (folder / MANIFEST).exists():
        raise TerrainError(
            f"{folder}: the export is torn: it stopped before writing {MANIFEST}; export again to mend it"
        )
    manifest = read_manifest(folder / MANIFEST)
    faults = [
        f"{name} is missing" if found is None else f"{name} does not match its checksum"
        for name, listed in (manifest["files"] | manifest.get("shared_files", {})).items()
        if (found := checksum_of(folder / name)) != listed
    ]
    if faults:
        raise TerrainError(f"{folder}: the export is torn: {', '.join(faults)}; export again to mend it")
    return manifest
