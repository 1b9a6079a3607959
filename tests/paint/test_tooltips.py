"""Every button and setting explains itself in whole sentences, in the words that Blender and the engines use."""

import re

import pytest

# A tooltip tells what the control does, so it opens with one of these. Add a verb when you need another.
VERBS = """Add Apply Bake Blend Break Bring Change Choose Click Close Compress Cover Cut Darken Deepen Even Export Fit
Follow Forget Give Have Hide Keep Lay Lean Leave Let Limit Make Map Measure Mottle Move Multiply Name Open Paint Project
Put Raise Read Refuse Remove Replace Resample Scatter Select Set Shorten Show Shrink Simplify Sink Soften Split Spread
Start Stop Stretch Take Tilt Treat Turn Use Vary Walk Work Write Also"""
OUR_OWN_WORDS = r"\b(slots?|texels?|fetch(es)?|control maps?|mips?|classic|variants?|ships?|shipped|levell\w+)\b"
# "Level" means joined terrains, and nothing else.
OTHER_LEVELS = r"\b(mip(map)? level|level ground|coarsest level|is level)\b"


@pytest.fixture
def texts(bpy):
    """Return the place, the label and the tooltip of everything that the interface can show."""
    found, seen = [], set()

    def visit(properties, place):
        for prop in properties:
            if not prop.is_runtime or prop.is_hidden or prop.identifier == "rna_type":
                continue
            group = getattr(prop, "fixed_type", None)
            if isinstance(group, bpy.types.PropertyGroup):
                if group.identifier not in seen:
                    seen.add(group.identifier)
                    visit(group.properties, group.identifier)
                continue
            found.append((f"{place}.{prop.identifier}", prop.name, prop.description))
            found.extend((found[-1][0], item.name, item.description) for item in getattr(prop, "enum_items", ()))

    for owner in bpy.types.Object, bpy.types.Scene, bpy.types.WorkSpace:
        visit([prop for prop in owner.bl_rna.properties if prop.identifier.startswith("terrain_splat")], "")
    for name in dir(bpy.ops.terrain_splat):
        operator = getattr(bpy.ops.terrain_splat, name).get_rna_type()
        found.append((name, operator.name, operator.description))
        visit(operator.properties, name)
    for name in dir(bpy.types):
        if name.startswith("TERRAIN_SPLAT_MT_"):
            found.append((name, getattr(bpy.types, name).bl_label, getattr(bpy.types, name).__doc__))
    assert len(found) > 400
    return found


def test_every_tooltip_is_a_whole_sentence(texts):
    def is_whole(tooltip):
        words = (tooltip or "").split()
        # Blender adds the last full stop itself.
        return len(words) >= 3 and words[0].rstrip(",") in VERBS.split() and not tooltip.endswith(".")

    assert {(place, tooltip) for place, _, tooltip in texts if not is_whole(tooltip)} == set()


@pytest.mark.parametrize("words", [OUR_OWN_WORDS, OTHER_LEVELS])
def test_no_label_or_tooltip_needs_the_manual(texts, words):
    assert {text for _, *both in texts for text in both if re.search(words, text, re.IGNORECASE)} == set()


def test_the_panels_stand_in_the_order_of_the_work(bpy):
    from terrain_splat_addon.blender.ui.panels import CLASSES

    top = [each.bl_label for each in CLASSES if issubclass(each, bpy.types.Panel) and not hasattr(each, "bl_parent_id")]
    # These show only for a library or a prop, or in the tool's header.
    assert [label for label in top if label not in ("Layer Library", "Prop", "Layer")] == [
        *("Ground", "Layers", "Paint", "Roads", "Plants", "Light", "Export")
    ]
