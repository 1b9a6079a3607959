# Written by Terrain Splat. SPDX-License-Identifier: MIT
@tool
extends RefCounted
## Shares each frame's time and the one reading thread among all the terrains of a project.
##
## Every export may have its own copy of this script, so the state lies in the engine's metadata.

## No step starts once this much of a frame has gone into loading.
const MICROSECONDS_A_FRAME := 3000
const FRAME := &"terrain_splat_frame"
const TURN := &"terrain_splat_turn"
const READER := &"terrain_splat_reader"


## Call and remove steps from the front of the list, while this frame has time for them.
static func run_steps(steps: Array[Callable]) -> void:
	var frame: Vector2i = Engine.get_meta(FRAME, Vector2i(-1, 0))
	if frame.x != Engine.get_process_frames():
		frame = Vector2i(Engine.get_process_frames(), 0)
	while steps and frame.y < MICROSECONDS_A_FRAME:
		var start := Time.get_ticks_usec()
		steps.pop_front().call()
		frame.y += Time.get_ticks_usec() - start
	Engine.set_meta(FRAME, frame)


## One ground loads at a time. The next then finds the layers on the GPU, and does not read them.
static func take_turn(loader: Node) -> bool:
	var holder := instance_from_id(Engine.get_meta(TURN, 0)) as Node
	if holder and holder != loader and holder.is_inside_tree():
		return false
	Engine.set_meta(TURN, loader.get_instance_id())
	return true


static func end_turn(loader: Node) -> void:
	if Engine.get_meta(TURN, 0) == loader.get_instance_id():
		Engine.set_meta(TURN, 0)


## Not in WorkerThreadPool. Parsing a shader waits for the renderer, whose own jobs need that pool.
static func start_reading(read: Callable) -> void:
	finish_reading()
	var reader := Thread.new()
	Engine.set_meta(READER, reader)
	reader.start(read, Thread.PRIORITY_LOW)


static func is_reading() -> bool:
	return Engine.has_meta(READER) and Engine.get_meta(READER).is_alive()


## Wait for the thread. Godot fails one of two threads that load the same uncached resource.
static func finish_reading() -> void:
	if Engine.has_meta(READER):
		Engine.get_meta(READER).wait_to_finish()
		Engine.remove_meta(READER)
