"""How a kind of plant, or a prop, is drawn in the game."""

from dataclasses import dataclass

from .schema import Checked, setting


@dataclass(frozen=True)
class Shipping(Checked):
    draw_distance: float = setting(
        0.0, "How far away the last ones vanish; 0 follows from their size and the budget", low=0, unit="metres"
    )
    sway: float = setting(0.0, "How far the wind moves the top, as a share of the height", low=0, high=1, unit="factor")
    ground_color: float = setting(0.0, "How much it takes the colour of the ground", low=0, high=1, unit="factor")
    foot_blend: float = setting(0.0, "Up to what height its foot blends into the ground", low=0, unit="metres")
    shadow: str = setting(
        "auto", "Whether it casts shadows; auto is on from a height of 1 m", choices=("auto", "on", "off")
    )
    collider: bool = setting(False, "Give it a collider in the game")
