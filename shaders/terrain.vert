// Terrain Splat: the vertex shader, for near and far ground. SPDX-License-Identifier: MIT

uniform mat4 ts_placement;  // from terrain space to the world, whose Z is up
uniform mat4 ts_view_projection;
uniform highp vec3 ts_camera;
uniform mediump vec3 ts_sun_direction;  // a unit vector toward the sun

layout(location = 0) in vec3 a_position;  // terrain space
layout(location = 1) in vec3 a_normal;
#if TS_VERTEX_COLORS
layout(location = 2) in vec4 a_color;     // linear
#else
const vec4 a_color = vec4(1.0);
#endif

void main() {
    vec3 world = (ts_placement * vec4(a_position, 1.0)).xyz;
    vec3 corner = (ts_placement * vec4(ts_tile_rect.xy, 0.0, 1.0)).xyz;
    mat3 axes = mat3(ts_placement);
    tsPassOn(a_position, a_normal, world.xy, a_color, (ts_camera - world) * axes, distance(ts_camera, corner),
             ts_sun_direction * axes);
    gl_Position = ts_view_projection * vec4(world, 1.0);
}
