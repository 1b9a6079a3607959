"""The settings of a stroke, which the toolbar and the API share."""

from dataclasses import dataclass

from ...pictures.images.source import ImageSource
from ..model.rule import HeightRange, SlopeRange
from ..model.schema import Checked, setting

FALLOFFS = ("smooth", "sphere", "linear", "sharp", "constant", "hard")
SHAPES = ("round", "square", "blot", "cloud", "speckles", "streaks")


@dataclass(frozen=True)
class Brush(Checked):
    radius: float = setting(8.0, "Set the radius of the brush on the ground", low=0.001, high=100_000, unit="metres")
    strength: float = setting(1.0, "Set how strongly the brush paints at its centre", low=0, high=1, unit="factor")
    falloff: str = setting("smooth", "Choose how the strength falls from the centre to the rim", choices=FALLOFFS)
    follow_surface: bool = setting(
        False, "Measure the radius in three dimensions, so that a dab does not run down cliffs"
    )
    spacing: float = setting(0.1, "Set the distance between dabs, in diameters", low=0.01, high=10)
    accumulate: bool = setting(True, "Let a stroke's dabs build up. Otherwise one stroke never passes its strength")
    target: float = setting(
        1.0,
        "Set how much of the ground the layer covers at most, however long you paint",
        low=0,
        high=1,
        unit="factor",
        label="Opacity",
    )
    stabilizer: float = setting(
        0.0, "Let the brush trail this many radii behind the mouse, which steadies a shaky stroke", low=0, high=10
    )
    shape: str = setting("round", "Choose the shape of each dab. A stamp takes its place", choices=SHAPES)
    stamp: ImageSource | None = setting(
        None, "Choose an image that shapes each dab: white paints, and black or clear does not"
    )
    rotation: float = setting(0.0, "Turn the stamp anticlockwise", low=-360, high=360, unit="degrees")
    random_rotation: float = setting(
        0.0, "Turn each stamp at random within this angle", label="Random", low=0, high=360, unit="degrees"
    )
    scatter: float = setting(0.0, "Set how far dabs stray from the stroke, in radii", low=0, high=10, label="Jitter")
    seed: int = setting(0, "Picks the random turns and the scatter", low=0)
    pressure_strength: bool = setting(True, "Let pen pressure scale the strength")
    pressure_radius: bool = setting(False, "Let pen pressure scale the radius")
    height: HeightRange = setting(HeightRange(), "The world heights that the brush is limited to")
    slope: SlopeRange = setting(SlopeRange(), "The slopes that the brush is limited to")

    @property
    def needs_ground(self) -> bool:
        return self.follow_surface or self.height.enabled or self.slope.enabled

    @property
    def is_round(self) -> bool:
        """Only then does the falloff count."""
        return self.stamp is None and self.shape == "round"

    @property
    def builds_up(self) -> bool:
        """Dabs that built up would turn a hard edge's part-covered texels into a staircase."""
        return self.accumulate and not (self.is_round and self.falloff == "hard")


@dataclass(frozen=True)
class TintBrush(Checked):
    color: tuple[float, float, float] = setting(
        (0.6, 0.45, 0.3),
        "Multiply the ground's colour by this one: white erases, and above 1 brightens",
        low=0,
        high=2,
        unit="color",
    )
    wetness: float = setting(
        1.0, "Set how wet the ground gets, which makes it darker and glossier; 0 is dry", low=0, high=1, unit="factor"
    )
