# Written by Terrain Splat. SPDX-License-Identifier: MIT
@tool
extends RefCounted
## The meshes and textures of a plant or a prop, which a level's terrains share.

const Stored := preload("terrain_resource.gd")
const Textures := preload("terrain_textures.gd")
const ARRAYS := {
	"POSITION": Mesh.ARRAY_VERTEX,
	"NORMAL": Mesh.ARRAY_NORMAL,
	"TEXCOORD_0": Mesh.ARRAY_TEX_UV,
	"COLOR_0": Mesh.ARRAY_CUSTOM0,
}
const FLAGS := Mesh.ARRAY_CUSTOM_RGBA_FLOAT << Mesh.ARRAY_FORMAT_CUSTOM0_SHIFT
const VECTOR_TYPES := {2: TYPE_PACKED_VECTOR2_ARRAY, 3: TYPE_PACKED_VECTOR3_ARRAY}

## The entry in plants.json.
var entry: Dictionary
## The path of a file that is missing or damaged, or "".
var bad_file := ""

var _target: String
var _surfaces := []
# By file: an Image until it is first used, and then its texture.
var _pictures := {}


## It touches neither the scene nor the GPU, so it can run on any thread.
func _init(model: Dictionary, folder: String, target: String) -> void:
	entry = model
	_target = target
	var path := folder.path_join(entry.file).simplify_path()
	var bytes := Stored.bytes_of(path)
	for chunk: Dictionary in entry.chunks:
		_surfaces.append(_surface(bytes, chunk))
	if _surfaces.has([]):
		bad_file = path
	for material: Dictionary in entry.materials:
		for texture: Dictionary in textures_of(material):
			if _pictures.has(texture.file):
				continue
			path = folder.path_join(texture.file).simplify_path()
			var images := Textures.decode(Stored.bytes_of(path))
			if images.is_empty():
				bad_file = path
				return
			_pictures[texture.file] = images[0]


func textures_of(material: Dictionary) -> Array:
	return material.textures.filter(func(each): return each.target == _target)


func texture(file: String) -> Texture2D:
	if _pictures[file] is Image:
		_pictures[file] = ImageTexture.create_from_image(_pictures[file])
	return _pictures[file]


## A mesh of those chunks. `materials` has one for each of the model's.
func mesh(chunks: Array, materials: Array) -> ArrayMesh:
	var made := ArrayMesh.new()
	for chunk: int in chunks:
		made.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, _surfaces[chunk], [], {}, FLAGS)
		made.surface_set_material(
			made.get_surface_count() - 1, materials[entry.chunks[chunk].material]
		)
	return made


## The corners of those chunks' triangles.
func faces(chunks: Array) -> PackedVector3Array:
	var corners := PackedVector3Array()
	for chunk: int in chunks:
		var positions: PackedVector3Array = _surfaces[chunk][Mesh.ARRAY_VERTEX]
		for index: int in _surfaces[chunk][Mesh.ARRAY_INDEX]:
			corners.append(positions[index])
	return corners


# It is empty if the bytes are cut short.
func _surface(bytes: PackedByteArray, chunk: Dictionary) -> Array:
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	var at: int = chunk.offset
	for attribute: Dictionary in entry.attributes:
		var is_bytes: bool = attribute.type == "byte"
		var end: int = at + chunk.vertices * attribute.size * (1 if is_bytes else 4)
		if end > bytes.size():
			return []
		var values := bytes.slice(at, end)
		arrays[ARRAYS[attribute.name]] = (
			_colors(values, chunk.vertices)
			if is_bytes
			else _vectors(values, attribute.size, chunk.vertices)
		)
		at = end
	if at + 6 * chunk.triangles > bytes.size():
		return []
	var indices := PackedInt32Array()
	for first in range(at, at + 6 * int(chunk.triangles), 6):
		# Godot's fronts run clockwise.
		indices.append(bytes.decode_u16(first + 4))
		indices.append(bytes.decode_u16(first + 2))
		indices.append(bytes.decode_u16(first))
	arrays[Mesh.ARRAY_INDEX] = indices
	return arrays


# They become floats, since Compatibility reads only the first of a custom attribute's four bytes.
static func _colors(bytes: PackedByteArray, count: int) -> PackedFloat32Array:
	var row := Image.create_from_data(count, 1, false, Image.FORMAT_RGBA8, bytes)
	row.convert(Image.FORMAT_RGBAF)
	return row.get_data().to_float32_array()


# Behind the header of a serialised array, the floats need no loop.
static func _vectors(floats: PackedByteArray, size: int, count: int) -> Variant:
	return bytes_to_var(PackedInt32Array([VECTOR_TYPES[size], count]).to_byte_array() + floats)
