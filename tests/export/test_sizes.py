"""The report's download and memory by part, and the budgets on them."""

import zlib

import pytest

from terrain_splat_addon.errors import TerrainError
from tests.geometry.shapes import hills
from tests.support.exports import export_recipe, write_recipe

READ = {
    "generic": {"control": "index.ktx2 weights.ktx2", "meshes": "mesh.glb", "colliders": ""},
    "godot": {"layers": "albedo.splattex.res normal.splattex.res", "meshes": "mesh.res", "colliders": "colliders.res"},
}


@pytest.fixture
def recipe(tmp_path):
    return write_recipe(tmp_path, ["#ff0000"], heights=hills((33, 33)))


@pytest.mark.parametrize("engine", READ)
def test_a_parts_download_is_its_files_deflated(engine, recipe, tmp_path):
    report = export_recipe(recipe, tmp_path / "out", engine=engine, targets="raw", triangles=500, mesh_lods=0)
    sizes = dict(report["download_bytes"]["raw"])
    for part, names in READ[engine].items():
        assert sizes[part] == sum(len(zlib.compress((tmp_path / "out" / name).read_bytes())) for name in names.split())
    assert sizes.pop("total") == sum(sizes.values())
    assert report["memory_bytes"]["raw"]["layers"] == report["gpu_bytes"]["raw"]["arrays"]


@pytest.mark.parametrize(("budget", "key"), [("max_download", "download_bytes"), ("max_total_memory", "memory_bytes")])
def test_a_budget_fails_a_build_that_is_over_it(budget, key, recipe, tmp_path):
    mib = export_recipe(recipe, tmp_path / "out", targets="raw")[key]["raw"]["total"] / 2**20
    export_recipe(recipe, tmp_path / "out", targets="raw", **{budget: mib * 1.01})
    with pytest.raises(TerrainError, match=f"MiB on raw, where {budget} is .*the largest part"):
        export_recipe(recipe, tmp_path / "over", targets="raw", **{budget: mib * 0.99})
    assert not (tmp_path / "over").exists()
