// Terrain Splat: load an export into a three.js scene. SPDX-License-Identifier: MIT
//
//   scene.add(await new TerrainLoader(renderer).load("valley/terrain.json"));
import * as THREE from "three";
import { DEFAULT_SUN, Export, inBatches, pickTarget } from "./export.js";
import { shaderParts, terrainMaterial } from "./material.js";
import { uploadTexture } from "./textures.js";
import { loadControl, weightsAt } from "./weights.js";

// Before it, only a ShaderMaterial could have a uniform block.
const LEAST_REVISION = 184;
// In metres from the origin. It is well within the reach of a light's shadow camera.
const SUN_DISTANCE = 200;
const ATTRIBUTE_NAMES = { a_position: "position", a_normal: "normal" };

export class TerrainLoader {
  #renderer;
  #anisotropy;
  // By address and sampling: { texture, users }, so that terrains that share layers hold them once.
  #textures = new Map();

  /** `anisotropy` applies to layers and pictures, and never to the control maps. */
  constructor(renderer, { anisotropy = 4 } = {}) {
    if (parseInt(THREE.REVISION) < LEAST_REVISION) {
      throw new Error(`Terrain Splat needs three.js r${LEAST_REVISION} or later, not r${THREE.REVISION}`);
    }
    this.#renderer = renderer;
    this.#anisotropy = anisotropy;
  }

  /**
   * Options: `target`, in place of the best one for the device; `farDistance`, from which a chunk shows the colour map,
   * in place of the export's, or 0 for never;
   * `maxCells`, the side of a mesh that is built from the heightmap; `lodScale`, by which the distances of lower-detail
   * meshes are multiplied, or 0 for none; `weights`, for `layerWeightsAt`; and `verify`, to check each file's checksum.
   */
  async load(url, { target, farDistance, maxCells, lodScale = 1, weights, verify } = {}) {
    const source = await Export.open(url, verify), { manifest } = source;
    if (manifest.engine !== "three") throw new Error(`${source.url.pathname}: export again with --engine three`);
    farDistance ??= manifest.far_distance;
    if (farDistance && !manifest.tiles[0].color_map) {
      throw new Error(`${source.url.pathname}: farDistance needs a colour map; export again with --color-map`);
    }
    const terrain = new Terrain(manifest, pickTarget(manifest, this.#renderer.getContext(), target));
    try {
      await this.#fill(terrain, source, farDistance, maxCells, lodScale);
      if (weights) terrain.controls = await inBatches(manifest.tiles, (tile) => loadControl(source, tile));
    } catch (error) {
      terrain.dispose();
      throw error;
    }
    return terrain;
  }

  async #fill(terrain, source, farDistance, maxCells, lodScale) {
    const { manifest, target, owned } = terrain, { ts_layers, ...common } = manifest.uniforms;
    const surface = await source.bytes(manifest.arrays_by_target[target].shader.surface);
    const code = shaderParts(new TextDecoder().decode(surface));
    const layerTable = new THREE.UniformsGroup().setName("TsLayers");
    for (let at = 0; at < ts_layers.length; at += 4) {
      layerTable.add(new THREE.Uniform(new THREE.Vector4().fromArray(ts_layers, at)));
    }
    owned.push(layerTable);
    const textures = async (samplers) => {
      const loaded = {};
      for (const sampler of samplers) loaded[sampler.uniform] = await this.#texture(source, sampler, owned);
      return loaded;
    };
    Object.assign(common, await textures(source.samplers(target)));
    const chunks = await source.tileChunks(maxCells);
    const lods = await inBatches(manifest.tiles, (tile) => (lodScale > 0 ? source.tileLods(tile) : []));
    const tileTextures = await inBatches(manifest.tiles, (tile) =>
      textures(source.tileSamplers(tile, target, farDistance)),
    );

    manifest.tiles.forEach((tile, number) => {
      const values = { ...common, ...tile.uniforms, ...tileTextures[number] };
      const details = chunks[number].map((chunk) => [{ geometry: chunkGeometry(chunk), distance: 0 }]);
      for (const lod of lods[number]) {
        details[lod.chunk].push({ geometry: chunkGeometry(lod), distance: lod.distance * lodScale });
      }
      const near = terrainMaterial(manifest, code.vertex, code.near, layerTable, values);
      const far = farDistance ? terrainMaterial(manifest, code.vertex, code.far, null, values) : null;
      owned.push(near, ...(far ? [far] : []));
      const ofKind = {};
      for (const { name, far: recedes } of manifest.kinds) {
        ofKind[name] = [terrainMaterial(manifest, code[`${name}_vertex`], code[name], layerTable, values), recedes ? far : null];
        owned.push(ofKind[name][0]);
      }
      const node = new THREE.Group();
      chunks[number].forEach(({ kind }, n) => node.add(chunkNode(details[n], ...(ofKind[kind] ?? [near, far]), farDistance)));
      node.name = `tile_${tile.column}_${tile.row}`;
      terrain.space.add(node);
      owned.push(...details.flat().map(({ geometry }) => geometry));
    });
    if (manifest.tiles[0].id_map) {
      terrain.idMaps = await inBatches(manifest.tiles, (tile) => loadIds(source, tile.id_map));
    }
  }

  #texture(source, sampler, owned) {
    const key = `${source.urlOf(sampler.file)} ${sampler.filter} ${sampler.wrap}`;
    const upload = async () =>
      uploadTexture(this.#renderer, await source.texture(sampler.file), sampler, this.#anisotropy);
    const entry = this.#textures.get(key) ?? { texture: upload(), users: 0 };
    this.#textures.set(key, entry);
    entry.users++;
    const dispose = () => {
      if (--entry.users) return;
      this.#textures.delete(key);
      entry.texture.then((texture) => texture.dispose(), () => {});
    };
    owned.push({ dispose });
    return entry.texture;
  }
}

/** The terrain where it stood in Blender, with Y up. Move, turn and scale it like any group. */
class Terrain extends THREE.Group {
  owned = [];
  idMaps = null;
  controls = null;
  // Terrain space, which holds a child for each tile.
  space = new THREE.Group();

