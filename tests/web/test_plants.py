"""Plants and props in the viewer and in three.js, in a real browser."""

import json
import re
import shutil

import numpy as np
import pytest

from tests.plants import garden, models, shipped
from tests.support import require
from tests.support.exports import write_recipe
from tests.web.browser import PageError, viewing
from tests.web.pictures import HIDE_PANEL
from tests.web.test_three import HERE, serving


@pytest.fixture(scope="module")
def gardens(tmp_path_factory):
    require((HERE / "node_modules").is_dir(), "'npm install' in tests/web")
    folder = tmp_path_factory.mktemp("gardens") / "site"
    for placement in garden.PLACEMENTS:
        garden.export_garden(folder / placement, "three", placement)
    (folder / "three.html").write_text((HERE / "three.html").read_text().replace("./letter/", "./upright/"))
    (folder / "node_modules").symlink_to(HERE / "node_modules")
    return folder


@pytest.fixture(scope="module")
def site(gardens):
    with serving(gardens, "--bind", "127.0.0.1") as url:
        yield url


def load(browser, site, name):
    browser.open(f"{site}three.html", garden.SIZE)
    browser.run(f"""
        scene.add(window.terrain = await loader.load("{name}"), new THREE.AmbientLight(0xffffff, Math.PI / 4));
        window.plants = terrain.plants;
        plants.wind = 0;""")


def drawn(browser, eye=garden.EYE, at=garden.AT, sun=garden.SUN):
    browser.run(f"draw(...{json.dumps([eye, at, sun])})")
    assert not browser.problems
    return browser.screenshot()


def cost(browser, eye, at):
    """What the renderer counts for plants, which must be what the loader says."""
    counted, said = browser.run(f"""
        const {{ render }} = renderer.info;
        const count = () => (draw(...{json.dumps([eye, at])}), [render.triangles, render.calls]);
        const all = count(), said = [plants.triangles, plants.drawCalls];
        plants.visible = false;
        const ground = count();
        plants.visible = true;
        return [all.map((each, n) => each - ground[n]), said];""")
    assert counted == said
    return counted


@pytest.mark.parametrize(("placement", "engine"), [("upright", "godot"), ("mirrored", "generic")])
def test_the_viewer_shows_the_plants_of_any_engines_export(browser, tmp_path, placement, engine):
    garden.export_garden(tmp_path / "exports" / "garden", engine, placement)
    with viewing(tmp_path / "exports" / "garden") as url:
        eye, at = (",".join(map(str, point)) for point in (garden.EYE, garden.AT))
        browser.open(f"{url}?eye={eye}&at={at}&wind=0", garden.SIZE)
        assert browser.wait("document.body.dataset.state") == "indexed", browser.text("#status")
        browser.run(HIDE_PANEL)
        garden.assert_shows_cards(browser.screenshot())
        before = browser.text("#drawn")
        browser.run("const { density } = document.querySelector('form'); density.value = 0; density.oninput()")
        browser.frames(2)
        triangles = [
            int(re.search(r"([\d,]+) triangles", each)[1].replace(",", "")) for each in (before, browser.text("#drawn"))
        ]
        # Only the props are left.
        assert triangles[0] > triangles[1] == 7
        assert not browser.problems
        browser.open("about:blank")


@pytest.mark.parametrize("placement", garden.PLACEMENTS)
def test_three_shows_them(browser, site, placement):
    load(browser, site, placement)
    garden.assert_shows_cards(drawn(browser))


def test_only_what_is_asked_to_sways_and_a_moved_sun_loses_its_baked_shade(browser, site):
    load(browser, site, "upright")
    still = drawn(browser)
    browser.run("plants.wind = 1; performance.now = () => 1000")
    columns = np.flatnonzero(np.abs(drawn(browser) - still).max(axis=(0, 2)) > 0.1)
    metres = (columns - garden.SIZE[0] / 2) * 28 * np.tan(np.radians(22.5)) / garden.SIZE[1]
    assert len(metres) > 5 and metres.min() > 3.5 and metres.max() < 8.5
    moved = drawn(browser, sun=(0, -1, 0.2))
    assert garden.pixel_at(moved, (8.9, 0, 2.9))[0] > garden.pixel_at(still, (8.9, 0, 2.9))[0] + 0.3


def test_it_draws_what_the_format_says_and_no_more_than_the_report(browser, site, gardens):
    load(browser, site, "upright")
    report = json.loads((gardens / "upright" / "report.json").read_text())
    rng = np.random.default_rng(0)
    for eye in rng.uniform([-16, -30, 2.7], [12, -12, 2.7], (6, 3)).tolist():
        browser.run("plants.castShadows = renderer.shadowMap.enabled = false")
        in_view = browser.run(f"draw({eye}, [0, 0, 2]); return plants.triangles")
        # What casts shadows is drawn all round the camera.
        browser.run("plants.castShadows = renderer.shadowMap.enabled = true")
        all_round, calls = browser.run(f"draw({eye}, [0, 0, 2]); return [plants.triangles, plants.drawCalls]")
        expected = garden.triangles_around(gardens / "upright", garden.in_terrain(eye))
        assert in_view <= all_round == pytest.approx(expected, abs=garden.CARD_TRIANGLES)
        assert all_round <= report["plants"]["triangles"] + report["props"]["triangles"]
        assert calls <= report["plants"]["draw_calls"] + report["props"]["draw_calls"]


