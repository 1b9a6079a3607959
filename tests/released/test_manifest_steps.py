"""Each step that brings a released manifest up to date."""

import json
from pathlib import Path

import pytest

from terrain_splat_addon.export.formats import upgrade
from terrain_splat_addon.export.formats.manifest import checksum_of, read_manifest, verify_export
from terrain_splat_addon.views.viewer.site import Site

RELEASED = Path(__file__).parent


def stored(name):
    return json.loads((RELEASED / name).read_bytes())


def test_format_1_gets_its_layings_as_variants():
    old = stored("v2/layings/terrain.json")
    new = upgrade.terrain_1_to_2(old)
    assert old["format"] == 1 and new["variants"] == old["layings"] and "layings" not in new


def test_format_1_gets_a_list_of_the_maps_that_it_has():
    old = stored("v1/export/terrain.json")
    old["tiles"][0].pop("normal_map", None)
    old["tiles"][0]["color_map"] = {"raw": "color.ktx2"}
    assert [(each["name"], each["near"]) for each in upgrade.terrain_1_to_2(old)["maps"]] == [("color_map", False)]


@pytest.mark.parametrize(
    ("step", "name"),
    [
        (upgrade.terrain_2_to_3, "generic/terrain.json"),
        (upgrade.level_1_to_2, "level-generic/level.json"),
        (upgrade.layers_1_to_2, "level-generic/shared_layers/layers.json"),
    ],
)
def test_an_older_manifest_keeps_all_it_had_and_lists_the_seed_that_lies_beside_it(step, name):
    old, beside = stored(f"v2/{name}"), (RELEASED / "v2" / name).with_name(".gitattributes")
    new = step(old)
    assert new["seeds"] == {beside.name: checksum_of(beside)}
    assert new["files"] == old["files"] and new.keys() >= old.keys()


def test_an_older_level_has_no_identity():
    level = read_manifest(RELEASED / "v2/level-unity/level.json")
    assert (level["format"], level["identity"]) == (2, None)


@pytest.mark.parametrize("path", sorted(RELEASED.glob("v?/**/terrain.json")), ids=lambda path: path.parent.name)
def test_the_viewer_is_served_every_released_export_in_the_current_format(path):
    site = Site(path.parent)
    served = json.loads(site.get("/export/terrain.json", False, None)[1])
    assert served == verify_export(path.parent) and served["format"] == 3 and "maps" in served
    assert json.loads(site.get(f"/shaders/{served['targets'][0]}", False, None)[1])["indexed"]
