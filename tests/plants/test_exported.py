"""From a snapshot's plants to the files, without Blender."""

import csv
import json
import re

import numpy as np
import pytest
import texture2ddecoder
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.export.plants import files
from terrain_splat_addon.export.plants.lods import lods_of
from terrain_splat_addon.terrain.plants.gltf import Gltf, read_model
from terrain_splat_addon.terrain.plants.kinds import Kind, Model
from terrain_splat_addon.terrain.plants.parts import joined, shape_of
from tests.plants.models import ball, bush, card, export_with, kind, model
from tests.plants.shipped import (
    Glb,
    drawn_from,
    heights_on,
    listing,
    nearest,
    rotations,
    shipped_ground,
    unpacked,
    validator_errors,
)
from tests.support.exports import folder_bytes, read_ktx2, write_recipe

Y, X = np.mgrid[32:-32:65j, -32:32:65j]


@pytest.fixture
def flat(tmp_path):
    return write_recipe(tmp_path / "flat", ["#808080"], heights=np.zeros((3, 3)))


def random_axes(rng, count, sizes=1):
    turns = rng.normal(size=(count, 4))
    return rotations(turns / np.linalg.norm(turns, axis=1, keepdims=True)) * rng.uniform(0.5, 2, (count, 1, sizes))


@settings(max_examples=8)
@given(st.integers(0, 999), st.integers(1, 300), st.sampled_from([1, 3]), st.booleans(), st.booleans())
def test_place_turn_and_size_survive_in_16_bytes(tmp_path_factory, seed, count, sizes, colored, blended):
    folder = tmp_path_factory.mktemp("packed")
    rng = np.random.default_rng(seed)
    shipping = {"ground_color": float(colored), "foot_blend": 0.2 * blended}
    given_kind = kind(bush(), rng.uniform(-31, 31, (count, 2)), axes=random_axes(rng, count, sizes), **shipping)
    export_with(write_recipe(folder / "in", ["#808080"], heights=np.zeros((3, 3))), folder / "out", [given_kind])
    [entry] = listing(folder / "out")["kinds"]
    assert entry["stride"] <= 16
    wanted = given_kind.matrices
    for found, error in (
        (unpacked(folder / "out", entry)["matrices"], 0.012),
        (Glb(folder / "out/plants.glb").instances()["bush"], 1e-5),
    ):
        assert len(found) == count
        assert found[nearest(found, wanted)] == pytest.approx(wanted, abs=error)


def test_plants_stand_on_the_budgets_mesh_and_in_no_hole(tmp_path):
    hole = (255 * (np.hypot(X - 10, Y) < 8)).astype(np.uint8)
    recipe = write_recipe(tmp_path / "in", ["#808080"], heights=3 * np.sin(X / 3) * np.cos(Y / 4), holes=hole)
    places = np.random.default_rng(0).uniform(-31, 31, (400, 2))
    sunk = kind(ball(), [[-9, 3]], lifts=np.array([-0.3], np.float32), foot_blend=0.2)
    report = export_with(recipe, tmp_path / "out", [kind(bush(), places), sunk], triangles=700)
    ground = shipped_ground(tmp_path / "out")
    on_ground = np.isfinite(heights_on(*ground, places)).sum()
    assert 360 < on_ground < 395
    assert f"{400 - on_ground} of 'bush' stand in holes" in " ".join(report["notes"])
    bushes, rocks = listing(tmp_path / "out")["kinds"]
    for found in unpacked(tmp_path / "out", bushes)["matrices"], Glb(tmp_path / "out/plants.glb").instances()["bush"]:
        assert len(found) == on_ground
        assert found[:, 2, 3] == pytest.approx(heights_on(*ground, found[:, :, 3]), abs=0.005)
    rock = unpacked(tmp_path / "out", rocks)["matrices"][:, :, 3]
    assert (rock[0, 2] - heights_on(*ground, rock)[0], rocks["ground_height"]) == pytest.approx((-0.3, 0.3), abs=0.005)


def test_plants_take_the_grounds_colour_slope_and_shade(tmp_path):
    light = {"sun": {"enabled": True, "elevation": 90}}
    weights = np.stack([X < 0, X >= 0], -1) * 1.0
    recipe = write_recipe(tmp_path / "in", ["#ff0000", "#0000ff"], weights=weights, heights=X / 4 + Y / 2, light=light)
    grass = kind(bush(height=0.3), [[-20, 0], [20, 0]], ground_color=1, foot_blend=0.1)
    export_with(recipe, tmp_path / "out", [grass, kind(ball(radius=4), [[20, 0]])])
    under, tree = (unpacked(tmp_path / "out", entry) for entry in listing(tmp_path / "out")["kinds"])
    order = nearest(under["matrices"], grass.matrices)
    assert under["color"][order] == pytest.approx(np.array([[1, 0, 0], [0, 0, 1]]), abs=0.05)
    assert under["slope"] == pytest.approx(np.array([[0.25, 0.5]] * 2), abs=0.02)
    assert under["light"][order, 1] == pytest.approx([1, 0], abs=0.1)
    assert tree["light"][0, 1] == 1


