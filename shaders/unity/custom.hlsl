// Your game's own code for the ground, near and far. Terrain Splat never overwrites this file.
// Remove the slashes from the next line to try the example: snow on flat ground above 20 m.
// #define TS_CUSTOM

#ifdef TS_CUSTOM
// To change a value while the game runs, declare a global here, and set it with Shader.SetGlobalFloat.
static const float SNOW_LINE = 20.0;

// It runs for each pixel, before the light. `position` and `normal` are in the world, and `albedo` is linear.
void tsCustom(float3 position, inout half3 albedo, inout half3 normal, inout half roughness) {
    half snow = smoothstep(SNOW_LINE - 2.0, SNOW_LINE, position.y) * smoothstep(0.6, 0.8, normal.y);
    albedo = lerp(albedo, half3(0.9, 0.9, 0.9), snow);
    roughness = lerp(roughness, 0.6, snow);
}
#endif
