"""Read a recipe's text into checked settings, without opening any picture."""

import itertools
import json
import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...base.limits import MAX_LAYERS, check_control_size, check_tint_size
from ...errors import TerrainError, naming
from ...pictures.images.raw import RawLayout
from ...pictures.images.source import ImageSource, as_on_disk
from ..model.export_settings import ExportSettings
from ..model.layer import Layer
from ..model.light import Light
from ..model.schema import settings_of, suggestion
from ..model.shading import Shading
from ..model.spec import Rect, TerrainSpec
from ..model.stage import Stage, preset_table
from ..model.tables import as_numbers, as_path_text, as_scalar, updated
from ..weights.grid import Shape
from .plants import RecipeScatter, parse_scatters
from .toml_file import load_table, pair_under, tables_under

FORMAT = 1
# Ids have 16 bits, and layers that are added in Blender count on from the highest.
_MAX_LAYER_ID = 32767
_KEYS = (
    *("format", "name", "size", "control_size", "heightmap", "height_range", "raw_size", "raw_byte_order"),
    *("splatmaps", "id_map", "holes", "tint_map", "wetness_map", "tint_size", "layer", "stage", "shading", "export"),
    *("library", "map_layers", "light", "scatter", "tint_range"),
)
LIBRARY_KEYS = ("format", "layer", "stage", "shading")


@dataclass(frozen=True)
class LayerLibrary:
    path: Path | None = None
    layers: tuple[Layer, ...] = ()
    stages: tuple[Stage, ...] = ()
    shading: Shading = Shading()


@dataclass(frozen=True)
class Recipe:
    path: Path
    spec: TerrainSpec
    control_shape: Shape | None
    heightmap: ImageSource | None
    height_range: tuple[float, float] | None
    raw_layout: RawLayout
    splatmaps: tuple[ImageSource, ...]
    id_map: ImageSource | None
    masks: dict[int, ImageSource]
    holes: ImageSource | None
    tint_map: ImageSource | None
    wetness_map: ImageSource | None
    tint_size: int | None
    # What white in the tint map multiplies the colour by.
    tint_range: float
    library: LayerLibrary
    # The ids of the layers that the splat maps' channels, or the id map's values, stand for, if the recipe tells.
    map_layers: tuple[int, ...]
    scatters: tuple[RecipeScatter, ...]


def parse_recipe(path: Path) -> Recipe:
    with naming(path):
        return _Parser(path).recipe(load_table(path))


def parse_library(path: Path) -> LayerLibrary:
    with naming(path):
        table = load_table(path)
        _check_keys(table, LIBRARY_KEYS)
        parser = _Parser(path)
        library = parser.over(LayerLibrary(), table)
        if parser.masks:
            raise TerrainError("a layer's mask is one terrain's paint; give it in that terrain's recipe")
        TerrainSpec(path.stem, Rect(0, 0, 1, 1), library.layers, stages=library.stages).check_stages()
    return replace(library, path=path)


def _check_keys(table: dict[str, Any], known: tuple[str, ...]) -> None:
    if (version := as_scalar("format", table.get("format", FORMAT), int)) > FORMAT:
        raise TerrainError(f"is a format {version} recipe; update Terrain Splat, which reads up to {FORMAT}")
    for key in table:
        if key not in known:
            raise TerrainError(f"unknown key {key!r}; {suggestion(key, known)}")


