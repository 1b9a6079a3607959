"""What is too large is refused before any layer is encoded."""

import dataclasses

import numpy as np
import pytest

from terrain_splat_addon.base.progress import Progress
from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.export.run import export_snapshot
from terrain_splat_addon.terrain.recipe.load import snapshot_recipe
from terrain_splat_addon.terrain.recipe.parse import parse_recipe
from tests.support.exports import export_recipe, write_recipe


def refusal(snapshot, **settings):
    def fail_on_work(_fraction, label):
        pytest.fail(f"came as far as {label}")

    with pytest.raises(TerrainError) as caught:
        export_snapshot(snapshot, None, settings, progress=Progress(fail_on_work))
    return str(caught.value)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"max_memory": 50}, "MiB on raw, where max_memory is 50"),
        ({"max_fetches": 7}, "8 fetches per pixel"),
        ({}, "42.7 GiB on raw; the limit is 4 GiB"),
    ],
)
def test_arrays_are_sized_before_they_are_encoded(tmp_path, settings, message):
    recipe = write_recipe(tmp_path, ["#808080"] * 256, ids=np.arange(256).reshape(16, 16))
    assert message in refusal(snapshot_recipe(parse_recipe(recipe)), layer_size=4096, targets="raw", **settings)


def test_a_huge_triangle_budget_is_refused_only_where_the_heights_could_spend_it(tmp_path):
    recipe = write_recipe(tmp_path, ["#808080"], heights=np.random.default_rng(0).random((9, 9)))
    assert "128 triangles" in export_recipe(recipe, None, triangles=2_000_000_000)["notes"][0]
    fine = dataclasses.replace(snapshot_recipe(parse_recipe(recipe)), heightmap=np.zeros((2571, 2571), np.float32))
    assert "triangles is 2000000000; the limit is 4194304" in refusal(fine, triangles=2_000_000_000)


@pytest.mark.parametrize(
    ("size", "tiles", "advice"),
    [((4097, 3), (1, 1), "2x1"), ((3, 4097), (2, 1), "2x2"), ((4097, 3), (2, 1), None), ((4096, 3), (1, 1), None)],
)
def test_control_maps_that_many_phones_cannot_load_get_a_note(tmp_path, size, tiles, advice):
    report = export_recipe(write_recipe(tmp_path, ["#808080"], ids=np.zeros(size[::-1])), None, tiles=tiles)
    notes = [note for note in report["notes"] if "4096" in note]
    assert [note.rpartition("--tiles ")[2].rstrip(")") for note in notes] == ([advice] if advice else [])
