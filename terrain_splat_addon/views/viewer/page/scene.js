// A terrain or a level on the GPU, drawn with either shader.
import { DEFAULT_SUN, inBatches } from "../three/export.js";
import { DrawnChunk, frustumOf } from "./chunk.js";
import { classicWeights } from "./classic.js";
import { Program, setAnisotropy, uploadTexture } from "./gl.js";
import { Ground } from "./ground.js";
import { Plants } from "./plants.js";
import { boxAround, transformed } from "./solid.js";

const ANISOTROPY = 8;

function lightOf({ light }, lit) {
  const { direction, color, sky_color } = light?.sun ?? DEFAULT_SUN;
  return { ts_sun_direction: direction, ts_sun_color: lit ? color : [0, 0, 0], ts_ambient: lit ? sky_color : [1, 1, 1] };
}

function isMirrored({ placement: [a, b, c, , d, e, f, , g, h, i] }) {
  return a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g) < 0;
}

export class Scene {
  #programs = {};
  // By checksum and sampling, so that a level's arrays are on the GPU once.
  #textures = new Map();
  terrains = [];
  chunks = [];
  isLit = true;
  /** The `triangles` and `drawCalls` of the last frame, plants and props included. */
  drawn = { triangles: 0, drawCalls: 0 };

  /** `sources` are one terrain's export, or those of a level. */
  constructor(gl, sources) {
    this.gl = gl;
    this.sources = sources;
    [this.source] = sources;
    // A level's terrains have one space and one placement.
    const { placement } = this.source.manifest;
    this.placement = new DOMMatrix(placement.map((_, n) => placement[4 * (n % 4) + (n >> 2)]));
    this.plants = new Plants(gl, this.placement);
  }

  /** With `decoded`, the server uncompresses the textures. `say` hears how far it has come. */
  async load(target, decoded, say) {
    const { gl, sources } = this, meshes = [];
    for (const source of sources) meshes.push(...(await this.#add(source, target, decoded, say)));
    this.target = target;
    this.decoded = decoded;
    this.ground = new Ground(this.placement, boxAround(sources.map(({ manifest }) => manifest.bounds)), meshes, this.plants);
    this.triangles = meshes.reduce((sum, { indices }) => sum + indices.length / 3, 0);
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
      ts_placement: this.placement.toFloat32Array(),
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
    const tileLods = await inBatches(manifest.tiles, (tile) => source.tileLods(tile));
    tileChunks.forEach((chunks, tile) => {
      chunks.forEach((chunk, number) => {
        const recedes = shaders.far && (manifest.kinds.find(({ name }) => name === chunk.kind)?.far ?? true);
        const lods = tileLods[tile].filter((lod) => lod.chunk === number);
        const drawn = new DrawnChunk(gl, chunk, lods, recedes ? manifest.far_distance : Infinity);
        this.chunks.push(Object.assign(drawn, { terrain, values: tileValues[tile] }));
      });
    });
    if (shaders.plants) say("Loading the plants…");
    await this.plants.add(source, shaders.plants, target, decoded);
    return tileChunks.flat();
  }

  /** The bytes that a game holds for the level, by the export's figures. An older version's export has none. */
  get memory() {
    const sizes = this.sources.map(({ manifest }) => manifest.memory?.[this.target]);
    return sizes.every(Boolean) ? sizes.reduce((sum, { own }) => sum + own, sizes[0].shared) : null;
  }

  /** Each terrain's programs of "indexed" or "classic". The classic maps are large, so they wait until asked for. */
  programs(shader) {
    const build = async () => {
      const byText = {};
      for (const { source, tileValues } of shader === "classic" ? this.terrains : []) {
        for (const [number, tile] of source.manifest.tiles.entries()) {
          tileValues[number].ts_classic_weights ??= await classicWeights(this.gl, source, tile);
        }
      }
      const compiled = (sources) => (byText[sources] ??= new Program(this.gl, ...sources));
      return this.terrains.map(({ shaders }) => ({
        ...Object.fromEntries(Object.entries(shaders.kinds).map(([kind, sources]) => [kind, compiled(sources)])),
        near: compiled(shaders[shader]),
        far: compiled((shader === "indexed" && shaders.far) || shaders[shader]),
      }));
    };
    return (this.#programs[shader] ??= build().catch((error) => {
      delete this.#programs[shader];
      throw error;
    }));
  }

  /** Only the layer arrays: on the control maps it would mix the weights of different layers. */
  setAnisotropic(on) {
    for (const array of new Set(this.terrains.flatMap(({ values }) => [values.ts_albedo, values.ts_normal]))) {
      if (array) setAnisotropy(this.gl, array, on ? ANISOTROPY : 1);
    }
  }

  draw(programs, camera) {
    const { gl, plants } = this;
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    const light = lightOf(this.source.manifest, this.isLit);
    const view = { ...light, ts_camera: camera.eye, ts_view_projection: camera.viewProjection() };
    const draws = this.#drawsFor(view);
    let last;
    for (const { chunk, mesh, shader } of draws) {
      const { values, block } = this.terrains[chunk.terrain];
      const program = programs[chunk.terrain][shader];
      const isNew = program !== last?.program || chunk.terrain !== last.terrain;
      if (isNew) {
        program.set({ ...values, ...view });
        gl.bindBufferBase(gl.UNIFORM_BUFFER, 0, block);
      }
      if (isNew || chunk.values !== last.values) program.set(chunk.values);
      last = { program, terrain: chunk.terrain, values: chunk.values };
      gl.bindVertexArray(mesh.vertexArray);
      gl.drawElements(gl.TRIANGLES, mesh.indexCount, gl.UNSIGNED_SHORT, 0);
    }
    plants.draw(camera, light);
    const triangles = draws.reduce((sum, { mesh }) => sum + mesh.indexCount / 3, plants.triangles);
    this.drawn = { triangles, drawCalls: draws.length + plants.drawCalls };
  }

  /** The chunks in view come nearest first, as in an engine, so that hidden ground is not shaded. */
  #drawsFor({ ts_camera, ts_view_projection }) {
    const frustum = frustumOf(new DOMMatrix(ts_view_projection).multiply(this.placement).toFloat64Array());
    const eye = transformed(this.placement.inverse().toFloat64Array(), ts_camera);
    const inView = this.chunks.filter((chunk) => chunk.isIn(frustum));
    return inView.map((chunk) => chunk.seenFrom(eye)).sort((a, b) => a.distance - b.distance);
  }
}