class _Parser:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.masks: dict[int, ImageSource] = {}

    def find_image(self, text: str) -> ImageSource:
        if any(character < " " for character in text):
            # "maps\new.png" is valid TOML, with a line break in it.
            raise TerrainError(
                f"the path {text!r} holds a control character; "
                "put a path with backslashes in single quotes, or use forward slashes"
            )
        # Path.resolve raises on a loop of links, before Python 3.13.
        return ImageSource(Path(os.path.realpath(as_on_disk(self.path.parent / text.replace("\\", "/")))))

    def image(self, key: str, value: Any) -> ImageSource | None:
        return None if value is None else self.find_image(as_path_text(key, value))

    def recipe(self, table: dict[str, Any]) -> Recipe:
        _check_keys(table, _KEYS)
        library = LayerLibrary()
        if "library" in table:
            library = parse_library(self.find_image(as_scalar("library", table["library"], str)).path)
        spec = self.spec(table, library)
        listed = table.get("splatmaps", [])
        splatmaps = [as_path_text("splatmaps", item) for item in (listed if isinstance(listed, list) else [listed])]
        given = {"splatmaps": splatmaps, "id_map": "id_map" in table, "a layer's mask": self.masks}
        if len(kinds := [kind for kind, value in given.items() if value]) > 1:
            raise TerrainError(f"{' and '.join(kinds)} each give the weights; keep only one")
        control_size = pair_under(table, "control_size", int)
        if control_size:
            check_control_size(control_size[0], control_size[1], "control_size")
        map_layers = _map_layers(table, spec)
        if library.path and (splatmaps or "id_map" in table) and not map_layers:
            raise TerrainError(
                f"the order of the layers in {library.path} can change, so say which layers the maps stand for; "
                f"in today's order that is map_layers = {_toml_list([layer.name for layer in spec.layers])}"
            )
        aspect = spec.rect.width / spec.rect.depth
        byte_order = as_scalar("raw_byte_order", table.get("raw_byte_order", "auto"), str)
        tint_size = as_scalar("tint_size", table["tint_size"], int) if "tint_size" in table else None
        if tint_size is not None:
            check_tint_size(tint_size)
        if not 1 <= (tint_range := as_scalar("tint_range", table.get("tint_range", 1), float)) <= 2:
            raise TerrainError(f"tint_range must be from 1 to 2, not {tint_range:g}")
        return Recipe(
            self.path,
            spec,
            control_shape=control_size[::-1] if control_size else None,
            heightmap=self.image("heightmap", table.get("heightmap")),
            height_range=_height_range(table),
            raw_layout=RawLayout(pair_under(table, "raw_size", int), byte_order.lower(), aspect),
            splatmaps=tuple(map(self.find_image, splatmaps)),
            id_map=self.image("id_map", table.get("id_map")),
            masks=self.masks,
            holes=self.image("holes", table.get("holes")),
            tint_map=self.image("tint_map", table.get("tint_map")),
            wetness_map=self.image("wetness_map", table.get("wetness_map")),
            tint_size=tint_size,
            tint_range=tint_range,
            library=library,
            map_layers=map_layers,
            scatters=parse_scatters(tables_under(table, "scatter"), spec, lambda text: self.find_image(text).path),
        )

    def spec(self, table: dict[str, Any], library: LayerLibrary) -> TerrainSpec:
        for key in "name", "size":
            if key not in table:
                raise TerrainError(f"needs the key {key!r}")
        if not (name := as_scalar("name", table["name"], str)).strip():
            raise TerrainError("name is empty")
        width, depth = as_numbers("size", table["size"], float, 2)
        if not all(0.001 <= side <= 1e7 for side in (width, depth)):
            raise TerrainError(f"size must be between a millimetre and 10,000 km each way, not {table['size']}")
        whole = self.over(library, table)
        spec = TerrainSpec(
            name,
            Rect(-width / 2, -depth / 2, width / 2, depth / 2),
            layers=whole.layers,
            base_layer=whole.layers[0].id,
            stages=whole.stages,
            shading=whole.shading,
            export=self.section(table, "export", ExportSettings()),
            light=self.section(table, "light", Light()),
        )
        spec.check_stages()
        return spec

    def over(self, library: LayerLibrary, table: dict[str, Any]) -> LayerLibrary:
        """Return the library with this file's layers, stages and shading.

        A layer whose name the library has changes that layer.
        """
        if len(layer_tables := tables_under(table, "layer")) > MAX_LAYERS:
            raise TerrainError(f"has {len(layer_tables)} layers; the limit is {MAX_LAYERS}")
        layers = []
        added = layer_tables
        for layer in library.layers:
            if change := next((item for item in added if item.get("name") == layer.name), None):
                added = [item for item in added if item is not change]
                if change.pop("id", layer.id) != layer.id:
                    raise TerrainError(f"layer {layer.name!r} has the id {layer.id} in {library.path}")
            layers.append(self.layer(layer, change) if change else layer)
        for item, layer_id in zip(added, _layer_ids(added, {layer.id for layer in layers}), strict=True):
            if library.path and not {"albedo", "color"} & item.keys():
                hint = suggestion(str(item.get("name")), [layer.name for layer in library.layers])
                raise TerrainError(
                    f"layer {item.get('name')!r} is not in {library.path}, and has no albedo or color; {hint}"
                )
            layers.append(self.layer(Layer(layer_id, name=f"layer{len(layers)}"), item, len(layers) + 1))
        if not layers:
            raise TerrainError("needs at least one [[layer]]")
        stages = (
            self.stage(index, item) for index, item in enumerate(tables_under(table, "stage"), len(library.stages))
        )
        shading = self.section(_without_blended_cliffs(table), "shading", library.shading)
        return LayerLibrary(None, tuple(layers), (*library.stages, *stages), shading)

    def section(self, table: dict[str, Any], key: str, defaults: Any) -> Any:
        if not isinstance(values := table.get(key, {}), Mapping):
            raise TerrainError(f"{key} must be a table, written [{key}]")
        with naming(f"[{key}]"):
            return updated(defaults, values, self.find_image)

    def layer(self, layer: Layer, table: dict[str, Any], number: int = 0) -> Layer:
        with naming(f"layer {table.get('name', number)!r}"):
            known = ["id", "mask", *(field.name for field, _ in settings_of(layer))]
            for key in table:
                if key in _KEYS and key not in known:
                    raise TerrainError(f"{key!r} belongs to the terrain; move it above the first [[layer]]")
                if key not in known:
                    raise TerrainError(f"unknown key {key!r}; {suggestion(key, known)}")
            if isinstance(name := table.get("name"), str) and not name.strip():
                raise TerrainError("name is empty")
            if mask := self.image("mask", table.pop("mask", None)):
                self.masks[layer.id] = mask
            return updated(layer, table, self.find_image)

    def stage(self, index: int, table: dict[str, Any]) -> Stage:
        with naming(f"stage {table.get('name', index + 1)!r}"):
            preset = preset_table(table.pop("preset", None))
            return updated(Stage(name=f"stage{index}"), {**preset, **table}, self.find_image)


