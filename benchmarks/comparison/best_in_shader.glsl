// Baseline: read every weight map, then blend the TS_SLOTS strongest layers of the pixel.

uniform mediump sampler2DArray ts_classic_weights;

// A key is a weight over a layer, so keeping the largest keys in order takes only min and max.
ivec4 inserted(ivec4 best, int key) {
    return max(best, min(ivec4(key), ivec4(key, best.xyz)));
}

ivec4 insertedFour(ivec4 best, highp vec4 weights, int first) {
    ivec4 keys = ivec4(weights * 65535.0) << 8 | first + ivec4(0, 1, 2, 3);
    return inserted(inserted(inserted(inserted(best, keys.x), keys.y), keys.z), keys.w);
}

#define READ_MAP(n) best = insertedFour(best, texture(ts_classic_weights, vec3(at, n)), 4 * n);

TsSurface baselineBlend(highp vec3 position, mediump vec3 normal, highp float cameraDistance,
                        highp vec4 rect, highp vec4 control, highp vec4 shading) {
    highp vec2 at = (tsTerrainCoordinate(position, rect) * (control.xy - 1.0) + 0.5) / control.xy;
    ivec4 best = ivec4(0);
    READ_MAPS
    ivec4 layers = best & 255;
    mediump vec4 weights = vec4(best >> 8) / 65535.0;
    TsGround ground = tsGround(position, normal);
    TsSum sum = TsSum(vec4(0.0), vec4(0.0));
    sum = tsAddSlot(sum, layers.x, weights.x, 0.0, shading.x, ground);
    sum = tsAddSlot(sum, layers.y, weights.y, 0.0, shading.x, ground);
#if TS_SLOTS > 2
    sum = tsAddSlot(sum, layers.z, weights.z, 0.0, shading.x, ground);
#endif
#if TS_SLOTS > 3
    sum = tsAddSlot(sum, layers.w, weights.w, 0.0, shading.x, ground);
#endif
    return tsSurface(sum, normal);
}
