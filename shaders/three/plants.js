// Terrain Splat: draw the plants and props of a terrain or a level in three.js. SPDX-License-Identifier: MIT
import * as THREE from "three";
import { KindCells, windTime } from "./plant-cells.js";
import { bakedSun, readChunks, readPlants } from "./plant-files.js";
import { plantMaterials } from "./plant-material.js";
import { uploadTexture } from "./textures.js";

const ATTRIBUTE_NAMES = { POSITION: "position", NORMAL: "normal", TEXCOORD_0: "uv", COLOR_0: "color" };
const ANISOTROPY = 2;

/** Its parent is in terrain space. It is a LOD because the renderer then tells it of each camera before drawing. */
export class Plants extends THREE.LOD {
  /** The share of the plants that is drawn, from 0 to 1. */
  density = 1;
  /** Multiplies the distances at which plants lose detail, thin and vanish. */
  distanceScale = 1;
  /** Multiplies the sway. */
  wind = 1;
  /** Whether plants cast real-time shadows. With null they do unless theirs are baked. Props always do. */
  castShadows = null;
  #renderer;
  // By id: { promise, users }.
  #models = new Map();
  #kinds = new Map();
  #eye = { value: new THREE.Vector4() };

  constructor(renderer) {
    super();
    this.#renderer = renderer;
    this.name = "plants";
    this.rotation.x = Math.PI / 2;
  }

  /** How many were drawn for the last camera, shadows aside. */
  get triangles() {
    return this.#shown().reduce((sum, mesh) => sum + (mesh.count * mesh.geometry.index.count) / 3, 0);
  }

  get drawCalls() {
    return this.#shown().length;
  }

