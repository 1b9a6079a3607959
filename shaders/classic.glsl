// Terrain Splat: the classic blend, which reads every layer at every pixel. SPDX-License-Identifier: MIT

uniform mediump sampler2DArray ts_classic_weights;  // the RGBA weight maps in order; linear, clamped

TsSum tsAddFlatLayer(TsSum sum, int layer, mediump float weight, mediump float lod, mediump float sharpness,
                     TsGround ground) {
    highp vec4 tintRepeats = TS_LAYER_TINT_REPEATS(layer);
    TsSum fetched = tsFetch(ground.top, layer, tintRepeats.w, lod);
    return tsAddFetched(sum, fetched, tintRepeats.rgb, TS_LAYER_LOOK(layer), weight, sharpness);
}

TsSurface tsBlendClassic(highp vec3 position, mediump vec3 normal, highp float cameraDistance,
                         highp vec4 rect, highp vec4 control, highp vec4 shading) {
    highp vec2 at = (tsTerrainCoordinate(position, rect) * (control.xy - 1.0) + 0.5) / control.xy;
    TsGround ground = tsGround(position, normal);
    mediump float lod = clamp(cameraDistance * shading.y, 0.0, shading.z);
    mediump vec4 weights;
    TsSum sum = TsSum(vec4(0.0), vec4(0.0));
TS_EVERY_LAYER
    return tsSurface(sum, normal);
}

#define tsBlend tsBlendClassic
