# Written by Terrain Splat. SPDX-License-Identifier: MIT
@tool
extends MeshInstance3D
## A part of the ground that draws a coarser mesh and a cheaper material from further away.
##
## One instance changes what it draws. Instances that a visibility range hides still cast the
## shadows of lamps. `mesh` stays the finest, so that is what a navigation mesh is baked from.

var _lods: Array[Mesh] = []
var _distances: Array[float] = []
var _shown := 0
var _near: Material
var _far: Material
var _far_start := INF


## Add them nearest first.
func add_lod(distance: float, lod: Mesh) -> void:
	_distances.append(distance)
	_lods.append(lod)


## A stand-in is only drawn, so that no navigation mesh is baked from it.
func set_stand_in(coarse: Mesh) -> void:
	_lods.append(coarse)
	set_base(coarse.get_rid())


func set_far(distance: float, material: Material) -> void:
	_near = material_override
	_far = material
	# Distances are measured to the centre, and no part should switch early.
	_far_start = distance + mesh.get_aabb().size.length() / 2


func drawn_mesh() -> Mesh:
	return _lods[_shown - 1] if _shown else mesh


func show_for(eye: Vector3) -> void:
	var distance := eye.distance_to(global_transform * mesh.get_aabb().get_center())
	var wanted := _distances.bsearch(distance)
	if wanted != _shown:
		_shown = wanted
		set_base(drawn_mesh().get_rid())
	if _far and (distance >= _far_start) != (material_override == _far):
		material_override = _far if distance >= _far_start else _near
