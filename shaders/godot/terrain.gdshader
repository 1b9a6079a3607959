// Written by Terrain Splat. SPDX-License-Identifier: MIT
shader_type spatial;

// TS_GENERATED

uniform highp vec4 ts_tile_rect;
uniform highp vec4 ts_terrain_rect;
#if TS_FAR == 0
uniform highp vec4 ts_control;
uniform highp vec4 ts_rows[TS_ROWS];
#endif

#define TS_READ_VERTEX_LIGHT(uv) textureLod(ts_light_map, uv, 0.0).rg
#define TS_READ_INDEX(uv) texture(ts_index_map, uv)
#define TS_READ_WEIGHTS(uv) texture(ts_weight_map, uv)
#define TS_READ_INDEX_LOD(cell, level) texelFetch(ts_index_map, cell, level)
#define TS_READ_ALBEDO(at) tsToLinear(texture(ts_albedo, at))
#define TS_READ_NORMAL(at) texture(ts_normal, at)
#define TS_READ_ALBEDO_LOD(at, lod) tsToLinear(textureLod(ts_albedo, at, lod))
#define TS_READ_NORMAL_LOD(at, lod) textureLod(ts_normal, at, lod)

#if TS_FAR == 0 && TS_CONTROL_MIPS && CURRENT_RENDERER != RENDERER_COMPATIBILITY
// These renderers add the viewport's mip bias to textureLod too, which would mix the weights of two levels.
// So the loader lays the levels in one picture: the first on the left, the others down a column beside it.
highp vec2 tsInLevels(highp vec2 uv, int level) {
    ivec2 first = ivec2(ts_control.xy);
    ivec2 whole = ivec2(ts_control.z > 0.0 ? first.x + (first.x >> 1) : first.x, first.y);
    ivec2 corner = level == 0 ? ivec2(0) : ivec2(first.x, first.y - (first.y >> (level - 1)));
    return (vec2(corner) + uv * vec2(first >> level)) / vec2(whole);
}
#define TS_READ_WEIGHTS_LOD(uv, level) textureLod(ts_weight_map, tsInLevels(uv, int(level)), 0.0)
#else
#define TS_READ_WEIGHTS_LOD(uv, level) textureLod(ts_weight_map, uv, level)
#endif

// Godot's samplers cannot mirror.
highp vec2 tsMirrored(highp vec2 uv) {
    return 1.0 - abs(mod(uv, 2.0) - 1.0);
}

// TS_SURFACE_FUNCTIONS

#include "custom.gdshaderinc"

// Godot leaves a shader 13 varyings on an Adreno, however narrow, and counts those for light() too.
varying highp vec4 v_control_at;
varying highp vec4 v_maps_at;
// Its w undoes the node's scale, which is cheaper than normalising each pixel's normal.
varying highp vec4 v_position;
varying highp vec4 v_world_and_light;
varying mediump vec4 v_normal;
#if TS_FULL_MATERIAL == 0
// These are for light(): the ways to the camera and the baked sun in view space, and the shares of sky and sun.
// Godot would normalise its own VIEW twice for each pixel.
varying mediump vec3 v_to_camera;
varying mediump vec3 v_baked_sun;
varying mediump vec2 v_shares;
#endif
#if TS_KIND_VARYINGS
varying highp vec4 v_kind0;
varying highp vec4 v_kind1;
varying highp vec4 v_kind2;
varying highp vec4 v_kind3;
#define TS_KIND_ARGUMENTS v_kind0, v_kind1, v_kind2, v_kind3
#else
#define TS_KIND_ARGUMENTS vec4(0.0), vec4(0.0), vec4(0.0), vec4(0.0)
#endif
#if TS_UV_MAPS > 0
varying highp vec4 v_maps0;
#endif
#if TS_UV_MAPS > 2
varying highp vec4 v_maps1;
#endif
#if TS_UV_MAPS > 4
varying highp vec4 v_maps2;
#endif
#if TS_UV_MAPS > 6
varying highp vec4 v_maps3;
#endif

