"""Make, link and unlink layer libraries. Each function checks first, and returns notes on what it changed.

The ground goes on showing what it did: a terrain keeps its base layer, its stages and each layer that the library has
otherwise, and skips the library's other rules and stages. Only `adopt` has it take the library as that is.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import bpy

from ...base.limits import MAX_LAYERS, MAX_STAGES
from ...errors import TerrainError
from ...terrain.model.shading import Shading
from .. import state
from ..data import changes, storage
from ..data.contents import contents_of, next_own_id
from ..data.stored_values import read
from ..paint.cave_paint import cave_paint_of
from . import fallback, references
from .fallback import Stored
from .matching import Draft, DraftLayer, DraftStage, match_layers, match_stages

DEFAULT_NAME = "Layer Library"
# This is the name of the plain layer that a new terrain starts with.
FIRST_LAYER = "Ground"


class ShadingConflict(TerrainError):
    """A library has one shading, so one of two that were both set up would be lost."""


@dataclass(frozen=True)
class Options:
    # Add to the library the layers, rules and stages that it lacks.
    merge: bool = False
    # Take the library's layers by name, and its rules, stages, base layer and shading.
    adopt: bool = False
    take_shading: bool = False
    # The terrains adjoin, so each one's roads run on over the others.
    share_roads: bool = False


KEEP_GROUND = Options()


@dataclass
class _Plan:
    """A plan says what becomes of one terrain."""

    obj: bpy.types.Object
    held: Draft
    adopts: bool
    # These are the library's layers, with the terrain's own among them if the library cannot take those.
    layers: list[DraftLayer]
    matches: dict[DraftLayer, DraftLayer]
    stages: list[DraftStage]


def make_library(
    terrains: Sequence[bpy.types.Object], name: str = DEFAULT_NAME, options: Options = KEEP_GROUND
) -> tuple[bpy.types.Object, list[str]]:
    """Make a library of the terrains' layers and stages, which they all link."""
    _check_terrains(terrains)
    first = next((obj for obj in terrains if not is_bare(obj)), terrains[0])
    # The first terrain's ids stay, so that its export does not change.
    shared = Draft.of(first)
    for values in shared.item_values:
        values["uid"] = ""
    library = references.new_library(name)
    counted = (references.library_of(first) or first).terrain_splat.next_layer_id
    library.terrain_splat.next_layer_id = counted if counted < references.FIRST_OWN_ID else 0
    try:
        ordered = list(dict.fromkeys([first, *terrains]))
        return library, _link(ordered, library, shared, _shading_of(first), replace(options, merge=True))
    except TerrainError:
        bpy.data.objects.remove(library)
        raise


def link(terrains: Sequence[bpy.types.Object], library: bpy.types.Object, options: Options = KEEP_GROUND) -> list[str]:
    references.check_library(library)
    _check_terrains(terrains)
    options = replace(options, merge=options.merge and not storage.is_read_only(library))
    return _link(terrains, library, Draft.of(library), _shading_of(library), options)


def share(terrains: Sequence[bpy.types.Object], name: str, options: Options) -> list[str]:
    """Give adjoining terrains one library: the first that any of them links, or else a new one."""
    options = replace(options, merge=True, share_roads=True)
    if library := next(filter(None, map(references.library_of, terrains)), None):
        return link(terrains, library, options)
    return make_library(terrains, name, options)[1]


def link_equal(obj: bpy.types.Object, name: str) -> None:
    """Link a library that holds just what the terrain does, which is made if the file has none."""

    def models(holder: bpy.types.Object) -> object:
        contents = contents_of(holder)
        layers = [layer.read_layer() for layer in contents.layers]
        return layers, [stage.read_stage() for stage in contents.stages], _shading_of(holder), contents.base_layer

    equal = (other for other in bpy.data.objects if references.is_library(other) and models(other) == models(obj))
    if library := next(equal, None):
        link([obj], library)
    else:
        make_library([obj], name)


