// Your game's own code for the ground, near and far. Terrain Splat never overwrites this file.
// Remove the slashes from the next line to try the example: snow on flat ground above 20 m.
// #define TS_CUSTOM

#ifdef TS_CUSTOM
// To change a value while the game runs, declare a uniform here, and pass it in the `uniforms` option of `load`.
const float SNOW_LINE = 20.0;

// It runs for each pixel, before the light. `position` and `normal` are in the world, and `albedo` is linear.
void tsCustom(vec3 position, inout vec3 albedo, inout vec3 normal, inout float roughness) {
    float snow = smoothstep(SNOW_LINE - 2.0, SNOW_LINE, position.y) * smoothstep(0.6, 0.8, normal.y);
    albedo = mix(albedo, vec3(0.9), snow);
    roughness = mix(roughness, 0.6, snow);
}
#endif
