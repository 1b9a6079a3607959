// Terrain Splat: the light of the ground and its plants in three.js. SPDX-License-Identifier: MIT
// A fragment shader that takes it has tsShaded and tsLight, and v_to_camera and v_to_sun in the space of the normal.
import { SRGBColorSpace, ShaderChunk } from "three";

// The sun is the first SunLight, or else the first DirectionalLight. Older revisions have only the second kind.
const SUN_LIGHTS = ShaderChunk.lights_pars_begin.includes("NUM_SUN_LIGHTS") ? "NUM_SUN_LIGHTS" : "0";

export const lightVaryings = (direction) => `
#if ${SUN_LIGHTS} == 0 && NUM_DIR_LIGHT_SHADOWS > 0 && defined(USE_SHADOWMAP) && defined(SHADOWMAP_TYPE_PCF)
#define TS_ONE_TAP
${direction} highp vec4 v_shadow_at;
${direction} mediump vec4 v_shadow_edge;  // within 1 of zero inside the shadow map; W is the least share of the sun
#endif
${direction} mediump vec4 v_sun_color;
${direction} mediump vec4 v_sky_color;`;

export const VERTEX_LIGHTS = `
struct DirectionalLight { vec3 direction; vec3 color; };
#if ${SUN_LIGHTS} > 0
struct SunLight { vec3 direction; vec3 color; };
uniform SunLight sunLights[${SUN_LIGHTS}];
#define TS_SUN sunLights[0]
#elif NUM_DIR_LIGHTS > 0
uniform DirectionalLight directionalLights[NUM_DIR_LIGHTS];
#define TS_SUN directionalLights[0]
#else
#define TS_SUN DirectionalLight(vec3(0.0, 0.0, 1.0), vec3(0.0))
#endif
uniform vec3 ambientLightColor;
uniform bool receiveShadow;`;

// It follows the vertex shader's fog.
export const PASS_LIGHT = `
// The factor is 1. As with v_to_sun, it keeps these in half precision.
float tsPerPi = RECIPROCAL_PI * step(-1e30, position.x);
v_sun_color = vec4(TS_SUN.color * tsPerPi, 0.0);
v_sky_color = vec4(ambientLightColor * tsPerPi, 0.0);
#ifdef TS_ONE_TAP
v_shadow_at = vDirectionalShadowCoord[0];
#ifdef USE_REVERSED_DEPTH_BUFFER
v_shadow_at.z -= directionalLightShadows[0].shadowBias;
#else
v_shadow_at.z += directionalLightShadows[0].shadowBias;
#endif
v_shadow_edge.xyz = vec3(v_shadow_at.xy * 2.0 - 1.0, v_shadow_at.z);
v_shadow_edge.w = (receiveShadow ? 1.0 - directionalLightShadows[0].shadowIntensity : 1.0) * step(-1e30, position.x);
#endif`;

// The darker of the baked and the real-time shadow counts, so none is drawn twice.
const LEAN_LIGHT = `
#ifdef TS_ONE_TAP
mediump vec3 tsEdge = vec3(abs(v_shadow_edge.xy), v_shadow_edge.z);
mediump float tsBeyond = max(max(tsEdge.x, tsEdge.y), tsEdge.z) * 64.0 - 63.0;
mediump float tsTap = textureLod(directionalShadowMap[0], v_shadow_at.xyz, 0.0);
tsLight.y = min(tsLight.y, max(max(tsTap, tsBeyond), v_shadow_edge.w));
#else
tsLight.y = min(tsLight.y, tsSunShadow);
#endif
mediump vec3 tsLit = tsSunAndSky(tsShaded, v_to_camera.xyz, v_to_sun.xyz, v_sun_color.rgb, v_sky_color.rgb, tsLight);
outgoingLight = tsLit + (reflectedLight.directDiffuse + reflectedLight.indirectDiffuse * tsLight.x);`;

const FULL_OCCLUSION = `
reflectedLight.indirectDiffuse *= tsLight.x;
reflectedLight.indirectSpecular *= tsLight.x;`;

/**
 * three.js's loops over its lights, in which `atStart` follows the reading of the sun, and `atEnd` replaces its shading.
 * There `$&` stands for that shading.
 */
function lightLoops(atStart, atEnd) {
  let code = ShaderChunk.lights_fragment_begin;
  for (const [kind, isSun] of [["Sun", "1"], ["Directional", `${SUN_LIGHTS} == 0`]]) {
    const ifSun = `\n#if UNROLLED_LOOP_INDEX == 0 && ${isSun}\n`;
    code = code.replace(new RegExp(`(get${kind}LightInfo.*;)([^]*?)(RE_Direct\\(.*;)`), (_, read, shadow, shade) =>
      `${read}${ifSun}${atStart}\n#endif\n${shadow}${ifSun}${atEnd.replace("$&", shade)}\n#else\n${shade}\n#endif\n`);
  }
  return code;
}

const include = (chunk) => `#include <${chunk}>`;
export const after = (chunk, code) => [include(chunk), `${include(chunk)}\n${code}\n`];

/** The sun and the ambient light are ours. three.js adds any other light, and compiles that only if the scene has one. */
export function withLeanLight({ fragmentShader, outputColorSpace }) {
  const loops = lightLoops("directLight.color = vec3(1.0);", "tsSunShadow = directLight.color.r;")
    .replace(/getAmbientLightIrradiance\(.*?\)/, "vec3(0.0)");
  const encoded = outputColorSpace === SRGBColorSpace ? "gl_FragColor.rgb = tsToSrgb(gl_FragColor.rgb);" : null;
  return fragmentShader
    .replace(include("lights_fragment_begin"), `float tsSunShadow = 1.0;\n${loops}`)
    .replace(include("envmap_fragment"), LEAN_LIGHT)
    .replace(include("colorspace_fragment"), encoded ?? "$&");
}

export function withFullLight({ fragmentShader }) {
  const loops = lightLoops("tsBakedSun = directLight.color * tsLight.y;", "directLight.color = min(directLight.color, tsBakedSun);\n$&");
  return fragmentShader
    .replace(...after("roughnessmap_fragment", "roughnessFactor *= tsShaded.roughness;"))
    .replace(include("lights_fragment_begin"), `vec3 tsBakedSun;\n${loops}`)
    .replace(...after("aomap_fragment", FULL_OCCLUSION));
}
