import importlib
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from terrain_splat_addon.base.cache import VERSION_FILES, Cache
from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.export.layers.arrays import build_arrays
from terrain_splat_addon.export.layers.finish import Finish
from terrain_splat_addon.export.layers.pictures import encode_picture
from terrain_splat_addon.pictures.images.source import ImageSource
from terrain_splat_addon.terrain.model.export_settings import TARGETS, ExportSettings
from terrain_splat_addon.terrain.model.layer import Layer
from tests.support import REPO
from tests.support.cli import QUICK, run, small_recipe
from tests.support.pictures import ground, hills, normal_map, save

SETTINGS = ExportSettings(layer_size=16, effort="fastest")


@pytest.fixture
def cache(tmp_path):
    return Cache(tmp_path / "cache")


@pytest.fixture
def layer(tmp_path):
    albedo, normal = save(tmp_path / "a.png", ground(32)), save(tmp_path / "n.png", normal_map(hills(32), 4))
    return Layer(0, albedo=albedo, height=albedo, normal=normal, roughness=albedo)


def build(layer, cache, settings=SETTINGS, target="android", with_height=True):
    return build_arrays([layer], settings, target, finish=Finish(with_height), cache=cache)


@pytest.mark.parametrize("target", TARGETS)
def test_cached_and_fresh_arrays_are_identical(layer, cache, target):
    for each in layer, Layer(1, color=(0.1, 0.5, 0.9)):
        fresh = build(each, None, target=target)
        assert build(each, cache, target=target) == fresh
        assert fresh.encoded == 1
        assert build(each, cache, target=target) == replace(fresh, encoded=0)


def test_names_places_and_shader_values_are_not_in_the_key(tmp_path, layer, cache):
    build(layer, cache)
    packed = ImageSource(tmp_path / "elsewhere.png", layer.normal.path.read_bytes())
    look = {"tint": (1, 0, 0), "normal_strength": 2, "roughness_scale": 2, "height_offset": 0.5, "tile_size": 9}
    other = replace(layer, id=7, name="other", normal=packed, **look)
    assert build(other, cache, replace(SETTINGS, slots=2), target="ios").encoded == 0
    assert build(other, None) == build(layer, None)


def test_whatever_changes_the_bytes_is_in_the_key(layer, cache):
    first = build(layer, cache)
    settings = {"layer_size": 8, "mips": False, "effort": "medium", "albedo_block": "6x6", "normal_block": "4x4"}
    fields = {"normal_convention": "directx", "height_channel": "red", "roughness_channel": "red", "roughness": None}
    for arguments in (
        *({"layer": layer, "settings": replace(SETTINGS, **{name: value})} for name, value in settings.items()),
        *({"layer": replace(layer, **{name: value})} for name, value in fields.items()),
        *({"layer": replace(layer, albedo=None, color=(grey,) * 3)} for grey in (0.1, 0.2)),
        {"layer": layer, "with_height": False},
    ):
        assert build(cache=cache, **arguments) == build(cache=None, **arguments) != first


@pytest.mark.parametrize(("name", "file"), VERSION_FILES.items())
def test_the_files_that_stand_for_the_libraries_hold_their_versions(name, file):
    library = importlib.import_module(name)
    assert library.__version__ in Path(library.__file__).with_name(file).read_text("utf-8")


def test_cached_layers_load_no_decoder_or_encoder(layer):
    script = f"""
import sys
from pathlib import Path
from terrain_splat_addon.export.layers.arrays import Cache, ExportSettings, Layer, build_arrays
from terrain_splat_addon.export.layers.finish import Finish
from terrain_splat_addon.pictures.images.source import ImageSource
layer = Layer(0, albedo=ImageSource(Path({str(layer.albedo)!r})))
for target in "android", "android-etc2":
    build_arrays([layer], ExportSettings(layer_size=8), target, finish=Finish(), cache=Cache())
print(*sorted(name for name in sys.modules if name in ("astc_encoder", "etcpak", "OpenEXR") or "ImagePlugin" in name))
"""
    cold, cached = (subprocess.check_output([sys.executable, "-c", script], cwd=REPO, text=True) for _ in range(2))
    assert (cold.split(), cached.split()) == (["PIL.PngImagePlugin", "astc_encoder", "etcpak"], [])


