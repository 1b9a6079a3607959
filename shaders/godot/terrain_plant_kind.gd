# Written by Terrain Splat. SPDX-License-Identifier: MIT
@tool
extends Node3D
## One kind of plant or prop, with its cells from every terrain of a level. Each LOD is a MultiMesh.

const Grid := preload("terrain_plant_grid.gd")
const Model := preload("terrain_plant_model.gd")
## Cells are chosen again when the camera has moved this share of the distance from which they thin.
## Plants vanish as much earlier, so none is ever missing from a stale choice.
const STEP := 0.02
## Cells are culled again when it has turned this far, in radians. The view counts as so much wider.
const TURN := 0.17
## In metres. A prop does not shrink, so this is its step, and the shader's reach.
const PROP_STEP := 1.0
const NEVER := 1e9
## So many instances are unpacked between two looks at the clock.
const BATCH := 64

## The entry in plants.json.
var kind: Dictionary
var model: Model
## For each terrain's grid, its cells within reach by number.
var grids := {}
var materials: Array[ShaderMaterial] = []
## Whether all that the camera's place calls for is unpacked.
var is_settled := false

var _lods: Array[MultiMeshInstance3D] = []
var _multimeshes: Array[MultiMesh] = []
var _triangles: Array[int] = []
# Nearest first.
var _chosen: Array[Grid.Cell] = []
var _share := 1.0
var _scale := 1.0
var _step := 0.0
var _eye := Vector3.INF
var _forward := Vector3.ZERO
var _spread := 0.0
var _is_filled := false


## `shaders` are by their [method defines].
func _init(entry: Dictionary, its_model: Model, shaders: Dictionary) -> void:
	kind = entry
	model = its_model
	name = kind.name.validate_node_name()
	for material: Dictionary in model.entry.materials:
		materials.append(_material(material, shaders))
	for lod: Dictionary in kind.lods:
		var multimesh := MultiMesh.new()
		multimesh.transform_format = MultiMesh.TRANSFORM_3D
		multimesh.use_colors = true
		multimesh.use_custom_data = true
		multimesh.mesh = model.mesh(lod.chunks, materials)
		_multimeshes.append(multimesh)
		var shown := MultiMeshInstance3D.new()
		if kind.prop:
			shown.multimesh = multimesh
		else:
			# A navigation mesh would otherwise be baked around whichever plants the camera sees.
			shown.set_base(multimesh.get_rid())
		shown.visible = false
		add_child(shown)
		_lods.append(shown)
		_triangles.append(
			int(lod.chunks.reduce(func(sum, n): return sum + model.entry.chunks[n].triangles, 0))
		)


## The lines that make plants.gdshader that of one material.
static func defines(entry: Dictionary, material: Dictionary, its_model: Model) -> String:
	var textures := {}
	for texture: Dictionary in its_model.textures_of(material):
		textures[texture.name] = texture
	var wraps := textures.values().map(func(each): return each.wrap)
	var features := {
		"TS_SWAY": entry.sway > 0,
		"TS_GROUNDED": entry.ground_color > 0 or entry.foot_blend > 0,
		"TS_GLOSSY": material.roughness < 0.4,
		"TS_ALBEDO_MAP": textures.has("albedo"),
		"TS_NORMAL_TEXTURE": textures.has("normal"),
		"TS_EMISSION_MAP": textures.has("emission"),
		"TS_EMISSIVE": material.emission.max() > 0,
		"TS_CUTOUT": material.alpha == "cutout",
		"TS_BLENDED": material.alpha == "blend",
		"TS_DOUBLE_SIDED": material.double_sided,
		"TS_CLAMPED": wraps and wraps[0] != "repeat",
		"TS_MIRRORED": wraps and wraps[0] == "mirror",
	}
	var names := features.keys().filter(func(each): return features[each])
	return "".join(names.map(func(each): return "#define %s\n" % each))


func add(grid: Grid) -> void:
	grids[grid] = {}
	_eye = Vector3.INF
	is_settled = false


func remove(grid: Grid) -> void:
	grids.erase(grid)
	_chosen = _chosen.filter(func(cell): return cell.grid.get_ref() != grid)
	_is_filled = false


## The triangles and the draw calls, shadows aside.
func cost() -> Vector2i:
	var sum := Vector2i()
	for lod in _lods.size():
		var multimesh := _multimeshes[lod]
		if _lods[lod].visible:
			sum.x += multimesh.visible_instance_count * _triangles[lod]
			sum.y += multimesh.mesh.get_surface_count()
	return sum


func set_parameter(parameter: StringName, value: Variant) -> void:
	for material in materials:
		material.set_shader_parameter(parameter, value)


