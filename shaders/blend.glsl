// Terrain Splat: the layer blend. SPDX-License-Identifier: MIT
//
// Positions and normals are in terrain space: the object's own axes, Z up, in metres.
// The TS_ defines that come before this file say what is compiled in, and the TS_READ_ and TS_LAYER_ macros reach the
// textures and tables. Nothing here branches at run time.
// No struct holds a highp value, because Adreno's GL drivers keep every member in 16 bits.

// One layer at one pixel. Until a layer's own look or projection needs it decoded, the tilt stays as it is stored.
struct TsSample {
    mediump vec4 color;  // albedo and roughness, together because a Mali works on pairs
    mediump vec3 tilt;
    mediump float height;
};

// `at` is from tsControlAt. `control` is the maps' width and height, their last mip level, and the camera distance at
// which level 1 starts. An index is up to 0.5 above its whole number, which both int() and a texture array ignore.
// The weights sum to 1.
void tsChooseLayers(highp vec4 at, highp float cameraDistance, highp vec4 control,
                    out highp vec4 indices, out mediump vec4 weights) {
#if TS_CONTROL_MIPS
    highp vec2 size = TS_CONTROL_SIZE;
#if TS_DISTANCE_LOD
    highp float doublings = log2(max(2.0 * cameraDistance / control.w, 1.0));
#else
    highp vec2 alongX = dFdx(at.zw) * (size * size / (size - 1.0));
    highp vec2 alongY = dFdy(at.zw) * (size * size / (size - 1.0));
    highp float doublings = 0.5 * log2(max(max(dot(alongX, alongX), dot(alongY, alongY)), 1.0));
#endif
    highp float level = min(floor(doublings), control.z);
    highp vec2 t = clamp(at.xy * (size / (size - 1.0)), 0.0, 1.0);
    size = vec2(ivec2(size) >> int(level));
    at = tsControlAt(t, size);
    highp vec4 stored = TS_READ_INDEX_LOD(ivec2(t * (size - 1.0)), int(level));
    weights = TS_READ_WEIGHTS_LOD(at.zw, level);
#else
    // The sampler finds the cell and clamps it, and an Adreno starts such plain fetches before the shader runs.
    highp vec4 stored = TS_READ_INDEX(at.xy);
    weights = TS_READ_WEIGHTS(at.zw);
#endif
    indices = stored * 255.0 + 0.25;
#if TS_INDEX_BITS == 4
    highp vec2 high = floor(stored.xy * (255.0 / 16.0) + 1.0 / 32.0);
    highp vec2 low = indices.xy - high * 16.0;
    indices = vec4(high.x, low.x, high.y, low.y);
#endif

    // At four slots the spare channel holds the last weight, whose rounding would not fit in the dead zone below.
#if TS_HEIGHT_BLEND
    // Filtering leaves up to 2/255 in the last weight where there should be none, and a tall layer would multiply it.
    mediump float deadZone = 255.0 / 253.0;
#else
    mediump float deadZone = 1.0;
#endif
#if TS_SLOTS == 2
    weights = vec4(weights.x, clamp(1.0 - weights.x * deadZone, 0.0, 1.0), 0.0, 0.0);
#elif TS_SLOTS == 3
    weights = vec4(weights.xy, clamp(1.0 - (weights.x + weights.y) * deadZone, 0.0, 1.0), 0.0);
#endif
}

TsSample tsAdded(TsSample sum, TsSample added, mediump float share) {
    TsSample result;
    result.color = sum.color + added.color * share;
    result.height = sum.height + added.height * share;
    result.tilt = sum.tilt + added.tilt * share;
    return result;
}

TsSample tsNothing() {
    TsSample nothing;
    nothing.color = vec4(0.0, 0.0, 0.0, 0.0);
    nothing.height = 0.0;
    nothing.tilt = vec3(0.0, 0.0, 0.0);
    return nothing;
}

TsSample tsUnpacked(mediump vec4 color, mediump vec4 texel) {
    TsSample fetched;
    fetched.height = color.a;
#if TS_NORMALS
    mediump vec3 stored = TS_NORMAL_XY_ROUGHNESS(texel);
#else
    mediump vec3 stored = vec3(0.5, 0.5, 0.8);  // a layer with no maps
#endif
    fetched.tilt = vec3(stored.xy, 0.0);
    fetched.color = vec4(color.rgb, stored.z);
    return fetched;
}

