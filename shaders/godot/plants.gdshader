// Written by Terrain Splat. SPDX-License-Identifier: MIT
shader_type spatial;
render_mode skip_vertex_transform;

// The loader defines here what a material needs.
// TS_DEFINES

#ifdef TS_DOUBLE_SIDED
render_mode cull_disabled;
#endif
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
#define TS_GAMMA 1
#else
#define TS_GAMMA 0
#endif
#ifdef TS_CLAMPED
#define TS_WRAP repeat_disable
#else
#define TS_WRAP repeat_enable
#endif

uniform highp mat4 ts_to_terrain;
uniform mediump vec4 ts_emission_color;
#ifdef TS_ALBEDO_MAP
uniform mediump sampler2D ts_albedo : source_color, filter_linear_mipmap, TS_WRAP;
#endif
#ifdef TS_NORMAL_TEXTURE
uniform mediump sampler2D ts_normal : filter_linear_mipmap, TS_WRAP;
#endif
#ifdef TS_EMISSION_MAP
uniform mediump sampler2D ts_emission : source_color, filter_linear_mipmap, TS_WRAP;
#endif

// Godot's samplers cannot mirror.
#ifdef TS_MIRRORED
#define TS_READ(map) textureGrad(map, 1.0 - abs(mod(UV, 2.0) - 1.0), dFdx(UV), dFdy(UV))
#else
#define TS_READ(map) texture(map, UV)
#endif

// TS_PLANT_FUNCTIONS

// Directions are in view space.
varying mediump vec4 v_color;
varying mediump vec2 v_shares;
varying mediump vec3 v_baked_sun;
#ifdef TS_GLOSSY
varying mediump vec3 v_diffuse_share;
#endif
#ifdef TS_GROUNDED
varying mediump vec3 v_ground_color;
varying mediump vec4 v_under;
#endif

// A MultiMesh multiplies COLOR by the instance's first vector, so the vertex's own colour is in CUSTOM0.
void vertex() {
    highp mat4 placed = ts_to_terrain * MODEL_MATRIX;
    highp mat3 toView = mat3(VIEW_MATRIX) * transpose(mat3(ts_to_terrain));
    highp vec3 position = tsPlantVertex(VERTEX, placed[0].xyz, placed[1].xyz, placed[2].xyz, placed[3].xyz, COLOR.a);
    VERTEX = (MODELVIEW_MATRIX * vec4(position, 1.0)).xyz;
    NORMAL = normalize(toView * tsPlantNormal(NORMAL, placed[0].xyz, placed[1].xyz, placed[2].xyz));
#ifdef TS_DOUBLE_SIDED
    // Godot takes a mirrored mesh's fronts for its backs, and turns their normals.
    NORMAL *= sign(determinant(mat3(ts_to_terrain)));
#endif
    v_color = CUSTOM0 * ts_color;
    v_shares = tsPlantLight(INSTANCE_CUSTOM);
    highp vec3 sun = toView * ts_baked_sun.xyz;
    v_baked_sun = sun / max(length(sun), 0.000001);
#ifdef TS_GROUNDED
    highp vec4 under = tsUnderPlant(mat3(placed) * position, INSTANCE_CUSTOM);
    v_under = vec4(normalize(toView * under.xyz), under.w);
    v_ground_color = COLOR.rgb;
#endif
}

void fragment() {
    mediump vec4 color = v_color;
#ifdef TS_ALBEDO_MAP
    color *= tsToLinear(TS_READ(ts_albedo));
#endif
    // Godot has turned a back face's normal already.
    mediump vec3 normal = NORMAL;
#ifdef TS_NORMAL_TEXTURE
    mediump float side = 1.0;
#ifdef TS_DOUBLE_SIDED
    side = (FRONT_FACING ? 1.0 : -1.0) * sign(determinant(mat3(ts_to_terrain)));
#endif
    normal = side * tsMappedNormal(side * normal, TS_READ(ts_normal).rgb, dFdx(VERTEX), dFdy(VERTEX), dFdx(UV), dFdy(UV));
#endif
#ifdef TS_GROUNDED
    TsSurface surface = tsPlantSurface(color.rgb, normal, v_ground_color, v_under);
#else
    TsSurface surface = tsPlantSurface(color.rgb, normal, vec3(0.0), vec4(0.0));
#endif
#ifdef TS_GLOSSY
    // Only the albedo takes the ambient light, so the mirrored sky is added to it, and light() leaves that part out.
    mediump vec3 withSky = surface.albedo + tsSkyMirrored(surface, VIEW) + 0.0001;
    v_diffuse_share = surface.albedo / withSky;
    surface.albedo = withSky;
#endif
    ALBEDO = TS_FROM_LINEAR(surface.albedo);
    NORMAL = surface.normal;
    ROUGHNESS = surface.roughness;
    SPECULAR = 0.0;
    AO = v_shares.x;
#ifdef TS_EMISSION_MAP
    EMISSION = TS_FROM_LINEAR(ts_emission_color.rgb * tsToLinear(TS_READ(ts_emission)).rgb);
#else
#ifdef TS_EMISSIVE
    EMISSION = TS_FROM_LINEAR(ts_emission_color.rgb);
#endif
#endif
#ifdef TS_CUTOUT
    ALPHA = color.a;
    ALPHA_SCISSOR_THRESHOLD = ts_look.w;
#endif
#ifdef TS_BLENDED
    ALPHA = color.a;
#endif
}

void light() {
    // The darker of the baked and the real-time shadow counts, as on the ground.
    mediump float baked = tsSunShare(v_shares, tsSunMoved(LIGHT, v_baked_sun));
    mediump float share = LIGHT_IS_DIRECTIONAL ? min(ATTENUATION, baked) : ATTENUATION;
    mediump vec2 reflected = tsReflected(NORMAL, ROUGHNESS, VIEW, LIGHT);
    highp vec3 arriving = LIGHT_COLOR * (max(reflected.x, 0.0) * share / PI);
#ifdef TS_GLOSSY
    DIFFUSE_LIGHT += arriving * v_diffuse_share;
#else
    DIFFUSE_LIGHT += arriving;
#endif
    SPECULAR_LIGHT += arriving * (reflected.y * SPECULAR_AMOUNT);
}
