"""Libraries in other files: linked, appended, changed while closed, and lost."""

import itertools
import shutil
import sys

import pytest

from terrain_splat_addon.errors import TerrainError
from tests.library.terrains import assert_same_paint, layer, painted, planes, saved_color, spec

pytestmark = pytest.mark.every_module


@pytest.fixture
def linked(bpy, api, tmp_path):
    """The saved map.blend, whose terrain links the library in layers.blend."""
    source = painted("grass", "rock", "sand")
    source.set_layer("rock", albedo=saved_color(tmp_path / "red.png", (255, 0, 0)))
    api.make_library(source, "Alpine").save(tmp_path / "layers.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    terrain = painted("grass", "sand", "rock")
    terrain.link_library(api.load_library(tmp_path / "layers.blend"))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "map.blend"))
    return terrain


def reopened(bpy, api, folder):
    bpy.ops.wm.open_mainfile(filepath=str(folder / "map.blend"))
    return api.Terrain(bpy.data.objects["field"])


def test_a_linked_library_is_an_asset_and_read_only(linked):
    before = planes(linked)
    assert linked.library.object.asset_data
    for edit in (
        lambda: linked.set_layer("rock", tile_size=2),
        lambda: linked.remove_layer("rock"),
        lambda: linked.add_rule("rock"),
        lambda: linked.add_stage("detail"),
        lambda: linked.slope_blend("rock"),
        lambda: linked.library.add_layer("snow"),
    ):
        with pytest.raises(TerrainError, match=r"'Alpine' in .*layers\.blend is linked and read-only"):
            edit()
    assert layer(linked, "rock").tile_size == 4
    assert_same_paint(linked, before)
    linked.set_layer("rock", locked=True)
    linked.add_layer("mud")
    linked.set_layer("mud", tile_size=2)
    linked.paint("mud", [(0, 20)], radius=4)
    assert (linked.pick((0, 20)), layer(linked, "rock").locked) == ("mud", True)


def test_a_library_that_changed_while_the_file_was_closed(bpy, api, linked, tmp_path):
    linked.add_layer("mud")
    linked.paint("mud", [(0, 20)], radius=4)
    before = planes(linked)
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "layers.blend"))
    library = api.Library(bpy.data.objects["Alpine"])
    library.set_layer("rock", name="granite", albedo=saved_color(tmp_path / "blue.png", (0, 0, 255)))
    library.remove_layer("sand")
    library.add_layer("snow")
    bpy.ops.wm.save_mainfile()
    terrain = reopened(bpy, api, tmp_path)
    assert sorted(terrain.layers) == ["granite", "grass", "mud", "sand", "snow"]
    assert layer(terrain, "granite").albedo.path.name == "blue.png"
    before["granite"] = before.pop("rock")
    assert_same_paint(terrain, before)


def test_a_library_made_anew_under_its_name_is_matched_by_name_on_reload(bpy, api, linked, tmp_path):
    before = planes(linked)
    bpy.ops.wm.read_homefile(use_empty=True)
    api.make_library(painted("grass", "snow", "sand", "rock"), "Alpine").save(tmp_path / "next.blend")
    terrain = reopened(bpy, api, tmp_path)
    (tmp_path / "next.blend").replace(tmp_path / "layers.blend")
    bpy.data.libraries[0].reload()
    assert terrain.layers == ["grass", "snow", "sand", "rock"]
    assert_same_paint(terrain, before)


def test_a_lost_library_keeps_the_paint_and_stops_the_export(bpy, api, linked, tmp_path):
    before = planes(linked)
    (tmp_path / "layers.blend").rename(tmp_path / "away.blend")
    terrain = reopened(bpy, api, tmp_path)
    assert_same_paint(terrain, before)
    for refused in lambda: terrain.export(tmp_path / "out"), lambda: terrain.remove_layer("rock"):
        with pytest.raises(TerrainError, match=r"'Alpine' in .*layers\.blend is missing"):
            refused()
    terrain.paint("sand", [(0, 20)], radius=4)
    before = planes(terrain)
    bpy.ops.wm.save_mainfile()
    terrain.unlink_library()
    with pytest.raises(TerrainError, match=r"layers\.blend.red_png"):
        terrain.export(tmp_path / "out")
    (tmp_path / "away.blend").rename(tmp_path / "layers.blend")
    terrain = reopened(bpy, api, tmp_path)
    terrain.export(tmp_path / "out")
    assert_same_paint(terrain, before)


