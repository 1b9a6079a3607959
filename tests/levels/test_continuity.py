"""A level must look and paint as the same ground would as one terrain."""

import numpy as np
import pytest

from tests.levels.grids import SQUARE, landscape, level, piece, stitched, stored, whole
from tests.paint.ground import saved_picture, sculpt

PATH = [(5, 10), (50, -20), (31, -33), (20, -60)]
L_SHAPE = [(0, 0), (1, 0), (1, 1)]
RULES = {
    "slope": {"slope": {"min": 30, "fade": 10}},
    "curvature": {"curvature": {"min": 0.05, "fade": 0.2, "radius": 6}},
    "facing": {"facing": {"direction": 60}},
    "noise": {"noise": {"size": 20}},
    "ragged height": {"height": {"min": 1, "fade": 2}, "noise": {"size": 12, "amount": 0.6}},
    "near": {"near": {"points": PATH, "distance": 4}, "noise": {"size": 9}},
}
STROKES = {
    "paint": lambda terrain: terrain.paint("sand", PATH, radius=9, strength=0.3),
    "on the surface": lambda terrain: terrain.paint("sand", PATH, radius=9, follow_surface=True, accumulate=False),
    "stamp": lambda terrain: terrain.paint("sand", PATH, shape="speckles", scatter=1, random_rotation=90, spacing=0.5),
    "far from home": lambda terrain: terrain.paint("sand", [(70, -70), (80, -20)], radius=5),
    "smooth": lambda terrain: terrain.smooth(PATH, radius=24, spacing=0.3),
    "replace": lambda terrain: terrain.replace("rock", "sand", PATH, radius=9),
    "erase": lambda terrain: terrain.erase(PATH, radius=9, strength=0.2),
}


@pytest.mark.parametrize("rule", RULES)
def test_rules_run_on_over_borders(api, rule):
    pieces, one = level(), whole()
    for terrain in pieces[3], one:
        terrain.set_rule("rock", **RULES[rule])
    expected = one.weights()
    assert 0.05 < expected[..., 1].mean() < 0.95
    # One mesh weights the faces around a vertex by their angles, which moves a slope by up to half a degree.
    assert np.abs(stitched(pieces) - expected).max() < (0.07 if rule in ("slope", "facing") else 0.002)


def test_noise_reaches_from_hills_onto_a_plain_next_door(api):
    def heights(x, y):
        return np.clip(x - 33, 0, None) / 4

    pieces, one = level(heights=heights), whole(heights)
    for terrain in pieces[0], one:
        terrain.set_rule("rock", height={"min": 1, "fade": 2}, noise={"size": 16, "amount": 1})
    weights = stitched(pieces)[..., 1]
    assert weights[:, 60:64].max() > 0.9 and not weights[:, :30].any()
    assert np.abs(weights - one.weights()[..., 1])[:, 56:72].max() < 0.05


@pytest.mark.parametrize("stroke", STROKES)
def test_a_stroke_crosses_borders(api, stroke):
    pieces, one = level(), whole()
    for terrain in pieces[0], one:
        terrain.paint("rock", [(30, 20), (33, -80)], radius=3, falloff="hard")
        before = one.weights()
        STROKES[stroke](terrain)
    assert np.abs(one.weights() - before).max() > 0.3
    assert np.abs(stitched(pieces) - one.weights()).max() < 0.002


def test_holes_and_colour_cross_borders(api):
    pieces, one = level(), whole()
    one.set_tint_size(128)
    for terrain in pieces:
        terrain.set_tint_size(64)
    for terrain in pieces[0], one:
        terrain.cut_holes(PATH, radius=3.3)
        terrain.paint_tint((1, 0.2, 0), PATH, radius=7)
    assert np.array_equal(stitched(pieces, lambda terrain: terrain.holes()), one.holes())
    tints = [terrain.tint() for terrain in pieces]
    joined = np.vstack([np.hstack(tints[:2]), np.hstack(tints[2:])])
    assert all(tint[..., 2].min() < 0.5 for tint in tints) and np.abs(joined - one.tint()).max() < 0.002
    assert pieces[0].pick((70, -70)) == "grass"


def test_a_stroke_leaves_the_terrains_that_it_does_not_reach(api):
    pieces = level()
    before = [stored(terrain) for terrain in pieces]
    pieces[0].paint("rock", [(50, 10), (50, -60)], radius=4)
    pieces[0].smooth([(40, 0)], radius=7.9)
    assert [stored(terrain) == was for terrain, was in zip(pieces, before, strict=True)] == [True, False, True, False]
    assert pieces[0].pick((50, -50)) == "rock"


