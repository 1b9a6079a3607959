# Written by Terrain Splat. SPDX-License-Identifier: MIT
@tool
extends Node3D
## A tile's colliders. Where a block's height field is rough, its triangles take over near bodies.

const Blocks := preload("terrain_blocks.gd")
## Moving bodies join this group by themselves. Add any other node that needs exact ground.
const GROUP := &"terrain_splat_bodies"
## In metres around each of them.
const REACH := 6.0
const BLOCKS_A_BODY := 16
## Godot sorts a shape's triangles when it is made, so a cave's many take several steps.
const CORNERS_A_STEP := 3 * 600

var _blocks: Blocks
var _layer := 1
var _bodies: Array[StaticBody3D] = []
# By block: the shape owner of its rough height field, and the body that has replaced that.
var _rough := {}
var _exact := {}


## Calls that build it, each of which is quick.
func steps(blocks: Blocks, layer: int, is_exact: bool) -> Array[Callable]:
	_blocks = blocks
	_layer = layer
	# The ground must be there before any body moves.
	process_physics_priority = -1000
	set_physics_process(false)
	var calls: Array[Callable] = []
	for number in blocks.heights.size():
		if number % BLOCKS_A_BODY == 0:
			calls.append(_add_body)
		var corners := blocks.corners[number].size()
		if blocks.heights[number] and not (corners and is_exact):
			calls.append(_add_height_field.bind(number))
			continue
		for first in range(0, corners, CORNERS_A_STEP):
			calls.append(_add_some_triangles.bind(number, first))
	calls.append(_start)
	return calls


func _physics_process(_delta: float) -> void:
	var wanted := {}
	var watchers := get_tree().get_nodes_in_group(GROUP)
	if get_viewport().get_camera_3d():
		watchers.append(get_viewport().get_camera_3d())
	var area := Rect2(_blocks.corner, Vector2(_blocks.counts) * _blocks.side).grow(REACH)
	var to_tile := global_transform.affine_inverse()
	for watcher: Node3D in watchers:
		var at := to_tile * watcher.global_position
		if area.has_point(Vector2(at.x, at.z)):
			_want_around(Vector2(at.x, at.z), wanted)
	var has_built := false
	for number: int in wanted:
		# What a body stands on cannot wait. Of the blocks around it, one is built in each tick.
		if not _exact.has(number) and (wanted[number] or not has_built):
			_exact[number] = _new_body()
			_add_triangles(_exact[number], _blocks.corners[number])
			_disable_rough(number, true)
			has_built = true
	for number: int in _exact:
		if not wanted.has(number):
			_disable_rough(number, false)
			_exact[number].free()
			_exact.erase(number)
			break


# `wanted` says of each rough block whether it is needed at once.
func _want_around(point: Vector2, wanted: Dictionary) -> void:
	var low := _blocks.block_at(point - Vector2.ONE * REACH)
	var high := _blocks.block_at(point + Vector2.ONE * REACH)
	for row in range(low.y, high.y + 1):
		for number in range(row * _blocks.counts.x + low.x, row * _blocks.counts.x + high.x + 1):
			if _rough.has(number):
				var square := Rect2(_blocks.corner_of(number), Vector2.ONE * _blocks.side)
				wanted[number] = wanted.get(number, false) or square.grow(1).has_point(point)


func _disable_rough(number: int, is_disabled: bool) -> void:
	@warning_ignore("integer_division")
	_bodies[number / BLOCKS_A_BODY].shape_owner_set_disabled(_rough[number], is_disabled)


func _add_body() -> void:
	_bodies.append(_new_body())


func _add_some_triangles(number: int, first: int) -> void:
	_add_triangles(_bodies[-1], _blocks.corners[number].slice(first, first + CORNERS_A_STEP))


func _add_height_field(number: int) -> void:
	var shape := HeightMapShape3D.new()
	shape.map_width = _blocks.sizes[number].x
	shape.map_depth = _blocks.sizes[number].y
	shape.map_data = _blocks.heights[number]
	var cell := _blocks.cell_widths[number]
	var extent := Vector2(_blocks.sizes[number] - Vector2i.ONE) * cell
	var centre := _blocks.corner_of(number) + extent / 2
	var place := Transform3D(Basis.from_scale(Vector3.ONE * cell), Vector3(centre.x, 0, centre.y))
	var shape_owner := _add_shape(_bodies[-1], shape, place)
	if _blocks.corners[number]:
		_rough[number] = shape_owner


func _add_triangles(body: StaticBody3D, corners: PackedInt32Array) -> void:
	var shape := ConcavePolygonShape3D.new()
	shape.set_faces(_blocks.faces(corners))
	_add_shape(body, shape, Transform3D.IDENTITY)


func _add_shape(body: StaticBody3D, shape: Shape3D, place: Transform3D) -> int:
	var shape_owner := body.create_shape_owner(body)
	body.shape_owner_set_transform(shape_owner, place)
	body.shape_owner_add_shape(shape_owner, shape)
	return shape_owner


func _new_body() -> StaticBody3D:
	var body := StaticBody3D.new()
	body.collision_layer = _layer
	add_child(body)
	return body


func _start() -> void:
	if not _rough:
		return
	set_physics_process(true)
	if not get_tree().node_added.is_connected(_enlist):
		get_tree().node_added.connect(_enlist)
		for body in get_tree().root.find_children("*", "PhysicsBody3D", true, false):
			_enlist(body)


static func _enlist(node: Node) -> void:
	if node is PhysicsBody3D and not node is StaticBody3D:
		node.add_to_group(GROUP)
