"""Fills the slots that the solver left idle with other ways of laying the same layers. See docs/variants.md."""

from .pipeline import Varied, draft, reach, revary, vary
from .projections import axes
from .site import Site
from .table import Table, UvTransform, Variant, VariantSettings, fitted, laying

__all__ = [
    "Site",
    "Table",
    "UvTransform",
    "Variant",
    "VariantSettings",
    "Varied",
    "axes",
    "draft",
    "fitted",
    "laying",
    "reach",
    "revary",
    "vary",
]
