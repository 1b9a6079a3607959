// Written by Terrain Splat. SPDX-License-Identifier: MIT
shader_type spatial;

#define TS_SLOTS 3
#define TS_LAYER_COUNT 4
#define TS_INDEX_BITS 8
#define TS_NORMALS 1
#define TS_HEIGHT_BLEND 1
#define TS_CRISP 1
#define TS_LAYINGS 1
#define TS_SIDES 1
#define TS_CLIFFS 0
#define TS_DISTANCE_LOD 0
#define TS_CONTROL_MIPS 0
#define TS_NORMAL_MAP 0
#define TS_UV_MAPS 0
#define TS_VERTEX_COLORS 0
#define TS_OWN_LOOKS 0
#define TS_FIRST_LAYER 0
#define TS_HEIGHT_OFFSETS 0
#define TS_STRONG_NORMALS 0
#define TS_CONTROL_SIZE vec2(33.0, 33.0)
#define TS_NORMAL_XY_ROUGHNESS(texel) texel.rgb
#define TS_FAR 0
#define TS_UV_MAP_ARGUMENTS
#define TS_NORMAL_MAP_SIZE ts_map_sizes.xy
#define TS_ROWS 60
#define TS_LAYING(index) ts_rows[index]
#define TS_LAYER_TINT_REPEATS(layer) vec4(1.0, 1.0, 1.0, 1.0)
#define TS_LAYER_LOOK(layer) vec4(1.0, 1.0, 0.0, 0.0)
#define TS_GAMMA 0

uniform mediump sampler2D ts_index_map : filter_nearest_mipmap, repeat_disable;
uniform mediump sampler2D ts_weight_map : filter_linear_mipmap, repeat_disable;
uniform mediump sampler2DArray ts_albedo : source_color, filter_linear_mipmap, repeat_enable;
uniform mediump sampler2DArray ts_normal : filter_linear_mipmap, repeat_enable;
uniform mediump sampler2D ts_tint : source_color, filter_linear_mipmap, repeat_disable;
#define TS_READ_TINT(uv) tsToLinear(texture(ts_tint, uv))

uniform highp vec4 ts_tile_rect;
uniform highp vec4 ts_map_sizes;
#if TS_FAR == 0
uniform highp vec4 ts_terrain_rect;
uniform highp vec4 ts_control;
uniform highp vec4 ts_shading;
#if TS_ROWS > 0
uniform highp vec4 ts_rows[TS_ROWS];
#endif
#endif

#define TS_READ_INDEX(cell, level) texelFetch(ts_index_map, cell, level)
#define TS_READ_ALBEDO(at) tsToLinear(texture(ts_albedo, at))
#define TS_READ_NORMAL(at) texture(ts_normal, at)
#define TS_READ_ALBEDO_LOD(at, lod) tsToLinear(textureLod(ts_albedo, at, lod))
#define TS_READ_ALBEDO_GRAD(at, alongX, alongY) tsToLinear(textureGrad(ts_albedo, at, alongX, alongY))
#define TS_READ_NORMAL_LOD(at, lod) textureLod(ts_normal, at, lod)
#define TS_READ_NORMAL_GRAD(at, alongX, alongY) textureGrad(ts_normal, at, alongX, alongY)

#if TS_FAR == 0 && TS_CONTROL_MIPS && CURRENT_RENDERER != RENDERER_COMPATIBILITY
// These renderers add the viewport's mip bias to textureLod too, which would mix the weights of two levels.
// So the loader lays the levels in one picture: the first on the left, the others down a column beside it.
highp vec2 tsInLevels(highp vec2 uv, int level) {
    ivec2 first = ivec2(ts_control.xy);
    ivec2 whole = ivec2(ts_control.z > 0.0 ? first.x + (first.x >> 1) : first.x, first.y);
    ivec2 corner = level == 0 ? ivec2(0) : ivec2(first.x, first.y - (first.y >> (level - 1)));
    return (vec2(corner) + uv * vec2(first >> level)) / vec2(whole);
}
#define TS_READ_WEIGHTS(uv, level) textureLod(ts_weight_map, tsInLevels(uv, int(level)), 0.0)
#else
#define TS_READ_WEIGHTS(uv, level) textureLod(ts_weight_map, uv, level)
#endif

