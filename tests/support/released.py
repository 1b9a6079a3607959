"""Compare what a release stored with what opens today."""

import numpy as np

# Rules go through 32-bit sines and arc cosines, whose last bit depends on numpy and the processor.
RULE_STEPS = 8


def in_steps(weights):
    return np.rint(weights * 65535).astype(int)


def with_new_defaults(recipe):
    """A recipe stores only what it names, so it takes the defaults that have changed since."""
    changed = {("anti_tiling", "turn"): "auto", ("normal_convention", "opengl"): "auto"}
    layers = [
        layer | {key: new for (key, old), new in changed.items() if layer.get(key) == old} for layer in recipe["layers"]
    ]
    return recipe | {"layers": layers}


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