def test_a_house_and_a_rock_in_the_open_do_not_shade_themselves(tmp_path):
    light = {"sun": {"enabled": True, "elevation": 20}}
    recipe = write_recipe(tmp_path / "in", ["#808080"], heights=0 * X, weights=np.ones((65, 65, 1)), light=light)
    dome = kind(ball("dome", radius=4), [[-15, 15, -4]], axes=np.diag([1.5, 1, 1]), is_prop=True)
    export_with(recipe, tmp_path / "out", [dome, kind(ball(radius=1), [[15, -5]]), kind(bush(height=0.2), [[-15, 15]])])
    lights = {
        entry["name"]: unpacked(tmp_path / "out", entry)["light"][0] for entry in listing(tmp_path / "out")["kinds"]
    }
    assert lights["bush"].max() < 0.4
    assert np.min([lights["dome"], lights["rock"]]) > 0.85


def test_only_what_is_tall_and_no_sheet_casts_by_itself(flat, tmp_path):
    river = model("river", [[0, 1, 3], [30, 4, 3], [30, 4, -3], [0, 1, -3]], [0, 1, 2, 0, 2, 3])
    pebble = model("pebble", [[0, 9, 0], [0.2, 9, 0], [0, 9.2, 0]], [0, 1, 2])
    export_with(
        flat, tmp_path / "out", [kind(each, [[0, 0]], is_prop=True) for each in (river, pebble, ball(radius=1))]
    )
    assert {each["name"] for each in listing(tmp_path / "out")["kinds"] if each["shadow"]} == {"rock"}


def test_a_tree_of_one_material_is_dark_inside_at_every_lod_and_collides_without_its_leaves(flat, tmp_path):
    trunk, crown = (shape_of(each).parts[0] for each in (ball(rings=8, radius=0.05), bush(leaves=1500)))
    tree = joined([trunk, crown])
    uvs = np.full((len(tree.positions), 2), 0.5)
    leafy = model("tree", tree.positions, tree.triangles, uvs=uvs, picture=np.full((4, 4, 4), 255, np.uint8))
    export_with(flat, tmp_path / "out", [kind(leafy, [[0, 0]], collider=True)])
    [entry], [stored] = (listing(tmp_path / "out")[key] for key in ("kinds", "models"))
    data = (tmp_path / "out" / stored["file"]).read_bytes()

    def read(numbers):
        [(start, count)] = ((stored["chunks"][n]["offset"], stored["chunks"][n]["vertices"]) for n in numbers)
        positions = np.frombuffer(data, "<f4", 3 * count, start).reshape(-1, 3)
        return positions, np.frombuffer(data, "u1", 4 * count, start + 32 * count)[::4] / 255

    positions, light = read(entry["lods"][0]["chunks"])
    depths = 0.5 - np.abs(positions - [0, 0.5, 0]).max(axis=1)
    assert light[depths > 0.35].mean() < 0.4 and light[depths < 0.05].mean() > 0.85
    means = [read(lod["chunks"])[1].mean() for lod in entry["lods"][1:]]
    assert len(means) > 1 and np.ptp(means) < 0.08 and min(means) > light.mean()
    assert read(entry["collider"])[0].max() == pytest.approx(0.1, abs=0.001)
    assert stored["materials"][0]["textures"][0]["wrap"] == "clamp"


def test_a_prop_is_lit_and_blended_where_it_is_and_not_at_its_origin(tmp_path):
    light = {"sun": {"enabled": True, "elevation": 80}}
    weights = np.stack([X < 10, X >= 10], -1) * 1.0
    recipe = write_recipe(tmp_path / "in", ["#ff0000", "#0000ff"], weights=weights, heights=10 - X / 4, light=light)
    lake = model("lake", [[15, 6, 5], [30, 6, 5], [30, 6, -5], [15, 6, -5]], [0, 1, 2, 0, 2, 3])
    export_with(recipe, tmp_path / "out", [kind(lake, [[0, 0, 0]], is_prop=True, foot_blend=0.2)])
    found = unpacked(tmp_path / "out", listing(tmp_path / "out")["kinds"][0])
    assert (found["light"][0, 0] > 0.8, found["light"][0, 1]) == (True, 1)
    assert [*found["color"][0], found["ground"][0]] == pytest.approx([0, 0, 1, 10], abs=0.05)


