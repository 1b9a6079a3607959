"""Whether a finished export is whole, within budget, and current with its source."""

import json
from pathlib import Path
from typing import Any

from .. import __version__
from ..errors import TerrainError, naming
from ..export.formats.fingerprint import fingerprint_of
from ..export.formats.manifest import verify_export
from ..export.output.folders import holds_export
from ..export.report.budgets import check_budgets
from ..terrain.model.export_settings import ExportSettings
from ..terrain.snapshot import TerrainSnapshot


def verified(folder: Path, budgets: ExportSettings) -> dict[str, Any]:
    """Return the manifest of an export that is whole and within the budgets."""
    manifest = verify_export(folder)
    with naming(folder):
        if "report.json" not in manifest["files"]:
            raise TerrainError("its manifest lists no report.json; export again to mend it")
        check_budgets(json.loads((folder / "report.json").read_bytes()), budgets)
    return manifest


def changes_since_export(snapshot: TerrainSnapshot, folder: Path, share_layers: bool) -> list[str]:
    """Say why exporting this prepared snapshot would change the folder. With no reason, it is current."""
    now = fingerprint_of(snapshot)
    if not holds_export(folder):
        return ["there is no export"]
    manifest = verified(folder, snapshot.spec.export)
    if manifest.get("generator") != f"Terrain Splat {__version__}":
        return [f"it was made by {manifest.get('generator')}, and this is {__version__}"]
    if not isinstance(then := manifest.get("source"), dict):
        return ["it has no record of its source"]
    changes = []
    if then.get("terrain") != now["terrain"]:
        changes.append("the terrain has changed")
    if then.get("pictures") != now["pictures"]:
        changes.append("its pictures have changed")
    if then.get("settings") != now["settings"] or bool(manifest.get("shared_files")) != share_layers:
        changes.append("it was exported with other settings")
    return changes
