# Written by Terrain Splat. SPDX-License-Identifier: MIT
@tool
extends RefCounted
## A tile's shape as a grid of blocks. Each has a height field, triangles, or both.
##
## A height field alone is within 5 cm of what is drawn. Beside triangles, it is only rough.

## How far under a floor a point may lie and still be on it, in metres.
const STEP_UP := 0.5

## In X and Z.
var corner: Vector2
var side: float
var counts: Vector2i
## For each block: its heights in units of its own cells, their size, and a cell's width.
var heights: Array[PackedFloat32Array] = []
var sizes: Array[Vector2i] = []
var cell_widths := PackedFloat64Array()
## For each block, three positions in `_vertices` for each of its triangles.
var corners: Array[PackedInt32Array] = []

var _vertices := PackedVector3Array()


func _init(tile: Dictionary, stored: Array, surfaces: Array) -> void:
	var grid: Dictionary = tile.colliders
	corner = Vector2(tile.min[0], -tile.max[1])
	side = grid.cell_size * grid.cells
	counts = Vector2i(grid.columns, roundi(stored.size() / grid.columns))
	var firsts := PackedInt32Array()
	for surface: Array in surfaces:
		firsts.append(_vertices.size())
		_vertices.append_array(surface[Mesh.ARRAY_VERTEX])
	for block: Array in stored:
		var facts: PackedInt32Array = block[0]
		sizes.append(Vector2i(facts[0], facts[1]))
		cell_widths.append(grid.cell_size / facts[2])
		heights.append(_summed(block[1], facts[0], grid.height_step / cell_widths[-1]))
		corners.append(_corners(block[2], surfaces, firsts))
	if corners.all(func(each): return each.is_empty()):
		_vertices.clear()


func block_at(point: Vector2) -> Vector2i:
	return Vector2i(((point - corner) / side).floor()).clamp(Vector2i.ZERO, counts - Vector2i.ONE)


func corner_of(number: int) -> Vector2:
	@warning_ignore("integer_division")
	return corner + Vector2(number % counts.x, number / counts.x) * side


func faces(some_corners: PackedInt32Array) -> PackedVector3Array:
	var found := PackedVector3Array()
	for vertex in some_corners:
		found.append(_vertices[vertex])
	return found


## The "position" and "normal" of the floor under the point, or else of the top surface.
func surface_at(point: Vector3) -> Dictionary:
	var block := block_at(Vector2(point.x, point.z))
	var number := block.y * counts.x + block.x
	if corners[number].is_empty() and heights[number]:
		return _on_heights(number, point)
	var found := {}
	var own := corners[number]
	for at in range(0, own.size(), 3):
		var a := _vertices[own[at]] - point
		var b := _vertices[own[at + 1]] - point
		var c := _vertices[own[at + 2]] - point
		var shares := Vector3(b.x * c.z - c.x * b.z, c.x * a.z - a.x * c.z, a.x * b.z - b.x * a.z)
		var area := shares.x + shares.y + shares.z
		# A roof has a negative area.
		if area <= 0 or shares[shares.min_axis_index()] < -0.001 * area:
			continue
		var rise := shares.dot(Vector3(a.y, b.y, c.y)) / area
		if not found or _is_better(rise, found.position.y - point.y):
			found = {"position": point + Vector3.UP * rise, "normal": (c - a).cross(b - a)}
	return found


static func _is_better(rise: float, other: float) -> bool:
	return rise > other if (rise <= STEP_UP) == (other <= STEP_UP) else rise <= STEP_UP


func _on_heights(number: int, point: Vector3) -> Dictionary:
	var width := sizes[number].x
	var place := (Vector2(point.x, point.z) - corner_of(number)) / cell_widths[number]
	var cell := Vector2i(place).clamp(Vector2i.ZERO, sizes[number] - Vector2i(2, 2))
	var within := place - Vector2(cell)
	var field := heights[number]
	var at := cell.y * width + cell.x
	var slope := Vector2(field[at + 1] - field[at], field[at + width] - field[at])
	var height := field[at] + slope.dot(within)
	if within.x + within.y > 1:
		var last := field[at + width + 1]
		slope = Vector2(last - field[at + width], last - field[at + 1])
		height = last + slope.dot(within - Vector2.ONE)
	var position := Vector3(point.x, height * cell_widths[number], point.z)
	return {"position": position, "normal": Vector3(-slope.x, 1, -slope.y)}


# Heights ship as differences along both axes, which deflate well.
static func _summed(steps: PackedInt32Array, width: int, unit: float) -> PackedFloat32Array:
	var field := PackedFloat32Array()
	field.resize(steps.size())
	var columns := PackedInt32Array()
	columns.resize(width)
	columns.fill(0)
	for first in range(0, steps.size(), maxi(width, 1)):
		var sum := 0
		for column in width:
			sum += steps[first + column]
			columns[column] += sum
			field[first + column] = columns[column] * unit
	return field


# A triangle ships as a step from the last. Its number has its chunk in the high 16 bits.
static func _corners(
	steps: PackedInt32Array, surfaces: Array, firsts: PackedInt32Array
) -> PackedInt32Array:
	var found := PackedInt32Array()
	var number := 0
	for step in steps:
		number += step
		var indices: PackedInt32Array = surfaces[number >> 16][Mesh.ARRAY_INDEX]
		for at in 3:
			found.append(firsts[number >> 16] + indices[3 * (number & 0xFFFF) + at])
	return found