// Terrain space has Blender's axes: its (X, Y, Z) is Godot's (x, -z, y).
void vertex() {
    highp vec4 placed = MODEL_MATRIX * vec4(VERTEX, 1.0);
    highp vec3 position = vec3(VERTEX.x, -VERTEX.z, VERTEX.y);
    highp vec4 controlAt;
    highp vec4 mapsAt;
    mediump vec4 ownNormal;
    mediump vec2 ownLight;
    tsPrepare(position, vec3(NORMAL.x, -NORMAL.z, NORMAL.y), controlAt, mapsAt, ownNormal, ownLight);
#if TS_KIND_VARYINGS
    highp vec4 kind0, kind1, kind2, kind3;
    tsPrepareKind(position, vec3(NORMAL.x, -NORMAL.z, NORMAL.y), TS_KIND_DATA, ownNormal, ownLight,
                  kind0, kind1, kind2, kind3);
    v_kind0 = kind0;
    v_kind1 = kind1;
    v_kind2 = kind2;
    v_kind3 = kind3;
#endif
    v_control_at = controlAt;
    v_maps_at = mapsAt;
    highp float perScale = 1.0 / length(MODEL_MATRIX[0].xyz);
    v_position = vec4(position, perScale);
    v_world_and_light = vec4(placed.x, -placed.z, ownLight);
    v_normal = ownNormal;
#if TS_FULL_MATERIAL == 0
    highp vec3 corner = (MODELVIEW_MATRIX * vec4(ts_tile_rect.x, 0.0, -ts_tile_rect.y, 1.0)).xyz;
    v_to_camera = (MODELVIEW_MATRIX * vec4(VERTEX, 1.0)).xyz * (-tsCameraScale(length(corner) * perScale) * perScale);
    highp vec3 sun = TS_BAKED_SUN;
    sun = mat3(MODELVIEW_MATRIX) * vec3(sun.x, sun.z, -sun.y);
    v_baked_sun = sun / max(length(sun), 0.000001);
#endif
#if TS_UV_MAPS > 0
    v_maps0 = CUSTOM0;
#endif
#if TS_UV_MAPS > 2
    v_maps1 = CUSTOM1;
#endif
#if TS_UV_MAPS > 4
    v_maps2 = CUSTOM2;
#endif
#if TS_UV_MAPS > 6
    v_maps3 = CUSTOM3;
#endif
}

void fragment() {
    mediump vec4 color = vec4(1.0);
    highp vec4 maps0 = vec4(0.0), maps1 = vec4(0.0), maps2 = vec4(0.0), maps3 = vec4(0.0);
#if TS_VERTEX_COLORS
    color = COLOR;
#endif
#if TS_UV_MAPS > 0
    maps0 = v_maps0;
#endif
#if TS_UV_MAPS > 2
    maps1 = v_maps1;
#endif
#if TS_UV_MAPS > 4
    maps2 = v_maps2;
#endif
#if TS_UV_MAPS > 6
    maps3 = v_maps3;
#endif
    mediump vec2 shares;
    TsSurface surface = tsShade(v_control_at, v_maps_at, v_normal, v_world_and_light.zw, v_position.xyz,
                                v_world_and_light.xy, length(VERTEX), color, maps0, maps1, maps2, maps3,
                                TS_KIND_ARGUMENTS, shares);
    // Not MODEL_NORMAL_MATRIX, which the Compatibility renderer lacks in fragment().
    highp vec3 facing = vec3(surface.normal.x, surface.normal.z, -surface.normal.y);
    facing = mat3(MODEL_MATRIX) * (facing * v_position.w);
    mediump vec3 albedo = surface.albedo;
    mediump float roughness = surface.roughness;
#ifdef TS_CUSTOM
    tsCustom((INV_VIEW_MATRIX * vec4(VERTEX, 1.0)).xyz, albedo, facing, roughness);
    facing = normalize(facing);
#endif
    ALBEDO = TS_FROM_LINEAR(albedo);
    ROUGHNESS = roughness;
    AO = shares.x;
    NORMAL = mat3(VIEW_MATRIX) * facing;
#if TS_FULL_MATERIAL == 0
    // The sky is then not mirrored, which would make ground glare at a low angle.
    SPECULAR = 0.0;
    v_shares = shares;
#endif
}

#if TS_FULL_MATERIAL == 0
void light() {
    mediump float share = ATTENUATION;
#if TS_BAKED_LIGHT
    // The darker of the baked and the real-time shadow counts, so none is drawn twice.
    share = LIGHT_IS_DIRECTIONAL ? min(share, tsSunShare(v_shares, tsSunMoved(LIGHT, v_baked_sun))) : share;
#endif
    mediump vec2 reflected = tsReflected(NORMAL, ROUGHNESS, v_to_camera, LIGHT);
    highp vec3 arriving = LIGHT_COLOR / PI * (max(reflected.x, 0.0) * share);
    DIFFUSE_LIGHT += arriving;
    SPECULAR_LIGHT += arriving * (reflected.y * SPECULAR_AMOUNT);
}
#endif
