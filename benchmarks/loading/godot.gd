# Loads a scene in the background and then, if the job has a `walk`, crosses it again and again.
extends SceneTree

# It has its full size from the start, so that it does not count as a leak.
var _frames := PackedFloat32Array()
var _count := 0
var _last := 0.0
var _peak := 0.0


func _initialize() -> void:
	var job: Dictionary = JSON.parse_string(OS.get_cmdline_user_args()[0])
	_frames.resize(100000)
	var camera := Camera3D.new()
	# A software renderer would spend the frame on drawing, which a GPU does in a game.
	camera.cull_mask = 0
	root.add_child(camera)
	var before := _megabytes()
	var level: Node3D = load(job.scene).instantiate()
	for key: String in job.level:
		level.set(key, job.level[key])
	for terrain in level.get_children():
		terrain.colliders = job.colliders
	camera.position = _point(job.eye)
	for frame in 5:
		await process_frame
	_last = _cpu_milliseconds()
	root.add_child(level)
	while not level.is_loaded:
		await _frame()
	for frame in 60:
		await _frame()
	var result := {
		"load": _frames.slice(0, _count), "loaded_mb": _megabytes() - before, "crossings": []
	}
	_count = 0
	for crossing in job.crossings:
		var ends := [job.eye, job.walk] if int(crossing) % 2 == 0 else [job.walk, job.eye]
		camera.position = _point(ends[0])
		while camera.position != _point(ends[1]):
			await _frame()
			if level.is_loaded:
				camera.position = camera.position.move_toward(_point(ends[1]), 2)
		for frame in 200:
			await _frame()
		var objects := Performance.get_monitor(Performance.OBJECT_COUNT)
		result.crossings.append({"mb": _megabytes() - before, "objects": objects})
	result.merge({"walk": _frames.slice(0, _count), "peak_mb": _peak - before})
	result.gaps = await _gaps(level, job.get("rays", 0))
	print("RESULT", JSON.stringify(result))
	quit()


# How far the colliders lie from random points of the drawn floors, with a body near each.
func _gaps(level: Node3D, count: int) -> Array:
	var gaps := []
	var body := CharacterBody3D.new()
	root.add_child(body)
	var chunks := level.find_children("*", "MeshInstance3D", true, false).filter(
		func(each): return each.mesh != null
	)
	var faces := (
		chunks.map(func(each): return each.global_transform * _corners(each.mesh)) if count else []
	)
	seed(1)
	while gaps.size() < count:
		var corners: PackedVector3Array = faces.pick_random()
		var first := 3 * randi_range(0, roundi(corners.size() / 3.0) - 1)
		if Plane(corners[first], corners[first + 1], corners[first + 2]).normal.y < 0.5:
			continue
		var point := corners[first].lerp(corners[first + 1], randf()).lerp(
			corners[first + 2], randf()
		)
		body.position = point
		await physics_frame
		await physics_frame
		gaps.append(_gap_at(point))
	return gaps


# Not get_faces, which rounds them.
func _corners(mesh: Mesh) -> PackedVector3Array:
	var arrays := mesh.surface_get_arrays(0)
	return Array(arrays[Mesh.ARRAY_INDEX]).map(func(index): return arrays[Mesh.ARRAY_VERTEX][index])


# The ray is short, as ground may overhang. It gives 1 m if it meets none.
func _gap_at(point: Vector3) -> float:
	var ray := PhysicsRayQueryParameters3D.create(point + Vector3.UP / 10, point - Vector3.UP / 10)
	var hit := root.world_3d.direct_space_state.intersect_ray(ray)
	while hit and hit.collider.has_meta(&"kind"):
		ray.exclude += [hit.rid]
		hit = root.world_3d.direct_space_state.intersect_ray(ray)
	return absf(hit.position.y - point.y) if hit else 1.0


func _frame() -> void:
	await process_frame
	var now := _cpu_milliseconds()
	_frames[_count] = now - _last
	_count += 1
	_last = now
	_peak = maxf(_peak, _megabytes())


# Of the main thread. Linux brings the figure up to date when the thread sleeps.
func _cpu_milliseconds() -> float:
	OS.delay_usec(1)
	return (
		(
			FileAccess
			. open("/proc/thread-self/schedstat", FileAccess.READ)
			. get_line()
			. get_slice(" ", 0)
			. to_int()
		)
		/ 1e6
	)


func _megabytes() -> float:
	return OS.get_static_memory_usage() / 1e6


func _point(values: Array) -> Vector3:
	return Vector3(values[0], values[1], values[2])
