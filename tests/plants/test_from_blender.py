"""What Blender shows is what ships."""

import shutil

import numpy as np
import pytest

from terrain_splat_addon.errors import TerrainError
from tests.levels.grids import landscape, piece
from tests.paint.ground import plain_terrain
from tests.plants.shipped import (
    Glb,
    drawn_from,
    heights_on,
    listing,
    nearest,
    shipped_ground,
    unpacked,
    validator_errors,
)
from tests.support import REPO
from tests.support.exports import folder_bytes, read_manifest


def cone(bpy, name="pine", **options):
    bpy.ops.mesh.primitive_cone_add(vertices=5, **{"location": (0, 500, 0)} | options)
    bpy.context.object.name = name
    return bpy.context.object


def shown(bpy, name="pine"):
    found = bpy.context.evaluated_depsgraph_get().object_instances
    return np.array([each.matrix_world.copy() for each in found if each.is_instance and each.object.name == name])[
        :, :3
    ]


def in_world(folder, matrices):
    placement = np.reshape(read_manifest(folder)["placement"], (4, 4))
    return placement[:3, :3] @ matrices + placement[:3] * [0, 0, 0, 1]


def assert_same(found, wanted, error=2e-3):
    assert len(found) == len(wanted) > 0
    assert found[nearest(found, wanted)] == pytest.approx(wanted, abs=error)


def add_own_node(bpy, scatter, kind, **inputs):
    tree = bpy.data.node_groups.new("own", "GeometryNodeTree")
    for way in "INPUT", "OUTPUT":
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    first, node, last = map(tree.nodes.new, ("NodeGroupInput", kind, "NodeGroupOutput"))
    for name, value in inputs.items():
        node.inputs[name].default_value = value
    tree.links.new(first.outputs[0], node.inputs[0])
    tree.links.new(node.outputs[0], last.inputs[0])
    scatter.modifiers.new("own", "NODES").node_group = tree


def contents(bpy):
    kinds = "objects", "meshes", "materials", "images", "scenes", "node_groups"
    return [sorted(getattr(bpy.data, kind).keys()) for kind in kinds], bpy.context.scene, bpy.context.object


def test_the_artists_own_nodes_ship_from_a_moved_terrain_even_when_hidden(bpy, tmp_path):
    field = plain_terrain(landscape)
    field.object.location, field.object.rotation_euler.z, field.object.scale = (100, 50, 3), 0.5, (2, 1, 1.5)
    scatter = field.scatter("grass", cone(bpy, rotation=(1, 0, 0)), density=0.02)
    add_own_node(bpy, scatter, "GeometryNodeScaleInstances", Scale=(1, 2, 0.5))
    add_own_node(bpy, scatter, "GeometryNodeTranslateInstances", Translation=(0, 0, 0.3))
    wanted = shown(bpy)
    scatter.hide_set(True)
    before = contents(bpy)
    report = field.export(tmp_path)
    assert contents(bpy) == before
    assert report["plants"]["count"] == len(wanted)
    found = in_world(tmp_path, Glb(tmp_path / "plants.glb").instances()["pine"])
    # Stretching a tilted model shears it, and glTF holds the nearest turn.
    assert_same(found[:, :, 3:].repeat(4, axis=2), wanted[:, :, 3:].repeat(4, axis=2))
    scatter.hide_render = True
    assert "plants" not in field.export(tmp_path)
    assert not list(tmp_path.glob("plants*.*"))


def test_plants_follow_the_budgets_mesh_and_open_in_blenders_importer(bpy, tmp_path):
    field = plain_terrain(landscape, vertices=65)
    field.scatter("grass", cone(bpy), density=0.03)
    wanted = shown(bpy)
    field.export(tmp_path, triangles=300)
    found = Glb(tmp_path / "plants.glb").instances()["pine"]
    assert np.abs(found[nearest(found, wanted), 2, 3] - wanted[:, 2, 3]).max() > 0.1
    wanted[:, 2, 3] = heights_on(*shipped_ground(tmp_path), wanted[:, :, 3])
    assert_same(found, wanted)
    assert validator_errors(tmp_path / "plants.glb") == []
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "plants.glb"))
    bpy.context.view_layer.update()
    assert_same(np.array([obj.matrix_world for obj in bpy.data.objects if obj.type == "MESH"])[:, :3], wanted)


