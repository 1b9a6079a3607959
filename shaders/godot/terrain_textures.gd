# Written by Terrain Splat. SPDX-License-Identifier: MIT
@tool
extends RefCounted
## Turns KTX2 bytes into textures. Godot's own KTX loader takes no arrays, and changes RG8.

const HEADER_BYTES := 80
const LEVEL_BYTES := 24
## Where every copy of this script looks for textures and shaders that are already on the GPU.
const SHARED := &"terrain_splat_arrays"
## Best first.
const PHONE_CODECS := ["astc", "bc7", "etc2", "raw"]
const DESKTOP_CODECS := ["bc7", "raw", "astc", "etc2"]
## Godot's name for a GPU that reads the codec.
const FEATURES := {"astc": "astc", "bc7": "bptc", "etc2": "etc2"}
## By vkFormat. Godot has no sRGB formats: the shader's source_color hint decides.
const FORMATS := {
	9: Image.FORMAT_R8,
	16: Image.FORMAT_RG8,
	37: Image.FORMAT_RGBA8,
	43: Image.FORMAT_RGBA8,
	145: Image.FORMAT_BPTC_RGBA,
	146: Image.FORMAT_BPTC_RGBA,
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
		for codec: String in PHONE_CODECS if phone else DESKTOP_CODECS:
			if codec == "raw" or RenderingServer.has_os_feature(FEATURES[codec]):
				ranked += targets.filter(func(each): return each.codec == codec)
		# Failing those, Godot decompresses one.
		ranked += targets.filter(func(each): return each.codec == "astc") + targets
	return ranked[0] if ranked else {}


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


## A weight map's levels in one picture with no mips. tsInLevels in the shader says why.
static func levels_side_by_side(image: Image) -> Image:
	var first := image.get_size()
	var format := image.get_format()
	var data := image.get_data()
	var whole := Image.create_empty(first.x + (first.x >> 1), first.y, false, format)
	for level in image.get_mipmap_count():
		var size := Vector2i(first.x >> level, first.y >> level)
		if size.x == 0 or size.y == 0:
			break
		var bytes := data.slice(image.get_mipmap_offset(level), image.get_mipmap_offset(level + 1))
		var part := Image.create_from_data(size.x, size.y, false, format, bytes)
		var corner := Vector2i(first.x, first.y - (first.y >> (level - 1))) if level else Vector2i()
		whole.blit_rect(part, Rect2i(Vector2i(), size), corner)
	return whole


## An id holds no reference, so the resource goes with the last terrain that uses it.
static func share(key: String, resource: Resource) -> void:
	var ids: Dictionary = Engine.get_meta(SHARED, {})
	ids[key] = resource.get_instance_id()
	Engine.set_meta(SHARED, ids)


static func upload(binding: Dictionary, images: Array[Image]) -> Texture:
	if not binding.array:
		return ImageTexture.create_from_image(images[0])
	var array := Texture2DArray.new()
	array.create_from_images(images)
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
