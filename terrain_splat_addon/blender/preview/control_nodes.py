"""The control maps: a cell's layers, unfiltered, and its weights, filtered by hand from its four corners."""

from ...preview_data.control_pixels import PATCH, PATCH_TOP, WINDOW_ROW, WINDOW_STEP
from .expressions import Graph, Term
from .layer_nodes import LIVE_PIXEL, Variant


def read_control(graph: Graph, variant: Variant, t: Term, footprint: Term, distance: Term) -> list[tuple[Term, Term]]:
    """Each slot's layer and weight at the terrain coordinate `t`."""
    tile, tiles, pixel = map(graph.vector_setting, ("tile size", "tiles", "control pixel"))
    by_gradient, density, last_level = graph.vector_setting("control mips").split()
    texels = distance.apply("MAXIMUM", 1e-6).apply("LOGARITHM", 2).toward(footprint, by_gradient) + density
    # The patch has no mips.
    window, patched = graph.picture("live", graph.vector(LIVE_PIXEL[0] / 2, (WINDOW_ROW + 0.5) * LIVE_PIXEL[1]))
    level = texels.apply("FLOOR").clamped(0, last_level) * (1 - patched)
    full = (tile - 1).times_plus(tiles, 1)
    size = (((tile + 0.5) / graph.math("POWER", 2, level)).apply("FLOOR") - 1).times_plus(tiles, 1)
    texel = t * (size - 1)
    cell = texel.apply("FLOOR").apply("MINIMUM", size - 2)
    across, down, _ = (texel - cell).split()

    in_patch = window.times_plus(-WINDOW_STEP, cell) * (1, 1, 0)
    off_centre = (in_patch - (PATCH - 2) / 2).apply("ABSOLUTE").split()
    inside = off_centre[0].apply("MAXIMUM", off_centre[1]).apply("LESS_THAN", (PATCH - 1) / 2) * patched
    in_patch = in_patch.times_plus(LIVE_PIXEL, (LIVE_PIXEL[0] / 2, (PATCH_TOP + 0.5) * LIVE_PIXEL[1], 0))
    in_full = ((full - size).times_plus((0, 2, 0), cell) + 0.5) * pixel

    def indices() -> list[Term]:
        stored, live = graph.picture("control", in_full), graph.picture("live", in_patch)
        color, alpha = ((byte * 255).toward(value, inside) for byte, value in zip(stored, live, strict=True))
        return [*(color + 0.5).apply("FLOOR").split(), (alpha + 0.5).apply("FLOOR")]

    def corner(right: int, below: int) -> Term:
        stored = graph.picture("control", pixel.times_plus((right, below, 0), stored_weights))[0]
        offset = (0.5 + right * LIVE_PIXEL[0], below * LIVE_PIXEL[1], 0)
        return stored.toward(graph.picture("live", in_patch + offset)[0] * (1 / 255), inside)

    stored_weights = in_full + (0.5, 0, 0)  # noqa: RUF005
    filtered = corner(0, 0).toward(corner(1, 0), across).toward(corner(0, 1).toward(corner(1, 1), across), down)
    last = 1 - filtered.dot([float(slot < variant.slots - 1) for slot in range(3)])
    if variant.height_blend and variant.slots < 4:
        last = (last - 2 / 255) * (255 / 253)
    weights = [*filtered.split()[: variant.slots - 1], last.apply("MAXIMUM", 0)]
    return list(zip(indices(), weights, strict=False))