def test_a_plant_with_children_is_one_model(bpy, tmp_path):
    field = plain_terrain()
    trunk = cone(bpy)
    cone(bpy, "crown", location=(0, 0, 3), radius1=2).parent = trunk
    field.scatter("grass", trunk, density=0.01)
    field.export(tmp_path)
    glb = Glb(tmp_path / "plants.glb")
    assert_same(glb.instances().pop("pine"), shown(bpy))
    [primitive] = glb.document["meshes"][0]["primitives"]
    assert (len(glb.document["nodes"]), glb.floats(primitive["attributes"]["POSITION"])[:, 1].max()) == (1, 4)


def test_a_level_ships_each_plant_once_shares_models_and_skips_only_unchanged_terrains(bpy, tmp_path, monkeypatch):
    from terrain_splat_addon import api
    from terrain_splat_addon.blender import state

    pieces = [piece(0, column, lambda x, y: 0 * x, texels=257) for column in range(3)]
    joined = api.join(pieces)
    pieces[2].paint("sand", [(140, 0)], radius=3)
    pieces[0].scatter("grass", cone(bpy), density=0.02, whole_level=True, draw_distance=50)
    reports = joined.export(tmp_path / "out")
    folders = [tmp_path / "out" / each.object.name for each in pieces]
    assert_same(np.concatenate([Glb(each / "plants.glb").instances()["pine"] for each in folders]), shown(bpy))
    [model] = {listing(each)["models"][0]["file"] for each in folders}
    assert model.startswith("../shared_layers/")
    assert drawn_from(folders, np.array([32, 1.7, 0]))[0] <= reports["r0c0"]["plants"]["triangles"]

    read, snapshot_of = [], state.snapshot_of
    monkeypatch.setattr(state, "snapshot_of", lambda obj: read.append(obj.name) or snapshot_of(obj))
    pieces[2].paint("sand", [(145, 0)], radius=12, strength=1)
    joined.export(tmp_path / "out")
    assert read == ["r0c2"]
    bpy.data.objects["pine"].data.vertices[0].co.x += 0.5
    joined.export(tmp_path / "out")
    joined.export(tmp_path / "fresh", cache=False)
    assert folder_bytes(tmp_path / "out") == folder_bytes(tmp_path / "fresh")


def test_a_scatter_that_version_2_stored_ships(bpy, tmp_path):
    from terrain_splat_addon import api

    shutil.copytree(REPO / "tests/released/v2", tmp_path / "old")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "old/vale.blend"))
    wanted = shown(bpy)
    api.Terrain(bpy.data.objects["west"]).level.export(tmp_path / "out", engine="generic", layer_size=8)
    found = [in_world(path.parent, Glb(path).instances()["pine"]) for path in (tmp_path / "out").glob("*/plants.glb")]
    assert_same(np.concatenate(found), wanted)


def test_props_ship_with_colliders_and_repeats_are_instanced(bpy, tmp_path):
    field = plain_terrain()
    field.set_light(sun={"enabled": True, "elevation": 90})
    village = bpy.data.collections.new("village")
    houses = [cone(bpy, "house", location=(8 * n, 0, 4), rotation=(0, 0, n), radius1=3) for n in range(3)]
    houses[1].data, houses[2].data = houses[0].data, houses[0].data.copy()
    bpy.ops.object.text_add(location=(90, 0, 0))
    for obj in *houses, bpy.context.object:
        village.objects.link(obj)
    houses[2].hide_viewport = True
    field.set_props("village", colliders=True)
    field.scatter("grass", cone(bpy, depth=0.2), density=0.3)
    report = field.export(tmp_path)
    kinds = {kind["name"]: kind for kind in listing(tmp_path)["kinds"]}
    assert (report["props"]["count"], kinds.keys()) == (4, {"house", "Text", "pine"})
    assert (kinds["house"]["collider"], kinds["pine"]["collider"]) == ([0], [])
    assert_same(unpacked(tmp_path, kinds["house"])["matrices"], np.array([obj.matrix_basis for obj in houses])[:, :3])
    assert validator_errors(tmp_path / "props.glb") == []
    with pytest.raises(TerrainError, match="no collection named 'town'"):
        field.set_props("town")


def test_terrains_that_share_props_each_ship_their_own_and_realized_plants_ship_too(bpy, tmp_path):
    west, east = piece(0, 0), piece(0, 2)
    village = bpy.data.collections.new("village")
    for x in 0, 128, 130:
        village.objects.link(cone(bpy, "house", location=(x, 0, 0)))
    west.set_props(village)
    east.set_props(village)
    assert [each.export(tmp_path / each.object.name)["props"]["count"] for each in (west, east)] == [1, 2]
    scatter = west.scatter("grass", cone(bpy), density=0.01)
    count = len(shown(bpy))
    add_own_node(bpy, scatter, "GeometryNodeRealizeInstances")
    kinds = {kind["name"]: kind["lods"][0] for kind in west.export(tmp_path / "realized")["kinds"]}
    assert kinds[scatter.name] == 8 * count


