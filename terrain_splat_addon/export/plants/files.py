"""Add a terrain's plants and props to its export."""

import json
from typing import Any

from ...base.cache import Contents, remembered
from ..formats.manifest import json_bytes
from ..formats.records import DrawFigures, Fingerprint
from ..package import Files, Package
from . import unreal
from .cells import packed
from .light import light_of
from .models import FOLDER, add_models
from .placing import Placed, ground_colors, placed_kinds, sampled
from .scene_file import instances_glb

LIST = "plants.json"
FORMAT = 1


def add_plants(package: Package, shared_folder: str, source: Fingerprint) -> str | None:
    """Return the name of their list, or None if nothing stands on the terrain. The kinds must have been settled."""
    snapshot = package.snapshot
    if not any(len(kind.matrices) for kind in snapshot.plants):
        return None
    used = {kind.model.key: kind.model for kind in snapshot.plants if len(kind.matrices)}
    models = package.layer_set.models
    if not shared_folder:
        models = add_models(package.files, used.values(), package.settings, package.cache)
    # The ground's shape, colour and light follow from nearly all of a snapshot.
    contents = remembered(package.cache, ("plants", dict(source)), lambda: _instance_files(package, models))
    kinds, notes = json.loads(contents.pop("listing"))
    package.notes.extend(notes)
    package.files.contents.update(contents)
    if not kinds:
        return None
    keys = list(dict.fromkeys(kind["model"] for kind in kinds))
    listed = [_as_listed(models[key], shared_folder) for key in keys]
    for kind in kinds:
        kind["model"] = keys.index(kind["model"])
    return package.files.add(LIST, json_bytes({"format": FORMAT, "models": listed, "kinds": kinds}))


def _instance_files(package: Package, models: dict[str, dict[str, Any]]) -> Contents:
    kinds, notes = placed_kinds(package)
    files = Files(package.files.container)
    colors = ground_colors(package) if any(map(_takes_color, kinds)) else None
    entries = []
    for placed in kinds:
        under = None
        if colors is not None and _takes_color(placed):
            under = sampled(package.snapshot, colors, placed.feet)
        data, layout = packed(placed, light_of(package, placed), under)
        entry = _kind_entry(placed, models[placed.kind.model.key])
        entries.append(entry | {"file": files.add_data(f"{FOLDER}{entry['id']}", data)} | layout)
    for name, is_prop in ("plants.glb", False), ("props.glb", True):
        chosen = [(each.kind, each.matrices) for each in kinds if each.kind.is_prop == is_prop]
        if chosen and package.settings.engine == "generic":
            files.add(name, instances_glb(chosen))
    if package.settings.unreal:
        unreal.add_tables(files, package.snapshot.placement, kinds)
    return files.contents | {"listing": json.dumps([entries, notes]).encode()}


def _takes_color(placed: Placed) -> bool:
    return bool(placed.kind.shipping.ground_color or placed.kind.shipping.foot_blend)


def _kind_entry(placed: Placed, model: dict[str, Any]) -> dict[str, Any]:
    kind = placed.kind
    drawing = kind.drawing
    assert drawing
    return {
        "id": drawing.id,
        "name": kind.model.name,
        "model": kind.model.key,
        "prop": kind.is_prop,
        "count": len(placed.matrices),
        "radius": drawing.radius,
        "height": drawing.height,
        "lods": [{"distance": distance, "chunks": model["lods"][lod]} for lod, distance in drawing.lods],
        "thin_from": drawing.thin_from,
        "distance": drawing.distance,
        "sway": kind.shipping.sway,
        "ground_color": kind.shipping.ground_color,
        "foot_blend": kind.shipping.foot_blend,
        "shadow": drawing.shadow,
        "collider": _colliding(model, is_prop=kind.is_prop) if kind.shipping.collider else [],
    }


def _colliding(model: dict[str, Any], *, is_prop: bool) -> list[int]:
    """A plant collides without its leaves, unless it has nothing else."""
    return (not is_prop and model["solid"]) or model["lods"][0]


def _as_listed(model: dict[str, Any], folder: str) -> dict[str, Any]:
    materials = [
        material | {"textures": [each | {"file": folder + each["file"]} for each in material["textures"]]}
        for material in model["materials"]
    ]
    listed = {key: value for key, value in model.items() if key not in ("lods", "solid")}
    return listed | {"file": folder + model["file"], "materials": materials}


def plant_figures(package: Package) -> dict[str, Any]:
    """Return the report's keys for plants and props."""
    if LIST not in package.files.contents:
        return {}
    listed = json.loads(package.files.contents[LIST])
    figures: dict[str, Any] = {"kinds": []}
    for key, is_prop in ("plants", False), ("props", True):
        if count := sum(kind["count"] for kind in listed["kinds"] if kind["prop"] == is_prop):
            cost = next(kind.cost for kind in package.snapshot.plants if kind.is_prop == is_prop and kind.cost)
            figures[key] = DrawFigures(count=count, triangles=cost.triangles, draw_calls=cost.draw_calls)
    for kind in listed["kinds"]:
        chunks = listed["models"][kind["model"]]["chunks"]
        triangles = [sum(chunks[number]["triangles"] for number in lod["chunks"]) for lod in kind["lods"]]
        figures["kinds"].append({key: kind[key] for key in ("name", "count", "distance")} | {"lods": triangles})
    return figures
