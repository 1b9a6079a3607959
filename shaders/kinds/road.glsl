// Terrain Splat: roads, whose pictures follow their curves. SPDX-License-Identifier: MIT
//
// The control maps say how much of each layer there is, as on any ground. A road takes a share of its layer's weight,
// and reads the layer at its own coordinates. A junction has two roads.

// Each vector is U, V, the layer with the share in the middle half of its fraction, and the angle of the picture's right.
void tsPrepareKind(highp vec3 position, mediump vec3 normal, highp vec4 first, highp vec4 second,
                   inout mediump vec4 ownNormal, inout mediump vec2 ownLight,
                   out highp vec4 firstAt, out highp vec4 turns, out highp vec4 secondAt, out highp vec4 unused) {
    highp vec2 codes = vec2(first.z, second.z);
    highp vec2 layers = floor(codes);
    highp vec2 shares = clamp((codes - layers) * 2.004 - 0.502, 0.0, 1.0);
    firstAt = vec4(first.xy, layers.x, shares.x);
    secondAt = vec4(second.xy, layers.y, shares.y);
    turns = vec4(cos(first.w), sin(first.w), cos(second.w), sin(second.w));
#if TS_LAYINGS
    turns *= 2.0;
#endif
    unused = vec4(0.0, 0.0, 0.0, 0.0);
}

// TS_PIXEL

TsSample tsSampleRoad(highp vec3 at, mediump vec2 turn, mediump float lod) {
    TsSample fetched = tsFetch(at, lod);
    mediump vec2 tilt = fetched.tilt.xy - 0.5;
#if TS_MIRRORED
    tilt.y = -tilt.y;
#endif
    tilt = tilt * turn.x + vec2(-tilt.y, tilt.x) * turn.y;
#if TS_LAYINGS == 0
    tilt += 0.5;
#endif
    fetched.tilt = vec3(tilt, 0.0);
    return tsWithOwnLook(fetched, int(at.z + 0.5));
}

// This keeps the weights of the slots that hold `layer`.
mediump vec4 tsWeightsOf(highp float layer, highp vec4 layers, mediump vec4 weights) {
    return vec4(tsIfSame(layers.x, layer, weights.x, 0.0), tsIfSame(layers.y, layer, weights.y, 0.0),
                tsIfSame(layers.z, layer, weights.z, 0.0), tsIfSame(layers.w, layer, weights.w, 0.0));
}

// A road is lifted just as the slots of its layer are, so that it does not show which slots those are.
mediump float tsLiftOf(highp float layer, highp vec4 layers, mediump vec4 lifts) {
    mediump float lift = tsIfSame(layers.y, layer, lifts.y, lifts.x);
#if TS_SLOTS > 2
    lift = tsIfSame(layers.z, layer, lifts.z, lift);
#endif
#if TS_SLOTS > 3
    lift = tsIfSame(layers.w, layer, lifts.w, lift);
#endif
    return lift;
}

mediump float tsShare(mediump float weight, TsSample laid, mediump float sharpness, mediump float lift) {
#if TS_HEIGHT_BLEND
    weight *= exp2(sharpness * laid.height + lift);
#endif
    return weight;
}

TsSurface tsKindSurface(highp vec4 controlAt, highp vec3 position, mediump vec3 normal, highp float cameraDistance,
                        mediump float dryness, highp vec4 firstAt, highp vec4 turns, highp vec4 secondAt,
                        highp vec4 unused) {
    highp vec4 indices;
    mediump vec4 weights;
    mediump float crispness = tsCrispness(position, TS_SHADING);
    mediump float sharpness = max(TS_SHADING.x, crispness);
    mediump float lod = tsDistanceLod(cameraDistance, TS_SHADING);
    tsChooseLayers(controlAt, cameraDistance, ts_control, indices, weights);
    mediump vec4 lifts = tsLifts(tsLayerWeights(indices, weights), crispness);
    highp vec4 layers = vec4(tsLayerOf(indices.x), tsLayerOf(indices.y), -1.0, -1.0);
#if TS_SLOTS > 2
    layers.z = tsLayerOf(indices.z);
#endif
#if TS_SLOTS > 3
    layers.w = tsLayerOf(indices.w);
#endif

    // The shares of the slots are in `shares`, and those of the roads in `roadShares`.
    mediump vec2 taken = vec2(firstAt.w, secondAt.w);
    mediump vec4 own = tsWeightsOf(round(firstAt.z), layers, weights);
    mediump vec4 shares = weights - own * taken.x;
    mediump vec2 totals = vec2(own.x + own.y + own.z + own.w, 0.0);
#if TS_KIND_JUNCTION
    own = tsWeightsOf(round(secondAt.z), layers, weights);
    shares -= own * taken.y;
    totals.y = own.x + own.y + own.z + own.w;
#endif
    shares = clamp(shares, 0.0, 1.0);
    mediump vec2 roadShares = totals * taken;
    TsSample first = tsSampleRoad(firstAt.xyz, turns.xy, lod);
    TsSample second = tsNothing();
    TsSample a = tsSampleFlat(indices.x, position, normal, lod);
    TsSample b = tsSampleFlat(indices.y, position, normal, lod);
    TsSample c = tsNothing();
    TsSample d = tsNothing();
    roadShares.x = tsShare(roadShares.x, first, sharpness, tsLiftOf(round(firstAt.z), layers, lifts));
    shares.xy = vec2(tsShare(shares.x, a, sharpness, lifts.x), tsShare(shares.y, b, sharpness, lifts.y));
#if TS_KIND_JUNCTION
    second = tsSampleRoad(secondAt.xyz, turns.zw, lod);
    roadShares.y = tsShare(roadShares.y, second, sharpness, tsLiftOf(round(secondAt.z), layers, lifts));
#endif
#if TS_SLOTS > 2
    c = tsSampleFlat(indices.z, position, normal, lod);
    shares.z = tsShare(shares.z, c, sharpness, lifts.z);
#endif
#if TS_SLOTS > 3
    d = tsSampleFlat(indices.w, position, normal, lod);
    shares.w = tsShare(shares.w, d, sharpness, lifts.w);
#endif
    mediump float scale = 1.0 / (shares.x + shares.y + shares.z + shares.w + roadShares.x + roadShares.y);
    shares *= scale;
    roadShares *= scale;
    TsSample sum = tsAdded(tsAdded(tsNothing(), first, roadShares.x), second, roadShares.y);
    sum = tsAdded(tsAdded(tsAdded(tsAdded(sum, a, shares.x), b, shares.y), c, shares.z), d, shares.w);
    sum.height = 1.0;
    return tsSurface(sum, normal, dryness);
}
