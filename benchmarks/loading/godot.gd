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
	var level: Node3D = load(job.scene).instantiate()
	for key: String in job.level:
		level.set(key, job.level[key])
	for terrain in level.get_children():
		terrain.colliders = job.colliders
	camera.position = _point(job.eye)
	for frame in 5:
		await process_frame
	var before := _megabytes()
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
	print("RESULT", JSON.stringify(result))
	quit()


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