// Godot's samplers cannot mirror.
highp vec2 tsMirrored(highp vec2 uv) {
    return 1.0 - abs(mod(uv, 2.0) - 1.0);
}

// Terrain Splat: blend in linear light where the engine does not. SPDX-License-Identifier: MIT
//
// Under TS_GAMMA the engine hands over sRGB texels undecoded, and wants an sRGB albedo back.
// The curve's short straight part near black is left out, both ways.

mediump vec4 tsToLinear(mediump vec4 texel) {
#if TS_GAMMA
    return vec4(pow(abs(texel.rgb + 0.055) / 1.055, vec3(2.4, 2.4, 2.4)), texel.a);
#else
    return texel;
#endif
}

mediump vec3 tsFromLinear(mediump vec3 color) {
#if TS_GAMMA
    return max(1.055 * pow(abs(color), vec3(1.0, 1.0, 1.0) / 2.4) - 0.055, 0.0);
#else
    return color;
#endif
}

// Terrain Splat: the ground's own normal, in terrain space. SPDX-License-Identifier: MIT

// A mesh made to a triangle budget has lost the fine relief, which its normal map keeps.
mediump vec3 tsGroundNormal(highp vec3 position, mediump vec3 vertexNormal, highp vec4 rect) {
#if TS_NORMAL_MAP
    highp vec2 t = vec2(position.x - rect.x, rect.y - position.y) * rect.zw;
#ifdef TS_NORMAL_MAP_SIZE
    highp vec2 size = TS_NORMAL_MAP_SIZE;
#else
    highp vec2 size = vec2(textureSize(ts_normal_map, 0));
#endif
    mediump vec4 texel = TS_READ_NORMAL_MAP((t * (size - 1.0) + 0.5) / size);
    mediump vec2 tilt = texel.rg * 2.0 - 1.0;
    mediump vec3 baked = vec3(tilt, sqrt(max(1.0 - dot(tilt, tilt), 0.0)));
#ifdef TS_CAVES
    // The map is seen from above, and says where that is not all there is.
    baked = mix(baked, vertexNormal, texel.b);
#endif
    return normalize(baked);
#elif defined(TS_NORMALIZES_LATER)
    return vertexNormal;
#else
    return normalize(vertexNormal);
#endif
}

// Terrain Splat: the layer blend. SPDX-License-Identifier: MIT
//
// Positions and normals are in terrain space: the object's own axes, Z up, in metres.
// The TS_ defines that come before this file say what is compiled in, and the TS_READ_ and TS_LAYER_ macros reach the
// textures and tables. Nothing here branches at run time.
// No struct holds a highp value, because Adreno's GL drivers keep every member in 16 bits.

// An export defines these. Without them the blend is right for any terrain, and slower.
#ifndef TS_OWN_LOOKS
#define TS_OWN_LOOKS 1       // layers differ in tint, normal strength or roughness scale
#define TS_HEIGHT_OFFSETS 1
#define TS_STRONG_NORMALS 1  // some normal strength is above 1
#endif
#ifndef TS_LAYINGS
#define TS_LAYINGS 0  // TS_LAYING(index) says which layer an index names, and how its pictures lie
#define TS_CRISP 0
#endif
#ifndef TS_READ_ALBEDO
#define TS_READ_ALBEDO(at) TS_READ_ALBEDO_GRAD(at, dFdx(at.xy), dFdy(at.xy))
#define TS_READ_NORMAL(at) TS_READ_NORMAL_GRAD(at, dFdx(at.xy), dFdy(at.xy))
#endif

// One layer at one pixel. Until a layer's own look or projection needs it decoded, the tilt stays as it is stored.
struct TsSample {
    mediump vec4 color;  // albedo and roughness, together because a Mali works on pairs
    mediump vec3 tilt;
    mediump float height;
};

