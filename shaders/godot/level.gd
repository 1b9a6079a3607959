# Written by Terrain Splat. SPDX-License-Identifier: MIT
@tool
extends Node3D
## A level, whose children are its terrains. It answers as the terrain at a point would.

## All the terrains that are wanted have loaded or failed. While streaming, it comes each time.
signal loaded
## The file is missing or damaged. The other terrains stay.
signal failed(file: String)

const Plants := preload("shared_layers/terrain_plants.gd")
const LEVEL_FORMAT := 2
const MIB := 1 << 20
## The most of the budget that distant terrains take.
const DISTANT_SHARE := 0.25
## What is loaded counts as this much nearer, so that no terrain comes and goes at one line.
const KEEP := 0.8
const FRAMES_A_CHOICE := 8
## From Blender's axes to Godot's.
const AXES := Transform3D(Vector3.RIGHT, Vector3.FORWARD, Vector3.UP, Vector3.ZERO)

## Build a little in each frame. Wait for [signal loaded].
@export var load_in_background := false
## Hold only the terrains near [member follow], and show the others coarsely. Set it before loading.
@export var streaming := false
## Empty follows the camera.
@export var follow: Node3D
## Metres within which a terrain is loaded in full, nearest first and as far as the budget allows.
@export var detail_distance := 200.0
## Metres within which the other terrains are shown coarsely.
@export var view_distance := 4000.0
## MiB for textures, meshes, plants and colliders. The nearest terrain loads even if it is over.
@export var memory_budget := 128.0

var is_loaded := false
## The MiB that the terrains which are wanted take, by the export's figures.
var memory_used := 0.0
## What draws the plants and props of all its terrains.
var plants := Plants.new()

var _terrains: Array[Node3D] = []
# By terrain: its entry in level.json.
var _entries := {}
var _placement := Transform3D.IDENTITY
# The terrains that are wanted in full and coarsely, nearest first.
var _full: Array[Node3D] = []
var _distant: Array[Node3D] = []
var _is_streaming := false
var _frames := 0


func _init() -> void:
	add_child(plants, false, Node.INTERNAL_MODE_BACK)


# Before the terrains are ready, since they would load themselves.
func _enter_tree() -> void:
	if _terrains:
		return
	_is_streaming = streaming and not Engine.is_editor_hint() and _read_list()
	for child in get_children():
		if child.has_method("load_ground"):
			_terrains.append(child)
			child.plants = plants
			child.loads_itself = not _is_streaming
			if load_in_background and not Engine.is_editor_hint():
				child.load_in_background = true
			child.failed.connect(failed.emit)
	if not _is_streaming:
		_full.assign(_terrains)


func _ready() -> void:
	process_mode = Node.PROCESS_MODE_ALWAYS
	if not _is_streaming:
		_update_loaded()


func _process(_delta: float) -> void:
	if _is_streaming:
		var watched := follow if is_instance_valid(follow) else get_viewport().get_camera_3d()
		if not watched:
			return
		if _frames % FRAMES_A_CHOICE == 0:
			_choose(_placement.affine_inverse() * to_local(watched.global_position))
		_frames += 1
		_stream()
	_update_loaded()


func height_at(point: Vector3) -> float:
	var terrain := terrain_at(point)
	return terrain.height_at(point) if terrain else NAN


func normal_at(point: Vector3) -> Vector3:
	var terrain := terrain_at(point)
	return terrain.normal_at(point) if terrain else Vector3.ZERO


func is_hole_at(point: Vector3) -> bool:
	var terrain := terrain_at(point)
	return terrain != null and terrain.is_hole_at(point)


func is_loaded_at(point: Vector3) -> bool:
	return terrain_at(point) != null


func layer_weights_at(point: Vector3) -> Dictionary:
	var terrain := terrain_at(point)
	return terrain.layer_weights_at(point) if terrain else {}


func layer_id_at(point: Vector3) -> int:
	var terrain := terrain_at(point)
	return terrain.layer_id_at(point) if terrain else -1


func layer_name(id: int) -> String:
	for terrain in _full:
		if is_instance_valid(terrain) and terrain.layer_name(id):
			return terrain.layer_name(id)
	return ""


## The loaded terrain at a point of the world, or null.
func terrain_at(point: Vector3) -> Node3D:
	for terrain in _full:
		if is_instance_valid(terrain) and terrain.is_loaded_at(point):
			return terrain
	return null


func _read_list() -> bool:
	var path: String = get_script().resource_path.get_base_dir().path_join("level.json")
	var json := JSON.new()
	json.parse(FileAccess.get_file_as_string(path))
	if not json.data is Dictionary or json.data.get("format") != LEVEL_FORMAT:
		push_error("%s is missing or damaged, so the level loads whole; export it again" % path)
		failed.emit(path)
		return false
	var rows: Array = json.data.placement
	var columns := range(4).map(func(n): return Vector3(rows[n], rows[4 + n], rows[8 + n]))
	_placement = AXES * Transform3D(columns[0], columns[1], columns[2], columns[3])
	for entry: Dictionary in json.data.terrains:
		_entries[entry.folder] = entry
	return true


func _choose(point: Vector3) -> void:
	_terrains.assign(_terrains.filter(is_instance_valid))
	var ranked := []
	var target := ""
	for terrain in _terrains:
		var entry: Dictionary = _entries[terrain.folder.get_file()]
		var low := Vector2(entry.bounds.min[0], entry.bounds.min[1])
		var high := Vector2(entry.bounds.max[0], entry.bounds.max[1])
		var at := Vector2(point.x, point.y)
		var distance := at.distance_to(at.clamp(low, high)) * (KEEP if terrain.ground else 1.0)
		ranked.append([distance, ranked.size(), terrain, entry])
		target = terrain.loaded_target if terrain.loaded_target else target
	ranked.sort()
	_full.clear()
	_distant.clear()
	var used := 0.0
	for each: Array in ranked:
		var bytes: float = _memory(each[3], target).distant
		if each[0] > view_distance or used + bytes > memory_budget * MIB * DISTANT_SHARE:
			break
		if bytes:
			_distant.append(each[2])
			used += bytes
	used += _memory(ranked[0][3], target).shared if ranked else 0
	for each: Array in ranked:
		var bytes: float = _memory(each[3], target).own
		if each[0] > detail_distance or (_full and used + bytes > memory_budget * MIB):
			break
		_full.append(each[2])
		used += bytes
	memory_used = used / MIB


static func _memory(entry: Dictionary, target: String) -> Dictionary:
	return entry.memory.get(target, entry.memory.values()[0])


# One thing happens at a time, and what is not wanted goes before anything comes.
func _stream() -> void:
	for terrain in _terrains:
		if not is_instance_valid(terrain):
			_frames = 0
			return
		if terrain.ground and terrain not in _full:
			terrain.free_ground()
			return
		if terrain.distant and terrain not in _distant:
			terrain.free_distant()
			return
	for terrain in _full:
		if not terrain.is_loaded and not terrain.failed_file:
			terrain.load_ground(true)
			return
	for terrain in _distant:
		if not terrain.distant or terrain.distant.is_loading():
			terrain.load_distant()
			return


func _update_loaded() -> void:
	var was_loaded := is_loaded
	is_loaded = _full.all(_has_settled)
	if is_loaded and not was_loaded:
		loaded.emit()


static func _has_settled(terrain: Variant) -> bool:
	return not is_instance_valid(terrain) or terrain.is_loaded or terrain.failed_file != ""
