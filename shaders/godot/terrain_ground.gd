# Written by Terrain Splat. SPDX-License-Identifier: MIT
@tool
extends Node3D
## Builds what a plan describes, at once or in small steps, and takes it down again.

## `bad_file` is empty unless the load failed.
signal finished(bad_file: String)

const Chunk := preload("terrain_chunk.gd")
const Colliders := preload("terrain_colliders.gd")
const Files := preload("terrain_files.gd")
const Geometry := preload("terrain_geometry.gd")
const Textures := preload("terrain_textures.gd")
const Work := preload("terrain_work.gd")
## From Blender's axes to Godot's.
const AXES := Transform3D(Vector3.RIGHT, Vector3.FORWARD, Vector3.UP, Vector3.ZERO)

## The node of terrain.gd, which has the settings.
var terrain: Node3D
var is_built := false
var target := ""
var layers := []

var _plan_file := ""
var _files: Files
var _is_reading := false
var _steps: Array[Callable] = []
var _index_layers := []
# For each tile: its "rect" in X and Z, and its "blocks" and "weights".
var _tiles: Array[Dictionary] = []
var _chunks: Array[Chunk] = []
var _plants := {}
var _is_gradual := false
var _plants_node: Node3D


func build(plan_file: String, gradually: bool) -> void:
	visible = false
	# A game may pause its world behind a loading screen.
	process_mode = Node.PROCESS_MODE_ALWAYS
	_is_gradual = gradually
	if gradually:
		_plan_file = plan_file
		return
	Work.finish_reading()
	_files = Files.new(terrain.folder, terrain.plants.held())
	_files.read(plan_file, terrain.target, terrain.lod_scale > 0)
	_plan_steps()
	while _steps:
		_steps.pop_front().call()


## Hide it now, and free it over the next frames.
func dismantle() -> void:
	name = "Leaving"
	visible = false
	is_built = false
	_plan_file = ""
	_is_reading = false
	_chunks.clear()
	_steps.clear()
	_remove_plants()
	Work.end_turn(self)
	var parts := find_children("*", "", true, false)
	# Each node then comes after its children.
	parts.reverse()
	for part in parts:
		part.set_physics_process(false)
		_steps.append(_free_part.bind(part))
	_steps.append(queue_free)


func is_loading() -> bool:
	return _plan_file != "" or _files != null


func covers(point: Vector3) -> bool:
	return not _tile_at(to_local(point)).is_empty()


## The ground's "position" and "normal" in the world, or nothing.
func surface_at(point: Vector3) -> Dictionary:
	var at := to_local(point)
	var tile := _tile_at(at)
	var found: Dictionary = tile.blocks.surface_at(at) if tile else {}
	if found:
		found.position = to_global(found.position)
		found.normal = (global_basis.inverse().transposed() * found.normal).normalized()
	return found


func weights_at(point: Vector3) -> Dictionary:
	var at := to_local(point)
	var tile := _tile_at(at)
	if not tile:
		return {}
	var place: Vector2 = (Vector2(at.x, at.z) - tile.rect.position) / tile.rect.size
	return tile.weights.at(place.clampf(0, 1), _index_layers)


func _process(_delta: float) -> void:
	if _plan_file and Work.take_turn(self):
		_files = Files.new(terrain.folder, terrain.plants.held())
		Work.start_reading(_files.read.bind(_plan_file, terrain.target, terrain.lod_scale > 0))
		_plan_file = ""
		_is_reading = true
	elif _is_reading and not Work.is_reading():
		Work.finish_reading()
		_is_reading = false
		_plan_steps()
	elif _steps:
		Work.run_steps(_steps)
	if is_built and _chunks:
		_choose_detail()


func _exit_tree() -> void:
	if _files:
		Work.finish_reading()


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		_remove_plants()


func _choose_detail() -> void:
	var viewport := get_viewport()
	if Engine.is_editor_hint():
		viewport = Engine.get_singleton(&"EditorInterface").get_editor_viewport_3d()
	if viewport.get_camera_3d():
		var eye := viewport.get_camera_3d().global_position
		for chunk in _chunks:
			chunk.show_for(eye)


func _tile_at(at: Vector3) -> Dictionary:
	for tile in _tiles:
		if tile.rect.grow(0.001).has_point(Vector2(at.x, at.z)):
			return tile
	return {}


func _plan_steps() -> void:
	if _files.bad_file:
		_steps.append(_finish)
		return
	var plan := _files.plan
	var rows: Array = plan.placement
	var columns := range(4).map(func(n): return Vector3(rows[n], rows[4 + n], rows[8 + n]))
	transform = AXES * Transform3D(columns[0], columns[1], columns[2], columns[3]) * AXES.inverse()
	target = _files.target.name
	layers = plan.layers
	_index_layers = plan.index_layers
	for stem: String in _files.shaders:
		_steps.append(_share_shader.bind(_files.shaders[stem]))
	for shader: Shader in _files.plants.get("shaders", {}).values():
		_steps.append(shader.get_rid)
	for binding: Dictionary in _files.bindings(plan):
		_steps.append(_upload.bind(binding, true))
	for number in plan.tiles.size():
		_plan_tile(plan.tiles[number], _files.tiles[number])
	_steps.append(_add_plants if _files.plants else _finish)


