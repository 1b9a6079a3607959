"""The jobs of an export. Each may run in this process, in another, or on a farm."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..base.inputs import collecting_inputs
from ..base.progress import Progress
from ..errors import TerrainError, naming
from ..export.formats.records import Report
from ..export.layers.layer_set import build_layer_set, shipped_spec
from ..export.output.publish import Staging
from ..export.package import LayerSet
from ..export.plants.models import add_models
from ..export.prepare import prepared
from ..export.run import cache_for, export_snapshot
from ..terrain.model.spec import TerrainSpec
from ..terrain.plants.kinds import Model
from ..terrain.snapshot import TerrainSnapshot
from ..terrain.weights.grid import Shape
from .checks import changes_since_export
from .sources import LevelReading, Source, Stored


def _snapshot(source: Source, name: str, overrides: Mapping[str, Any], progress: Progress) -> TerrainSnapshot:
    progress.step(0, 0, "Reading")
    return source.load(name, overrides)


def read_level(
    source: Source, reading: LevelReading, progress: Progress
) -> tuple[dict[str, Stored | TerrainError], set[Path]]:
    """Return each terrain by its name, and the files that were read."""
    progress.step(0, 0, "Reading")
    with collecting_inputs() as inputs:
        return source.read_level(reading, progress), inputs


def spec_to_share(
    source: Source, name: str, overrides: Mapping[str, Any], progress: Progress
) -> tuple[TerrainSpec, Shape, tuple[Model, ...]]:
    """Return the spec with the layers that ship, the shape of the control maps, and the models of the plants."""
    snapshot = _snapshot(source, name, overrides, progress)
    with source.naming():
        snapshot = prepared(snapshot, overrides)
    return shipped_spec(snapshot), snapshot.weights.shape, tuple(kind.model for kind in snapshot.plants)


def try_layers(source: Source, name: str, spec: TerrainSpec, progress: Progress) -> bool:
    """Return True, or raise whatever keeps this terrain's layers from being encoded."""
    small = dataclasses.replace(spec, export=dataclasses.replace(spec.export, layer_size=8))
    with source.naming(), naming(f"terrain {name!r}"):
        build_layer_set([small], None, progress.step(0, 1, "Checking layers"))
    return True


def shared_layer_set(
    specs: Sequence[TerrainSpec], models: Sequence[Model], use_cache: bool, writing: bool, progress: Progress
) -> LayerSet:
    cache = cache_for(use_cache, writing=writing)
    layer_set = build_layer_set(specs, cache, progress.step(0, 1, "Encoding layers"))
    return dataclasses.replace(layer_set, models=add_models(layer_set.files, models, specs[0].export, cache))


def export_terrain(
    source: Source,
    name: str,
    folder: Path | None,
    overrides: Mapping[str, Any],
    use_cache: bool,
    shared: LayerSet | None,
    staging: Staging | None,
    progress: Progress,
) -> tuple[Report, set[Path]]:
    """Return the report, and the files that were read."""
    with collecting_inputs() as inputs:
        snapshot = _snapshot(source, name, overrides, progress)
        with source.naming():
            step = progress.step(0.1, 1, "Reading")
            report = export_snapshot(
                snapshot, folder, overrides, use_cache=use_cache, shared=shared, staging=staging, progress=step
            )
    return report, inputs


def compare_with_export(
    source: Source, name: str, folder: Path, overrides: Mapping[str, Any], share_layers: bool, progress: Progress
) -> tuple[list[str], set[Path]]:
    """Return what has changed, and the files that were read."""
    with collecting_inputs() as inputs:
        snapshot = _snapshot(source, name, overrides, progress)
        with source.naming():
            changes = changes_since_export(prepared(snapshot, overrides), folder, share_layers)
    return changes, inputs
