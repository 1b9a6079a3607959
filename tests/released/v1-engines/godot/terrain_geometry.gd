# Written by Terrain Splat. SPDX-License-Identifier: MIT
@tool
extends RefCounted
## Meshes and colliders for one tile.
##
## Heights come in cell widths, from the -Z edge, with one more texel all round for the normals.

## Cells along a chunk's side. Its vertices then fit 16-bit indices.
const CHUNK_CELLS := 128


static func height_surfaces(
	heights: PackedFloat32Array, tile: Dictionary, plan: Dictionary
) -> Array:
	var cells := Rect2i(0, 0, tile.heights.width - 1, tile.heights.height - 1)
	var surfaces := []
	var triangles := {}
	for top in range(0, cells.size.y, CHUNK_CELLS):
		for left in range(0, cells.size.x, CHUNK_CELLS):
			var chunk := cells.intersection(Rect2i(left, top, CHUNK_CELLS, CHUNK_CELLS))
			var arrays := _vertices(heights, tile, chunk)
			if not triangles.has(chunk.size):
				triangles[chunk.size] = _triangles(chunk.size)
			arrays[Mesh.ARRAY_INDEX] = triangles[chunk.size]
			_add_stage_inputs(arrays, plan)
			surfaces.append(arrays)
	return surfaces


static func mesh_of(arrays: Array) -> ArrayMesh:
	var flags := 0
	for number in 4:
		if arrays[Mesh.ARRAY_CUSTOM0 + number] != null:
			var shift := Mesh.ARRAY_FORMAT_CUSTOM0_SHIFT + number * Mesh.ARRAY_FORMAT_CUSTOM_BITS
			flags |= Mesh.ARRAY_CUSTOM_RGBA_FLOAT << shift
	var mesh := ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, [], {}, flags)
	return mesh


## Plain data for [method collider_of]. A height map is far lighter, but needs square cells.
static func shapes(surfaces: Array, heights: Variant, tile: Dictionary) -> Array:
	var cell := _cell_size(tile)
	if tile.has_mesh or not is_equal_approx(cell.x, cell.y):
		return surfaces.map(func(arrays): return {"faces": _faces(arrays)})
	var size := Vector2i(tile.heights.width, tile.heights.height)
	var inner := PackedFloat32Array()
	for row in size.y:
		var start := (row + 1) * (size.x + 2) + 1
		inner.append_array(heights.slice(start, start + size.x))
	var centre := Vector3(tile.min[0] + tile.max[0], 0, -tile.min[1] - tile.max[1]) / 2
	return [{"heights": inner, "size": size, "centre": centre, "cell": cell.x}]


static func collider_of(data: Dictionary) -> CollisionShape3D:
	var collider := CollisionShape3D.new()
	if data.has("faces"):
		var triangles := ConcavePolygonShape3D.new()
		triangles.set_faces(data.faces)
		collider.shape = triangles
	else:
		var map := HeightMapShape3D.new()
		map.map_width = data.size.x
		map.map_depth = data.size.y
		map.map_data = data.heights
		collider.shape = map
		collider.position = data.centre
		collider.scale = Vector3.ONE * data.cell
	return collider


static func _cell_size(tile: Dictionary) -> Vector2:
	var extent := Vector2(tile.max[0] - tile.min[0], tile.max[1] - tile.min[1])
	return extent / Vector2(tile.heights.width - 1, tile.heights.height - 1)


static func _vertices(heights: PackedFloat32Array, tile: Dictionary, chunk: Rect2i) -> Array:
	var cell := _cell_size(tile)
	var stride: int = tile.heights.width + 2
	var xs := PackedFloat32Array()
	for column in range(chunk.position.x, chunk.end.x + 1):
		xs.append(lerpf(tile.min[0], tile.max[0], column / (tile.heights.width - 1.0)))
	var positions := PackedVector3Array()
	var normals := PackedVector3Array()
	var aspect := cell.x / cell.y
	for row in range(chunk.position.y, chunk.end.y + 1):
		var z := -lerpf(tile.max[1], tile.min[1], row / (tile.heights.height - 1.0))
		var at := (row + 1) * stride + chunk.position.x + 1
		for x in xs:
			var across := heights[at - 1] - heights[at + 1]
			var down := heights[at - stride] - heights[at + stride]
			positions.append(Vector3(x, heights[at] * cell.x, z))
			normals.append(Vector3(across, 2.0, down * aspect).normalized())
			at += 1
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = positions
	arrays[Mesh.ARRAY_NORMAL] = normals
	return arrays


# Clockwise, and cut along the same diagonal as HeightMapShape3D.
static func _triangles(cells: Vector2i) -> PackedInt32Array:
	var indices := PackedInt32Array()
	for row in cells.y:
		for column in cells.x:
			var above := row * (cells.x + 1) + column
			var below := above + cells.x + 1
			indices.append_array([above, above + 1, below, above + 1, below + 1, below])
	return indices


# A heightmap has no UV maps, so the terrain coordinate stands in. Missing colours are white.
static func _add_stage_inputs(arrays: Array, plan: Dictionary) -> void:
	if not plan.uv_maps:
		return
	var rect: Array = (
		plan.vectors.filter(func(each): return each.name == "ts_terrain_rect")[0].value
	)
	var maps := PackedFloat32Array()
	for vertex: Vector3 in arrays[Mesh.ARRAY_VERTEX]:
		var u: float = (vertex.x - rect[0]) * rect[2]
		var v: float = 1.0 - (rect[1] + vertex.z) * rect[3]
		maps.append_array([u, v, u, v])
	for number in ceili(plan.uv_maps / 2.0):
		arrays[Mesh.ARRAY_CUSTOM0 + number] = maps


static func _faces(arrays: Array) -> PackedVector3Array:
	var positions: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
	var faces := PackedVector3Array()
	for index: int in arrays[Mesh.ARRAY_INDEX]:
		faces.append(positions[index])
	return faces
