// Written by Terrain Splat. SPDX-License-Identifier: MIT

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
#define TS_CONTROL_SIZE float2(33.0, 33.0)
#define TS_NORMAL_XY_ROUGHNESS(texel) texel.rgb
#define TS_FAR 0
#define TS_UV_MAP_ARGUMENTS
#define TS_NORMAL_MAP_SIZE ts_map_sizes.xy
#define TS_ROWS 60
#define TS_LAYING(index) ts_rows[index]
#define TS_LAYER_TINT_REPEATS(layer) float4(1.0, 1.0, 1.0, 1.0)
#define TS_LAYER_LOOK(layer) float4(1.0, 1.0, 0.0, 0.0)

Texture2D ts_index_map;
Texture2D ts_weight_map;
SamplerState samplerts_weight_map;
Texture2DArray ts_albedo;
SamplerState samplerts_albedo;
Texture2DArray ts_normal;
SamplerState samplerts_normal;
Texture2D ts_tint;
SamplerState samplerts_tint;
#define TS_READ_TINT(uv) tsToLinear(ts_tint.Sample(samplerts_tint, uv))

// Constants, since a material cannot save an array, and a texture would cost fetches.
static const float4 ts_rows[TS_ROWS] = {
    float4(0.3333333432674408, 9.331628803010972e-10, 9.331273531643092e-10, 0.0),
    float4(0.1825210005044937, 0.27979087829589844, 9.331273531643092e-10, -0.2421875),
    float4(-0.10521633177995682, 0.31690025329589844, 9.331273531643092e-10, -0.3984375),
    float4(-0.31876832246780396, 0.09729146957397461, 9.331273531643092e-10, 0.23828125),
    float4(-0.2515699863433838, -0.21899700164794922, 9.331273531643092e-10, 0.03515625),
    float4(0.05788266658782959, -0.32861900329589844, 9.331273531643092e-10, -0.2109375),
    float4(0.29238200187683105, -0.16040325164794922, 9.331273531643092e-10, -0.421875),
    float4(0.28018900752067566, 0.18091106414794922, 9.331273531643092e-10, 0.21875),
    float4(0.25, 9.331699857284548e-10, 9.331273531643092e-10, 1.0),
    float4(0.15080200135707855, 0.19946670532226562, 9.331273531643092e-10, 0.765625),
    float4(-0.0928419977426529, 0.23169326782226562, 9.331273531643092e-10, 0.6015625),
    float4(-0.24136824905872345, 0.06506538391113281, 9.331273531643092e-10, 1.203125),
    float4(-0.18896324932575226, -0.16333389282226562, 9.331273531643092e-10, 1.01953125),
    float4(0.022223500534892082, -0.24927139282226562, 9.331273531643092e-10, 0.8359375),
    float4(0.22767099738121033, -0.10315132141113281, 9.331273531643092e-10, 0.58203125),
    float4(0.2167242467403412, 0.12463569641113281, 9.331273531643092e-10, 1.24609375),
    float4(0.0, 0.25049591064453125, 0.19164712727069855, 1.0),
    float4(0.0, 0.25049591064453125, 0.19164712727069855, 0.765625),
    float4(0.0, 0.25049591064453125, 0.19164712727069855, 0.6015625),
    float4(-0.17677675187587738, 0.17700576782226562, 0.19164712727069855, 1.0),
    float4(-0.17677675187587738, 0.17700576782226562, 0.19164712727069855, 0.765625),
    float4(-0.17677675187587738, 0.17700576782226562, 0.19164712727069855, 0.6015625),
    float4(-0.25, 9.331699857284548e-10, 0.19164712727069855, 1.0),
    float4(-0.25, 9.331699857284548e-10, 0.19164712727069855, 0.765625),
    float4(-0.25, 9.331699857284548e-10, 0.19164712727069855, 0.6015625),
    float4(-0.17677675187587738, -0.17700576782226562, 0.19164712727069855, 1.0),
    float4(-0.17677675187587738, -0.17700576782226562, 0.19164712727069855, 0.765625),
    float4(-0.17677675187587738, -0.17700576782226562, 0.19164712727069855, 0.6015625),
    float4(0.0, -0.25049591064453125, 0.19164712727069855, 1.0),
    float4(0.0, -0.25049591064453125, 0.19164712727069855, 0.765625),
    float4(0.0, -0.25049591064453125, 0.19164712727069855, 0.6015625),
    float4(0.17677675187587738, -0.17700576782226562, 0.19164712727069855, 1.0),
    float4(0.17677675187587738, -0.17700576782226562, 0.19164712727069855, 0.765625),
    float4(0.17677675187587738, -0.17700576782226562, 0.19164712727069855, 0.6015625),
    float4(0.25, 9.331699857284548e-10, 0.19164712727069855, 1.0),
    float4(0.25, 9.331699857284548e-10, 0.19164712727069855, 0.765625),
    float4(0.25, 9.331699857284548e-10, 0.19164712727069855, 0.6015625),
    float4(0.17677675187587738, 0.17700576782226562, 0.19164712727069855, 1.0),
    float4(0.17677675187587738, 0.17700576782226562, 0.19164712727069855, 0.765625),
    float4(0.17677675187587738, 0.17700576782226562, 0.19164712727069855, 0.6015625),
    float4(-0.17677675187587738, 0.17700576782226562, 0.21606063842773438, 1.0),
    float4(-0.17677675187587738, -0.17700576782226562, 0.21606063842773438, 1.0),
    float4(0.17677675187587738, -0.17700576782226562, 0.21606063842773438, 1.0),
    float4(0.17677675187587738, 0.17700576782226562, 0.21606063842773438, 1.0),
    float4(0.2165062427520752, 0.12524795532226562, 9.331273531643092e-10, 2.0),
    float4(0.030034249648451805, 0.24829483032226562, 9.331273531643092e-10, 1.79296875),
    float4(-0.1909489929676056, 0.16138076782226562, 9.331273531643092e-10, 1.6015625),
    float4(-0.23982849717140198, -0.07043647766113281, 9.331273531643092e-10, 2.2109375),
    float4(-0.06764999777078629, -0.24048233032226562, 9.331273531643092e-10, 1.9921875),
    float4(0.15665100514888763, -0.19458389282226562, 9.331273531643092e-10, 1.78125),
    float4(0.24893124401569366, 0.023102283477783203, 9.331273531643092e-10, 1.62109375),
    float4(0.13210949301719666, 0.21216201782226562, 9.331273531643092e-10, 2.23046875),
    float4(0.25, 9.331699857284548e-10, 9.331273531643092e-10, 3.0),
    float4(0.13542699813842773, 0.21020889282226562, 9.331273531643092e-10, 2.78125),
    float4(-0.083040252327919, 0.23559951782226562, 9.331273531643092e-10, 2.578125),
    float4(-0.2399512529373169, 0.06994819641113281, 9.331273531643092e-10, 3.2421875),
    float4(-0.1831357479095459, -0.17016983032226562, 9.331273531643092e-10, 3.0390625),
    float4(0.023961499333381653, -0.24927139282226562, 9.331273531643092e-10, 2.76953125),
    float4(0.2167242467403412, -0.12463569641113281, 9.331273531643092e-10, 2.56640625),
    float4(0.2231464982032776, 0.11291694641113281, 9.331273531643092e-10, 3.28125)
};

