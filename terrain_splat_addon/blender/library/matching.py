"""Find a terrain's layers and stages among a library's, in such a way that the ground shows what it did."""

import re
from dataclasses import dataclass, replace

import bpy

from ...base.limits import MAX_RULES, MAX_STAGES
from ...terrain.model.layer import Layer
from ...terrain.model.rule import Rule
from ...terrain.model.stage import Stage
from ..data.contents import Item, contents_of
from ..data.group_values import Values, fingerprint
from ..data.properties import unique_name
from . import references
from .fallback import Stored, switch_off

# This is what a layer holds besides its look.
_NOT_LOOK = "id", "name", "uid", "from_library", "locked", "rule", "more_rules"


@dataclass(eq=False)
class DraftLayer:
    values: Values
    # The model compares pictures by their files, where two Blender images of one file would differ.
    look: Layer
    # These are the rules that are set up and apply, by their fingerprints.
    rules: dict[str, tuple[Values, Rule]]

    @classmethod
    def of(cls, item: Item, values: Values) -> "DraftLayer":
        model = item.read_layer()
        every_rule = zip(
            map(fingerprint, item.rules), (values["rule"], *values["more_rules"]), model.rules, strict=True
        )
        rules = {
            key: (held, rule) for at, (key, held, rule) in enumerate(every_rule) if key and at not in item.rules_off
        }
        switch_off(values, item.rules_off)
        return cls(values, replace(model, id=0, name="", locked=False, rule=Rule(), more_rules=()), rules)

    @property
    def name(self) -> str:
        return str(self.values["name"])

    @property
    def active_rules(self) -> set[str]:
        return {key for key, (_, rule) in self.rules.items() if rule.active}

    @property
    def is_plain(self) -> bool:
        """Whether it is still the grey that a new layer starts as, and so has no look to lose."""
        look = self.look
        return not look.has_pictures and (look.color, look.tint) == (Layer.color, Layer.tint)

    def competes_with(self, other: "DraftLayer") -> bool:
        """Tell whether both have rules on the same side of the paint, so that their order shows."""
        ours, theirs = ({layer.rules[key][1].over_paint for key in layer.active_rules} for layer in (self, other))
        return bool(ours & theirs)

    def take(self, other: "DraftLayer", *, roads_only: bool) -> None:
        """Add the other's rules, and take its look if this has none."""
        if self.is_plain and not other.is_plain:
            self.values |= {key: value for key, value in other.values.items() if key not in _NOT_LOOK}
            self.look = other.look
        for key, (values, rule) in other.rules.items():
            is_wanted = key not in self.rules and (rule.near.enabled or not roads_only)
            if is_wanted and not (self.rules or self.values["more_rules"]):
                self.values["rule"] = values
            elif is_wanted and len(self.values["more_rules"]) + 1 < MAX_RULES:
                self.values["more_rules"].append(values)
            else:
                continue
            self.rules[key] = values, rule


@dataclass(eq=False)
class DraftStage:
    values: Values
    model: Stage


@dataclass
class Draft:
    """A draft copies a terrain's or a library's contents out of Blender, so that a refusal changes nothing."""

    layers: list[DraftLayer]
    stages: list[DraftStage]
    shading: Values
    base_layer: int

    @classmethod
    def of(cls, obj: bpy.types.Object) -> "Draft":
        contents = contents_of(obj)
        stored = Stored.of(contents)
        layers = list(map(DraftLayer.of, contents.layers, stored.layers))
        stages = list(map(DraftStage, stored.stages, (item.read_stage() for item in contents.stages)))
        ids = [item.id for item in contents.layers]
        return cls(layers, stages, stored.shading, stored.base_layer if stored.base_layer in ids else ids[0])

    @property
    def item_values(self) -> list[Values]:
        return [layer.values for layer in self.layers] + [stage.values for stage in self.stages]


def match_layers(
    held: list[DraftLayer], shared: list[DraftLayer], shown: set[int], *, grow: bool, adopt: bool
) -> dict[DraftLayer, DraftLayer]:
    """Map each held layer to the one in `shared` that it becomes. One that none can stand for is inserted there.

    `shown` has the ids of the base layer and of those with paint. With `grow`, a shared layer can be given more rules.
    With `adopt`, a layer gives way to the one of its name, however that looks.
    """
    matches: dict[DraftLayer, DraftLayer] = {}
    for position, layer in enumerate(held):
        beneath = [shared.index(matches[other]) for other in held[:position] if other.competes_with(layer)]
        lowest = max(beneath, default=-1) + 1
        free = [other for other in shared if other not in matches.values()]
        is_shown = layer.values["id"] in shown or bool(layer.active_rules)
        fitting = (
            other
            for other in _namesakes(layer, held, free)
            if adopt or not is_shown or (shared.index(other) >= lowest and _can_stand_for(other, layer, grow=grow))
        )
        if match := next(fitting, None):
            if grow:
                match.take(layer, roads_only=adopt)
        else:
            name = unique_name(layer.name, {other.name for other in shared})
            values = layer.values | {"name": name, "uid": "", "more_rules": list(layer.values["more_rules"])}
            match = DraftLayer(values, layer.look, dict(layer.rules))
            above = {other.name for other in held[position + 1 :] if other.competes_with(layer)}
            places = (place for place in range(lowest, len(shared)) if shared[place].name in above)
            shared.insert(next(places, len(shared)), match)
        matches[layer] = match
    return matches


def _namesakes(layer: DraftLayer, held: list[DraftLayer], free: list[DraftLayer]) -> list[DraftLayer]:
    """Return the layer itself first, then the one of its name, then those that got a number to tell them from that."""
    others = [other for other in held if other is not layer]
    claimed = {other.name for other in others} | {other.values["uid"] for other in others if other.values["uid"]}
    same = [other for other in free if other.values["uid"] and other.values["uid"] == layer.values["uid"]]
    numbered = re.compile(re.escape(layer.name) + r"(\.\d{3})?")
    named = [
        other for other in free if numbered.fullmatch(other.name) and not claimed & {other.name, other.values["uid"]}
    ]
    return same + sorted(named, key=lambda other: other.name)


def _can_stand_for(shared: DraftLayer, layer: DraftLayer, *, grow: bool) -> bool:
    has_look = shared.look == layer.look or layer.is_plain or (grow and shared.is_plain)
    room = MAX_RULES - 1 - len(shared.values["more_rules"]) if grow else 0
    return has_look and (layer.active_rules <= shared.rules.keys() or len(layer.rules.keys() - shared.rules) <= room)


def match_stages(held: list[DraftStage], shared: list[DraftStage], *, grow: bool, adopt: bool) -> list[DraftStage]:
    """List the stage in `shared` that each held one becomes, or else itself. With `grow`, it may be added there."""
    matches = []
    lowest = 0
    for stage in held:
        namesake = next((other for other in shared if other.model.name == stage.model.name), None)
        if namesake is None and grow and len(shared) < MAX_STAGES:
            namesake = DraftStage(stage.values | {"uid": references.new_uid()}, stage.model)
            shared.append(namesake)
        if namesake and (adopt or (namesake.model == stage.model and shared.index(namesake) >= lowest)):
            lowest = shared.index(namesake)
            stage = namesake
        matches.append(stage)
    return matches
