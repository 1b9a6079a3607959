// Terrain Splat: the lean light in URP, for the ground and its plants. SPDX-License-Identifier: MIT

half3 LeanDirect(Light light, InputData inputData, SurfaceData surface) {
#ifdef _LIGHT_LAYERS
    if (!IsMatchingLightLayer(light.layerMask, GetMeshRenderingLayer()))
        return half3(0.0, 0.0, 0.0);
#endif
    half2 reflected = tsReflected(inputData.normalWS, 1.0 - surface.smoothness, inputData.viewDirectionWS, light.direction);
    half share = saturate(reflected.x) * light.distanceAttenuation * light.shadowAttenuation;
    return (surface.albedo + reflected.y) * (light.color * share);
}

// It takes all of URP's lights, but mirrors no reflection probe. URP's light loop needs the name `inputData`.
half3 LeanLight(InputData inputData, SurfaceData surface, half sunShare) {
    half4 shadowMask = CalculateShadowMask(inputData);
    AmbientOcclusionFactor occlusion = CreateAmbientOcclusionFactor(inputData, surface);
    Light sun = GetMainLight(inputData, shadowMask, occlusion);
    MixRealtimeAndBakedGI(sun, inputData.normalWS, inputData.bakedGI);
    // The darker of the baked and the real-time shadow counts, so none is drawn twice.
    sun.shadowAttenuation = min(sun.shadowAttenuation, sunShare);
    half3 color = surface.albedo * inputData.bakedGI * occlusion.indirectAmbientOcclusion;
    color += LeanDirect(sun, inputData, surface);
#if defined(_ADDITIONAL_LIGHTS)
#if defined(_FORWARD_PLUS) || defined(_CLUSTER_LIGHT_LOOP)
    for (uint number = 0; number < min(URP_FP_DIRECTIONAL_LIGHTS_COUNT, MAX_VISIBLE_LIGHTS); number++)
        color += LeanDirect(GetAdditionalLight(number, inputData, shadowMask, occlusion), inputData, surface);
#endif
    uint count = GetAdditionalLightsCount();
    LIGHT_LOOP_BEGIN(count)
        color += LeanDirect(GetAdditionalLight(lightIndex, inputData, shadowMask, occlusion), inputData, surface);
    LIGHT_LOOP_END
#elif defined(_ADDITIONAL_LIGHTS_VERTEX)
    color += surface.albedo * inputData.vertexLighting;
#endif
    return color;
}