def test_trees_cast_into_the_baked_light_and_it_follows_them(bpy, tmp_path):
    field = plain_terrain()
    field.set_light(sun={"enabled": True, "elevation": 45})
    field.scatter("grass", cone(bpy, "grass", depth=0.2), density=0.2)
    trees = field.scatter("grass", cone(bpy, depth=12, radius1=5), density=0.005)

    def lit_share():
        field.export(tmp_path)
        return unpacked(tmp_path, listing(tmp_path)["kinds"][0])["light"][:, 1].mean()

    assert 0.3 < lit_share() < 0.95
    field.set_shipping(trees, shadow="off")
    assert lit_share() == 1


def painted(bpy, *nodes):
    """Return a scattered plant's material, with a chain of nodes that ends in its base colour."""
    from terrain_splat_addon.blender import compat

    material = compat.node_material("bark")
    made = [material.node_tree.nodes.new(kind) for kind in nodes]
    targets = [*(node.inputs["Color"] for node in made[1:]), material.node_tree.nodes["Principled BSDF"].inputs[0]]
    for node, target in zip(made, targets, strict=False):
        material.node_tree.links.new(node.outputs["Color"], target)
    bpy.data.objects["pine"].data.materials.append(material)
    return material.node_tree, *made


@pytest.fixture
def wood(bpy):
    field = plain_terrain()
    field.scatter("grass", cone(bpy), density=0.002)
    return field


def leaf_image(bpy):
    image = bpy.data.images.new("leaf", 16, 16, alpha=True)
    image.pixels = [value for pixel in range(256) for value in (1, 0, 0, pixel % 16 < 8)]
    return image


def shipped_surface(terrain, folder):
    terrain.export(folder)
    glb = Glb(folder / "plants.glb")
    [material] = glb.document["materials"]
    assert material["name"] == "bark"
    return glb, material["pbrMetallicRoughness"]


def test_a_picture_behind_other_nodes_is_baked_with_its_cut_out(bpy, wood, tmp_path):
    tree, picture, _ = painted(bpy, "ShaderNodeTexImage", "ShaderNodeInvert")
    picture.image = leaf_image(bpy)
    mix = tree.nodes.new("ShaderNodeMixShader")
    sources = picture.outputs["Alpha"], tree.nodes.new("ShaderNodeBsdfTransparent").outputs[0]
    for source, target in zip((*sources, tree.nodes["Principled BSDF"].outputs[0]), mix.inputs, strict=True):
        tree.links.new(source, target)
    tree.links.new(mix.outputs[0], tree.nodes["Material Output"].inputs[0])
    before = contents(bpy)
    glb, surface = shipped_surface(wood, tmp_path)
    assert contents(bpy) == before
    pixels = glb.picture(surface["baseColorTexture"])
    assert (pixels[8, 4].tolist(), pixels[8, 12, 3]) == ([0, 255, 255, 255], 0)
    assert listing(tmp_path)["models"][0]["materials"][0]["alpha"] == "cutout"


@pytest.mark.parametrize("factor", ["vertices", "constant"])
def test_a_cut_out_picture_times_a_colour_ships_as_it_is(bpy, wood, tmp_path, factor):
    tree, picture = painted(bpy, "ShaderNodeTexImage")
    picture.image = leaf_image(bpy)
    mix, rounded, colors = map(tree.nodes.new, ("ShaderNodeMix", "ShaderNodeMath", "ShaderNodeVertexColor"))
    mix.data_type, mix.blend_type, mix.inputs[0].default_value = "RGBA", "MULTIPLY", 1
    mix.inputs[7].default_value = 0.5, 0.25, 1, 1
    rounded.operation = "ROUND"
    surface = tree.nodes["Principled BSDF"].inputs
    links = {picture.outputs[0]: mix.inputs[6], picture.outputs[1]: rounded.inputs[0]}
    links |= {mix.outputs[2]: surface["Base Color"], rounded.outputs[0]: surface["Alpha"]}
    if factor == "vertices":
        attributes = bpy.data.objects["pine"].data.color_attributes
        attributes.new("unused", "FLOAT_COLOR", "POINT")
        attributes.new("tint", "FLOAT_COLOR", "POINT").data.foreach_set("color", [0.5, 0.25, 1, 1] * 6)
        colors.layer_name = "tint"
        links[colors.outputs[0]] = mix.inputs[7]
    for source, target in links.items():
        tree.links.new(source, target)
    glb, surface = shipped_surface(wood, tmp_path)
    attributes = glb.document["meshes"][0]["primitives"][0]["attributes"]
    tint = glb.floats(attributes["COLOR_0"])[0] if "COLOR_0" in attributes else 1
    assert np.multiply(surface.get("baseColorFactor", 1), tint) == pytest.approx([0.5, 0.25, 1, 1], abs=0.01)
    assert glb.picture(surface["baseColorTexture"])[0, [0, 15]].tolist() == [[255, 0, 0, 255], [255, 0, 0, 0]]
    assert (glb.document["materials"][0]["alphaMode"], glb.document["images"][0]["name"]) == ("MASK", "leaf")