@pytest.mark.parametrize(("engine", "batch"), [("generic", np.inf), ("unity", 250)])
def test_no_place_draws_more_than_the_report_says_or_than_a_phone_can(tmp_path, engine, batch):
    rng = np.random.default_rng(1)
    recipe = write_recipe(tmp_path / "in", ["#808080"], heights=np.zeros((3, 3)), size=[160, 160])
    kinds = [kind(bush("grass", 60, 0.4), rng.normal(0, 25, (30_000, 2)).clip(-79, 79))]
    kinds += [kind(bush(f"tree {n}", 900, 8, seed=n), rng.uniform(-79, 79, (60, 2))) for n in range(14)]
    figures = export_with(recipe, tmp_path / "out", kinds, engine=engine)["plants"]
    cameras = [(0, 1.7, 0), *rng.uniform((-50, 1.7, -50), (50, 1.7, 50), (12, 3))]
    triangles, calls = np.max([drawn_from([tmp_path / "out"], np.array(each), batch) for each in cameras], axis=0)
    assert 0.6 * figures["triangles"] < triangles <= figures["triangles"] <= 300_000
    assert calls <= figures["draw_calls"] <= 60
    assert (tmp_path / "out/plants.glb").exists() == (engine == "generic")


def test_a_budget_or_the_limit_fails_the_export_and_leaves_the_old_one(flat, tmp_path):
    kinds = [kind(bush(), np.random.default_rng(0).uniform(-9, 9, (50, 2)), draw_distance=500)]
    assert export_with(flat, tmp_path / "out", kinds)["kinds"][0]["distance"] == 500
    before = folder_bytes(tmp_path / "out")
    for budget in {"max_plant_triangles": 5000}, {"max_plant_draw_calls": 1}:
        with pytest.raises(TerrainError, match=f"over budget.*{next(iter(budget))}"):
            export_with(flat, tmp_path / "out", kinds, **budget)
    many = Kind(bush(height=0.1), np.broadcast_to(kinds[0].matrices[:1], (4_000_001, 3, 4)), kinds[0].shipping)
    with pytest.raises(TerrainError, match="the limit is 4,000,000"):
        export_with(flat, tmp_path / "out", [many])
    assert folder_bytes(tmp_path / "out") == before


def test_unchanged_plants_come_from_the_cache(flat, tmp_path, monkeypatch):
    kinds = [kind(bush(), [[1, 2], [3, 4]])]
    export_with(flat, tmp_path / "first", kinds)
    monkeypatch.setattr(files, "placed_kinds", None)
    export_with(flat, tmp_path / "second", kinds)
    assert folder_bytes(tmp_path / "second") == folder_bytes(tmp_path / "first")


@pytest.mark.parametrize("mode", ["MASK", "BLEND"])
def test_cut_out_leaves_keep_their_coverage_and_colour_in_compressed_mips(flat, tmp_path, mode):
    rng = np.random.default_rng(0)
    picture = np.zeros((128, 128, 4), np.uint8)
    for row, column in rng.integers(0, 128, (110, 2)):
        picture[row : row + 30, column] = 40, 200, 30, 255
    export_with(flat, tmp_path / "out", [kind(card(picture, alphaMode=mode), [[0, 0]])], targets="android")
    [material] = listing(tmp_path / "out")["models"][0]["materials"]
    texture = read_ktx2(tmp_path / "out" / material["textures"][0]["file"])
    assert (material["alpha"], texture.vk_format) == ("cutout", 158)
    for mip, data in enumerate(texture.levels[:5]):
        bgra = np.frombuffer(texture2ddecoder.decode_astc(data, 128 >> mip, 128 >> mip, 4, 4), np.uint8).reshape(-1, 4)
        shows = bgra[:, 3] >= 255 * material["cutoff"]
        assert shows.mean() == pytest.approx((picture[..., 3] > 0).mean(), rel=0.1)
        assert bgra[shows, 1].mean() == pytest.approx(200, abs=8)
    assert validator_errors(tmp_path / "out/plants.glb") == []


def silhouette(part):
    picture = Image.new("1", (400, 400))
    for corners in part.positions[part.triangles][:, :, :2]:
        ImageDraw.Draw(picture).polygon(((corners + np.array([0.5, 0])) * 400).ravel().tolist(), 1)
    return np.mean(picture)


@pytest.mark.parametrize("plant", [bush(leaves=1500), ball(rings=40)], ids=["leaves", "solid"])
def test_lods_shrink_and_keep_the_models_size_and_silhouette(plant):
    lods = [part for [part] in lods_of(shape_of(plant).parts)]
    areas = list(map(silhouette, lods))
    assert len(lods[-1].triangles) < 0.04 * len(lods[0].triangles)
    assert areas[1:3] == pytest.approx([areas[0]] * 2, rel=0.15)
    assert min(areas) > 0.75 * areas[0]
    for part in lods[1:3]:
        assert np.ptp(part.positions, axis=0) == pytest.approx(np.ptp(lods[0].positions, axis=0), rel=0.1)


