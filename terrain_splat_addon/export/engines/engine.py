"""All that differs between engines."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ...base.limits import MAX_STAGES
from ...errors import TerrainError
from ...terrain.model.export_settings import ExportSettings
from ..formats.manifest import SHARED_FOLDER
from ..formats.records import Manifest
from ..package import Container, Files, Package
from ..shader.features import Features


@dataclass(frozen=True)
class Engine:
    # Its own files, from the finished manifest.
    add_files: Callable[[Package, Manifest], None]
    container: Container = Container()
    # Raises for settings that it cannot load.
    refuse: Callable[[ExportSettings], None] = lambda settings: None
    # How many textures a shader may read beside the engine's own, of the 16 that OpenGL ES 3.0 promises.
    max_textures: int = 16
    # How many UV maps a shader can pass to its pixels beside what a kind of surface does.
    uv_maps_beside_kinds: int = MAX_STAGES
    # What names its files in the manifest, and in a target's entry there.
    manifest_keys: dict[str, Any] = field(default_factory=dict)
    target_keys: Callable[[Package, str], dict[str, Any]] = lambda package, target: {}
    # What terrains that share their layers have only once. `common_folder` says where it lies.
    add_common_files: Callable[[Files], None] = lambda files: None
    # What places a level's terrains, from its name and their manifests by folder.
    add_level_files: Callable[[Files, str, Mapping[str, Mapping[str, Any]]], None] = lambda files, name, members: None

    def check_inputs(self, manifest: Manifest) -> None:
        """Refuse a shader that would not link on a phone."""
        features = Features.of(manifest, manifest["targets"][0])
        count = sum(each.near for each in features.samplers)
        if count > self.max_textures:
            names = [repr(stage.name) for stage in features.stages if stage.reads_texture]
            raise TerrainError(
                f"its shader would read {count} textures, and engine {manifest['engine']} has room for "
                f"{self.max_textures} on a phone; remove {count - self.max_textures} of the stages {', '.join(names)}"
            )
        for kind in features.kinds:
            room = min(MAX_STAGES - kind.uv_maps, self.uv_maps_beside_kinds)
            if features.mesh_uv_maps > room:
                raise TerrainError(
                    f"its stages read {features.mesh_uv_maps} UV maps, and the vertices of a {kind.name} have "
                    f"room for {room} in engine {manifest['engine']}"
                )


def common_folder(manifest: Manifest) -> str:
    """Return the path from the export's own folder, with its slash."""
    return f"../{SHARED_FOLDER}/" if "shared_files" in manifest else ""


def refuse_pvrtc(settings: ExportSettings, reason: str) -> None:
    if "ios-pvrtc" in settings.targets:
        raise TerrainError(
            f"target ios-pvrtc cannot load in engine {settings.engine}: {reason}; "
            "use ios (ASTC), or android-etc2, which Apple devices from the A7 on also read"
        )