def test_the_game_scales_density_and_distance_and_cells_behind_are_culled(browser, site):
    load(browser, site, "upright")
    toward = cost(browser, garden.EYE, (0, -30, 1))[0]
    assert cost(browser, garden.EYE, garden.AT)[0] < 0.6 * toward
    browser.run("plants.density = 0.5")
    assert cost(browser, garden.EYE, (0, -30, 1))[0] == pytest.approx(toward / 2, rel=0.1)
    browser.run("plants.density = 1; plants.distanceScale = 0.2")
    assert cost(browser, garden.EYE, (0, -30, 1))[0] < 0.05 * toward


def test_terrains_share_their_draws_until_one_goes(browser, site):
    load(browser, site, "upright")
    triangles, calls = cost(browser, garden.WITHIN, garden.AT)
    browser.run("window.second = await loader.load('upright', { plants })")
    assert cost(browser, garden.WITHIN, garden.AT) == [2 * triangles, calls]
    browser.run("second.dispose()")
    assert cost(browser, garden.WITHIN, garden.AT) == [triangles, calls]


def test_density_also_thins_cells_that_hold_one_plant(browser, site, gardens, tmp_path):
    places = np.mgrid[-1500:1500:100, -1500:1500:100].reshape(2, -1).T + 10
    lone = models.kind(models.bush(leaves=1), places, draw_distance=9000, shadow="on")
    recipe = write_recipe(tmp_path, ["#808080"], size=[3200, 3200])
    models.export_with(recipe, gardens / "sparse", [lone], engine="three")
    load(browser, site, "sparse")
    browser.run("plants.castShadows = renderer.shadowMap.enabled = true")
    assert cost(browser, garden.EYE, garden.AT)[0] == 900
    browser.run("plants.density = 0.3")
    assert cost(browser, garden.EYE, garden.AT)[0] == pytest.approx(270, rel=0.15)


def test_no_plant_pops_as_the_camera_walks(browser, site):
    """In a step of 2 cm, no size that the shader's formula gives may jump, also where a plant is first drawn."""
    load(browser, site, "upright")
    jumps = browser.run("""
        const walker = new THREE.PerspectiveCamera(120);
        let last, worst = 0, changes = 0;
        plants.autoUpdate = false;
        scene.updateMatrixWorld();
        const bush = plants.children.find((kind) => kind.name === "bush");
        for (let y = -2; y > -9; y -= 0.02) {
          walker.position.copy(fromBlender([0, y, 2.7]));
          walker.lookAt(fromBlender([0, -30, 2.7]));
          walker.updateMatrixWorld();
          plants.update(walker);
          const [reach, range] = bush.cells.reach(plants), now = new Map();
          const eye = plants.worldToLocal(walker.position.clone());
          for (const { count, matrices, extras } of bush.cells.batches) {
            for (let n = 0; n < count; n++) {
              const origin = new THREE.Vector3().fromArray(matrices, 16 * n + 12);
              const size = 10 - (10 * origin.distanceTo(eye)) / (reach - range * extras[8 * n + 3]);
              now.set(origin.toArray().join(), Math.min(Math.max(size, 0), 1));
            }
          }
          for (const [key, size] of last ? now : []) {
            worst = Math.max(worst, Math.abs(size - (last.get(key) ?? 0)));
            changes += !last.has(key);
          }
          last = now;
        }
        return { worst, changes };""")
    assert jumps["changes"] > 100 and jumps["worst"] < 0.04


def test_colliders_stand_where_their_models_do(browser, site):
    load(browser, site, "mirrored")
    found = browser.run("""
        const boxes = (list) => list.map(({ name, geometry, matrix }) => {
          const { min, max } = new THREE.Box3().setFromObject(new THREE.Mesh(geometry.clone().applyMatrix4(matrix)));
          return [name, [min.x, max.x, min.y, max.y]];
        });
        const near = plants.colliders(fromBlender([6, -18, 1]), 3);
        return [plants.colliders(), near].map(boxes).map(Object.fromEntries);""")
    assert found[0]["flag"] == pytest.approx([-1.5, 1.5, 9, 11], abs=0.01)
    assert list(found[1]) == ["rock"] and found[1]["rock"] == pytest.approx([5, 7, 1, 3], abs=0.04)


def test_they_cast_cut_out_shadows_take_fog_and_free_the_gpu(browser, site):
    load(browser, site, "upright")
    above = (0, -22, 9), (0, -21, 0), garden.SUN
    plain = drawn(browser, *above)
    browser.run("""
        renderer.shadowMap.enabled = light.castShadow = plants.castShadows = true;
        Object.assign(light.shadow.camera, { left: -32, right: 32, top: 32, bottom: -32 });
        light.shadow.mapSize.set(1024, 1024);""")
    assert drawn(browser, *above).mean() < plain.mean() - 0.02
    browser.run("scene.fog = new THREE.Fog(0xffffff, 0, 1)")
    assert garden.pixel_at(drawn(browser), (-0.8, 6, 10.5)).min() > 0.99
    browser.run("terrain.dispose(); light.dispose()")
    assert browser.run("return [plants.children.length, renderer.info.memory.geometries]") == [0, 0]


@pytest.mark.parametrize("listed", ["kinds", "models"])
def test_a_short_file_is_named(browser, site, gardens, listed):
    shutil.copytree(gardens / "upright", gardens / listed)
    name = shipped.listing(gardens / listed)[listed][0]["file"]
    (gardens / listed / name).write_bytes((gardens / listed / name).read_bytes()[:20])
    with pytest.raises(PageError, match=f"{name} is cut short"):
        load(browser, site, listed)