  constructor(manifest, target) {
    super();
    this.name = manifest.name;
    this.manifest = manifest;
    this.target = target;
    this.space.matrix.makeRotationX(-Math.PI / 2).multiply(new THREE.Matrix4().set(...manifest.placement));
    this.space.matrixAutoUpdate = false;
    this.space.matrixWorldNeedsUpdate = true;
    this.add(this.space);
  }

  /** A group with the `sun` and `sky` that the level was lit by in Blender, or with the viewer's if it had none. */
  createLights() {
    const { direction: [x, y, z], color, sky_color } = this.manifest.light?.sun ?? DEFAULT_SUN;
    const sun = new THREE.DirectionalLight(new THREE.Color(...color), Math.PI);
    const sky = new THREE.AmbientLight(new THREE.Color(...sky_color), Math.PI);
    sun.position.set(x, z, -y).multiplyScalar(SUN_DISTANCE);
    return Object.assign(new THREE.Group().add(sun, sun.target, sky), { sun, sky });
  }

  /** The manifest's entry for the heaviest layer above or below a world point, or null beyond the terrain. */
  layerAt(point) {
    if (!this.idMaps) throw new Error("layerAt needs an id map; export again with --id-map");
    const place = this.#locate(point), { tiles, layers } = this.manifest;
    if (!place) return null;
    const { width, height } = tiles[place.tile].id_map;
    const texel = Math.round(place.down * (height - 1)) * width + Math.round(place.across * (width - 1));
    return layers.find((layer) => layer.id === this.idMaps[place.tile][texel]);
  }

  /** `{ layer, weight }` for each layer above or below a world point, heaviest first; none beyond the terrain. */
  layerWeightsAt(point) {
    if (!this.controls) throw new Error("layerWeightsAt needs the option { weights: true } when loading");
    const place = this.#locate(point);
    return place ? weightsAt(this.manifest, this.controls[place.tile], place.across, place.down) : [];
  }

  /** A tile's number, and from 0 to 1 across and down it. */
  #locate(point) {
    const { bounds: { min, max }, tiles } = this.manifest, { x, y } = this.space.worldToLocal(point.clone());
    const columns = tiles.at(-1).column + 1, rows = tiles.at(-1).row + 1;
    const across = ((x - min[0]) / (max[0] - min[0])) * columns, down = ((max[1] - y) / (max[1] - min[1])) * rows;
    if (!(across >= 0 && across <= columns && down >= 0 && down <= rows)) return null;
    const column = Math.min(Math.floor(across), columns - 1), row = Math.min(Math.floor(down), rows - 1);
    return { tile: row * columns + column, across: across - column, down: down - row };
  }

  /** Free what it holds on the GPU. Shared layers go with the last terrain that uses them. */
  dispose() {
    for (const resource of this.owned.splice(0)) resource.dispose();
  }
}

async function loadIds(source, { raw, bits, width, height }) {
  const buffer = await source.bytes(raw);
  if (buffer.byteLength !== (width * height * bits) / 8) throw new Error(`${raw} has the wrong size; export again`);
  return bits === 8 ? new Uint8Array(buffer) : new Uint16Array(buffer);
}

function chunkGeometry({ attributes, indices }) {
  const geometry = new THREE.BufferGeometry().setIndex(new THREE.BufferAttribute(indices, 1));
  for (const [name, { values, size }] of Object.entries(attributes)) {
    geometry.setAttribute(ATTRIBUTE_NAMES[name] ?? name, new THREE.BufferAttribute(values, size));
  }
  return geometry;
}

/** `details` are a chunk's geometries, and the distance from which each is drawn. `far` may be null. */
function chunkNode(details, near, far, farDistance) {
  const mesh = (...parts) => Object.assign(new THREE.Mesh(...parts), { castShadow: true, receiveShadow: true });
  if (details.length === 1 && !far) return mesh(details[0].geometry, near);
  const lod = new THREE.LOD(), [{ geometry: finest }] = details;
  finest.computeBoundingBox();
  const { center, radius } = finest.boundingBox.getBoundingSphere(new THREE.Sphere());
  // A LOD measures from its own origin, and no part of the chunk should switch early.
  const farStart = far ? farDistance + radius : Infinity;
  const steps = far ? [...details, { ...details.findLast(({ distance }) => distance <= farStart), distance: farStart }] : details;
  for (const { geometry, distance } of steps) lod.addLevel(mesh(geometry, distance < farStart ? near : far), distance, 0.05);
  lod.position.copy(center);
  for (const child of lod.children) child.position.sub(center);
  return lod;
}