@pytest.mark.parametrize("steps", [SQUARE, L_SHAPE])
def test_borders_stay_equal_through_any_edits(api, tmp_path, steps):
    random = np.random.default_rng(len(steps))
    picture = saved_picture(tmp_path / "mask.png", random.integers(0, 256, (40, 40)))
    splat = saved_picture(tmp_path / "splat.png", random.integers(1, 256, (50, 50, 3)))
    edits = [
        lambda terrain: terrain.fill("rock", strength=0.6),
        lambda terrain: terrain.import_splatmaps(splat),
        lambda terrain: terrain.paint_mask("sand", picture),
        lambda terrain: terrain.import_holes(picture),
        lambda terrain: terrain.smooth(),
        lambda terrain: terrain.erase(strength=0.7),
        lambda terrain: terrain.set_rule("sand", mask_image=picture, curvature={"min": 0}),
        lambda terrain: terrain.bake_rules(),
        lambda terrain: terrain.set_control_size(49),
        lambda terrain: terrain.paint("grass", random.uniform(-64, 64, (3, 2)), radius=12),
    ]
    pieces = [piece(*step) for step in steps]
    for terrain, edit in zip(pieces, edits, strict=False):
        edit(terrain)
        terrain.set_control_size(65)
    api.join(pieces)
    for number in random.permutation(2 * len(edits)):
        edits[number // 2](pieces[random.integers(len(pieces))])
        assert np.nanmax(np.abs(stitched(pieces, steps=steps).sum(axis=-1) - 1)) < 1e-5
        stitched(pieces, lambda terrain: terrain.holes(), steps)
        assert all(terrain.level for terrain in pieces)


def test_the_last_edit_has_the_border(api):
    west, east = level(SQUARE[:2])
    for terrain, layer in (west, "rock"), (east, "sand"):
        terrain.fill(layer)
        assert (terrain.weights()[..., terrain.layers.index(layer)] == 1).all()
    assert (west.weights()[:, :-1, 1] == 1).all()


def test_joining_keeps_paint_that_reaches_the_border(api):
    west, east = piece(0, 0), piece(0, 1)
    east.fill("sand")
    api.join([west, east])
    assert (east.weights()[..., 2] == 1).all() and (west.weights()[:, :-1, 0] == 1).all()


def test_rules_follow_a_neighbours_sculpting(api):
    west, east = level(SQUARE[:2], lambda x, y: 0 * x)
    west.set_rule("rock", curvature={"min": -1, "max": -0.05, "fade": 0.01, "radius": 8})
    assert not west.weights()[..., 1].any()
    sculpt(east.object, lambda x, y: x + 32 - east.object.location.z)
    assert (west.weights()[:, -3, 1] == 1).all()


def test_height_blend_spans_the_level(api):
    west, east = level(SQUARE[:2], lambda x, y: x / 2)
    west.height_blend(["grass", "rock"], noise=0, softness=0.05)
    assert west.weights()[..., 0].mean() > 0.9 and east.weights()[..., 1].mean() > 0.9


@pytest.mark.parametrize("steps", [SQUARE, L_SHAPE])
def test_snapshots_agree_along_borders(api, steps):
    from terrain_splat_addon.blender import state

    normals = {}
    for terrain, (row, column) in zip(level(steps), steps, strict=True):
        snapshot = state.snapshot_of(terrain.object)
        place = snapshot.level
        assert (place.row, place.column, place.first_texel) == (row, column, (64 * row, 64 * column))
        assert np.allclose(place.offset, terrain.object.location)
        assert place.neighbours == {(r - row, c - column) for r, c in steps} - {(0, 0)}
        assert len(snapshot.edges.sides) == sum(abs(r) + abs(c) == 1 for r, c in place.neighbours)
        for position, normal in zip(snapshot.mesh.positions + place.offset, snapshot.mesh.normals, strict=True):
            normals.setdefault(tuple(position[:2].round(3)), []).append(normal)
    shared = [found for found in normals.values() if len(found) > 1]
    assert len(shared) >= 65 and max(np.ptp(found, axis=0).max() for found in shared) < 1e-6


def test_heights_run_on_into_the_neighbours(api):
    from terrain_splat_addon.blender.levels import ground, layout

    corner = level(L_SHAPE)[1].object
    heights = ground.heights_in(layout.layout_of(corner), corner, 5, (33, 33)) + corner.location.z
    x, y = np.meshgrid(np.arange(-42, 43, 2), np.arange(-22, -107, -2))
    covered = ((x >= -32) & (y >= -96)) & ((x <= 32) | (y <= -32))
    assert np.abs(heights - landscape(x, y))[covered].max() < 1e-4


def test_open_ground_is_not_taken_for_a_cave(api):
    """A stroke there would be left out wherever its ray slips between two terrains' meshes."""
    from terrain_splat_addon.blender.ground.surfaces import own_surface_of

    assert not any(own_surface_of(piece(0, 0, vertices=count).object).overlaps for count in (2, 17, 33, 65))