@given(st.integers(0, 999))
@settings(max_examples=6)
def test_large_leaves_that_cannot_grow_are_not_thinned_away(seed):
    rng = np.random.default_rng(seed)
    corners = rng.uniform([-0.15, 0.35, -0.15], [0.15, 0.65, 0.15], (100, 1, 3)) + rng.uniform(-0.35, 0.35, (100, 3, 3))
    areas = [silhouette(part) for [part] in lods_of(shape_of(model("fern", corners.reshape(-1, 3), range(300))).parts)]
    assert min(areas) > 0.75 * areas[0]


def test_props_stay_exactly_where_they_are_and_mirrored_ones_get_a_model(flat, tmp_path):
    axes = np.array([np.eye(3), [[1, 0.5, 0], [0, 1, 0], [0, 0, 3]], np.diag([1, -1, 1]), np.diag([9, 9, 0])])
    props = kind(bush(), [[0, 0, 5], [99, 0, -2], [0, 9, 0], [5, 5, 1]], axes=axes, is_prop=True, collider=True)
    report = export_with(flat, tmp_path / "out", [props])
    listed = listing(tmp_path / "out")
    shown = []
    for entry in listed["kinds"]:
        stored = listed["models"][entry["model"]]
        [chunk] = (stored["chunks"][number] for number in entry["collider"])
        data = (tmp_path / "out" / stored["file"]).read_bytes()
        centre = np.frombuffer(data, "<f4", 3 * chunk["vertices"], chunk["offset"]).reshape(-1, 3).mean(axis=0)
        matrices = unpacked(tmp_path / "out", entry)["matrices"]
        assert (np.linalg.det(matrices[:, :, :3]) > 0).all()
        shown += (matrices @ [centre[0], -centre[2], centre[1], 1]).tolist()
    x, y, z = shape_of(bush()).parts[0].positions.mean(axis=0)
    assert np.array(sorted(shown)) == pytest.approx(
        np.array(sorted((props.matrices @ [x, -z, y, 1]).tolist())), abs=1e-3
    )
    assert (report["props"]["count"], "plants" in report) == (4, False)
    assert validator_errors(tmp_path / "out/props.glb") == []


def test_unreal_gets_a_model_and_a_table_in_its_own_axes(flat, tmp_path):
    quarter_turn = 2 * np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1]])
    export_with(flat, tmp_path / "out", [kind(bush(), [[3, 4]], axes=quarter_turn)], unreal=True)
    [row] = csv.DictReader((tmp_path / "out/unreal/plants/000_bush_instances.csv").read_text().splitlines())
    numbers = np.array(re.findall(r"[XYZW]=(-?[\d.]+)", row["Transform"]), float)
    # In Unreal the model's X points along -Y.
    assert rotations([numbers[:4]])[0, :, 0] == pytest.approx([0, -1, 0], abs=1e-4)
    assert numbers[4:] == pytest.approx([300, -400, 0, 2, 2, 2])
    assert validator_errors(tmp_path / "out/unreal/plants/000_bush.glb") == []


def test_a_gltf_file_is_read_with_the_files_that_it_names_or_refused_by_name(flat, tmp_path):
    gltf = Gltf.of(card(np.full((8, 8, 4), 255, np.uint8)).glb)
    picture = gltf.view(gltf.document["images"][0].pop("bufferView"))
    gltf.document["images"][0]["uri"] = "a%20leaf.png"
    gltf.document["buffers"][0]["uri"] = "fern.bin"
    (tmp_path / "fern.gltf").write_text(json.dumps(gltf.document))
    (tmp_path / "fern.bin").write_bytes(gltf.buffer)
    with pytest.raises(TerrainError, match=r"fern\.gltf.*a leaf\.png: is missing"):
        read_model(tmp_path / "fern.gltf")
    (tmp_path / "a leaf.png").write_bytes(picture)
    assert (
        export_with(flat, tmp_path / "out", [kind(read_model(tmp_path / "fern.gltf"), [[0, 0]])])["plants"]["count"]
        == 1
    )
    assert validator_errors(tmp_path / "out/plants.glb") == []


@given(st.integers(0, 700), st.integers(0, 255))
def test_a_damaged_model_is_read_or_refused_by_name(place, value):
    data = bytearray(bush(leaves=3).glb)
    data[place % len(data)] = value
    try:
        assert shape_of(Model("fern", bytes(data))).parts
    except TerrainError as error:
        assert "fern" in str(error)
