"""What workers do. Blender is imported only for a .blend, so that recipes export without it."""

import dataclasses
import importlib.util
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from ..base.inputs import collecting_inputs, note_input
from ..base.progress import Progress
from ..errors import TerrainError, naming
from ..export.formats.records import Report
from ..export.layers.layer_set import build_layer_set, shipped_spec
from ..export.level.listing import LevelListing
from ..export.level.run import Stored
from ..export.package import LayerSet
from ..export.prepare import prepared
from ..export.run import cache_for, export_snapshot
from ..terrain.model.spec import TerrainSpec
from ..terrain.recipe.load import snapshot_recipe
from ..terrain.recipe.parse import parse_recipe
from ..terrain.recipe.tiled import TiledImport
from ..terrain.snapshot import TerrainSnapshot
from ..terrain.weights.grid import Shape
from .checks import changes_since_export
from .sources import Source


def _blend_files(path: Path) -> ModuleType:
    if not importlib.util.find_spec("bpy"):
        raise TerrainError(f"{path}: a .blend needs Blender; install this package with its `blender` extra")
    from ..blender.export import blend_files

    return blend_files


def _snapshot(source: Source, name: str, overrides: Mapping[str, Any], progress: Progress) -> TerrainSnapshot:
    progress.step(0, 0, "Reading")
    if source.stored:
        for path in source.inputs:
            note_input(path)
        return source.stored.load()
    if source.is_blend:
        return _blend_files(source.path).snapshot_blend(source.path, name, overrides)
    return snapshot_recipe(parse_recipe(source.path))


def terrain_names(source: Source, progress: Progress) -> dict[str, LevelListing | None]:
    """Each with its level."""
    if not source.is_blend:
        return {parse_recipe(source.path).spec.name: None}
    progress.step(0, 1, "Looking for terrains")
    names = _blend_files(source.path).terrain_names(source.path)
    if source.named and not names:
        raise TerrainError(f"{source.path}: has no terrain of its own in any scene")
    return names


def read_members(
    source: Source, names: Sequence[str], overrides: Mapping[str, Any], folder: Path, progress: Progress
) -> tuple[dict[str, Stored | TerrainError], set[Path]]:
    """Each of these terrains of one level as a file in `folder`, and the files that were read."""
    progress.step(0, 0, "Reading")
    with collecting_inputs() as inputs:
        return _blend_files(source.path).store_members(source.path, names, overrides, folder, progress), inputs


def spec_to_share(
    source: Source, name: str, overrides: Mapping[str, Any], progress: Progress
) -> tuple[TerrainSpec, Shape]:
    """The spec with the layers that ship, and the shape of the control maps."""
    snapshot = _snapshot(source, name, overrides, progress)
    with naming(source.path):
        snapshot = prepared(snapshot, overrides)
    return shipped_spec(snapshot), snapshot.weights.shape


def try_layers(source: Source, name: str, spec: TerrainSpec, progress: Progress) -> bool:
    """True, or raise whatever keeps this terrain's layers from being encoded."""
    small = dataclasses.replace(spec, export=dataclasses.replace(spec.export, layer_size=8))
    with naming(source.path), naming(f"terrain {name!r}"):
        build_layer_set([small], None, progress.step(0, 1, "Checking layers"))
    return True


def shared_layer_set(specs: Sequence[TerrainSpec], use_cache: bool, writing: bool, progress: Progress) -> LayerSet:
    return build_layer_set(specs, cache_for(use_cache, writing=writing), progress.step(0, 1, "Encoding layers"))


def export_terrain(
    source: Source,
    name: str,
    folder: Path | None,
    overrides: Mapping[str, Any],
    use_cache: bool,
    shared: LayerSet | None,
    progress: Progress,
) -> tuple[Report, set[Path]]:
    """The report, and the files that were read."""
    with collecting_inputs() as inputs:
        snapshot = _snapshot(source, name, overrides, progress)
        with naming(source.path):
            step = progress.step(0.1, 1, "Reading")
            report = export_snapshot(snapshot, folder, overrides, use_cache=use_cache, shared=shared, progress=step)
    return report, inputs


def compare_with_export(
    source: Source, name: str, folder: Path, overrides: Mapping[str, Any], share_layers: bool, progress: Progress
) -> tuple[list[str], set[Path]]:
    """What has changed, and the files that were read."""
    with collecting_inputs() as inputs:
        snapshot = _snapshot(source, name, overrides, progress)
        with naming(source.path):
            changes = changes_since_export(prepared(snapshot, overrides), folder, share_layers)
    return changes, inputs


def import_recipe(source: Path | TiledImport, blend: Path, textures: str, progress: Progress) -> list[str]:
    progress.step(0, 1, "Importing")
    return _blend_files(blend).write_blend(source, blend, textures)
