// Written by Terrain Splat: the passes, for URP 14 to 17. SPDX-License-Identifier: MIT

struct LitVaryings {
    TsVaryings terrain;
    half4 vertexLightAndFog : TEXCOORD7;
    DECLARE_LIGHTMAP_OR_SH(staticLightmapUV, vertexSH, 8);
#ifdef DYNAMICLIGHTMAP_ON
    float2 dynamicLightmapUV : TEXCOORD9;
#endif
#ifdef USE_APV_PROBE_OCCLUSION
    float4 probeOcclusion : TEXCOORD10;
#endif
    float4 positionCS : SV_POSITION;
    UNITY_VERTEX_OUTPUT_STEREO
};

LitVaryings LitVertex(TsVertex input) {
    LitVaryings output = (LitVaryings)0;
    UNITY_SETUP_INSTANCE_ID(input);
    UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(output);
    float3 positionWS = TransformObjectToWorld(input.positionOS.xyz);
    float3 normalWS = TransformObjectToWorldNormal(input.normalOS);
    output.terrain = tsVaryings(input, positionWS);
    output.positionCS = TransformWorldToHClip(positionWS);
    output.vertexLightAndFog = half4(VertexLighting(positionWS, normalWS), ComputeFogFactor(output.positionCS.z));
    OUTPUT_LIGHTMAP_UV(input.staticLightmapUV, unity_LightmapST, output.staticLightmapUV);
#ifdef DYNAMICLIGHTMAP_ON
    output.dynamicLightmapUV = input.dynamicLightmapUV * unity_DynamicLightmapST.xy + unity_DynamicLightmapST.zw;
#endif
#if UNITY_VERSION >= 600000
    OUTPUT_SH4(positionWS, normalWS, GetWorldSpaceNormalizeViewDir(positionWS), output.vertexSH, output.probeOcclusion);
#else
    OUTPUT_SH(normalWS, output.vertexSH);
#endif
    return output;
}

void AddBakedLight(LitVaryings input, inout InputData lighting) {
    lighting.shadowMask = SAMPLE_SHADOWMASK(input.staticLightmapUV);
#if defined(DYNAMICLIGHTMAP_ON)
    lighting.bakedGI = SAMPLE_GI(input.staticLightmapUV, input.dynamicLightmapUV, input.vertexSH, lighting.normalWS);
#elif !defined(LIGHTMAP_ON) && (defined(PROBE_VOLUMES_L1) || defined(PROBE_VOLUMES_L2))
    lighting.bakedGI = SAMPLE_GI(input.vertexSH, GetAbsolutePositionWS(lighting.positionWS), lighting.normalWS,
        lighting.viewDirectionWS, input.positionCS.xy, input.probeOcclusion, lighting.shadowMask);
#else
    lighting.bakedGI = SAMPLE_GI(input.staticLightmapUV, input.vertexSH, lighting.normalWS);
#endif
}

half4 LitFragment(LitVaryings input) : SV_Target {
    UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(input);
    half3 albedo;
    half3 normalOS;
    half roughness;
    tsShadeVaryings(input.terrain, GetCameraPositionWS(), albedo, normalOS, roughness);

    SurfaceData surface = (SurfaceData)0;
    surface.albedo = albedo;
    surface.smoothness = 1.0 - roughness;
    surface.normalTS = half3(0.0, 0.0, 1.0);
    surface.occlusion = 1.0;
    surface.alpha = 1.0;

    InputData lighting = (InputData)0;
    lighting.positionWS = input.terrain.positionWS;
    lighting.positionCS = input.positionCS;
    lighting.normalWS = TransformObjectToWorldNormal(normalOS);
    lighting.viewDirectionWS = GetWorldSpaceNormalizeViewDir(lighting.positionWS);
    lighting.normalizedScreenSpaceUV = GetNormalizedScreenSpaceUV(input.positionCS);
    lighting.vertexLighting = input.vertexLightAndFog.rgb;
    lighting.fogCoord = InitializeInputDataFog(float4(lighting.positionWS, 1.0), input.vertexLightAndFog.a);
#if defined(_MAIN_LIGHT_SHADOWS_SCREEN)
    lighting.shadowCoord = float4(ComputeNormalizedDeviceCoordinatesWithZ(lighting.positionWS, UNITY_MATRIX_VP), 1.0);
#elif defined(MAIN_LIGHT_CALCULATE_SHADOWS)
    lighting.shadowCoord = TransformWorldToShadowCoord(lighting.positionWS);
#endif
#ifdef _DBUFFER
    ApplyDecalToSurfaceData(input.positionCS, surface, lighting);
#endif
    AddBakedLight(input, lighting);
    return half4(MixFog(UniversalFragmentPBR(lighting, surface).rgb, lighting.fogCoord), 1.0);
}

