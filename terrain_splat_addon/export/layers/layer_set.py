"""The layers that ship and their arrays, for one terrain or shared by several."""

import dataclasses
from collections.abc import Sequence

from ...base.cache import Cache
from ...base.limits import MAX_LAYERS
from ...base.progress import Progress
from ...errors import TerrainError
from ...pictures.images.read import in_memory
from ...pictures.images.source import ImageSource
from ...terrain.model.layer import Layer
from ...terrain.model.spec import TerrainSpec
from ...terrain.snapshot import TerrainSnapshot
from ..engines import ENGINES
from ..package import Files, LayerSet, target_stems
from .anti_tiling import store_anti_tiling
from .arrays import LayerArrays, build_arrays
from .finish import LOOKS, Finish
from .targets import CODECS

_ARRAY_SETTINGS = "layer_size", "normals", "mips", "targets", "engine", "albedo_block", "normal_block", "effort"


def shipped_spec(snapshot: TerrainSnapshot) -> TerrainSpec:
    """Return the terrain's spec with only the layers that ship."""
    spec = snapshot.spec
    used = snapshot.weights.layer_ids()
    if snapshot.caves:
        used |= set(snapshot.caves.ids)
    if snapshot.surroundings:
        used |= snapshot.surroundings.border_layers()
    layers = tuple(layer for layer in spec.layers if spec.export.keep_unused or layer.id in used)
    return dataclasses.replace(spec, layers=layers)


def build_layer_set(specs: Sequence[TerrainSpec], cache: Cache | None, progress: Progress) -> LayerSet:
    """Build one set of arrays for the layers of all `specs`, which are matched by name."""
    finish = _common_finish(specs)
    settings = specs[0].export
    layers = _union(specs, finish)
    engine = ENGINES[settings.engine]
    engine.refuse(settings)
    if any(spec.shading.anti_tiling for spec in specs):
        for layer in layers:
            store_anti_tiling(layer, cache)
    by_codec: dict[str, LayerArrays] = {}
    codecs = {CODECS[target]: target for target in settings.targets}
    for number, (codec, target) in enumerate(codecs.items()):
        step = progress.step(number / len(codecs), (number + 1) / len(codecs))
        by_codec[codec] = build_arrays(layers, settings, target, finish=finish, cache=cache, progress=step)
    arrays = {target: by_codec[CODECS[target]] for target in settings.targets}
    files = Files(engine.container)
    entries: dict[str, dict[str, str]] = {}
    for target, built in arrays.items():
        entry = entries[target] = {}
        for kind, texture in ("albedo", built.albedo), ("normal", built.normal):
            if texture:
                entry[kind] = files.add_texture(target_stems(kind, settings)[target], texture)
                entry[f"{kind}_format"] = texture.format.name
        if built.normal:
            entry["normal_layout"] = built.normal_layout
    return LayerSet(layers, arrays, files, entries, sum(built.encoded for built in by_codec.values()))


def _common_finish(specs: Sequence[TerrainSpec]) -> Finish:
    """Looks on which the terrains differ stay in their shaders' tables, at the price of a second load."""
    by_relief = {spec.shading.transition > 0: spec for spec in specs if spec.shading.reads_heights}
    if len(by_relief) > 1:
        raise TerrainError(
            f"{by_relief[True].name!r} and {by_relief[False].name!r} cannot share layers: "
            "only the first has crisp transitions, which level the layers' heights"
        )
    looks = {(layer.name, *(getattr(layer, name) for name in LOOKS)) for spec in specs for layer in spec.layers}
    alike = len(looks) == len({look[0] for look in looks})
    return Finish(bool(by_relief), True in by_relief, alike and any(spec.has_layings for spec in specs))


def _union(specs: Sequence[TerrainSpec], finish: Finish) -> tuple[Layer, ...]:
    first_seen: dict[str, tuple[TerrainSpec, Layer]] = {}
    for spec in specs:
        for name in _ARRAY_SETTINGS:
            if getattr(spec.export, name) != getattr(specs[0].export, name):
                raise TerrainError(f"{specs[0].name!r} and {spec.name!r} cannot share layers: they differ in {name}")
        for layer in spec.layers:
            other_spec, other = first_seen.setdefault(layer.name, (spec, layer))
            for name in finish.fields(layer) if other is not layer else ():
                if _content(getattr(layer, name)) != _content(getattr(other, name)):
                    raise TerrainError(
                        f"{other_spec.name!r} and {spec.name!r} cannot share layers: "
                        f"each has a layer {layer.name!r}, and they differ in {name}; rename one"
                    )
    if len(first_seen) > MAX_LAYERS:
        raise TerrainError(f"the shared set would have {len(first_seen)} layers; the limit is {MAX_LAYERS}")
    return tuple(layer for _, layer in first_seen.values())


def _content(value: object) -> object:
    return in_memory(value).data if isinstance(value, ImageSource) else value
