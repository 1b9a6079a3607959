"""Putting files in place: what is kept, what is removed, and what a failure or a kill leaves."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.export.formats.manifest import verify_export
from terrain_splat_addon.terrain.model.export_settings import ENGINES
from tests.support import REPO, require, terrains
from tests.support.exports import export_recipe, folder_bytes, write_recipe

# Kills itself just before its Nth change to the output folder.
KILLED_EXPORT = """
import os, signal, sys
from pathlib import Path
from terrain_splat_addon.export.output import renames
from tests.support.exports import export_recipe

recipe, root = map(Path, sys.argv[1:3])
if sys.argv[3] == "False":
    # As on a system that cannot exchange two folders.
    renames._MOST_FILES = 0
export_recipe(recipe, root / "finished")
for moment, out in enumerate(sorted(root.glob("killed*/out"))):
    if not os.fork():
        def watch(event, arguments):
            global moment
            writes = event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir")
            writes |= event == "open" and arguments[1] == "w"
            if writes and str(arguments[0]).startswith(str(root)) and (moment := moment - 1) < 0:
                os.kill(os.getpid(), signal.SIGKILL)
        sys.addaudithook(watch)
        export_recipe(recipe, out)
        os._exit(0)
    print(os.wait()[1])
"""


@pytest.fixture
def recipes(tmp_path):
    return [
        write_recipe(tmp_path / f"v{n}", colors, weights=terrains.soft((40, 40), 2, seed=n), size=10 + n)
        for n, colors in enumerate([("#ff0000", "#00ff00"), ("#0000ff", "#ffff00")])
    ]


def visible(folder):
    return {name: data for name, data in folder_bytes(folder).items() if not name.startswith(".")}


def test_unchanged_files_are_not_rewritten(tmp_path, recipes):
    out = tmp_path / "out"
    export_recipe(recipes[0], out)
    before = {path.name: path.stat().st_ino for path in out.iterdir()}
    assert export_recipe(recipes[0], out)["run"] == {"layers_encoded": 0, "files_written": []}
    export_recipe(recipes[0], out, layer_size=16)
    replaced = {path.name for path in out.iterdir() if path.stat().st_ino != before[path.name]}
    assert replaced == {"albedo.ktx2", "normal.ktx2", "report.json", "terrain.json"}


def test_only_our_own_leftovers_are_removed(tmp_path, recipes):
    out = tmp_path / "out"
    export_recipe(recipes[0], out, tiles=(2, 1))
    for name in "notes.txt", "tile_0_0/index.ktx2.meta", "tile_0_0/height.png":
        (out / name).write_text("mine")
    export_recipe(recipes[0], out, normals=False)
    export_recipe(recipes[0], tmp_path / "fresh", normals=False)
    mine = dict.fromkeys(["notes.txt", "tile_0_0/index.ktx2.meta", "tile_0_0/height.png"], b"mine")
    assert folder_bytes(out) == folder_bytes(tmp_path / "fresh") | mine
    assert not (out / "tile_1_0").exists()


@pytest.mark.parametrize(("name", "content"), [("height.png", "my source"), ("terrain.json", '{"trees": 3}')])
def test_a_file_that_no_export_wrote_is_not_replaced(tmp_path, recipes, name, content):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / name).write_text(content)
    with pytest.raises(TerrainError, match=name):
        export_recipe(recipes[0], tmp_path / "out")
    assert folder_bytes(tmp_path / "out") == {name: content.encode()}


def test_a_manifest_cannot_have_files_outside_its_folder_removed(tmp_path, recipes):
    out = tmp_path / "out"
    export_recipe(recipes[0], out)
    shutil.copy(out / "height.raw", tmp_path / "precious")
    manifest = json.loads((out / "terrain.json").read_text())
    manifest["files"] |= dict.fromkeys(["../precious", str(tmp_path / "precious")], manifest["files"]["height.raw"])
    (out / "terrain.json").write_text(json.dumps(manifest))
    export_recipe(recipes[1], out)
    assert (tmp_path / "precious").exists()


def test_an_export_of_a_newer_format_is_left_alone(tmp_path, recipes):
    out = tmp_path / "out"
    export_recipe(recipes[0], out)
    (out / "terrain.json").write_text((out / "terrain.json").read_text().replace('"format": 3', '"format": 99', 1))
    before = folder_bytes(out)
    with pytest.raises(TerrainError, match="format 99"):
        export_recipe(recipes[1], out)
    assert folder_bytes(out) == before


@pytest.mark.parametrize("name", ["weights.ktx2", "terrain.json"])
def test_a_damaged_export_is_found_out_and_mended(tmp_path, recipes, name):
    out = tmp_path / "out"
    export_recipe(recipes[0], out)
    whole = folder_bytes(out)
    (out / name).write_bytes(whole[name][:100])
    with pytest.raises(TerrainError, match=f"{name}.*export again"):
        verify_export(out)
    export_recipe(recipes[0], out)
    assert folder_bytes(out) == whole


@pytest.mark.parametrize(("has_previous", "exchanges"), [(True, True), (False, True), (True, False)])
def test_a_kill_at_any_moment_leaves_the_old_export_or_the_new_one(tmp_path, recipes, has_previous, exchanges):
    (tmp_path / "previous").mkdir()
    if has_previous:
        export_recipe(recipes[0], tmp_path / "previous", normals=False, id_map=True)
    (tmp_path / "previous" / "notes.txt").write_text("mine")
    folders = [shutil.copytree(tmp_path / "previous", tmp_path / f"killed{moment:02}/out") for moment in range(70)]
    command = sys.executable, "-c", KILLED_EXPORT, recipes[1], tmp_path, str(exchanges)
    statuses = subprocess.run(command, capture_output=True, text=True, check=True, timeout=300, cwd=REPO).stdout.split()
    assert statuses[0] == "9" and statuses[-1] == "0"

    (tmp_path / "finished" / "notes.txt").write_text("mine")
    previous, finished, seen = visible(tmp_path / "previous"), visible(tmp_path / "finished"), set()
    for out in folders[: statuses.index("0") + 1]:
        seen.add("old" if visible(out) == previous else "new" if visible(out) == finished else "between")
        if not visible(out).items() >= finished.items() and visible(out) != previous:
            with pytest.raises(TerrainError, match="torn"):
                verify_export(out)
        export_recipe(recipes[1], out)
        assert folder_bytes(out) == folder_bytes(tmp_path / "finished")
        assert list(out.parent.iterdir()) == [out]
    assert seen == ({"old", "new"} if exchanges else {"old", "between", "new"})


def test_the_folder_stays_the_same_one_and_unchanged_files_keep_their_dates(tmp_path, recipes):
    out = tmp_path / "out"
    export_recipe(recipes[0], out)
    (out / "link").symlink_to("gone")
    (out / "empty").mkdir()
    os.utime(out / "index.ktx2", (1000, 1000))
    before = out.stat().st_ino
    export_recipe(recipes[0], out, layer_size=16)
    assert (out.stat().st_ino, (out / "index.ktx2").stat().st_mtime) == (before, 1000)
    assert (out / "link").is_symlink() and (out / "empty").is_dir()


@pytest.mark.parametrize("name", ["terrain.frag", "terrain.json", "height.png"])
def test_an_edited_file_is_set_aside_and_named(tmp_path, recipes, name):
    out = tmp_path / "out"
    export_recipe(recipes[0], out)
    whole = folder_bytes(out)
    edits = {}
    for number, aside in enumerate([f"{name}.edited", f"{name}.edited2"]):
        edits[aside] = whole[name].replace(b"{", b'{"mine": %d,' % number, 1) + b" " * (number + 1)
        (out / name).write_bytes(edits[aside])
        assert aside in export_recipe(recipes[0], out)["notes"][0]
    assert folder_bytes(out) == whole | edits


def test_converted_line_ends_are_no_edit(tmp_path, recipes):
    out = tmp_path / "out"
    export_recipe(recipes[0], out)
    whole = folder_bytes(out)
    (out / "terrain.frag").write_bytes(whole["terrain.frag"].replace(b"\n", b"\r\n"))
    assert "warnings" not in export_recipe(recipes[0], out)["run"]
    assert folder_bytes(out) == whole


def test_a_full_disk_leaves_the_previous_export_whole(tmp_path, recipes):
    disk = tmp_path / "disk"
    disk.mkdir()
    mounted = os.name == "posix" and subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=256k", "none", disk], check=False
    )
    require(mounted and mounted.returncode == 0, "the right to mount a small disk")
    try:
        export_recipe(recipes[0], disk / "out")
        before = folder_bytes(disk)
        for folder in "out", "new/out":
            with pytest.raises(TerrainError, match="No space left"):
                export_recipe(recipes[1], disk / folder, layer_size=128)
        assert folder_bytes(disk) == before
        assert [path.name for path in disk.iterdir()] == ["out"]
    finally:
        subprocess.run(["umount", disk], check=True)


def test_an_export_of_each_engine_is_whole_in_a_clone_that_converts_line_ends(tmp_path, recipes):
    def git(*arguments):
        settings = "core.autocrlf=true", "user.name=test", "user.email=test@example.invalid", "commit.gpgsign=false"
        flags = [part for setting in settings for part in ("-c", setting)]
        subprocess.run(["git", *flags, *arguments], cwd=tmp_path / "game", check=True, capture_output=True)

    require(shutil.which("git"), "Git")
    for engine in ENGINES:
        export_recipe(recipes[0], tmp_path / "game" / engine, engine=engine, classic=True, layer_size=8)
    (tmp_path / "game" / "notes.txt").write_bytes(b"converted\n")
    git("init")
    git("add", ".")
    git("commit", "-m", "Add terrains")
    git("clone", ".", tmp_path / "clone")
    assert (tmp_path / "clone" / "notes.txt").read_bytes() == b"converted\r\n"
    for engine in ENGINES:
        assert verify_export(tmp_path / "clone" / engine)["engine"] == engine
