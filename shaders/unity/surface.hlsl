// Written by Terrain Splat. SPDX-License-Identifier: MIT

// TS_GENERATED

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
CBUFFER_END

// Textures keep the files' row order: Unity puts the first row of the data at v = 0, as OpenGL does.
#define TS_READ_VERTEX_LIGHT(uv) ts_light_map.SampleLevel(samplerts_light_map, uv, 0).rg
#define TS_READ_INDEX(uv) ts_index_map.Sample(samplerts_index_map, uv)
#define TS_READ_WEIGHTS(uv) ts_weight_map.Sample(samplerts_weight_map, uv)
#define TS_READ_INDEX_LOD(cell, level) ts_index_map.Load(int3(cell, level))
#define TS_READ_WEIGHTS_LOD(uv, level) ts_weight_map.SampleLevel(samplerts_weight_map, uv, level)
#define TS_READ_ALBEDO(at) tsToLinear(ts_albedo.Sample(samplerts_albedo, at))
#define TS_READ_NORMAL(at) ts_normal.Sample(samplerts_normal, at)
#define TS_READ_ALBEDO_LOD(at, lod) tsToLinear(ts_albedo.SampleLevel(samplerts_albedo, at, lod))
#define TS_READ_NORMAL_LOD(at, lod) ts_normal.SampleLevel(samplerts_normal, at, lod)

// TS_SURFACE_FUNCTIONS

#include "custom.hlsl"

// UV channels 1 and 2 are left to Unity's lightmaps.
struct TsVertex {
    float4 positionOS : POSITION;
    float3 normalOS : NORMAL;
    float4 maps0 : TEXCOORD0;
    float2 staticLightmapUV : TEXCOORD1;
    float2 dynamicLightmapUV : TEXCOORD2;
#if TS_MESH_UV_MAPS > 2
    float4 maps1 : TEXCOORD3;
#endif
#if TS_MESH_UV_MAPS > 4
    float4 maps2 : TEXCOORD4;
#endif
#if TS_MESH_UV_MAPS > 6
    float4 maps3 : TEXCOORD5;
#endif
#if TS_VERTEX_COLORS
    half4 color : COLOR;
#endif
    UNITY_VERTEX_INPUT_INSTANCE_ID
};

struct TsVaryings {
    float3 position : TEXCOORD0;
    half4 normal : TEXCOORD1;
    float3 positionWS : TEXCOORD2;
    float4 controlAt : TEXCOORD11;
    float4 mapsAt : TEXCOORD12;
    half2 light : TEXCOORD13;
#if TS_KIND_VARYINGS
    float4 kind0 : TEXCOORD15;
    float4 kind1 : TEXCOORD16;
    float4 kind2 : TEXCOORD17;
    float4 kind3 : TEXCOORD18;
#endif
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
    tsPrepare(output.position, input.normalOS.xzy, output.controlAt, output.mapsAt, output.normal, output.light);
#if TS_KIND_VARYINGS
    tsPrepareKind(output.position, input.normalOS.xzy, TS_KIND_DATA, output.normal, output.light,
                  output.kind0, output.kind1, output.kind2, output.kind3);
#endif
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

// The surface has Unity's axes and colour space. `light` gets the shares of the sky's and the sun's light that arrive.
TsSurface tsShadeVaryings(TsVaryings input, float3 cameraWS, out half2 light) {
    float4 maps0 = 0, maps1 = 0, maps2 = 0, maps3 = 0;
    float4 kind0 = 0, kind1 = 0, kind2 = 0, kind3 = 0;
    half4 color = 1;
#if TS_KIND_VARYINGS
    kind0 = input.kind0;
    kind1 = input.kind1;
    kind2 = input.kind2;
    kind3 = input.kind3;
#endif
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
    TsSurface surface = tsShade(input.controlAt, input.mapsAt, input.normal, input.light, input.position,
        input.positionWS.xz, distance(cameraWS, input.positionWS), color, maps0, maps1, maps2, maps3,
        kind0, kind1, kind2, kind3, light);
    surface.normal = surface.normal.xzy;
#ifdef TS_CUSTOM
    half3 normalWS = TransformObjectToWorldNormal(surface.normal);
    tsCustom(input.positionWS, surface.albedo, normalWS, surface.roughness);
    surface.normal = TransformWorldToObjectDir(normalWS);
#endif
    surface.albedo = TS_FROM_LINEAR(surface.albedo);
    return surface;
}
