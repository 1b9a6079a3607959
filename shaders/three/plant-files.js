// Terrain Splat: read an export's plants and props, for any WebGL 2 renderer. SPDX-License-Identifier: MIT
// All is in terrain space with Y up, as in the files.
import { inBatches } from "./export.js";

const CELL_BYTES = 16;
const ARRAYS = { float: Float32Array, byte: Uint8Array };

const fraction = (value) => value - Math.floor(value);
const toLinear = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);

/** The `models` of plants.json, and its `kinds`, each with its `cells`. An export with no plants has none of either. */
export async function readPlants(source) {
  const name = source.manifest.plants;
  if (!name) return { models: [], kinds: [] };
  const text = new TextDecoder().decode(await source.bytes(name));
  let plan;
  try {
    plan = JSON.parse(text);
  } catch {
    throw new Error(`${name} is cut short, or is not JSON; export again`);
  }
  const kinds = await inBatches(plan.kinds, async (kind) => ({ ...kind, cells: cellsOf(kind, await source.bytes(kind.file)) }));
  return { models: plan.models, kinds };
}

/** A model's chunks, each as { attributes: { NAME: { values, size } }, indices, material }. */
export async function readChunks(source, model) {
  const buffer = await source.bytes(model.file);
  return model.chunks.map(({ offset, vertices, triangles, material }) => {
    const take = (Kind, length) => {
      const end = offset + length * Kind.BYTES_PER_ELEMENT;
      if (end > buffer.byteLength) throw new Error(`${model.file} is cut short; export again`);
      const values = new Kind(buffer, offset, length);
      offset = end;
      return values;
    };
    const attributes = {};
    for (const { name, type, size } of model.attributes) attributes[name] = { values: take(ARRAYS[type], vertices * size), size };
    return { attributes, indices: take(Uint16Array, 3 * triangles), material };
  });
}

/** The way to the baked sun, or zero. */
export function bakedSun({ light, placement }) {
  const toSun = light?.sun?.direction ?? [0, 0, 0];
  const [x, y, z] = [0, 1, 2].map((axis) => toSun.reduce((sum, part, row) => sum + part * placement[4 * row + axis], 0));
  return [x, z, -y, 0];
}

/** The names that plants.glsl and plants.frag want defined for a kind's material. */
export function shaderFeatures(kind, material) {
  const has = (name) => material.textures.some((texture) => texture.name === name);
  const features = {
    TS_SWAY: kind.sway > 0,
    TS_GROUNDED: kind.ground_color > 0 || kind.foot_blend > 0,
    TS_GLOSSY: material.roughness < 0.4,
    TS_ALBEDO_MAP: has("albedo"),
    TS_NORMAL_TEXTURE: has("normal"),
    TS_EMISSION_MAP: has("emission"),
    TS_CUTOUT: material.alpha === "cutout",
    TS_BLENDED: material.alpha === "blend",
    TS_DOUBLE_SIDED: material.double_sided,
  };
  return Object.keys(features).filter((name) => features[name]);
}

function cellsOf(kind, buffer) {
  const cellCount = kind.columns * kind.rows;
  if (buffer.byteLength < cellCount * CELL_BYTES + kind.count * kind.stride) {
    throw new Error(`${kind.file} is cut short; export again`);
  }
  return new CellGrid(kind, new DataView(buffer));
}

/** A kind's instances, which stay packed until a cell is wanted. */
class CellGrid {
  constructor(kind, data) {
    this.kind = kind;
    this.data = data;
  }

  /** Each cell that has instances, and lies within `reach` of x and z: its `number`, `count`, `offset`, `min` and `max`. */
  *near(x, z, reach) {
    const { data, kind: { cell_size: size, first_column, first_row, columns, rows } } = this;
    const span = (centre, first, count) => [
      Math.max(Math.floor((centre - reach) / size) - first, 0),
      Math.min(Math.floor((centre + reach) / size) - first, count - 1),
    ];
    const [left, right] = span(x, first_column, columns);
    const [top, bottom] = span(z, first_row, rows);
    for (let row = top; row <= bottom; row++) {
      for (let column = left; column <= right; column++) {
        const number = row * columns + column;
        const at = number * CELL_BYTES;
        const count = data.getUint32(at + 4, true);
        if (!count) continue;
        const min = [(first_column + column) * size, data.getFloat32(at + 8, true), (first_row + row) * size];
        // It differs from cell to cell, so that those with a single plant are thinned too.
        const offset = fraction(0.754878 * (first_column + column) + 0.56984 * (first_row + row));
        yield { number, count, offset, min, max: [min[0] + size, data.getFloat32(at + 12, true), min[2] + size] };
      }
    }
  }

