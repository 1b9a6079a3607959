# Written by Terrain Splat. SPDX-License-Identifier: MIT
extends CharacterBody3D
## The demo's character. W A S D or the arrows walk, Shift runs and Space jumps. Drag to look.
## On a touch screen, the left third of the screen walks.

const WALK := 4.0
const RUN := 12.0
const JUMP := 5.0
const RADIANS_A_PIXEL := 0.004
const STICK_PIXELS := 80.0
## Metres that it may fall before it starts again.
const LONGEST_FALL := 500.0

## A terrain or a level.
@export var ground: Node3D

var _is_placed := false
var _stick := Vector2.ZERO
var _stick_finger := -1

@onready var _start := global_position
@onready var _camera: Camera3D = $Camera


func _physics_process(delta: float) -> void:
	if not _is_placed:
		_place()
		return
	var keys := Vector2(
		_held(KEY_D, KEY_RIGHT) - _held(KEY_A, KEY_LEFT),
		_held(KEY_S, KEY_DOWN) - _held(KEY_W, KEY_UP)
	)
	var wish := (keys + _stick / STICK_PIXELS).limit_length()
	var speed := RUN if Input.is_key_pressed(KEY_SHIFT) else WALK
	var step := global_basis * Vector3(wish.x, 0, wish.y) * speed
	# It stops at the level's edge, and at ground that is still on its way.
	if not ground.is_loaded_at(global_position + step.normalized()):
		step = Vector3.ZERO
	velocity = Vector3(step.x, velocity.y, step.z) + get_gravity() * delta
	if is_on_floor() and Input.is_key_pressed(KEY_SPACE):
		velocity.y = JUMP
	move_and_slide()
	_is_placed = global_position.y > _start.y - LONGEST_FALL


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventScreenTouch:
		if event.pressed and event.position.x < get_viewport().get_visible_rect().size.x / 3:
			_stick_finger = event.index
		elif event.index == _stick_finger:
			_stick_finger = -1
			_stick = Vector2.ZERO
	elif event is InputEventScreenDrag and event.index == _stick_finger:
		_stick += event.relative
	elif event is InputEventScreenDrag or _is_mouse_drag(event):
		rotate_y(-event.relative.x * RADIANS_A_PIXEL)
		var pitch: float = _camera.rotation.x - event.relative.y * RADIANS_A_PIXEL
		_camera.rotation.x = clampf(pitch, -1.5, 1.5)


func _place() -> void:
	var height: float = ground.height_at(_start)
	_is_placed = not is_nan(height)
	velocity = Vector3.ZERO
	global_position = Vector3(_start.x, height + 0.1, _start.z) if _is_placed else _start


static func _held(key: Key, other: Key) -> float:
	return float(Input.is_physical_key_pressed(key) or Input.is_physical_key_pressed(other))


static func _is_mouse_drag(event: InputEvent) -> bool:
	return (
		event is InputEventMouseMotion
		and event.button_mask != 0
		and event.device != InputEvent.DEVICE_ID_EMULATION
	)
