"""The Export panel's verdict is close to what an export then reports, and its advice works."""

import json

import numpy as np
import pytest

from terrain_splat_addon.export.plants.forecast import KindSketch, forecast
from terrain_splat_addon.export.report.verdict import problems
from terrain_splat_addon.terrain.model.export_settings import ExportSettings
from tests.paint.ground import plain_terrain


def load_of(terrain):
    import bpy

    from terrain_splat_addon.blender.export.estimates import live_load
    from terrain_splat_addon.blender.plants import follow

    follow.refresh(terrain.object)
    bpy.context.view_layer.update()
    return live_load(terrain.object)


def advice(terrain):
    from terrain_splat_addon.blender.data.stored_values import read

    return " ".join(problems(load_of(terrain), read(terrain.object.terrain_splat.export, ExportSettings)))


def boulder(bpy, subdivisions):
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=subdivisions, location=(0, 0, 1))
    return bpy.context.object


@pytest.mark.parametrize("budget", [0, 100_000])
def test_the_estimates_are_close_to_the_report(bpy, tmp_path, budget):
    terrain = plain_terrain(lambda x, y: np.sin(x / 5) * np.cos(y / 7))
    terrain.scatter("grass", density=1)
    terrain.scatter("grass", boulder(bpy, 3), density=0.05)
    terrain.set_export(targets="android", effort="fastest", layer_size=256, plant_triangles=budget)
    load = load_of(terrain)
    terrain.export(tmp_path)
    report = json.loads((tmp_path / "report.json").read_text())
    assert load.fetches == report["fetches"]["indexed"]
    assert 0.6 < load.plants.triangles / report["plants"]["triangles"] < 1.6
    assert abs(load.plants.draw_calls - report["plants"]["draw_calls"]) <= 2
    assert 0.5 < sum(load.memory.values()) / report["memory_bytes"]["android"]["total"] < 2


def test_each_piece_of_advice_mends_its_problem(field, bpy):
    field.set_export(targets="android", layer_size=512)
    assert advice(field) == ""

    def mended(words, **settings):
        assert words in advice(field)
        field.set_export(**settings)
        assert advice(field) == ""

    field.set_export(full_material=True)
    mended("Full PBR Material", full_material=False)
    for _ in range(3):
        field.add_stage("detail", name=f"detail {_}", texture=bpy.data.images.new("grain", 8, 8))
    field.set_export(slots=4)
    mended("Layers per Pixel", slots=3)
    for _ in range(20):
        field.add_layer(f"more {_}")
    field.set_export(layer_size=4096, keep_unused=True)
    mended("Texture Size", layer_size=512)
    grass = field.scatter("grass", density=5)
    field.set_export(plant_triangles=0)
    mended("Plant Budget", plant_triangles=300_000)
    grass.terrain_splat_shipping.draw_distance = 200
    assert "Draw Distance" in advice(field)


def test_a_heavy_prop_or_mesh_is_too_much(field, bpy):
    props = bpy.data.collections.new("props")
    bpy.context.scene.collection.children.link(props)
    props.objects.link(rock := boulder(bpy, 2))
    field.set_props(props)
    assert advice(field) == ""
    for obj, steps in (rock, 6), (field.object, 4):
        obj.modifiers.new("Finer", "SUBSURF").levels = steps
    assert "simpler props" in advice(field) and "Triangle Budget" not in advice(field)
    field.set_export(triangles=0)
    assert "Triangle Budget" in advice(field)


def test_the_summary_is_of_the_whole_level_and_catches_up_with_an_edit(api, monkeypatch):
    from terrain_splat_addon.blender.ui.panels import export_summary

    monkeypatch.setattr(export_summary, "_KEPT_FOR", 0)
    west, east = plain_terrain(), plain_terrain()
    alone = export_summary.current_summary(west.object)
    east.object.location.x = 64
    api.join([west, east])
    east.set_export(slots=2)
    joined = export_summary.current_summary(west.object)
    assert (alone.is_level, alone.disagreement, joined.is_level) == (False, "", True)
    assert joined.disagreement.startswith("Layers per Pixel is set differently")
    assert joined.load.memory["meshes"] == 2 * alone.load.memory["meshes"]


def test_plants_on_different_layers_do_not_all_surround_the_camera():
    def triangles(*layers):
        kinds = [KindSketch(1e6, 3, 12, 1, 0.6, False, 50, layer) for layer in layers]
        return forecast(kinds, 300_000).triangles

    assert triangles("grass", "meadow") == 300_000 < triangles("grass", "grass")
