# Written by Terrain Splat. SPDX-License-Identifier: MIT
@tool
extends RefCounted
## Reads the export's .res files, on any thread.

const END := "RSRC"


## What the file holds, or null if it is missing or damaged.
static func value_of(path: String) -> Variant:
	if not ResourceLoader.exists(path) or _is_cut_short(path):
		return null
	var resource := ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
	return resource.get_meta("value") if resource and resource.has_meta("value") else null


## The bytes that the file holds, or none.
static func bytes_of(path: String) -> PackedByteArray:
	var value: Variant = value_of(path)
	return value if value is PackedByteArray else PackedByteArray()


# Godot would load such a file without a word, and leave the rest of its array unset.
static func _is_cut_short(path: String) -> bool:
	var file := FileAccess.open(path, FileAccess.READ)
	if not file or file.get_length() < END.length():
		return true
	file.seek_end(-END.length())
	return file.get_buffer(END.length()) != END.to_ascii_buffer()
