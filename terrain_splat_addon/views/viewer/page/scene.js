// A terrain or a level on the GPU, drawn with either shader.
import { DEFAULT_SUN, inBatches } from "../three/export.js";
import { classicWeights } from "./classic.js";
import { Program, setAnisotropic, uploadChunk, uploadTexture } from "./gl.js";
import { Ground } from "./ground.js";
import { Plants } from "./plants.js";

function lightOf({ light }, lit) {
  const { direction, color, sky_color } = light?.sun ?? DEFAULT_SUN;
  return { ts_sun_direction: direction, ts_sun_color: lit ? color : [0, 0, 0], ts_ambient: lit ? sky_color : [1, 1, 1] };
}

function isMirrored({ placement: [a, b, c, , d, e, f, , g, h, i] }) {
  return a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g) < 0;
}

/** A level's terrains have one space and one placement. */
function extentOf(manifests) {
  const corner = (name, pick) => [0, 1, 2].map((axis) => pick(...manifests.map(({ bounds }) => bounds[name][axis])));
  return { placement: manifests[0].placement, bounds: { min: corner("min", Math.min), max: corner("max", Math.max) } };
}

export class Scene {
  #programs = {};
  // By checksum and sampling, so that a level's arrays are on the GPU once.
  #textures = new Map();
  terrains = [];
  chunks = [];

  /** `sources` are one terrain's export, or those of a level. */
  constructor(gl, sources) {
    this.gl = gl;
    this.sources = sources;
    this.plants = new Plants(gl);
    [this.source] = sources;
  }

