// The plants and props of a terrain or a level, drawn as the engines' loaders draw them.
import { KindCells, windTime } from "../three/plant-cells.js";
import { bakedSun, readChunks, readPlants, shaderFeatures } from "../three/plant-files.js";
import { Program, setAnisotropy, uploadChunk, uploadTexture } from "./gl.js";
import { Solid, boxTree, transformed } from "./solid.js";
import { apart } from "./vectors.js";

const NAMES = { POSITION: "a_position", NORMAL: "a_normal", TEXCOORD_0: "a_uv0", COLOR_0: "a_color" };
// As plants.vert has them.
const FIRST_LOCATIONS = { matrices: 4, extras: 8 };
const VECTORS = { matrices: 4, extras: 2 };
const ANISOTROPY = 2;

export class Plants {
  density = 1;
  distanceScale = 1;
  wind = 1;
  // What the last frame drew.
  triangles = 0;
  drawCalls = 0;
  #kinds = new Map();
  #programs = new Map();
  #textures = new Map();
  #toWorld;
  #fromWorld;

  /** `placement` is a DOMMatrix from terrain space to the world. */
  constructor(gl, placement) {
    this.gl = gl;
    // The plants' files have Y up.
    this.#toWorld = placement.rotate(90, 0, 0);
    this.#fromWorld = this.#toWorld.inverse().toFloat64Array();
  }

  get isEmpty() {
    return this.#kinds.size === 0;
  }

