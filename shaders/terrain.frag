// Terrain Splat: the fragment shader. SPDX-License-Identifier: MIT

uniform highp mat4 ts_placement;
// terrain.json lists the values of these four.
uniform highp vec4 ts_tile_rect;
uniform highp vec4 ts_terrain_rect;
uniform highp vec4 ts_control;
uniform highp vec4 ts_shading;

in highp vec3 v_position;
in highp vec3 v_normal;
in highp vec3 v_world;
#if TS_VERTEX_COLORS
in mediump vec4 v_color;
#else
const mediump vec4 v_color = vec4(1.0);
#endif

out mediump vec4 fragment;

void main() {
    mediump vec3 normal = tsGroundNormal(v_position, v_normal, ts_tile_rect);
    TsSurface surface = tsBlend(v_position, normal, distance(ts_camera, v_world), ts_tile_rect, ts_control, ts_shading);
    highp vec2 t = tsTerrainCoordinate(v_position, ts_terrain_rect);
    mediump vec3 albedo = tsStages(surface.albedo, vec2(t.x, 1.0 - t.y), v_world.xy, v_color TS_UV_MAP_ARGUMENTS);
    fragment = tsLight(albedo, mat3(ts_placement) * surface.normal, surface.roughness, v_world);
}
