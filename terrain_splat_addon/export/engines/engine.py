"""All that differs between engines."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...errors import TerrainError
from ...terrain.model.export_settings import ExportSettings
from ..formats.records import Manifest
from ..package import Container, Files, Package


@dataclass(frozen=True)
class Engine:
    # Its own files, from the finished manifest.
    add_files: Callable[[Package, Manifest], None]
    container: Container = Container()
    # Raises for settings that it cannot load.
    refuse: Callable[[ExportSettings], None] = lambda settings: None
    # What names its files in the manifest, and in a target's entry there.
    manifest_keys: dict[str, Any] = field(default_factory=dict)
    target_keys: Callable[[ExportSettings, str], dict[str, Any]] = lambda settings, target: {}
    # What places a level's terrains, from its name and their folders.
    add_level_files: Callable[[Files, str, Sequence[str]], None] = lambda files, name, folders: None


def refuse_pvrtc(settings: ExportSettings, reason: str) -> None:
    if "ios-pvrtc" in settings.targets:
        raise TerrainError(
            f"target ios-pvrtc cannot load in engine {settings.engine}: {reason}; "
            "use ios (ASTC), or android-etc2, which Apple devices from the A7 on also read"
        )
