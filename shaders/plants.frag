// Terrain Splat: the fragment shader of plants and props, under a sun and a sky. SPDX-License-Identifier: MIT

uniform mediump sampler2D ts_albedo;
uniform mediump sampler2D ts_normal;
uniform mediump sampler2D ts_emission;
uniform mediump vec4 ts_emission_color;
uniform mediump vec3 ts_sun_direction;
uniform mediump vec3 ts_sun_color;
uniform mediump vec3 ts_ambient;

in highp vec2 v_uv;
in highp vec3 v_from_camera;
in mediump vec4 v_color;
in mediump vec3 v_normal;
in mediump vec3 v_to_camera;
in mediump vec2 v_light;
in mediump vec3 v_ground_color;
in mediump vec4 v_under;

out mediump vec4 fragment;

// It returns sRGB, unless TS_LINEAR_OUTPUT says that the framebuffer converts.
void main() {
    mediump vec4 color = v_color;
#ifdef TS_ALBEDO_MAP
    color *= texture(ts_albedo, v_uv);
#endif
    mediump vec3 normal = normalize(v_normal);
#ifdef TS_NORMAL_TEXTURE
    normal = tsMappedNormal(normal, texture(ts_normal, v_uv).rgb, dFdx(v_from_camera), dFdy(v_from_camera),
                            dFdx(v_uv), dFdy(v_uv));
#endif
    mediump vec3 emission = ts_emission_color.rgb;
#ifdef TS_EMISSION_MAP
    emission *= texture(ts_emission, v_uv).rgb;
#endif
#ifdef TS_CUTOUT
    if (color.a < ts_look.w) discard;
#endif
#ifdef TS_DOUBLE_SIDED
    normal = gl_FrontFacing ? normal : -normal;
#endif
    TsSurface surface = tsPlantSurface(color.rgb, normal, v_ground_color, v_under);
    fragment.rgb = tsSunAndSky(surface, v_to_camera, ts_sun_direction, ts_sun_color, ts_ambient, v_light) + emission;
#ifdef TS_GLOSSY
    fragment.rgb += ts_ambient * (v_light.x * tsSkyMirrored(surface, v_to_camera));
#endif
#ifndef TS_LINEAR_OUTPUT
    fragment.rgb = tsToSrgb(fragment.rgb);
#endif
#ifdef TS_BLENDED
    fragment.a = color.a;
#else
    fragment.a = 1.0;
#endif
}
