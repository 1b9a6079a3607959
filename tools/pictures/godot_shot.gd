# Saves a picture for each of the shots in its argument. Only those frames are drawn, since that is slow without a GPU.
extends SceneTree


func _initialize() -> void:
	root.disable_3d = true
	var view := SubViewport.new()
	view.own_world_3d = true
	view.render_target_update_mode = SubViewport.UPDATE_DISABLED
	view.anisotropic_filtering_level = root.anisotropic_filtering_level
	view.msaa_3d = root.msaa_3d
	root.add_child(view)
	var camera := Camera3D.new()
	camera.near = 0.2
	view.add_child(camera)
	var scene: Node
	for shot: Dictionary in JSON.parse_string(OS.get_cmdline_user_args()[0]):
		if not scene or scene.scene_file_path != shot.scene:
			if scene:
				scene.free()
			scene = load(shot.scene).instantiate()
			scene.get_node("Walker").free()
			view.add_child(scene)
			# The first frame of a scene has no shadow map yet.
			view.size = Vector2i(8, 8)
			camera.look_at_from_position(Vector3.UP * 500, Vector3(1, 600, 0))
			await _draw(view)
		view.size = Vector2i(shot.size[0], shot.size[1])
		camera.fov = shot.fov
		camera.look_at_from_position(_vector(shot.eye), _vector(shot.target))
		var ground := scene.get_node("Terrain")
		for frame in 10:
			await process_frame
		while not ground.is_loaded or not ground.plants.is_settled:
			await process_frame
		await _draw(view)
		view.get_texture().get_image().save_png(shot.file)
	quit()


func _draw(view: SubViewport) -> void:
	view.render_target_update_mode = SubViewport.UPDATE_ONCE
	await RenderingServer.frame_post_draw


func _vector(blender: Array) -> Vector3:
	return Vector3(blender[0], blender[2], -blender[1])
