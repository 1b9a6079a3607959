import http.client
import json
import shutil
import socket
import subprocess
import sys
import time
from urllib.parse import urlsplit

import pytest

from terrain_splat_addon.base.limits import PHONE_TRIANGLES
from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.views.viewer import serve
from terrain_splat_addon.views.viewer.site import own_file
from tests.support.exports import export_recipe, write_recipe
from tests.web.browser import viewing


def get(url, path, **headers):
    connection = http.client.HTTPConnection(urlsplit(url).netloc)
    connection.request("GET", path, headers=headers)
    with connection.getresponse() as response:
        return response.status, response.read()


def test_only_the_files_that_the_manifest_lists_are_served(exports, tmp_path):
    for name in "north", "south", "shared_layers":
        shutil.copytree(exports / name, tmp_path / name)
    for place in "", "south", "shared_layers":
        (tmp_path / place / "notes.txt").write_text("private")
    with viewing(tmp_path / "south") as url:
        assert get(url, "/export/index.ktx2") == (200, (tmp_path / "south/index.ktx2").read_bytes())
        albedo = next((tmp_path / "shared_layers").glob("albedo*.ktx2"))
        assert get(url, f"/shared_layers/{albedo.name}") == (200, albedo.read_bytes())
        (tmp_path / "south/height.raw").unlink()
        (tmp_path / "south/height.raw").symlink_to(tmp_path / "notes.txt")
        for path in (
            *("/export/", "/export/notes.txt", "/export/../notes.txt", "/export/%2e%2e/notes.txt", "/export/%00"),
            *("/shared_layers/notes.txt", "/north/terrain.json", "/page/../site.py", "/export/height.raw"),
        ):
            assert get(url, path)[0] == 404, path
        assert get(url, "/", Host="localhost:1")[0] == 200
        assert get(url, "/", Host="elsewhere.invalid")[0] == 403


def test_a_reload_shows_a_new_export(tmp_path):
    recipe = write_recipe(tmp_path, ["#ff0000"])
    export_recipe(recipe, tmp_path / "out")
    with viewing(tmp_path / "out") as url:
        assert get(url, "/export/mesh.glb")[0] == 404
        export_recipe(recipe, tmp_path / "out", triangles=10)
        assert get(url, "/export/mesh.glb")[0] == 200


def test_an_export_without_glsl_gets_the_shaders_of_a_generic_one(exports, tmp_path):
    folder = shutil.copytree(exports / "budget", tmp_path / "budget")
    manifest = json.loads((folder / "terrain.json").read_text())
    del manifest["arrays_by_target"]["raw"]["shader"]
    (folder / "terrain.json").write_text(json.dumps(manifest | {"engine": "godot"}))
    with viewing(folder) as url:
        shaders = json.loads(get(url, "/shaders/raw")[1])
    assert shaders["indexed"] == [(folder / f"terrain.{end}").read_text() for end in ("vert", "frag")]


def test_the_viewer_beside_blender_ends_when_its_parent_is_killed(exports):
    script = """if True:
        import sys, time, pathlib
        from terrain_splat_addon.views.viewer.viewer_process import ViewerProcess
        viewer = ViewerProcess(pathlib.Path(sys.argv[1]))
        while not viewer.poll() and not viewer.addresses:
            time.sleep(0.05)
        print(*viewer.addresses, flush=True)
        sys.stdin.read()"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script, exports / "letter"], **pipes) as parent:
        [url] = parent.stdout.readline().split()
        assert get(url, "/export/terrain.json")[0] == 200
        parent.kill()
    with pytest.raises((ConnectionError, http.client.IncompleteRead)):
        for _ in range(300):
            get(url, "/")
            time.sleep(0.1)


def test_the_page_and_the_sidebar_warn_at_the_same_number_of_triangles():
    assert f"PHONE_TRIANGLES = {PHONE_TRIANGLES:_};" in own_file("/page/facts.js")[1].decode()


def test_what_cannot_be_served_says_why(exports, tmp_path):
    with pytest.raises(TerrainError, match=r"holds no terrain\.json; give the folder"):
        serve(tmp_path / "nowhere")
    with pytest.raises(TerrainError, match=r"view one of .*budget, .*hills"):
        serve(exports)
    (shutil.copytree(exports / "hills", tmp_path / "torn") / "index.ktx2").unlink()
    with pytest.raises(TerrainError, match=r"index\.ktx2 is missing"):
        serve(tmp_path / "torn")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for port in taken.getsockname()[1], 70000:
            with pytest.raises(TerrainError, match=rf"cannot listen on 127\.0\.0\.1 port {port}"):
                serve(exports / "hills", port=port)
