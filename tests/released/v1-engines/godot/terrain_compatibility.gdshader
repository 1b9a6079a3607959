// Written by Terrain Splat. SPDX-License-Identifier: MIT
shader_type spatial;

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
#define TS_GAMMA 1

uniform mediump sampler2D ts_index_map : filter_nearest_mipmap, repeat_disable;
uniform mediump sampler2D ts_weight_map : filter_linear_mipmap, repeat_disable;
uniform mediump sampler2DArray ts_albedo : source_color, filter_linear_mipmap, repeat_enable;
uniform mediump sampler2DArray ts_normal : filter_linear_mipmap, repeat_enable;
uniform mediump sampler2D ts_stage0 : filter_nearest, repeat_disable;
#define TS_READ_STAGE_0(uv) textureGrad(ts_stage0, tsMirrored(uv), dFdx(uv), dFdy(uv))

uniform highp vec4 ts_tile_rect;
uniform highp vec4 ts_map_sizes;
#if TS_FAR == 0
uniform highp vec4 ts_terrain_rect;
uniform highp vec4 ts_control;
uniform highp vec4 ts_shading;
uniform highp vec4 ts_tints[TS_LAYER_COUNT];
uniform highp vec4 ts_looks[TS_LAYER_COUNT];
#endif

#define TS_LAYER_TINT_REPEATS(layer) ts_tints[layer]
#define TS_LAYER_LOOK(layer) ts_looks[layer]
#define TS_READ_INDEX(cell, level) texelFetch(ts_index_map, cell, level)
#define TS_READ_WEIGHTS(uv, level) textureLod(ts_weight_map, uv, level)
#define TS_READ_ALBEDO_LOD(at, lod) tsToLinear(textureLod(ts_albedo, at, lod))
#define TS_READ_ALBEDO_GRAD(at, alongX, alongY) tsToLinear(textureGrad(ts_albedo, at, alongX, alongY))
#define TS_READ_NORMAL_LOD(at, lod) textureLod(ts_normal, at, lod)
#define TS_READ_NORMAL_GRAD(at, alongX, alongY) textureGrad(ts_normal, at, alongX, alongY)

// Godot's samplers cannot mirror.
highp vec2 tsMirrored(highp vec2 uv) {
    return 1.0 - abs(mod(uv, 2.0) - 1.0);
}

// Terrain Splat: blend in linear light where the engine does not. SPDX-License-Identifier: MIT
//
// Under TS_GAMMA the engine hands over sRGB texels undecoded, and wants an sRGB albedo back.
// The curve's short straight part near black is left out, both ways.

mediump vec4 tsToLinear(mediump vec4 texel) {
#if TS_GAMMA
    return vec4(pow(abs(texel.rgb + 0.055) / 1.055, vec3(2.4, 2.4, 2.4)), texel.a);
#else
    return texel;
#endif
}

mediump vec3 tsFromLinear(mediump vec3 color) {
#if TS_GAMMA
    return max(1.055 * pow(abs(color), vec3(1.0, 1.0, 1.0) / 2.4) - 0.055, 0.0);
#else
    return color;
#endif
}

// Terrain Splat: the ground's own normal, in terrain space. SPDX-License-Identifier: MIT

// A mesh made to a triangle budget has lost the fine relief, which its normal map keeps.
mediump vec3 tsGroundNormal(highp vec3 position, highp vec3 vertexNormal, highp vec4 rect) {
#if TS_NORMAL_MAP
    highp vec2 t = vec2(position.x - rect.x, rect.y - position.y) * rect.zw;
    highp vec2 size = TS_NORMAL_MAP_SIZE;
    mediump vec2 tilt = TS_READ_NORMAL_MAP((t * (size - 1.0) + 0.5) / size).rg * 2.0 - 1.0;
    return normalize(vec3(tilt, sqrt(max(1.0 - dot(tilt, tilt), 0.0))));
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
    mediump vec4 color;  // rgb, and the sum of the weights
    mediump vec4 shape;  // the normal's tilt, and roughness
};

