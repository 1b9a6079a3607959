// Written by Terrain Splat. SPDX-License-Identifier: MIT

#define TS_SLOTS 2
#define TS_LAYER_COUNT 4
#define TS_INDEX_BITS 4
#define TS_NORMALS 1
#define TS_HEIGHT_BLEND 1
#define TS_CLIFFS 1
#define TS_DISTANCE_LOD 1
#define TS_CONTROL_MIPS 0
#define TS_NORMAL_MAP 0
#define TS_UV_MAPS 0
#define TS_VERTEX_COLORS 0
#define TS_NORMAL_XY_ROUGHNESS(texel) texel.rgb
#define TS_FAR 0
#define TS_UV_MAP_ARGUMENTS
#define TS_NORMAL_MAP_SIZE ts_map_sizes.xy

Texture2D ts_index_map;
Texture2D ts_weight_map;
SamplerState samplerts_weight_map;
Texture2DArray ts_albedo;
SamplerState samplerts_albedo;
Texture2DArray ts_normal;
SamplerState samplerts_normal;
Texture2D ts_stage0;
SamplerState samplerts_stage0;
#define TS_READ_STAGE_0(uv) ts_stage0.Sample(samplerts_stage0, uv)

// Constants, since a material cannot save an array, and a texture would cost fetches.
static const float4 ts_layers[2 * TS_LAYER_COUNT] = {
    float4(0.527115, 1.0, 0.527115, 0.3333333333333333),
    float4(1.0, 1.0, 0.0, 0.0),
    float4(1.0, 1.0, 1.0, 0.25),
    float4(1.0, 1.0, 0.0, 1.0),
    float4(1.0, 1.0, 1.0, 0.25),
    float4(1.0, 1.0, 0.0, 0.0),
    float4(1.0, 1.0, 1.0, 0.25),
    float4(1.0, 1.0, 0.0, 0.0)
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
#define TS_LAYER_TINT_REPEATS(layer) ts_layers[2 * layer]
#define TS_LAYER_LOOK(layer) ts_layers[2 * layer + 1]
#define TS_READ_INDEX(cell, level) ts_index_map.Load(int3(cell, level))
#define TS_READ_WEIGHTS(uv, level) ts_weight_map.SampleLevel(samplerts_weight_map, uv, level)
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
half3 tsGroundNormal(float3 position, float3 vertexNormal, float4 rect) {
#if TS_NORMAL_MAP
    float2 t = float2(position.x - rect.x, rect.y - position.y) * rect.zw;
    float2 size = TS_NORMAL_MAP_SIZE;
    half2 tilt = TS_READ_NORMAL_MAP((t * (size - 1.0) + 0.5) / size).rg * 2.0 - 1.0;
    return normalize(float3(tilt, sqrt(max(1.0 - dot(tilt, tilt), 0.0))));
#else
    return normalize(vertexNormal);
#endif
}

// Terrain Splat: the layer blend. SPDX-License-Identifier: MIT
//
// Positions and normals are in terrain space: the object's own axes, Z up, in metres.
// The variant is chosen by the TS_ defines that come before this file, and so are the TS_READ_ and TS_LAYER_ macros
// through which it reaches its textures and tables. Nothing here branches at run time.

// What the slots add up to.
struct TsSum {
    half4 color;  // rgb, and the sum of the weights
    half4 shape;  // the normal's tilt, and roughness
};

// One way of laying textures onto the ground: coordinates in metres, their gradients, and the picture's axes.
struct TsProjection {
    float2 uv;
    float2 ddx;
    float2 ddy;
    half3 right;
    half3 up;
};

// The view from above, and the two that a cliff layer mixes in its place.
struct TsGround {
    TsProjection top;
    TsProjection first;
    TsProjection second;
    half secondShare;
};

struct TsSurface {
    half3 albedo;
    half3 normal;
    half roughness;
};

TsProjection tsProject(float3 position, half3 right, half3 up) {
    TsProjection projection;
    // Gradients come from the position, so they stay smooth where a slot's layer or projection changes.
    float3 alongX = ddx(position);
    float3 alongY = ddy(position);
    projection.uv = float2(dot(position, right), -dot(position, up));
    projection.ddx = float2(dot(alongX, right), -dot(alongX, up));
    projection.ddy = float2(dot(alongY, right), -dot(alongY, up));
    projection.right = right;
    projection.up = up;
    return projection;
}

#if TS_CLIFFS
// `off` where `flag` is 0 and `on` where it is 1.
TsProjection tsChoose(TsProjection off, TsProjection on, float flag) {
    TsProjection projection;
    projection.uv = off.uv * (1.0 - flag) + on.uv * flag;
    projection.ddx = lerp(off.ddx, on.ddx, flag);
    projection.ddy = lerp(off.ddy, on.ddy, flag);
    projection.right = lerp(off.right, on.right, flag);
    projection.up = lerp(off.up, on.up, flag);
    return projection;
}
#endif

// Albedo and height in `color`; tilt and roughness in `shape`.
TsSum tsFetch(TsProjection projection, int layer, float repeats, half lod) {
    TsSum fetched;
    float3 at = float3(projection.uv * repeats, float(layer));
#if TS_DISTANCE_LOD
    fetched.color = TS_READ_ALBEDO_LOD(at, lod);
#else
    fetched.color = TS_READ_ALBEDO_GRAD(at, projection.ddx * repeats, projection.ddy * repeats);
#endif
#if TS_NORMALS
#if TS_DISTANCE_LOD
    half4 texel = TS_READ_NORMAL_LOD(at, lod);
#else
    half4 texel = TS_READ_NORMAL_GRAD(at, projection.ddx * repeats, projection.ddy * repeats);
#endif
    half3 stored = TS_NORMAL_XY_ROUGHNESS(texel);
    half2 tilt = stored.xy * 2.0 - 1.0;
    fetched.shape = float4(projection.right * tilt.x + projection.up * tilt.y, stored.z);
#else
    fetched.shape = float4(0.0, 0.0, 0.0, 0.8);  // the roughness of a layer with no map
#endif
    return fetched;
}

TsGround tsGround(float3 position, half3 normal) {
    TsGround ground;
    TsProjection top = tsProject(position, float3(1.0, 0.0, 0.0), float3(0.0, 1.0, 0.0));
    ground.top = top;
#if TS_CLIFFS
    // Of the three axes, leave out the one that the ground faces least. The other two count by how far they exceed
    // it, so a projection has no share at the moment it is swapped for another.
    float3 facing = abs(normal);
    float least = min(facing.x, min(facing.y, facing.z));
    float withoutX = step(facing.x, least);
    float withoutY = step(facing.y, least) * (1.0 - withoutX);
    ground.first = tsChoose(tsProject(position, float3(0.0, 1.0, 0.0), float3(0.0, 0.0, 1.0)), top, withoutX);
    ground.second = tsChoose(tsProject(position, float3(1.0, 0.0, 0.0), float3(0.0, 0.0, 1.0)), top, withoutY);
    float2 excess = float2(lerp(facing.x, facing.z, withoutX), lerp(facing.y, facing.z, withoutY)) - least + 0.001;
    excess *= excess;
    excess *= excess;
    ground.secondShare = excess.y / (excess.x + excess.y);
#else
    ground.first = top;
    ground.second = top;
    ground.secondShare = 0.0;
#endif
    return ground;
}

// Every term is linear in `weight`, so no weight means no trace, and a layer in two slots looks as it does in one.
// `look` is the normal strength, roughness scale, height offset and cliff flag.
TsSum tsAddFetched(TsSum sum, TsSum fetched, float3 tint, half4 look, half weight,
                   half sharpness) {
    half share = weight;
#if TS_HEIGHT_BLEND
    share *= exp2(sharpness * clamp(fetched.color.a + look.z, 0.0, 1.0));
#endif
    TsSum result;
    result.color = sum.color + float4(fetched.color.rgb * tint, 1.0) * share;
    result.shape = sum.shape + fetched.shape * float4(look.x, look.x, look.x, look.y) * share;
    return result;
}

TsSum tsAddSlot(TsSum sum, int layer, half weight, half lod, half sharpness,
                TsGround ground) {
    float4 tintRepeats = TS_LAYER_TINT_REPEATS(layer);
    half4 look = TS_LAYER_LOOK(layer);
#if TS_CLIFFS
    TsSum fetched = tsFetch(tsChoose(ground.top, ground.first, look.w), layer, tintRepeats.w, lod);
    TsSum other = tsFetch(tsChoose(ground.top, ground.second, look.w), layer, tintRepeats.w, lod);
    fetched.color = lerp(fetched.color, other.color, ground.secondShare);
    fetched.shape = lerp(fetched.shape, other.shape, ground.secondShare);
#else
    TsSum fetched = tsFetch(ground.top, layer, tintRepeats.w, lod);
#endif
    return tsAddFetched(sum, fetched, tintRepeats.rgb, look, weight, sharpness);
}

TsSurface tsSurface(TsSum sum, half3 normal) {
    TsSurface surface;
    half perShare = 1.0 / sum.color.a;
    surface.albedo = sum.color.rgb * perShare;
    surface.roughness = min(sum.shape.w * perShare, 1.0);
#if TS_NORMALS
    half3 tilt = sum.shape.xyz * perShare;
    tilt -= normal * dot(normal, tilt);
    surface.normal = normalize(tilt + normal * sqrt(max(1.0 - dot(tilt, tilt), 0.01)));
#else
    surface.normal = normal;
#endif
    return surface;
}

// 0..1 over the control maps, from their first row at the +Y edge.
// `rect` is the X of the left edge, the Y of the top edge, and the reciprocals of the width and depth.
float2 tsTerrainCoordinate(float3 position, float4 rect) {
    return clamp(float2(position.x - rect.x, rect.y - position.y) * rect.zw, 0.0, 1.0);
}

// `control` is the maps' width and height, their last mip level, and the camera distance at which level 1 starts.
// `shading` is the sharpness, the levels per metre of camera distance, and the coarsest layer level.
TsSurface tsBlend(float3 position, half3 normal, float cameraDistance,
                  float4 rect, float4 control, float4 shading) {
    float2 t = tsTerrainCoordinate(position, rect);

    float2 size = control.xy;
    float level = 0.0;
#if TS_CONTROL_MIPS
#if TS_DISTANCE_LOD
    float texelsPerPixel = 2.0 * cameraDistance / control.w;
#else
    float texelsPerPixel = max(length(ddx(t) * size), length(ddy(t) * size));
#endif
    level = min(floor(log2(max(texelsPerPixel, 1.0))), control.z);
    size = float2(int2(size) >> int(level));
#endif
    float2 texel = t * (size - 1.0);
    int4 bytes = int4(TS_READ_INDEX(int2(texel), int(level)) * 255.0 + 0.5);
#if TS_INDEX_BITS == 4
    int4 layers = int4(bytes.x >> 4, bytes.x & 15, bytes.y >> 4, bytes.y & 15);
#else
    int4 layers = bytes;
#endif

    half4 weights = TS_READ_WEIGHTS((texel + 0.5) / size, level);
#if TS_SLOTS == 2
    half last = 1.0 - weights.x;
#elif TS_SLOTS == 3
    half last = 1.0 - weights.x - weights.y;
#else
    // The spare channel holds it. The rounding of three filtered weights would not fit in the dead zone below.
    half last = weights.w;
#endif
#if TS_HEIGHT_BLEND && TS_SLOTS < 4
    // Filtering leaves up to 2/255 here where there should be none, and a tall layer would multiply that by 64.
    last = (last - 2.0 / 255.0) * (255.0 / 253.0);
#endif
    last = max(last, 0.0);

    TsGround ground = tsGround(position, normal);
    half lod = clamp(cameraDistance * shading.y, 0.0, shading.z);
    TsSum sum;
    sum.color = float4(0.0, 0.0, 0.0, 0.0);
    sum.shape = float4(0.0, 0.0, 0.0, 0.0);
    sum = tsAddSlot(sum, layers.x, weights.x, lod, shading.x, ground);
#if TS_SLOTS == 2
    sum = tsAddSlot(sum, layers.y, last, lod, shading.x, ground);
#elif TS_SLOTS == 3
    sum = tsAddSlot(sum, layers.y, weights.y, lod, shading.x, ground);
    sum = tsAddSlot(sum, layers.z, last, lod, shading.x, ground);
#else
    sum = tsAddSlot(sum, layers.y, weights.y, lod, shading.x, ground);
    sum = tsAddSlot(sum, layers.z, weights.z, lod, shading.x, ground);
    sum = tsAddSlot(sum, layers.w, last, lod, shading.x, ground);
#endif
    return tsSurface(sum, normal);
}

// Coordinates come with v running up the picture, whose first row is its top.
half3 tsStages(half3 albedo, float2 terrain, float2 world, half4 vertexColor) {
    half4 previous = float4(albedo, 1.0);
    half4 texel0 = TS_READ_STAGE_0(terrain * float2(1.0, -1.0) + float2(0.0, 1.0));
    previous = clamp(float4(texel0.rgb * previous.rgb * 2.0, previous.a), 0.0, 1.0);
    return previous.rgb;
}

// Terrain Splat: the surface that Unity and Godot light. SPDX-License-Identifier: MIT

// What the engine knows of a pixel. Directions and `position` are in terrain space, and `world` has Blender's axes.
struct TsPixel {
    float3 position;
    float3 normal;
    float2 world;
    float cameraDistance;
    half4 color;
    // The stages' UV maps, two to a vector.
    float4 maps0;
    float4 maps1;
    float4 maps2;
    float4 maps3;
};

void tsShade(TsPixel pixel, out half3 albedo, out half3 normal, out half roughness) {
    normal = tsGroundNormal(pixel.position, pixel.normal, ts_tile_rect);
#if TS_FAR
    float2 t = float2(pixel.position.x - ts_tile_rect.x, ts_tile_rect.y - pixel.position.y) * ts_tile_rect.zw;
    albedo = TS_READ_COLOR_MAP((t * (ts_map_sizes.zw - 1.0) + 0.5) / ts_map_sizes.zw).rgb;
    roughness = 0.8;
#else
    TsSurface surface = tsBlend(pixel.position, normal, pixel.cameraDistance, ts_tile_rect, ts_control, ts_shading);
    float2 t = tsTerrainCoordinate(pixel.position, ts_terrain_rect);
    albedo = tsStages(surface.albedo, float2(t.x, 1.0 - t.y), pixel.world, pixel.color TS_UV_MAP_ARGUMENTS);
    normal = surface.normal;
    roughness = surface.roughness;
#endif
    albedo = tsFromLinear(albedo);
}


// A vertex's share of TsPixel. UV channels 1 and 2 are left to Unity's lightmaps.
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
    float3 normal : TEXCOORD1;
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
    TsPixel pixel = (TsPixel)0;
    pixel.position = input.position;
    pixel.normal = input.normal;
    pixel.world = input.positionWS.xz;
    pixel.cameraDistance = distance(cameraWS, input.positionWS);
#if TS_UV_MAPS > 0
    pixel.maps0 = input.maps0;
#endif
#if TS_UV_MAPS > 2
    pixel.maps1 = input.maps1;
#endif
#if TS_UV_MAPS > 4
    pixel.maps2 = input.maps2;
#endif
#if TS_UV_MAPS > 6
    pixel.maps3 = input.maps3;
#endif
#if TS_VERTEX_COLORS
    pixel.color = input.color;
#endif
    half3 normal;
    tsShade(pixel, albedo, normal, roughness);
    normalOS = normal.xzy;
}