#ifdef UNITY_COLORSPACE_GAMMA
#define TS_GAMMA 1
#else
#define TS_GAMMA 0
#endif

CBUFFER_START(UnityPerMaterial)
    float4 ts_origin;
    float4 ts_tile_rect;
    float4 ts_terrain_rect;
    float4 ts_control;
    float4 ts_shading;
    float4 ts_map_sizes;
CBUFFER_END

// Textures keep the files' row order: Unity puts the first row of the data at v = 0, as OpenGL does.
#define TS_READ_INDEX(cell, level) ts_index_map.Load(int3(cell, level))
#define TS_READ_WEIGHTS(uv, level) ts_weight_map.SampleLevel(samplerts_weight_map, uv, level)
#define TS_READ_ALBEDO(at) tsToLinear(ts_albedo.Sample(samplerts_albedo, at))
#define TS_READ_NORMAL(at) ts_normal.Sample(samplerts_normal, at)
#define TS_READ_ALBEDO_LOD(at, lod) tsToLinear(ts_albedo.SampleLevel(samplerts_albedo, at, lod))
#define TS_READ_ALBEDO_GRAD(at, alongX, alongY) tsToLinear(ts_albedo.SampleGrad(samplerts_albedo, at, alongX, alongY))
#define TS_READ_NORMAL_LOD(at, lod) ts_normal.SampleLevel(samplerts_normal, at, lod)
#define TS_READ_NORMAL_GRAD(at, alongX, alongY) ts_normal.SampleGrad(samplerts_normal, at, alongX, alongY)

