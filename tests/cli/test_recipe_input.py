"""Recipes as people type and save them."""

import numpy as np
import pytest

from terrain_splat_addon import cli
from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.terrain.recipe.parse import parse_recipe
from tests.support import pictures
from tests.support.exports import export_recipe, folder_bytes, read_manifest

HEAD = 'name = "vallée"\nsize = [40, 30]\n'
LAYER = '[[layer]]\nname = "grass"\n'
CLEAN = f'{HEAD}splatmaps = ["mes cartes/poids é.PNG"]\n{LAYER}color = "#40a040"\n[[layer]]\nname = "rock"\n'


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("cartes/", "cartes\\\\").encode(),
        CLEAN.replace('"mes cartes/poids é.PNG"', "'.\\mes cartes\\poids é.PNG'").encode(),
        CLEAN.replace('["mes cartes/poids é.PNG"]', '"mes cartes/poids é.PNG"').replace("40,", "40.0,").encode(),
        CLEAN.replace("mes cartes", "Mes Cartes").replace(".PNG", ".png").encode(),
        CLEAN.replace("#40a040", "40A040").rstrip().encode(),
    ],
)
def test_other_ways_to_save_a_recipe_give_the_same_export(tmp_path, saved):
    (tmp_path / "mes cartes").mkdir()
    pictures.save(tmp_path / "mes cartes" / "poids é.PNG", pictures.noise((9, 9, 3)) * np.uint8([1, 1, 0]))
    for name, data in ("clean", CLEAN.encode()), ("saved", saved):
        (tmp_path / f"{name}.toml").write_bytes(data)
        export_recipe(tmp_path / f"{name}.toml", tmp_path / name)
    assert folder_bytes(tmp_path / "saved") == folder_bytes(tmp_path / "clean")


def test_name_size_and_one_layer_are_enough(tmp_path):
    (tmp_path / "recipe.toml").write_text(HEAD + "[[layer]]", "utf-8")
    export_recipe(tmp_path / "recipe.toml", tmp_path / "out")
    control = read_manifest(tmp_path / "out")["control"]
    assert (control["width"], control["height"]) == (513, 385)


FAULTS = {
    f'{HEAD}heigthmap = "a.png"\n{LAYER}': "did you mean 'heightmap'?",
    f"{HEAD}{LAYER}tilesize = 2": "layer 'grass': unknown key 'tilesize'; did you mean 'tile_size'?",
    f"{HEAD}{LAYER}rule.slope.mni = 2": "did you mean 'min'?",
    f'{HEAD}{LAYER}heightmap = "a.png"': "move it above the first [[layer]]",
    f'{HEAD}{LAYER}[export]\ntargets = ["andriod"]': "did you mean 'android'?",
    f'{HEAD}[layer]\nname = "a"': "double brackets",
    f'{HEAD}[[layer]]\nname = " "': "name is empty",
    f"{HEAD}{LAYER}{LAYER}": "2 layers are named 'grass'",
    f"{HEAD}{LAYER}tile_size = nan": "tile_size must be a finite number",
    f"{HEAD}{LAYER}tile_size = 0": "tile_size must be at least",
    f"{HEAD}{LAYER}tile_size = {'9' * 400}": "tile_size",
    f'{HEAD}{LAYER}tile_size = "4"': "tile_size must be a number",
    f'{HEAD}{LAYER}color = "green"': "color must be",
    f'name = "a"\nsize = [nan, 1]\n{LAYER}': "size must be",
    f'{HEAD}heightmap = "maps\\height.png"\n{LAYER}': "backslashes",
    f'{HEAD}heightmap = "maps\\new.png"\n{LAYER}': "backslashes",
    f'{HEAD}{LAYER}albedo = "gone.png"': "gone.png",
    f'{HEAD}{LAYER}albedo = "cut.png"': "cut.png",
    f'{HEAD}{LAYER}albedo = "huge.png"': "16384",
    f'{HEAD}id_map = "ids.png"\n{LAYER}': "ids.png",
    f'{HEAD}splatmaps = ["nan.tif"]\n{LAYER}': "nan.tif",
    f'{HEAD}id_map = "ids.png"\nsplatmaps = ["ids.png"]\n{LAYER}': "keep only one",
    f"{HEAD}control_size = 4098\n{LAYER}": "4097",
    HEAD + "[[layer]]\n" * 257: "the limit is 256",
    f"{HEAD}{LAYER}" + '[[stage]]\nfirst = "constant"\n' * 9: "at most 8 stages",
    f'{HEAD}{LAYER}[[stage]]\npreset = "macro"': "reads a texture but has none",
    f'{HEAD}{LAYER}[export]\ntargets = "ios-pvrtc"\nengine = "godot"': "use ios",
    f"format = 2\n{HEAD}{LAYER}": "update Terrain Splat",
    f"{HEAD}{LAYER}".encode("utf-16"): "save it as UTF-8",
    f"name = \u201ca\u201d\nsize = 1\n{LAYER}": "in 'name = \\u201ca\\u201d'",
    "": "needs the key 'name'",
}


@pytest.mark.parametrize(("text", "cause"), FAULTS.items(), ids=FAULTS.values())
def test_a_fault_is_named_with_its_file_and_nothing_is_written(tmp_path, capsys, text, cause):
    (tmp_path / "cut.png").write_bytes(pictures.png(pictures.noise((64, 64, 3)))[:500])
    (tmp_path / "huge.png").write_bytes(pictures.png(pictures.noise((1, 1, 3)), claimed_size=(60000, 60000)))
    pictures.save(tmp_path / "ids.png", np.ones((4, 4), np.uint8))
    pictures.save(tmp_path / "nan.tif", np.full((4, 4), np.nan, np.float32))
    recipe = tmp_path / "my recipe.toml"
    recipe.write_bytes(text if isinstance(text, bytes) else text.encode())
    assert cli.main(["export", str(recipe), "--out", str(tmp_path / "out"), "--quiet"]) == 1
    message = capsys.readouterr().err
    assert cause in message and str(recipe) in message
    assert not (tmp_path / "out").exists()


VALUES = [
    "1",
    "-1",
    "1e99",
    "9" * 400,
    "inf",
    '""',
    '"x"',
    "true",
    "[]",
    "[1, 2]",
    '["x"]',
    "[[1]]",
    "{}",
    "{a = 1}",
    "2020-01-01",
]
KEYS = {
    "": ["format", "size", "control_size", "heightmap", "height_range", "raw_size", "splatmaps", "stage", "shading"],
    "layer.": ["name", "albedo", "color", "mask", "tile_size", "cliff", "rule", "rule.slope", "rule.noise.seed"],
    "stage.": ["name", "preset", "constant", "scale", "coordinates"],
    "export.": ["slots", "targets", "tiles", "max_memory", "layer_size"],
}


@pytest.mark.parametrize(("table", "key"), [(table, key) for table, keys in KEYS.items() for key in keys])
def test_a_value_of_any_type_is_taken_or_refused_by_name(tmp_path, table, key):
    path = tmp_path / "recipe.toml"
    for value in VALUES:
        lines = {name: f"{key} = {value}\n" if name == table else "" for name in KEYS}
        size = "" if key == "size" else "size = 1\n"
        stage = f'[[stage]]\nfirst = "constant"\n{lines["stage."]}' if table == "stage." else ""
        path.write_text(f'name = "a"\n{size}{lines[""]}[[layer]]\n{lines["layer."]}{stage}[export]\n{lines["export."]}')
        try:
            assert parse_recipe(path).spec.name == "a"
        except TerrainError as error:
            assert key.rpartition(".")[2] in str(error) or "format" in str(error)
