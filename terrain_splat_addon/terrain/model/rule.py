"""The conditions under which a layer appears without being painted."""

from dataclasses import dataclass

from ...pictures.images.source import ImageSource
from .road import Road
from .schema import Checked, setting

UNBOUNDED = 100_000.0
MASK_CHANNELS = ("grey", "red", "green", "blue", "alpha")


@dataclass(frozen=True)
class HeightRange(Checked):
    enabled: bool = setting(False, "Limit the layer to a range of world heights")
    min: float = setting(-UNBOUNDED, "Set the world height where the layer starts, at half strength", unit="metres")
    max: float = setting(UNBOUNDED, "Set the world height where the layer ends, at half strength", unit="metres")
    fade: float = setting(1.0, "Set the width of the soft edge, which is centred on each limit", low=0, unit="metres")


@dataclass(frozen=True)
class SlopeRange(Checked):
    enabled: bool = setting(False, "Limit the layer to a range of slopes")
    min: float = setting(
        0.0, "Set the slope where the layer starts; 0 includes flat ground", low=0, high=90, unit="degrees"
    )
    max: float = setting(90.0, "Set the slope where the layer ends; 90 includes cliffs", low=0, high=90, unit="degrees")
    fade: float = setting(
        10.0, "Set the width of the soft edge, which is centred on each limit", low=0, high=90, unit="degrees"
    )


@dataclass(frozen=True)
class CurvatureRange(Checked):
    enabled: bool = setting(False, "Limit the layer to hollows or ridges")
    min: float = setting(
        0.1, "Set the lowest curvature: -1 is a sharp hollow, 0 even ground, and 1 a sharp ridge", low=-1, high=1
    )
    max: float = setting(
        1.0, "Set the highest curvature: -1 is a sharp hollow, 0 even ground, and 1 a sharp ridge", low=-1, high=1
    )
    fade: float = setting(0.1, "Set the width of the soft edge, which is centred on each limit", low=0, high=2)
    radius: float = setting(4.0, "Set the size of the hollows and ridges to look for", low=0.001, unit="metres")


@dataclass(frozen=True)
class FacingRange(Checked):
    enabled: bool = setting(False, "Limit the layer to slopes that face one way")
    direction: float = setting(
        0.0, "Set the way that the slopes face: 0 is +Y, and 90 is +X", low=-360, high=360, unit="degrees"
    )
    spread: float = setting(90.0, "Set the width of the range of directions", low=0, high=360, unit="degrees")
    fade: float = setting(
        30.0, "Set the width of the soft edge, which is centred on each limit", low=0, high=180, unit="degrees"
    )


@dataclass(frozen=True)
class Near(Checked):
    enabled: bool = setting(False, "Limit the layer to the ground near a curve, a mesh or a collection of them")
    object: str = setting("", "Choose the curve or mesh to follow, seen from above", points_at="Object")
    collection: str = setting("", "Choose a collection of curves and meshes to follow", points_at="Collection")
    # Each is world X, world Y and a radius. In a .blend they become a curve.
    points: tuple[tuple[float, float, float], ...] = setting((), "The line to follow", unit="points", stored=False)
    distance: float = setting(
        3.0,
        "Set how far from the line the layer reaches half strength. A curve's radius multiplies it",
        low=0,
        high=UNBOUNDED,
        unit="metres",
    )
    fade: float = setting(
        1.0,
        "Set the width of the soft edge. It is never less than two pixels of the splat map",
        low=0,
        high=UNBOUNDED,
        unit="metres",
    )
    fill: bool = setting(False, "Cover the inside of closed curves too. A mesh's faces are always covered")
    road_width: bool = setting(False, "Take each road's own width in place of Distance", label="Road's Width")
    along: bool = setting(False, "Lay the layer's textures along the curve", label="Along the Curve")
    repeats: float = setting(
        1.0,
        "Set how often textures that follow the curve repeat across the road",
        low=0.01,
        high=64,
        label="Repeats Across",
    )
    # In a .blend these are the curve's.
    road: Road = setting(Road(), "How the line shapes the ground", stored=False)


@dataclass(frozen=True)
class Noise(Checked):
    enabled: bool = setting(False, "Break the rule's edges up with noise; alone, it makes patches")
    amount: float = setting(0.5, "Set how far the noise pushes the edges", low=0, high=1, unit="factor")
    size: float = setting(20.0, "Set the size of the largest patches of noise", low=0.001, unit="metres")
    seed: int = setting(0, "Choose another number for another pattern of noise", low=0, high=1_000_000)


@dataclass(frozen=True)
class Rule(Checked):
    """A rule's coverage is the product of its enabled parts. A rule with none puts its layer nowhere."""

    enabled: bool = setting(True, "Let this rule place the layer")
    over_paint: bool = setting(False, "Lay this rule over the paint, and over every rule that is not")
    strength: float = setting(
        1.0, "Set how much of the layer shows where the rule holds fully", low=0, high=1, unit="factor"
    )
    height: HeightRange = setting(HeightRange(), "Range of world heights")
    slope: SlopeRange = setting(SlopeRange(), "Range of slopes")
    curvature: CurvatureRange = setting(CurvatureRange(), "Range of curvature")
    facing: FacingRange = setting(FacingRange(), "Range of compass bearings")
    near: Near = setting(Near(), "Distance from a curve, a mesh or a collection")
    noise: Noise = setting(Noise(), "Noise on the edges")
    mask_image: ImageSource | None = setting(
        None, "Choose a greyscale image that is stretched over the terrain and masks the rule"
    )
    mask_attribute: str = setting("", "Choose a vertex group or a colour attribute that masks the rule")
    mask_channel: str = setting(
        "grey", "Choose the channel of the image or the colour attribute to read", choices=MASK_CHANNELS
    )
    invert_mask: bool = setting(False, "Apply the rule where the masks are black")

    @property
    def has_edges(self) -> bool:
        """Whether it has a mask or any part but noise."""
        parts = self.height, self.slope, self.curvature, self.facing, self.near
        return self.mask_image is not None or bool(self.mask_attribute) or any(part.enabled for part in parts)

    @property
    def active(self) -> bool:
        return self.enabled and (self.has_edges or self.noise.enabled)
