"""How a kind of plant, or a prop, is drawn in the game."""

from dataclasses import dataclass

from .schema import Checked, setting


@dataclass(frozen=True)
class Shipping(Checked):
    draw_distance: float = setting(
        0.0,
        "Set how far away the last ones vanish; 0 works it out from their size and the budget",
        low=0,
        unit="metres",
    )
    sway: float = setting(
        0.0,
        "Set how far the wind moves the top, as a share of the height",
        low=0,
        high=1,
        unit="factor",
        label="Wind Sway",
    )
    ground_color: float = setting(
        0.0, "Set how much it takes on the colour of the ground beneath it", low=0, high=1, unit="factor"
    )
    foot_blend: float = setting(
        0.0, "Blend its foot into the ground up to this height", low=0, unit="metres", label="Ground Blend"
    )
    shadow: str = setting(
        "auto",
        "Choose whether it casts shadows. Auto casts them from a height of 1 m, unless it is flat like water",
        choices=("auto", "on", "off"),
        label="Cast Shadows",
    )
    collider: bool = setting(False, "Give it a collider in the game")
