# Written by Terrain Splat. SPDX-License-Identifier: MIT
@tool
extends Node3D
## Draws the plants and props of a terrain or a level. It lies in terrain space, with Y up.

const Colliders := preload("terrain_plant_colliders.gd")
const Grid := preload("terrain_plant_grid.gd")
const Kind := preload("terrain_plant_kind.gd")
const Model := preload("terrain_plant_model.gd")
const Stored := preload("terrain_resource.gd")
## How long a frame may choose and unpack cells.
const MICROSECONDS := 2000
## In seconds. The shader's wind repeats after it.
const WIND_PERIOD := 20 * PI

## The share of the plants that is drawn, from 0 to 1.
var density := 1.0
## Multiplies the distances at which plants lose detail, thin and vanish.
var distance_scale := 1.0
## Multiplies the sway.
var wind := 1.0
## Whether plants cast real-time shadows, as props do. With null they do unless theirs are baked.
var cast_shadows: Variant = null
var render_layers := 1
## In metres from the camera. Props collide at any distance.
var collider_distance := 50.0
## The camera to draw for, in place of the viewport's.
var camera: Camera3D

## What was drawn in the last frame, shadows aside.
var triangles: int:
	get:
		return _kinds.values().reduce(func(sum, kind): return sum + kind.cost().x, 0)
var draw_calls: int:
	get:
		return _kinds.values().reduce(func(sum, kind): return sum + kind.cost().y, 0)
## Whether all that the camera's place calls for is shown. After a jump that takes some frames.
var is_settled: bool:
	get:
		return _kinds.values().all(func(kind): return kind.is_settled)

# By id.
var _kinds := {}
var _colliders: Array[Colliders] = []
# By what they define.
var _shaders := {}
var _baked_sun := Vector3.ZERO
# What the kinds were last told.
var _settings := []
var _eye := Vector4.ZERO
var _first_kind := 0


func _init() -> void:
	name = "Plants"
	# It runs after the scripts that move the camera.
	process_priority = 1000


## What [method read] need not make again: models by id, and shaders by what they define.
func held() -> Dictionary:
	var loaded := _shaders.duplicate()
	for kind: Kind in _kinds.values():
		loaded[kind.model.entry.id] = kind.model
	return loaded


## Reads a terrain's plants for [method add], on any thread. If a file is bad, "error" has its path.
static func read(folder: String, target: String, loaded: Dictionary) -> Dictionary:
	var path := folder.path_join("plants.json")
	var plan: Variant = JSON.parse_string(FileAccess.get_file_as_string(path))
	if not plan is Dictionary:
		return {"error": path}
	path = folder.path_join("plants.gdshader")
	if not ResourceLoader.exists(path):
		return {"error": path}
	var code: String = load(path).code
	var part := {"shaders": {}, "models": [], "grids": [], "colliders": []}
	for entry: Dictionary in plan.models:
		var model: RefCounted = loaded.get(entry.id)
		part.models.append(model if model else Model.new(entry, folder, target))
		if part.models[-1].bad_file:
			return {"error": part.models[-1].bad_file}
	for kind: Dictionary in plan.kinds:
		path = folder.path_join(kind.file)
		part.grids.append(Grid.new(kind, Stored.bytes_of(path)))
		if not part.grids[-1].is_whole():
			return {"error": path}
		for material: Dictionary in plan.models[kind.model].materials:
			var defines := Kind.defines(kind, material, part.models[kind.model])
			if loaded.has(defines):
				part.shaders[defines] = loaded[defines]
			elif not part.shaders.has(defines):
				part.shaders[defines] = Shader.new()
				part.shaders[defines].code = code.replace("// TS_DEFINES", defines)
	return part


