"""Other exports, and other programs, that use the folder at the same time."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from terrain_splat_addon.base import lock
from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.export.formats.manifest import verify_export
from terrain_splat_addon.export.output import publish
from tests.support import REPO
from tests.support.cli import QUICK, main, small_recipe
from tests.support.exports import export_recipe, folder_bytes

HOLDER = """
import sys
from pathlib import Path
from terrain_splat_addon.base.lock import locked

with locked(Path(sys.argv[1]), 0):
    print("locked", flush=True)
    sys.stdin.read()
"""
# Publishes its own version again and again, and after each looks for a tear while nobody writes.
RIVAL = """
import sys
from pathlib import Path
from terrain_splat_addon.export.formats.manifest import verify_export
from terrain_splat_addon.export.output.publish import reserved
from tests.support.exports import export_recipe

recipe, out, slots = Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3])
print("ready", flush=True)
sys.stdin.read()
for turn in range(12):
    export_recipe(recipe, out, slots=slots, classic=bool(turn % 2), layer_size=8)
    with reserved(out):
        verify_export(out)
"""


def started(script, *arguments):
    command = sys.executable, "-c", script, *map(str, arguments)
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=REPO)
    assert process.stdout.readline()
    return process


def test_exports_that_race_for_one_folder_never_tear_it(tmp_path):
    recipe = small_recipe(tmp_path, "field")
    rivals = [started(RIVAL, recipe, tmp_path / "out", slots) for slots in (2, 3, 4)]
    for rival in rivals:
        rival.stdin.close()
    assert [rival.wait(200) for rival in rivals] == [0, 0, 0]
    listed = {*verify_export(tmp_path / "out")["files"], "terrain.json", ".gitattributes"}
    assert folder_bytes(tmp_path / "out").keys() == listed


@pytest.mark.parametrize(("folder", "flags"), [("out", ()), ("out", ("--share-layers",))])
def test_a_folder_in_use_is_refused_by_name_until_its_user_is_killed(tmp_path, folder, flags, monkeypatch, capsys):
    monkeypatch.setattr(publish, "PATIENCE_SECONDS", 0.1)
    command = "export", small_recipe(tmp_path, "field"), "--out", tmp_path / "out", *QUICK, *flags
    with started(HOLDER, tmp_path / folder) as holder:
        assert main(*command) == 1
        assert f"{tmp_path / folder}: another export is writing there" in capsys.readouterr().err
        assert not list(tmp_path.rglob("*.json"))
        holder.kill()
    assert main(*command) == 0
    assert not list(tmp_path.rglob(lock.LOCK))


@pytest.fixture
def exported(tmp_path):
    """A recipe, and a folder with an export that the next will change."""
    recipe = small_recipe(tmp_path, "field")
    export_recipe(recipe, tmp_path / "out", slots=2, id_map=True)
    return recipe, tmp_path / "out"


def deny(monkeypatch, name, times):
    """As Windows does while another program has the file open."""
    denials = iter(range(times))

    def denying(real):
        def move(source, target):
            if Path(target).name == name and next(denials, None) is not None:
                raise PermissionError(13, "The process cannot access the file")
            return real(source, target)

        return move

    monkeypatch.setattr(os, "rename", denying(os.rename))
    monkeypatch.setattr(os, "replace", denying(os.replace))


@pytest.mark.parametrize("name", ["weights.ktx2", "terrain.json", "layer_ids.raw"])
def test_a_file_that_stays_open_is_found_before_the_first_swap(exported, name, monkeypatch):
    recipe, out = exported
    before = folder_bytes(out)
    monkeypatch.setattr(lock, "_BRIEF_SECONDS", 0.1)
    deny(monkeypatch, name, 1000)
    with pytest.raises(TerrainError, match=f"{name}: is open in another program"):
        export_recipe(recipe, out)
    assert folder_bytes(out) == before


def test_a_file_that_is_open_briefly_is_waited_for(exported, monkeypatch):
    deny(monkeypatch, "weights.ktx2", 2)
    export_recipe(*exported)
    assert verify_export(exported[1])["control"]["slots"] == 3


def test_what_is_read_only_is_found_before_the_first_swap(exported, monkeypatch):
    before = folder_bytes(exported[1])
    # Tests may run as root, to whom nothing is read-only.
    monkeypatch.setattr(os, "access", lambda _path, mode: mode != os.W_OK)
    with pytest.raises(TerrainError, match="is read-only, as are"):
        export_recipe(*exported)
    assert folder_bytes(exported[1]) == before
