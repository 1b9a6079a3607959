// Terrain Splat: find the ground at a point, among the triangles that are drawn. SPDX-License-Identifier: MIT

// How far under a floor a point may lie and still be on it, in metres.
const STEP_UP = 0.5;
const TRIANGLES_A_BIN = 16;

/** A chunk's triangles, sorted into a grid of bins as seen from above. All is in terrain space. */
export class ChunkIndex {
  #at;
  #indices;
  #box;
  #side;
  #starts;
  #triangles;

  /** It makes one pass over the triangles after each `await pause()`. */
  static async of(geometry, pause) {
    const index = new ChunkIndex(geometry);
    const starts = index.#starts;
    await pause();
    index.#eachBinned((bin) => starts[bin]++);
    for (let bin = 1; bin < starts.length; bin++) starts[bin] += starts[bin - 1];
    const triangles = (index.#triangles = new Uint16Array(starts.at(-1)));
    await pause();
    index.#eachBinned((bin, triangle) => (triangles[--starts[bin]] = triangle));
    return index;
  }

  constructor(geometry) {
    this.#at = geometry.attributes.position.array;
    this.#indices = geometry.index.array;
    this.#box = geometry.boundingBox.clone().expandByScalar(0.001);
    this.#side = Math.ceil(Math.sqrt(this.#indices.length / 3 / TRIANGLES_A_BIN));
    this.#starts = new Uint32Array(this.#side ** 2 + 1);
  }

  #eachBinned(visit) {
    const at = this.#at, indices = this.#indices, side = this.#side, { min, max } = this.#box;
    const perX = side / (max.x - min.x), perY = side / (max.y - min.y);
    for (let first = 0; first < indices.length; first += 3) {
      const a = 3 * indices[first], b = 3 * indices[first + 1], c = 3 * indices[first + 2];
      const left = ((Math.min(at[a], at[b], at[c]) - min.x) * perX) | 0;
      const right = ((Math.max(at[a], at[b], at[c]) - min.x) * perX) | 0;
      const low = ((Math.min(at[a + 1], at[b + 1], at[c + 1]) - min.y) * perY) | 0;
      const high = ((Math.max(at[a + 1], at[b + 1], at[c + 1]) - min.y) * perY) | 0;
      for (let row = low; row <= high; row++) {
        for (let column = left; column <= right; column++) visit(row * side + column, first / 3);
      }
    }
  }

  /** Each upward face above or below the point, as its `rise` from the point and its `normal`, of any length. */
  *floorsAt({ x, y, z }) {
    const at = this.#at, side = this.#side, { min, max } = this.#box;
    if (!(x >= min.x && x < max.x && y >= min.y && y < max.y)) return;
    const bin = Math.floor(((y - min.y) / (max.y - min.y)) * side) * side + Math.floor(((x - min.x) / (max.x - min.x)) * side);
    for (const triangle of this.#triangles.subarray(this.#starts[bin], this.#starts[bin + 1])) {
      const corners = this.#indices.subarray(3 * triangle, 3 * triangle + 3);
      const [a, b, c] = Array.from(corners, (n) => [at[3 * n] - x, at[3 * n + 1] - y, at[3 * n + 2] - z]);
      const shares = [b[0] * c[1] - c[0] * b[1], c[0] * a[1] - a[0] * c[1], a[0] * b[1] - b[0] * a[1]];
      const area = shares[0] + shares[1] + shares[2];
      if (area <= 0 || Math.min(...shares) < -0.001 * area) continue;
      const u = b.map((value, axis) => value - a[axis]), v = c.map((value, axis) => value - a[axis]);
      const normal = [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], area];
      yield { rise: (shares[0] * a[2] + shares[1] * b[2] + shares[2] * c[2]) / area, normal };
    }
  }
}

/** The floor under the point, or else the top surface. It is undefined where there is no ground. */
export function surfaceAt(indexes, point) {
  const floors = indexes.flatMap((index) => [...index.floorsAt(point)]).sort((a, b) => b.rise - a.rise);
  return floors.find(({ rise }) => rise <= STEP_UP) ?? floors[0];
}
