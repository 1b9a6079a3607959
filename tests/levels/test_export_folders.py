"""Which folder a level goes to, what is refused, and what a failure or a kill leaves."""

import json
import os
import sys

import pytest

from terrain_splat_addon.base.progress import Progress
from terrain_splat_addon.cli.sources import find_sources, find_terrains
from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.export.output import publish
from terrain_splat_addon.pipeline.execute import compare, execute_here
from terrain_splat_addon.pipeline.plan import Request, make_plan
from terrain_splat_addon.pipeline.runners import InlineRunner
from tests.levels.grids import SIZE, level, piece
from tests.support import cli
from tests.support.exports import folder_bytes

PAIR = [(0, 0), (0, 1)]
HERE = InlineRunner(Progress())


def planned(out, *paths, **options):
    return make_plan(Request(out, {"layer_size": 8}, **options), find_terrains(find_sources(paths), HERE))


def export(out, *paths, **options):
    """As the command line does, but in this process, which is left with the last file open."""
    return execute_here(planned(out, *paths, **options), Progress())


def manifests(out):
    return sorted(path.relative_to(out).as_posix() for path in out.rglob("*.json") if path.name != "report.json")


def level_files(folder=""):
    names = "level.json", "r0c0/terrain.json", "r0c1/terrain.json", "shared_layers/layers.json"
    return [folder + name for name in names]


@pytest.fixture
def save(bpy, tmp_path):
    def save(name="level"):
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / f"{name}.blend"), copy=True)
        return tmp_path / f"{name}.blend"

    return save


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def test_a_full_copy_of_the_scene_is_refused_as_a_clash(api, bpy, save, out):
    level(PAIR)[0].level.export(out)
    before = folder_bytes(out)
    bpy.ops.scene.new(type="FULL_COPY")
    with pytest.raises(TerrainError, match=r"level 'Level'.* would both go into"):
        export(out, save(), prune=True)
    assert folder_bytes(out) == before


def test_another_level_of_the_same_name_is_refused_and_a_renamed_one_is_not(api, bpy, save, out):
    first = level(PAIR)[0].level
    first.export(out)
    first.name = "Isle"
    for number, terrain in enumerate(first.terrains):
        terrain.object.name = f"part {number}"
    first.export(out)
    assert manifests(out) == [name.replace("r0c", "part ") for name in level_files()]
    before = folder_bytes(out)

    bpy.ops.wm.read_homefile(use_empty=True)
    second = level(PAIR)[0].level
    second.name = "Isle"
    with pytest.raises(TerrainError, match="another level"):
        second.export(out)
    with pytest.raises(TerrainError, match="another level"):
        export(out, save(), prune=True)
    assert folder_bytes(out) == before


def test_a_level_stays_where_it_is_when_a_backup_or_a_source_appears_beside_it(api, bpy, save, out, tmp_path):
    west, _ = level(PAIR)
    west.level.export(out)
    bpy.context.scene.collection.objects.link(backup := west.object.copy())
    backup.name = "backup"
    backup.hide_viewport = True
    west.paint("sand", [(0, 0)])
    sources = save(), cli.small_recipe(tmp_path / "lone", "lone")
    export(out, *sources, prune=True)
    assert manifests(out) == sorted([*level_files(), "backup/terrain.json", "lone/terrain.json"])
    assert [entry.current for entry in compare(planned(out, *sources), HERE)] == [True] * 4

    export(out, sources[1], prune=True)
    assert manifests(out) == ["lone/terrain.json"]


def test_pruning_removes_all_of_a_renamed_level(api, save, out, tmp_path):
    joined = level(PAIR)[0].level
    old, lone = save("old"), cli.small_recipe(tmp_path / "lone", "lone")
    joined.name = "Isle"
    new = save("new")
    export(out, old, lone)
    assert len(planned(out, new, lone).old) == 4
    export(out, new, lone, prune=True)
    assert manifests(out) == [*level_files("Isle/"), "lone/terrain.json"]
    assert sorted(path.name for path in out.iterdir()) == ["Isle", "lone"]


