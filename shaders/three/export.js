// Terrain Splat: fetch an export's parts, for any WebGL 2 renderer. SPDX-License-Identifier: MIT
import { parseKtx2 } from "./ktx2.js";
import { HeightGrid, faceNormals, shippedChunks } from "./meshes.js";

const FORMAT = 3;
// Best first, by how a format's name starts, with the extension that each needs.
const CODECS = {
  astc: "WEBGL_compressed_texture_astc",
  bc7: "EXT_texture_compression_bptc",
  etc2: "WEBGL_compressed_texture_etc",
  rgba8: null,
};
const TARGET_OF_CODEC = { astc: "android", bc7: "desktop", etc2: "android-etc2", rgba8: "raw" };
// Browsers fail requests when thousands wait at once.
const AT_ONCE = 8;
const MILLISECONDS_A_FRAME = 3;

// For a level that has no sun of its own.
export const DEFAULT_SUN = { direction: [2 / 3, -1 / 3, 2 / 3], color: [1, 1, 1], sky_color: [0.25, 0.25, 0.25] };

export const nextFrame = () => new Promise(requestAnimationFrame);

let workStart = -Infinity;
let waiting = null;

/** Await it before each small step of a load. It waits for the next frame once this one has had its share. */
export async function pace() {
  while (performance.now() - workStart > MILLISECONDS_A_FRAME) {
    await (waiting ??= nextFrame().then(() => {
      waiting = null;
      workStart = performance.now();
    }));
  }
}

/** A file's bytes. Every failure names it. */
async function fetched(url, options) {
  const failing = (cause) => () => {
    throw new Error(`${url.pathname}: ${cause}`);
  };
  const response = await fetch(url, options).catch(failing("the server does not answer"));
  if (response.ok) return response.arrayBuffer().catch(failing("the download broke off"));
  const cause = response.status === 404 ? "; the file is missing" : "";
  throw new Error(`${url.pathname}: ${response.status} ${response.statusText}${cause}`);
}

export async function fetchJson(url) {
  const text = new TextDecoder().decode(await fetched(url, { cache: "no-cache" }));
  try {
    return JSON.parse(text);
  } catch {
    throw new Error(`${url.pathname} is cut short, or is not JSON; export again`);
  }
}

async function sha256(buffer) {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", buffer));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export async function inBatches(items, load) {
  const results = [];
  for (let first = 0; first < items.length; first += AT_ONCE) {
    results.push(...(await Promise.all(items.slice(first, first + AT_ONCE).map(load))));
  }
  return results;
}

/** The manifest's targets that this device loads, best first. Asking switches the extensions on. */
export function loadableTargets(manifest, gl) {
  return Object.entries(CODECS).flatMap(([codec, extension]) =>
    manifest.targets.filter(
      (target) =>
        manifest.arrays_by_target[target].albedo_format.startsWith(codec) && (!extension || gl.getExtension(extension)),
    ),
  );
}

export function pickTarget(manifest, gl, wanted) {
  const target = loadableTargets(manifest, gl).find((each) => !wanted || each === wanted);
  if (target) return target;
  if (wanted && !manifest.targets.includes(wanted)) {
    throw new Error(`The export has no target ${wanted}, only ${manifest.targets.join(", ")}.`);
  }
  const [best] = Object.entries(CODECS).find(([, extension]) => !extension || gl.getExtension(extension));
  throw new Error(
    `This device cannot load the target ${wanted ?? manifest.targets.join(" or ")}. ` +
      `Export again with --target ${TARGET_OF_CODEC[best]} as well.`,
  );
}

export class Export {
  #grid;

  /** `url` is that of terrain.json, or of its folder. With `verify`, each file is held to its checksum. */
  static async open(url, verify = false) {
    url = new URL(url, document.baseURI);
    if (!url.pathname.endsWith(".json")) url.pathname = url.pathname.replace(/\/?$/, "/terrain.json");
    const manifest = await fetchJson(url);
    if (!manifest?.tiles) throw new Error(`${url.pathname} was not written by Terrain Splat`);
    if (manifest.format !== FORMAT) {
      throw new Error(`${url.pathname} is a format ${manifest.format} export; this loader reads ${FORMAT}, so export again`);
    }
    return new Export(url, manifest, verify);
  }

  constructor(url, manifest, verify) {
    this.url = url;
    this.manifest = manifest;
    // Browsers make checksums only on HTTPS and on localhost.
    this.verify = verify && isSecureContext;
  }

  checksumOf(name) {
    return this.manifest.files[name] ?? this.manifest.shared_files?.[name];
  }

