// Terrain Splat: how the blend reaches its textures in OpenGL ES and WebGL. SPDX-License-Identifier: MIT

uniform highp sampler2D ts_index_map;        // nearest, clamped
uniform mediump sampler2D ts_weight_map;     // linear within a level, nearest between levels, clamped, never anisotropic
uniform mediump sampler2DArray ts_albedo;    // trilinear, repeating
#if TS_NORMALS
uniform mediump sampler2DArray ts_normal;    // trilinear, repeating
#endif

// A block, because 256 layers are more than the plain uniforms that a phone must have.
layout(std140) uniform TsLayers {
    highp vec4 ts_rows[TS_ROWS];
};

#define TS_READ_ALBEDO(at) texture(ts_albedo, at)
#define TS_READ_NORMAL(at) texture(ts_normal, at)
#define TS_READ_INDEX(uv) texture(ts_index_map, uv)
#define TS_READ_WEIGHTS(uv) texture(ts_weight_map, uv)
#define TS_READ_INDEX_LOD(cell, level) texelFetch(ts_index_map, cell, level)
#define TS_READ_WEIGHTS_LOD(uv, level) textureLod(ts_weight_map, uv, level)
#define TS_READ_ALBEDO_LOD(at, lod) textureLod(ts_albedo, at, lod)
#define TS_READ_NORMAL_LOD(at, lod) textureLod(ts_normal, at, lod)
