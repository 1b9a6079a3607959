# Draws the scenes that job.json lists, once under white ambient light and once under a sun, and probes the ground.
extends SceneTree


func _initialize() -> void:
	var job: Dictionary = JSON.parse_string(
		FileAccess.get_file_as_string(OS.get_cmdline_user_args()[0])
	)
	var results := {}
	for shot: Dictionary in job.shots:
		results[shot.name] = await _shoot(job, shot)
	FileAccess.open(job.out + "/results.json", FileAccess.WRITE).store_string(
		JSON.stringify(results)
	)
	quit()


func _shoot(job: Dictionary, shot: Dictionary) -> Dictionary:
	var view := SubViewport.new()
	view.size = Vector2i(job.size[0], job.size[1])
	view.own_world_3d = true
	view.anisotropic_filtering_level = Viewport.ANISOTROPY_DISABLED
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	for key: String in shot.view:
		view.set(key, shot.view[key])
	root.add_child(view)
	var camera := Camera3D.new()
	camera.fov = 45
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color.WHITE
	camera.environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	camera.transform = Transform3D(Basis.looking_at(-_vector(job.eye)), _vector(job.eye))
	view.add_child(camera)
	var terrains := []
	for scene: String in shot.scenes:
		terrains.append(load(scene).instantiate())
		for key: String in shot.set:
			terrains[-1].set(key, shot.set[key])
		view.add_child(terrains[-1])
	for frame in 600:
		await physics_frame
		if frame > 1 and terrains.all(func(each): return each.is_loaded):
			break
	await _save(view, "%s/%s_albedo.png" % [job.out, shot.name])
	var sun := DirectionalLight3D.new()
	sun.light_specular = 0
	sun.basis = Basis.looking_at(-_vector(job.sun))
	view.add_child(sun)
	camera.environment.ambient_light_color = Color.BLACK
	await _save(view, "%s/%s_sun.png" % [job.out, shot.name])

	var result := {"target": terrains[0].loaded_target, "heights": [], "layers": [], "arrays": []}
	for point: Array in shot.points:
		var at := _vector(point)
		var ray := PhysicsRayQueryParameters3D.create(at + Vector3.UP * 99, at + Vector3.DOWN * 99)
		var hit := view.find_world_3d().direct_space_state.intersect_ray(ray)
		result.heights.append(hit.position.y if hit else null)
		result.layers.append(terrains[0].layer_name(terrains[0].layer_id_at(at)))
	for terrain: Node in terrains:
		var chunk: MeshInstance3D = terrain.find_children("*", "MeshInstance3D", true, false)[0]
		result.arrays.append(str(chunk.material_override.get_shader_parameter("ts_albedo")))
	view.queue_free()
	await process_frame
	return result


func _save(view: SubViewport, path: String) -> void:
	for frame in 3:
		await RenderingServer.frame_post_draw
	view.get_texture().get_image().save_png(path)


func _vector(blender: Array) -> Vector3:
	return Vector3(blender[0], blender[2], -blender[1])
