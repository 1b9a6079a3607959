# Written by Terrain Splat. SPDX-License-Identifier: MIT
@tool
extends RefCounted
## Reads a tile's control maps as the shader does.

const Textures := preload("terrain_textures.gd")

var _indices: PackedByteArray
var _weights: PackedByteArray
var _size: Vector2i
var _index_bytes: int
var _weight_bytes: int


## From the KTX2 files.
func _init(index_map: PackedByteArray, weight_map: PackedByteArray) -> void:
	_size = Vector2i(index_map.decode_u32(20), index_map.decode_u32(24))
	_indices = _first_level(index_map)
	_weights = _first_level(weight_map)
	@warning_ignore("integer_division")
	_index_bytes = _indices.size() / (_size.x * _size.y)
	@warning_ignore("integer_division")
	_weight_bytes = _weights.size() / (_size.x * _size.y)


## By layer id. `place` runs from 0 to 1 across and down the tile, and `ids` has each index's layer.
func at(place: Vector2, ids: Array) -> Dictionary:
	var texel := place * Vector2(_size - Vector2i.ONE)
	var cell := Vector2i(texel).min(_size - Vector2i(2, 2))
	var within := texel - Vector2(cell)
	var first := cell.y * _size.x + cell.x
	var slots := mini(_weight_bytes + 1, 4)
	var left := 1.0
	var found := {}
	for slot in slots:
		var weight := left
		if slot < slots - 1:
			var above := _between(first, slot, within.x)
			weight = lerpf(above, _between(first + _size.x, slot, within.x), within.y)
		left -= weight
		if weight > 1e-6:
			var id := int(ids[_index(first, slot, ids.size() > 16)])
			found[id] = found.get(id, 0.0) + weight
	return found


func _between(texel: int, slot: int, across: float) -> float:
	var start := texel * _weight_bytes + slot
	return lerpf(_weights[start], _weights[start + _weight_bytes], across) / 255.0


func _index(cell: int, slot: int, whole_bytes: bool) -> int:
	if whole_bytes:
		return _indices[cell * _index_bytes + slot]
	var pair := _indices[cell * _index_bytes + (slot >> 1)]
	return pair & 15 if slot & 1 else pair >> 4


static func _first_level(file: PackedByteArray) -> PackedByteArray:
	var start := file.decode_u64(Textures.HEADER_BYTES)
	return file.slice(start, start + file.decode_u64(Textures.HEADER_BYTES + 8))
