// Terrain Splat: caves and overhangs, whose vertices carry their weights. SPDX-License-Identifier: MIT
//
// A triangle has four slots, each a layer that is laid along X, Y or Z. They stay the same all over it, so no fetch
// needs gradients. The weights sum to 1 inside a cave. At its mouth they fade, and the ground's own blend has the rest.

// Each number of `slots` is four times the layer plus the axis, with the weight in the middle half of its fraction.
// `more` starts with the shares of the sky's and the sun's light.
void tsPrepareKind(highp vec3 position, mediump vec3 normal, highp vec4 slots, highp vec4 more,
                   inout mediump vec4 ownNormal, inout mediump vec2 ownLight,
                   out highp vec4 firstAt, out highp vec4 secondAt, out highp vec4 pages, out highp vec4 weights) {
    highp vec4 codes = floor(slots);
    weights = clamp((slots - codes) * 2.004 - 0.502, 0.0, 1.0);
    highp vec4 layers = floor(codes * 0.25);
    highp vec4 axes = codes - 4.0 * layers;
    // A texture array ignores the fraction.
    pages = layers + 0.125 * axes + 0.0625;
    highp vec4 repeats;
    TS_SET_REPEATS(repeats, layers)
    highp vec4 one = vec4(1.0, 1.0, 1.0, 1.0);
    highp vec4 u = mix(one * position.y, one * position.x, min(axes, one)) * repeats;
    highp vec4 v = -mix(one * position.z, one * position.y, max(axes - one, one * 0.0)) * repeats;
    firstAt = vec4(u.x, v.x, u.y, v.y);
    secondAt = vec4(u.z, v.z, u.w, v.w);

    mediump float share = min(dot(weights, one), 1.0);
#if TS_NORMAL_MAP
    normal *= share;
#endif
    ownNormal = vec4(normal, 1.0 - share);
    ownLight = mix(ownLight, vec2(mix(TS_BOUNCED_LIGHT, 1.0, more.x), more.y), share);
}

// TS_PIXEL

// This gives the tilt in terrain space.
TsSample tsSampleCave(highp vec2 at, highp float page, mediump float lod) {
    TsSample fetched = tsFetchInProportion(vec3(at, page), lod);
#if TS_LAYINGS
    fetched.tilt = vec3(tsTilt(fetched), 0.0);
#endif
    fetched = tsWithLook(tsWithHeightOffset(fetched, int(page)), int(page));
    mediump float axis = page - floor(page);
    mediump vec2 tilt = fetched.tilt.xy;
    fetched.tilt = axis < 0.125 ? vec3(0.0, tilt) : (axis < 0.25 ? vec3(tilt.x, 0.0, tilt.y) : vec3(tilt, 0.0));
    return fetched;
}

TsSurface tsKindSurface(highp vec4 controlAt, highp vec3 position, mediump vec3 normal, highp float cameraDistance,
                        mediump float dryness, highp vec4 firstAt, highp vec4 secondAt, highp vec4 pages,
                        highp vec4 given) {
    highp float share = given.x + given.y + given.z + given.w;
    mediump vec4 weights = (max(given, 0.0 * given) + vec4(0.000001, 0.0, 0.0, 0.0)) / (abs(share) + 0.000001);
    mediump float lod = tsDistanceLod(cameraDistance, TS_SHADING);
    TsSample a = tsSampleCave(firstAt.xy, pages.x, lod);
    TsSample b = tsSampleCave(firstAt.zw, pages.y, lod);
    TsSample c = tsSampleCave(secondAt.xy, pages.z, lod);
    TsSample d = tsSampleCave(secondAt.zw, pages.w, lod);
#if TS_HEIGHT_BLEND
    mediump vec4 layers = floor(pages);
    mediump vec4 totals = weights + weights.yxwz * vec2(float(layers.x == layers.y), float(layers.z == layers.w)).xxyy;
    totals += weights.zwxy * vec2(float(layers.x == layers.z), float(layers.y == layers.w)).xyxy;
    totals += weights.wzyx * vec2(float(layers.x == layers.w), float(layers.y == layers.z)).xyyx;
    mediump float crispness = tsCrispness(position, TS_SHADING);
    mediump float sharpness = max(TS_SHADING.x, crispness);
    weights *= exp2(vec4(a.height, b.height, c.height, d.height) * sharpness + tsLifts(totals, crispness));
#endif
    weights /= weights.x + weights.y + weights.z + weights.w;
    TsSample sum = tsAdded(tsAdded(tsNothing(), a, weights.x), b, weights.y);
    sum = tsAdded(tsAdded(sum, c, weights.z), d, weights.w);

    TsSurface surface;
    surface.albedo = sum.color.rgb;
    surface.roughness = min(sum.color.a, 1.0) * dryness;
    surface.normal = normal;
#if TS_NORMALS
    surface.normal = tsTilted(normal, sum.tilt * dryness);
#endif
#if TS_KIND_MOUTH
    TsSurface open = tsSurface(tsBlendAt(controlAt, position, normal, cameraDistance, ts_control, TS_SHADING), normal, dryness);
    mediump float own = clamp(share, 0.0, 1.0);
    surface.albedo = mix(open.albedo, surface.albedo, own);
    surface.roughness = mix(open.roughness, surface.roughness, own);
    surface.normal = normalize(mix(open.normal, surface.normal, own));
#endif
    return surface;
}