// The GPU finds the mip, for half of what gradients cost a Mali. It goes wrong only in the pixels beside a slot's
// change of layer, where that slot has next to no weight.
TsSample tsFetch(highp vec3 at, mediump float lod) {
#if TS_DISTANCE_LOD && TS_NORMALS
    return tsUnpacked(TS_READ_ALBEDO_LOD(at, lod), TS_READ_NORMAL_LOD(at, lod));
#elif TS_DISTANCE_LOD
    return tsUnpacked(TS_READ_ALBEDO_LOD(at, lod), vec4(0.0, 0.0, 0.0, 0.0));
#elif TS_NORMALS
    return tsUnpacked(TS_READ_ALBEDO(at), TS_READ_NORMAL(at));
#else
    return tsUnpacked(TS_READ_ALBEDO(at), vec4(0.0, 0.0, 0.0, 0.0));
#endif
}

// `at` counts in widths both ways. An oblong texture is stored as a square, and repeats sooner or later in depth.
TsSample tsFetchInProportion(highp vec3 at, mediump float lod) {
    return tsFetch(vec3(at.x, at.y * TS_ASPECT(at.z), at.z), lod);
}

mediump vec2 tsTilt(TsSample fetched) {
    return fetched.tilt.xy * 2.0 - 1.0;
}

// TS_LAYER_LOOK is the normal strength, roughness scale and height offset.
TsSample tsWithLook(TsSample plain, int layer) {
    mediump vec3 tint = TS_LAYER_TINT_REPEATS(layer).rgb;
    mediump vec4 look = TS_LAYER_LOOK(layer);
#if TS_LAYINGS == 0
    plain.tilt = vec3(tsTilt(plain), 0.0);
#endif
    plain.color *= vec4(tint, look.y);
    plain.tilt *= look.x;
    return plain;
}

TsSample tsWithHeightOffset(TsSample fetched, int layer) {
#if TS_HEIGHT_OFFSETS
    mediump vec4 look = TS_LAYER_LOOK(layer);
    fetched.height = clamp(fetched.height + look.z, 0.0, 1.0);
#endif
    return fetched;
}

// A look that all layers share waits until they are added up.
TsSample tsWithOwnLook(TsSample fetched, int layer) {
    fetched = tsWithHeightOffset(fetched, layer);
#if TS_OWN_LOOKS
    fetched = tsWithLook(fetched, layer);
#endif
    return fetched;
}

#if TS_LAYINGS
// A laying's x and y are the picture's right axis in repeats a metre, z is how far its up axis rises, and w is the layer
// with a shift as its fraction. The low bits of y are twice the tile size, and those of z how far the up axis leans.
highp float tsLowBits(highp float word) {
    return uintBitsToFloat(floatBitsToUint(word) << 16u);
}

mediump vec2 tsTurned(mediump vec2 tilt, mediump vec2 turn) {
    return tilt * turn.x + vec2(-tilt.y, tilt.x) * turn.y;
}

mediump vec2 tsLaidTilt(TsSample fetched, highp vec4 laying) {
    highp vec2 turn = laying.xy * tsLowBits(laying.y);
    return tsTurned(fetched.tilt.xy - 0.5, turn);
}

highp vec2 tsLaidAt(highp vec3 position, highp vec4 laying) {
    highp float u = laying.x * position.x + (laying.y * position.y + laying.w);
#if TS_SIDES
    highp float along = laying.x * position.y - laying.y * position.x;
    return vec2(u, laying.w - laying.z * position.z - tsLowBits(laying.z) * along);
#else
    return vec2(u, laying.y * position.x + (laying.w - laying.x * position.y));
#endif
}

TsSample tsSampleFlat(highp float index, highp vec3 position, mediump vec3 normal, mediump float lod) {
    highp vec4 laying = TS_LAYING(int(index));
    highp vec2 at = tsLaidAt(position, laying);
#if TS_OBLONG
    // The layer's number is in the shift too, and would no longer be a whole number of repeats.
    at.y -= round(laying.w);
#endif
    TsSample fetched = tsFetchInProportion(vec3(at, laying.w), lod);
    fetched.tilt = vec3(tsLaidTilt(fetched, laying), 0.0);
    return tsWithOwnLook(fetched, int(laying.w + 0.5));
}
#else
TsSample tsSampleFlat(highp float index, highp vec3 position, mediump vec3 normal, mediump float lod) {
    int layer = int(index);
    highp float repeats = TS_LAYER_TINT_REPEATS(layer).w;
    TsSample fetched = tsFetchInProportion(vec3(position.x * repeats, -position.y * repeats, index), lod);
    return tsWithOwnLook(fetched, layer);
}
#endif

