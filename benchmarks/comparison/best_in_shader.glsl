// Rival: read every weight map, then blend the TS_SLOTS strongest layers of the pixel.

uniform mediump sampler2DArray ts_classic_weights;

// A key is a weight in 255ths, less 128, plus a layer as a fraction. So keeping the largest keys in order takes only min
// and max. Even and odd layers are ranked side by side, since a Mali works on pairs of half floats.
#if TS_LAYER_COUNT <= 16
#define EXACT mediump
const EXACT float FRACTIONS = 16.0;
#else
#define EXACT highp
const EXACT float FRACTIONS = 256.0;
#endif
const EXACT vec2 NO_KEY = vec2(-128.0);

EXACT vec2 first, second, third, fourth;
highp vec4 layers;
mediump vec4 weights;

void rank(EXACT vec2 key) {
    fourth = max(fourth, min(key, third));
    third = max(third, min(key, second));
    second = max(second, min(key, first));
    first = max(first, key);
}

void rankFour(EXACT vec4 keys) {
    rank(keys.xy);
    rank(keys.zw);
}

void rankFirstFour(EXACT vec4 keys) {
    first = max(keys.xy, keys.zw);
    second = min(keys.xy, keys.zw);
    third = fourth = NO_KEY;
}

#define STARTS(map) (vec4(4 * map + ivec4(0, 1, 2, 3)) / FRACTIONS - 128.0)
#define READ_MAP(rank, map) rank(roundEven(texture(ts_classic_weights, vec3(at.zw, map)) * 255.0) + STARTS(map));

void readControl(highp vec4 at) {
    READ_MAPS
    // The best of two ranked lists are the larger of each pair, with one list reversed.
#if TS_SLOTS == 2
    EXACT vec4 best = vec4(max(first, second.yx), NO_KEY);
#elif TS_SLOTS == 3
    EXACT vec4 best = vec4(max(first, third.yx), max(second.x, second.y), NO_KEY.x);
#else
    EXACT vec4 best = vec4(max(first, fourth.yx), max(second, third.yx));
#endif
    layers = fract(best) * FRACTIONS;
    weights = (floor(best) + 128.0) / 255.0;
#if TS_HEIGHT_BLEND == 0
    weights /= weights.x + weights.y + weights.z + weights.w;
#endif
}

// Layers swap places where both are strong. Unless they share a tile size, GPU_MIPS are wrong along that line.
TsSample withChosen(TsSample sum, highp float index, mediump float weight, highp vec2 place, View view) {
    int layer = int(index);
    highp float repeats = TS_LAYER_TINT_REPEATS(layer).w;
    highp vec3 at = pictureAt(place, repeats, index);
#if GPU_MIPS
    TsSample fetched = tsFetch(at, 0.0);
#else
    mediump vec4 along = vec4(dFdx(place), dFdy(place));
    mediump float scale = repeats;
    along *= scale;
    TsSample fetched = tsUnpacked(textureGrad(ts_albedo, at, along.xy, along.zw), textureGrad(ts_normal, at, along.xy, along.zw));
#endif
#if TRIPLANAR
    weight *= IS_CLIFF(layer) ? view.cliffShare : float(view.fromAbove);
#endif
    return weighed(sum, fetched, weight);
}

TsSample layersAt(highp vec2 place, View view) {
    TsSample sum = withChosen(tsNothing(), layers.x, weights.x, place, view);
    sum = withChosen(sum, layers.y, weights.y, place, view);
#if TS_SLOTS > 2
    sum = withChosen(sum, layers.z, weights.z, place, view);
#endif
#if TS_SLOTS > 3
    sum = withChosen(sum, layers.w, weights.w, place, view);
#endif
    return sum;
}
