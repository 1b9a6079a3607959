"""Fills the slots that the solver left idle with other ways of laying the same layers. See docs/variants.md."""

from .folding import Folding, fold, stand_ins
from .pipeline import Varied, draft, reach, vary
from .placement import MapPlacement
from .projections import axes, has_steep_face
from .table import MAX_VARIANTS, PATTERNS, Table, Variant, VariantSettings, pattern_transform, with_patterns_that_fit

__all__ = [
    "MAX_VARIANTS",
    "PATTERNS",
    "Folding",
    "MapPlacement",
    "Table",
    "Variant",
    "VariantSettings",
    "Varied",
    "axes",
    "draft",
    "fold",
    "has_steep_face",
    "pattern_transform",
    "reach",
    "stand_ins",
    "vary",
    "with_patterns_that_fit",
]
