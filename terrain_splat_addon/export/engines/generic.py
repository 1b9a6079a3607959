"""The shaders in GLSL ES, for a renderer of one's own."""

from ...terrain.model.export_settings import ExportSettings
from ..formats.records import Manifest
from ..package import Package, target_stems
from ..shader import generic
from ..shader.features import Features
from .engine import Engine

_SOURCES = {
    "vertex": generic.vertex_shader,
    "fragment": generic.fragment_shader,
    "far_fragment": generic.far_fragment_shader,
    "classic_fragment": generic.classic_fragment_shader,
}


def shader_names(settings: ExportSettings, target: str) -> dict[str, str]:
    """The fragment shader is per target, because codecs pack normals differently."""
    stem = target_stems("terrain", settings)[target]
    names = {"vertex": "terrain.vert", "fragment": f"{stem}.frag"}
    if settings.color_map:
        names["far_fragment"] = "far.frag"
    if settings.classic:
        names["classic_fragment"] = f"classic/{stem}.frag"
    return names


def add_shaders(package: Package, manifest: Manifest) -> None:
    for target in manifest["targets"]:
        for kind, name in shader_names(package.settings, target).items():
            package.files.add(name, _SOURCES[kind](Features.of(manifest, target)))


ENGINE = Engine(add_shaders, target_keys=lambda settings, target: {"shader": shader_names(settings, target)})