// One way of laying textures onto the ground: coordinates in metres, their gradients, and the picture's axes.
struct TsProjection {
    highp vec2 uv;
    highp vec2 ddx;
    highp vec2 ddy;
    mediump vec3 right;
    mediump vec3 up;
};

// The view from above, and the two that a cliff layer mixes in its place.
struct TsGround {
    TsProjection top;
    TsProjection first;
    TsProjection second;
    mediump float secondShare;
};

struct TsSurface {
    mediump vec3 albedo;
    mediump vec3 normal;
    mediump float roughness;
};

TsProjection tsProject(highp vec3 position, mediump vec3 right, mediump vec3 up) {
    TsProjection projection;
    // Gradients come from the position, so they stay smooth where a slot's layer or projection changes.
    highp vec3 alongX = dFdx(position);
    highp vec3 alongY = dFdy(position);
    projection.uv = vec2(dot(position, right), -dot(position, up));
    projection.ddx = vec2(dot(alongX, right), -dot(alongX, up));
    projection.ddy = vec2(dot(alongY, right), -dot(alongY, up));
    projection.right = right;
    projection.up = up;
    return projection;
}

#if TS_CLIFFS
// `off` where `flag` is 0 and `on` where it is 1.
TsProjection tsChoose(TsProjection off, TsProjection on, highp float flag) {
    TsProjection projection;
    projection.uv = off.uv * (1.0 - flag) + on.uv * flag;
    projection.ddx = mix(off.ddx, on.ddx, flag);
    projection.ddy = mix(off.ddy, on.ddy, flag);
    projection.right = mix(off.right, on.right, flag);
    projection.up = mix(off.up, on.up, flag);
    return projection;
}
#endif

// Albedo and height in `color`; tilt and roughness in `shape`.
TsSum tsFetch(TsProjection projection, int layer, highp float repeats, mediump float lod) {
    TsSum fetched;
    highp vec3 at = vec3(projection.uv * repeats, float(layer));
#if TS_DISTANCE_LOD
    fetched.color = TS_READ_ALBEDO_LOD(at, lod);
#else
    fetched.color = TS_READ_ALBEDO_GRAD(at, projection.ddx * repeats, projection.ddy * repeats);
#endif
#if TS_NORMALS
#if TS_DISTANCE_LOD
    mediump vec4 texel = TS_READ_NORMAL_LOD(at, lod);
#else
    mediump vec4 texel = TS_READ_NORMAL_GRAD(at, projection.ddx * repeats, projection.ddy * repeats);
#endif
    mediump vec3 stored = TS_NORMAL_XY_ROUGHNESS(texel);
    mediump vec2 tilt = stored.xy * 2.0 - 1.0;
    fetched.shape = vec4(projection.right * tilt.x + projection.up * tilt.y, stored.z);
#else
    fetched.shape = vec4(0.0, 0.0, 0.0, 0.8);  // the roughness of a layer with no map
#endif
    return fetched;
}

