// Terrain Splat: the fragment shader, under a sun and a sky. SPDX-License-Identifier: MIT

uniform mediump vec3 ts_sun_color;  // 1 shows a surface that faces the sun in its own colour
uniform mediump vec3 ts_ambient;

out mediump vec4 fragment;

// It returns sRGB, unless TS_LINEAR_OUTPUT says that the framebuffer converts.
mediump vec4 tsLit(TsSurface surface, mediump vec2 light) {
    mediump vec3 lit = tsSunAndSky(surface, v_to_camera.xyz, v_to_sun.xyz, ts_sun_color, ts_ambient, light);
#ifndef TS_LINEAR_OUTPUT
    lit = mix(lit * 12.92, 1.055 * pow(lit, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, lit));
#endif
    return vec4(lit, 1.0);
}

void main() {
    mediump vec2 light;
    TsSurface surface = tsShadePixel(light);
    fragment = tsLit(surface, light);
}
