# Written by Terrain Splat. SPDX-License-Identifier: MIT
@tool
extends RefCounted
## One terrain's instances of one kind. They stay packed until a cell is wanted.

const CELL_BYTES := 16
## An instance in a MultiMesh is a 3 x 4 matrix by rows, and the two vectors of plants.gdshader.
const FLOATS := 20


class Cell:
	var grid: WeakRef
	var first: int
	var count: int
	## It differs from cell to cell, so that those with a single plant are thinned too.
	var offset: float
	## It holds the origins.
	var box: AABB
	## The first instances, or all of them.
	var unpacked := PackedFloat32Array()
	## These three are for the camera's place when cells were last chosen.
	var distance: float
	var drawn: int
	var lod: int


## The entry in plants.json.
var kind: Dictionary

var _data: PackedByteArray
# The numbers of the cells that have instances, in order.
var _occupied := PackedInt32Array()
var _sizes := PackedFloat32Array()


func _init(entry: Dictionary, data: PackedByteArray) -> void:
	kind = entry
	_data = data
	var low: float = kind.scale_range[0]
	var high: float = kind.scale_range[1]
	for number in 0 if kind.exact else 256:
		_sizes.append(low * pow(high / low, number / 255.0))
	for number in int(kind.columns * kind.rows) if is_whole() else 0:
		if _data.decode_u32(number * CELL_BYTES + 4):
			_occupied.append(number)


func is_whole() -> bool:
	return _data.size() >= kind.columns * kind.rows * CELL_BYTES + kind.count * kind.stride


## The cells with instances whose boxes lie within `reach` of a point, by number.
## Those that are in `known` are taken from there, with all that they have unpacked.
func near(point: Vector3, reach: float, known: Dictionary) -> Dictionary:
	var found := {}
	for number in _occupied_near(point, reach):
		var cell: Cell = known[number] if known.has(number) else _cell(number)
		cell.distance = point.distance_to(point.clamp(cell.box.position, cell.box.end))
		if cell.distance < reach:
			found[number] = cell
	return found


## Unpacks a cell's instances up to the first `count`.
func unpack(cell: Cell, count: int) -> void:
	var stride: int = kind.stride
	var start: int = kind.columns * kind.rows * CELL_BYTES + cell.first * stride
	@warning_ignore("integer_division")
	var numbers := range(cell.unpacked.size() / FLOATS, count)
	if kind.exact:
		for number: int in numbers:
			_unpack_exact(cell, start + number * stride, (number + cell.offset) / cell.count)
	else:
		_unpack_packed(cell, start, numbers)


static func transform_of(cell: Cell, number: int) -> Transform3D:
	var rows := cell.unpacked.slice(number * FLOATS, number * FLOATS + 12)
	var columns := range(4).map(func(n): return Vector3(rows[n], rows[4 + n], rows[8 + n]))
	return Transform3D(columns[0], columns[1], columns[2], columns[3])


# Only the part of each row that lies within the circle counts.
func _occupied_near(point: Vector3, reach: float) -> PackedInt32Array:
	var size: float = kind.cell_size
	var columns: int = kind.columns
	var x: float = point.x / size - kind.first_column
	var z: float = point.z / size - kind.first_row
	var radius := reach / size
	var numbers := PackedInt32Array()
	for row in range(
		int(clampf(z - radius, 0, kind.rows)), int(clampf(z + radius + 1, 0, kind.rows))
	):
		var across := sqrt(maxf(radius * radius - (z - clampf(z, row, row + 1)) ** 2, 0))
		var first := _occupied.bsearch(row * columns + int(clampf(x - across, 0, columns)))
		var last := _occupied.bsearch(row * columns + int(clampf(x + across + 1, 0, columns)))
		numbers.append_array(_occupied.slice(first, last))
	return numbers


func _cell(number: int) -> Cell:
	var size: float = kind.cell_size
	var column: float = kind.first_column + number % int(kind.columns)
	var row: float = kind.first_row + floorf(number / kind.columns)
	var at := number * CELL_BYTES
	var low := _data.decode_float(at + 8)
	var cell := Cell.new()
	cell.grid = weakref(self)
	cell.first = _data.decode_u32(at)
	cell.count = _data.decode_u32(at + 4)
	cell.offset = fposmod(0.754878 * column + 0.56984 * row, 1)
	cell.box = AABB(
		Vector3(column * size, low, row * size),
		Vector3(size, _data.decode_float(at + 12) - low, size)
	)
	return cell


func _unpack_exact(cell: Cell, at: int, rank: float) -> void:
	var values := _data.slice(at, at + 80).to_float32_array()
	var color := Color(values[14], values[15], values[16]).srgb_to_linear()
	var light := 32 * roundf(30 * values[12]) + roundf(30 * values[13])
	cell.unpacked.append_array(values.slice(0, 12))
	cell.unpacked.append_array(
		[color.r, color.g, color.b, rank, values[17], values[18], values[19], light]
	)


# This is one loop with no calls of our own, since those would double its time.
func _unpack_packed(cell: Cell, start: int, numbers: Array) -> void:
	var stride: int = kind.stride
	var stretched: bool = kind.stretched
	var colored: bool = kind.colored
	var sloped: bool = kind.sloped
	var ground_height: float = kind.ground_height
	var corner := cell.box.position
	var unit := cell.box.size / 65535.0
	for number: int in numbers:
		var at := start + number * stride
		var origin := Vector3(
			_data.decode_u16(at), _data.decode_u16(at + 2), _data.decode_u16(at + 4)
		)
		origin = corner + origin * unit
		var bits := _data.decode_u32(at + 6)
		var parts := Vector3(bits & 1023, bits >> 10 & 1023, bits >> 20 & 1023)
		parts = (parts - Vector3(511, 511, 511)) * (0.70710678 / 511)
		var largest := sqrt(maxf(1 - parts.length_squared(), 0))
		var turn: Quaternion
		match bits >> 30:
			0:
				turn = Quaternion(largest, parts.x, parts.y, parts.z)
			1:
				turn = Quaternion(parts.x, largest, parts.y, parts.z)
			2:
				turn = Quaternion(parts.x, parts.y, largest, parts.z)
			3:
				turn = Quaternion(parts.x, parts.y, parts.z, largest)
		var sizes := Vector3.ONE * _sizes[_data[at + 10]]
		var light := 64 * (_data[at + 11] >> 4) + 2 * (_data[at + 11] & 15)
		at += 12
		if stretched:
			sizes.y = _sizes[_data[at]]
			sizes.z = _sizes[_data[at + 1]]
			at += 2
		var color := Color.BLACK
		if colored:
			var rgb := _data.decode_u16(at)
			color = Color((rgb >> 11) / 31.0, (rgb >> 5 & 63) / 63.0, (rgb & 31) / 31.0)
			color = color.srgb_to_linear()
			at += 2
		var rise := Vector2.ZERO
		if sloped:
			rise = Vector2(_data.decode_s8(at), _data.decode_s8(at + 1)) / 64.0
		var axes := Basis(turn)
		var x := axes.x * sizes.x
		var y := axes.y * sizes.y
		var z := axes.z * sizes.z
		(
			cell
			. unpacked
			. append_array(
				[
					x.x,
					y.x,
					z.x,
					origin.x,
					x.y,
					y.y,
					z.y,
					origin.y,
					x.z,
					y.z,
					z.z,
					origin.z,
					color.r,
					color.g,
					color.b,
					(number + cell.offset) / cell.count,
					rise.x,
					rise.y,
					ground_height,
					light,
				]
			)
		)