def test_appended_terrains_bring_their_library(bpy, api, shared, tmp_path):
    before = planes(shared[2])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "old.blend"), copy=True)
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "old.blend")) as (_, wanted):
        wanted.objects = ["field", "field.001"]
    west, east = map(api.Terrain, wanted.objects)
    west.add_layer("snow")
    assert east.layers[-1] == "snow"
    assert_same_paint(east, before)


def test_the_buttons(bpy, api, tmp_path):
    west, east = painted("grass", "rock"), painted("grass", "sand")
    west.object.select_set(True)
    bpy.ops.terrain_splat.make_library(name="Alpine")
    assert west.layers == ["grass", "sand", "rock"]
    bpy.ops.terrain_splat.mark_library_asset()
    assert east.library.object.asset_data
    bpy.ops.terrain_splat.save_library(filepath=str(tmp_path / "layers.blend"))
    bpy.ops.terrain_splat.load_library(filepath=str(tmp_path / "layers.blend"))
    assert west.library.object.library
    bpy.ops.terrain_splat.link_library(library="Alpine")
    assert not west.library.object.library
    bpy.ops.terrain_splat.unlink_library()
    assert west.library is east.library is None


def test_a_file_without_the_library_changes_nothing(bpy, api, shared, tmp_path):
    shared[0].save(tmp_path / "layers.blend")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "map.blend"), copy=True)
    with pytest.raises(TerrainError, match="holds the terrain"):
        shared[0].save(tmp_path / "map.blend")
    shared[0].save(tmp_path / "layers.blend")
    (tmp_path / "text.blend").write_text("no blend")
    for file, name, message in ("text", None, "no .blend"), ("none", None, "missing"), ("layers", "Alp", "no layer"):
        with pytest.raises(TerrainError, match=f"{file}.blend: .*{message}"):
            api.load_library(tmp_path / f"{file}.blend", name)
    assert not bpy.data.libraries


def test_a_terrain_from_a_file_that_is_older_than_its_library_has_the_library_as_it_is_now(bpy, api, linked, tmp_path):
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "layers.blend"))
    api.Library(bpy.data.objects["Alpine"]).set_layer("rock", tile_size=9)
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.link(directory=str(tmp_path / "map.blend" / "Object"), filename="field")
    terrain = api.Terrain(bpy.data.objects["field"])
    terrain.export(tmp_path / "out")
    assert layer(terrain, "rock").tile_size == 9
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.append(directory=str(tmp_path / "map.blend" / "Object"), filename="field")
    assert layer(api.Terrain(bpy.data.objects["field"]), "rock").tile_size == 9


def edited_copy(bpy, api, folder, name, layer_name):
    bpy.ops.wm.open_mainfile(filepath=str(folder / "layers.blend"))
    library = api.Library(bpy.data.objects["Alpine"])
    library.add_layer(layer_name, color="#804020")
    library.save(folder / name)


def test_paint_stays_its_layer_when_another_copy_of_the_library_gives_that_id_to_another(bpy, api, linked, tmp_path):
    edited_copy(bpy, api, tmp_path, "mine.blend", "mud")
    edited_copy(bpy, api, tmp_path, "theirs.blend", "snow")
    shutil.copy(tmp_path / "mine.blend", tmp_path / "layers.blend")
    terrain = reopened(bpy, api, tmp_path)
    terrain.paint("mud", [(0, 20)], radius=4, strength=1)
    before = planes(terrain)
    mud_id = layer(terrain, "mud").id
    bpy.ops.wm.save_mainfile()
    shutil.copy(tmp_path / "theirs.blend", tmp_path / "layers.blend")

    terrain = reopened(bpy, api, tmp_path)
    stored = terrain.object["terrain_splat_data"]["revision"], terrain.object.terrain_splat.layers.keys()
    assert layer(terrain, "snow").id == mud_id and not planes(terrain)["snow"].any()
    assert_same_paint(terrain, before)
    assert "lacks 'mud'" in str(terrain.export(tmp_path / "out"))
    assert stored == (terrain.object["terrain_splat_data"]["revision"], terrain.object.terrain_splat.layers.keys())

    terrain.paint("snow", [(0, -20)], radius=4, strength=1)
    bpy.ops.wm.save_mainfile()
    shutil.copy(tmp_path / "mine.blend", tmp_path / "layers.blend")
    terrain = reopened(bpy, api, tmp_path)
    assert (terrain.pick((0, 20)), terrain.pick((0, -20)), layer(terrain, "mud").id) == ("mud", "snow", mud_id)


