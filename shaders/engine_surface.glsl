// Terrain Splat: the surface that Unity and Godot light. SPDX-License-Identifier: MIT

// What the engine knows of a pixel. Directions and `position` are in terrain space, and `world` has Blender's axes.
struct TsPixel {
    highp vec3 position;
    highp vec3 normal;
    highp vec2 world;
    highp float cameraDistance;
    mediump vec4 color;
    // The stages' UV maps, two to a vector.
    highp vec4 maps0;
    highp vec4 maps1;
    highp vec4 maps2;
    highp vec4 maps3;
};

void tsShade(TsPixel pixel, out mediump vec3 albedo, out mediump vec3 normal, out mediump float roughness) {
    normal = tsGroundNormal(pixel.position, pixel.normal, ts_tile_rect);
#if TS_FAR
    highp vec2 t = vec2(pixel.position.x - ts_tile_rect.x, ts_tile_rect.y - pixel.position.y) * ts_tile_rect.zw;
    albedo = TS_READ_COLOR_MAP((t * (ts_map_sizes.zw - 1.0) + 0.5) / ts_map_sizes.zw).rgb;
    roughness = 0.8;
#else
    TsSurface surface = tsBlend(pixel.position, normal, pixel.cameraDistance, ts_tile_rect, ts_control, ts_shading);
    highp vec2 t = tsTerrainCoordinate(pixel.position, ts_terrain_rect);
    albedo = tsStages(surface.albedo, vec2(t.x, 1.0 - t.y), pixel.world, pixel.color TS_UV_MAP_ARGUMENTS);
    normal = surface.normal;
    roughness = surface.roughness;
#endif
    albedo = tsFromLinear(albedo);
}
