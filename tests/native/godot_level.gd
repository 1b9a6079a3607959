# Uses a level as a game would. The first argument names a function, and the second is its JSON.
extends SceneTree

var failures := []


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	await process_frame
	var result: Variant = await call(arguments[0], JSON.parse_string(arguments[1]))
	print("RESULT", JSON.stringify(result))
	quit()


func load_in_background(_job: Variant) -> Array:
	var results := []
	for attempt in 4:
		var level := _level({"load_in_background": true})
		var was_loaded: bool = level.is_loaded
		await level.loaded
		results.append([was_loaded, _names(level, "is_loaded"), failures.duplicate()])
		failures.clear()
		level.queue_free()
		await process_frame
	return results


# Each file in turn is cut to a share of its length, or is missing. It gives what each load named.
func damage(damages: Array) -> Array:
	var named := []
	for each: Array in damages:
		var bytes := FileAccess.get_file_as_bytes(each[0])
		DirAccess.remove_absolute(each[0])
		if each[1]:
			_write(each[0], bytes.slice(0, int(each[1] * bytes.size())))
		var terrain: Node3D = load("res://garden/terrain.tscn").instantiate()
		terrain.load_in_background = true
		terrain.failed.connect(failures.append)
		root.add_child(terrain)
		while not (terrain.is_loaded or failures):
			await process_frame
		named.append(failures.pop_back())
		terrain.free()
		_write(each[0], bytes)
	return named


# What Snap Object to Floor asks of the editor's world, whose physics never steps.
func snap(points: Array) -> Array:
	_level({})
	await process_frame
	var places := points.map(func(at): return Vector3(at[0], 0, -at[1] + 0.001))
	return [Engine.is_editor_hint(), places.map(_floor_under)]


func parse_for_navigation(job: Dictionary) -> Array:
	var camera := Camera3D.new()
	camera.position = _vector(job.eye)
	# Nothing need be drawn.
	camera.cull_mask = 0
	root.add_child(camera)
	var counts := []
	for scene: String in job.scenes:
		var terrain: Node3D = load(scene).instantiate()
		root.add_child(terrain)
		if DirAccess.dir_exists_absolute(terrain.folder + "/distant"):
			terrain.load_distant()
		while not terrain.plants.is_settled or (terrain.distant and terrain.distant.is_loading()):
			await process_frame
		counts.append(_navigable_triangles(terrain))
	return counts


func ask(job: Dictionary) -> Array:
	var level := _level({"position": _vector(job.offset)})
	var body := CharacterBody3D.new()
	root.add_child(body)
	var answers := []
	for point: Vector3 in job.points.map(_vector):
		body.position = point
		await physics_frame
		await physics_frame
		var height: float = level.height_at(point)
		var normal: Vector3 = level.normal_at(point)
		(
			answers
			. append(
				{
					"height": null if is_nan(height) else height,
					"solid": _floor_under(point),
					"normal": [normal.x, normal.y, normal.z],
					"layer": level.layer_name(level.layer_id_at(point)),
					"hole": level.is_hole_at(point),
					"loaded": level.is_loaded_at(point),
				}
			)
		)
	return answers


func stream(job: Dictionary) -> Array:
	var walker := Node3D.new()
	root.add_child(walker)
	var level := _level(job.level.merged({"streaming": true, "follow": walker}))
	var stops := []
	for point: Vector3 in job.points.map(_vector):
		walker.position = point
		var calm := 0
		while calm < 30:
			await process_frame
			var is_busy := level.get_children().any(_is_busy)
			calm = calm + 1 if level.is_loaded and not is_busy else 0
		(
			stops
			. append(
				{
					"full": _names(level, "is_loaded"),
					"distant": level.get_children().filter(_shows_distant).size(),
					"mib": level.memory_used,
					"objects": Performance.get_monitor(Performance.OBJECT_COUNT),
					"failures": failures.duplicate(),
				}
			)
		)
	return stops


func walk(_job: Variant) -> Dictionary:
	var demo: Node = load("res://isle/demo.tscn").instantiate()
	root.add_child(demo)
	var walker: CharacterBody3D = demo.get_node("Walker")
	for frame in 20:
		await physics_frame
	var start := walker.position
	var key := InputEventKey.new()
	key.physical_keycode = KEY_W
	key.pressed = true
	Input.parse_input_event(key)
	for frame in 60:
		await physics_frame
	var above: float = walker.position.y - demo.get_node("Terrain").height_at(walker.position)
	return {"moved": walker.position.distance_to(start), "above": above}


