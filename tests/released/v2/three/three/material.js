// Terrain Splat: the layer blend inside three.js's standard material. SPDX-License-Identifier: MIT
import { MeshStandardMaterial } from "three";

const DECLARATIONS = `
uniform mat3 normalMatrix;
uniform vec4 ts_tile_rect, ts_terrain_rect, ts_control, ts_shading;
uniform mediump sampler2D ts_color_map;
in vec3 v_position;
in mediump vec3 v_normal;
in vec2 v_world;
#if TS_VERTEX_COLORS
in vec4 v_color;
#else
const vec4 v_color = vec4(1.0);
#endif`;

const NEAR = `
TsSurface tsShaded = tsBlend(v_position, tsGroundNormal(v_position, v_normal, ts_tile_rect), length(vViewPosition),
                             ts_tile_rect, ts_control, ts_shading);
vec2 tsAt = tsTerrainCoordinate(v_position, ts_terrain_rect);
#ifdef TS_READ_TINT
tsShaded = tsTinted(tsShaded, tsAt);
#endif
diffuseColor.rgb *= tsStages(tsShaded.albedo, vec2(tsAt.x, 1.0 - tsAt.y), v_world, v_color TS_UV_MAP_ARGUMENTS);`;

const FAR = `
TsSurface tsShaded = TsSurface(vec3(1.0), tsGroundNormal(v_position, v_normal, ts_tile_rect), 0.8);
vec2 tsSize = vec2(textureSize(ts_color_map, 0));
vec2 tsAt = (tsTerrainCoordinate(v_position, ts_tile_rect) * (tsSize - 1.0) + 0.5) / tsSize;
diffuseColor.rgb *= texture(ts_color_map, tsAt).rgb;`;

const after = (chunk, code) => [`#include <${chunk}>`, `#include <${chunk}>\n${code}`];

/** `surface` is the export's GLSL, and `layerTable` its uniform block. A `far` material reads only the colour map. */
export function terrainMaterial(manifest, surface, layerTable, values, far) {
  const carried = manifest.uv_maps.map((_, number) => ["vec2", `uv${number}`]);
  if (manifest.vertex_colors) carried.push(["vec4", "color"]);
  const declared = carried.map(([type, name]) => `in ${type} a_${name}; out ${type} v_${name};`).join("\n");
  const passed = `
    v_position = position;
    v_normal = normal;
    v_world = (modelMatrix * vec4(position, 1.0)).xz * vec2(1.0, -1.0);
    ${carried.map(([, name]) => `v_${name} = a_${name};`).join("\n")}`;

  const material = new MeshStandardMaterial({ name: manifest.name });
  material.uniformsGroups = [layerTable];
  material.customProgramCacheKey = () => far + surface;
  material.onBeforeCompile = (shader) => {
    // Under a renderer's "mediump" the positions would have 16 bits. The blend says itself what may have so few.
    shader.precision = "highp";
    for (const [name, value] of Object.entries(values)) shader.uniforms[name] = { value };
    shader.vertexShader = shader.vertexShader
      .replace(...after("common", `out vec3 v_position;\nout mediump vec3 v_normal;\nout vec2 v_world;\n${declared}`))
      .replace(...after("begin_vertex", passed));
    shader.fragmentShader = shader.fragmentShader
      .replace(...after("common", surface + DECLARATIONS))
      .replace(...after("map_fragment", far ? FAR : NEAR))
      .replace(...after("roughnessmap_fragment", "roughnessFactor *= tsShaded.roughness;"))
      .replace(...after("normal_fragment_maps", "normal = normalize(normalMatrix * tsShaded.normal);"));
  };
  return material;
}
