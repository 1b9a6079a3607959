import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.terrain.brushes.effects import Paint
from terrain_splat_addon.terrain.brushes.level_canvases import LevelCanvases
from terrain_splat_addon.terrain.brushes.settings import Brush
from terrain_splat_addon.terrain.brushes.stroke import Stroke
from tests.paint.ground import LAYERS, painted_centre, plane, saved_picture, texel_places, weight_at

STEP = 2 / 65535


@pytest.mark.every_blender
@pytest.mark.parametrize("falloff", ["smooth", "sphere", "linear", "sharp"])
def test_a_soft_dab_is_round_and_falls_steadily(field, falloff):
    field.paint("rock", [(0, 0)], radius=10, strength=0.5, falloff=falloff)
    distance, rock = np.hypot(*texel_places(field)).ravel(), plane(field, "rock").ravel()
    outward = rock[np.argsort(distance)]
    assert outward[0] == pytest.approx(0.5, abs=STEP)
    assert np.diff(outward).max() <= STEP
    assert rock[distance < 9.5].all() and not rock[distance > 10.001].any()


def test_500_faint_dabs_add_up(field):
    for _ in range(250):
        field.paint("rock", [(0, 0)], radius=2, strength=0.01)
    field.paint("rock", [(0, 0)] * 250, radius=2, strength=0.01)
    assert weight_at(field, "rock", 0, 0) == pytest.approx(0.993, abs=0.001)
    assert np.abs(field.weights().sum(axis=-1) - 1).max() < 1e-6


def test_a_covered_layer_stays_exactly_zero(field):
    field.fill("sand")
    field.paint("rock", [(-20, -5), (20, 9)], radius=9, strength=0.13)
    field.smooth()
    assert not plane(field, "grass").any() and plane(field, "rock").max() > 0.3


@pytest.mark.parametrize("point", [(32, 0), (-33, 0), (0, 34), (32, -32)])
def test_a_dab_over_the_edge_does_not_wrap(field, point):
    field.paint("rock", [point], radius=6)
    x, y = texel_places(field)
    assert np.array_equal(plane(field, "rock") > 0, np.hypot(x - point[0], y - point[1]) < 5.999)


@pytest.mark.every_blender
@pytest.mark.parametrize("tilt", [0, 0.4])
def test_a_dab_is_round_in_the_world_on_a_turned_and_stretched_object(field, tilt):
    obj = field.object
    obj.location, obj.rotation_euler, obj.scale = (100, -40, 7), (tilt, 0, 0.6), (2, 0.7, 3)
    field.paint("rock", [(108, -35)], radius=7)
    centre, spread = painted_centre(field, "rock")
    assert centre[:2] == pytest.approx((108, -35), abs=0.02)
    assert spread[0] == pytest.approx(spread[1], rel=0.01)


def test_the_first_row_is_the_north_edge_and_columns_run_east(field):
    field.paint("rock", [(16, 24)], radius=2)
    assert np.unravel_index(plane(field, "rock").argmax(), (129, 129)) == (16, 96)


def test_a_stroke_keeps_its_spacing_however_the_mouse_moves(field):
    from terrain_splat_addon.blender.paint.painting import layer_canvas, surface_for

    def stroked(places):
        canvas = layer_canvas(field.object, surface_for(field.object, needs_ground=False), Paint(1, 1.0))
        stroke = Stroke(LevelCanvases.of_one(canvas), Brush(radius=2, spacing=1.25, strength=0.5))
        dabs = [window for x in places for window in stroke.move_to(np.array([x, 0.0, 0.0]))]
        return len(dabs), canvas.paint.to_dense([1])

    dabs, at_once = stroked([-20, 22])
    for places in np.linspace(-20, 22, 61), [-20, -19, -12, -11.5, -9, 7, 8, 11, 22]:
        count, paint = stroked(places)
        assert count == dabs == 9 and np.abs(paint - at_once).max() <= STEP


def test_spacing_sets_the_distance_between_dabs(field):
    field.paint("rock", [(-16, 0), (16, 0)], radius=2, spacing=2)
    assert np.flatnonzero(plane(field, "rock")[64] == 1).tolist() == [32, 48, 64, 80, 96]


def test_a_brush_smaller_than_a_texel_and_a_far_flung_stroke_leave_an_unbroken_line(field):
    field.paint("rock", [(-1e9, 0.25), (1e9, 0.25)], radius=0.01)
    assert plane(field, "rock").max(axis=0).min() > 0.4


def test_without_accumulation_a_stroke_stops_at_its_strength(field):
    field.paint("rock", [(-9, 0), (9, 0), (-9, 0)], strength=0.3, accumulate=False)
    assert plane(field, "rock").max() == pytest.approx(0.3, abs=0.001)


def test_target_weight_is_reached_from_below_and_from_above(field):
    field.paint("rock", [(-16, 0)])
    field.paint("rock", [(-16, 0), (16, 0)], target=0.25, falloff="constant")
    assert [weight_at(field, "rock", x, 0) for x in (-16, 16)] == pytest.approx([0.25, 0.25], abs=STEP)


def test_pressure_scales_strength_or_radius(field):
    field.paint("rock", [(-16, 0)], pressure=0.25)
    field.paint("sand", [(16, 0)], radius=8, pressure=0.5, pressure_strength=False, pressure_radius=True)
    assert weight_at(field, "rock", -16, 0) == pytest.approx(0.25, abs=STEP)
    assert weight_at(field, "sand", 16, 0) == 1 and weight_at(field, "sand", 20, 0) == 0


