// Terrain Splat: the plants and props that every engine draws. SPDX-License-Identifier: MIT
//
// All is in terrain space with Y up. Beside its matrix, an instance has two vectors:
//   ground  the ground's linear albedo; its rank from 0 to 1, by which it is thinned
//   foot    the ground's rise along x and z; its height above the origin; the baked light, as 32 * sky + sun in 30ths
// The loader sets these uniforms, which the engine's own file declares:
//   ts_eye        the camera; the time in seconds, modulo 20 pi
//   ts_reach      where a cell's first instance vanishes; how much nearer its last does; the sway; 1 / the usual height
//   ts_look       the share of the ground's colour; the height of the foot's blend; the roughness; the alpha cutoff
//   ts_baked_sun  the way to the sun whose shadow is baked, or zero

// A vertex in its model's space, shrunk toward its vanishing and bent by the wind. `x`, `y`, `z` and `origin` are the
// columns of the instance's matrix.
highp vec3 tsPlantVertex(highp vec3 position, highp vec3 x, highp vec3 y, highp vec3 z, highp vec3 origin,
                         highp float rank) {
#ifdef TS_SWAY
    highp float height = max(x.y * position.x + y.y * position.y + z.y * position.z, 0.0);
    // Gusts run across the ground, and each plant flutters within them.
    highp float gust = sin(1.3 * ts_eye.w - 0.21 * origin.x - 0.13 * origin.z);
    highp float flutter = sin(3.1 * ts_eye.w + 2.3 * origin.x + 3.7 * origin.z);
    highp vec3 wind = vec3(0.7 * gust + 0.2 * flutter, 0.0, 0.4 * gust - 0.25 * flutter);
    wind *= ts_reach.z * height * min(height * ts_reach.w, 1.0);
    position += vec3(dot(x, wind) / dot(x, x), dot(y, wind) / dot(y, y), dot(z, wind) / dot(z, z));
#endif
    highp float vanishing = max(ts_reach.x - ts_reach.y * rank, 0.001);
    return position * clamp(10.0 - 10.0 * distance(origin, ts_eye.xyz) / vanishing, 0.0, 1.0);
}

// This is right for a stretched instance too.
highp vec3 tsPlantNormal(highp vec3 normal, highp vec3 x, highp vec3 y, highp vec3 z) {
    return normalize(cross(y, z) * normal.x + cross(z, x) * normal.y + cross(x, y) * normal.z);
}

// The way to the camera times this keeps its square within half precision, for an instance of up to 1 km.
highp float tsPlantCameraScale(highp float distanceToOrigin) {
    return 200.0 / (distanceToOrigin + 1000.0);
}

// The shares of the sky's and the sun's light that reach an instance.
mediump vec2 tsPlantLight(highp vec4 foot) {
    highp float sky = floor((foot.w + 0.5) / 32.0);
    return vec2(sky, foot.w - 32.0 * sky) / 30.0;
}

// The ground's normal, and a value that falls from 1 on the ground to 0 where the blend ends.
// `offset` is the way from the instance's origin to the vertex.
highp vec4 tsUnderPlant(highp vec3 offset, highp vec4 foot) {
    highp float above = offset.y - foot.z - dot(offset.xz, foot.xy);
    highp float nearness = step(0.001, ts_look.y) * (1.0 - above / max(ts_look.y, 0.001));
    return vec4(normalize(vec3(-foot.x, 1.0, -foot.y)), nearness);
}

// A glTF normal map on a mesh with no tangents. The last four are the screen's derivatives of position and UV.
mediump vec3 tsMappedNormal(mediump vec3 normal, mediump vec3 texel, highp vec3 positionX, highp vec3 positionY,
                            highp vec2 uvX, highp vec2 uvY) {
    highp float turn = uvX.x * uvY.y - uvX.y * uvY.x < 0.0 ? -1.0 : 1.0;
    highp vec3 right = positionX * uvY.y - positionY * uvX.y;
    highp vec3 up = positionX * uvY.x - positionY * uvX.x;
    right *= turn * inversesqrt(dot(right, right) + 1e-30);
    up *= turn * inversesqrt(dot(up, up) + 1e-30);
    mediump vec3 tilt = texel * 2.0 - 1.0;
    return normalize(right * tilt.x + up * tilt.y + normal * tilt.z);
}

// What takes the ground's colour also takes its normal and its dullness, or the light would tell the two apart.
// `under` is from tsUnderPlant, with its normal in the space of `normal`.
TsSurface tsPlantSurface(mediump vec3 albedo, mediump vec3 normal, mediump vec3 groundColor, mediump vec4 under) {
    TsSurface surface;
#ifdef TS_GROUNDED
    mediump float nearness = clamp(under.w, 0.0, 1.0);
    mediump float share = max(ts_look.x, nearness * nearness * (3.0 - 2.0 * nearness));
    surface.albedo = mix(albedo, groundColor, share);
    mediump vec3 between = mix(normal, under.xyz, share);
    surface.normal = between * inversesqrt(dot(between, between) + 0.0001);
    surface.roughness = mix(ts_look.z, 0.9, share);
#else
    surface.albedo = albedo;
    surface.normal = normal;
    surface.roughness = ts_look.z;
#endif
    return surface;
}

// The share of the sky's light that a smooth surface, such as water, mirrors toward the camera. It ends at a
// roughness of 0.4, below which a loader defines TS_GLOSSY. `toCamera` is as in tsReflected.
mediump float tsSkyMirrored(TsSurface surface, mediump vec3 toCamera) {
    mediump float facing = dot(surface.normal, toCamera) * inversesqrt(dot(toCamera, toCamera) + 0.000062);
    mediump float grazing = 1.0 - clamp(facing, 0.0, 1.0);
    mediump float squared = grazing * grazing;
    return (0.04 + 0.96 * squared * squared * grazing) * max(1.0 - 6.25 * surface.roughness * surface.roughness, 0.0);
}
