// Terrain Splat: the surface that every engine lights. SPDX-License-Identifier: MIT

#ifndef TS_BLEND
#define TS_BLEND tsBlendAt
#endif

// The first four arguments are from tsPrepare. Directions and `position` are in terrain space, and `world` has
// Blender's axes. `maps0` to `maps3` are the stages' UV maps, two to a vector. `kind0` to `kind3` are from tsPrepareKind.
// `light` gets the shares of the sky's and the sun's light that arrive.
TsSurface tsShade(highp vec4 controlAt, highp vec4 mapsAt, mediump vec4 ownNormal, mediump vec2 ownLight,
                  highp vec3 position, highp vec2 world, highp float cameraDistance, mediump vec4 color,
                  highp vec4 maps0, highp vec4 maps1, highp vec4 maps2, highp vec4 maps3,
                  highp vec4 kind0, highp vec4 kind1, highp vec4 kind2, highp vec4 kind3, out mediump vec2 light) {
    mediump vec3 normal;
    tsGround(mapsAt.xy, ownNormal, ownLight, normal, light);
#if TS_FAR
    TsSurface surface;
    highp vec2 t = controlAt.xy * (TS_CONTROL_SIZE / (TS_CONTROL_SIZE - 1.0));
    surface.albedo = TS_READ_COLOR_MAP(tsOnTexels(t, TS_COLOR_MAP_SIZE)).rgb;
    surface.normal = normal;
    surface.roughness = 0.8;
#else
#if TS_KIND_VARYINGS
#define TS_SURFACE(dryness) tsKindSurface(controlAt, position, normal, cameraDistance, dryness, kind0, kind1, kind2, kind3)
#else
    TsSample layers = TS_BLEND(controlAt, position, normal, cameraDistance, ts_control, TS_SHADING);
#define TS_SURFACE(dryness) tsSurface(layers, normal, dryness)
#endif
#ifdef TS_READ_TINT
    // The map's colour is already darkened where the ground is wet.
    mediump vec4 tint = TS_READ_TINT(mapsAt.zw);
    TsSurface surface = TS_SURFACE(tint.a);
    surface.albedo *= tint.rgb * TS_TINT_RANGE;
#else
    TsSurface surface = TS_SURFACE(1.0);
#endif
    highp vec2 t = clamp(mapsAt.zw, 0.0, 1.0);
    surface.albedo = tsStages(surface.albedo, vec2(t.x, 1.0 - t.y), world, color TS_UV_MAP_ARGUMENTS);
#endif
    return surface;
}