def unlink(obj: bpy.types.Object) -> None:
    """All that the terrain shows becomes its own."""
    storage.check_editable(obj)
    contents = contents_of(obj)
    for item in (*contents.layers, *contents.stages):
        item.shared = False
    next_id = (references.library_of(obj) or obj).terrain_splat.next_layer_id
    with changes.as_one(obj):
        Stored.of(contents).write(obj, contents.new_ids)
        references.set_link(obj, None)
        obj.terrain_splat.next_layer_id = max(next_id, *(layer.id + 1 for layer in contents.layers))


def has_only_placeholder(obj: bpy.types.Object) -> bool:
    """Tell whether its one layer is the plain grey one that a new terrain starts with."""
    return [layer.name for layer in contents_of(obj).layers] == [FIRST_LAYER] and Draft.of(obj).layers[0].is_plain


def is_bare(obj: bpy.types.Object) -> bool:
    """Tell whether the terrain was only just made, and so has nothing to keep."""
    is_used = references.has_library(obj) or obj.terrain_splat.stages or state.paint_of(obj).blocks
    return not is_used and has_only_placeholder(obj)


def _check_terrains(terrains: Sequence[bpy.types.Object]) -> None:
    if not terrains:
        raise TerrainError("a layer library needs one or more terrains")
    for obj in terrains:
        storage.check_editable(obj)
        # Damaged paint and unusable pictures must show before any terrain is changed.
        state.paint_of(obj)
        state.spec_of(obj)
        fallback.update(obj)


def _shading_of(obj: bpy.types.Object) -> Shading:
    return read(contents_of(obj).shading, Shading)


def _link(
    terrains: Sequence[bpy.types.Object], library: bpy.types.Object, shared: Draft, shading: Shading, options: Options
) -> list[str]:
    rules_before = {layer: set(layer.rules) for layer in shared.layers}
    stages_before = list(shared.stages)
    bystanders = [obj for obj in references.terrains_of(library) if obj not in terrains]
    base = next(layer for layer in shared.layers if layer.values["id"] == shared.base_layer)
    plans = [_plan(obj, shared, base, options) for obj in terrains]
    _agree_on_shading(plans, shared, shading, options, may_change=options.merge and not bystanders)
    for plan in plans:
        stage_count = len({*plan.stages, *(shared.stages if plan.adopts else ())})
        for kind, count, limit in ("layers", len(plan.layers), MAX_LAYERS), ("stages", stage_count, MAX_STAGES):
            if count > limit:
                raise TerrainError(f"terrain {plan.obj.name!r} would have {count} {kind}; the limit is {limit}")
    notes = [f"terrain {plan.obj.name!r} {note}" for plan in plans for note in _notes(plan, shared)]
    with changes.as_one(library):
        if options.merge:
            _write_library(library, shared, base, list(rules_before))
        for plan in plans:
            _write_terrain(plan, library, shared, options)
        for obj in bystanders:
            for layer in shared.layers:
                for key in layer.active_rules - rules_before.get(layer, set()):
                    references.skip_rule(obj, layer.values["uid"], key)
            added = (stage.values["uid"] for stage in shared.stages if stage not in stages_before)
            references.set_skipped(obj, references.skipped(obj) | {uid: set() for uid in added})
    return notes


def _plan(obj: bpy.types.Object, shared: Draft, base: DraftLayer, options: Options) -> _Plan:
    held = Draft.of(obj)
    layers = shared.layers if options.merge else list(shared.layers)
    if is_bare(obj):
        return _Plan(obj, held, True, layers, {held.layers[0]: base}, [])
    shown = {held.base_layer, *state.paint_of(obj).layer_ids(), *cave_paint_of(obj).ids.tolist()}
    matches = match_layers(held.layers, layers, shown, grow=options.merge, adopt=options.adopt)
    stages = match_stages(held.stages, shared.stages, grow=options.merge, adopt=options.adopt)
    # Whoever links a library to grey layers without rules does so to get its looks and rules.
    is_blank = not options.merge and all(layer.is_plain and not layer.active_rules for layer in held.layers)
    return _Plan(obj, held, options.adopt or is_blank, layers, matches, stages)