def test_a_pattern_in_space_is_baked_to_a_picture(bpy, wood, tmp_path):
    _, checker = painted(bpy, "ShaderNodeTexChecker")
    checker.inputs["Color1"].default_value, checker.inputs["Color2"].default_value = (1, 0, 0, 1), (0, 0, 1, 1)
    glb, surface = shipped_surface(wood, tmp_path)
    pixels = glb.picture(surface["baseColorTexture"])
    [primitive] = glb.document["meshes"][0]["primitives"]
    corners = np.frombuffer(glb.view(glb.document["accessors"][primitive["indices"]]["bufferView"]), "<u2").reshape(
        -1, 3
    )
    uvs, points = (glb.floats(primitive["attributes"][name]) for name in ("TEXCOORD_0", "POSITION"))
    generated = (points - points.min(axis=0)) / np.ptp(points, axis=0) * [1, 1, -1] + [0, 0, 1]
    shares = np.random.default_rng(0).dirichlet([1, 1, 1], 50)
    columns, rows = (shares @ uvs[corners] * len(pixels)).astype(int).T
    is_red = (shares @ generated[corners] * 5 + 1e-4).astype(int).sum(axis=2).T % 2 == 1
    assert np.mean((pixels[rows, columns, 0] > 128) == is_red) > 0.9
    assert listing(tmp_path)["models"][0]["materials"][0]["alpha"] == "opaque"


def normals_in_the_model(glb, flat=False):
    """Return the normal at the middle of each triangle, as glTF defines a normal map on a mesh with no tangents."""
    [primitive] = glb.document["meshes"][0]["primitives"]
    corners = np.frombuffer(glb.view(glb.document["accessors"][primitive["indices"]]["bufferView"]), "<u2")
    uvs, points, normals = (
        glb.floats(primitive["attributes"][name])[corners.reshape(-1, 3)]
        for name in ("TEXCOORD_0", "POSITION", "NORMAL")
    )
    if flat:
        return normals[:, 0]
    pixels = glb.picture(glb.document["materials"][0]["normalTexture"])
    columns, rows = (uvs.mean(axis=1) % 1 * len(pixels)).astype(int).T
    x, y, z = pixels[rows, columns, :3].T[:, :, None] / 127.5 - 1
    right, down = np.linalg.solve(uvs[:, 1:] - uvs[:, :1], points[:, 1:] - points[:, :1]).transpose(1, 0, 2)
    right /= np.linalg.norm(right, axis=1, keepdims=True)
    up = np.cross(normals[:, 0], right)
    return x * right + y * up * -np.sign((up * down).sum(axis=1, keepdims=True)) + z * normals[:, 0]


def test_a_baked_material_keeps_its_normal_map_and_glow_and_its_images_go_on_repeating(bpy, wood, tmp_path):
    tree, picture, _ = painted(bpy, "ShaderNodeTexImage", "ShaderNodeInvert")
    picture.image = leaf_image(bpy)
    for corner in bpy.data.objects["pine"].data.uv_layers[0].data:
        corner.uv *= 7
    normals, normal_map = map(tree.nodes.new, ("ShaderNodeTexImage", "ShaderNodeNormalMap"))
    normals.image = bpy.data.images.new("normals", 16, 16, is_data=True)
    normals.image.pixels = (0.74, 0.32, 0.9, 1) * 256
    inputs = tree.nodes["Principled BSDF"].inputs
    tree.links.new(normals.outputs[0], normal_map.inputs["Color"])
    tree.links.new(normal_map.outputs[0], inputs["Normal"])
    tree.links.new(picture.outputs["Alpha"], inputs["Emission Strength"])
    inputs["Emission Color"].default_value = 0, 3, 0, 1
    glb, _ = shipped_surface(wood, tmp_path)
    [material] = glb.document["materials"]
    assert glb.picture(material["normalTexture"])[..., :3] == pytest.approx(np.tile([189, 82, 230], (16, 16, 1)), abs=3)
    assert glb.picture(material["emissiveTexture"])[8, [4, 12], :3].tolist() == [[0, 255, 0], [0, 0, 0]]
    [shipped] = listing(tmp_path)["models"][0]["materials"]
    assert shipped["emission"] == pytest.approx([3, 3, 3], abs=0.01)
    assert {texture["name"] for texture in shipped["textures"]} == {"albedo", "normal", "emission"}


