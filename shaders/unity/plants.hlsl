// Written by Terrain Splat: plants and props, for URP 14 to 17. SPDX-License-Identifier: MIT

#ifdef UNITY_COLORSPACE_GAMMA
#define TS_GAMMA 1
#else
#define TS_GAMMA 0
#endif

CBUFFER_START(UnityPerMaterial)
    float4 ts_color;
    float4 ts_emission_color;
    float4 ts_look;
    float4 ts_eye;
    float4 ts_reach;
    float4 ts_baked_sun;
    // From the world to terrain space in glTF's axes.
    float4x4 ts_to_terrain;
    float ts_facing;
    float ts_depth_write;
CBUFFER_END

UNITY_INSTANCING_BUFFER_START(TsInstances)
    UNITY_DEFINE_INSTANCED_PROP(float4, ts_ground)
    UNITY_DEFINE_INSTANCED_PROP(float4, ts_foot)
UNITY_INSTANCING_BUFFER_END(TsInstances)

Texture2D ts_albedo;
SamplerState samplerts_albedo;
Texture2D ts_normal;
SamplerState samplerts_normal;
Texture2D ts_emission;
SamplerState samplerts_emission;

// TS_PLANT_FUNCTIONS

// TS_LEAN_LIGHT

struct PlantInput {
    float4 positionOS : POSITION;
    float3 normalOS : NORMAL;
    float4 maps0 : TEXCOORD0;
    half4 color : COLOR;
    UNITY_VERTEX_INPUT_INSTANCE_ID
};

// Directions are in the world.
struct PlantVaryings {
    float2 uv : TEXCOORD0;
    float3 positionWS : TEXCOORD1;
    half4 color : COLOR;
    half3 normalWS : TEXCOORD2;
    half2 light : TEXCOORD3;
    half3 groundColor : TEXCOORD4;
    half4 under : TEXCOORD5;
    half4 vertexLightAndFog : TEXCOORD6;
    float4 positionCS : SV_POSITION;
    UNITY_VERTEX_OUTPUT_STEREO
};

PlantVaryings PlantVertex(PlantInput input) {
    PlantVaryings output = (PlantVaryings)0;
    UNITY_SETUP_INSTANCE_ID(input);
    UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(output);
    float4 ground = UNITY_ACCESS_INSTANCED_PROP(TsInstances, ts_ground);
    float4 foot = UNITY_ACCESS_INSTANCED_PROP(TsInstances, ts_foot);
    float4x4 columns = transpose(mul(ts_to_terrain, GetObjectToWorldMatrix()));
    float3x3 toTerrain = (float3x3)ts_to_terrain;
    float3 position = tsPlantVertex(
        input.positionOS.xyz, columns[0].xyz, columns[1].xyz, columns[2].xyz, columns[3].xyz, ground.w);
    // The columns lead from Unity's axes to glTF's, which is a mirror.
    float3 normal = -tsPlantNormal(input.normalOS, columns[0].xyz, columns[1].xyz, columns[2].xyz);
    float4 under = tsUnderPlant(mul(position, (float3x3)columns), foot);
    half2 light = tsPlantLight(foot);
    half moved = tsSunMoved(normalize(mul(toTerrain, _MainLightPosition.xyz)), ts_baked_sun.xyz);

    // The importer turns V round, and the pictures keep their rows' order.
    output.uv = float2(input.maps0.x, 1.0 - input.maps0.y);
    output.positionWS = TransformObjectToWorld(position);
    output.positionCS = TransformWorldToHClip(output.positionWS);
    output.color = input.color * ts_color;
    output.normalWS = normalize(mul(normal, toTerrain));
    output.light = half2(light.x, tsSunShare(light, moved));
    output.groundColor = ground.rgb;
    output.under = half4(normalize(mul(under.xyz, toTerrain)), under.w);
    output.vertexLightAndFog = half4(
        VertexLighting(output.positionWS, output.normalWS), ComputeFogFactor(output.positionCS.z));
    return output;
}

half4 PlantColor(PlantVaryings input) {
    half4 color = input.color;
#ifdef TS_ALBEDO_MAP
    color *= tsToLinear(ts_albedo.Sample(samplerts_albedo, input.uv));
#endif
#ifdef TS_CUTOUT
    clip(color.a - ts_look.w);
#endif
    return color;
}