def test_a_member_that_is_also_in_the_current_scene_does_not_split_its_level(api, bpy, save, out):
    west, _ = level(PAIR)
    bpy.context.window.scene = other = bpy.data.scenes.new("Another")
    other.collection.objects.link(west.object)
    export(out, save())
    assert manifests(out) == level_files()


@pytest.mark.parametrize("how", ["linked", "overridden", "all overridden"])
def test_a_member_from_another_file_exports_with_its_level(api, bpy, save, out, tmp_path, how):
    west, _ = level(PAIR)
    west.paint("sand", [(SIZE / 2, 0)])
    west.level.export(tmp_path / "wanted")
    other = save("other")
    names = ["r0c0", "r0c1"] if how == "all overridden" else ["r0c1"]
    for name in names:
        bpy.data.objects.remove(bpy.data.objects[name])
    with bpy.data.libraries.load(str(other), link=True) as (_, linked):
        linked.objects = names
    for obj in linked.objects:
        bpy.context.scene.collection.objects.link(obj)
        if how != "linked":
            obj.override_create(remap_local_usages=True)
    export(out, save())
    assert manifests(out) == level_files()
    for name in "r0c0/index.ktx2", "r0c1/index.ktx2", "r0c1/weights.ktx2":
        assert (out / name).read_bytes() == (tmp_path / "wanted" / name).read_bytes()


@pytest.fixture
def changed(api, out):
    """A level whose next export changes its arrays and both terrains, and drops a third."""
    west, middle, east = level([(0, column) for column in range(3)])
    west.level.export(out)
    (out / "r0c0" / "index.ktx2.meta").write_text("the engine's")
    east.leave_level()
    west.paint("sand", [(SIZE / 2, 0)])
    return middle.level


def visible(folder):
    return {name: data for name, data in folder_bytes(folder).items() if not name.startswith(".terrain-splat")}


def test_at_every_change_on_disk_the_level_is_the_old_one_or_the_new(changed, out):
    """What the folder holds just before a change is what a kill at that moment would leave."""
    old, states, watching = visible(out), [], [True]

    def watch(event, _arguments):
        if watching and event in ("os.rename", "os.remove", "os.rmdir", "os.mkdir"):
            states.append(hash(frozenset(visible(out).items())))

    sys.addaudithook(watch)
    try:
        changed.export(out)
    finally:
        watching.clear()
    new = visible(out)
    assert set(states) == {hash(frozenset(files.items())) for files in (old, new)}
    assert new["r0c0/index.ktx2.meta"] == b"the engine's" and not (out / "r0c2").exists()
    assert cli.main("check", out) == 0


def test_a_disk_that_fills_while_the_level_is_staged_leaves_the_old_export(changed, out, monkeypatch):
    before, write = folder_bytes(out), publish.write_durably
    monkeypatch.setattr(
        publish, "write_durably", lambda path, data: write(path, data) if path.name != "level.json" else fill_disk()
    )

    def fill_disk():
        raise OSError(28, os.strerror(28))

    with pytest.raises(TerrainError, match="No space left"):
        changed.export(out)
    assert folder_bytes(out) == before


@pytest.mark.parametrize(("strengths", "slots"), [((0.5,), 2), ((0.5, 0.3), 3), ((0.5, 0.3, 0.25), 4)])
def test_auto_takes_what_the_neediest_member_needs(api, out, strengths, slots):
    west, east = pieces = [piece(0, column) for column in range(2)]
    api.join(pieces)
    east.add_layer("mud", color="#402010")
    for layer, strength in zip(("rock", "sand", "mud"), strengths, strict=False):
        east.paint(layer, [(SIZE, 0)], radius=30, strength=strength)
    for _ in range(2):
        assert [report["slots"] for report in west.level.export(out, slots="auto").values()] == [slots, slots]
    assert json.loads((out / "r0c0" / "terrain.json").read_bytes())["control"]["slots"] == slots
