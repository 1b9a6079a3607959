# Written by Terrain Splat. SPDX-License-Identifier: MIT
@tool
extends Node3D
## Builds the terrain that was exported to this script's folder.
##
## It has no class_name, so that any number of exports can lie in one project.

## The ground and its colliders are in the scene.
signal loaded

const Geometry := preload("terrain_geometry.gd")
const Textures := preload("terrain_textures.gd")
const PLAN_FORMAT := 1
## From Blender's axes to Godot's.
const AXES := Transform3D(Vector3.RIGHT, Vector3.FORWARD, Vector3.UP, Vector3.ZERO)

## Read the files on another thread and add one tile a frame. Wait for [signal loaded].
@export var load_in_background := false
## The target whose textures to load. Empty picks the best one for the device.
@export var target := ""
## Metres beyond which the colour map is drawn. 0 keeps the export's; below 0 is never.
@export var far_distance := 0.0
@export var cast_shadows := true
@export_flags_3d_render var render_layers := 1
@export var colliders := true
@export_flags_3d_physics var collision_layer := 1

var is_loaded := false
## The target that was loaded.
var loaded_target := ""

var _folder: String = get_script().resource_path.get_base_dir()
var _plan := {}
var _ground: Node3D
# What was read for each tile: its "surfaces", "shapes" and "ids".
var _tiles: Array[Dictionary] = []
var _images := {}
var _task := -1


func _ready() -> void:
	var plan: Variant = JSON.parse_string(FileAccess.get_file_as_string(_path("loader.json")))
	if not plan is Dictionary or plan.get("format") != PLAN_FORMAT:
		push_error("%s is missing or damaged; export the terrain again" % _path("loader.json"))
		return
	_plan = plan
	var chosen := Textures.choose_target(_plan.targets, target)
	if chosen.is_empty():
		push_error("%s has no target '%s'" % [_folder, target])
		return
	loaded_target = chosen.name
	var wanted := _bindings(_plan).filter(
		func(each): return not Textures.shared(_path(each.file), each)
	)
	for tile: Dictionary in _plan.tiles:
		wanted += _bindings(tile)
	# Held from here on, or the terrain that shares them could free them while this one reads.
	var held := _bindings(_plan).map(func(each): return Textures.shared(_path(each.file), each))
	var gradually := load_in_background and not Engine.is_editor_hint()
	var tree := get_tree()
	if gradually:
		_task = WorkerThreadPool.add_task(_read.bind(wanted))
		while _task >= 0 and not WorkerThreadPool.is_task_completed(_task):
			await tree.process_frame
		_finish_reading()
	else:
		_read(wanted)
	if _tiles.size() < _plan.tiles.size():
		push_error("%s has missing or damaged files; export the terrain again" % _folder)
		return
	_add_ground()
	var common := _parameters(_plan)
	held.clear()
	for number in _tiles.size():
		_add_tile(_plan.tiles[number], _tiles[number], chosen.shader, common)
		if gradually:
			await tree.process_frame
	_images.clear()
	is_loaded = true
	loaded.emit()


func _exit_tree() -> void:
	_finish_reading()


## The permanent id of the heaviest layer under a point of the world.
## It is -1 off the terrain, before it has loaded, and where the export has no id map.
func layer_id_at(point: Vector3) -> int:
	if not is_loaded:
		return -1
	var at := AXES.inverse() * _ground.to_local(point)
	for number in _tiles.size():
		var tile: Dictionary = _plan.tiles[number]
		var across := inverse_lerp(tile.min[0], tile.max[0], at.x)
		var down := inverse_lerp(tile.max[1], tile.min[1], at.y)
		if tile.ids.file and across >= 0 and across <= 1 and down >= 0 and down <= 1:
			var ids: PackedByteArray = _tiles[number].ids
			var width: int = tile.ids.width
			var height: int = tile.ids.height
			var texel := roundi(down * (height - 1)) * width + roundi(across * (width - 1))
			return ids[texel] if ids.size() == width * height else ids.decode_u16(2 * texel)
	return -1


## The name of the layer with that permanent id, or "".
func layer_name(id: int) -> String:
	for layer: Dictionary in _plan.get("layers", []):
		if layer.id == id:
			return layer.name
	return ""


func _path(file: String) -> String:
	return _folder.path_join(file).simplify_path()


