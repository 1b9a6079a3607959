"""Assigns layers to slots so that plain bilinear filtering of the weight map is right everywhere."""

from .auction import draft
from .control import Control
from .pipeline import REACH, solve, solve_part, window_read_for
from .quality import Quality, better_slot_count, floors, lost_weight, measure

__all__ = [
    "REACH",
    "Control",
    "Quality",
    "better_slot_count",
    "draft",
    "floors",
    "lost_weight",
    "measure",
    "solve",
    "solve_part",
    "window_read_for",
]
