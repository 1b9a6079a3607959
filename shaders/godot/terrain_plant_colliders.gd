# Written by Terrain Splat. SPDX-License-Identifier: MIT
@tool
extends Node3D
## The colliders of one terrain's instances of one kind: a static body for each cell within reach.

const Grid := preload("terrain_plant_grid.gd")

var _grid: Grid
var _shape := ConcavePolygonShape3D.new()
var _layer: int
# Both are by the cell's number.
var _cells := {}
var _bodies := {}
var _centre := Vector3.INF
var _reach := 0.0


func _init(grid: Grid, faces: PackedVector3Array, layer: int) -> void:
	_grid = grid
	_layer = layer
	_shape.set_faces(faces)
	_shape.backface_collision = true


## Props collide everywhere, and plants within `reach` of `centre`.
func follow(centre: Vector3, reach: float) -> void:
	if _grid.kind.prop:
		reach = INF
	# A quarter more is built, so this need run only now and then.
	if reach == _reach and centre.distance_to(_centre) <= reach / 4:
		return
	_centre = centre
	_reach = reach
	_cells = _grid.near(centre, 1.25 * reach + _grid.kind.radius, _cells)
	for number: int in _bodies.keys():
		if not _cells.has(number):
			_bodies[number].queue_free()
			_bodies.erase(number)
	for number: int in _cells:
		if not _bodies.has(number):
			_bodies[number] = _body(_cells[number])
			add_child(_bodies[number])


func _body(cell: Grid.Cell) -> StaticBody3D:
	var body := StaticBody3D.new()
	body.collision_layer = _layer
	body.set_meta(&"kind", _grid.kind.name)
	_grid.unpack(cell, cell.count)
	for number in cell.count:
		var placed := Grid.transform_of(cell, number)
		var shape := _shape
		# Godot's physics cannot stretch a shape.
		if not placed.basis.is_conformal():
			shape = _shape.duplicate()
			shape.set_faces(Transform3D(placed.basis) * _shape.get_faces())
			placed.basis = Basis.IDENTITY
		var holder := body.create_shape_owner(body)
		body.shape_owner_add_shape(holder, shape)
		body.shape_owner_set_transform(holder, placed)
	cell.unpacked.clear()
	return body