TsGround tsGround(highp vec3 position, mediump vec3 normal) {
    TsGround ground;
    TsProjection top = tsProject(position, vec3(1.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0));
    ground.top = top;
#if TS_CLIFFS
    // Of the three axes, leave out the one that the ground faces least. The other two count by how far they exceed
    // it, so a projection has no share at the moment it is swapped for another.
    highp vec3 facing = abs(normal);
    highp float least = min(facing.x, min(facing.y, facing.z));
    highp float withoutX = step(facing.x, least);
    highp float withoutY = step(facing.y, least) * (1.0 - withoutX);
    ground.first = tsChoose(tsProject(position, vec3(0.0, 1.0, 0.0), vec3(0.0, 0.0, 1.0)), top, withoutX);
    ground.second = tsChoose(tsProject(position, vec3(1.0, 0.0, 0.0), vec3(0.0, 0.0, 1.0)), top, withoutY);
    highp vec2 excess = vec2(mix(facing.x, facing.z, withoutX), mix(facing.y, facing.z, withoutY)) - least + 0.001;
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
TsSum tsAddFetched(TsSum sum, TsSum fetched, highp vec3 tint, mediump vec4 look, mediump float weight,
                   mediump float sharpness) {
    mediump float share = weight;
#if TS_HEIGHT_BLEND
    share *= exp2(sharpness * clamp(fetched.color.a + look.z, 0.0, 1.0));
#endif
    TsSum result;
    result.color = sum.color + vec4(fetched.color.rgb * tint, 1.0) * share;
    result.shape = sum.shape + fetched.shape * vec4(look.x, look.x, look.x, look.y) * share;
    return result;
}

TsSum tsAddSlot(TsSum sum, int layer, mediump float weight, mediump float lod, mediump float sharpness,
                TsGround ground) {
    highp vec4 tintRepeats = TS_LAYER_TINT_REPEATS(layer);
    mediump vec4 look = TS_LAYER_LOOK(layer);
#if TS_CLIFFS
    TsSum fetched = tsFetch(tsChoose(ground.top, ground.first, look.w), layer, tintRepeats.w, lod);
    TsSum other = tsFetch(tsChoose(ground.top, ground.second, look.w), layer, tintRepeats.w, lod);
    fetched.color = mix(fetched.color, other.color, ground.secondShare);
    fetched.shape = mix(fetched.shape, other.shape, ground.secondShare);
#else
    TsSum fetched = tsFetch(ground.top, layer, tintRepeats.w, lod);
#endif
    return tsAddFetched(sum, fetched, tintRepeats.rgb, look, weight, sharpness);
}

TsSurface tsSurface(TsSum sum, mediump vec3 normal) {
    TsSurface surface;
    mediump float perShare = 1.0 / sum.color.a;
    surface.albedo = sum.color.rgb * perShare;
    surface.roughness = min(sum.shape.w * perShare, 1.0);
#if TS_NORMALS
    mediump vec3 tilt = sum.shape.xyz * perShare;
    tilt -= normal * dot(normal, tilt);
    surface.normal = normalize(tilt + normal * sqrt(max(1.0 - dot(tilt, tilt), 0.01)));
#else
    surface.normal = normal;
#endif
    return surface;
}

// 0..1 over the control maps, from their first row at the +Y edge.
// `rect` is the X of the left edge, the Y of the top edge, and the reciprocals of the width and depth.
highp vec2 tsTerrainCoordinate(highp vec3 position, highp vec4 rect) {
    return clamp(vec2(position.x - rect.x, rect.y - position.y) * rect.zw, 0.0, 1.0);
}

// `control` is the maps' width and height, their last mip level, and the camera distance at which level 1 starts.
// `shading` is the sharpness, the levels per metre of camera distance, and the coarsest layer level.
TsSurface tsBlend(highp vec3 position, mediump vec3 normal, highp float cameraDistance,
                  highp vec4 rect, highp vec4 control, highp vec4 shading) {
    highp vec2 t = tsTerrainCoordinate(position, rect);

    highp vec2 size = control.xy;
    highp float level = 0.0;
#if TS_CONTROL_MIPS
#if TS_DISTANCE_LOD
    highp float texelsPerPixel = 2.0 * cameraDistance / control.w;
#else
    highp float texelsPerPixel = max(length(dFdx(t) * size), length(dFdy(t) * size));
#endif
    level = min(floor(log2(max(texelsPerPixel, 1.0))), control.z);
    size = vec2(ivec2(size) >> int(level));
#endif
    highp vec2 texel = t * (size - 1.0);
    ivec4 bytes = ivec4(TS_READ_INDEX(ivec2(texel), int(level)) * 255.0 + 0.5);
#if TS_INDEX_BITS == 4
    ivec4 layers = ivec4(bytes.x >> 4, bytes.x & 15, bytes.y >> 4, bytes.y & 15);
#else
    ivec4 layers = bytes;
#endif

    mediump vec4 weights = TS_READ_WEIGHTS((texel + 0.5) / size, level);
#if TS_SLOTS == 2
    mediump float last = 1.0 - weights.x;
#elif TS_SLOTS == 3
    mediump float last = 1.0 - weights.x - weights.y;
#else
    // The spare channel holds it. The rounding of three filtered weights would not fit in the dead zone below.
    mediump float last = weights.w;
#endif
#if TS_HEIGHT_BLEND && TS_SLOTS < 4
    // Filtering leaves up to 2/255 here where there should be none, and a tall layer would multiply that by 64.
    last = (last - 2.0 / 255.0) * (255.0 / 253.0);
#endif
    last = max(last, 0.0);

    TsGround ground = tsGround(position, normal);
    mediump float lod = clamp(cameraDistance * shading.y, 0.0, shading.z);
    TsSum sum;
    sum.color = vec4(0.0, 0.0, 0.0, 0.0);
    sum.shape = vec4(0.0, 0.0, 0.0, 0.0);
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
mediump vec3 tsStages(mediump vec3 albedo, highp vec2 terrain, highp vec2 world, mediump vec4 vertexColor) {
    mediump vec4 previous = vec4(albedo, 1.0);
    mediump vec4 texel0 = TS_READ_STAGE_0(terrain * vec2(1.0, -1.0) + vec2(0.0, 1.0));
    previous = clamp(vec4(texel0.rgb * previous.rgb * 2.0, previous.a), 0.0, 1.0);
    return previous.rgb;
}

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


varying highp vec3 v_position;
varying highp vec3 v_normal;
varying highp vec2 v_world;
#if TS_UV_MAPS > 0
varying highp vec4 v_maps0;
#endif
#if TS_UV_MAPS > 2
varying highp vec4 v_maps1;
#endif
#if TS_UV_MAPS > 4
varying highp vec4 v_maps2;
#endif
#if TS_UV_MAPS > 6
varying highp vec4 v_maps3;
#endif

// Terrain space has Blender's axes: its (X, Y, Z) is Godot's (x, -z, y).
void vertex() {
    highp vec4 placed = MODEL_MATRIX * vec4(VERTEX, 1.0);
    v_position = vec3(VERTEX.x, -VERTEX.z, VERTEX.y);
    v_normal = vec3(NORMAL.x, -NORMAL.z, NORMAL.y);
    v_world = vec2(placed.x, -placed.z);
#if TS_UV_MAPS > 0
    v_maps0 = CUSTOM0;
#endif
#if TS_UV_MAPS > 2
    v_maps1 = CUSTOM1;
#endif
#if TS_UV_MAPS > 4
    v_maps2 = CUSTOM2;
#endif
#if TS_UV_MAPS > 6
    v_maps3 = CUSTOM3;
#endif
}

void fragment() {
    TsPixel pixel;
    pixel.position = v_position;
    pixel.normal = v_normal;
    pixel.world = v_world;
    pixel.cameraDistance = length(VERTEX);
#if TS_VERTEX_COLORS
    pixel.color = COLOR;
#else
    pixel.color = vec4(1.0);
#endif
#if TS_UV_MAPS > 0
    pixel.maps0 = v_maps0;
#endif
#if TS_UV_MAPS > 2
    pixel.maps1 = v_maps1;
#endif
#if TS_UV_MAPS > 4
    pixel.maps2 = v_maps2;
#endif
#if TS_UV_MAPS > 6
    pixel.maps3 = v_maps3;
#endif
    mediump vec3 surfaceAlbedo;
    mediump vec3 surfaceNormal;
    mediump float surfaceRoughness;
    tsShade(pixel, surfaceAlbedo, surfaceNormal, surfaceRoughness);
    ALBEDO = surfaceAlbedo;
    ROUGHNESS = surfaceRoughness;
    // Not MODEL_NORMAL_MATRIX, which the Compatibility renderer lacks in fragment().
    highp vec4 facing = vec4(surfaceNormal.x, surfaceNormal.z, -surfaceNormal.y, 0.0);
    NORMAL = normalize((VIEW_MATRIX * (MODEL_MATRIX * facing)).xyz);
}