  /** The checksum in the address keeps a browser's cache from mixing two exports. */
  urlOf(name) {
    const url = new URL(name, this.url);
    url.searchParams.set("v", this.checksumOf(name)?.slice(0, 16));
    return url;
  }

  async bytes(name) {
    const buffer = await fetched(this.urlOf(name)).catch(this.#withAdvice(name));
    if (this.verify && (await sha256(buffer)) !== this.checksumOf(name)) {
      throw new Error(`${name} does not match its checksum: it is damaged, or the export changed. Reload, or export again.`);
    }
    return buffer;
  }

  /** The game's own shader code, which terrains that share their layers also share. It has no checksum. */
  get customUrl() {
    return new URL(this.manifest.shared_files ? "../shared_layers/custom.glsl" : "custom.glsl", this.url);
  }

  async customCode() {
    return new TextDecoder().decode(await fetched(this.customUrl, { cache: "no-cache" }).catch(this.#withAdvice("../")));
  }

  #withAdvice(name) {
    return (error) => {
      const isShared = this.manifest.shared_files && name.startsWith("../");
      if (isShared) error.message += ". Shared layers lie beside the export's folder: serve the one above.";
      throw error;
    };
  }

  async texture(name) {
    return parseKtx2(await this.bytes(name), name);
  }

  #maps(place) {
    return this.manifest.maps.filter((map) => map.place === place);
  }

  /** The textures that all tiles read, as { uniform, file, filter, wrap }. */
  samplers(target) {
    const arrays = this.manifest.arrays_by_target[target];
    return listed([
      ["ts_albedo", arrays.albedo, "linear", "repeat"],
      ["ts_normal", arrays.normal, "linear", "repeat"],
      ...this.#maps("target").map(({ name, filter, wrap }) => [`ts_${name}`, arrays[name], filter, wrap]),
      ...this.manifest.stages.map((stage, n) => [`ts_stage${n}`, arrays.stages[n], stage.filter, stage.wrap]),
    ]);
  }

  /** A tile's own textures. The filters "index" and "weights" never mix two levels. */
  tileSamplers(tile, target, far = false) {
    return listed([
      ["ts_index_map", tile.control.index_map, "index", "clamp"],
      ["ts_weight_map", tile.control.weight_map, "weights", "clamp"],
      ...this.#maps("tile").map(({ name, filter, wrap }) => [
        `ts_${name}`, (far || name !== "color_map") && tile[name]?.[target], filter, wrap,
      ]),
    ]);
  }

  /** For each tile, its chunks: the exported mesh, or else one from the heightmap of at most `maxCells` a side. */
  async tileChunks(maxCells = 1024) {
    const { manifest } = this;
    if (manifest.tiles[0].mesh) {
      return inBatches(manifest.tiles, (tile) => (tile.mesh.file ? this.shippedChunks(tile, tile.mesh) : []));
    }
    const grid = await this.#heightGrid(maxCells);
    return inBatches(manifest.tiles, (tile) => grid.chunks(tile, pace));
  }

  /** A tile's lower-detail chunks, each with the `chunk` that it stands in for, and from what `distance`. */
  async tileLods(tile) {
    const lods = tile.mesh?.lods;
    if (!lods) return [];
    const chunks = await this.shippedChunks(tile, lods);
    return chunks.map((each, n) => ({ ...each, chunk: lods.chunks[n].chunk, distance: lods.chunks[n].distance }));
  }

  /** The chunks of a tile's `mesh`, or of its `lods`. */
  async shippedChunks(tile, mesh) {
    const buffer = await this.bytes(mesh.file), chunks = [];
    for (const entry of mesh.chunks) {
      await pace();
      chunks.push(...shippedChunks(tile.mesh.attributes, { file: mesh.file, chunks: [entry] }, buffer));
    }
    for (const chunk of chunks.filter(({ attributes }) => !attributes.a_normal)) {
      const grid = tile.normal_map ? null : await (this.#grid ??= this.#heightGrid(1));
      await pace();
      const values = grid ? grid.normalsOf(chunk) : faceNormals(chunk);
      chunk.attributes.a_normal = { values, size: 3 };
    }
    return chunks;
  }

  async #heightGrid(maxCells) {
    const buffers = await inBatches(this.manifest.tiles, (tile) => this.bytes(tile.heightmap.raw));
    return new HeightGrid(this.manifest, buffers, maxCells);
  }
}

function listed(rows) {
  return rows.filter(([, file]) => file).map(([uniform, file, filter, wrap]) => ({ uniform, file, filter, wrap }));
}