def test_erasing_shows_the_live_rules_again(ramp):
    ramp.set_rule("rock", slope={"min": 20})
    ramp.fill("sand")
    ramp.erase([(16, 0)], falloff="constant")
    assert weight_at(ramp, "rock", 16, 0) == 1 and weight_at(ramp, "sand", 16, 12) == 1
    ramp.set_rule("rock", enabled=False)
    assert weight_at(ramp, "grass", 16, 0) == 1
    ramp.erase()
    assert (plane(ramp, "grass") == 1).all()


def test_smooth_softens_and_sharpen_hardens(field):
    field.paint("rock", [(0, 0)], radius=10, falloff="constant")
    hard = plane(field, "rock")
    field.smooth([(10, 0)])
    soft = plane(field, "rock")
    assert np.abs(np.diff(soft[64, 70:])).max() < 0.4 and np.array_equal(soft[:, :60], hard[:, :60])
    field.sharpen()
    assert np.abs(plane(field, "rock") - 0.5).sum() > np.abs(soft - 0.5).sum() + 5


def test_replace_moves_only_one_layers_weight(field):
    field.fill("rock", strength=0.4)
    before = field.weights()
    field.replace("rock", "sand", [(0, 0)], falloff="constant")
    assert field.weights()[64, 64] == pytest.approx([0.6, 0, 0.4], abs=STEP)
    assert np.abs(plane(field, "grass") - before[..., 0]).max() <= STEP
    assert field.pick((0, 0)) == "grass"
    field.replace("grass", "sand")
    assert field.pick((20, 20)) == "sand"


def test_limits_keep_a_brush_to_heights_and_slopes(ramp):
    ramp.fill("rock", slope={"min": 30, "fade": 2})
    ramp.paint("sand", [(-30, 0), (30, 0)], falloff="constant", height={"min": 10, "max": 20, "fade": 0})
    assert [ramp.pick((x, 0)) for x in (-10, 5, 15, 25)] == ["grass", "rock", "sand", "rock"]


def test_following_the_surface_measures_the_radius_along_a_slope(ramp):
    ramp.paint("rock", [(16, 0)], radius=8, falloff="constant", follow_surface=True)
    assert [weight_at(ramp, "rock", *point) for point in ((21, 0), (22.5, 0), (16, 7.5))] == [1, 0, 1]


def test_a_stamp_is_upright_and_turns_anticlockwise(field, tmp_path):
    pixels = np.zeros((32, 32))
    pixels[:16, 16:] = 255
    stamp = saved_picture(tmp_path / "north east.png", pixels)
    field.paint("rock", [(0, 0)], stamp=stamp)
    field.paint("sand", [(0, 0)], stamp=stamp, rotation=90)
    assert [field.pick(point) for point in ((4, 4), (-4, 4), (-4, -4), (4, -4))] == ["rock", "sand", "grass", "grass"]


def test_scatter_strays_within_its_range_and_repeats_with_its_seed(field):
    def scattered(seed):
        field.erase()
        field.paint("rock", [(-20, 0), (20, 0)], radius=2, scatter=3, seed=seed)
        return plane(field, "rock")

    first = scattered(1)
    assert 4 < np.abs(texel_places(field)[1][first > 0]).max() <= 8
    assert np.array_equal(first, scattered(1)) and not np.array_equal(first, scattered(2))


@pytest.mark.parametrize(
    ("stroke", "message"),
    [
        (lambda field: field.paint("rok", [(0, 0)]), "did you mean 'rock'"),
        (lambda field: field.paint("rock", []), "points"),
        (lambda field: field.paint("rock", None), "points"),
        (lambda field: field.paint("rock", [(0, 0), (np.nan, 0)]), "finite"),
        (lambda field: field.paint("rock", [(0, 0)], radius=-1), "radius must be at least"),
        (lambda field: field.paint("rock", [(0, 0)], strenght=1), "did you mean 'strength'"),
        (lambda field: field.paint("rock", [(0, 0)], pressure=[1, 1]), "pressure"),
        (lambda field: field.paint("rock", [(0, 0)], stamp="missing.png"), "missing.png"),
        (lambda field: field.replace("rock", "rock"), "itself"),
        (lambda field: (field.set_layer("rock", locked=True), field.fill("rock")), "'rock' is locked"),
    ],
)
def test_a_bad_stroke_is_refused_and_changes_nothing(field, stroke, message):
    with pytest.raises(TerrainError, match=message):
        stroke(field)
    assert (plane(field, "grass") == 1).all()


_places = st.tuples(st.floats(-40, 40), st.floats(-40, 40))
_brushes = st.fixed_dictionaries(
    {
        "points": st.lists(_places, min_size=1, max_size=3),
        "radius": st.floats(3, 30),
        "strength": st.floats(0, 1),
        "target": st.sampled_from([1, 0.4, 0]),
        "spacing": st.just(0.5),
        "accumulate": st.booleans(),
    }
)
_actions = st.sampled_from(
    [("paint", "rock"), ("paint", "grass"), ("erase",), ("smooth",), ("sharpen",), ("replace", "grass", "rock")]
)


def test_any_strokes_keep_the_sum_and_leave_a_locked_layer(ramp):
    ramp.set_rule("rock", slope={"min": 30}, noise={})

    @given(st.lists(st.tuples(_actions, _brushes), min_size=1, max_size=4), st.booleans())
    def check(strokes, locked):
        ramp.set_layer("sand", locked=False)
        ramp.erase()
        ramp.paint("sand", [(0, 0)], radius=25, strength=0.8)
        ramp.set_layer("sand", locked=locked)
        before = plane(ramp, "sand")
        for (name, *layers), brush in strokes:
            getattr(ramp, name)(*layers, **brush)
        weights = ramp.weights()
        assert weights.min() >= 0 and np.abs(weights.sum(axis=-1) - 1).max() < 1e-6
        if locked:
            assert np.abs(weights[..., LAYERS.index("sand")] - before).max() < 0.001

    check()
