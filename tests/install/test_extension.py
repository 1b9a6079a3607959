import importlib.util
import io
import json
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import numpy as np
import OpenEXR
import pytest

import terrain_splat_addon
from tests.support import REPO, require
from tests.support.exports import folder_bytes, read_manifest, shipped_weights, write_recipe
from tests.support.pictures import noise

USE_EXTENSION = "use_extension.py"
WHEEL_TAGS = {"linux_x64": "manylinux", "macos_arm64": "arm64", "macos_x64": "macosx_10", "windows_x64": "win_amd64"}


def build(folder, *arguments):
    require(importlib.util.find_spec("bpy"), "Blender")
    subprocess.run([sys.executable, REPO / "tools/build_extension.py", "--out", folder, *arguments], check=True)
    return sorted(folder.iterdir())


@pytest.fixture(scope="module")
def linux_zip(tmp_path_factory):
    [archive] = build(tmp_path_factory.mktemp("zip"), "--platform", "linux-x64")
    return archive


@pytest.fixture
def run(tmp_path):
    """Run a command in a clean profile, beside a recipe that needs each of the wheels."""
    layers = [{"name": "grass", "albedo": noise((32, 32, 3))}, {"name": "sand", "color": "#c0b080"}]
    write_recipe(tmp_path / "field", layers, heightmap="hill.exr")
    OpenEXR.File({}, {"Y": np.linspace(3, 9, 33 * 33, dtype="f4").reshape(33, 33)}).write(f"{tmp_path}/field/hill.exr")
    shutil.copy(Path(__file__).with_name(USE_EXTENSION), tmp_path)
    (tmp_path / "profile").mkdir()
    clean = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "BLENDER_"))}
    clean |= {"BLENDER_USER_RESOURCES": str(tmp_path / "profile"), "TERRAIN_SPLAT_CACHE": str(tmp_path / "cache")}

    def run(*command, status=0):
        done = subprocess.run(command, cwd=tmp_path, env=clean, capture_output=True, text=True, timeout=200)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


def check_painted_export(folder):
    for path in json.loads((folder / "libraries.json").read_text()).values():
        assert Path(path).is_relative_to(folder / "profile")
    manifest, weights = read_manifest(folder / "painted"), shipped_weights(folder / "painted")
    assert [layer["name"] for layer in manifest["layers"]] == ["grass", "sand"]
    assert (manifest["bounds"]["min"][2], manifest["bounds"]["max"][2]) == pytest.approx((3, 9))
    assert weights[16, 16].tolist() == [0, 1]
    assert weights[0, 0].tolist() == [1, 0]


def test_the_versions_agree():
    manifest, project = (
        tomllib.loads((REPO / f"{name}.toml").read_text()) for name in ("blender_manifest", "pyproject")
    )
    assert manifest["version"] == project["project"]["version"] == terrain_splat_addon.__version__


def test_each_platform_gets_a_valid_zip_with_its_own_wheels_for_both_pythons(tmp_path):
    for archive, (platform, tag) in zip(build(tmp_path), WHEEL_TAGS.items(), strict=True):
        assert archive.name == f"terrain_splat-{terrain_splat_addon.__version__}-{platform}.zip"
        with zipfile.ZipFile(archive) as opened:
            names = opened.namelist()
            for name in (name for name in names if name.endswith(".whl")):
                with zipfile.ZipFile(io.BytesIO(opened.read(name))) as wheel:
                    # Blender 4.3 unzips a wheel as it is, so what lies in .data is never found.
                    assert not [path for path in wheel.namelist() if ".data/" in path]
                    [record] = (path for path in wheel.namelist() if path.endswith("/RECORD"))
                    listed = {line.split(",")[0] for line in wheel.read(record).decode().splitlines()}
                    assert {path for path in wheel.namelist() if not path.endswith("/")} <= listed
        assert {"__init__.py", "LICENSE", "shaders/LICENSE", "shaders/blend.glsl"} <= set(names)
        assert not [name for name in names if "__pycache__" in name]
        wheels = [Path(name).stem.lower().split("-") for name in names if name.endswith(".whl")]
        assert all(tag in system or system == "any" for *_, system in wheels)
        for python in "cp311", "cp313":
            usable = sorted(name for name, *_, abi, _ in wheels if abi in (python, "abi3", "none"))
            assert usable == [
                "archspec",
                "astc_encoder_py",
                "etcpak",
                "filelock",
                "openexr",
                "pillow",
                "texture2ddecoder",
            ]
        # Of two wheels of a library, Blender 4.2.0 unpacks the later by name.
        assert "cp313" not in {name: abi for name, *_, abi, _ in sorted(wheels)}.values()


def test_the_zip_paints_exports_and_offers_the_command_line_in_a_clean_blender(linux_zip, run, tmp_path):
    require(blender := os.environ.get("BLENDER_EXECUTABLE"), "BLENDER_EXECUTABLE")
    assert "Success" in run(blender, "--command", "extension", "validate", linux_zip)
    run(blender, "--command", "extension", "install-file", "--repo", "user_default", "--enable", linux_zip)
    run(blender, "--background", "--python-exit-code", "1", "--python", USE_EXTENSION)
    check_painted_export(tmp_path)

    command = blender, "--command", "terrain_splat"
    run(*command, "import", "field/recipe.toml", "--out", "imported.blend")
    assert (tmp_path / "imported.blend").is_file()
    targets = "--target", "android", "--target", "android-etc2"
    run(*command, "export", "field.blend", "--out", "again", *targets, "--layer-size", "32", "--engine", "three")
    assert folder_bytes(tmp_path / "again") == folder_bytes(tmp_path / "painted")
    assert "absent.toml" in run(*command, "export", "absent.toml", "--out", "nothing", status=1)
    assert "usage: blender --command terrain_splat" in run(*command, "export", status=2)


@pytest.mark.every_module
def test_the_zip_works_with_only_what_blender_ships(linux_zip, run, tmp_path):
    run(sys.executable, "-m", "venv", "--without-pip", "bare")
    [site] = tmp_path.glob("bare/lib/*/site-packages")
    installed = Path(np.__file__).parents[1]
    for name in "bpy", "numpy", "numpy.libs", "requests", "urllib3", "idna", "certifi", "charset_normalizer":
        (site / name).symlink_to(installed / name)
    script = (
        "import bpy, os, runpy, sys;"
        "bpy.ops.extensions.package_install_files(filepath=sys.argv[1], repo='user_default', enable_on_install=True);"
        "runpy.run_path(sys.argv[2]); os._exit(0)"
    )
    run(tmp_path / "bare/bin/python", "-c", script, linux_zip, USE_EXTENSION)
    check_painted_export(tmp_path)
