// Terrain Splat: where the ground's maps lie, and what a vertex works out for its pixels. SPDX-License-Identifier: MIT

// This runs from 0 to 1 over a rectangle, from its +Y edge.
// `rect` is the X of the left edge, the Y of the top edge, and the reciprocals of the width and depth.
highp vec2 tsInRect(highp vec3 position, highp vec4 rect) {
    return vec2(position.x - rect.x, rect.y - position.y) * rect.zw;
}

highp vec2 tsTerrainCoordinate(highp vec3 position, highp vec4 rect) {
    return clamp(tsInRect(position, rect), 0.0, 1.0);
}

// The place in a map whose outermost pixel centres lie on the tile's edges.
highp vec2 tsOnTexels(highp vec2 t, highp vec2 size) {
    return t * (1.0 - 1.0 / size) + 0.5 / size;
}

// The places in the index map and in the weight map.
highp vec4 tsControlAt(highp vec2 t, highp vec2 size) {
    return vec4(t * (1.0 - 1.0 / size), tsOnTexels(t, size));
}

// A vertex shader calls this, and passes the results on to tsShade.
// `mapsAt` has the places in the normal or light map, and in the tint map.
// `ownNormal` and `ownLight` are what the vertex contributes, and `ownNormal.w` is how far the map counts beside them.
void tsPrepare(highp vec3 position, mediump vec3 normal,
               out highp vec4 controlAt, out highp vec4 mapsAt, out mediump vec4 ownNormal, out mediump vec2 ownLight) {
    highp vec2 t = tsInRect(position, ts_tile_rect);
    controlAt = tsControlAt(t, TS_CONTROL_SIZE);
    mapsAt = vec4(tsOnTexels(t, TS_GROUND_MAP_SIZE), tsInRect(position, ts_terrain_rect));
#if TS_NORMAL_MAP
    normal *= 0.0;
#endif
    ownNormal = vec4(normal, 1.0);
#if TS_VERTEX_LIGHT
    ownLight = TS_READ_VERTEX_LIGHT(mapsAt.xy);
#else
    ownLight = vec2(0.0, 0.0);
#endif
}

// The ground's normal without the layers', and the shares of the sky's and the sun's light that reach it.
void tsGround(highp vec2 at, mediump vec4 ownNormal, mediump vec2 ownLight,
              out mediump vec3 normal, out mediump vec2 light) {
#if TS_NORMAL_MAP && TS_KIND_CAVE == 0
    // A mesh made to a triangle budget has lost the fine relief, which this map keeps.
    mediump vec4 texel = TS_READ_NORMAL_MAP(at);
    mediump vec2 tilt = texel.rg * 2.0 - 1.0;
    normal = vec3(tilt, sqrt(clamp(1.0 - tilt.x * tilt.x - tilt.y * tilt.y, 0.0, 1.0)));
#if TS_CAVES
    normal = normalize(normal * ownNormal.w + ownNormal.xyz);
#endif
#else
    normal = normalize(ownNormal.xyz);
#endif

#if TS_VERTEX_LIGHT || (TS_BAKED_LIGHT && TS_KIND_CAVE)
    light = ownLight;
#elif TS_BAKED_LIGHT
#if TS_NORMAL_MAP
    light = texel.ba;
#else
    light = TS_READ_LIGHT_MAP(at).rg;
#endif
#if TS_CAVES
    light *= ownNormal.w;
#endif
    light = clamp(light + ownLight, 0.0, 1.0);
#else
    light = vec2(1.0, 1.0);
#endif
}

// A vertex shader scales the way to the camera so that half precision holds its square anywhere on the tile.
highp float tsCameraScale(highp float distanceToCorner) {
    return 200.0 / (distanceToCorner + length(1.0 / ts_tile_rect.zw));
}
