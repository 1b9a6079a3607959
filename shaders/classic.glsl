// Terrain Splat: the classic blend, which reads every layer at every pixel. SPDX-License-Identifier: MIT

uniform mediump sampler2DArray ts_classic_weights;  // the RGBA weight maps in order; linear, clamped

#if TS_CLIFFS
// The picture of tsSampleCliff. Three fixed views need no gradients, so they cost a phone less than two that swap.
TsSample tsSampleThreeViews(highp float index, highp vec3 position, mediump vec3 normal, mediump float lod) {
    int layer = int(index);
    highp vec3 p = position * TS_LAYER_TINT_REPEATS(layer).w;
    mediump vec3 sides = tsCliffSides(normal);
    mediump vec2 shares = sides.xy * vec2(1.0 - sides.z, sides.z);
    TsSample sum = tsAdded(tsNothing(), tsSampleFlat(index, position, normal, lod), 1.0 - shares.x - shares.y);
    TsSample side = tsFetch(vec3(p.y, 1.0 - p.z, index), lod);
    side.tilt = vec3(0.0, tsTilt(side));
    sum = tsAdded(sum, tsWithOwnLook(side, layer), shares.x);
    side = tsFetch(vec3(p.x, 1.0 - p.z, index), lod);
    side.tilt = vec3(tsTilt(side), 0.0).xzy;
    return tsAdded(sum, tsWithOwnLook(side, layer), shares.y);
}
#endif

#define TS_READ_MAP(number) weights = texture(ts_classic_weights, vec3(at.zw, number)); lifts = tsLifts(weights, crispness);
#define TS_ADD(read, layer, channel) sum = tsLifted(sum, read(layer, position, normal, lod), weights.channel, sharpness, lifts.channel);

TsSample tsBlendClassic(highp vec4 at, highp vec3 position, mediump vec3 normal, highp float cameraDistance,
                        highp vec4 control, highp vec4 shading) {
    mediump float lod = tsDistanceLod(cameraDistance, shading);
    mediump float crispness = tsCrispness(position, shading);
    mediump float sharpness = shading.x;
#if TS_CRISP
    sharpness = max(sharpness, crispness);
#endif
    mediump vec4 weights;
    mediump vec4 lifts;
    TsSample sum = tsNothing();
    TS_EVERY_LAYER
    return sum;
}

#define TS_BLEND tsBlendClassic
