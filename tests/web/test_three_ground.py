"""Holes, lower-detail meshes and all layers' weights in three.js."""

import json

import pytest

from tests.geometry.shapes import WEIGHT_CASES, export_holed, weight_probes
from tests.native.cases import CASES, export_case
from tests.support.exports import read_manifest
from tests.support.gl import looking_at, render_export
from tests.web.pictures import SIZE, assert_matches
from tests.web.test_three import drawn, load, site  # noqa: F401


@pytest.mark.parametrize("number", range(len(WEIGHT_CASES)))
def test_it_gives_every_layers_weight(browser, site, exports, number):  # noqa: F811
    points, expected = weight_probes(export_holed(exports / f"weights{number}", "three", **WEIGHT_CASES[number]))
    load(browser, site, f"weights{number}")
    found = browser.run(f"""return {json.dumps([*points, (40, 0)])}.map(([x, y]) =>
        terrain.layerWeightsAt(fromBlender([x, y, 0])).map(({{ layer, weight }}) => [layer.id, weight]));""")
    assert list(map(dict, found)) == [*expected, {}]


def test_far_chunks_draw_fewer_triangles_unless_told_not_to(browser, site, exports):  # noqa: F811
    meshes = [
        tile["mesh"]
        for tile in read_manifest(export_holed(exports / "lods", "three", relief=0.01, mesh_lods=1))["tiles"]
    ]
    lods = [mesh["lods"]["chunks"][0] for mesh in meshes if mesh["file"]]
    for scale, shown in (0, meshes), (100, meshes), (0.1, lods):
        load(browser, site, "lods", lodScale=scale)
        drawn(browser, (0, -1, 150), (0, 0, 0))
        assert browser.run("return renderer.info.render.triangles") == sum(each["triangles"] for each in shown)


def test_a_cave_is_drawn_with_its_own_shaders(browser, site, exports):  # noqa: F811
    folder = export_case(CASES["cave"], exports / "cave" / "field", "three")
    load(browser, site, "cave/field")
    eye, at = (8, -16, 4), (8, 5, 3)
    expected = render_export(folder, looking_at(eye, at, aspect=SIZE[0] / SIZE[1]), SIZE)
    assert_matches(drawn(browser, eye, at), expected, 3)


def test_roads_are_drawn_with_their_own_shaders(browser, site, exports):  # noqa: F811
    folder = export_case(CASES["roads"], exports / "roads" / "field", "three")
    load(browser, site, "roads/field")
    eye, at = (4, -22, 24), (3, 0, 0)
    expected = render_export(folder, looking_at(eye, at, aspect=SIZE[0] / SIZE[1]), SIZE)
    assert_matches(drawn(browser, eye, at), expected, 3)
