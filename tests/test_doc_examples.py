"""The manual's recipes, scripts and commands run as they are written, on small files with the names that they use."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from terrain_splat_addon.cli.parser import parse
from terrain_splat_addon.terrain.recipe.load import snapshot_recipe
from terrain_splat_addon.terrain.recipe.parse import parse_recipe
from tests.support import REPO, cli

PAGES = [REPO / "README.md", *sorted((REPO / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def examples(language):
    return [
        pytest.param(block, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, block in enumerate(blocks(page, language))
    ]


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("terrain-splat ")]


RECIPE = blocks(REPO / "docs/recipe.md", "toml")[0]


@pytest.fixture
def folder(bpy, tmp_path, monkeypatch):
    """The working folder, with the first recipe of its page and the files that the examples name."""
    monkeypatch.chdir(tmp_path)
    # Blender takes the working folder from this.
    monkeypatch.setenv("PWD", str(tmp_path))
    for name in "textures", "tiles":
        Path(name).mkdir()
    for name in "textures/grass_color", "granite", "macro", "puddles":
        Image.new("RGB", (8, 8), "olive").save(f"{name}.png")
    Image.new("RGB", (8, 8), (128, 128, 255)).save("textures/grass_normal.png")
    Image.new("RGB", (17, 17), "red").save("weights.png")
    heights = np.add.outer(np.arange(17), 2 * np.arange(33)).astype(np.uint16) * 500
    Image.fromarray(heights[:, :17]).save("height.png")
    for column in 0, 1:
        Image.fromarray(heights[:, 16 * column :][:, :17]).save(f"tiles/Height_x{column}_y0.png")
    Path("layers.toml").write_text("".join(f'[[layer]]\nname = "{name}"\n' for name in ("grass", "rock", "sand")))
    # These keep the exports quick. The recipe ends in its [export] table.
    Path("recipe.toml").write_text(RECIPE + "layer_size = 8\n[shading]\ndistant_detail = 0\n")
    return tmp_path


@pytest.mark.parametrize("text", examples("toml"))
def test_a_recipe_loads(bpy, folder, text):
    for name in re.findall(r'"(\w+\.glb)"', text):
        bpy.ops.mesh.primitive_cone_add(vertices=4)
        bpy.ops.export_scene.gltf(filepath=name, use_selection=True)
    Path("recipe.toml").write_text(RECIPE + text if text.startswith("[") else text)
    snapshot = snapshot_recipe(parse_recipe(folder / "recipe.toml"))
    assert set(re.findall(r'\[\[layer]].*\nname = "(\w+)"', text)) <= {layer.name for layer in snapshot.spec.layers}


@pytest.mark.parametrize("script", examples("python"))
def test_a_script_runs(bpy, folder, script):
    from terrain_splat_addon import api

    names = {"api": api}
    if "west" in script:
        for name, x in ("west", 0), ("east", 100):
            bpy.ops.mesh.primitive_grid_add(size=100, location=(x, 0, 0))
            names[name] = api.make_terrain(bpy.context.object, 17, "grass")
            names[name].add_layer("rock")
    elif "import_recipe" not in script:
        names["terrain"] = api.import_recipe("recipe.toml")
    exec(script, names)
    assert all(Path(name).exists() for name in re.findall(r'(?:export\(|save\(|filepath=)"([^"]+)"', script))


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.stem)
def test_a_pages_commands_succeed(bpy, folder, page):
    from terrain_splat_addon import api

    shutil.copytree(".", "levels", ignore=shutil.ignore_patterns("levels", "tiles"))
    if "valley.blend" in page.read_text("utf-8"):
        api.import_recipe("recipe.toml")
        bpy.ops.wm.save_as_mainfile(filepath="valley.blend")
    for arguments in commands(page):
        # These wait for a browser or a cluster, so they are only parsed.
        if arguments[0] == "view" or "--scheduler" in arguments:
            parse(arguments, "terrain-splat")
        else:
            done = cli.run(*arguments)
            assert done.returncode == 0, done.stderr
