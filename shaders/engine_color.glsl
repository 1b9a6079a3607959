// Terrain Splat: blend in linear light where the engine does not. SPDX-License-Identifier: MIT
//
// Under TS_GAMMA the engine hands over sRGB texels undecoded, and wants an sRGB albedo back.

// This is within 0.7 levels of the sRGB curve, and far cheaper.
mediump vec4 tsToLinear(mediump vec4 texel) {
#if TS_GAMMA
    mediump vec3 c = texel.rgb;
    return vec4(c * (c * (c * (0.95038 - c * 0.36406) + 0.34761) + 0.06023), texel.a);
#else
    return texel;
#endif
}

#if TS_GAMMA
#define TS_FROM_LINEAR(color) tsToSrgb(color)
#else
#define TS_FROM_LINEAR(color) (color)
#endif
