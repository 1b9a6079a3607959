// Baseline: shade each of the four texels around the pixel with its own layers, and mix the results.
// One texture holds a texel's 4-bit indices and then all its weights but the last.

TsSum addTexel(TsSum sum, ivec2 texel, mediump float share, mediump float sharpness, TsGround ground) {
    mediump vec4 stored = TS_READ_INDEX(texel, 0);
    ivec2 bytes = ivec2(stored.xy * 255.0 + 0.5);
#if TS_SLOTS == 2
    mediump vec2 weights = vec2(stored.y, 1.0 - stored.y) * share;
#else
    mediump vec3 weights = vec3(stored.zw, 1.0 - stored.z - stored.w) * share;
    sum = tsAddSlot(sum, bytes.y >> 4, weights.z, 0.0, sharpness, ground);
#endif
    sum = tsAddSlot(sum, bytes.x >> 4, weights.x, 0.0, sharpness, ground);
    return tsAddSlot(sum, bytes.x & 15, weights.y, 0.0, sharpness, ground);
}

TsSurface baselineBlend(highp vec3 position, mediump vec3 normal, highp float cameraDistance,
                        highp vec4 rect, highp vec4 control, highp vec4 shading) {
    highp vec2 at = tsTerrainCoordinate(position, rect) * (control.xy - 1.0);
    ivec2 cell = ivec2(min(at, control.xy - 2.0));
    mediump vec2 far = at - vec2(cell);
    mediump vec2 near = 1.0 - far;
    TsGround ground = tsGround(position, normal);
    TsSum sum = TsSum(vec4(0.0), vec4(0.0));
    sum = addTexel(sum, cell, near.x * near.y, shading.x, ground);
    sum = addTexel(sum, cell + ivec2(1, 0), far.x * near.y, shading.x, ground);
    sum = addTexel(sum, cell + ivec2(0, 1), near.x * far.y, shading.x, ground);
    sum = addTexel(sum, cell + ivec2(1, 1), far.x * far.y, shading.x, ground);
    return tsSurface(sum, normal);
}