  /** `shaders` are the sources of the two stages. With `decoded`, the server uncompresses the textures. */
  async add(source, shaders, target, decoded) {
    const { models, kinds } = await readPlants(source);
    for (const kind of kinds) {
      if (!this.#kinds.has(kind.id)) {
        const model = models[kind.model];
        const materials = [];
        for (const material of model.materials) {
          const values = { ...valuesOf(kind, material), ts_baked_sun: bakedSun(source.manifest) };
          for (const texture of material.textures.filter((each) => each.target === target)) {
            values[`ts_${texture.name}`] = await this.#texture(source, texture, decoded);
          }
          materials.push({ ...material, values, program: this.#program(shaders, shaderFeatures(kind, material)) });
        }
        const chunks = await readChunks(source, model);
        const lods = kind.lods.map((lod) => this.#lod(lod, chunks, materials));
        this.#kinds.set(kind.id, { cells: new KindCells(kind), lods, chunks, boxTrees: {} });
      }
      this.#kinds.get(kind.id).cells.add(kind.cells);
    }
  }

  /** A Solid for each instance within `reach` of a point in the world. `chunksOf` picks those of a kind that count. */
  solidsNear(point, reach, chunksOf) {
    const centre = transformed(this.#fromWorld, point);
    const solids = [];
    for (const { cells, chunks, boxTrees } of this.#kinds.values()) {
      const numbers = chunksOf(cells.kind);
      const meshes = numbers.map((n) => ({ positions: chunks[n].attributes.POSITION.values, indices: chunks[n].indices }));
      for (const grid of numbers.length ? cells.grids : []) {
        const within = reach + grid.kind.radius;
        for (const cell of grid.near(centre[0], centre[2], within)) {
          const { matrices } = grid.decode(cell);
          for (let at = 0; at < matrices.length; at += 16) {
            if (apart(centre, matrices.subarray(at + 12, at + 15)) > within) continue;
            const placement = this.#toWorld.multiply(DOMMatrix.fromFloat32Array(matrices.slice(at, at + 16)));
            solids.push(new Solid((boxTrees[numbers] ??= boxTree(meshes)), placement));
          }
        }
      }
    }
    return solids;
  }

  /** `light` has the ground's uniforms for it. */
  draw(camera, light) {
    const { gl } = this;
    const inTerrain = (vector, w) => transformed(this.#fromWorld, vector, w);
    const view = {
      eye: inTerrain(camera.eye, 1),
      forward: inTerrain(camera.through([0, 0]), 0),
      spread: Math.atan((camera.spread / 2) * Math.hypot(1, camera.aspect)),
    };
    const common = {
      ...light,
      ts_sun_direction: inTerrain(light.ts_sun_direction, 0),
      ts_eye: [...view.eye, windTime()],
      ts_to_clip: new DOMMatrix(camera.viewProjection()).multiply(this.#toWorld).toFloat32Array(),
    };
    const draws = [...this.#kinds.values()].flatMap((kind) => this.#drawsOf(kind, view));
    const order = ({ material }) => ["opaque", "cutout", "blend"].indexOf(material.alpha);
    draws.sort((a, b) => order(a) - order(b));
    gl.blendFuncSeparate(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA, gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    for (const { material, vertexArray, indexCount, count, reach } of draws) {
      this.#setState(material);
      material.program.set({ ...common, ...material.values, ts_reach: reach });
      gl.bindVertexArray(vertexArray);
      gl.drawElementsInstanced(gl.TRIANGLES, indexCount, gl.UNSIGNED_SHORT, 0, count);
    }
    this.#setState({ alpha: "opaque" });
    this.drawCalls = draws.length;
    this.triangles = draws.reduce((sum, { indexCount, count }) => sum + (count * indexCount) / 3, 0);
  }

  #drawsOf({ cells, lods }, view) {
    const { gl } = this;
    const hasChanged = cells.update(view, this);
    const reach = cells.reach(this);
    return cells.batches.flatMap((batch, lod) => {
      for (const [name, buffer] of hasChanged ? Object.entries(lods[lod].buffers) : []) {
        gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
        gl.bufferData(gl.ARRAY_BUFFER, batch[name].subarray(0, 4 * VECTORS[name] * batch.count), gl.DYNAMIC_DRAW);
      }
      return batch.count ? lods[lod].meshes.map((mesh) => ({ ...mesh, count: batch.count, reach })) : [];
    });
  }

  #setState({ alpha, double_sided }) {
    const { gl } = this;
    gl[double_sided ? "disable" : "enable"](gl.CULL_FACE);
    gl[alpha === "blend" ? "enable" : "disable"](gl.BLEND);
    gl.depthMask(alpha !== "blend");
  }

  #lod(lod, chunks, materials) {
    const { gl } = this;
    const buffers = { matrices: gl.createBuffer(), extras: gl.createBuffer() };
    const meshes = lod.chunks.map((number) => {
      const { attributes, indices, material } = chunks[number];
      const renamed = Object.entries(attributes).map(([name, { values, size }]) => [
        NAMES[name],
        { size, values: values instanceof Uint8Array ? Float32Array.from(values, (byte) => byte / 255) : values },
      ]);
      const mesh = uploadChunk(gl, { attributes: Object.fromEntries(renamed), indices });
      for (const [name, buffer] of Object.entries(buffers)) {
        gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
        for (let vector = 0; vector < VECTORS[name]; vector++) {
          const location = FIRST_LOCATIONS[name] + vector;
          gl.enableVertexAttribArray(location);
          gl.vertexAttribPointer(location, 4, gl.FLOAT, false, 16 * VECTORS[name], 16 * vector);
          gl.vertexAttribDivisor(location, 1);
        }
      }
      return { ...mesh, material: materials[material] };
    });
    return { buffers, meshes };
  }

  #program(shaders, features) {
    const defines = features.map((name) => `#define ${name}\n`).join("");
    if (!this.#programs.has(defines)) {
      this.#programs.set(defines, new Program(this.gl, ...shaders.map((code) => code.replace("// TS_DEFINES", defines))));
    }
    return this.#programs.get(defines);
  }

  async #texture(source, { file, wrap }, decoded) {
    const key = `${source.checksumOf(file)} ${wrap}`;
    if (!this.#textures.has(key)) {
      this.#textures.set(key, await uploadTexture(this.gl, await source.texture(file, decoded), { filter: "linear", wrap }));
      setAnisotropy(this.gl, this.#textures.get(key), ANISOTROPY);
    }
    return this.#textures.get(key);
  }
}

function valuesOf(kind, material) {
  return {
    ts_color: material.color,
    ts_emission_color: [...material.emission, 0],
    ts_look: [kind.ground_color, kind.foot_blend, material.roughness, material.cutoff],
  };
}
