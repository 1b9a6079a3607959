"""A level in the viewer and in three.js."""

import pytest

from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.views.viewer import serve
from tests.levels.grids import SIZE as SIDE
from tests.levels.grids import landscape, piece
from tests.support.gl import render_export
from tests.web.browser import viewing
from tests.web.pictures import AT, CAMERA, EYE, SIZE, assert_matches
from tests.web.test_three import drawn, load, site  # noqa: F401
from tests.web.test_viewer import reference, show


def relief(x, y):
    return landscape(x, y) / 8


@pytest.fixture
def level(bpy, exports):
    """Two terrains whose border runs through the world's origin. Only one has a tint, and so another shader."""
    from terrain_splat_addon import api

    if (exports / "level").exists():
        return exports / "level"
    pieces = [piece(0, column, relief, lift=column) for column in range(2)]
    for each in pieces:
        each.object.location.x -= SIDE / 2
    pieces[1].object.name = "east #1"
    joined = api.join(pieces)
    pieces[0].set_layer("grass", color="#103010")
    pieces[0].set_layer("sand", color="#f0e0e0")
    pieces[0].paint("sand", [(-20, -5), (20, 5)], radius=12)
    pieces[0].paint_tint("#804020", [(-15, 10)], radius=6)
    joined.export(exports / "level", engine="three", id_map=True)
    return exports / "level"


def together(level, render):
    west, east = render(level / "r0c0"), render(level / "east #1")
    assert min(west[..., 3].mean(), east[..., 3].mean()) > 0.1
    return west + east * (1 - west[..., 3:])


def test_the_viewer_draws_every_terrain_with_one_set_of_arrays(browser, level):
    assert [path.parent for path in level.rglob("example.html")] == [level]
    with viewing(level) as url:
        assert_matches(show(browser, url), together(level, reference))
        assert "in 2 terrains" in browser.text("#facts")
        asked = browser.run("return performance.getEntriesByType('resource').map((each) => each.name)")
        assert sum("albedo" in address for address in asked) == 1


def test_a_level_that_has_lost_a_list_says_to_export_again(browser, level):
    with viewing(level) as url:
        for name in "level.json", "r0c0/terrain.json":
            kept = (level / name).read_bytes()
            (level / name).unlink()
            browser.open(url, SIZE)
            assert browser.wait("document.body.dataset.state") == "failed"
            assert browser.text("#status") == f"{name} is missing; export again to mend it"
            with pytest.raises(TerrainError, match=f"{name} is missing; export again"):
                serve(level, port=0)
            (level / name).write_bytes(kept)
        browser.wait("!document.getElementById('reload').hidden")
        browser.follow("#reload")
        assert browser.wait("document.body.dataset.state") == "indexed"


def test_three_loads_a_level_in_one_call(browser, site, level):  # noqa: F811
    load(browser, site, "letter")
    found = browser.run("""scene.remove(terrain);
        const { LevelLoader } = await import("./level/three/level.js");
        const level = await new LevelLoader(renderer).load("level", { verify: true });
        scene.add(level).updateMatrixWorld();
        return [[-10, -2], [10, 2], [40, 20], [90, 0]].map(([x, y]) => level.layerAt(fromBlender([x, y, 0]))?.name);""")
    assert found == ["sand", "sand", "grass", None]
    assert_matches(drawn(browser, EYE, AT), together(level, lambda folder: render_export(folder, CAMERA, SIZE)))