# With every chunk at its coarsest: what a navigation mesh parses, and what a lamp lights.
func use_lods(_job: Variant) -> Dictionary:
	var terrain: Node3D = load("res://field/terrain.tscn").instantiate()
	terrain.lod_scale = 0.01
	root.add_child(terrain)
	var camera := Camera3D.new()
	camera.look_at_from_position(Vector3(10, 40, -9), Vector3(10, 0, -10))
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	root.add_child(camera)
	var lamp := OmniLight3D.new()
	lamp.position = Vector3(10, terrain.height_at(Vector3(10, 0, -10)) + 4, -10)
	lamp.omni_range = 15
	lamp.light_energy = 5
	root.add_child(lamp)
	var light := []
	for has_shadow in [false, true]:
		lamp.shadow_enabled = has_shadow
		for frame in 3:
			await RenderingServer.frame_post_draw
		var picture := root.get_texture().get_image()
		picture.resize(1, 1, Image.INTERPOLATE_TRILINEAR)
		light.append(picture.get_pixel(0, 0).get_luminance())
	var drawn := root.get_render_info(
		Viewport.RENDER_INFO_TYPE_VISIBLE, Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME
	)
	return {"light": light, "parsed": _navigable_triangles(terrain), "drawn": drawn}


# A row of pixels of the ground, a few metres ahead of low eyes.
func look_along(_job: Variant) -> Array:
	root.add_child(load("res://field/terrain.tscn").instantiate())
	var camera := Camera3D.new()
	camera.look_at_from_position(Vector3(0, 0.5, 0), Vector3(0, 0, -4))
	camera.fov = 40
	camera.environment = Environment.new()
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color.WHITE
	root.add_child(camera)
	for frame in 3:
		await RenderingServer.frame_post_draw
	var picture := root.get_texture().get_image()
	return range(64).map(func(x): return picture.get_pixel(x, 32).g)


func show_from_above(scenes: Array) -> Array:
	var camera := Camera3D.new()
	camera.look_at_from_position(Vector3(10, 60, -9), Vector3(10, 0, -10))
	camera.environment = Environment.new()
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color.WHITE
	root.add_child(camera)
	var shown := []
	for scene: String in scenes:
		var terrain: Node3D = load(scene).instantiate()
		root.add_child(terrain)
		terrain.visible = true
		for frame in 3:
			await RenderingServer.frame_post_draw
		var picture := root.get_texture().get_image()
		var color := picture.get_pixelv(picture.get_size() / 2)
		shown.append([terrain.is_loaded, color.r, color.g, color.b])
		terrain.visible = false
	return shown


func _navigable_triangles(node: Node3D) -> float:
	var parsed := NavigationMeshSourceGeometryData3D.new()
	var settings := NavigationMesh.new()
	settings.geometry_parsed_geometry_type = NavigationMesh.PARSED_GEOMETRY_MESH_INSTANCES
	NavigationServer3D.parse_source_geometry_data(settings, parsed, node)
	return parsed.get_indices().size() / 3.0


func _write(file: String, bytes: PackedByteArray) -> void:
	FileAccess.open(file, FileAccess.WRITE).store_buffer(bytes)


func _level(properties: Dictionary) -> Node3D:
	var level: Node3D = load("res://isle/level.tscn").instantiate()
	for key: String in properties:
		level.set(key, properties[key])
	level.failed.connect(failures.append)
	root.add_child(level)
	return level


func _names(level: Node3D, flag: String) -> Array:
	return (
		level
		. get_children()
		. filter(func(each): return each.get(flag))
		. map(func(each): return each.name)
	)


# A terrain's first child is its own node for plants.
func _is_busy(terrain: Node3D) -> bool:
	return terrain.get_children(true).slice(1).any(
		func(each): return each.is_loading() or each not in [terrain.ground, terrain.distant]
	)


func _shows_distant(terrain: Node3D) -> bool:
	return terrain.distant != null and terrain.distant.visible


func _floor_under(point: Vector3) -> Variant:
	var ray := PhysicsRayQueryParameters3D.create(point + Vector3.UP * 99, point - Vector3.UP * 99)
	var hit := root.world_3d.direct_space_state.intersect_ray(ray)
	return hit.position.y if hit else null


func _vector(blender: Array) -> Vector3:
	return Vector3(blender[0], blender[2], -blender[1])
