import shutil
import zipfile

import numpy as np
import pytest

from tests.layers import swatches
from tests.paint.ground import plain_terrain
from tests.support.pictures import ground, hills, normal_map, save

QUICK = {"layer_size": 16, "targets": ["raw"]}


def reopened(bpy, terrain, path):
    from terrain_splat_addon import api

    name = terrain.object.name
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return api.Terrain(bpy.data.objects[name])


def arrays_of(terrain, folder):
    terrain.export(folder, **QUICK)
    return [(folder / f"{kind}.ktx2").read_bytes() for kind in ("albedo", "normal")]


@pytest.mark.every_blender
def test_a_zip_ships_as_its_files_do_after_it_is_gone(bpy, tmp_path, capfd):
    download = tmp_path / "download"
    download.mkdir()
    maps = {"Color.jpg": ground(32)[..., :3], "NormalDX.png": normal_map(hills(32), 4), "AO.png": ground(4)}
    maps["Displacement.png"] = (hills(32) * 65535).astype(np.uint16)
    files = [save(download / f"Mud_1K_{name}", pixels).path for name, pixels in maps.items()]
    with zipfile.ZipFile(download / "Mud_1K.zip", "w") as archive:
        for file in files:
            archive.write(file, file.name)
    terrain = plain_terrain()
    terrain.replace_material("grass", *files)
    expected = arrays_of(terrain, tmp_path / "files")
    bpy.ops.terrain_splat.add_texture_layers(directory=str(download), files=[{"name": "Mud_1K.zip"}])
    assert terrain.layers[-1] == "Mud" and "Mud_1K_AO.png" in capfd.readouterr().out
    terrain.replace_material("grass", download / "Mud_1K.zip")
    assert sum(bool(image.packed_file) for image in bpy.data.images if "Mud" in image.name) == 3
    terrain = reopened(bpy, terrain, tmp_path / "scene.blend")
    shutil.rmtree(download)
    assert arrays_of(terrain, tmp_path / "zip") == expected
    assert tuple(terrain.object.terrain_splat.layers[0].albedo.size) == (32, 32)


def test_a_new_road_has_pictures_that_the_file_keeps(bpy, tmp_path):
    terrain = plain_terrain()
    bpy.ops.terrain_splat.add_road()
    before = arrays_of(terrain, tmp_path / "before")
    terrain = reopened(bpy, terrain, tmp_path / "scene.blend")
    road = terrain.object.terrain_splat.layers["Road"]
    assert 0.02 < np.std(road.albedo.pixels[:40000][::4]) < 0.2 and road.height
    assert arrays_of(terrain, tmp_path / "after") == before


def test_the_sidebar_knows_the_choice(bpy, tmp_path):
    from terrain_splat_addon.blender.layers.anti_tiling import choice_of

    terrain = plain_terrain()
    terrain.add_layers_from(save(tmp_path / "paving.png", swatches.picture(swatches.herringbone, 1)).path)
    assert choice_of(terrain.object.terrain_splat.layers["paving"]) == "off"


def test_an_upgrade_mends_only_normals_that_were_inside_out(bpy, tmp_path):
    terrain, opengl = plain_terrain(), normal_map(hills(32), 4)
    for layer, pixels in ("grass", opengl), ("sand", opengl ^ np.uint8([0, 255, 0])):
        terrain.set_layer(layer, normal=save(tmp_path / f"{layer}.png", pixels).path, normal_convention="opengl")
    terrain.object["terrain_splat_data"]["format"] = 2
    layers = reopened(bpy, terrain, tmp_path / "scene.blend").object.terrain_splat.layers
    assert (layers["grass"].normal_convention, layers["sand"].normal_convention) == ("opengl", "auto")