// Linear in the weight, so no weight means no trace, and a layer in two slots looks as it does in one.
// A sum's `height` is the total of its shares. Adding each slot as it comes keeps a Mali within 32 registers.
TsSample tsLifted(TsSample sum, TsSample added, mediump float share, mediump float sharpness, mediump float lift) {
#if TS_HEIGHT_BLEND
    share *= exp2(sharpness * added.height + lift);
#endif
    added.height = 1.0;
    return tsAdded(sum, added, share);
}

TsSample tsWeighed(TsSample sum, TsSample added, mediump float share, mediump float sharpness) {
    return tsLifted(sum, added, share, sharpness, 0.0);
}

// A crisp transition lifts a layer by its whole weight. The part taken off keeps the shares within half precision.
mediump vec4 tsLifts(mediump vec4 layerWeights, mediump float crispness) {
    return layerWeights * crispness - crispness;
}

// A transition that is narrower than a pixel would shimmer, so it softens as a texel shrinks to one.
mediump float tsCrispness(highp vec3 position, highp vec4 shading) {
#if TS_CRISP
    highp vec2 metres = max(abs(dFdx(position.xy)), abs(dFdy(position.xy)));
    highp vec2 texel = TS_TEXEL_SIZE;
    highp float widest = max(metres.x, metres.y * (texel.x / texel.y));
    mediump float crisp = clamp(1.5 - widest / texel.x, 0.0, 1.0);
    mediump float transition = shading.w;
    return crisp * transition;
#else
    return 0.0;
#endif
}

highp float tsLayerOf(highp float index) {
#if TS_LAYINGS
    return round(TS_LAYING(int(index)).w);
#else
    return round(index);
#endif
}

mediump float tsIfSame(highp float a, highp float b, mediump float same, mediump float other) {
    return a == b ? same : other;
}

// For each slot, the weight that its layer has in all slots together.
mediump vec4 tsLayerWeights(highp vec4 indices, mediump vec4 weights) {
    mediump vec4 total = weights;
    highp float x = tsLayerOf(indices.x);
    highp float y = tsLayerOf(indices.y);
#if TS_SLOTS == 3
    // Choices cost a Mali less than products. Where all three are one layer, their totals need only be equal.
    highp float z = tsLayerOf(indices.z);
    mediump vec3 pairs = vec3(weights.x + weights.y, 1.0 - weights.y, 1.0 - weights.x);
    total.x = tsIfSame(x, y, pairs.x, tsIfSame(x, z, pairs.y, weights.x));
    total.y = tsIfSame(x, y, pairs.x, tsIfSame(y, z, pairs.z, weights.y));
    total.z = tsIfSame(x, z, total.x, tsIfSame(y, z, pairs.z, weights.z));
#else
    total.xy += weights.yx * float(x == y);
#endif
#if TS_SLOTS == 4
    highp float z = tsLayerOf(indices.z);
    highp float w = tsLayerOf(indices.w);
    total.zw += weights.wz * float(z == w);
    total += weights.zwxy * vec2(float(x == z), float(y == w)).xyxy;
    total += weights.wzyx * vec2(float(x == w), float(y == z)).xyyx;
#endif
    return total;
}

// Only the part of the tilt that lies in the ground counts.
mediump vec3 tsTilted(mediump vec3 normal, mediump vec3 tilt) {
    mediump float outward = dot(normal, tilt);
    mediump float rest = 1.0 - tilt.x * tilt.x - tilt.y * tilt.y - tilt.z * tilt.z;
    mediump float upright = sqrt(max(rest + outward * outward, 0.01));
#if TS_STRONG_NORMALS
    return normalize(tilt + normal * (upright - outward));
#else
    return tilt + normal * (upright - outward);
#endif
}

