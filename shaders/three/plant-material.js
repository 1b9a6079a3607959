// Terrain Splat: the materials of plants and props in three.js. SPDX-License-Identifier: MIT
import * as THREE from "three";
import { PASS_LIGHT, VERTEX_LIGHTS, after, lightVaryings, withLeanLight } from "./light.js";
import { shaderFeatures } from "./plant-files.js";

const INPUTS = `
in vec4 a_ground;
in vec4 a_foot;`;

const varyings = (direction) => `${lightVaryings(direction)}
${direction} mediump vec4 v_to_sun;
${direction} mediump vec4 v_to_camera;
${direction} mediump vec4 v_light;
${direction} mediump vec4 v_ground_color;
${direction} mediump vec4 v_under;`;

const PLACE = `
mat3 tsAxes = mat3(instanceMatrix);
transformed = tsPlantVertex(transformed, tsAxes[0], tsAxes[1], tsAxes[2], instanceMatrix[3].xyz, a_ground.w);`;

// The light is worked out in view space, where three.js has the normal.
const VERTEX = `
vec3 tsToCamera = isOrthographic ? vec3(0.0, 0.0, 1.0) : -mvPosition.xyz;
v_to_camera = vec4(tsToCamera * tsPlantCameraScale(length(modelViewMatrix * instanceMatrix[3])), 0.0);
// The factor is 1. Without it a linker passes the sun flat, in full precision.
v_to_sun = vec4(TS_SUN.direction * step(-1e30, position.x), 0.0);
vec2 tsShares = tsPlantLight(a_foot);
float tsMoved = tsSunMoved(normalize(TS_SUN.direction * normalMatrix), ts_baked_sun.xyz);
v_light = vec4(tsShares.x, tsSunShare(tsShares, tsMoved), 0.0, 0.0);
v_ground_color = a_ground;
vec4 tsUnder = tsUnderPlant(tsAxes * transformed, a_foot);
v_under = vec4(normalize(normalMatrix * tsUnder.xyz), tsUnder.w);`;

// It takes the place of three.js's normal mapping, which flattens a map where its UVs are stretched.
const SURFACE = `
#ifdef TS_NORMAL_TEXTURE
normal = faceDirection * tsMappedNormal(faceDirection * normal, texture(normalMap, vNormalMapUv).rgb,
                                        -dFdx(vViewPosition), -dFdy(vViewPosition), dFdx(vNormalMapUv), dFdy(vNormalMapUv));
#endif
mediump vec2 tsLight = v_light.xy;
TsSurface tsShaded = tsPlantSurface(diffuseColor.rgb, normal, v_ground_color.rgb, v_under);
diffuseColor.rgb = tsShaded.albedo;
normal = tsShaded.normal;`;

const ADDED_LIGHT = `
outgoingLight += totalEmissiveRadiance;
#ifdef TS_GLOSSY
outgoingLight += v_sky_color.rgb * (tsLight.x * tsSkyMirrored(tsShaded, v_to_camera.xyz));
#endif`;

/**
 * The `surface` of an entry in a model's materials, and the `depth` and `distance` materials of its shadows.
 * `code` is the export's plants.glsl, `textures` are by name, and `uniforms` are those of the kind.
 */
export function plantMaterials(code, kind, material, textures, uniforms) {
  const surface = new THREE.MeshLambertMaterial({
    name: material.name,
    color: new THREE.Color(...material.color.slice(0, 3)),
    opacity: material.color[3],
    emissive: new THREE.Color(...material.emission),
    map: textures.albedo ?? null,
    normalMap: textures.normal ?? null,
    emissiveMap: textures.emission ?? null,
    vertexColors: true,
    alphaTest: material.alpha === "cutout" ? material.cutoff : 0,
    transparent: material.alpha === "blend",
    depthWrite: material.alpha !== "blend",
    side: material.double_sided ? THREE.DoubleSide : THREE.FrontSide,
    forceSinglePass: true,
  });
  const materials = { surface, depth: new THREE.MeshDepthMaterial(), distance: new THREE.MeshDistanceMaterial() };
  const look = new THREE.Vector4(kind.ground_color, kind.foot_blend, material.roughness, material.cutoff);
  for (const each of Object.values(materials)) {
    each.defines = Object.fromEntries(shaderFeatures(kind, material).map((name) => [name, ""]));
    each.customProgramCacheKey = () => code;
    each.onBeforeCompile = (shader) => {
      shader.precision = "highp";
      Object.assign(shader.uniforms, uniforms, { ts_look: { value: look } });
      shader.vertexShader = shader.vertexShader.replace(...after("begin_vertex", PLACE));
      if (each === surface) addLight(shader, code);
      else shader.vertexShader = shader.vertexShader.replace(...after("common", code + INPUTS));
    };
  }
  return materials;
}

function addLight(shader, code) {
  shader.vertexShader = shader.vertexShader
    .replace(...after("common", `${varyings("out")}\n${code}${INPUTS}${VERTEX_LIGHTS}`))
    .replace(...after("fog_vertex", VERTEX + PASS_LIGHT));
  shader.fragmentShader = withLeanLight(shader)
    .replace(...after("common", `${varyings("in")}\n${code}`))
    .replace("#include <normal_fragment_maps>", SURFACE)
    .replace("#include <opaque_fragment>", `${ADDED_LIGHT}\n$&`);
}
