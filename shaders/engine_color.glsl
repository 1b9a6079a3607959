// Terrain Splat: blend in linear light where the engine does not. SPDX-License-Identifier: MIT
//
// Under TS_GAMMA the engine hands over sRGB texels undecoded, and wants an sRGB albedo back.
// The curve's short straight part near black is left out, both ways.

mediump vec4 tsToLinear(mediump vec4 texel) {
#if TS_GAMMA
    return vec4(pow(abs(texel.rgb + 0.055) / 1.055, vec3(2.4, 2.4, 2.4)), texel.a);
#else
    return texel;
#endif
}

mediump vec3 tsFromLinear(mediump vec3 color) {
#if TS_GAMMA
    return max(1.055 * pow(abs(color), vec3(1.0, 1.0, 1.0) / 2.4) - 0.055, 0.0);
#else
    return color;
#endif
}