  /** A cell's `matrices` of 16 floats by columns, and its `extras`: the two vectors that plants.glsl describes. */
  decode(cell) {
    const { data, kind } = this;
    const matrices = new Float32Array(16 * cell.count);
    const extras = new Float32Array(8 * cell.count);
    const start = kind.columns * kind.rows * CELL_BYTES + data.getUint32(cell.number * CELL_BYTES, true) * kind.stride;
    for (let n = 0; n < cell.count; n++) {
      const matrix = matrices.subarray(16 * n, 16 * n + 16);
      const extra = extras.subarray(8 * n, 8 * n + 8);
      if (kind.exact) this.#readExact(start + n * kind.stride, matrix, extra);
      else this.#readPacked(start + n * kind.stride, cell, matrix, extra);
      matrix[15] = 1;
      extra[3] = (n + cell.offset) / cell.count;
    }
    return { matrices, extras };
  }

  #readExact(at, matrix, extra) {
    const float = (number) => this.data.getFloat32(at + 4 * number, true);
    for (let n = 0; n < 12; n++) matrix[4 * (n % 4) + (n >> 2)] = float(n);
    for (let n = 0; n < 3; n++) {
      extra[n] = toLinear(float(14 + n));
      extra[4 + n] = float(17 + n);
    }
    extra[7] = 32 * Math.round(30 * float(12)) + Math.round(30 * float(13));
  }

  #readPacked(at, { min, max }, matrix, extra) {
    const { data, kind } = this;
    const [low, high] = kind.scale_range;
    const sizeAt = (place) => low * (high / low) ** (data.getUint8(place) / 255);
    for (let axis = 0; axis < 3; axis++) {
      matrix[12 + axis] = min[axis] + ((max[axis] - min[axis]) * data.getUint16(at + 2 * axis, true)) / 65535;
    }
    const size = sizeAt(at + 10);
    const sizes = kind.stretched ? [size, sizeAt(at + 12), sizeAt(at + 13)] : [size, size, size];
    setAxes(matrix, quaternionOf(data.getUint32(at + 6, true)), sizes);
    const light = data.getUint8(at + 11);
    extra[6] = kind.ground_height;
    extra[7] = 64 * (light >> 4) + 2 * (light & 15);
    at += kind.stretched ? 14 : 12;
    if (kind.colored) {
      const color = data.getUint16(at, true);
      extra[0] = toLinear((color >> 11) / 31);
      extra[1] = toLinear(((color >> 5) & 63) / 63);
      extra[2] = toLinear((color & 31) / 31);
      at += 2;
    }
    if (kind.sloped) {
      extra[4] = data.getInt8(at) / 64;
      extra[5] = data.getInt8(at + 1) / 64;
    }
  }
}

function quaternionOf(bits) {
  const parts = [0, 10, 20].map((shift) => ((((bits >>> shift) & 1023) - 511) / 511) * Math.SQRT1_2);
  parts.splice(bits >>> 30, 0, Math.sqrt(Math.max(1 - parts[0] ** 2 - parts[1] ** 2 - parts[2] ** 2, 0)));
  return parts;
}

function setAxes(matrix, [x, y, z, w], sizes) {
  matrix[0] = sizes[0] * (1 - 2 * (y * y + z * z));
  matrix[1] = sizes[0] * 2 * (x * y + z * w);
  matrix[2] = sizes[0] * 2 * (x * z - y * w);
  matrix[4] = sizes[1] * 2 * (x * y - z * w);
  matrix[5] = sizes[1] * (1 - 2 * (x * x + z * z));
  matrix[6] = sizes[1] * 2 * (y * z + x * w);
  matrix[8] = sizes[2] * 2 * (x * z + y * w);
  matrix[9] = sizes[2] * 2 * (y * z - x * w);
  matrix[10] = sizes[2] * (1 - 2 * (x * x + y * y));
}
