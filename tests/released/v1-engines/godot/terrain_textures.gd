# Written by Terrain Splat. SPDX-License-Identifier: MIT
@tool
extends RefCounted
## Turns KTX2 bytes into textures. Godot's own KTX loader takes no arrays, and changes RG8.

const HEADER_BYTES := 80
const LEVEL_BYTES := 24
## Where every copy of this script looks for arrays that are already on the GPU.
const SHARED := &"terrain_splat_arrays"
## By vkFormat. Godot has no sRGB formats: the shader's source_color hint decides.
const FORMATS := {
	9: Image.FORMAT_R8,
	16: Image.FORMAT_RG8,
	37: Image.FORMAT_RGBA8,
	43: Image.FORMAT_RGBA8,
	147: Image.FORMAT_ETC2_RGB8,
	148: Image.FORMAT_ETC2_RGB8,
	151: Image.FORMAT_ETC2_RGBA8,
	152: Image.FORMAT_ETC2_RGBA8,
	157: Image.FORMAT_ASTC_4x4,
	158: Image.FORMAT_ASTC_4x4,
	171: Image.FORMAT_ASTC_8x8,
	172: Image.FORMAT_ASTC_8x8,
}


static func is_compatibility() -> bool:
	return RenderingServer.get_rendering_device() == null


## The target of that name, or with no name the best that the GPU reads. Empty if there is none.
static func choose_target(targets: Array, wanted: String) -> Dictionary:
	var ranked := targets.filter(func(each): return each.name == wanted)
	if not wanted:
		var phone := OS.has_feature("mobile") or OS.has_feature("web")
		for codec: String in ["astc", "etc2", "raw"] if phone else ["raw", "astc", "etc2"]:
			if codec == "raw" or RenderingServer.has_os_feature(codec):
				ranked += targets.filter(func(each): return each.codec == codec)
		# Failing those, Godot decompresses one.
		ranked += targets.filter(func(each): return each.codec == "astc") + targets
	if ranked.is_empty():
		return {}
	if ranked[0].codec != "raw" and is_compatibility() and Engine.get_version_info().hex < 0x040300:
		push_warning("Compressed layers need Godot 4.3 or later in the Compatibility renderer")
	return ranked[0]


## One image a layer, or none if the bytes are damaged.
static func decode(bytes: PackedByteArray) -> Array[Image]:
	var images: Array[Image] = []
	if bytes.size() < HEADER_BYTES or not FORMATS.has(bytes.decode_u32(12)):
		return images
	var format: Image.Format = FORMATS[bytes.decode_u32(12)]
	var width := bytes.decode_u32(20)
	var height := bytes.decode_u32(24)
	var layers := maxi(1, bytes.decode_u32(32))
	var levels := bytes.decode_u32(40)
	for layer in layers:
		var data := PackedByteArray()
		for level in levels:
			var entry := HEADER_BYTES + LEVEL_BYTES * level
			@warning_ignore("integer_division")
			var size := bytes.decode_u64(entry + 8) / layers
			var start := bytes.decode_u64(entry) + size * layer
			data.append_array(bytes.slice(start, start + size))
		if levels > 1 and maxi(width, height) >> levels:
			data.append_array(
				_missing_levels(width, height, levels, bytes.decode_u64(HEADER_BYTES + 8))
			)
		var image := Image.create_from_data(width, height, levels > 1, format, data)
		if image.is_empty():
			images.clear()
			break
		images.append(image)
	return images


## The array of that file if some terrain has it loaded, or null.
static func shared(path: String, binding: Dictionary) -> Texture:
	var ids: Dictionary = Engine.get_meta(SHARED, {})
	return instance_from_id(ids.get(path + binding.checksum, 0)) as Texture


static func upload(path: String, binding: Dictionary, images: Array[Image]) -> Texture:
	if not binding.array:
		return ImageTexture.create_from_image(images[0])
	var array := shared(path, binding) as Texture2DArray
	if not array:
		array = Texture2DArray.new()
		array.create_from_images(images)
		# An id holds no reference, so the array goes with the last terrain that uses it.
		var ids: Dictionary = Engine.get_meta(SHARED, {})
		ids[path + binding.checksum] = array.get_instance_id()
		Engine.set_meta(SHARED, ids)
	return array


# Control mips stop before 1 x 1, and Godot wants them all. The shader never reads these.
static func _missing_levels(
	width: int, height: int, levels: int, first_bytes: int
) -> PackedByteArray:
	var texels := 0
	var level := levels
	while maxi(width, height) >> level:
		texels += maxi(1, width >> level) * maxi(1, height >> level)
		level += 1
	var zeros := PackedByteArray()
	@warning_ignore("integer_division")
	zeros.resize(texels * first_bytes / (width * height))
	zeros.fill(0)
	return zeros