struct DepthVaryings {
    float3 position : TEXCOORD0;
    float3 normal : TEXCOORD1;
    float4 positionCS : SV_POSITION;
    UNITY_VERTEX_OUTPUT_STEREO
};

DepthVaryings DepthVertex(TsVertex input) {
    DepthVaryings output = (DepthVaryings)0;
    UNITY_SETUP_INSTANCE_ID(input);
    UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(output);
    TsVaryings terrain = tsVaryings(input, TransformObjectToWorld(input.positionOS.xyz));
    output.position = terrain.position;
    output.normal = terrain.normal;
    output.positionCS = TransformWorldToHClip(terrain.positionWS);
    return output;
}

// URP sets these for the light whose shadows it is drawing.
float3 _LightDirection;
float3 _LightPosition;

DepthVaryings ShadowVertex(TsVertex input) {
    DepthVaryings output = (DepthVaryings)0;
    UNITY_SETUP_INSTANCE_ID(input);
    float3 positionWS = TransformObjectToWorld(input.positionOS.xyz);
#ifdef _CASTING_PUNCTUAL_LIGHT_SHADOW
    float3 toLight = normalize(_LightPosition - positionWS);
#else
    float3 toLight = _LightDirection;
#endif
    float3 normalWS = TransformObjectToWorldNormal(input.normalOS);
    output.positionCS = TransformWorldToHClip(ApplyShadowBias(positionWS, normalWS, toLight));
#if UNITY_REVERSED_Z
    output.positionCS.z = min(output.positionCS.z, UNITY_NEAR_CLIP_VALUE);
#else
    output.positionCS.z = max(output.positionCS.z, UNITY_NEAR_CLIP_VALUE);
#endif
    return output;
}

half4 DepthFragment(DepthVaryings input) : SV_Target {
    return half4(input.positionCS.z, 0.0, 0.0, 0.0);
}

// The ground's normal, without the layers': occlusion and decals are not worth a second blend.
half4 DepthNormalsFragment(DepthVaryings input) : SV_Target {
    UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(input);
    float3 normalWS = TransformObjectToWorldNormal(tsGroundNormal(input.position, input.normal, ts_tile_rect).xzy);
#ifdef _GBUFFER_NORMALS_OCT
    return half4(PackFloat2To888(saturate(PackNormalOctQuadEncode(normalWS) * 0.5 + 0.5)), 0.0);
#else
    return half4(normalWS, 0.0);
#endif
}

#ifdef TS_META_PASS
struct MetaVaryings {
    TsVaryings terrain;
#ifdef EDITOR_VISUALIZATION
    float2 vizUV : TEXCOORD7;
    float4 lightCoord : TEXCOORD8;
#endif
    float4 positionCS : SV_POSITION;
};

MetaVaryings MetaVertex(TsVertex input) {
    MetaVaryings output = (MetaVaryings)0;
    output.terrain = tsVaryings(input, TransformObjectToWorld(input.positionOS.xyz));
    output.positionCS = UnityMetaVertexPosition(input.positionOS.xyz, input.staticLightmapUV, input.dynamicLightmapUV);
#ifdef EDITOR_VISUALIZATION
    UnityEditorVizData(input.positionOS.xyz, input.maps0.xy, input.staticLightmapUV, input.dynamicLightmapUV,
        output.vizUV, output.lightCoord);
#endif
    return output;
}

half4 MetaPassFragment(MetaVaryings input) : SV_Target {
    half3 albedo;
    half3 normalOS;
    half roughness;
    // A bake has no camera.
    tsShadeVaryings(input.terrain, input.terrain.positionWS, albedo, normalOS, roughness);
    UnityMetaInput meta = (UnityMetaInput)0;
    meta.Albedo = albedo;
#ifdef EDITOR_VISUALIZATION
    meta.VizUV = input.vizUV;
    meta.LightCoord = input.lightCoord;
#endif
    return UnityMetaFragment(meta);
}
#endif
