// Rival: a texel holds two layers and the first one's weight. Shade the four texels around the pixel, and mix them.
// Engines branch to a short path where all four name the same layers. A compiler's count would add both paths up,
// so CORNERS_AGREE compiles that one alone.

highp vec2 layers[4];
mediump vec2 weights[4];

void readCorner(int corner, ivec2 texel, mediump float share) {
    highp vec4 stored = TS_READ_INDEX_LOD(texel, 0);
    layers[corner] = stored.xy * 255.0 + 0.25;
    mediump float weight = stored.z;
    weights[corner] = vec2(weight, 1.0 - weight) * share;
}

// Corners go by whether their row and column are even. So one changes texel only where it has no share, and the GPU
// can choose the mips.
void readControl(highp vec4 at) {
    highp vec2 place = clamp(at.xy * TS_CONTROL_SIZE, vec2(0.0), TS_CONTROL_SIZE - 1.001);
    highp vec2 pairs = floor(place * 0.5 + 0.5) * 2.0;
    ivec2 even = ivec2(pairs);
    ivec2 odd = ivec2(floor(place * 0.5) * 2.0 + 1.0);
    mediump vec2 ofOdd = abs(place - pairs);
    mediump vec2 ofEven = 1.0 - ofOdd;
    readCorner(0, even, ofEven.x * ofEven.y);
    readCorner(1, ivec2(odd.x, even.y), ofOdd.x * ofEven.y);
    readCorner(2, ivec2(even.x, odd.y), ofEven.x * ofOdd.y);
    readCorner(3, odd, ofOdd.x * ofOdd.y);
}

TsSample withLayer(TsSample sum, highp float index, mediump float weight, highp vec2 place) {
    int layer = int(index);
    return weighed(sum, tsFetch(pictureAt(place, TS_LAYER_TINT_REPEATS(layer).w, index), 0.0), weight);
}

TsSample withPair(TsSample sum, highp vec2 pair, mediump vec2 shares, highp vec2 place) {
    return withLayer(withLayer(sum, pair.x, shares.x, place), pair.y, shares.y, place);
}

TsSample layersAt(highp vec2 place, View view) {
#if CORNERS_AGREE
    return withPair(tsNothing(), layers[0], weights[0] + weights[1] + weights[2] + weights[3], place);
#else
    TsSample sum = withPair(tsNothing(), layers[0], weights[0], place);
    sum = withPair(sum, layers[1], weights[1], place);
    sum = withPair(sum, layers[2], weights[2], place);
    return withPair(sum, layers[3], weights[3], place);
#endif
}