// Water fills the bumps as it lowers the roughness, or they would glitter. `dryness` is 1 on dry ground.
TsSurface tsSurface(TsSample sum, mediump vec3 normal, mediump float dryness) {
#if TS_HEIGHT_BLEND
    sum = tsAdded(tsNothing(), sum, 1.0 / sum.height);
#endif
#if TS_OWN_LOOKS == 0
    sum = tsWithLook(sum, TS_FIRST_LAYER);
#endif
    TsSurface surface;
    surface.albedo = sum.color.rgb;
#if TS_STRONG_ROUGHNESS
    sum.color.a = min(sum.color.a, 1.0);
#endif
    surface.roughness = sum.color.a * dryness;
    sum.tilt *= dryness;
    surface.normal = normal;
#if TS_NORMALS && TS_LAYINGS
    // Turned from +Z to the ground's normal by the shortest way, a picture's up runs uphill in every projection.
    mediump float upright = sqrt(clamp(1.0 - sum.tilt.y * sum.tilt.y - sum.tilt.x * sum.tilt.x, 0.0, 1.0));
    mediump float outward = dot(normal.xy, sum.tilt.xy);
    surface.normal = vec3(sum.tilt.xy + normal.xy * (upright - outward / (1.002 + normal.z)),
                          normal.z * upright - outward);
#elif TS_NORMALS
    surface.normal = tsTilted(normal, sum.tilt);
#endif
    return surface;
}

// `shading` is the sharpness, the levels per metre of camera distance, the coarsest layer level, and the transition.
mediump float tsDistanceLod(highp float cameraDistance, highp vec4 shading) {
    return clamp(cameraDistance * shading.y, 0.0, shading.z);
}

TsSample tsAddSlots(highp vec4 indices, mediump vec4 weights, highp vec3 position, mediump vec3 normal,
                    mediump float lod, mediump float sharpness, mediump float crispness) {
#if TS_CRISP
    // Shares this far apart are made to add up to 1 before they meet dark colours, which half precision would lose.
    mediump vec4 lifts = tsLifts(tsLayerWeights(indices, weights), crispness);
    sharpness = max(sharpness, crispness);
    TsSample a = tsSampleFlat(indices.x, position, normal, lod);
    TsSample b = tsSampleFlat(indices.y, position, normal, lod);
    TsSample c = tsNothing();
    TsSample d = tsNothing();
#if TS_SLOTS > 2
    c = tsSampleFlat(indices.z, position, normal, lod);
#endif
#if TS_SLOTS > 3
    d = tsSampleFlat(indices.w, position, normal, lod);
#endif
    mediump vec4 shares = vec4(weights.xy * exp2(vec2(a.height, b.height) * sharpness + lifts.xy), 0.0, 0.0);
#if TS_SLOTS > 2
    shares.z = weights.z * exp2(c.height * sharpness + lifts.z);
#endif
#if TS_SLOTS > 3
    shares.w = weights.w * exp2(d.height * sharpness + lifts.w);
#endif
    shares *= 1.0 / (shares.x + shares.y + shares.z + shares.w);
    TsSample sum = tsAdded(tsAdded(tsAdded(tsAdded(tsNothing(), a, shares.x), b, shares.y), c, shares.z), d, shares.w);
    sum.height = 1.0;
#else
    TsSample sum = tsWeighed(tsNothing(), tsSampleFlat(indices.x, position, normal, lod), weights.x, sharpness);
    sum = tsWeighed(sum, tsSampleFlat(indices.y, position, normal, lod), weights.y, sharpness);
#if TS_SLOTS > 2
    sum = tsWeighed(sum, tsSampleFlat(indices.z, position, normal, lod), weights.z, sharpness);
#endif
#if TS_SLOTS > 3
    sum = tsWeighed(sum, tsSampleFlat(indices.w, position, normal, lod), weights.w, sharpness);
#endif
#endif
    return sum;
}

TsSample tsBlendAt(highp vec4 at, highp vec3 position, mediump vec3 normal, highp float cameraDistance,
                   highp vec4 control, highp vec4 shading) {
    highp vec4 indices;
    mediump vec4 weights;
    mediump float crispness = tsCrispness(position, shading);
    tsChooseLayers(at, cameraDistance, control, indices, weights);
    mediump float lod = tsDistanceLod(cameraDistance, shading);
    return tsAddSlots(indices, weights, position, normal, lod, shading.x, crispness);
}

// These two give the layers alone, for a game that shades the ground itself.
TsSurface tsShadeLayers(highp vec4 indices, mediump vec4 weights, highp vec3 position, mediump vec3 normal,
                        mediump float lod, mediump float sharpness, mediump float crispness) {
    return tsSurface(tsAddSlots(indices, weights, position, normal, lod, sharpness, crispness), normal, 1.0);
}

TsSurface tsBlend(highp vec3 position, mediump vec3 normal, highp float cameraDistance,
                  highp vec4 rect, highp vec4 control, highp vec4 shading) {
    highp vec4 at = tsControlAt(tsTerrainCoordinate(position, rect), TS_CONTROL_SIZE);
    return tsSurface(tsBlendAt(at, position, normal, cameraDistance, control, shading), normal, 1.0);
}
