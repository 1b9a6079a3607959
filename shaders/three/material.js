// Terrain Splat: the ground's material in three.js. SPDX-License-Identifier: MIT
import { MeshLambertMaterial, MeshStandardMaterial } from "three";
import { PASS_LIGHT, VERTEX_LIGHTS, after, lightVaryings, withFullLight, withLeanLight } from "./light.js";

const VERTEX_COLOR = `
#if TS_VERTEX_COLORS
in vec4 a_color;
#else
const vec4 a_color = vec4(1.0);
#endif`;

// A direction in view space times normalMatrix is in terrain space.
const VERTEX = `
vec3 tsToCamera = isOrthographic ? vec3(0.0, 0.0, abs(mvPosition.z)) : -mvPosition.xyz;
vec3 tsCorner = (modelViewMatrix * vec4(ts_tile_rect.xy, 0.0, 1.0)).xyz;
tsPassOn(position, normal, (modelMatrix * vec4(position, 1.0)).xz * vec2(1.0, -1.0), a_color, tsToCamera * normalMatrix,
         length(tsCorner * normalMatrix), normalize(TS_SUN.direction * normalMatrix));`;

// A vector in view space times the view's rotation is in the world.
const SURFACE = `
mediump vec2 tsLight;
TsSurface tsShaded = tsShadePixel(tsLight);
#ifdef TS_CUSTOM
vec3 tsWorldNormal = normalize(normalMatrix * tsShaded.normal * mat3(viewMatrix));
tsCustom((-vViewPosition - viewMatrix[3].xyz) * mat3(viewMatrix), tsShaded.albedo, tsWorldNormal, tsShaded.roughness);
tsShaded.normal = normalize(mat3(viewMatrix) * tsWorldNormal * normalMatrix);
#endif
diffuseColor.rgb = tsShaded.albedo;`;

/** The export's GLSL by part: "vertex", "near" and, with a colour map, "far". */
export function shaderParts(source) {
  return Object.fromEntries(source.split("// TS_PART ").slice(1).map((part) => part.split(/\n([^]*)/, 2)));
}

/** `code` has the `parts` of `shaderParts`, of which two are named. `layerTable` is their uniform block. */
export function terrainMaterial({ name, full_material }, code, vertexPart, fragmentPart, layerTable, values) {
  const vertex = code.parts[vertexPart];
  const fragment = `${code.parts[fragmentPart]}\n${code.custom}`;
  const material = new (full_material ? MeshStandardMaterial : MeshLambertMaterial)({ name });
  if (layerTable) material.uniformsGroups = [layerTable];
  material.customProgramCacheKey = () => fragment;
  material.onBeforeCompile = (shader) => {
    // Under a renderer's "mediump" the positions would have 16 bits. The blend says itself what may have so few.
    shader.precision = "highp";
    for (const [name, value] of Object.entries(values)) shader.uniforms[name] = { value };
    Object.assign(shader.uniforms, code.uniforms);
    shader.vertexShader = shader.vertexShader
      .replace(...after("common", lightVaryings("out") + `\n${vertex}` + VERTEX_LIGHTS + VERTEX_COLOR))
      .replace(...after("fog_vertex", VERTEX + PASS_LIGHT));
    shader.fragmentShader = (full_material ? withFullLight(shader) : withLeanLight(shader))
      .replace(...after("common", lightVaryings("in") + `\n${fragment}\nuniform mat3 normalMatrix;`))
      .replace(...after("map_fragment", SURFACE))
      .replace(...after("normal_fragment_maps", "normal = normalize(normalMatrix * tsShaded.normal);"));
  };
  return material;
}
