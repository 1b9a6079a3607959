// Terrain Splat: the classic blend, which reads every layer at every pixel. SPDX-License-Identifier: MIT

uniform mediump sampler2DArray ts_classic_weights;  // the RGBA weight maps in order; linear, clamped

#if TS_LAYINGS
// Of the three axes, a cliff leaves out the one that the ground faces least. The other two count by how far they exceed
// it. Three fixed views need no gradients, so they cost a phone less than two that swap.
TsSample tsSampleThreeViews(highp float index, highp vec3 position, mediump vec3 normal, mediump float lod) {
    int layer = int(index);
    highp vec3 p = position * TS_LAYER_TINT_REPEATS(layer).w;
    mediump vec3 facing = abs(normal);
    highp vec3 shares = facing - min(facing.x, min(facing.y, facing.z)) + 0.001;
    shares *= shares;
    shares *= shares;
    shares /= shares.x + shares.y + shares.z;
    TsSample sum = tsAdded(tsNothing(), tsSampleFlat(index, position, normal, lod), shares.z);
    // A side's tilt is level, as a laying's is, and its picture's up points into the cliff.
    TsSample side = tsFetchInProportion(vec3(p.y, -p.z, index), lod);
    side.tilt = vec3(tsTilt(side).yx * vec2(-sign(normal.x), 1.0), 0.0);
    sum = tsAdded(sum, tsWithOwnLook(side, layer), shares.x);
    side = tsFetchInProportion(vec3(p.x, -p.z, index), lod);
    side.tilt = vec3(tsTilt(side) * vec2(1.0, -sign(normal.y)), 0.0);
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