half4 PlantFragment(PlantVaryings input, FRONT_FACE_TYPE face : FRONT_FACE_SEMANTIC) : SV_Target {
    UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(input);
    half3 normal = normalize(input.normalWS);
#ifdef TS_NORMAL_TEXTURE
    normal = tsMappedNormal(normal, ts_normal.Sample(samplerts_normal, input.uv).rgb,
        ddx(input.positionWS), ddy(input.positionWS), ddx(input.uv), ddy(input.uv));
#endif
    half3 emission = ts_emission_color.rgb;
#ifdef TS_EMISSION_MAP
    emission *= tsToLinear(ts_emission.Sample(samplerts_emission, input.uv)).rgb;
#endif
    half4 color = PlantColor(input);
    normal *= IS_FRONT_VFACE(face, ts_facing, -ts_facing);
    TsSurface plant = tsPlantSurface(color.rgb, normal, input.groundColor, input.under);

    SurfaceData surface = (SurfaceData)0;
    surface.albedo = TS_FROM_LINEAR(plant.albedo);
    surface.smoothness = 1.0 - plant.roughness;
    surface.occlusion = input.light.x;
    surface.alpha = color.a;

    InputData lighting = (InputData)0;
    lighting.positionWS = input.positionWS;
    lighting.positionCS = input.positionCS;
    lighting.normalWS = plant.normal;
    lighting.viewDirectionWS = GetWorldSpaceNormalizeViewDir(input.positionWS);
    lighting.normalizedScreenSpaceUV = GetNormalizedScreenSpaceUV(input.positionCS);
    lighting.vertexLighting = input.vertexLightAndFog.rgb;
    lighting.bakedGI = SampleSH(plant.normal);
    lighting.shadowMask = half4(1.0, 1.0, 1.0, 1.0);
#if defined(_MAIN_LIGHT_SHADOWS_SCREEN)
    lighting.shadowCoord = float4(ComputeNormalizedDeviceCoordinatesWithZ(input.positionWS, UNITY_MATRIX_VP), 1.0);
#elif defined(MAIN_LIGHT_CALCULATE_SHADOWS)
    lighting.shadowCoord = TransformWorldToShadowCoord(input.positionWS);
#endif
    half3 shaded = LeanLight(lighting, surface, input.light.y) + TS_FROM_LINEAR(emission);
#ifdef TS_GLOSSY
    shaded += lighting.bakedGI * (input.light.x * tsSkyMirrored(plant, lighting.viewDirectionWS));
#endif
    half fog = InitializeInputDataFog(float4(input.positionWS, 1.0), input.vertexLightAndFog.a);
    // Only a blended material writes no depth, and only its alpha counts.
    return half4(MixFog(shaded, fog), max(color.a, ts_depth_write));
}

// URP sets these for the light whose shadows it is drawing.
float3 _LightDirection;
float3 _LightPosition;

PlantVaryings PlantShadowVertex(PlantInput input) {
    PlantVaryings output = PlantVertex(input);
#ifdef _CASTING_PUNCTUAL_LIGHT_SHADOW
    float3 toLight = normalize(_LightPosition - output.positionWS);
#else
    float3 toLight = _LightDirection;
#endif
    output.positionCS = TransformWorldToHClip(ApplyShadowBias(output.positionWS, output.normalWS, toLight));
#if UNITY_REVERSED_Z
    output.positionCS.z = min(output.positionCS.z, UNITY_NEAR_CLIP_VALUE);
#else
    output.positionCS.z = max(output.positionCS.z, UNITY_NEAR_CLIP_VALUE);
#endif
    return output;
}

half4 PlantDepthFragment(PlantVaryings input) : SV_Target {
    PlantColor(input);
    return half4(input.positionCS.z, 0.0, 0.0, 0.0);
}

half4 PlantNormalsFragment(PlantVaryings input, FRONT_FACE_TYPE face : FRONT_FACE_SEMANTIC) : SV_Target {
    PlantColor(input);
    float3 normalWS = normalize(input.normalWS) * IS_FRONT_VFACE(face, ts_facing, -ts_facing);
#ifdef _GBUFFER_NORMALS_OCT
    return half4(PackFloat2To888(saturate(PackNormalOctQuadEncode(normalWS) * 0.5 + 0.5)), 0.0);
#else
    return half4(normalWS, 0.0);
#endif
}