## `plan` is the terrain's loader.json. With a `collision_layer` of 0 there are no colliders.
## If `gradually`, each new kind takes a frame, so await it.
func add(part: Dictionary, plan: Dictionary, collision_layer: int, gradually := false) -> void:
	_shaders.merge(part.shaders)
	if plan.has("sun"):
		var way := Vector3(plan.sun.direction[0], plan.sun.direction[1], plan.sun.direction[2])
		var toward := range(3).map(func(n): return _column(plan.placement, n).dot(way))
		_baked_sun = Vector3(toward[0], toward[2], -toward[1])
	for grid: Grid in part.grids:
		if gradually and is_inside_tree() and (grid.kind.collider or not _kinds.has(grid.kind.id)):
			await get_tree().process_frame
		if part.has("is_removed"):
			return
		var model: Model = part.models[grid.kind.model]
		if not _kinds.has(grid.kind.id):
			_kinds[grid.kind.id] = Kind.new(grid.kind, model, _shaders)
			add_child(_kinds[grid.kind.id])
			_settings = []
		_kinds[grid.kind.id].add(grid)
		if collision_layer and grid.kind.collider and not Engine.is_editor_hint():
			var solid := Colliders.new(grid, model.faces(grid.kind.collider), collision_layer)
			add_child(solid)
			solid.follow(_camera_in_terrain().origin, collider_distance)
			part.colliders.append(solid)
			_colliders.append(solid)


func remove(part: Dictionary) -> void:
	part["is_removed"] = true
	for solid: Colliders in part.colliders:
		_colliders.erase(solid)
		solid.queue_free()
	part.colliders.clear()
	for grid: Grid in part.grids:
		var kind: Kind = _kinds.get(grid.kind.id)
		if kind:
			kind.remove(grid)
		if kind and kind.grids.is_empty():
			_kinds.erase(grid.kind.id)
			kind.queue_free()


func _process(_delta: float) -> void:
	var viewer := _camera()
	if not viewer or _kinds.is_empty():
		return
	var deadline := Time.get_ticks_usec() + MICROSECONDS
	var view := _camera_in_terrain()
	_set_parameters(view.origin)
	var kinds := _kinds.values()
	# They take turns at being first, so none waits for long.
	_first_kind = (_first_kind + 1) % kinds.size()
	for kind: Kind in kinds.slice(_first_kind) + kinds.slice(0, _first_kind):
		kind.follow(view.origin, deadline)
	var spread := _spread(viewer)
	for kind: Kind in kinds:
		kind.cull(-view.basis.z.normalized(), spread)
	for solid in _colliders:
		solid.follow(view.origin, collider_distance)


func _set_parameters(eye: Vector3) -> void:
	var settings := [density, distance_scale, wind, cast_shadows, render_layers, global_transform]
	var has_changed := settings != _settings
	_settings = settings
	# A wind in the editor would make it draw without pause.
	var time := (
		0.0 if Engine.is_editor_hint() else fmod(Time.get_ticks_msec() / 1000.0, WIND_PERIOD)
	)
	var eye_and_time := Vector4(eye.x, eye.y, eye.z, time)
	var plants_cast: bool = _baked_sun == Vector3.ZERO if cast_shadows == null else cast_shadows
	for kind: Kind in _kinds.values():
		if has_changed:
			var casts: bool = kind.kind.shadow and (kind.kind.prop or plants_cast)
			kind.configure(density, distance_scale, wind, casts, render_layers)
			kind.set_parameter(&"ts_to_terrain", Projection(global_transform.affine_inverse()))
			kind.set_parameter(
				&"ts_baked_sun", Vector4(_baked_sun.x, _baked_sun.y, _baked_sun.z, 0)
			)
		if has_changed or eye_and_time != _eye:
			kind.set_parameter(&"ts_eye", eye_and_time)
	_eye = eye_and_time


func _camera() -> Camera3D:
	if is_instance_valid(camera):
		return camera
	if Engine.is_editor_hint():
		return Engine.get_singleton(&"EditorInterface").get_editor_viewport_3d(0).get_camera_3d()
	return get_viewport().get_camera_3d() if is_inside_tree() else null


func _camera_in_terrain() -> Transform3D:
	var viewer := _camera()
	if not viewer or not is_inside_tree():
		return Transform3D.IDENTITY
	return global_transform.affine_inverse() * viewer.get_camera_transform()


# The angle from the camera's axis to the corner of its picture.
static func _spread(viewer: Camera3D) -> float:
	if viewer.projection != Camera3D.PROJECTION_PERSPECTIVE or viewer.get_viewport().use_xr:
		return PI
	var projection := viewer.get_camera_projection()
	return atan(Vector2(1 / projection.x.x, 1 / projection.y.y).length())


# A column of a matrix that is listed by rows.
static func _column(rows: Array, column: int) -> Vector3:
	return Vector3(rows[column], rows[4 + column], rows[8 + column])