  #shown() {
    return this.children.flatMap((kind) => kind.children).filter((mesh) => mesh.visible);
  }

  /** Add a terrain's plants. The result's `dispose` takes them away again. */
  async load(source, target) {
    const { models, kinds } = await readPlants(source);
    const added = [];
    const held = [];
    const dispose = () => {
      for (const kind of added.splice(0)) this.#removeKind(kind);
      for (const id of held.splice(0)) this.#releaseModel(id);
    };
    try {
      const code = kinds.length ? new TextDecoder().decode(await source.bytes("plants.glsl")) : "";
      const loaded = [];
      for (const model of models) {
        held.push(model.id);
        loaded.push(await this.#holdModel(source, model, target));
      }
      for (const kind of kinds) {
        if (!this.#kinds.has(kind.id)) {
          const uniforms = { ts_eye: this.#eye, ts_baked_sun: { value: bakedSun(source.manifest) } };
          this.#kinds.set(kind.id, new KindMeshes(kind, loaded[kind.model], code, uniforms));
          this.add(this.#kinds.get(kind.id));
        }
        this.#kinds.get(kind.id).cells.add(kind.cells);
        added.push(kind);
      }
    } catch (error) {
      dispose();
      throw error;
    }
    return { dispose };
  }

  /**
   * For each instance that has a collider, within `reach` metres of a world point or else anywhere: its kind's `name`,
   * its `geometry`, and its `matrix` to the world. Hand these to a physics engine, or make meshes to cast rays at.
   */
  colliders(point = new THREE.Vector3(), reach = Infinity) {
    this.updateWorldMatrix(true, false);
    const centre = this.worldToLocal(point.clone());
    const found = [...this.#kinds.values()].flatMap((kind) => kind.colliders(centre, reach));
    for (const { matrix } of found) matrix.premultiply(this.matrixWorld);
    return found;
  }

  /** A mesh with each of its materials, for compiling them ahead. Its own meshes are made only when they are seen. */
  samples() {
    return [...this.#kinds.values()].flatMap((kind) => kind.samples());
  }

  /** Unpack what the camera will see, one kind after each `await pause()`. The first draw would do all at once. */
  async prepare(camera, pause) {
    for (const id of [...this.#kinds.keys()]) {
      await pause();
      this.updateWorldMatrix(true, false);
      camera.updateWorldMatrix(true, false);
      if (this.#kinds.has(id)) this.update(camera, [this.#kinds.get(id)]);
    }
  }

  update(camera, kinds = this.#kinds.values()) {
    const toTerrain = this.matrixWorld.clone().invert().multiply(camera.matrixWorld);
    const eye = new THREE.Vector3().setFromMatrixPosition(toTerrain).toArray();
    const forward = new THREE.Vector3(0, 0, -1).transformDirection(toTerrain).toArray();
    const projection = camera.projectionMatrix.elements;
    const corner = Math.hypot((1 + Math.abs(projection[8])) / projection[0], (1 + Math.abs(projection[9])) / projection[5]);
    const view = { eye, forward, spread: camera.isOrthographicCamera ? Math.PI : Math.atan(corner) };
    this.#eye.value.set(...eye, windTime());
    for (const kind of kinds) kind.update(view, this, this.#renderer.shadowMap.enabled);
  }

  #holdModel(source, model, target) {
    const entry = this.#models.get(model.id) ?? { promise: loadModel(this.#renderer, source, model, target), users: 0 };
    this.#models.set(model.id, entry);
    entry.users++;
    return entry.promise;
  }

  #releaseModel(id) {
    const entry = this.#models.get(id);
    if (--entry.users) return;
    this.#models.delete(id);
    entry.promise.then((model) => model.dispose(), () => {});
  }

  #removeKind({ id, cells }) {
    const kind = this.#kinds.get(id);
    kind.cells.remove(cells);
    if (!kind.cells.isEmpty) return;
    this.#kinds.delete(id);
    kind.removeFromParent();
    kind.free();
  }
}

/** One instanced mesh for each chunk of each of a kind's LODs. */
class KindMeshes extends THREE.Group {
  #kind;
  #chunks;
  #materials;
  #uniforms;
  #meshesByLod;
  #collider;

  constructor(kind, model, code, uniforms) {
    super();
    this.name = kind.name;
    this.cells = new KindCells({ ...kind, cells: null });
    this.#kind = this.cells.kind;
    this.#chunks = model.chunks;
    this.#uniforms = { ...uniforms, ts_reach: { value: new THREE.Vector4() } };
    this.#materials = model.materials.map((material, number) =>
      plantMaterials(code, kind, material, model.textures[number], this.#uniforms),
    );
    this.#meshesByLod = kind.lods.map(() => []);
  }

  update(view, settings, hasShadows) {
    const isBaked = this.#uniforms.ts_baked_sun.value.some(Boolean);
    const casts = this.#kind.shadow && (this.#kind.prop || (settings.castShadows ?? !isBaked));
    this.#uniforms.ts_reach.value.fromArray(this.cells.reach(settings));
    // A plant behind the camera may throw its shadow into the picture.
    if (this.cells.update(casts && hasShadows ? { ...view, spread: Math.PI } : view, settings)) {
      this.cells.batches.forEach((batch, lod) => this.#show(batch, lod));
    }
    for (const mesh of this.children) mesh.castShadow = casts;
  }

  colliders(centre, reach) {
    const { name, collider } = this.#kind;
    if (!collider.length) return [];
    this.#collider ??= joined(collider.map((number) => this.#chunks[number]));
    const found = [];
    for (const grid of this.cells.grids) {
      const within = reach + grid.kind.radius;
      for (const cell of grid.near(centre.x, centre.z, within)) {
        const { matrices } = grid.decode(cell);
        for (let at = 0; at < matrices.length; at += 16) {
          if (centre.distanceTo(new THREE.Vector3().fromArray(matrices, at + 12)) > within) continue;
          found.push({ name, geometry: this.#collider, matrix: new THREE.Matrix4().fromArray(matrices, at) });
        }
      }
    }
    return found;
  }

  samples() {
    const matrices = new THREE.InstancedBufferAttribute(new Float32Array(16), 16);
    const extras = new THREE.InstancedInterleavedBuffer(new Float32Array(8), 8);
    const byMaterial = new Map(this.#chunks.map((chunk) => [chunk.material, chunk]));
    return Array.from(byMaterial.values(), (chunk) => this.#addMesh(chunk, matrices, extras).removeFromParent());
  }

  free() {
    [...this.children].forEach(freeMesh);
    for (const material of this.#materials.flatMap(Object.values)) material.dispose();
  }

  #show(batch, lod) {
    if (batch.count && this.#meshesByLod[lod][0]?.instanceMatrix.array !== batch.matrices) {
      // A buffer on the GPU cannot grow.
      this.#meshesByLod[lod].forEach(freeMesh);
      const matrices = new THREE.InstancedBufferAttribute(batch.matrices, 16).setUsage(THREE.DynamicDrawUsage);
      const extras = new THREE.InstancedInterleavedBuffer(batch.extras, 8).setUsage(THREE.DynamicDrawUsage);
      this.#meshesByLod[lod] = this.#kind.lods[lod].chunks.map((number) => this.#addMesh(this.#chunks[number], matrices, extras));
    }
    for (const mesh of this.#meshesByLod[lod]) {
      mesh.count = batch.count;
      mesh.visible = batch.count > 0;
    }
    const [first] = this.#meshesByLod[lod];
    if (!first?.visible) return;
    for (const [buffer, size] of [[first.instanceMatrix, 16], [first.geometry.attributes.a_ground.data, 8]]) {
      buffer.clearUpdateRanges();
      buffer.addUpdateRange(0, size * batch.count);
      buffer.needsUpdate = true;
    }
  }

  #addMesh({ attributes, indices, material }, matrices, extras) {
    const geometry = new THREE.BufferGeometry().setIndex(new THREE.BufferAttribute(indices, 1));
    for (const [name, { values, size }] of Object.entries(attributes)) {
      geometry.setAttribute(ATTRIBUTE_NAMES[name], new THREE.BufferAttribute(values, size, values instanceof Uint8Array));
    }
    geometry.setAttribute("a_ground", new THREE.InterleavedBufferAttribute(extras, 4, 0));
    geometry.setAttribute("a_foot", new THREE.InterleavedBufferAttribute(extras, 4, 4));
    const { surface, depth, distance } = this.#materials[material];
    const mesh = new THREE.InstancedMesh(geometry, surface, 0);
    mesh.name = this.name;
    mesh.instanceMatrix = matrices;
    mesh.customDepthMaterial = depth;
    mesh.customDistanceMaterial = distance;
    mesh.receiveShadow = true;
    mesh.frustumCulled = false;
    // The renderer sorts by its centre, and would otherwise work that out from every instance.
    mesh.boundingSphere = new THREE.Sphere(new THREE.Vector3().fromArray(matrices.array, 12), Infinity);
    // A ray at the terrain must find the ground, whichever plants happen to be drawn.
    mesh.raycast = () => {};
    this.add(mesh);
    // The renderer has updated the scene's matrices already.
    mesh.updateMatrixWorld();
    return mesh;
  }
}

function freeMesh(mesh) {
  mesh.removeFromParent();
  mesh.geometry.dispose();
  mesh.dispose();
}

function joined(chunks) {
  const positions = [];
  const indices = [];
  for (const chunk of chunks) {
    for (const index of chunk.indices) indices.push(index + positions.length / 3);
    for (const value of chunk.attributes.POSITION.values) positions.push(value);
  }
  return new THREE.BufferGeometry().setIndex(indices).setAttribute("position", new THREE.Float32BufferAttribute(positions, 3));
}

/** `textures` has each material's by name. */
async function loadModel(renderer, source, model, target) {
  const chunks = await readChunks(source, model);
  const uploaded = new Map();
  const dispose = () => uploaded.forEach((texture) => texture.dispose());
  const textures = [];
  try {
    for (const material of model.materials) {
      const byName = {};
      for (const { name, file, wrap } of material.textures.filter((each) => each.target === target)) {
        const key = `${wrap} ${file}`;
        if (!uploaded.has(key)) {
          uploaded.set(key, await uploadTexture(renderer, await source.texture(file), { filter: "linear", wrap }, ANISOTROPY));
        }
        byName[name] = uploaded.get(key);
      }
      textures.push(byName);
    }
  } catch (error) {
    dispose();
    throw error;
  }
  return { chunks, materials: model.materials, textures, dispose };
}
