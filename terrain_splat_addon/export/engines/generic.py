"""The shaders in GLSL ES, for a renderer of one's own."""

from ..formats.records import Manifest
from ..package import Package, target_stems
from ..shader import generic, plants
from ..shader.features import Features
from .engine import Engine

_SOURCES = {
    "vertex": generic.vertex_shader,
    "fragment": generic.fragment_shader,
    "far_fragment": generic.far_fragment_shader,
    "classic_fragment": generic.classic_fragment_shader,
}


def shader_names(package: Package, target: str) -> dict[str, str]:
    """The fragment shader is per target, because codecs pack normals differently."""
    settings = package.settings
    stem = target_stems("terrain", settings)[target]
    names = {"vertex": "terrain.vert", "fragment": f"{stem}.frag"}
    if settings.color_map:
        names["far_fragment"] = "far.frag"
    if settings.classic:
        names["classic_fragment"] = f"classic/{stem}.frag"
    for kind in package.kinds:
        names[f"{kind.name}_vertex"] = f"terrain_{kind.name}.vert"
        names[f"{kind.name}_fragment"] = f"{stem}_{kind.name}.frag"
    return names


def add_shaders(package: Package, manifest: Manifest) -> None:
    for target in manifest["targets"]:
        features = Features.of(manifest, target)
        names = shader_names(package, target)
        for role in filter(names.__contains__, _SOURCES):
            package.files.add(names[role], _SOURCES[role](features))
        for each in features.of_kinds():
            for role in "vertex", "fragment":
                package.files.add(names[f"{each.kind_name}_{role}"], _SOURCES[role](each))


def _add_files(package: Package, manifest: Manifest) -> None:
    add_shaders(package, manifest)
    if "plants" in manifest:
        for name, source in plants.generic_shaders().items():
            package.files.add(name, source)


ENGINE = Engine(_add_files, target_keys=lambda package, target: {"shader": shader_names(package, target)})
