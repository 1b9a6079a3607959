"""The ground ships as the artist means it, or the export says why not."""

import re

import numpy as np
import pytest

from terrain_splat_addon.errors import TerrainError
from tests.paint.ground import grid_object, hill, plane, saved_picture, weight_at, y_up_object
from tests.support.exports import folder_bytes, read_manifest

pytestmark = pytest.mark.every_module


@pytest.fixture
def small(api):
    terrain = api.make_terrain(grid_object(vertices=5), 9)
    terrain.set_export(layer_size=8, targets="raw")
    return terrain


def notes(terrain, folder):
    return "\n".join(terrain.export(folder / "out")["notes"])


def geometry_nodes(bpy, obj, kind):
    """A modifier that passes the mesh through, and a node of this kind that is not yet linked."""
    tree = bpy.data.node_groups.new("nodes", "GeometryNodeTree")
    for side in "INPUT", "OUTPUT":
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    source, result = tree.nodes.new("NodeGroupInput"), tree.nodes.new("NodeGroupOutput")
    join = tree.nodes.new("GeometryNodeJoinGeometry")
    tree.links.new(source.outputs[0], join.inputs[0])
    tree.links.new(join.outputs[0], result.inputs[0])
    obj.modifiers.new("nodes", "NODES").node_group = tree
    return tree, source, join, tree.nodes.new(kind)


@pytest.mark.parametrize("kind", ["obj", "fbx"])
def test_a_y_up_file_is_refused_until_its_rotation_is_applied(bpy, api, tmp_path, kind):
    path = str(tmp_path / f"hill.{kind}")
    grid_object(hill, size=100)
    if kind == "obj":
        bpy.ops.wm.obj_export(filepath=path)
    else:
        bpy.ops.export_scene.fbx(filepath=path, bake_space_transform=True)
    bpy.data.batch_remove(bpy.data.objects)
    (bpy.ops.wm.obj_import if kind == "obj" else bpy.ops.import_scene.fbx)(filepath=path)
    bpy.context.view_layer.objects.active = obj = bpy.data.objects[0]
    with pytest.raises(TerrainError, match="apply the rotation"):
        api.make_terrain(obj, 65)
    bpy.ops.terrain_splat.make_terrain(resolution=65, apply_rotation=True)
    terrain = api.Terrain(obj)
    terrain.paint(terrain.add_layer("rock"), [(20, 30)], radius=4)
    assert (
        terrain.control_size == (65, 65) and terrain.pick((20, 30)) == "rock" and plane(terrain, "rock").mean() < 0.01
    )
    terrain.export(tmp_path / "out", layer_size=8, targets="raw")
    assert read_manifest(tmp_path / "out")["heightmap"]["range"] == pytest.approx([0, 10], abs=0.01)


def test_a_parents_rotation_is_applied_too_and_nothing_moves(bpy, api):
    obj, child = y_up_object(lambda x, y: 30 * np.sin(y / 3)), grid_object(vertices=2)
    obj.parent, obj.rotation_euler.x, child.parent = bpy.data.objects.new("root", None), 0, obj
    bpy.context.collection.objects.link(obj.parent)
    obj.parent.rotation_euler, obj.parent.scale, obj.location = (np.pi / 2, 0, 0.4), (2, 2, 2), (1, 2, 3)

    def corners():
        bpy.context.view_layer.update()
        return np.array([each.matrix_world @ each.data.vertices[1].co for each in (obj, child)])

    before, bpy.context.view_layer.objects.active = corners(), obj
    with pytest.raises(TerrainError, match="apply the rotation"):
        api.make_terrain(obj, 9)
    bpy.ops.terrain_splat.make_terrain(resolution=9, apply_rotation=True)
    assert corners() == pytest.approx(before, abs=1e-3) and obj.matrix_world.col[2].xyz.normalized().z > 0.999


def test_a_wall_is_still_a_terrain(bpy, api, tmp_path):
    wall = grid_object(hill)
    wall.rotation_euler.x = np.pi / 2
    terrain = api.make_terrain(wall, 9)
    terrain.set_export(layer_size=8, targets="raw")
    assert terrain.control_size == (9, 9) and "rotation" not in notes(terrain, tmp_path)


@pytest.mark.parametrize("damage", ["removed", "emptied"])
def test_a_lost_displace_picture_is_named_and_the_export_stays(bpy, small, tmp_path, damage):
    dem = saved_picture(tmp_path / "dem.png", np.eye(8) * 255)
    modifier = small.object.modifiers.new("lift", "DISPLACE")
    modifier.texture = bpy.data.textures.new("dem", "IMAGE")
    modifier.texture.image = bpy.data.images.load(str(dem))
    small.export(tmp_path / "out")
    good = folder_bytes(tmp_path / "out")
    dem.unlink() if damage == "removed" else dem.write_bytes(b"")
    modifier.texture.image.reload()
    with pytest.raises(TerrainError, match=r"'lift' needs .*dem\.png"):
        small.export(tmp_path / "out")
    assert folder_bytes(tmp_path / "out") == good
    modifier.show_viewport = False
    with pytest.raises(TerrainError, match="'lift' is off in the viewport"):
        small.export(tmp_path / "out")
    modifier.show_render = False
    small.export(tmp_path / "out")


