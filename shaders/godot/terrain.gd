# Written by Terrain Splat. SPDX-License-Identifier: MIT
@tool
extends Node3D
## The terrain that was exported to this script's folder.
##
## It has no class_name, so that any number of exports can lie in one project.

## The ground and its colliders are in the scene.
signal loaded
## The file is missing or damaged, and the ground was not built.
signal failed(file: String)

const Ground := preload("terrain_ground.gd")
const Plants := preload("terrain_plants.gd")
## Before 4.4, compressed arrays can crash, and an exported game cannot decompress them.
const OLDEST_GODOT := 0x040400
const ADVICE := "export the terrain again, or check the preset's filters"

## Read the files on another thread and build a little in each frame. Wait for [signal loaded].
@export var load_in_background := false
## The target whose textures to load. Empty picks the best one for the device.
@export var target := ""
## Metres beyond which the colour map is drawn. 0 keeps the export's; below 0 is never.
@export var far_distance := 0.0
## Multiplies the distances at which chunks lose detail. 0 keeps full detail.
@export var lod_scale := 1.0
@export var cast_shadows := true
@export_flags_3d_render var render_layers := 1
@export var colliders := true
## Rough ground has exact colliders only near moving bodies and the camera, unless this is on.
@export var exact_everywhere := false
@export_flags_3d_physics var collision_layer := 1

var is_loaded := false
## The target that was loaded.
var loaded_target := ""
## The file that [signal failed] named, or "".
var failed_file := ""
var folder: String = get_script().resource_path.get_base_dir()
## A streaming level turns this off, and loads the terrain when it is wanted.
var loads_itself := true
## The ground in full, and its coarse stand-in. Each is null unless it is loaded or loading.
var ground: Ground
var distant: Ground
## What draws its plants and props. A level's terrains share the level's.
var plants := Plants.new()

var _layers := []


func _init() -> void:
	add_child(plants, false, Node.INTERNAL_MODE_BACK)


func _ready() -> void:
	var godot := Engine.get_version_info()
	if godot.hex < OLDEST_GODOT:
		_fail(folder, "needs Godot 4.4 or later, and this is " + godot.string)
	elif loads_itself:
		load_ground(load_in_background and not Engine.is_editor_hint())


## The ground's height at a point of the world, or NAN off the terrain and in a hole.
## In a cave it is that of the floor under the point.
func height_at(point: Vector3) -> float:
	return ground.surface_at(point).get("position", Vector3.ONE * NAN).y if is_loaded else NAN


## The ground's normal there, or zero.
func normal_at(point: Vector3) -> Vector3:
	return ground.surface_at(point).get("normal", Vector3.ZERO) if is_loaded else Vector3.ZERO


## Whether the point lies within the terrain, with no ground above or below it.
func is_hole_at(point: Vector3) -> bool:
	return is_loaded_at(point) and ground.surface_at(point).is_empty()


## Whether the point lies within the terrain, and that is loaded.
func is_loaded_at(point: Vector3) -> bool:
	return is_loaded and ground.covers(point)


## The weight of each layer under a point of the world, by permanent id. They sum to 1.
## It is empty off the terrain and before it has loaded.
func layer_weights_at(point: Vector3) -> Dictionary:
	return ground.weights_at(point) if is_loaded else {}


## The permanent id of the heaviest layer there, or -1.
func layer_id_at(point: Vector3) -> int:
	var weights := layer_weights_at(point)
	return weights.find_key(weights.values().max()) if weights else -1


## The name of the layer with that permanent id, or "".
func layer_name(id: int) -> String:
	for layer: Dictionary in _layers:
		if layer.id == id:
			return layer.name
	return ""


func load_ground(gradually: bool) -> void:
	if not ground and not failed_file:
		ground = _new_ground("Ground")
		ground.build("loader.json", gradually)


func free_ground() -> void:
	is_loaded = false
	if ground:
		ground.dismantle()
	ground = null
	if distant:
		distant.visible = distant.is_built


func load_distant() -> void:
	if not distant:
		distant = _new_ground("Distant")
		distant.build("distant/loader.json", true)


func free_distant() -> void:
	if distant:
		distant.dismantle()
	distant = null


# What is built has no owner, so it is not saved with the scene and follows the next export.
func _new_ground(node_name: String) -> Ground:
	var made := Ground.new()
	made.name = node_name
	made.terrain = self
	made.finished.connect(_on_finished.bind(made))
	# Internal, so that duplicating the terrain does not copy it.
	add_child(made, false, Node.INTERNAL_MODE_BACK)
	return made


func _on_finished(bad_file: String, made: Ground) -> void:
	if bad_file:
		if made == ground:
			free_ground()
		_fail(bad_file, "is missing or damaged; " + ADVICE, made != distant)
		return
	loaded_target = made.target
	_layers = made.layers
	is_loaded = ground != null and ground.is_built
	if distant:
		distant.visible = distant.is_built and not is_loaded
	if made == ground:
		loaded.emit()


func _fail(file: String, cause: String, is_final := true) -> void:
	if is_final:
		failed_file = file
	push_error("%s %s" % [file, cause])
	failed.emit(file)