@pytest.mark.parametrize("reloaded", [False, True])
def test_a_layer_that_leaves_a_library_keeps_its_paint_and_loses_its_rules(bpy, api, tmp_path, reloaded):
    library = api.make_library(terrain := painted("grass", "rock"), "Alpine")
    before = planes(terrain)
    terrain.set_layer("rock", rule=[{"height": {"min": -5}}, {"noise": {}}])
    if reloaded:
        library.save(tmp_path / "layers.blend")
        terrain.link_library(api.load_library(tmp_path / "layers.blend"))
        library.remove_layer("rock")
        library.save(tmp_path / "layers.blend")
        bpy.data.libraries[0].reload()
    else:
        assert planes(terrain)["rock"].min() == 1
        library.remove_layer("rock")
    assert terrain.library.layers == ["grass"]
    assert_same_paint(terrain, before)
    terrain.set_layer("rock", tile_size=2)
    assert_same_paint(terrain, before)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_full_disk_leaves_the_old_library_whole(shared, tmp_path):
    import resource

    path = tmp_path / "layers.blend"
    shared[0].save(path)
    whole = path.read_bytes()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(whole) // 2, limits[1]))
    try:
        with pytest.raises(TerrainError, match=r"layers\.blend: cannot be saved"):
            shared[0].save(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_bytes() == whole and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("kind", ["object", "material", "library"])
def test_a_file_with_other_work_is_not_replaced(bpy, api, shared, tmp_path, kind):
    work = {
        "object": lambda: bpy.data.objects.new("Crate", None),
        "material": lambda: bpy.data.materials.new("Crate"),
        "library": lambda: api.make_library(painted("sand"), "Crate").object,
    }[kind]()
    path = tmp_path / "props.blend"
    bpy.data.libraries.write(str(path), {work}, fake_user=True)
    before = path.read_bytes()
    with pytest.raises(TerrainError, match="holds 'Crate', which would be lost"):
        shared[0].save(path)
    assert path.read_bytes() == before


def test_a_library_saved_in_another_folder_finds_its_pictures_and_holds_no_road_or_terrain(bpy, api, tmp_path):
    project = tmp_path / "project"
    (project / "maps").mkdir(parents=True)
    source = painted("grass", "rock")
    source.set_layer("rock", albedo=saved_color(project / "red.png", (255, 0, 0)), rule={"slope": {"min": 30}})
    source.add_road("road", points=[(-20, 20), (20, 20)])
    source.add_road("rock", points=[(-20, -20), (20, -20)])
    library = api.make_library(source, "Alpine")
    bpy.ops.wm.save_as_mainfile(filepath=str(project / "maps" / "map.blend"))
    bpy.ops.file.make_paths_relative()
    before = spec(source)
    library.save(project / "common" / "ground" / "layers.blend")
    assert spec(source) == before

    moved = project.rename(tmp_path / "moved")
    for file, link in itertools.product(("common/ground/layers.blend", "maps/map.blend"), (True, False)):
        bpy.ops.wm.read_homefile(use_empty=True)
        terrain = painted("grass", "rock")
        terrain.link_library(api.load_library(moved / file, link=link))
        assert len(bpy.data.objects) == 2 or file == "maps/map.blend"
        terrain.paint("road", [(0, 20)], radius=4)
        terrain.export(tmp_path / "out")
        assert layer(terrain, "rock").albedo.path == moved / "red.png" and layer(terrain, "rock").rule.active
