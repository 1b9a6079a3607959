"""The control maps: a cell's layers, unfiltered, and its weights, filtered by hand from its four corners."""

from ...views.preview.control_pixels import PATCH_STEP
from ...views.preview.layer_atlas import FINE_TURN, PATCH_PLACE
from .expressions import Graph, Term
from .layer_nodes import TABLE_PIXEL, BlendOptions, table_row


def read_control(
    graph: Graph, options: BlendOptions, patch_side: int, t: Term, footprint: Term, distance: Term
) -> list[tuple[Term, Term]]:
    """Return each slot's index and weight at the terrain coordinate `t`."""
    tile, tiles, pixel = map(graph.vector_setting, ("tile size", "tiles", "control pixel"))
    by_gradient, density, last_level = graph.vector_setting("control mips").split()
    texels = distance.apply("MAXIMUM", 1e-6).apply("LOGARITHM", 2).toward(footprint, by_gradient) + density
    # The patch has no mips.
    window, patched = graph.picture("table", graph.vector(TABLE_PIXEL[0] / 2, (PATCH_PLACE + 0.5) * TABLE_PIXEL[1]))
    level = texels.apply("FLOOR").clamped(0, last_level) * (1 - patched)
    full = (tile - 1).times_plus(tiles, 1)
    size = (((tile + 0.5) / graph.math("POWER", 2, level)).apply("FLOOR") - 1).times_plus(tiles, 1)
    texel = t * (size - 1)
    cell = texel.apply("FLOOR").apply("MINIMUM", size - 2)
    across, down = (texel - cell).split(2)

    patch_pixel = 1 / (2 * patch_side), 1 / patch_side, 0.0
    in_patch = window.times_plus(-PATCH_STEP, cell) * (1, 1, 0)
    off_centre = (in_patch - (patch_side - 2) / 2).apply("ABSOLUTE")
    inside = off_centre[0].apply("MAXIMUM", off_centre[1]).apply("LESS_THAN", (patch_side - 1) / 2) * patched

    def read(right: int, below: int, half: float) -> list[Term]:
        """Read the colour and alpha beside the cell's first corner. Indices are the left half of a picture."""
        stored = graph.picture("control", (in_full + (right, below, 0)).times_plus(pixel, (half, 0, 0)))  # noqa: RUF005
        offset = (right + 0.5) * patch_pixel[0] + half, (below + 0.5) * patch_pixel[1], 0
        patch = graph.picture("patch", in_patch.times_plus(patch_pixel, offset))
        # Only the indices have a fourth channel.
        return [stored[part].toward(patch[part], inside) for part in range(1 if half else 2)]

    def corner(right: int, below: int) -> Term:
        return read(right, below, 0.5)[0]

    in_full = (full - size).times_plus((0, 2, 0), cell) + 0.5
    first_three, fourth = (byte.times_plus(255, 0.5).apply("FLOOR") for byte in read(0, 0, 0))
    filtered = corner(0, 0).toward(corner(1, 0), across).toward(corner(0, 1).toward(corner(1, 1), across), down)
    last = 1 - filtered.dot([float(slot < options.slots - 1) for slot in range(3)])
    if options.heights and options.slots < 4:
        last = (last - 2 / 255) * (255 / 253)
    weights = [*filtered.split()[: options.slots - 1], last.apply("MAXIMUM", 0)]
    return list(zip([*first_three.split(), fourth], weights, strict=False))


def layers_of_slots(graph: Graph, slots: list[tuple[Term, Term]]) -> list[Term]:
    return [table_row(graph, index, FINE_TURN)[1] for index, _ in slots]


def favour_stronger_layers(
    graph: Graph, slots: list[tuple[Term, Term]], layers: list[Term], transition: Term
) -> list[tuple[Term, Term]]:
    """Each weight grows with the total of its layer, whichever slots and variants that is split over."""
    favoured = []
    for slot, (index, weight) in enumerate(slots):
        total = weight
        for other, (_, other_weight) in enumerate(slots):
            if other != slot:
                total = layers[slot].apply("COMPARE", layers[other], 0.5).times_plus(other_weight, total)
        favoured.append((index, weight * graph.math("POWER", 2, total * transition)))
    return favoured
