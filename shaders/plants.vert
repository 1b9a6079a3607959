// Terrain Splat: the vertex shader of plants and props. SPDX-License-Identifier: MIT

uniform mat4 ts_to_clip;                // from terrain space with Y up, in which all else is too
uniform mediump vec3 ts_sun_direction;  // a unit vector toward the sun

layout(location = 0) in vec3 a_position;
layout(location = 1) in vec3 a_normal;
layout(location = 2) in vec4 a_color;
layout(location = 3) in vec2 a_uv0;
// These are for each instance.
layout(location = 4) in mat4 a_matrix;
layout(location = 8) in vec4 a_ground;
layout(location = 9) in vec4 a_foot;

out highp vec2 v_uv;
out highp vec3 v_from_camera;
out mediump vec4 v_color;
out mediump vec3 v_normal;
out mediump vec3 v_to_camera;
out mediump vec2 v_light;
out mediump vec3 v_ground_color;
out mediump vec4 v_under;

void main() {
    mat3 axes = mat3(a_matrix);
    vec3 offset = axes * tsPlantVertex(a_position, axes[0], axes[1], axes[2], a_matrix[3].xyz, a_ground.w);
    vec3 position = a_matrix[3].xyz + offset;
    mediump vec2 light = tsPlantLight(a_foot);
    v_uv = a_uv0;
    v_from_camera = position - ts_eye.xyz;
    v_color = a_color * ts_color;
    v_normal = tsPlantNormal(a_normal, axes[0], axes[1], axes[2]);
    v_to_camera = -v_from_camera * tsPlantCameraScale(distance(a_matrix[3].xyz, ts_eye.xyz));
    v_light = vec2(light.x, tsSunShare(light, tsSunMoved(ts_sun_direction, ts_baked_sun.xyz)));
    v_ground_color = a_ground.rgb;
    v_under = tsUnderPlant(offset, a_foot);
    gl_Position = ts_to_clip * vec4(position, 1.0);
}