func configure(
	density: float, distance_scale: float, wind: float, casts: bool, layers: int
) -> void:
	_share = 1.0 if kind.prop else clampf(density, 0, 1)
	_scale = 1.0 if kind.prop else maxf(distance_scale, 1e-6)
	_step = PROP_STEP if kind.prop else STEP * kind.thin_from * _scale
	_eye = Vector3.INF
	is_settled = false
	var reach := Vector4(NEVER, 0, kind.sway * wind, 1.0 / maxf(kind.height, 0.001))
	if not kind.prop:
		reach.x = kind.distance * _scale * (1 - STEP)
		reach.y = (kind.distance - kind.thin_from) * _scale * (1 - STEP) / maxf(_share, 1e-6)
	set_parameter(&"ts_reach", reach)
	for shown in _lods:
		shown.layers = layers
		shown.cast_shadow = (
			GeometryInstance3D.SHADOW_CASTING_SETTING_ON
			if casts
			else GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
		)


## Chooses and unpacks the cells around `eye`, until the clock's microseconds pass `deadline`.
func follow(eye: Vector3, deadline: int) -> void:
	if not _eye.is_finite() or eye.distance_to(_eye) > _step:
		is_settled = false
		if Time.get_ticks_usec() > deadline:
			return
		_choose(eye)
	if is_settled:
		return
	for cell in _chosen:
		while cell.unpacked.size() < cell.drawn * Grid.FLOATS:
			if Time.get_ticks_usec() > deadline:
				return
			@warning_ignore("integer_division")
			var count := cell.unpacked.size() / Grid.FLOATS + BATCH
			cell.grid.get_ref().unpack(cell, mini(count, cell.drawn))
			_is_filled = false
	is_settled = true


## Shows the cells in view. `spread` is the angle from `forward` to the picture's corner.
func cull(forward: Vector3, spread: float) -> void:
	# A plant behind the camera may throw its shadow into the picture.
	if _lods[0].cast_shadow != GeometryInstance3D.SHADOW_CASTING_SETTING_OFF:
		spread = PI
	if _is_filled and spread == _spread and (spread == PI or forward.angle_to(_forward) <= TURN):
		return
	_forward = forward
	_spread = spread
	_is_filled = true
	var by_lod := _lods.map(func(_each): return [])
	for cell in _chosen:
		var to_centre := cell.box.get_center() - _eye
		var radius: float = cell.box.size.length() / 2 + cell.grid.get_ref().kind.radius + _step
		var sine := radius / maxf(to_centre.length(), 1e-6)
		if spread == PI or sine >= 1 or to_centre.angle_to(forward) <= spread + TURN + asin(sine):
			by_lod[cell.lod].append(cell)
	for lod in _lods.size():
		_fill(_lods[lod], _multimeshes[lod], by_lod[lod])


func _choose(eye: Vector3) -> void:
	_eye = eye
	_is_filled = false
	var far: float = kind.distance * _scale
	var thinning: float = far - kind.thin_from * _scale
	var starts := PackedFloat64Array(kind.lods.map(func(lod): return lod.distance * _scale))
	var ranked := []
	for grid: Grid in grids:
		grids[grid] = grid.near(eye, far, grids[grid])
		for cell: Grid.Cell in grids[grid].values():
			var thinned := minf((far - cell.distance) / thinning, 1) if thinning > 0 else 1.0
			cell.drawn = ceili(cell.count * _share * thinned - cell.offset)
			cell.lod = starts.bsearch(cell.distance, false) - 1
			if cell.drawn > 0:
				ranked.append([cell.distance, ranked.size(), cell])
	# Near plants come first, so that they hide the others before those are shaded.
	ranked.sort()
	_chosen.assign(ranked.map(func(each): return each[2]))


func _fill(shown: MultiMeshInstance3D, multimesh: MultiMesh, cells: Array) -> void:
	var buffer := PackedFloat32Array()
	var box := AABB()
	for cell: Grid.Cell in cells:
		var grown := cell.box.grow(cell.grid.get_ref().kind.radius * (1 + kind.sway))
		box = box.merge(grown) if box.has_volume() else grown
		buffer.append_array(cell.unpacked.slice(0, cell.drawn * Grid.FLOATS))
	shown.visible = not buffer.is_empty()
	if not shown.visible:
		return
	@warning_ignore("integer_division")
	var count := buffer.size() / Grid.FLOATS
	if count > multimesh.instance_count or 4 * count + 256 < multimesh.instance_count:
		multimesh.visible_instance_count = 0
		multimesh.instance_count = ceili(1.25 * count)
	buffer.resize(multimesh.instance_count * Grid.FLOATS)
	multimesh.custom_aabb = box
	multimesh.buffer = buffer
	multimesh.visible_instance_count = count


func _material(material: Dictionary, shaders: Dictionary) -> ShaderMaterial:
	var made := ShaderMaterial.new()
	made.resource_name = material.name
	made.shader = shaders[defines(kind, material, model)]
	var vectors := {
		"ts_color": material.color,
		"ts_emission_color": material.emission + [0],
		"ts_look": [kind.ground_color, kind.foot_blend, material.roughness, material.cutoff],
	}
	for parameter: String in vectors:
		var value: Array = vectors[parameter]
		made.set_shader_parameter(parameter, Vector4(value[0], value[1], value[2], value[3]))
	for texture: Dictionary in model.textures_of(material):
		made.set_shader_parameter("ts_" + texture.name, model.texture(texture.file))
	return made