def _layer_ids(tables: list[dict[str, Any]], taken: set[int]) -> list[int]:
    """Layers without an id take the lowest free ones, in order. So a new layer with its own id moves no other."""
    given: dict[int, int] = {}
    for index, table in enumerate(tables):
        if "id" in table:
            with naming(f"layer {table.get('name', index + 1)!r}"):
                if not 0 <= (layer_id := as_scalar("id", table.pop("id"), int)) <= _MAX_LAYER_ID:
                    raise TerrainError(f"id must be 0 to {_MAX_LAYER_ID}, not {layer_id}")
                if layer_id in taken or layer_id in given.values():
                    raise TerrainError(f"an earlier layer has the id {layer_id} too; ids must be unique")
            given[index] = layer_id
    free = (number for number in itertools.count() if number not in taken and number not in given.values())
    return [given[index] if index in given else next(free) for index in range(len(tables))]


def _map_layers(table: dict[str, Any], spec: TerrainSpec) -> tuple[int, ...]:
    names = table.get("map_layers", [])
    ids = {layer.name: layer.id for layer in spec.layers}
    if not isinstance(names, list) or len({as_scalar("map_layers", name, str) for name in names}) < len(names):
        raise TerrainError(f"map_layers must be a list of different layers' names, not {names!r}")
    for name in names:
        if name not in ids:
            raise TerrainError(f"map_layers: there is no layer {name!r}; {suggestion(name, ids)}")
    return tuple(ids[name] for name in names)


def _toml_list(names: list[str]) -> str:
    return json.dumps(names, ensure_ascii=False)


def _height_range(table: dict[str, Any]) -> tuple[float, float] | None:
    found = pair_under(table, "height_range", float)
    if found and not (isinstance(table["height_range"], list) and all(map(math.isfinite, found))):
        raise TerrainError(f"height_range must be [lowest, highest] in metres, not {table['height_range']}")
    return found


def _without_blended_cliffs(table: dict[str, Any]) -> dict[str, Any]:
    """Recipes of 0.2 may ask for them. Baked cliffs and the caves' own weights have taken their place."""
    shading = table.get("shading")
    is_blended = isinstance(shading, dict) and shading.get("cliffs") == "blended"
    return table | {"shading": table["shading"] | {"cliffs": "baked"}} if is_blended else table
