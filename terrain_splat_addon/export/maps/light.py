"""The baked light of a terrain that has no normal map to carry it."""

from dataclasses import replace

from ...pictures.codecs.formats import Texture
from ..geometry.normal_map import tile_light_maps
from ..package import Package
from .map import Map


def _textures(package: Package, _target: str) -> list[Texture]:
    assert package.light
    return tile_light_maps(package.snapshot, package.light.shares)


# Only a mesh that is too coarse to carry the light pays a fetch for it.
PIXEL_MAP = Map(
    name="light_map",
    place="tile",
    far=True,
    compressed=False,
    make=_textures,
    wanted=lambda spec, channels: "pixel light" in channels and not spec.export.triangles,
)
VERTEX_MAP = replace(
    PIXEL_MAP,
    near=False,
    far=False,
    vertex=True,
    wanted=lambda spec, channels: "vertex light" in channels and not spec.export.triangles,
)
