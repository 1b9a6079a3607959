"""Recipes that include a library."""

import numpy as np
import pytest

from terrain_splat_addon.base.inputs import collecting_inputs
from terrain_splat_addon.cli.sources import find_sources
from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.terrain.recipe.load import load_recipe
from terrain_splat_addon.terrain.recipe.parse import parse_recipe
from tests.library.terrains import saved_color

GRASS = '[[layer]]\nname = "grass"\nid = 4\n'
ROCK = '[[layer]]\nname = "rock"\nid = 7\nalbedo = "red.png"\n'
SHADING = "[shading]\nheight_blend = true\n"


@pytest.fixture
def recipe(tmp_path):
    (tmp_path / "common").mkdir()
    saved_color(tmp_path / "common" / "red.png", (255, 0, 0))
    saved_color(tmp_path / "splat.png", (0, 255, 0))

    def write(text="", library=GRASS + ROCK + SHADING):
        (tmp_path / "common" / "layers.toml").write_text(library)
        start = 'name = "glen"\nsize = 10\ncontrol_size = 8\nlibrary = "common/layers.toml"\n'
        (tmp_path / "glen.toml").write_text(start + text)
        return tmp_path / "glen.toml"

    return write


def test_a_recipe_takes_changes_and_adds_to_its_librarys_layers(recipe, tmp_path):
    path = recipe(
        '[[layer]]\nname = "mud"\ncolor = "#432"\n[[layer]]\nname = "rock"\ntile_size = 9\nmask = "splat.png"'
    )
    with collecting_inputs() as inputs:
        parsed = parse_recipe(path)
    assert [(layer.name, layer.id) for layer in parsed.spec.layers] == [("grass", 4), ("rock", 7), ("mud", 0)]
    rock = parsed.spec.layers[1]
    assert (rock.albedo.path, rock.tile_size) == (tmp_path / "common" / "red.png", 9)
    assert parsed.masks[7].path == tmp_path / "splat.png" and parsed.spec.shading.height_blend
    assert str(tmp_path / "common" / "layers.toml") in map(str, inputs)
    assert [source.path for source in find_sources([tmp_path])] == [path]


def test_named_channels_outlast_a_change_of_the_librarys_order(recipe):
    for key in "splatmaps", "id_map":
        with pytest.raises(TerrainError, match=r'map_layers = \["grass", "rock"\]'):
            parse_recipe(recipe(f'{key} = "splat.png"'))
    text = 'splatmaps = "splat.png"\nmap_layers = ["grass", "rock"]'
    for library in GRASS + ROCK, ROCK + GRASS:
        assert np.all(load_recipe(parse_recipe(recipe(text, library))).paint.to_dense([7]) == 1)


@pytest.mark.parametrize(
    ("text", "library", "message"),
    [
        ('map_layers = ["grass", "rock"]', GRASS, "there is no layer 'rock'"),
        ('[[layer]]\nname = "rock"\nmask = "splat.png"', GRASS, r"'rock' is not in .*layers\.toml"),
        ('[[layer]]\nname = "grass"\n[[layer]]\nname = "grass"\ncolor = "#123"', GRASS, "unique"),
        ("", 'library = "layers.toml"\n' + GRASS, r"layers\.toml: unknown key 'library'"),
        ("", GRASS + 'mask = "red.png"', "one terrain's paint"),
        ("", SHADING, r"layers\.toml: needs at least one"),
    ],
)
def test_what_would_export_wrong_is_refused(recipe, text, library, message):
    with pytest.raises(TerrainError, match=message):
        parse_recipe(recipe(text, library))


def test_imported_recipes_share_their_library_unless_they_change_it(api, recipe):
    first, second = api.import_recipe(recipe()), api.import_recipe(recipe())
    assert first.library.object == second.library.object
    assert api.import_recipe(recipe('[[layer]]\nname = "rock"\ntile_size = 9')).library is None
