"""How a road shapes the ground."""

from dataclasses import dataclass

from .schema import Checked, setting

# The largest width, shoulder, bank and depth that a road may have, in metres.
LARGEST = 10_000.0


@dataclass(frozen=True)
class Stretch(Checked):
    """It lies between the places on the road that are nearest to two points, so it outlasts edits of the curve."""

    enabled: bool = setting(True, "Leave the ground alone along this stretch")
    kind: str = setting(
        "bridge", "Choose whether the road passes over or under the ground", choices=("bridge", "tunnel")
    )
    start: tuple[float, float] = setting((0.0, 0.0), "Set the X and Y of one end")
    end: tuple[float, float] = setting((0.0, 0.0), "Set the X and Y of the other end")


@dataclass(frozen=True)
class Road(Checked):
    enabled: bool = setting(False, "Treat this curve as a road")
    level: bool = setting(False, "Bring the ground to the road's height", label="Flatten Ground")
    shoulder: float = setting(
        0.5, "Set the width of the flat strip beside the road", low=0, high=LARGEST, unit="metres"
    )
    bank: float = setting(
        6.0, "Set the width of the slope back to the natural ground", low=0, high=LARGEST, unit="metres"
    )
    follow_ground: bool = setting(False, "Take the road's heights from the ground, and not from the curve")
    smoothing: float = setting(
        20.0, "Even out the bumps that are shorter than this", low=0, high=LARGEST, unit="metres"
    )
    max_gradient: float = setting(0.15, "Limit how far the road rises for each metre along it", low=0, high=10)
    camber: float = setting(
        0.0, "Set how far the road's edges lie below its middle", low=0, high=LARGEST, unit="metres"
    )
    depth: float = setting(
        0.0, "Sink the middle by this much, for a river bed or a ditch", low=-LARGEST, high=LARGEST, unit="metres"
    )
    section: str = setting(
        "round", "Choose the shape of a sunken bed", choices=("round", "v", "flat"), label="Cross-Section"
    )
    refine: bool = setting(True, "Split the faces that are too large to show the road", label="Add Vertices")
    stretches: tuple[Stretch, ...] = setting((), "Bridges and tunnels", items=Stretch)