func _plan_tile(tile: Dictionary, read: Dictionary) -> void:
	var node := Node3D.new()
	node.name = tile.name
	add_child(node)
	for binding: Dictionary in _files.bindings(tile):
		_steps.append(_upload.bind(binding, false))
	var materials := {}
	for stem: String in _files.shaders:
		_steps.append(_add_material.bind(materials, stem, tile))
	for number in read.surfaces.size():
		_steps.append(_add_chunk.bind(node, tile, read, number, materials))
	if _files.plan.distant:
		return
	var low := Vector2(tile.min[0], -tile.max[1])
	var rect := Rect2(low, Vector2(tile.max[0], -tile.min[1]) - low)
	_tiles.append({"rect": rect, "blocks": read.blocks, "weights": read.weights})
	if terrain.colliders:
		# In the editor, Snap Object to Floor needs them wherever it is used.
		var is_exact: bool = terrain.exact_everywhere or Engine.is_editor_hint()
		var solid := Colliders.new()
		node.add_child(solid)
		_steps.append_array(solid.steps(read.blocks, terrain.collision_layer, is_exact))


func _share_shader(entry: Dictionary) -> void:
	entry.shader.get_rid()
	Textures.share(entry.key, entry.shader)


func _upload(binding: Dictionary, is_shared: bool) -> void:
	if _files.textures[binding.file] is Array:
		_files.textures[binding.file] = Textures.upload(binding, _files.textures[binding.file])
	if is_shared:
		Textures.share(_files.path(binding.file) + binding.checksum, _files.textures[binding.file])


func _add_material(materials: Dictionary, stem: String, tile: Dictionary) -> void:
	var material := ShaderMaterial.new()
	material.shader = _files.shaders[stem].shader
	for part: Dictionary in [_files.plan, tile]:
		for vector: Dictionary in part.vectors:
			var value: Array = vector.value
			material.set_shader_parameter(
				vector.name, Vector4(value[0], value[1], value[2], value[3])
			)
		for binding: Dictionary in _files.bindings(part):
			material.set_shader_parameter(binding.name, _files.textures[binding.file])
	for table: String in _files.plan.tables:
		material.set_shader_parameter(table, PackedFloat32Array(_files.plan.tables[table]))
	materials[stem] = material


func _add_chunk(
	parent: Node3D, tile: Dictionary, read: Dictionary, number: int, materials: Dictionary
) -> void:
	var chunk := Chunk.new()
	if _files.plan.distant:
		chunk.set_stand_in(Geometry.mesh_of(read.surfaces[number]))
	else:
		chunk.mesh = Geometry.mesh_of(read.surfaces[number])
	chunk.layers = terrain.render_layers
	if not terrain.cast_shadows or _files.plan.distant:
		chunk.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	for lod in read.lods.size():
		if tile.lods[lod].chunk == number:
			var distance: float = tile.lods[lod].distance * terrain.lod_scale
			chunk.add_lod(distance, Geometry.mesh_of(read.lods[lod]))
	var stem: String = _files.target.shader
	var far: Material = materials.get("far") if terrain.far_distance >= 0 else null
	for kind: Dictionary in _files.plan.kinds:
		if tile.has_mesh and kind.name == tile.kinds[number]:
			stem += "_" + kind.name
			far = far if kind.far else null
	chunk.material_override = materials["far" if _files.plan.distant else stem]
	if not _files.plan.distant:
		var distance: float = terrain.far_distance
		if far:
			chunk.set_far(distance if distance > 0 else _files.plan.far_distance, far)
		_chunks.append(chunk)
	parent.add_child(chunk)


func _add_plants() -> void:
	_plants = _files.plants
	_plants_node = terrain.plants
	_plants_node.global_transform = global_transform
	_plants_node.render_layers = terrain.render_layers
	var layer: int = terrain.collision_layer if terrain.colliders else 0
	await _plants_node.add(_plants, _files.plan, layer, _is_gradual)
	# It may have been dismantled meanwhile.
	if _plants:
		_finish()


func _remove_plants() -> void:
	if _plants and is_instance_valid(_plants_node):
		_plants_node.remove(_plants)
	_plants = {}


func _finish() -> void:
	var bad_file := _files.bad_file
	_files = null
	Work.end_turn(self)
	is_built = not bad_file
	visible = is_built
	finished.emit(bad_file)


func _free_part(part: Node) -> void:
	part.free()
