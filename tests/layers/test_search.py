import zipfile

import numpy as np
import pytest

from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.export.layers import material_search
from terrain_splat_addon.export.layers.anti_tiling import anti_tiling_of
from terrain_splat_addon.export.layers.material_search import materials_in
from terrain_splat_addon.export.layers.road import road_material
from terrain_splat_addon.pictures.images.read import read_image
from terrain_splat_addon.terrain.model.layer import Layer

FOLDERS = "mud/mud_albedo.png mud/mud_normal.png sand/sand.png deep/er/still/rock_col.jpg"


def search(folder, names):
    """Return the names of the materials, the strays and the spare pictures."""
    for path in (folder / name for name in names.split()):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    return [[each.name for each in part] for part in materials_in([folder])]


@pytest.mark.parametrize("loose", ["heightmap.png", "contact sheet.jpg", "preview.png", "x_normal.png", "sky.hdr"])
def test_a_loose_picture_is_named_and_each_folder_is_a_material(tmp_path, loose):
    (tmp_path / loose).touch()
    assert search(tmp_path, FOLDERS) == [["mud", "rock", "sand"], [loose], []]


def test_a_loose_material_is_one_too(tmp_path):
    assert search(tmp_path, f"{FOLDERS} moss_albedo.png") == [["moss", "mud", "rock", "sand"], [], []]


def test_maps_that_a_layer_has_no_use_for_are_listed(tmp_path):
    names = "a_color.png a_nor_gl.png a_nor_dx.png a_ao.png Previews/b.png .git/c.png notes.txt"
    assert search(tmp_path, names) == [["a"], [], ["b.png", "a_ao.png", "a_nor_dx.png"]]


def test_zips_are_searched_unless_they_lie_unpacked_beside(tmp_path):
    for name in "mud", "moss":
        with zipfile.ZipFile(tmp_path / f"{name}.zip", "w") as archive:
            for member in "albedo.png", "normal.png", "__MACOSX/albedo.png":
                archive.writestr(member, b"")
    assert search(tmp_path, "mud/mud_albedo.png") == [["moss", "mud"], [], []]
    assert materials_in([tmp_path / "mud.zip"]).materials[0].normal == tmp_path / "mud.zip/normal.png"


def test_a_search_that_cannot_succeed_is_refused(tmp_path, monkeypatch):
    with pytest.raises(TerrainError, match=r"mud\.avif is in a format that cannot be read"):
        search(tmp_path, "mud.avif")
    monkeypatch.setattr(material_search, "MAX_ENTRIES", 3)
    with pytest.raises(TerrainError, match="holds over 3 files"):
        search(tmp_path, FOLDERS)


def test_the_road_tiles_and_has_ruts_only_along_its_curve():
    for along, choice in (False, "turn"), (True, "shift"):
        road = Layer(0, **road_material(along=along))
        assert anti_tiling_of(road) == choice
        height = read_image(road.height)[..., 0].astype(int)
        for picture in height, height.T:
            assert np.abs(picture[0] - picture[-1]).mean() < 2 * np.abs(np.diff(picture, axis=0)).mean()
        profile = height.mean(axis=0)
        assert (max(profile[148], profile[364]) < min(profile[0], profile[256]) - 30) == along
