# Written by Terrain Splat. SPDX-License-Identifier: MIT
@tool
extends RefCounted
## Reads all that a plan names. It leaves the scene alone, so it can run on any thread.

const Blocks := preload("terrain_blocks.gd")
const Geometry := preload("terrain_geometry.gd")
const Plants := preload("terrain_plants.gd")
const Stored := preload("terrain_resource.gd")
const Textures := preload("terrain_textures.gd")
const Weights := preload("terrain_weights.gd")
const PLAN_FORMAT := 2

## The path of the file at which reading stopped, or "".
var bad_file := ""
var plan := {}
## The plan's entry for the target that was chosen.
var target := {}
## By stem.
var shaders := {}
## By file: its images, or the texture that is already on the GPU.
var textures := {}
## For each tile: its "surfaces" and "lods", and unless it is distant its "blocks" and "weights".
var tiles: Array[Dictionary] = []
## What `Plants.add` takes, if the terrain has any.
var plants := {}

var _folder: String
var _held: Dictionary
var _compatibility := Textures.is_compatibility()
var _shared: Dictionary = Engine.get_meta(Textures.SHARED, {}).duplicate()


## `held_by_plants` is what `Plants.held` gives.
func _init(folder: String, held_by_plants: Dictionary) -> void:
	_held = held_by_plants
	_folder = folder


func read(plan_file: String, wanted_target: String, with_lods: bool) -> void:
	var json := JSON.new()
	json.parse(FileAccess.get_file_as_string(path(plan_file)))
	if not json.data is Dictionary or json.data.get("format") != PLAN_FORMAT:
		bad_file = path(plan_file)
		return
	plan = json.data
	target = Textures.choose_target(plan.targets.filter(_is_present), wanted_target)
	if target.is_empty():
		bad_file = _missing_target(wanted_target)
		return
	if not ResourceLoader.exists(path(plan.custom)):
		bad_file = path(plan.custom)
		return
	for stem: String in shader_stems():
		_read_shader(stem)
	for binding: Dictionary in bindings(plan):
		_read_texture(binding)
	for tile: Dictionary in plan.tiles:
		_read_tile(tile, with_lods)
	if plan.plants and not bad_file:
		plants = Plants.read(_folder, target.name, _held)
		bad_file = plants.get("error", "")
	# The Compatibility renderer parses shaders only on the main thread.
	if not bad_file and not _compatibility:
		_compile(shaders.values().map(func(each): return each.shader))
		_compile(plants.get("shaders", {}).values())


func path(file: String) -> String:
	return _folder.path_join(file).simplify_path()


## The textures of the plan or of a tile that the chosen target reads.
func bindings(part: Dictionary) -> Array:
	return part.textures.filter(func(each): return each.target in ["", target.name])


func shader_stems() -> Array:
	var stems: Array = plan.kinds.map(func(kind): return target.shader + "_" + kind.name)
	stems.append(target.shader)
	if plan.far_distance > 0:
		stems.append("far")
	return ["far"] if plan.distant else stems


# An export preset may leave out the targets of other platforms.
func _is_present(candidate: Dictionary) -> bool:
	return _missing_files(candidate.name).is_empty()


func _missing_files(target_name: String) -> Array:
	var own: Array = (plan.textures + plan.tiles[0].textures).filter(
		func(each): return each.target == target_name
	)
	return (
		own
		. map(func(each): return path(each.file))
		. filter(func(file): return not ResourceLoader.exists(file))
	)


func _missing_target(wanted: String) -> String:
	var missing := _missing_files(wanted if wanted else plan.targets[0].name)
	return missing[0] if missing else "%s: the target '%s'" % [_folder, wanted]


# Once a file has failed, no other is read, and each value is null.
func _value(file: String, type: Variant.Type) -> Variant:
	if bad_file:
		return null
	var value: Variant = Stored.value_of(path(file))
	if typeof(value) == type:
		return value
	bad_file = path(file)
	return null


# The terrains of a level often have the same shader, which is then compiled once.
func _read_shader(stem: String) -> void:
	var file := stem + ("_compatibility" if _compatibility else "") + ".gdshader"
	var key: String = path(plan.custom) + plan.shaders[file]
	var shader := instance_from_id(_shared.get(key, 0)) as Shader
	if not shader and ResourceLoader.exists(path(file)):
		shader = load(path(file))
	if not shader:
		bad_file = path(file)
	shaders[stem] = {"key": key, "shader": shader}


# Mobile hangs if a shader is used while its job is queued behind those of pipelines: they need a
# lock that the main thread holds as it waits. Jobs start in order, so this waits for one more.
static func _compile(some_shaders: Array) -> void:
	for shader: Shader in some_shaders:
		shader.get_rid()
	WorkerThreadPool.wait_for_task_completion(WorkerThreadPool.add_task(Time.get_ticks_usec, true))


# It returns the file's bytes, unless the texture was on the GPU already.
func _read_texture(binding: Dictionary) -> Variant:
	var held := instance_from_id(_shared.get(path(binding.file) + binding.checksum, 0))
	if held:
		textures[binding.file] = held
		return null
	var bytes: Variant = _value(binding.file, TYPE_PACKED_BYTE_ARRAY)
	if bytes == null:
		return null
	var images := Textures.decode(bytes)
	if images.is_empty():
		bad_file = path(binding.file)
		return null
	if binding.filter == "weights" and images[0].has_mipmaps() and not _compatibility:
		images[0] = Textures.levels_side_by_side(images[0])
	textures[binding.file] = images
	if not _compatibility:
		textures[binding.file] = Textures.upload(binding, images)
	return bytes


func _read_tile(tile: Dictionary, with_lods: bool) -> void:
	var maps := {}
	for binding: Dictionary in bindings(tile):
		maps[binding.name] = _read_texture(binding)
	var ground: Variant = []
	if not tile.has_mesh:
		ground = _value(tile.heights.file, TYPE_PACKED_FLOAT32_ARRAY)
	elif tile.mesh:
		ground = _value(tile.mesh, TYPE_ARRAY)
	var lods: Variant = _value(tile.lod_mesh, TYPE_ARRAY) if tile.has("lods") and with_lods else []
	var blocks: Variant = null if plan.distant else _value(tile.colliders.file, TYPE_ARRAY)
	if bad_file:
		return
	var read := {"lods": lods.map(Geometry.unpacked)}
	if tile.has_mesh:
		read.surfaces = ground.map(Geometry.unpacked)
	else:
		read.surfaces = Geometry.height_surfaces(ground, tile, plan)
	if not plan.distant:
		read.blocks = Blocks.new(tile, blocks, read.surfaces)
		read.weights = Weights.new(maps.ts_index_map, maps.ts_weight_map)
	tiles.append(read)
