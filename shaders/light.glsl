// Terrain Splat: the lean light, which every engine shares. SPDX-License-Identifier: MIT

struct TsSurface {
    mediump vec3 albedo;
    mediump vec3 normal;
    mediump float roughness;
};

// This is 0 for a light that stands where the baked sun did, and rises to 8 as it moves from 3 to 6 degrees away.
// Both are unit vectors. With no baked sun, `baked` is zero.
mediump float tsSunMoved(mediump vec3 toLight, mediump vec3 baked) {
    mediump vec3 chord = toLight - baked;
    return clamp(dot(chord, chord) * 1000.0 - 2.7, 0.0, 8.0);
}

// A sun that has moved loses its baked shadow. It still does not reach ground that sees next to no sky.
mediump float tsSunShare(mediump vec2 light, mediump float moved) {
#ifdef TS_BOUNCED_LIGHT
    light.x = max(light.x - TS_BOUNCED_LIGHT, 0.0);
#endif
    return clamp(light.x * moved + light.y, 0.0, 1.0);
}

// This gives the cosine at which a light arrives, unclamped, and what its highlight adds to the albedo. All directions are in one
// space, and `toCamera` may have any length up to 200. The products go in pairs, which a Mali works on at once.
// The highlight has GGX's shape, but no rise at low angles, and it fades on rough ground, whose blades and grains shadow
// their own highlights. So grass does not glare. It has a least width, so that wet ground does not glitter.
mediump vec2 tsReflected(mediump vec3 normal, mediump float roughness, mediump vec3 toCamera, mediump vec3 toLight) {
    mediump vec2 x = vec2(toCamera.x, toLight.x);
    mediump vec2 y = vec2(toCamera.y, toLight.y);
    mediump vec2 z = vec2(toCamera.z, toLight.z);
    mediump vec2 alongNormal = x * normal.x + (y * normal.y + z * normal.z);
    mediump vec2 alongCamera = x * x.x + (y * y.x + (z * z.x + 0.000062));
    mediump float perLength = inversesqrt(alongCamera.x);
    mediump float halfway = alongNormal.x * perLength + alongNormal.y;
    // This is the squared roughness, plus twice the squared sine between the normal and the halfway vector.
    mediump float spread = (roughness * roughness + 2.04) - halfway * halfway / (alongCamera.y * perLength + 1.004);
    return vec2(alongNormal.y, 0.005 / (spread * spread + 0.0025));
}

// The colour under a sun and a sky. `light` has the shares of the sky's and the sun's light that arrive.
mediump vec3 tsSunAndSky(TsSurface surface, mediump vec3 toCamera, mediump vec3 toSun, mediump vec3 sun,
                         mediump vec3 sky, mediump vec2 light) {
    mediump vec2 reflected = tsReflected(surface.normal, surface.roughness, toCamera, toSun);
    mediump vec3 direct = sun * clamp(reflected.x * light.y, 0.0, 1.0);
    return (surface.albedo + reflected.y) * direct + surface.albedo * (sky * light.x);
}

// This is within half a level of the sRGB curve, for a third of its cost.
mediump vec3 tsToSrgb(mediump vec3 color) {
    color = clamp(color, 0.0, 1.0);
    mediump vec3 root = inversesqrt(color + 0.009663);
    return color * ((root * 0.050539 + 1.030235) * root - 0.073786);
}