@pytest.mark.parametrize("given", ["in the node", "in the modifier"])
def test_a_lost_picture_of_geometry_nodes_counts_once_it_is_used(bpy, small, tmp_path, given):
    tree, source, join, texture = geometry_nodes(bpy, small.object, "GeometryNodeImageTexture")
    image = texture.inputs["Image"].default_value = bpy.data.images.load(
        str(saved_picture(tmp_path / "dem.png", [[9]]))
    )
    (tmp_path / "dem.png").unlink()
    small.export(tmp_path / "out")
    lift = tree.nodes.new("GeometryNodeSetPosition")
    tree.links.new(texture.outputs["Color"], lift.inputs["Offset"])
    tree.links.new(lift.outputs[0], join.inputs[0])
    if given == "in the modifier":
        name, modifier = (
            tree.interface.new_socket("dem", socket_type="NodeSocketImage").identifier,
            small.object.modifiers[0],
        )
        tree.links.new(source.outputs["dem"], texture.inputs["Image"])
        if hasattr(modifier, "properties"):
            getattr(modifier.properties.inputs, name).value = image
        else:
            modifier[name] = image
    with pytest.raises(TerrainError, match=r"dem\.png, which is missing"):
        small.export(tmp_path / "out")


def test_a_lost_cache_is_named(small, tmp_path):
    small.object.modifiers.new("cache", "MESH_CACHE").filepath = str(tmp_path / "erosion.mdd")
    with pytest.raises(TerrainError, match=r"erosion\.mdd"):
        small.export(tmp_path / "out")


def test_a_lost_library_is_named(bpy, api, small, tmp_path):
    library, scan = tmp_path / "scans.blend", grid_object(hill, name="scan")
    bpy.data.libraries.write(str(library), {scan})
    bpy.data.objects.remove(scan)
    with bpy.data.libraries.load(str(library), link=True) as (_, linked):
        linked.objects = ["scan"]
    bpy.context.collection.objects.link(linked.objects[0])
    small.object.modifiers.new("drape", "SHRINKWRAP").target = linked.objects[0]
    small.export(tmp_path / "out")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    library.unlink()
    bpy.ops.wm.revert_mainfile()
    with pytest.raises(TerrainError, match=r"'drape' needs 'scan' from the library .*scans\.blend"):
        api.Terrain(bpy.data.objects["field"]).export(tmp_path / "out")


@pytest.mark.parametrize("disabled", [False, True])
def test_instanced_ground_ships_and_instanced_rocks_do_not(bpy, small, tmp_path, disabled):
    from terrain_splat_addon.blender import state

    tree, source, join, instance = geometry_nodes(bpy, small.object, "GeometryNodeGeometryToInstance")
    small.object.hide_viewport = disabled
    moved = tree.nodes.new("GeometryNodeTransform")
    moved.inputs["Translation"].default_value = 64, 0, 0
    rock = tree.nodes.new("GeometryNodeGeometryToInstance")
    tree.links.new(tree.nodes.new("GeometryNodeMeshCube").outputs[0], rock.inputs[0])
    tree.links.new(rock.outputs[0], join.inputs[0])
    tree.links.new(source.outputs[0], instance.inputs[0])
    tree.links.new(instance.outputs[0], moved.inputs[0])
    tree.links.new(moved.outputs[0], join.inputs[0])
    mesh = state.snapshot_of(small.object).mesh
    assert (len(mesh.triangles), mesh.positions[:, 0].max()) == (64, 96)
    assert "1 instances" in notes(small, tmp_path) and len(bpy.data.meshes) == 1


@pytest.mark.parametrize("kind", ["SUBSURF", "MULTIRES"])
def test_a_higher_render_level_gets_a_note(bpy, small, tmp_path, kind):
    modifier = small.object.modifiers.new("finer", kind)
    for _ in range(2 if kind == "MULTIRES" else 0):
        bpy.ops.object.multires_subdivide(modifier="finer")
    modifier.levels = modifier.render_levels = 2
    assert "render level" not in notes(small, tmp_path)
    modifier.levels = 1
    assert re.search("'finer' ships at .* level 1, not at its render level 2", notes(small, tmp_path))


def test_a_script_is_warned_when_it_replaces_another_terrains_export(bpy, small, tmp_path, capfd):
    assert "replaced" not in notes(small, tmp_path) + notes(small, tmp_path)
    small.object.name = "second"
    with pytest.warns(UserWarning, match="'second' replaced the export of terrain 'field'"):
        assert "'second' replaced the export of terrain 'field'" in notes(small, tmp_path)
    small.object.name = "third"
    bpy.ops.terrain_splat.export(directory=str(tmp_path / "out"))
    assert "'third' replaced the export of terrain 'second'" in capfd.readouterr().out


def test_a_height_range_is_in_the_world_for_rules_and_brushes(ramp):
    ramp.object.scale.z = 3
    ramp.set_rule("rock", height={"min": 30, "fade": 0})
    ramp.fill("sand", height={"min": 60, "fade": 0})
    assert [ramp.pick((x, 0)) for x in (9, 11, 19, 21)] == ["grass", "rock", "rock", "sand"]
    assert weight_at(ramp, "sand", 21, 0) == 1


def test_the_exported_height_range_takes_in_the_z_scale(ramp, tmp_path):
    ramp.object.scale = 2, 2, 3
    ramp.export(tmp_path)
    assert read_manifest(tmp_path)["heightmap"]["range"] == pytest.approx([0, 96])
