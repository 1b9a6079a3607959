"""Compare what a release stored with what opens today."""

import numpy as np

# Rules go through 32-bit sines and arc cosines, whose last bit depends on numpy and the processor.
RULE_STEPS = 8


def in_steps(weights):
    return np.rint(weights * 65535).astype(int)


# By setting: the default of the released versions, and today's.
CHANGED_DEFAULTS = {
    "anti_tiling": ("turn", "auto"),
    "normal_convention": ("opengl", "auto"),
    "triangles": (0, 300_000),
    "mesh_lods": (0, 3),
    "color_map": (0, -1),
}


def with_new_defaults(stored, key=None):
    """A recipe stores only what it names, so it takes the defaults that have changed since."""
    if isinstance(stored, dict):
        return {name: with_new_defaults(item, name) for name, item in stored.items()}
    if isinstance(stored, list):
        return [with_new_defaults(item) for item in stored]
    old, new = CHANGED_DEFAULTS.get(key, (stored, stored))
    return new if stored == old else stored


def assert_holds(value, stored, where="spec"):
    """Every stored setting is there unchanged. Settings that came later are not compared."""
    if isinstance(stored, dict) and "path" in stored:
        assert value.path.name == stored["path"], where
    elif isinstance(stored, dict):
        for key, item in stored.items():
            assert_holds(getattr(value, key), item, f"{where}.{key}")
    elif isinstance(stored, list):
        for position, (found, item) in enumerate(zip(value, stored, strict=True)):
            assert_holds(found, item, f"{where}[{position}]")
    else:
        assert value == stored, where
