// Terrain Splat: load an export into a three.js scene. SPDX-License-Identifier: MIT
//
//   scene.add(await new TerrainLoader(renderer).load("valley/terrain.json"));
import * as THREE from "three";
import { Export, inBatches, nextFrame, pace, pickTarget } from "./export.js";
import { ChunkIndex } from "./ground.js";
import { shaderParts, terrainMaterial } from "./material.js";
import { Plants } from "./plants.js";
import { Ground, Terrain } from "./terrain.js";
import { uploadTexture } from "./textures.js";

// Before it, only a ShaderMaterial could have a uniform block.
const LEAST_REVISION = 184;
const ATTRIBUTE_NAMES = { a_position: "position", a_normal: "normal" };

export class TerrainLoader {
  #renderer;
  #anisotropy;
  // By key: { promise, users }, so that terrains hold the layers and the code that they share once.
  #shared = new Map();
  #compiled = new WeakSet();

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
   * meshes are multiplied, or 0 for none; `verify`, to check each file's checksum; `uniforms` for custom.glsl;
   * and the `scene` and `camera` that will draw it, with which it does the first draw's work ahead.
   */
  async load(url, options = {}) {
    const { source, target } = await this.#open(url, options), { manifest } = source;
    const farDistance = options.farDistance ?? manifest.far_distance;
    if (farDistance && !manifest.tiles[0].color_map) {
      throw new Error(`${source.url.pathname}: farDistance needs a colour map; export again with --color-map`);
    }
    return whole(new Terrain(manifest, target), async (terrain) => {
      await this.#fill(terrain, source, { lodScale: 1, ...options, farDistance });
      terrain.plants = options.plants ?? new Plants(this.#renderer);
      if (!options.plants && manifest.plants) terrain.space.add(terrain.plants);
      terrain.owned.push(await terrain.plants.load(source, target));
      await uploadGeometries(this.#renderer, meshesOf(terrain));
      if (options.scene) await this.#compile([...meshesOf(terrain), ...terrain.plants.samples()], options.scene);
      if (options.camera) {
        await terrain.plants.prepare(options.camera, pace);
        await uploadGeometries(this.#renderer, meshesOf(terrain.plants));
      }
      terrain.isLoaded = true;
    });
  }

  /** The coarse stand-in of a level's terrain. */
  async loadDistant(url, options = {}) {
    const { source, target } = await this.#open(url, options), { manifest } = source;
    return whole(new Ground(manifest), async (ground) => {
      const code = await this.#code(source, target, ground.owned, options.uniforms);
      const { ts_layers, ...common } = manifest.uniforms;
      for (const tile of manifest.tiles) {
        const coarse = { ...tile, ...tile.distant };
        const samplers = source.tileSamplers(coarse, target, true).filter(({ filter }) => filter === "linear");
        const values = { ...common, ...tile.uniforms, ...(await this.#textures(source, samplers, ground.owned)) };
        const material = terrainMaterial(manifest, code, "vertex", "far", null, values);
        const [chunk] = await source.shippedChunks(coarse, coarse.mesh);
        const geometry = await chunkGeometry(chunk);
        ground.owned.push(material, geometry);
        ground.space.add(Object.assign(new THREE.Mesh(geometry, material), { receiveShadow: true }));
      }
      if (options.scene) await this.#compile(meshesOf(ground), options.scene);
    });
  }

  async #open(url, { verify, target }) {
    const source = await Export.open(url, verify);
    if (source.manifest.engine !== "three") throw new Error(`${source.url.pathname}: export again with --engine three`);
    return { source, target: pickTarget(source.manifest, this.#renderer.getContext(), target) };
  }

  async #fill(terrain, source, { farDistance, maxCells, lodScale, uniforms }) {
    const { manifest, target, owned } = terrain, { ts_layers, ...common } = manifest.uniforms;
    const code = await this.#code(source, target, owned, uniforms);
    const layerTable = new THREE.UniformsGroup().setName("TsLayers");
    // three.js uploads each member alone, and compares it in every frame, so four rows make one member.
    const rows = new Float32Array(16 * Math.ceil(ts_layers.length / 16));
    rows.set(ts_layers);
    for (let at = 0; at < rows.length; at += 16) layerTable.add(new THREE.Uniform(new THREE.Matrix4().fromArray(rows, at)));
    owned.push(layerTable);
    Object.assign(common, await this.#textures(source, source.samplers(target), owned));
    const chunks = await source.tileChunks(maxCells);
    const lods = await inBatches(manifest.tiles, (tile) => (lodScale > 0 ? source.tileLods(tile) : []));
    const tileTextures = await inBatches(manifest.tiles, (tile) =>
      this.#textures(source, source.tileSamplers(tile, target, farDistance), owned),
    );

    for (const [number, tile] of manifest.tiles.entries()) {
      const values = { ...common, ...tile.uniforms, ...tileTextures[number] };
      const material = (...parts) => owned[owned.push(terrainMaterial(manifest, code, ...parts, values)) - 1];
      const far = farDistance ? material("vertex", "far", null) : null;
      // The near and the far material of each kind of surface. Plain ground has no name.
      const materials = { "": [material("vertex", "near", layerTable), far] };
      for (const { name, far: recedes } of manifest.kinds) {
        materials[name] = [material(`${name}_vertex`, name, layerTable), recedes ? far : null];
      }
      const node = Object.assign(new THREE.Group(), { name: `tile_${tile.column}_${tile.row}` });
      const indexes = [];
      for (const [n, chunk] of chunks[number].entries()) {
        const details = [];
        for (const each of [chunk, ...lods[number].filter((lod) => lod.chunk === n)]) {
          details.push({ geometry: await chunkGeometry(each), distance: (each.distance ?? 0) * lodScale });
          owned.push(details.at(-1).geometry);
        }
        node.add(chunkNode(details, ...materials[chunk.kind ?? ""], farDistance));
        indexes.push(await ChunkIndex.of(details[0].geometry, pace));
      }
      terrain.space.add(node);
      terrain.indexes.push(indexes);
      const [indices, weights] = [values.ts_index_map, values.ts_weight_map].map((map) => map.mipmaps[0].data);
      terrain.controls.push({ ...tile.control, indices, weights });
    }
  }

  async #compile(meshes, scene) {
    const method = this.#renderer.extensions.has("KHR_parallel_shader_compile") ? "compileAsync" : "compile";
    for (const mesh of new Map(meshes.map((each) => [each.material, each])).values()) {
      if (this.#compiled.has(mesh.material)) continue;
      this.#compiled.add(mesh.material);
      await pace();
      await this.#renderer[method](mesh, new THREE.Camera(), scene);
      await pace();
      // Asking a program for its uniforms and setting them are slow the first time, so each gets a frame.
      this.#renderer.properties.get(mesh.material).currentProgram?.getUniforms();
      await nextFrame();
      await drawUnseen(mesh, scene);
    }
  }

  /** The shaders' parts, with the game's own code and its uniforms. */
  async #code(source, target, owned, uniforms) {
    const file = source.manifest.arrays_by_target[target].shader.surface;
    const read = async () => shaderParts(new TextDecoder().decode(await source.bytes(file)));
    const parts = await this.#hold(source.checksumOf(file), read, owned);
    const custom = await this.#hold(source.customUrl.href, () => source.customCode(), owned);
    return { parts, custom, uniforms };
  }

  async #textures(source, samplers, owned) {
    const loaded = {};
    for (const sampler of samplers) {
      const key = `${source.urlOf(sampler.file)} ${sampler.filter} ${sampler.wrap}`;
      const upload = async () =>
        uploadTexture(this.#renderer, await source.texture(sampler.file), sampler, this.#anisotropy);
      loaded[sampler.uniform] = await this.#hold(key, upload, owned);
    }
    return loaded;
  }

  #hold(key, make, owned) {
    const entry = this.#shared.get(key) ?? { promise: make(), users: 0 };
    this.#shared.set(key, entry);
    entry.users++;
    const dispose = () => {
      if (--entry.users) return;
      this.#shared.delete(key);
      entry.promise.then((value) => value.dispose?.(), () => {});
    };
    owned.push({ dispose });
    return entry.promise;
  }
}

/** three.js uploads a geometry only as it renders, so each is rendered alone, unseen and off the screen. */
async function uploadGeometries(renderer, meshes) {
  const target = new THREE.WebGLRenderTarget(1, 1, { depthBuffer: false });
  const unseen = Object.assign(new THREE.Mesh(), { frustumCulled: false });
  unseen.material.visible = false;
  for (const [geometry, mesh] of new Map(meshes.map((each) => [each.geometry, each]))) {
    await pace();
    if (renderer.xr.isPresenting) break;
    // Plants may have freed it meanwhile.
    if (!mesh.parent) continue;
    const before = renderer.getRenderTarget();
    renderer.setRenderTarget(target);
    renderer.render(Object.assign(unseen, { geometry }), new THREE.PerspectiveCamera());
    renderer.setRenderTarget(before);
  }
  target.dispose();
}

/** The game's own render then sets the material up, for a mesh with no size or a plants' sample with no instance. */
async function drawUnseen(mesh, scene) {
  const unseen = mesh.isInstancedMesh ? mesh : Object.assign(mesh.clone(), { frustumCulled: false, visible: true });
  unseen.scale.setScalar(0);
  scene.add(unseen);
  await nextFrame();
  unseen.removeFromParent();
  if (!unseen.isInstancedMesh) return;
  unseen.geometry.dispose();
  unseen.dispose();
}

function meshesOf(ground) {
  return ground.getObjectsByProperty("isMesh", true);
}

/** The ground once `fill` has ended. If that fails, nothing of it stays on the GPU. */
async function whole(ground, fill) {
  try {
    await fill(ground);
  } catch (error) {
    ground.dispose();
    throw error;
  }
  return ground;
}

async function chunkGeometry({ attributes, indices }) {
  await pace();
  const geometry = new THREE.BufferGeometry().setIndex(new THREE.BufferAttribute(indices, 1));
  for (const [name, { values, size }] of Object.entries(attributes)) {
    geometry.setAttribute(ATTRIBUTE_NAMES[name] ?? name, new THREE.BufferAttribute(values, size));
  }
  // The renderer would otherwise work out every chunk's bounds in one frame.
  geometry.computeBoundingBox();
  geometry.boundingSphere = geometry.boundingBox.getBoundingSphere(new THREE.Sphere());
  return geometry;
}

/** `details` are a chunk's geometries, and the distance from which each is drawn. `far` may be null. */
function chunkNode(details, near, far, farDistance) {
  const mesh = (...parts) => Object.assign(new THREE.Mesh(...parts), { castShadow: true, receiveShadow: true });
  if (details.length === 1 && !far) return mesh(details[0].geometry, near);
  const lod = new THREE.LOD(), [{ geometry: finest }] = details;
  const { center, radius } = finest.boundingSphere;
  // A LOD measures from its own origin, and no part of the chunk should switch early.
  const farStart = far ? farDistance + radius : Infinity;
  const steps = far ? [...details, { ...details.findLast(({ distance }) => distance <= farStart), distance: farStart }] : details;
  for (const { geometry, distance } of steps) lod.addLevel(mesh(geometry, distance < farStart ? near : far), distance, 0.05);
  lod.position.copy(center);
  for (const child of lod.children) child.position.sub(center);
  return lod;
}
