// Stands in for URP's shader library, with its signatures. It has one sun and an even sky, or shows what it was handed.
#ifndef URP_STAND_IN
#define URP_STAND_IN

#define CBUFFER_START(name) cbuffer name {
#define CBUFFER_END };
#define UNITY_VERTEX_INPUT_INSTANCE_ID
#define UNITY_VERTEX_OUTPUT_STEREO
#define UNITY_SETUP_INSTANCE_ID(input)
#define UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(output)
#define UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(input)
#define UNITY_INSTANCING_BUFFER_START(name) cbuffer name {
#define UNITY_INSTANCING_BUFFER_END(name) };
#define UNITY_DEFINE_INSTANCED_PROP(type, name) type name;
#define UNITY_ACCESS_INSTANCED_PROP(buffer, name) name
#define FRONT_FACE_TYPE bool
#define FRONT_FACE_SEMANTIC SV_IsFrontFace
#define IS_FRONT_VFACE(face, front, back) ((face) ? (front) : (back))
#define UNITY_NEAR_CLIP_VALUE (-1.0)
#define DECLARE_LIGHTMAP_OR_SH(lmName, shName, index) half3 shName : TEXCOORD8
#define OUTPUT_LIGHTMAP_UV(lightmapUV, lightmapScaleOffset, OUT)
#define OUTPUT_SH(normalWS, OUT) OUT = normalWS
#define SAMPLE_SHADOWMASK(uv) half4(1, 1, 1, 1)
#define SAMPLE_GI(staticLmName, shName, normalWSName) half3(0.25, 0.25, 0.25)

// The rows of the two matrices, the camera, and how much to show of albedo, normal, roughness and light.
cbuffer Test {
    float4 test_world0, test_world1, test_world2, test_clip0, test_clip1, test_clip2, test_clip3, test_camera, test_show;
    float4 _MainLightPosition;
};

struct SurfaceData { half3 albedo; half smoothness; half3 normalTS; half occlusion; half alpha; };
struct InputData {
    float3 positionWS; float4 positionCS; float3 normalWS; half3 viewDirectionWS; float4 shadowCoord; half fogCoord;
    half3 vertexLighting; half3 bakedGI; float2 normalizedScreenSpaceUV; half4 shadowMask;
};
struct UnityMetaInput { half3 Albedo; half3 Emission; };

float3 Placed(float4 v) { return float3(dot(test_world0, v), dot(test_world1, v), dot(test_world2, v)); }
float4x4 GetObjectToWorldMatrix() { return float4x4(test_world0, test_world1, test_world2, float4(0, 0, 0, 1)); }
half3 SampleSH(half3 normalWS) { return half3(0.25, 0.25, 0.25); }
float3 TransformObjectToWorld(float3 positionOS) { return Placed(float4(positionOS, 1)); }
float3 TransformObjectToWorldNormal(float3 normalOS) { return normalize(Placed(float4(normalOS, 0))); }
float4 TransformWorldToHClip(float3 positionWS) {
    float4 v = float4(positionWS, 1);
    return float4(dot(test_clip0, v), dot(test_clip1, v), dot(test_clip2, v), dot(test_clip3, v));
}
float3 GetCameraPositionWS() { return test_camera.xyz; }
half3 GetWorldSpaceNormalizeViewDir(float3 positionWS) { return normalize(test_camera.xyz - positionWS); }
float2 GetNormalizedScreenSpaceUV(float4 positionCS) { return positionCS.xy; }
half3 VertexLighting(float3 positionWS, half3 normalWS) { return half3(0, 0, 0); }
half ComputeFogFactor(float zPositionCS) { return 0; }
half InitializeInputDataFog(float4 positionWS, half vertFogFactor) { return vertFogFactor; }
static half3 test_shown;
half3 MixFog(half3 fragColor, half fogFactor) { return test_shown + fragColor * test_show.w; }
float3 TransformWorldToObjectDir(float3 dirWS) {
    return normalize(test_world0.xyz * dirWS.x + test_world1.xyz * dirWS.y + test_world2.xyz * dirWS.z);
}
float3 ApplyShadowBias(float3 positionWS, float3 normalWS, float3 lightDirection) { return positionWS; }
float4 UnityMetaVertexPosition(float3 vertex, float2 uv1, float2 uv2) { return float4(uv1, 0, 1); }
half4 UnityMetaFragment(UnityMetaInput IN) { return half4(IN.Albedo, 1); }
struct Light { half3 direction; half3 color; float distanceAttenuation; half shadowAttenuation; uint layerMask; };
struct AmbientOcclusionFactor { half indirectAmbientOcclusion; half directAmbientOcclusion; };
half4 CalculateShadowMask(InputData inputData) { return inputData.shadowMask; }
void MixRealtimeAndBakedGI(inout Light light, half3 normalWS, inout half3 bakedGI) {}
Light GetMainLight(InputData inputData, half4 shadowMask, AmbientOcclusionFactor aoFactor) {
    Light light = { _MainLightPosition.xyz, half3(1, 1, 1), 1, 1, 1 };
    return light;
}
AmbientOcclusionFactor CreateAmbientOcclusionFactor(InputData inputData, SurfaceData surfaceData) {
    test_shown = surfaceData.albedo * test_show.x + inputData.normalWS * test_show.y;
    test_shown += (1 - surfaceData.smoothness) * test_show.z;
    AmbientOcclusionFactor factor = { surfaceData.occlusion, 1 };
    return factor;
}
half4 UniversalFragmentPBR(InputData inputData, SurfaceData surfaceData) {
    return CreateAmbientOcclusionFactor(inputData, surfaceData).indirectAmbientOcclusion;
}
#endif