func _bindings(part: Dictionary) -> Array:
	return part.textures.filter(func(each): return each.target in ["", loaded_target])


func _value(file: String) -> Variant:
	var resource := ResourceLoader.load(_path(file), "", ResourceLoader.CACHE_MODE_IGNORE)
	return resource.get_meta("value") if resource else null


# Touches neither the scene nor the GPU, so it can run on any thread. It stops at a bad file.
func _read(bindings: Array) -> void:
	for binding: Dictionary in bindings:
		var bytes: Variant = _value(binding.file)
		_images[binding.file] = Textures.decode(bytes) if bytes is PackedByteArray else []
		if _images[binding.file].is_empty():
			return
	var solid := colliders and not Engine.is_editor_hint()
	for tile: Dictionary in _plan.tiles:
		var file: String = tile.mesh if tile.has_mesh else tile.heights.file
		var data: Variant = _value(file) if file else []
		var ids: Variant = _value(tile.ids.file) if tile.ids.file else PackedByteArray()
		if data == null or ids == null:
			return
		var surfaces: Array = data if tile.has_mesh else Geometry.height_surfaces(data, tile, _plan)
		var shapes := Geometry.shapes(surfaces, data, tile) if solid else []
		_tiles.append({"surfaces": surfaces, "shapes": shapes, "ids": ids})


func _finish_reading() -> void:
	if _task >= 0:
		WorkerThreadPool.wait_for_task_completion(_task)
		_task = -1


# What is built has no owner, so it is not saved with the scene and follows the next export.
func _add_ground() -> void:
	var rows: Array = _plan.placement
	var columns := range(4).map(func(n): return Vector3(rows[n], rows[4 + n], rows[8 + n]))
	_ground = Node3D.new()
	_ground.name = "Ground"
	_ground.transform = (
		AXES * Transform3D(columns[0], columns[1], columns[2], columns[3]) * AXES.inverse()
	)
	# Internal, so that duplicating the terrain does not copy it.
	add_child(_ground, false, Node.INTERNAL_MODE_BACK)


func _parameters(part: Dictionary) -> Dictionary:
	var parameters := {}
	for vector: Dictionary in part.vectors:
		var value: Array = vector.value
		parameters[vector.name] = Vector4(value[0], value[1], value[2], value[3])
	for binding: Dictionary in _bindings(part):
		var images: Array[Image] = []
		images.assign(_images.get(binding.file, []))
		parameters[binding.name] = Textures.upload(_path(binding.file), binding, images)
	for table: String in part.get("tables", {}):
		parameters[table] = PackedFloat32Array(part.tables[table])
	return parameters


func _material(stem: String, parameters: Dictionary) -> ShaderMaterial:
	var suffix := "_compatibility" if Textures.is_compatibility() else ""
	var material := ShaderMaterial.new()
	material.shader = load(_path(stem + suffix + ".gdshader"))
	for parameter: String in parameters:
		material.set_shader_parameter(parameter, parameters[parameter])
	return material


func _add_tile(tile: Dictionary, read: Dictionary, shader: String, common: Dictionary) -> void:
	var node := StaticBody3D.new()
	node.name = tile.name
	node.collision_layer = collision_layer
	var parameters := _parameters(tile)
	parameters.merge(common)
	var near := _material(shader, parameters)
	var far := (
		_material("far", parameters) if _plan.far_distance > 0 and far_distance >= 0 else null
	)
	for arrays: Array in read.surfaces:
		var mesh := Geometry.mesh_of(arrays)
		var chunk := _add_chunk(node, mesh, near)
		if far:
			# Godot measures to a mesh's centre, and no part of it should switch early.
			var metres: float = far_distance if far_distance > 0 else _plan.far_distance
			chunk.visibility_range_end = metres + mesh.get_aabb().size.length() / 2
			_add_chunk(node, mesh, far).visibility_range_begin = chunk.visibility_range_end
	for shape: Dictionary in read.shapes:
		node.add_child(Geometry.collider_of(shape))
	read.erase("surfaces")
	read.erase("shapes")
	_ground.add_child(node)


func _add_chunk(parent: Node3D, mesh: Mesh, material: Material) -> MeshInstance3D:
	var chunk := MeshInstance3D.new()
	chunk.mesh = mesh
	chunk.material_override = material
	chunk.layers = render_layers
	if not cast_shadows:
		chunk.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	parent.add_child(chunk)
	return chunk