// Terrain Splat: blend in linear light where the engine does not. SPDX-License-Identifier: MIT
//
// Under TS_GAMMA the engine hands over sRGB texels undecoded, and wants an sRGB albedo back.
// The curve's short straight part near black is left out, both ways.

half4 tsToLinear(half4 texel) {
#if TS_GAMMA
    return float4(pow(abs(texel.rgb + 0.055) / 1.055, float3(2.4, 2.4, 2.4)), texel.a);
#else
    return texel;
#endif
}

half3 tsFromLinear(half3 color) {
#if TS_GAMMA
    return max(1.055 * pow(abs(color), float3(1.0, 1.0, 1.0) / 2.4) - 0.055, 0.0);
#else
    return color;
#endif
}

// Terrain Splat: the ground's own normal, in terrain space. SPDX-License-Identifier: MIT

// A mesh made to a triangle budget has lost the fine relief, which its normal map keeps.
half3 tsGroundNormal(float3 position, half3 vertexNormal, float4 rect) {
#if TS_NORMAL_MAP
    float2 t = float2(position.x - rect.x, rect.y - position.y) * rect.zw;
#ifdef TS_NORMAL_MAP_SIZE
    float2 size = TS_NORMAL_MAP_SIZE;
#else
    float2 size = float2(textureSize(ts_normal_map, 0));
#endif
    half4 texel = TS_READ_NORMAL_MAP((t * (size - 1.0) + 0.5) / size);
    half2 tilt = texel.rg * 2.0 - 1.0;
    half3 baked = float3(tilt, sqrt(max(1.0 - dot(tilt, tilt), 0.0)));
#ifdef TS_CAVES
    // The map is seen from above, and says where that is not all there is.
    baked = lerp(baked, vertexNormal, texel.b);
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
#define TS_READ_ALBEDO(at) TS_READ_ALBEDO_GRAD(at, ddx(at.xy), ddy(at.xy))
#define TS_READ_NORMAL(at) TS_READ_NORMAL_GRAD(at, ddx(at.xy), ddy(at.xy))
#endif

// One layer at one pixel. Until a layer's own look or projection needs it decoded, the tilt stays as it is stored.
struct TsSample {
    half4 color;  // albedo and roughness, together because a Mali works on pairs
    half3 tilt;
    half height;
};

struct TsSurface {
    half3 albedo;
    half3 normal;
    half roughness;
};

// 0..1 over the control maps, from their first row at the +Y edge.
// `rect` is the X of the left edge, the Y of the top edge, and the reciprocals of the width and depth.
float2 tsTerrainCoordinate(float3 position, float4 rect) {
    return clamp(float2(position.x - rect.x, rect.y - position.y) * rect.zw, 0.0, 1.0);
}

// `control` is the maps' width and height, their last mip level, and the camera distance at which level 1 starts.
float2 tsControlSize(float4 control) {
#ifdef TS_CONTROL_SIZE
    return TS_CONTROL_SIZE;
#else
    return control.xy;
#endif
}

// The place in the index map, in cells, and that in the weight map. A vertex shader can work this out.
float4 tsControlAt(float2 t, float2 size) {
    return float4(t * (size - 1.0), t * (1.0 - 1.0 / size) + 0.5 / size);
}

// An index is up to 0.5 above its whole number, which both int() and a texture array ignore. The weights sum to 1.
void tsChooseLayers(float4 at, float cameraDistance, float4 control,
                    out float4 indices, out half4 weights) {
    float level = 0.0;
#if TS_CONTROL_MIPS
    float2 size = tsControlSize(control);
#if TS_DISTANCE_LOD
    float doublings = log2(max(2.0 * cameraDistance / control.w, 1.0));
#else
    float2 alongX = ddx(at.zw) * (size * size / (size - 1.0));
    float2 alongY = ddy(at.zw) * (size * size / (size - 1.0));
    float doublings = 0.5 * log2(max(max(dot(alongX, alongX), dot(alongY, alongY)), 1.0));
#endif
    level = min(floor(doublings), control.z);
    at = tsControlAt(clamp(at.xy / (size - 1.0), 0.0, 1.0), float2(int2(size) >> int(level)));
#endif
    float4 stored = TS_READ_INDEX(int2(at.xy), int(level));
    indices = stored * 255.0 + 0.25;
#if TS_INDEX_BITS == 4
    float2 high = floor(stored.xy * (255.0 / 16.0) + 1.0 / 32.0);
    float2 low = indices.xy - high * 16.0;
    indices = float4(high.x, low.x, high.y, low.y);
#endif

    // At four slots the spare channel holds the last weight, whose rounding would not fit in the dead zone below.
    weights = TS_READ_WEIGHTS(at.zw, level);
#if TS_HEIGHT_BLEND
    // Filtering leaves up to 2/255 in the last weight where there should be none, and a tall layer would multiply it.
    half deadZone = 255.0 / 253.0;
#else
    half deadZone = 1.0;
#endif
#if TS_SLOTS == 2
    weights = float4(weights.x, clamp(1.0 - weights.x * deadZone, 0.0, 1.0), 0.0, 0.0);
#elif TS_SLOTS == 3
    weights = float4(weights.xy, clamp(1.0 - (weights.x + weights.y) * deadZone, 0.0, 1.0), 0.0);
#endif
}

TsSample tsAdded(TsSample sum, TsSample added, half share) {
    TsSample result;
    result.color = sum.color + added.color * share;
    result.height = sum.height + added.height * share;
    result.tilt = sum.tilt + added.tilt * share;
    return result;
}

TsSample tsNothing() {
    TsSample nothing;
    nothing.color = float4(0.0, 0.0, 0.0, 0.0);
    nothing.height = 0.0;
    nothing.tilt = float3(0.0, 0.0, 0.0);
    return nothing;
}

TsSample tsUnpacked(half4 color, half4 texel) {
    TsSample fetched;
    fetched.height = color.a;
#if TS_NORMALS
    half3 stored = TS_NORMAL_XY_ROUGHNESS(texel);
#else
    half3 stored = float3(0.5, 0.5, 0.8);  // a layer with no maps
#endif
    fetched.tilt = float3(stored.xy, 0.0);
    fetched.color = float4(color.rgb, stored.z);
    return fetched;
}

// The GPU finds the mip, for half of what gradients cost a Mali. It goes wrong only in the pixels beside a slot's
// change of layer, where that slot has next to no weight.
TsSample tsFetch(float3 at, half lod) {
#if TS_DISTANCE_LOD && TS_NORMALS
    return tsUnpacked(TS_READ_ALBEDO_LOD(at, lod), TS_READ_NORMAL_LOD(at, lod));
#elif TS_DISTANCE_LOD
    return tsUnpacked(TS_READ_ALBEDO_LOD(at, lod), float4(0.0, 0.0, 0.0, 0.0));
#elif TS_NORMALS
    return tsUnpacked(TS_READ_ALBEDO(at), TS_READ_NORMAL(at));
#else
    return tsUnpacked(TS_READ_ALBEDO(at), float4(0.0, 0.0, 0.0, 0.0));
#endif
}

half2 tsTilt(TsSample fetched) {
    return fetched.tilt.xy * 2.0 - 1.0;
}

// TS_LAYER_LOOK is the normal strength, roughness scale, height offset and cliff flag.
TsSample tsWithLook(TsSample plain, int layer) {
    half3 tint = TS_LAYER_TINT_REPEATS(layer).rgb;
    half4 look = TS_LAYER_LOOK(layer);
#if TS_CLIFFS == 0 && TS_LAYINGS == 0
    plain.tilt = float3(tsTilt(plain), 0.0);
#endif
    plain.color *= float4(tint, look.y);
    plain.tilt *= look.x;
    return plain;
}

// A look that all layers share waits until they are added up.
TsSample tsWithOwnLook(TsSample fetched, int layer) {
#if TS_HEIGHT_OFFSETS
    half4 look = TS_LAYER_LOOK(layer);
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
float tsLowBits(float word) {
    return asfloat(asuint(word) << 16u);
}

half2 tsTurned(half2 tilt, half2 turn) {
    return tilt * turn.x + float2(-tilt.y, tilt.x) * turn.y;
}

half2 tsLaidTilt(TsSample fetched, float4 laying) {
    half twiceTheSize = tsLowBits(laying.y);
    half2 right = laying.xy;
    return tsTurned(fetched.tilt.xy - 0.5, right * twiceTheSize);
}

float2 tsLaidAt(float3 position, float4 laying) {
    float u = laying.x * position.x + (laying.y * position.y + laying.w);
#if TS_SIDES
    float along = laying.x * position.y - laying.y * position.x;
    return float2(u, laying.w - laying.z * position.z - tsLowBits(laying.z) * along);
#else
    return float2(u, laying.y * position.x + (laying.w - laying.x * position.y));
#endif
}

TsSample tsSampleFlat(float index, float3 position, half3 normal, half lod) {
    float4 laying = TS_LAYING(int(index));
    TsSample fetched = tsFetch(float3(tsLaidAt(position, laying), laying.w), lod);
    fetched.tilt = float3(tsLaidTilt(fetched, laying), 0.0);
    return tsWithOwnLook(fetched, int(laying.w + 0.5));
}
#else
TsSample tsSampleFlat(float index, float3 position, half3 normal, half lod) {
    int layer = int(index);
    float repeats = TS_LAYER_TINT_REPEATS(layer).w;
    TsSample fetched = tsFetch(float3(position.x * repeats, 1.0 - position.y * repeats, index), lod);
#if TS_CLIFFS
    fetched.tilt = float3(tsTilt(fetched), 0.0);
#endif
    return tsWithOwnLook(fetched, layer);
}
#endif

#if TS_CLIFFS
// `off` where `flag` is 0 and `on` where it is 1.
float tsPick(float off, float on, half flag) {
    return flag > 0.5 ? on : off;
}

// Of the three axes, a cliff leaves out the one that the ground faces least. The other two count by how far they exceed
// it. This gives whether the first is X and whether the second is Y, rather than Z, and the second's share.
half3 tsCliffSides(half3 normal) {
    half3 facing = abs(normal);
    half least = min(facing.x, min(facing.y, facing.z));
    half2 without = step(facing.xy, float2(least, least));
    without.y *= 1.0 - without.x;
    float2 excess = lerp(facing.xy, facing.zz, without) - least + 0.001;
    excess *= excess;
    excess *= excess;
    return float3(1.0 - without, excess.y / (excess.x + excess.y));
}

// The projections swap places where both show, so here the gradients must come from the position.
TsSample tsFetchSide(float3 at, half4 gradients, half lod) {
#if TS_DISTANCE_LOD
    return tsFetch(at, lod);
#elif TS_NORMALS
    return tsUnpacked(TS_READ_ALBEDO_GRAD(at, gradients.xy, gradients.zw),
                      TS_READ_NORMAL_GRAD(at, gradients.xy, gradients.zw));
#else
    return tsUnpacked(TS_READ_ALBEDO_GRAD(at, gradients.xy, gradients.zw), float4(0.0, 0.0, 0.0, 0.0));
#endif
}

// A layer that is no cliff is read twice from above.
TsSample tsSampleCliff(float index, float3 position, half3 normal, half lod) {
    half3 dx = ddx(position);
    half3 dy = ddy(position);
#if TS_LAYINGS
    float4 laying = TS_LAYING(int(index));
    float page = laying.w;
    int layer = int(page + 0.5);
    float repeats = TS_LAYER_TINT_REPEATS(layer).w;
    float2 above = tsLaidAt(position, laying);
    half2 back = float2(laying.x, -laying.y) * (0.5 * tsLowBits(laying.y));
    half4 fromAbove = float4(tsTurned(dx.xy, back), tsTurned(dy.xy, back));
#else
    float page = index;
    int layer = int(index);
    float repeats = TS_LAYER_TINT_REPEATS(layer).w;
    float2 above = float2(position.x * repeats, 1.0 - position.y * repeats);
    half4 fromAbove = float4(dx.xy, dy.xy);
#endif
    half4 look = TS_LAYER_LOOK(layer);
    half3 sides = tsCliffSides(normal);
    half2 along = sides.xy * look.w;
    float3 p = float3(position.xy * repeats, 1.0 - position.z * repeats);
    half4 scale = float4(repeats, -repeats, repeats, -repeats);
    TsSample first = tsFetchSide(float3(tsPick(above.x, p.y, along.x), tsPick(above.y, p.z, along.x), page),
                                 lerp(fromAbove, float4(dx.yz, dy.yz), along.x) * scale, lod);
    TsSample second = tsFetchSide(float3(tsPick(above.x, p.x, along.y), tsPick(above.y, p.z, along.y), page),
                                  lerp(fromAbove, float4(dx.xz, dy.xz), along.y) * scale, lod);
    half4 tilts = float4(tsTilt(first), tsTilt(second));
#if TS_LAYINGS
    half4 level = float4(tsLaidTilt(first, laying), tsLaidTilt(second, laying));
#else
    half4 level = tilts;
#endif
    first.tilt = lerp(float3(level.xy, 0.0), float3(0.0, tilts.xy), along.x);
    second.tilt = lerp(float3(level.zw, 0.0), float3(tilts.z, 0.0, tilts.w), along.y);
    return tsWithOwnLook(tsAdded(tsAdded(tsNothing(), first, 1.0 - sides.z), second, sides.z), layer);
}
#define TS_SAMPLE tsSampleCliff
#else
#define TS_SAMPLE tsSampleFlat
#endif

// Linear in the weight, so no weight means no trace, and a layer in two slots looks as it does in one.
// A sum's `height` is the total of its shares. Adding each slot as it comes keeps a Mali within 32 registers.
TsSample tsLifted(TsSample sum, TsSample added, half share, half sharpness, half lift) {
#if TS_HEIGHT_BLEND
    share *= exp2(sharpness * added.height + lift);
#endif
    added.height = 1.0;
    return tsAdded(sum, added, share);
}

TsSample tsWeighed(TsSample sum, TsSample added, half share, half sharpness) {
    return tsLifted(sum, added, share, sharpness, 0.0);
}

// A crisp transition lifts a layer by its whole weight. The part taken off keeps the shares within half precision.
half4 tsLifts(half4 layerWeights, half crispness) {
    return layerWeights * crispness - crispness;
}

// A transition that is narrower than a pixel would shimmer, so it softens as a texel shrinks to one.
half tsCrispness(float4 at, float4 shading) {
#if TS_CRISP
    float2 texels = max(abs(ddx(at.xy)), abs(ddy(at.xy)));
    half transition = shading.w;
    return transition * clamp(1.5 - max(texels.x, texels.y), 0.0, 1.0);
#else
    return 0.0;
#endif
}

float tsLayerOf(float index) {
#if TS_LAYINGS && TS_CLIFFS
    // A load of its own. With every slot's laying held at once, a Mali would spill.
    return round(TS_LAYING(int(index + 0.125)).w);
#elif TS_LAYINGS
    return round(TS_LAYING(int(index)).w);
#else
    return round(index);
#endif
}

half tsIfSame(float a, float b, half same, half other) {
    return a == b ? same : other;
}

// For each slot, the weight that its layer has in all slots together.
half4 tsLayerWeights(float4 indices, half4 weights) {
    half4 total = weights;
    float x = tsLayerOf(indices.x);
    float y = tsLayerOf(indices.y);
#if TS_SLOTS == 3
    // Choices cost a Mali less than products.
    float z = tsLayerOf(indices.z);
    half3 pairs = float3(weights.x + weights.y, 1.0 - weights.y, 1.0 - weights.x);
    half withXy = tsIfSame(x, z, 1.0, pairs.x);
    total.x = tsIfSame(x, y, withXy, tsIfSame(x, z, pairs.y, weights.x));
    total.y = tsIfSame(x, y, withXy, tsIfSame(y, z, pairs.z, weights.y));
    total.z = tsIfSame(x, z, total.x, tsIfSame(y, z, pairs.z, weights.z));
#else
    total.xy += weights.yx * float(x == y);
#endif
#if TS_SLOTS == 4
    float z = tsLayerOf(indices.z);
    float w = tsLayerOf(indices.w);
    total.zw += weights.wz * float(z == w);
    total += weights.zwxy * float2(float(x == z), float(y == w)).xyxy;
    total += weights.wzyx * float2(float(x == w), float(y == z)).xyyx;
#endif
    return total;
}

TsSurface tsSurface(TsSample sum, half3 normal) {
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
    half upright = sqrt(clamp(1.0 - sum.tilt.y * sum.tilt.y - sum.tilt.x * sum.tilt.x, 0.0, 1.0));
    half outward = dot(normal.xy, sum.tilt.xy);
    surface.normal = float3(sum.tilt.xy + normal.xy * (upright - outward / (1.002 + normal.z)),
                          normal.z * upright - outward);
#elif TS_NORMALS
    // Only the part of the tilt that lies in the ground counts.
    half outward = dot(normal, sum.tilt);
    half rest = 1.0 - sum.tilt.x * sum.tilt.x - sum.tilt.y * sum.tilt.y - sum.tilt.z * sum.tilt.z;
    half upright = sqrt(max(rest + outward * outward, 0.01));
    surface.normal = sum.tilt + normal * (upright - outward);
#if TS_STRONG_NORMALS
    surface.normal = normalize(surface.normal);
#endif
#endif
    return surface;
}

// `shading` is the sharpness, the levels per metre of camera distance, the coarsest layer level, and the transition.
half tsDistanceLod(float cameraDistance, float4 shading) {
    return clamp(cameraDistance * shading.y, 0.0, shading.z);
}

TsSurface tsShadeLayers(float4 indices, half4 weights, float3 position, half3 normal,
                        half lod, half sharpness, half crispness) {
#if TS_CRISP && TS_CLIFFS == 0
    // Shares this far apart are made to add up to 1 before they meet dark colours, which half precision would lose.
    half4 lifts = tsLifts(tsLayerWeights(indices, weights), crispness);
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
    half4 shares = float4(weights.xy * exp2(float2(a.height, b.height) * sharpness + lifts.xy), 0.0, 0.0);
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
    half4 lifts = float4(0.0, 0.0, 0.0, 0.0);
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
TsSurface tsBlendAt(float4 at, float3 position, half3 normal, float cameraDistance,
                    float4 control, float4 shading) {
    float4 indices;
    half4 weights;
    half crispness = tsCrispness(at, shading);
    tsChooseLayers(at, cameraDistance, control, indices, weights);
    half lod = tsDistanceLod(cameraDistance, shading);
    return tsShadeLayers(indices, weights, position, normal, lod, shading.x, crispness);
}

TsSurface tsBlend(float3 position, half3 normal, float cameraDistance,
                  float4 rect, float4 control, float4 shading) {
    float4 at = tsControlAt(tsTerrainCoordinate(position, rect), tsControlSize(control));
    return tsBlendAt(at, position, normal, cameraDistance, control, shading);
}

// Coordinates come with v running up the picture, whose first row is its top.
half3 tsStages(half3 albedo, float2 terrain, float2 world, half4 vertexColor) {
    half4 previous = float4(albedo, 1.0);
    return previous.rgb;
}

// Terrain Splat: painted colour and wetness. SPDX-License-Identifier: MIT

// `t` is from tsTerrainCoordinate over the whole terrain. The map's colour is already darkened where the ground is wet.
TsSurface tsTinted(TsSurface plain, float2 t) {
    half4 tint = TS_READ_TINT(t);
    plain.albedo *= tint.rgb;
    plain.roughness *= tint.a;
    return plain;
}

// Terrain Splat: the surface that Unity and Godot light. SPDX-License-Identifier: MIT

// Directions and `position` are in terrain space, and `world` has Blender's axes.
// `maps0` to `maps3` are the stages' UV maps, two to a vector.
void tsShade(float3 position, half3 vertexNormal, float2 world, float cameraDistance,
             half4 color, float4 maps0, float4 maps1, float4 maps2, float4 maps3,
             out half3 albedo, out half3 normal, out half roughness) {
    normal = tsGroundNormal(position, vertexNormal, ts_tile_rect);
#if TS_FAR
    float2 t = float2(position.x - ts_tile_rect.x, ts_tile_rect.y - position.y) * ts_tile_rect.zw;
    albedo = TS_READ_COLOR_MAP((t * (ts_map_sizes.zw - 1.0) + 0.5) / ts_map_sizes.zw).rgb;
    roughness = 0.8;
#else
    TsSurface surface = tsBlend(position, normal, cameraDistance, ts_tile_rect, ts_control, ts_shading);
    float2 t = tsTerrainCoordinate(position, ts_terrain_rect);
#ifdef TS_READ_TINT
    surface = tsTinted(surface, t);
#endif
    albedo = tsStages(surface.albedo, float2(t.x, 1.0 - t.y), world, color TS_UV_MAP_ARGUMENTS);
    normal = surface.normal;
    roughness = surface.roughness;
#endif
    albedo = tsFromLinear(albedo);
}


// UV channels 1 and 2 are left to Unity's lightmaps.
struct TsVertex {
    float4 positionOS : POSITION;
    float3 normalOS : NORMAL;
    float4 maps0 : TEXCOORD0;
    float2 staticLightmapUV : TEXCOORD1;
    float2 dynamicLightmapUV : TEXCOORD2;
#if TS_UV_MAPS > 2
    float4 maps1 : TEXCOORD3;
#endif
#if TS_UV_MAPS > 4
    float4 maps2 : TEXCOORD4;
#endif
#if TS_UV_MAPS > 6
    float4 maps3 : TEXCOORD5;
#endif
#if TS_VERTEX_COLORS
    half4 color : COLOR;
#endif
    UNITY_VERTEX_INPUT_INSTANCE_ID
};

struct TsVaryings {
    float3 position : TEXCOORD0;
    half3 normal : TEXCOORD1;
    float3 positionWS : TEXCOORD2;
#if TS_UV_MAPS > 0
    float4 maps0 : TEXCOORD3;
#endif
#if TS_UV_MAPS > 2
    float4 maps1 : TEXCOORD4;
#endif
#if TS_UV_MAPS > 4
    float4 maps2 : TEXCOORD5;
#endif
#if TS_UV_MAPS > 6
    float4 maps3 : TEXCOORD6;
#endif
#if TS_VERTEX_COLORS
    half4 color : COLOR;
#endif
};

// Terrain space has Blender's axes: its (X, Y, Z) is Unity's (x, z, y).
TsVaryings tsVaryings(TsVertex input, float3 positionWS) {
    TsVaryings output;
    output.position = (input.positionOS.xyz + ts_origin.xyz).xzy;
    output.normal = input.normalOS.xzy;
    output.positionWS = positionWS;
#if TS_UV_MAPS > 0
    output.maps0 = input.maps0;
#endif
#if TS_UV_MAPS > 2
    output.maps1 = input.maps1;
#endif
#if TS_UV_MAPS > 4
    output.maps2 = input.maps2;
#endif
#if TS_UV_MAPS > 6
    output.maps3 = input.maps3;
#endif
#if TS_VERTEX_COLORS
    output.color = input.color;
#endif
    return output;
}

void tsShadeVaryings(TsVaryings input, float3 cameraWS, out half3 albedo, out half3 normalOS, out half roughness) {
    float4 maps0 = 0, maps1 = 0, maps2 = 0, maps3 = 0;
    half4 color = 1;
#if TS_UV_MAPS > 0
    maps0 = input.maps0;
#endif
#if TS_UV_MAPS > 2
    maps1 = input.maps1;
#endif
#if TS_UV_MAPS > 4
    maps2 = input.maps2;
#endif
#if TS_UV_MAPS > 6
    maps3 = input.maps3;
#endif
#if TS_VERTEX_COLORS
    color = input.color;
#endif
    half3 normal;
    tsShade(input.position, input.normal, input.positionWS.xz, distance(cameraWS, input.positionWS), color,
            maps0, maps1, maps2, maps3, albedo, normal, roughness);
    normalOS = normal.xzy;
}
