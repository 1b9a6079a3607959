"""Export one terrain: work everything out in memory, check the budgets, and only then write."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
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
from .formats.manifest import SHARED_FOLDER, json_bytes
from .formats.records import Report
from .layers.layer_set import build_layer_set, shipped_spec
from .level.listing import border_digests
from .output.folders import Export
from .output.publish import Staging, publish
from .package import Files, LayerSet, Package
from .plants.fitting import settled
from .prepare import prepared
from .report.budgets import check_budgets
from .report.sizes import memory_by_use
from .report.summary import make_report


def cache_for(use_cache: bool, *, writing: bool) -> Cache | None:
    """A run that only checks reads the cache and adds nothing to it."""
    return (Cache() if writing else Cache(limit_bytes=0)) if use_cache else None


def export_snapshot(
    snapshot: TerrainSnapshot,
    folder: Path | None,
    overrides: Mapping[str, Any],
    *,
    use_cache: bool = True,
    shared: LayerSet | None = None,
    staging: Staging | None = None,
    progress: Progress | None = None,
) -> Report:
    """Return the report, with what this run did under "run". With no `folder`, only check that it would succeed.

    With `staging` the files wait there, for the caller to put them in place together with other terrains'.
    """
    snapshot = prepared(snapshot, overrides)
    progress = progress or Progress()
    cache = cache_for(use_cache, writing=folder is not None)
    settings = snapshot.spec.export
    # This comes first, so that a picture that is saved meanwhile leaves the export out of date.
    fingerprint = fingerprint_of(snapshot)
    with naming(f"terrain {snapshot.spec.name!r}"):
        layer_set = shared or build_layer_set(
            [shipped_spec(snapshot)], cache, progress.step(0, 0.55, "Encoding layers")
        )
        snapshot, solution = solved(snapshot, cache, progress.step(0.55, 0.85, "Blending layers"))
        progress.step(0.85, 0.95, "Building files")
        snapshot = replace(snapshot, plants=settled(snapshot.plants, snapshot.placement, settings, cache))
        engine = ENGINES[settings.engine]
        package = Package(snapshot, layer_set, cache, Files(engine.container), list(snapshot.notes), folder)
        manifest = build_manifest(package, solution, engine, f"../{SHARED_FOLDER}/" if shared else "", fingerprint)
        if snapshot.surroundings:
            manifest["borders"] = border_digests(solution, snapshot.edges)
        engine.add_files(package, manifest)
        if not shared:
            engine.add_common_files(package.files)
    report = make_report(package, manifest, solution)
    manifest["memory"] = memory_by_use(package, manifest)
    check_budgets(report, settings)
    written: list[str] = []
    warnings: list[str] = []
    if folder:
        progress.step(0.95, 1, "Writing")
        package.files.add("report.json", json_bytes(report))
        if staging:
            written = staging.add(Export(folder), package.files, manifest)
        else:
            written, warnings = publish(Export(folder), package.files, manifest)
    progress.step(1, 1, "Done")
    report["run"] = {"layers_encoded": 0 if shared else layer_set.encoded, "files_written": written}
    add_warnings(report, warnings)
    return report


def warnings_in(reports: Iterable[Report]) -> list[str]:
    """Return what the runs did to their folders that a user must be told, such as setting an edited file aside."""
    return [warning for report in reports for warning in report["run"].get("warnings", [])]


def add_warnings(report: Report, warnings: Sequence[str]) -> None:
    """They are not in report.json, whose bytes must not depend on what the folder held."""
    if warnings:
        report["notes"] = [*warnings, *report["notes"]]
        report["run"].setdefault("warnings", []).extend(warnings)
