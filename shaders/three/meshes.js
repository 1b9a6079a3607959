// Terrain Splat: an export's geometry as chunks in terrain space, Z up. SPDX-License-Identifier: MIT
// A chunk is { attributes: { name: { values, size } }, indices }, with the names of terrain.vert.
// One that is no plain ground also has the `kind` of its surface.

const CHUNK_CELLS = 128;
const NAMES = { POSITION: "a_position", NORMAL: "a_normal", COLOR_0: "a_color" };
const ARRAYS = { float: Float32Array, byte: Uint8Array };

function attributeSizes(manifest) {
  return [
    ["a_position", 3],
    ["a_normal", 3],
    ...manifest.uv_maps.map((_, number) => [`a_uv${number}`, 2]),
    ...(manifest.vertex_colors ? [["a_color", 4]] : []),
  ];
}

/** The chunks of a tile's `mesh` or its `lods`, by their offsets. It turns `buffer` from glTF's axes in place. */
export function shippedChunks(groundLayout, mesh, buffer) {
  return mesh.chunks.map(({ offset, vertices, triangles, kind, attributes: layout = groundLayout }) => {
    const vertexBytes = layout.reduce((sum, { type, size }) => sum + ARRAYS[type].BYTES_PER_ELEMENT * size, 0);
    if (offset + vertices * vertexBytes + triangles * 6 > buffer.byteLength) {
      throw new Error(`${mesh.file} is cut short; export again`);
    }
    const attributes = {};
    for (const { name, type, size } of layout) {
      const stored = new ARRAYS[type](buffer, offset, vertices * size);
      const values = type === "byte" ? new Float32Array(stored) : stored;
      for (let at = 0; type === "byte" && at < values.length; at++) values[at] /= 255;
      const isUv = name.startsWith("TEXCOORD"), isVector = name === "POSITION" || name === "NORMAL";
      for (let y = 1; y < values.length; y += size) {
        if (isUv) values[y] = 1 - values[y];
        if (!isVector) continue;
        const up = values[y];
        values[y] = -values[y + 1];
        values[y + 1] = up;
      }
      attributes[NAMES[name] ?? name.replace("TEXCOORD_", "a_uv")] = { values, size };
      offset += stored.byteLength;
    }
    return { attributes, indices: new Uint16Array(buffer, offset, triangles * 3), kind };
  });
}

/** Normals from a chunk's own triangles. Where a normal map lights the ground, only shadows use them. */
export function faceNormals({ attributes, indices }) {
  const at = attributes.a_position.values, normals = new Float32Array(at.length);
  for (let first = 0; first < indices.length; first += 3) {
    const a = 3 * indices[first], b = 3 * indices[first + 1], c = 3 * indices[first + 2];
    for (let axis = 0; axis < 3; axis++) {
      const u = (axis + 1) % 3, v = (axis + 2) % 3;
      const part = (at[b + u] - at[a + u]) * (at[c + v] - at[a + v]) - (at[b + v] - at[a + v]) * (at[c + u] - at[a + u]);
      normals[a + axis] += part;
      normals[b + axis] += part;
      normals[c + axis] += part;
    }
  }
  for (let x = 0; x < normals.length; x += 3) {
    const length = Math.sqrt(normals[x] ** 2 + normals[x + 1] ** 2 + normals[x + 2] ** 2) || 1;
    for (let axis = 0; axis < 3; axis++) normals[x + axis] /= length;
  }
  return normals;
}

/** All tiles' heightmaps as one grid, so that neighbours get the same positions and normals along their border. */
export class HeightGrid {
  /** `buffers` are the tiles' RAW files. The mesh skips heights to stay within `maxCells` a side. */
  constructor(manifest, buffers, maxCells) {
    const { width, height } = manifest.heightmap, last = manifest.tiles.at(-1);
    this.manifest = manifest;
    this.columns = (width - 1) * (last.column + 1);
    this.rows = (height - 1) * (last.row + 1);
    this.step = Math.ceil(Math.max(this.columns, this.rows) / maxCells);
    this.words = new Uint16Array((this.columns + 1) * (this.rows + 1));
    manifest.tiles.forEach((tile, number) => {
      if (buffers[number].byteLength !== 2 * width * height) {
        throw new Error(`${tile.heightmap.raw} has the wrong size; export again`);
      }
      for (let row = 0; row < height; row++) {
        const start = (tile.row * (height - 1) + row) * (this.columns + 1) + tile.column * (width - 1);
        this.words.set(new Uint16Array(buffers[number], 2 * row * width, width), start);
      }
    });
  }

