// Terrain Splat: an export's geometry as chunks in terrain space, Z up. SPDX-License-Identifier: MIT
// A chunk is { attributes: { name: { values, size } }, indices }, with the names of terrain.vert.

const CHUNK_CELLS = 128;

function attributeSizes(manifest) {
  return [
    ["a_position", 3],
    ["a_normal", 3],
    ...manifest.uv_maps.map((_, number) => [`a_uv${number}`, 2]),
    ...(manifest.vertex_colors ? [["a_color", 4]] : []),
  ];
}

/** The chunks of a tile's `mesh` or its `lods`, by their offsets. It turns `buffer` from glTF's axes in place. */
export function shippedChunks(manifest, mesh, buffer) {
  const vertexBytes = attributeSizes(manifest).reduce((sum, [, size]) => sum + 4 * size, 0);
  return mesh.chunks.map(({ offset, vertices, triangles }) => {
    if (offset + vertices * vertexBytes + triangles * 6 > buffer.byteLength) {
      throw new Error(`${mesh.file} is cut short; export again`);
    }
    const attributes = {};
    for (const [name, size] of attributeSizes(manifest)) {
      const values = new Float32Array(buffer, offset, vertices * size);
      for (let y = 1; y < values.length; y += size) {
        if (size === 2) values[y] = 1 - values[y];
        if (size === 3) [values[y], values[y + 1]] = [-values[y + 1], values[y]];
      }
      attributes[name] = { values, size };
      offset += values.byteLength;
    }
    return { attributes, indices: new Uint16Array(buffer, offset, triangles * 3) };
  });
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

  chunks(tile) {
    const { width, height } = this.manifest.heightmap;
    return this.#runs(tile.row, height - 1).flatMap((rows) =>
      this.#runs(tile.column, width - 1).map((columns) => this.#chunk(rows, columns)),
    );
  }

  /** Along one axis of a tile, each chunk's grid lines. */
  #runs(tileNumber, cells) {
    const count = Math.ceil(cells / this.step), runs = [];
    const lines = Array.from({ length: count + 1 }, (_, n) => tileNumber * cells + Math.min(n * this.step, cells));
    for (let first = 0; first < count; first += CHUNK_CELLS) runs.push(lines.slice(first, first + CHUNK_CELLS + 1));
    return runs;
  }

  #chunk(rows, columns) {
    const { bounds: { min, max }, heightmap: { range: [low, high] }, uv_maps } = this.manifest;
    const cellWidth = (max[0] - min[0]) / this.columns, cellDepth = (max[1] - min[1]) / this.rows;
    const z = (row, column) => low + ((high - low) * this.words[row * (this.columns + 1) + column]) / 65535;
    const attributes = {}, indices = [];
    for (const [name, size] of attributeSizes(this.manifest)) {
      attributes[name] = { values: new Float32Array(rows.length * columns.length * size).fill(1), size };
    }
    let vertex = 0;
    for (const row of rows) {
      const above = Math.max(row - this.step, 0), below = Math.min(row + this.step, this.rows);
      for (const column of columns) {
        const left = Math.max(column - this.step, 0), right = Math.min(column + this.step, this.columns);
        const x = (z(row, left) - z(row, right)) / ((right - left) * cellWidth);
        const y = (z(below, column) - z(above, column)) / ((below - above) * cellDepth);
        const length = Math.sqrt(x * x + y * y + 1);
        const position = [min[0] + column * cellWidth, max[1] - row * cellDepth, z(row, column)];
        attributes.a_position.values.set(position, 3 * vertex);
        attributes.a_normal.values.set([x / length, y / length, 1 / length], 3 * vertex);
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
