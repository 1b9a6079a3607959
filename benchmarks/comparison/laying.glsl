// How a rival's layers lie on the ground: plainly, or with HEX_TILING, TRIPLANAR projection or both.

// A sum's `height` is the total of its shares, so its tilt can be decoded once for all its layers.
TsSample decodedAt(highp vec2 place, View view) {
    TsSample sum = layersAt(place, view);
    sum.tilt = vec3(sum.tilt.xy * 2.0 - sum.height, 0.0);
    return sum;
}

#if HEX_TILING
const highp float HEXAGON_SPACING = 4.0;

// `tap` is a turn, in whole turns, and a share. The pivot is far off, so a turn also shifts the picture.
TsSample withTap(TsSample sum, highp vec2 place, highp vec2 tap, View view) {
    highp vec2 turn = vec2(cos(6.2831853 * tap.x), sin(6.2831853 * tap.x));
    place += 100.0;
    TsSample turned = decodedAt(vec2(dot(place, turn), place.y * turn.x - place.x * turn.y), view);
    mediump vec2 back = turn;
    turned.tilt.xy = back * turned.tilt.x + vec2(-back.y, back.x) * turned.tilt.y;
    return tsAdded(sum, turned, tap.y);
}

highp float turnOf(highp vec2 corner) {
    return fract(dot(corner, vec2(0.7548777, 0.5698403)));
}

// Three taps, one for each corner of a grid of triangles that all layers share. The corners are of three kinds and a
// tap keeps to one kind, so it jumps only where it has no share, and the GPU can choose the mips.
TsSample laidAt(highp vec2 place, View view) {
    highp vec2 skewed = vec2(place.x - 0.5773503 * place.y, 1.1547005 * place.y) / HEXAGON_SPACING;
    highp vec2 cell = floor(skewed);
    mediump vec2 within = skewed - cell;
    mediump float rest = 1.0 - within.x - within.y;
    bool upper = rest < 0.0;
    mediump vec3 shares = vec3(abs(rest), upper ? 1.0 - within.yx : within);
    shares *= shares;
    shares /= shares.x + shares.y + shares.z;
    highp vec3 turns = vec3(turnOf(cell + float(upper)), turnOf(cell + vec2(1.0, 0.0)), turnOf(cell + vec2(0.0, 1.0)));
    mediump float kind = fract((cell.x - cell.y + 0.5) / 3.0);
    turns = kind < 0.33 ? turns : kind < 0.67 ? turns.zxy : turns.yzx;
    shares = kind < 0.33 ? shares : kind < 0.67 ? shares.zxy : shares.yzx;
    TsSample sum = withTap(tsNothing(), place, vec2(turns.x, shares.x), view);
    sum = withTap(sum, place, vec2(turns.y, shares.y), view);
    return withTap(sum, place, vec2(turns.z, shares.z), view);
}
#else
#define laidAt decodedAt
#endif

TsSample rivalBlend(highp vec4 at, highp vec3 position, mediump vec3 normal, highp float cameraDistance,
                    highp vec4 control, highp vec4 shading) {
    sharpness = shading.x;
    readControl(at);
#if TRIPLANAR
    mediump vec3 shares = normal * normal;
    shares *= shares;
    shares /= shares.x + shares.y + shares.z;
    TsSample sum = laidAt(position.xy, View(true, shares.z));
    TsSample side = laidAt(position.yz, View(false, shares.x));
    side.tilt = side.tilt.zxy;
    sum = tsAdded(sum, side, 1.0);
    side = laidAt(position.xz, View(false, shares.y));
    side.tilt = side.tilt.xzy;
    sum = tsAdded(sum, side, 1.0);
#elif HEX_TILING
    // tsSurface takes the tilt as it is stored.
    TsSample sum = laidAt(position.xy, View(true, 1.0));
    sum.tilt.xy = (sum.tilt.xy + sum.height) * 0.5;
#else
    TsSample sum = layersAt(position.xy, View(true, 1.0));
#endif
    return sum;
}

#if TRIPLANAR
// Its tilt is decoded already, and has three axes.
TsSurface triplanarSurface(TsSample sum, mediump vec3 normal, mediump float dryness) {
    TsSurface surface = tsSurface(sum, normal, dryness);
#if TS_HEIGHT_BLEND
    dryness /= sum.height;
#endif
    surface.normal = tsTilted(normal, sum.tilt * (TS_LAYER_LOOK(TS_FIRST_LAYER).x * dryness));
    return surface;
}
#define tsSurface triplanarSurface
#endif

#define TS_BLEND rivalBlend
