"""The preview's control maps of a terrain on its own, without Blender."""

from terrain_splat_addon import solver
from terrain_splat_addon.export.control.solution import without_breaks_on_lines
from terrain_splat_addon.export.level.gather import Grid, Member
from terrain_splat_addon.terrain.level.place import HERE
from terrain_splat_addon.views.preview.exact_solve import Neighbour, Neighbourhood


def settle(maps, weights, heights=None):
    """A texel is a metre."""
    size = weights.shape[0] - 1.0, weights.shape[1] - 1.0
    grid = Grid(frozenset([HERE]), size, [maps.shape, *maps.mip_shapes], 1.0)
    member = Member(
        grid, HERE, maps.plan.slots, maps.varied.plan.table.settings if maps.varied else (), maps.view.ids[0]
    )
    maps.follow_level(Neighbourhood(member, {HERE: Neighbour(weights, {n: n for n in maps.view.ids}, heights)}))
    maps.settle()


def solved_whole(weights, slots, tiling):
    """Solve in one piece, with none of the preview's windows or neighbours."""
    return without_breaks_on_lines(solver.solve(weights, slots), tiling.tile_shape(weights.shape), (0, 0))
