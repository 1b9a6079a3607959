extends Node3D
## What a game adds to an export: clouds and haze. The sun and the ambient light stay the export's.

const HAZE := Color(0.74, 0.83, 0.93)


func _ready() -> void:
	var noise := FastNoiseLite.new()
	noise.frequency = 0.007
	noise.fractal_octaves = 6
	noise.fractal_gain = 0.56
	var clouds := noise.get_seamless_image(512, 512)
	clouds.generate_mipmaps()
	var sky := ShaderMaterial.new()
	sky.shader = preload("sky.gdshader")
	sky.set_shader_parameter(&"clouds", ImageTexture.create_from_image(clouds))
	sky.set_shader_parameter(&"haze", HAZE)

	var environment: Environment = $Light/Sky.environment
	environment.sky.sky_material = sky
	environment.fog_enabled = true
	environment.fog_mode = Environment.FOG_MODE_DEPTH
	environment.fog_light_color = Color(0.58, 0.7, 0.88)
	environment.fog_density = 0.5
	environment.fog_depth_begin = 30.0
	environment.fog_depth_end = 650.0
	environment.fog_sky_affect = 0.0
