"""The outside scorer, which shares no code with the product, applied to control maps in memory."""

import runpy
from functools import cache

import numpy as np

from tests.support import SHARED

SCORER = SHARED / "tools" / "score_export.py"


@cache
def scorer():
    """The functions of the scorer, by name."""
    return runpy.run_path(str(SCORER))


def corpus_weights(name):
    return scorer()["read_source"](SHARED / "corpus" / "terrains" / name / "recipe.toml")[1]


def score(dense, control):
    """Seams, error, floor, blotch and junctions in percent, for weights whose layer ids are their positions."""
    return scorer()["score"](dense, control.layers[:-1, :-1], control.weights / np.float32(255))
