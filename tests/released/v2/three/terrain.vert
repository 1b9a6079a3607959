#version 300 es
// Written by Terrain Splat. SPDX-License-Identifier: MIT
#define TS_SLOTS 3
#define TS_LAYER_COUNT 3
#define TS_INDEX_BITS 8
#define TS_NORMALS 1
#define TS_HEIGHT_BLEND 1
#define TS_CRISP 1
#define TS_LAYINGS 1
#define TS_SIDES 1
#define TS_CLIFFS 0
#define TS_DISTANCE_LOD 0
#define TS_CONTROL_MIPS 0
#define TS_NORMAL_MAP 0
#define TS_UV_MAPS 0
#define TS_VERTEX_COLORS 0
#define TS_OWN_LOOKS 0
#define TS_FIRST_LAYER 0
#define TS_HEIGHT_OFFSETS 0
#define TS_STRONG_NORMALS 0
#define TS_CONTROL_SIZE vec2(33.0, 33.0)
#define TS_NORMAL_XY_ROUGHNESS(texel) texel.rgb
#define TS_PASS_UV_MAPS

// Terrain Splat: the vertex shader. SPDX-License-Identifier: MIT

uniform mat4 ts_placement;  // from terrain space to the world
uniform mat4 ts_view_projection;
uniform highp vec4 ts_tile_rect;
uniform highp vec3 ts_camera;
uniform mediump vec3 ts_sun_direction;

layout(location = 0) in vec3 a_position;  // terrain space
layout(location = 1) in vec3 a_normal;
#if TS_VERTEX_COLORS
layout(location = 2) in vec4 a_color;     // linear
out vec4 v_color;
#endif

out vec4 v_ground;  // what the fetches wait for, in one load: X and Y, and the place in the weight map
out vec3 v_position;
out mediump vec3 v_normal;
out vec3 v_world;
out mediump vec3 v_to_camera;
out mediump vec3 v_to_sun;

void main() {
    v_position = a_position;
    v_normal = a_normal;
    v_world = (ts_placement * vec4(a_position, 1.0)).xyz;
    vec2 t = vec2(a_position.x - ts_tile_rect.x, ts_tile_rect.y - a_position.y) * ts_tile_rect.zw;
    v_ground = vec4(a_position.xy, (t * (TS_CONTROL_SIZE - 1.0) + 0.5) / TS_CONTROL_SIZE);
    // In units that make the tile's far side about 200, so that half precision holds the square of any distance to it.
    vec3 corner = (ts_placement * vec4(ts_tile_rect.xy, 0.0, 1.0)).xyz;
    float reach = distance(ts_camera, corner) + length(1.0 / ts_tile_rect.zw);
    v_to_camera = (ts_camera - v_world) * (200.0 / reach) * mat3(ts_placement);
    v_to_sun = ts_sun_direction * mat3(ts_placement);
#if TS_VERTEX_COLORS
    v_color = a_color;
#endif
    TS_PASS_UV_MAPS
    gl_Position = ts_view_projection * vec4(v_world, 1.0);
}
