"""A recipe's [[scatter]] tables, and the plants that they grow."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...errors import TerrainError, naming
from ..ground.surface import Surface
from ..model.scatter import Scatter, usual_density, usual_seed, with_keys
from ..model.schema import suggestion
from ..model.shipping import Shipping
from ..model.spec import TerrainSpec
from ..model.tables import as_scalar
from ..plants.clearings import roads_of
from ..plants.gltf import read_model
from ..plants.kinds import Kind
from ..plants.placement import Site, check_count, place
from ..plants.shade import occluders_of_kinds
from ..snapshot import TerrainSnapshot
from ..weights.channels import HOLES
from ..weights.grid import WeightGrid


class RecipeScatter(NamedTuple):
    layer: int
    # These are glTF files in the order of their names, as a collection's objects are taken in Blender.
    models: tuple[Path, ...]
    kind: Scatter
    shipping: Shipping


def parse_scatters(
    tables: list[dict[str, Any]], spec: TerrainSpec, find: Callable[[str], Path]
) -> tuple[RecipeScatter, ...]:
    ids = {layer.name: layer.id for layer in spec.layers}
    area = spec.rect.width * spec.rect.depth
    found: list[RecipeScatter] = []
    for number, table in enumerate(tables, 1):
        with naming(f"scatter {number}"):
            for key in "layer", "model":
                if table.get(key, []) in ([], ""):
                    raise TerrainError(f"needs the key {key!r}")
            if (layer := as_scalar("layer", table.pop("layer"), str)) not in ids:
                raise TerrainError(f"there is no layer {layer!r}; {suggestion(layer, ids)}")
            listed = table.pop("model")
            paths = [find(as_scalar("model", text, str)) for text in (listed if isinstance(listed, list) else [listed])]
            paths.sort(key=lambda path: path.stem)
            seed = usual_seed(layer, paths[0].stem, {earlier.kind.seed for earlier in found})
            kind, shipping = with_keys(Scatter(usual_density(area), seed=seed), Shipping(), table)
            check_count(kind, area)
            found.append(RecipeScatter(ids[layer], tuple(paths), kind, shipping))
    return tuple(found)


def with_plants(snapshot: TerrainSnapshot, scatters: Sequence[RecipeScatter]) -> TerrainSnapshot:
    if not scatters:
        return snapshot
    models = {path: read_model(path) for scatter in scatters for path in scatter.models}
    spec = snapshot.spec
    rows, columns = snapshot.heightmap.shape
    site = Site(
        spec.rect,
        Surface.from_heightmap(spec.rect, snapshot.heightmap, (rows, columns)),
        snapshot.weights,
        WeightGrid(snapshot.weights.shape) if snapshot.holes is None else HOLES.grid(snapshot.holes[None]),
        roads=roads_of(spec, {}),
    )
    kinds = []
    for scatter in scatters:
        plants = place(scatter.kind, scatter.layer, site)
        matrices = plants.matrices()
        picks = plants.variations() % len(scatter.models)
        for pick in np.unique(picks):
            kinds.append(Kind(models[scatter.models[pick]], matrices[picks == pick], scatter.shipping))
    return replace(snapshot, plants=tuple(kinds), occluders=occluders_of_kinds(kinds))
