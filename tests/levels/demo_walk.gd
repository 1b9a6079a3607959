# Holds W and steers the demo's character through the points in its argument, then prints where it got to.
extends SceneTree

const LONGEST_LEG := 1200


func _initialize() -> void:
	var scene: Node = load(ProjectSettings.get_setting("application/run/main_scene")).instantiate()
	root.add_child(scene)
	var walker: CharacterBody3D = scene.get_node("Walker")
	for frame in 30:
		await physics_frame
	var stops := [_stop(walker)]
	var key := InputEventKey.new()
	key.physical_keycode = KEY_W
	key.pressed = true
	Input.parse_input_event(key)
	for point: Array in JSON.parse_string(OS.get_cmdline_user_args()[0]):
		for frame in LONGEST_LEG:
			var way := Vector2(point[0] - walker.position.x, point[1] + walker.position.z)
			if way.length() < 0.3:
				break
			walker.rotation.y = atan2(-way.x, way.y)
			await physics_frame
		stops.append(_stop(walker))
	print("RESULT", JSON.stringify(stops))
	quit()


func _stop(walker: Node3D) -> Array:
	return [walker.position.x, -walker.position.z, walker.position.y]
