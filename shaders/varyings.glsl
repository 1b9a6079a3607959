// Terrain Splat: what goes from a vertex to its pixels in OpenGL ES and WebGL. SPDX-License-Identifier: MIT

#if TS_VERTEX_STAGE
#define TS_VARYING out
#else
#define TS_VARYING in
#endif

// Whole vectors in this order keep a linker from packing half-precision values beside full ones, which wastes arithmetic.
TS_VARYING highp vec4 v_control_at;
TS_VARYING highp vec4 v_maps_at;
TS_VARYING highp vec4 v_position;
TS_VARYING highp vec4 v_world;  // X and Y
TS_VARYING highp vec4 v_from_camera;
#if TS_KIND_VARYINGS
TS_VARYING highp vec4 v_kind0;
TS_VARYING highp vec4 v_kind1;
TS_VARYING highp vec4 v_kind2;
TS_VARYING highp vec4 v_kind3;
#define TS_KIND_ARGUMENTS v_kind0, v_kind1, v_kind2, v_kind3
#else
#define TS_KIND_ARGUMENTS vec4(0.0), vec4(0.0), vec4(0.0), vec4(0.0)
#endif
// The light is worked out in terrain space, so that no pixel's normal need be turned into the world.
TS_VARYING mediump vec4 v_to_sun;
TS_VARYING mediump vec4 v_normal;
TS_VARYING mediump vec4 v_light;
TS_VARYING mediump vec4 v_color;
TS_VARYING mediump vec4 v_to_camera;

#if TS_VERTEX_STAGE
// All but `world` are in terrain space. `cornerDistance` is from the camera to the tile's first corner.
void tsPassOn(highp vec3 position, mediump vec3 normal, highp vec2 world, mediump vec4 color, highp vec3 toCamera,
              highp float cornerDistance, highp vec3 toSun) {
    mediump vec2 light;
    tsPrepare(position, normal, v_control_at, v_maps_at, v_normal, light);
#if TS_KIND_VARYINGS
    tsPrepareKind(position, normal, TS_KIND_DATA, v_normal, light, TS_KIND_ARGUMENTS);
#endif
#if TS_VERTEX_LIGHT
    mediump float sky = light.x;
#else
    // Only a pixel reads the map's share of the sky, so here it counts as whole.
    mediump float sky = light.x + v_normal.w;
#endif
    v_light = vec4(light.x, tsSunShare(vec2(sky, light.y), tsSunMoved(toSun, TS_BAKED_SUN)), 0.0, 0.0);
    v_position = vec4(position, 1.0);
    v_world = vec4(world, 0.0, 0.0);
    v_color = color;
    v_from_camera = vec4(-toCamera, 0.0);
    v_to_camera = vec4(toCamera * tsCameraScale(cornerDistance), 0.0);
    // The factor is 1. Without it a linker passes the sun flat, in full precision.
    v_to_sun = vec4(toSun * step(-1e30, position.x), 0.0);
    TS_PASS_UV_MAPS
}
#else
TsSurface tsShadePixel(out mediump vec2 light) {
    return tsShade(v_control_at, v_maps_at, v_normal, v_light.xy, v_position.xyz, v_world.xy,
                   length(v_from_camera.xyz), v_color, TS_UV_MAP_VARYINGS, TS_KIND_ARGUMENTS, light);
}
#endif
