# Shows each garden that job.json lists, and writes its pictures, their costs and where rays hit.
extends SceneTree

var _job: Dictionary
var _view: SubViewport
var _camera: Camera3D
var _plants: Node3D


func _initialize() -> void:
	_job = JSON.parse_string(FileAccess.get_file_as_string(OS.get_cmdline_user_args()[0]))
	var results := {}
	for garden: String in _job.gardens:
		results[garden] = await _visit(garden)
	FileAccess.open(_job.out + "/results.json", FileAccess.WRITE).store_string(
		JSON.stringify(results)
	)
	quit()


func _visit(garden: String) -> Dictionary:
	_view = SubViewport.new()
	_view.size = Vector2i(_job.size[0], _job.size[1])
	_view.own_world_3d = true
	_view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	root.add_child(_view)
	_camera = Camera3D.new()
	_camera.fov = 45
	_view.add_child(_camera)
	var light: Node = load("res://%s/light.tscn" % garden).instantiate()
	light.get_node("Sun").shadow_enabled = false
	_view.add_child(light)
	var terrain: Node = load("res://%s/terrain.tscn" % garden).instantiate()
	_view.add_child(terrain)
	while not terrain.is_loaded:
		await process_frame
	_plants = terrain.plants
	_plants.wind = 0
	var costs := {}
	for shot: String in _job.order:
		costs[shot] = await _shoot(_job.shots[shot], "%s/%s_%s.png" % [_job.out, garden, shot])
	await physics_frame
	var hits := []
	for ends: Array in _job.rays:
		var ray := PhysicsRayQueryParameters3D.create(_vector(ends[0]), _vector(ends[1]))
		var hit := _view.find_world_3d().direct_space_state.intersect_ray(ray)
		hits.append([hit.position.x, -hit.position.z, hit.position.y] if hit else null)
	# A second terrain's plants join the first's, and leave again.
	var part: Dictionary = _plants.read("res://" + garden, "raw", _plants.held())
	var last: Dictionary = _job.shots.near
	var plan: Dictionary = JSON.parse_string(
		FileAccess.get_file_as_string("res://%s/loader.json" % garden)
	)
	await _plants.add(part, plan, 0, true)
	costs.joined = await _shoot(last, _job.out + "/joined.png")
	_plants.remove(part)
	costs.left = await _shoot(last, _job.out + "/left.png")
	_view.queue_free()
	await process_frame
	return {"costs": costs, "hits": hits}


# It returns the triangles and draw calls of plants, as the loader says and as the renderer counts.
func _shoot(shot: Dictionary, path: String) -> Dictionary:
	var eye := _vector(shot.eye)
	_camera.transform = Transform3D(Basis.looking_at(_vector(shot.at) - eye), eye)
	for key: String in shot.set:
		_plants.set(key, shot.set[key])
	await RenderingServer.frame_post_draw
	await RenderingServer.frame_post_draw
	while not _plants.is_settled:
		await RenderingServer.frame_post_draw
	var with_plants := await _counted()
	_view.get_texture().get_image().save_png(path)
	_plants.visible = false
	var counted := with_plants - await _counted()
	_plants.visible = true
	return {"said": [_plants.triangles, _plants.draw_calls], "counted": [counted.x, counted.y]}


func _counted() -> Vector2i:
	for frame in 2:
		await RenderingServer.frame_post_draw
	var kind := Viewport.RENDER_INFO_TYPE_VISIBLE
	return Vector2i(
		_view.get_render_info(kind, Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME),
		_view.get_render_info(kind, Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME)
	)


func _vector(blender: Array) -> Vector3:
	return Vector3(blender[0], blender[2], -blender[1])