def test_a_bump_in_space_is_baked_to_a_normal_map(bpy, wood, tmp_path):
    """The bump rises by 0.5 m for each metre along X, and so tilts each face away from X."""
    [tree] = painted(bpy)
    place, axes, bump = map(tree.nodes.new, ("ShaderNodeTexCoord", "ShaderNodeSeparateXYZ", "ShaderNodeBump"))
    bump.inputs["Distance"].default_value = 0.5
    tree.links.new(place.outputs["Object"], axes.inputs[0])
    tree.links.new(axes.outputs["X"], bump.inputs["Height"])
    tree.links.new(bump.outputs[0], tree.nodes["Principled BSDF"].inputs["Normal"])
    glb, _ = shipped_surface(wood, tmp_path)
    flat = normals_in_the_model(glb, flat=True)
    tilted = flat - 0.5 * ([1, 0, 0] - flat * flat[:, :1])
    assert normals_in_the_model(glb) == pytest.approx(tilted / np.linalg.norm(tilted, axis=1)[:, None], abs=0.03)


def test_another_shader_is_baked_to_the_vertices(bpy, wood, tmp_path):
    [tree] = painted(bpy)
    diffuse = tree.nodes.new("ShaderNodeBsdfDiffuse")
    diffuse.inputs["Color"].default_value = 0.1, 0.5, 0.2, 1
    tree.links.new(diffuse.outputs[0], tree.nodes["Material Output"].inputs[0])
    glb, _ = shipped_surface(wood, tmp_path)
    colors = glb.floats(glb.document["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"])
    assert colors == pytest.approx(np.tile([0.1, 0.5, 0.2, 1], (len(colors), 1)), abs=0.01)


@pytest.mark.parametrize("fault", ["picture", "shader", "object", "library"])
def test_what_is_missing_or_cannot_ship_is_named_and_the_old_export_stays(bpy, wood, tmp_path, fault):
    tree, picture = painted(bpy, "ShaderNodeTexImage")
    leaf_image(bpy).save(filepath=str(tmp_path / "leaf.png"))
    picture.image = bpy.data.images.load(str(tmp_path / "leaf.png"))
    glb, surface = shipped_surface(wood, tmp_path / "out")
    assert glb.picture(surface["baseColorTexture"])[0, 0].tolist() == [255, 0, 0, 255]
    before = folder_bytes(tmp_path / "out")
    if fault == "picture":
        (tmp_path / "leaf.png").unlink()
        message = r"'pine'.*'bark'.*leaf\.png, which is missing"
    elif fault == "shader":
        tree.links.new(tree.nodes.new("ShaderNodeShaderToRGB").outputs[0], tree.nodes["Principled BSDF"].inputs[0])
        message = "'pine'.*'bark'.*Shader to RGB"
    elif fault == "object":
        bpy.data.objects.remove(bpy.data.objects["pine"])
        message = "'pine' is missing"
    else:
        village = bpy.data.collections.new("village")
        bpy.data.libraries.write(str(tmp_path / "kit.blend"), {cone(bpy, "house")})
        bpy.data.objects.remove(bpy.data.objects["house"])
        with bpy.data.libraries.load(str(tmp_path / "kit.blend"), link=True) as (_, linked):
            linked.objects = ["house"]
        village.objects.link(linked.objects[0])
        wood.set_props(village)
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scene.blend"))
        (tmp_path / "kit.blend").unlink()
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "scene.blend"))
        wood = type(wood)(bpy.data.objects["field"])
        message = r"'house'.*kit\.blend, which is missing"
    with pytest.raises(TerrainError, match=message):
        wood.export(tmp_path / "out")
    assert folder_bytes(tmp_path / "out") == before
