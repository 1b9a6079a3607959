"""The ground's normals and baked light, for a mesh that is made to a budget."""

from ..geometry.normal_map import tile_normal_maps
from .map import Map

MAP = Map(
    name="normal_map",
    place="tile",
    far=True,
    compressed=False,
    make=lambda package, _: tile_normal_maps(package.snapshot, package.light.shares if package.light else None),
    wanted=lambda spec, _: spec.export.triangles > 0,
)
