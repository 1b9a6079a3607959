"""Export one terrain: work everything out in memory, check the budgets, and only then write."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..base.cache import Cache
from ..base.progress import Progress
from ..errors import naming
from ..terrain.snapshot import TerrainSnapshot
from .build import build_manifest
from .control.in_level import solved
from .engines import ENGINES
from .formats.fingerprint import fingerprint_of
from .formats.manifest import MANIFEST, SHARED_FOLDER, SHARED_MANIFEST, json_bytes
from .formats.records import Report
from .formats.upgrade import current_format
from .layers.layer_set import build_layer_set, shipped_spec
from .level.listing import border_digests
from .output.publish import publish, publish_locked
from .output.replacing import replacement_notes
from .package import Files, LayerSet, Package
from .prepare import prepared
from .report.budgets import check_budgets
from .report.summary import make_report


def cache_for(use_cache: bool, *, writing: bool) -> Cache | None:
    """A run that only checks reads the cache and adds nothing to it."""
    return (Cache() if writing else Cache(limit_bytes=0)) if use_cache else None


def publish_shared(out: Path, shared: LayerSet) -> None:
    """For a caller that has reserved their folder."""
    manifest = {"format": current_format(SHARED_MANIFEST), "layers": [{"name": layer.name} for layer in shared.layers]}
    publish_locked(out / SHARED_FOLDER, shared.files, SHARED_MANIFEST, manifest)


def export_snapshot(
    snapshot: TerrainSnapshot,
    folder: Path | None,
    overrides: Mapping[str, Any],
    *,
    use_cache: bool = True,
    shared: LayerSet | None = None,
    progress: Progress | None = None,
) -> Report:
    """Return the report, with what this run did under "run". With no `folder`, only check that it would succeed."""
    snapshot, progress = prepared(snapshot, overrides), progress or Progress()
    cache = cache_for(use_cache, writing=folder is not None)
    settings = snapshot.spec.export
    # First, so that a picture that is saved meanwhile leaves the export out of date.
    fingerprint = fingerprint_of(snapshot)
    with naming(f"terrain {snapshot.spec.name!r}"):
        layer_set = shared or build_layer_set(
            [shipped_spec(snapshot)], cache, progress.step(0, 0.55, "Encoding layers")
        )
        snapshot, solution = solved(snapshot, cache, progress.step(0.55, 0.85, "Assigning slots"))
        progress.step(0.85, 0.95, "Building files")
        engine = ENGINES[settings.engine]
        package = Package(snapshot, layer_set, cache, Files(engine.container), list(snapshot.notes))
        manifest = build_manifest(package, solution, engine, f"../{SHARED_FOLDER}/" if shared else "", fingerprint)
        if snapshot.surroundings:
            manifest["borders"] = border_digests(solution)
        engine.add_files(package, manifest)
    report = make_report(package, manifest, solution)
    check_budgets(report, settings)
    written = []
    if folder:
        progress.step(0.95, 1, "Writing")
        package.files.add("report.json", json_bytes(report))
        # Not in the file, whose bytes must not depend on what the folder held.
        report["notes"] = replacement_notes(folder, snapshot.spec.name) + report["notes"]
        written = publish(folder, package.files, MANIFEST, manifest)
    progress.step(1, 1, "Done")
    report["run"] = {"layers_encoded": 0 if shared else layer_set.encoded, "files_written": written}
    return report