def test_the_limit_comes_from_the_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("TERRAIN_SPLAT_CACHE_MIB", "1")
    for number in range(9):
        Cache(tmp_path).put(str(number), bytes(300_000))
    assert len(list(tmp_path.iterdir())) == 3
    monkeypatch.setenv("TERRAIN_SPLAT_CACHE_MIB", "2 GB")
    with pytest.raises(TerrainError, match="TERRAIN_SPLAT_CACHE_MIB must be a whole number"):
        Cache(tmp_path)


def test_an_edit_that_keeps_the_size_and_date_is_seen(tmp_path, cache):
    layer = Layer(0, albedo=save(tmp_path / "a.tga", ground(16)))
    first, status = build(layer, cache), layer.albedo.path.stat()
    save(layer.albedo.path, ground(16, seed=9))
    os.utime(layer.albedo.path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert build(layer, cache).albedo != first.albedo


def test_pictures_are_cached_by_their_pixels(cache):
    def encoded(pixels, cache, wrap):
        return encode_picture(pixels, srgb=True, target="android-etc2", settings=SETTINGS, cache=cache, wrap=wrap)

    for _ in range(2):
        for pixels, wrap in (ground(14), True), (ground(14), False), (ground(14)[..., :3], True):
            assert encoded(pixels, cache, wrap) == encoded(pixels, None, wrap)
    assert len(list(cache.folder.iterdir())) == 3


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-1], lambda data: data[:-1] + b"\xa5"])
def test_a_damaged_entry_is_encoded_again_and_mended(layer, cache, damage):
    fresh = build(layer, cache)
    for path in cache.folder.iterdir():
        path.write_bytes(damage(path.read_bytes()))
    assert build(layer, cache) == fresh
    assert build(layer, cache).encoded == 0


def test_a_folder_that_cannot_be_made_only_costs_time(layer):
    assert build(layer, Cache(layer.albedo.path / "cache")) == build(layer, None)


def test_the_least_recently_used_entries_go_and_other_files_stay(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    cache = Cache(tmp_path, limit_bytes=10_000)
    for number in range(30):
        cache.put(str(number), bytes(1000))
        # File dates are too coarse to order such quick steps, so each step ages what is there.
        for path in tmp_path.iterdir():
            os.utime(path, (0, path.stat().st_mtime - 10))
        assert cache.get("0") == bytes(1000)
        assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 10_000
    assert cache.get("1") is None
    cache.put("too large", bytes(20_000))
    assert cache.get("29") == bytes(1000)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_processes_that_write_and_evict_at_once_read_only_whole_entries(tmp_path):
    script = """
from terrain_splat_addon.base.cache import Cache
cache, hits = Cache(limit_bytes=400_000), 0
for step in range(300):
    cache.put(str(step % 12), bytes([step % 12]) * 50_000)
    for key in range(12):
        data = cache.get(str(key))
        assert data in (None, bytes([key]) * 50_000)
        hits += data is not None
assert hits
"""
    environment = os.environ | {"TERRAIN_SPLAT_CACHE": str(tmp_path)}
    workers = [subprocess.Popen([sys.executable, "-c", script], env=environment, cwd=REPO) for _ in range(3)]
    assert [worker.wait() for worker in workers] == [0, 0, 0]
    assert 0 < sum(path.stat().st_size for path in tmp_path.iterdir()) <= 400_000 + 2 * 50_032


def test_no_entry_outlives_the_code_that_made_it(tmp_path):
    for name in "terrain_splat_addon", "shaders":
        shutil.copytree(REPO / name, tmp_path / name)
    recipe = small_recipe(tmp_path / "source", "field", layers=[{"albedo": ground(8)}, "#808080"])
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "TERRAIN_SPLAT_CACHE": str(tmp_path / "cache")}
    flags = "--out", tmp_path / "out", *QUICK, "--classic", "--triangles", 50, "--color-map", 8

    def entries_after_export():
        assert run("export", recipe, *flags, cwd=tmp_path, env=environment).returncode == 0
        return len(list((tmp_path / "cache").iterdir()))

    first = entries_after_export()
    assert entries_after_export() == first > 0
    for edits, name in enumerate(["export/build.py", "terrain/weights/resample.py"], 1):
        module = tmp_path / "terrain_splat_addon" / name
        module.write_text(module.read_text("utf-8") + "EDITED = True\n", "utf-8")
        assert entries_after_export() == first * (1 + edits)