  /** It builds one row of vertices after each `await pause()`. */
  async chunks(tile, pause) {
    const { width, height } = this.manifest.heightmap;
    const chunks = [];
    for (const rows of this.#runs(tile.row, height - 1)) {
      for (const columns of this.#runs(tile.column, width - 1)) chunks.push(await this.#chunk(rows, columns, pause));
    }
    return chunks;
  }

  /** Normals for a shipped chunk, from the nearest heights. */
  normalsOf({ attributes }) {
    const { min, max } = this.manifest.bounds, at = attributes.a_position.values, normals = new Float32Array(at.length);
    for (let x = 0; x < at.length; x += 3) {
      const column = Math.round(((at[x] - min[0]) / (max[0] - min[0])) * this.columns);
      const row = Math.round(((max[1] - at[x + 1]) / (max[1] - min[1])) * this.rows);
      normals.set(this.#normal(row, column, 1), x);
    }
    return normals;
  }

  #height(row, column) {
    const [low, high] = this.manifest.heightmap.range;
    return low + ((high - low) * this.words[row * (this.columns + 1) + column]) / 65535;
  }

  #normal(row, column, step) {
    const { min, max } = this.manifest.bounds;
    const above = Math.max(row - step, 0), below = Math.min(row + step, this.rows);
    const left = Math.max(column - step, 0), right = Math.min(column + step, this.columns);
    const width = ((right - left) * (max[0] - min[0])) / this.columns;
    const depth = ((below - above) * (max[1] - min[1])) / this.rows;
    const x = (this.#height(row, left) - this.#height(row, right)) / width;
    const y = (this.#height(below, column) - this.#height(above, column)) / depth;
    const length = Math.sqrt(x * x + y * y + 1);
    return [x / length, y / length, 1 / length];
  }

  /** Along one axis of a tile, each chunk's grid lines. */
  #runs(tileNumber, cells) {
    const count = Math.ceil(cells / this.step), runs = [];
    const lines = Array.from({ length: count + 1 }, (_, n) => tileNumber * cells + Math.min(n * this.step, cells));
    for (let first = 0; first < count; first += CHUNK_CELLS) runs.push(lines.slice(first, first + CHUNK_CELLS + 1));
    return runs;
  }

  async #chunk(rows, columns, pause) {
    const { bounds: { min, max }, uv_maps } = this.manifest;
    const cellWidth = (max[0] - min[0]) / this.columns, cellDepth = (max[1] - min[1]) / this.rows;
    const attributes = {}, indices = [];
    for (const [name, size] of attributeSizes(this.manifest)) {
      attributes[name] = { values: new Float32Array(rows.length * columns.length * size).fill(1), size };
    }
    let vertex = 0;
    for (const row of rows) {
      await pause();
      for (const column of columns) {
        const position = [min[0] + column * cellWidth, max[1] - row * cellDepth, this.#height(row, column)];
        attributes.a_position.values.set(position, 3 * vertex);
        attributes.a_normal.values.set(this.#normal(row, column, this.step), 3 * vertex);
        for (let map = 0; map < uv_maps.length; map++) {
          attributes[`a_uv${map}`].values.set([column / this.columns, 1 - row / this.rows], 2 * vertex);
        }
        if (row > rows[0] && column > columns[0]) {
          const over = vertex - columns.length;
          indices.push(vertex - 1, vertex, over, vertex - 1, over, over - 1);
        }
        vertex++;
      }
    }
    return { attributes, indices: new Uint16Array(indices) };
  }
}