struct TsSurface {
    mediump vec3 albedo;
    mediump vec3 normal;
    mediump float roughness;
};

// 0..1 over the control maps, from their first row at the +Y edge.
// `rect` is the X of the left edge, the Y of the top edge, and the reciprocals of the width and depth.
highp vec2 tsTerrainCoordinate(highp vec3 position, highp vec4 rect) {
    return clamp(vec2(position.x - rect.x, rect.y - position.y) * rect.zw, 0.0, 1.0);
}

// `control` is the maps' width and height, their last mip level, and the camera distance at which level 1 starts.
highp vec2 tsControlSize(highp vec4 control) {
#ifdef TS_CONTROL_SIZE
    return TS_CONTROL_SIZE;
#else
    return control.xy;
#endif
}

// The place in the index map, in cells, and that in the weight map. A vertex shader can work this out.
highp vec4 tsControlAt(highp vec2 t, highp vec2 size) {
    return vec4(t * (size - 1.0), t * (1.0 - 1.0 / size) + 0.5 / size);
}

// An index is up to 0.5 above its whole number, which both int() and a texture array ignore. The weights sum to 1.
void tsChooseLayers(highp vec4 at, highp float cameraDistance, highp vec4 control,
                    out highp vec4 indices, out mediump vec4 weights) {
    highp float level = 0.0;
#if TS_CONTROL_MIPS
    highp vec2 size = tsControlSize(control);
#if TS_DISTANCE_LOD
    highp float doublings = log2(max(2.0 * cameraDistance / control.w, 1.0));
#else
    highp vec2 alongX = dFdx(at.zw) * (size * size / (size - 1.0));
    highp vec2 alongY = dFdy(at.zw) * (size * size / (size - 1.0));
    highp float doublings = 0.5 * log2(max(max(dot(alongX, alongX), dot(alongY, alongY)), 1.0));
#endif
    level = min(floor(doublings), control.z);
    at = tsControlAt(clamp(at.xy / (size - 1.0), 0.0, 1.0), vec2(ivec2(size) >> int(level)));
#endif
    highp vec4 stored = TS_READ_INDEX(ivec2(at.xy), int(level));
    indices = stored * 255.0 + 0.25;
#if TS_INDEX_BITS == 4
    highp vec2 high = floor(stored.xy * (255.0 / 16.0) + 1.0 / 32.0);
    highp vec2 low = indices.xy - high * 16.0;
    indices = vec4(high.x, low.x, high.y, low.y);
#endif

    // At four slots the spare channel holds the last weight, whose rounding would not fit in the dead zone below.
    weights = TS_READ_WEIGHTS(at.zw, level);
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

mediump vec2 tsTilt(TsSample fetched) {
    return fetched.tilt.xy * 2.0 - 1.0;
}

// TS_LAYER_LOOK is the normal strength, roughness scale, height offset and cliff flag.
TsSample tsWithLook(TsSample plain, int layer) {
    mediump vec3 tint = TS_LAYER_TINT_REPEATS(layer).rgb;
    mediump vec4 look = TS_LAYER_LOOK(layer);
#if TS_CLIFFS == 0 && TS_LAYINGS == 0
    plain.tilt = vec3(tsTilt(plain), 0.0);
#endif
    plain.color *= vec4(tint, look.y);
    plain.tilt *= look.x;
    return plain;
}

// A look that all layers share waits until they are added up.
TsSample tsWithOwnLook(TsSample fetched, int layer) {
#if TS_HEIGHT_OFFSETS
    mediump vec4 look = TS_LAYER_LOOK(layer);
    fetched.height = clamp(fetched.height + look.z, 0.0, 1.0);
#endif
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
    mediump float twiceTheSize = tsLowBits(laying.y);
    mediump vec2 right = laying.xy;
    return tsTurned(fetched.tilt.xy - 0.5, right * twiceTheSize);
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
    TsSample fetched = tsFetch(vec3(tsLaidAt(position, laying), laying.w), lod);
    fetched.tilt = vec3(tsLaidTilt(fetched, laying), 0.0);
    return tsWithOwnLook(fetched, int(laying.w + 0.5));
}
#else
TsSample tsSampleFlat(highp float index, highp vec3 position, mediump vec3 normal, mediump float lod) {
    int layer = int(index);
    highp float repeats = TS_LAYER_TINT_REPEATS(layer).w;
    TsSample fetched = tsFetch(vec3(position.x * repeats, 1.0 - position.y * repeats, index), lod);
#if TS_CLIFFS
    fetched.tilt = vec3(tsTilt(fetched), 0.0);
#endif
    return tsWithOwnLook(fetched, layer);
}
#endif

#if TS_CLIFFS
// `off` where `flag` is 0 and `on` where it is 1.
highp float tsPick(highp float off, highp float on, mediump float flag) {
    return flag > 0.5 ? on : off;
}

// Of the three axes, a cliff leaves out the one that the ground faces least. The other two count by how far they exceed
// it. This gives whether the first is X and whether the second is Y, rather than Z, and the second's share.
mediump vec3 tsCliffSides(mediump vec3 normal) {
    mediump vec3 facing = abs(normal);
    mediump float least = min(facing.x, min(facing.y, facing.z));
    mediump vec2 without = step(facing.xy, vec2(least, least));
    without.y *= 1.0 - without.x;
    highp vec2 excess = mix(facing.xy, facing.zz, without) - least + 0.001;
    excess *= excess;
    excess *= excess;
    return vec3(1.0 - without, excess.y / (excess.x + excess.y));
}

// The projections swap places where both show, so here the gradients must come from the position.
TsSample tsFetchSide(highp vec3 at, mediump vec4 gradients, mediump float lod) {
#if TS_DISTANCE_LOD
    return tsFetch(at, lod);
#elif TS_NORMALS
    return tsUnpacked(TS_READ_ALBEDO_GRAD(at, gradients.xy, gradients.zw),
                      TS_READ_NORMAL_GRAD(at, gradients.xy, gradients.zw));
#else
    return tsUnpacked(TS_READ_ALBEDO_GRAD(at, gradients.xy, gradients.zw), vec4(0.0, 0.0, 0.0, 0.0));
#endif
}

// A layer that is no cliff is read twice from above.
TsSample tsSampleCliff(highp float index, highp vec3 position, mediump vec3 normal, mediump float lod) {
    mediump vec3 dx = dFdx(position);
    mediump vec3 dy = dFdy(position);
#if TS_LAYINGS
    highp vec4 laying = TS_LAYING(int(index));
    highp float page = laying.w;
    int layer = int(page + 0.5);
    highp float repeats = TS_LAYER_TINT_REPEATS(layer).w;
    highp vec2 above = tsLaidAt(position, laying);
    mediump vec2 back = vec2(laying.x, -laying.y) * (0.5 * tsLowBits(laying.y));
    mediump vec4 fromAbove = vec4(tsTurned(dx.xy, back), tsTurned(dy.xy, back));
#else
    highp float page = index;
    int layer = int(index);
    highp float repeats = TS_LAYER_TINT_REPEATS(layer).w;
    highp vec2 above = vec2(position.x * repeats, 1.0 - position.y * repeats);
    mediump vec4 fromAbove = vec4(dx.xy, dy.xy);
#endif
    mediump vec4 look = TS_LAYER_LOOK(layer);
    mediump vec3 sides = tsCliffSides(normal);
    mediump vec2 along = sides.xy * look.w;
    highp vec3 p = vec3(position.xy * repeats, 1.0 - position.z * repeats);
    mediump vec4 scale = vec4(repeats, -repeats, repeats, -repeats);
    TsSample first = tsFetchSide(vec3(tsPick(above.x, p.y, along.x), tsPick(above.y, p.z, along.x), page),
                                 mix(fromAbove, vec4(dx.yz, dy.yz), along.x) * scale, lod);
    TsSample second = tsFetchSide(vec3(tsPick(above.x, p.x, along.y), tsPick(above.y, p.z, along.y), page),
                                  mix(fromAbove, vec4(dx.xz, dy.xz), along.y) * scale, lod);
    mediump vec4 tilts = vec4(tsTilt(first), tsTilt(second));
#if TS_LAYINGS
    mediump vec4 level = vec4(tsLaidTilt(first, laying), tsLaidTilt(second, laying));
#else
    mediump vec4 level = tilts;
#endif
    first.tilt = mix(vec3(level.xy, 0.0), vec3(0.0, tilts.xy), along.x);
    second.tilt = mix(vec3(level.zw, 0.0), vec3(tilts.z, 0.0, tilts.w), along.y);
    return tsWithOwnLook(tsAdded(tsAdded(tsNothing(), first, 1.0 - sides.z), second, sides.z), layer);
}
#define TS_SAMPLE tsSampleCliff
#else
#define TS_SAMPLE tsSampleFlat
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
mediump float tsCrispness(highp vec4 at, highp vec4 shading) {
#if TS_CRISP
    highp vec2 texels = max(abs(dFdx(at.xy)), abs(dFdy(at.xy)));
    mediump float transition = shading.w;
    return transition * clamp(1.5 - max(texels.x, texels.y), 0.0, 1.0);
#else
    return 0.0;
#endif
}

highp float tsLayerOf(highp float index) {
#if TS_LAYINGS && TS_CLIFFS
    // A load of its own. With every slot's laying held at once, a Mali would spill.
    return round(TS_LAYING(int(index + 0.125)).w);
#elif TS_LAYINGS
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
    // Choices cost a Mali less than products.
    highp float z = tsLayerOf(indices.z);
    mediump vec3 pairs = vec3(weights.x + weights.y, 1.0 - weights.y, 1.0 - weights.x);
    mediump float withXy = tsIfSame(x, z, 1.0, pairs.x);
    total.x = tsIfSame(x, y, withXy, tsIfSame(x, z, pairs.y, weights.x));
    total.y = tsIfSame(x, y, withXy, tsIfSame(y, z, pairs.z, weights.y));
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

TsSurface tsSurface(TsSample sum, mediump vec3 normal) {
#if TS_HEIGHT_BLEND
    sum = tsAdded(tsNothing(), sum, 1.0 / sum.height);
#endif
#if TS_OWN_LOOKS == 0
    sum = tsWithLook(sum, TS_FIRST_LAYER);
#endif
    TsSurface surface;
    surface.albedo = sum.color.rgb;
    surface.roughness = clamp(sum.color.a, 0.0, 1.0);
    surface.normal = normal;
#if TS_NORMALS && TS_LAYINGS && TS_CLIFFS == 0
    // Turned from +Z to the ground's normal by the shortest way, a picture's up runs uphill in every projection.
    mediump float upright = sqrt(clamp(1.0 - sum.tilt.y * sum.tilt.y - sum.tilt.x * sum.tilt.x, 0.0, 1.0));
    mediump float outward = dot(normal.xy, sum.tilt.xy);
    surface.normal = vec3(sum.tilt.xy + normal.xy * (upright - outward / (1.002 + normal.z)),
                          normal.z * upright - outward);
#elif TS_NORMALS
    // Only the part of the tilt that lies in the ground counts.
    mediump float outward = dot(normal, sum.tilt);
    mediump float rest = 1.0 - sum.tilt.x * sum.tilt.x - sum.tilt.y * sum.tilt.y - sum.tilt.z * sum.tilt.z;
    mediump float upright = sqrt(max(rest + outward * outward, 0.01));
    surface.normal = sum.tilt + normal * (upright - outward);
#if TS_STRONG_NORMALS
    surface.normal = normalize(surface.normal);
#endif
#endif
    return surface;
}

// `shading` is the sharpness, the levels per metre of camera distance, the coarsest layer level, and the transition.
mediump float tsDistanceLod(highp float cameraDistance, highp vec4 shading) {
    return clamp(cameraDistance * shading.y, 0.0, shading.z);
}

TsSurface tsShadeLayers(highp vec4 indices, mediump vec4 weights, highp vec3 position, mediump vec3 normal,
                        mediump float lod, mediump float sharpness, mediump float crispness) {
#if TS_CRISP && TS_CLIFFS == 0
    // Shares this far apart are made to add up to 1 before they meet dark colours, which half precision would lose.
    mediump vec4 lifts = tsLifts(tsLayerWeights(indices, weights), crispness);
    sharpness = max(sharpness, crispness);
    TsSample a = TS_SAMPLE(indices.x, position, normal, lod);
    TsSample b = TS_SAMPLE(indices.y, position, normal, lod);
    TsSample c = tsNothing();
    TsSample d = tsNothing();
#if TS_SLOTS > 2
    c = TS_SAMPLE(indices.z, position, normal, lod);
#endif
#if TS_SLOTS > 3
    d = TS_SAMPLE(indices.w, position, normal, lod);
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
    mediump vec4 lifts = vec4(0.0, 0.0, 0.0, 0.0);
#if TS_CRISP
    lifts = tsLifts(tsLayerWeights(indices, weights), crispness);
    sharpness = max(sharpness, crispness);
#endif
    TsSample sum = tsLifted(tsNothing(), TS_SAMPLE(indices.x, position, normal, lod), weights.x, sharpness, lifts.x);
    sum = tsLifted(sum, TS_SAMPLE(indices.y, position, normal, lod), weights.y, sharpness, lifts.y);
#if TS_SLOTS > 2
    sum = tsLifted(sum, TS_SAMPLE(indices.z, position, normal, lod), weights.z, sharpness, lifts.z);
#endif
#if TS_SLOTS > 3
    sum = tsLifted(sum, TS_SAMPLE(indices.w, position, normal, lod), weights.w, sharpness, lifts.w);
#endif
#endif
    return tsSurface(sum, normal);
}

// `at` is from tsControlAt, and at most half a texel outside the maps.
TsSurface tsBlendAt(highp vec4 at, highp vec3 position, mediump vec3 normal, highp float cameraDistance,
                    highp vec4 control, highp vec4 shading) {
    highp vec4 indices;
    mediump vec4 weights;
    mediump float crispness = tsCrispness(at, shading);
    tsChooseLayers(at, cameraDistance, control, indices, weights);
    mediump float lod = tsDistanceLod(cameraDistance, shading);
    return tsShadeLayers(indices, weights, position, normal, lod, shading.x, crispness);
}

TsSurface tsBlend(highp vec3 position, mediump vec3 normal, highp float cameraDistance,
                  highp vec4 rect, highp vec4 control, highp vec4 shading) {
    highp vec4 at = tsControlAt(tsTerrainCoordinate(position, rect), tsControlSize(control));
    return tsBlendAt(at, position, normal, cameraDistance, control, shading);
}

// Coordinates come with v running up the picture, whose first row is its top.
mediump vec3 tsStages(mediump vec3 albedo, highp vec2 terrain, highp vec2 world, mediump vec4 vertexColor) {
    mediump vec4 previous = vec4(albedo, 1.0);
    return previous.rgb;
}

// Terrain Splat: painted colour and wetness. SPDX-License-Identifier: MIT

// `t` is from tsTerrainCoordinate over the whole terrain. The map's colour is already darkened where the ground is wet.
TsSurface tsTinted(TsSurface plain, highp vec2 t) {
    mediump vec4 tint = TS_READ_TINT(t);
    plain.albedo *= tint.rgb;
    plain.roughness *= tint.a;
    return plain;
}

// Terrain Splat: the surface that Unity and Godot light. SPDX-License-Identifier: MIT

// Directions and `position` are in terrain space, and `world` has Blender's axes.
// `maps0` to `maps3` are the stages' UV maps, two to a vector.
void tsShade(highp vec3 position, mediump vec3 vertexNormal, highp vec2 world, highp float cameraDistance,
             mediump vec4 color, highp vec4 maps0, highp vec4 maps1, highp vec4 maps2, highp vec4 maps3,
             out mediump vec3 albedo, out mediump vec3 normal, out mediump float roughness) {
    normal = tsGroundNormal(position, vertexNormal, ts_tile_rect);
#if TS_FAR
    highp vec2 t = vec2(position.x - ts_tile_rect.x, ts_tile_rect.y - position.y) * ts_tile_rect.zw;
    albedo = TS_READ_COLOR_MAP((t * (ts_map_sizes.zw - 1.0) + 0.5) / ts_map_sizes.zw).rgb;
    roughness = 0.8;
#else
    TsSurface surface = tsBlend(position, normal, cameraDistance, ts_tile_rect, ts_control, ts_shading);
    highp vec2 t = tsTerrainCoordinate(position, ts_terrain_rect);
#ifdef TS_READ_TINT
    surface = tsTinted(surface, t);
#endif
    albedo = tsStages(surface.albedo, vec2(t.x, 1.0 - t.y), world, color TS_UV_MAP_ARGUMENTS);
    normal = surface.normal;
    roughness = surface.roughness;
#endif
    albedo = tsFromLinear(albedo);
}


varying highp vec3 v_position;
varying mediump vec3 v_normal;
varying highp vec2 v_world;
#if TS_UV_MAPS > 0
varying highp vec4 v_maps0;
#endif
#if TS_UV_MAPS > 2
varying highp vec4 v_maps1;
#endif
#if TS_UV_MAPS > 4
varying highp vec4 v_maps2;
#endif
#if TS_UV_MAPS > 6
varying highp vec4 v_maps3;
#endif

// Terrain space has Blender's axes: its (X, Y, Z) is Godot's (x, -z, y).
void vertex() {
    highp vec4 placed = MODEL_MATRIX * vec4(VERTEX, 1.0);
    v_position = vec3(VERTEX.x, -VERTEX.z, VERTEX.y);
    v_normal = vec3(NORMAL.x, -NORMAL.z, NORMAL.y);
    v_world = vec2(placed.x, -placed.z);
#if TS_UV_MAPS > 0
    v_maps0 = CUSTOM0;
#endif
#if TS_UV_MAPS > 2
    v_maps1 = CUSTOM1;
#endif
#if TS_UV_MAPS > 4
    v_maps2 = CUSTOM2;
#endif
#if TS_UV_MAPS > 6
    v_maps3 = CUSTOM3;
#endif
}

void fragment() {
    mediump vec4 color = vec4(1.0);
    highp vec4 maps0 = vec4(0.0), maps1 = vec4(0.0), maps2 = vec4(0.0), maps3 = vec4(0.0);
#if TS_VERTEX_COLORS
    color = COLOR;
#endif
#if TS_UV_MAPS > 0
    maps0 = v_maps0;
#endif
#if TS_UV_MAPS > 2
    maps1 = v_maps1;
#endif
#if TS_UV_MAPS > 4
    maps2 = v_maps2;
#endif
#if TS_UV_MAPS > 6
    maps3 = v_maps3;
#endif
    mediump vec3 surfaceAlbedo;
    mediump vec3 surfaceNormal;
    mediump float surfaceRoughness;
    tsShade(v_position, v_normal, v_world, length(VERTEX), color, maps0, maps1, maps2, maps3,
            surfaceAlbedo, surfaceNormal, surfaceRoughness);
    ALBEDO = surfaceAlbedo;
    ROUGHNESS = surfaceRoughness;
    // Not MODEL_NORMAL_MATRIX, which the Compatibility renderer lacks in fragment().
    highp vec4 facing = vec4(surfaceNormal.x, surfaceNormal.z, -surfaceNormal.y, 0.0);
    NORMAL = normalize((VIEW_MATRIX * (MODEL_MATRIX * facing)).xyz);
}