  /** With `decoded`, the server uncompresses the textures. `say` hears how far it has come. */
  async load(target, decoded, say) {
    const { gl, sources } = this, meshes = [];
    for (const source of sources) meshes.push(...(await this.#add(source, target, decoded, say)));
    this.ground = new Ground(extentOf(sources.map(({ manifest }) => manifest)), meshes);
    for (const chunk of this.chunks) chunk.centre = this.ground.toWorld(chunk.centre);
    this.triangles = this.chunks.reduce((sum, chunk) => sum + chunk.indexCount / 3, 0);
    gl.enable(gl.DEPTH_TEST);
    gl.enable(gl.CULL_FACE);
    gl.frontFace(isMirrored(this.source.manifest) ? gl.CW : gl.CCW);
  }

  /** Upload a terrain, and return its chunks. */
  async #add(source, target, decoded, say) {
    const { gl } = this, { manifest } = source;
    const upload = async (sampler) => {
      const onLayer = (layer) => say(`Loading ${manifest.layers[layer].name}…`);
      return uploadTexture(gl, await source.texture(sampler.file, decoded), sampler, onLayer);
    };
    const textures = async (samplers) => {
      const loaded = {};
      for (const sampler of samplers) {
        const key = `${source.checksumOf(sampler.file)} ${sampler.filter} ${sampler.wrap}`;
        if (!this.#textures.has(key)) this.#textures.set(key, upload(sampler));
        loaded[sampler.uniform] = await this.#textures.get(key);
      }
      return loaded;
    };
    const shaders = await source.shaders(target);
    const values = {
      ...manifest.uniforms,
      ...(await textures(source.samplers(target))),
      ts_placement: manifest.placement.map((_, n) => manifest.placement[4 * (n % 4) + (n >> 2)]),
    };
    say("Loading the mesh…");
    const tileValues = await inBatches(manifest.tiles, async (tile) => ({
      ...tile.uniforms,
      ...(await textures(source.tileSamplers(tile, target, Boolean(shaders.far)))),
    }));
    const block = gl.createBuffer(), tileChunks = await source.tileChunks();
    gl.bindBuffer(gl.UNIFORM_BUFFER, block);
    gl.bufferData(gl.UNIFORM_BUFFER, new Float32Array(shaders.block), gl.STATIC_DRAW);
    const terrain = this.terrains.push({ source, shaders, values, tileValues, block }) - 1;
    tileChunks.forEach((chunks, tile) => {
      for (const chunk of chunks) {
        const positions = chunk.attributes.a_position.values, centre = mean(positions);
        // No part of a chunk switches to the colour map early.
        const { kind } = chunk, recedes = manifest.kinds.find(({ name }) => name === kind)?.far ?? true;
        const farStart = shaders.far && recedes ? manifest.far_distance + reachFrom(centre, positions) : Infinity;
        this.chunks.push({ ...uploadChunk(gl, chunk), terrain, values: tileValues[tile], centre, farStart, kind });
      }
    });
    if (shaders.plants) say("Loading the plants…");
    await this.plants.add(source, shaders.plants, target, decoded);
    return tileChunks.flat();
  }

  /** Each terrain's `near` and `far` programs of "indexed" or "classic". The classic maps are large, so they wait until asked for. */
  async program(shader) {
    const build = async () => {
      const byText = {};
      for (const { source, tileValues } of shader === "classic" ? this.terrains : []) {
        for (const [number, tile] of source.manifest.tiles.entries()) {
          tileValues[number].ts_classic_weights = await classicWeights(this.gl, source, tile);
        }
      }
      const compiled = (sources) => (byText[sources] ??= new Program(this.gl, ...sources));
      return this.terrains.map(({ shaders }) => ({
        ...Object.fromEntries(Object.entries(shaders.kinds).map(([kind, sources]) => [kind, compiled(sources)])),
        near: compiled(shaders[shader]),
        far: compiled((shader === "indexed" && shaders.far) || shaders[shader]),
      }));
    };
    return (this.#programs[shader] ??= await build());
  }

  /** Only the layer arrays: on the control maps it would mix the weights of different layers. */
  setAnisotropic(on) {
    for (const array of new Set(this.terrains.flatMap(({ values }) => [values.ts_albedo, values.ts_normal]))) {
      if (array) setAnisotropic(this.gl, array, on);
    }
  }

  draw(programs, camera, lit, withPlants) {
    const { gl } = this, { eye } = camera, width = gl.drawingBufferWidth, height = gl.drawingBufferHeight;
    gl.viewport(0, 0, width, height);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    const view = { ts_camera: eye, ts_view_projection: camera.viewProjection(width / height) };
    // Near chunks first, as engines do, so that hidden ground is not shaded.
    const distance = ({ centre }) => Math.hypot(centre[0] - eye[0], centre[1] - eye[1], centre[2] - eye[2]);
    let last;
    for (const chunk of this.chunks.sort((a, b) => distance(a) - distance(b))) {
      const { values, block } = this.terrains[chunk.terrain];
      const program = programs[chunk.terrain][distance(chunk) < chunk.farStart ? (chunk.kind ?? "near") : "far"];
      const isNew = program !== last?.program || chunk.terrain !== last.terrain;
      if (isNew) {
        program.set({ ...values, ...view, ...lightOf(this.source.manifest, lit) });
        gl.bindBufferBase(gl.UNIFORM_BUFFER, 0, block);
      }
      if (isNew || chunk.values !== last.values) program.set(chunk.values);
      last = { program, terrain: chunk.terrain, values: chunk.values };
      gl.bindVertexArray(chunk.vertexArray);
      gl.drawElements(gl.TRIANGLES, chunk.indexCount, gl.UNSIGNED_SHORT, 0);
    }
    if (withPlants) this.plants.draw(camera, this.ground.placement, lightOf(this.source.manifest, lit));
  }
}

function mean(positions) {
  const sum = [0, 0, 0];
  for (let at = 0; at < positions.length; at++) sum[at % 3] += positions[at];
  return sum.map((value) => (3 * value) / positions.length);
}

function reachFrom([x, y, z], positions) {
  let squared = 0;
  for (let at = 0; at < positions.length; at += 3) {
    squared = Math.max(squared, (positions[at] - x) ** 2 + (positions[at + 1] - y) ** 2 + (positions[at + 2] - z) ** 2);
  }
  return Math.sqrt(squared);
}