def _agree_on_shading(plans: list[_Plan], shared: Draft, shading: Shading, options: Options, may_change: bool) -> None:
    """Shading that is still as a new terrain has it gives way. So does the library's, if `may_change`."""
    untouched = Shading()
    for plan in plans:
        own = _shading_of(plan.obj)
        if options.adopt or options.take_shading or own in (shading, untouched):
            continue
        if not (may_change and shading == untouched):
            keys = ", ".join(key for key, value in shared.shading.items() if value != plan.held.shading[key])
            raise ShadingConflict(
                f"terrain {plan.obj.name!r} would lose its shading, which differs in {keys}; "
                "make that the same first, or ask for it with take_shading"
            )
        shading = own
        shared.shading = plan.held.shading


def _notes(plan: _Plan, shared: Draft) -> list[str]:
    pairs = plan.matches.items() if not is_bare(plan.obj) else ()
    notes = []
    if own := [repr(match.name) for _, match in pairs if match not in shared.layers]:
        notes.append(f"keeps {', '.join(own)} as its own, which the library lacks")
    if changed := [repr(layer.name) for layer, match in pairs if layer.look != match.look]:
        notes.append(f"takes the library's settings for {', '.join(changed)}")
    notes += [f"has {layer.name!r} as {match.name!r} from now on" for layer, match in pairs if layer.name != match.name]
    if pairs and plan.held.shading != shared.shading:
        notes.append("takes the library's shading")
    return notes


def _write_library(library: bpy.types.Object, shared: Draft, base: DraftLayer, old: list[DraftLayer]) -> None:
    settings = library.terrain_splat
    kept = [layer for layer in old if layer.values["id"] < references.FIRST_OWN_ID]
    settings.next_layer_id = max([settings.next_layer_id, *(layer.values["id"] + 1 for layer in kept)])
    for layer in shared.layers:
        if layer not in kept:
            layer.values["id"] = settings.next_layer_id
            settings.next_layer_id += 1
    shared.base_layer = base.values["id"]
    for values in shared.item_values:
        values |= {"uid": values["uid"] or references.new_uid(), "from_library": False}
    layers = [layer.values for layer in shared.layers]
    Stored(layers, [stage.values for stage in shared.stages], shared.shading, shared.base_layer).write(library, {})


def _write_terrain(plan: _Plan, library: bpy.types.Object, shared: Draft, options: Options) -> None:
    obj = plan.obj
    for position, layer in enumerate(plan.layers):
        if layer not in shared.layers and layer.values["id"] < references.FIRST_OWN_ID:
            layer.values["id"] = next_own_id(obj) + position
    new_ids = {layer.values["id"]: match.values["id"] for layer, match in plan.matches.items()}
    locks = {match: {"locked": layer.values["locked"]} for layer, match in plan.matches.items()}
    layers = [each.values | locks.get(each, {}) | {"from_library": each in shared.layers} for each in plan.layers]
    shown = list(dict.fromkeys([*(shared.stages if plan.adopts else ()), *plan.stages]))
    stages = [stage.values | {"from_library": stage in shared.stages} for stage in shown]
    base_layer = shared.base_layer if options.adopt else new_ids[plan.held.base_layer]
    active = plan.held.layers[max(min(obj.terrain_splat.active_layer, len(plan.held.layers) - 1), 0)]
    Stored(layers, stages, shared.shading, base_layer).write(obj, new_ids)
    obj.terrain_splat.active_layer = plan.layers.index(plan.matches[active])
    references.set_link(obj, library)
    references.set_own_base(obj, base_layer != shared.base_layer)
    skipped: dict[str, set[str]] = {stage.values["uid"]: set() for stage in shared.stages if stage not in shown}
    references.set_skipped(obj, skipped | _skipped_rules(plan, shared, options))


def _skipped_rules(plan: _Plan, shared: Draft, options: Options) -> dict[str, set[str]]:
    had = {match: layer.rules for layer, match in plan.matches.items()}
    skipped: dict[str, set[str]] = {}
    for layer in shared.layers:
        for key in layer.active_rules - had.get(layer, {}).keys():
            values, rule = layer.rules[key]
            curve = values["near"]["object"]
            # An appended library may bring a road's curve that is in no scene.
            is_usable = not (rule.near.enabled and curve and not curve.users_collection)
            if not (is_usable and (plan.adopts or (options.share_roads and rule.near.enabled))):
                skipped.setdefault(layer.values["uid"], set()).add(key)
    return skipped
