// Terrain Splat: choose the cells of plants to draw, for any WebGL 2 renderer. SPDX-License-Identifier: MIT

// Cells are chosen again when the camera has moved this share of the distance from which they thin. Plants vanish
// as much earlier, so none is ever missing from a stale choice.
const STEP = 0.02;
// They are also chosen again when it has turned this far, in radians. The view counts as so much wider.
const TURN = 0.17;
// In metres. A prop does not shrink, so this is its step, and the shader's reach.
const PROP_STEP = 1;
const NEVER = 1e9;
// In seconds. The shader's wind repeats after it.
const WIND_PERIOD = 20 * Math.PI;

const between = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
const angleOf = (a, b) => Math.acos(Math.min(Math.max(a[0] * b[0] + a[1] * b[1] + a[2] * b[2], -1), 1));

export const windTime = () => (performance.now() / 1000) % WIND_PERIOD;

/** One kind, with its cells from every terrain of a level, so that each of its LODs is drawn once. */
export class KindCells {
  // For each terrain's grid, its unpacked cells by number.
  #grids = new Map();
  #chosenFor = null;

  constructor(kind) {
    this.kind = kind;
    // For each LOD, the instances to draw. An array is replaced only when it must grow.
    this.batches = kind.lods.map(() => ({ count: 0, matrices: new Float32Array(0), extras: new Float32Array(0) }));
  }

  get isEmpty() {
    return this.#grids.size === 0;
  }

  get grids() {
    return [...this.#grids.keys()];
  }

  add(grid) {
    this.#grids.set(grid, new Map());
    this.#chosenFor = null;
  }

  remove(grid) {
    this.#grids.delete(grid);
    this.#chosenFor = null;
  }

  /** The shader's `ts_reach`. */
  reach({ density, distanceScale, wind }) {
    const { prop, distance, thin_from, sway, height } = this.kind;
    const scale = distanceScale * (1 - STEP);
    const thinning = prop ? [NEVER, 0] : [distance * scale, ((distance - thin_from) * scale) / clamped(density, 1e-6, 1)];
    return [...thinning, sway * wind, 1 / Math.max(height, 0.001)];
  }

  /**
   * Fill `batches` if they are out of date, and say whether they were. `view` has the `eye`, the unit vector `forward`,
   * and `spread`, the angle from there to the picture's corner.
   */
  update(view, { density, distanceScale }) {
    const { prop, thin_from } = this.kind;
    const share = prop ? 1 : clamped(density, 0, 1);
    const scale = prop ? 1 : Math.max(distanceScale, 1e-6);
    const step = prop ? PROP_STEP : STEP * thin_from * scale;
    const last = this.#chosenFor;
    if (last?.share === share && last.scale === scale && last.spread === view.spread) {
      if (between(last.eye, view.eye) <= step && angleOf(last.forward, view.forward) <= TURN) return false;
    }
    this.#chosenFor = { ...view, share, scale };
    const chosen = this.#choose(view, share, scale, step);
    // Near plants come first, so that they hide the others before those are shaded.
    chosen.sort((a, b) => a.distance - b.distance);
    this.batches.forEach((batch, lod) => fill(batch, chosen.filter((each) => each.lod === lod)));
    return true;
  }

  #choose(view, share, scale, step) {
    const { kind } = this;
    const { eye } = view;
    const chosen = [];
    for (const [grid, unpacked] of this.#grids) {
      const kept = new Map();
      for (const cell of grid.near(eye[0], eye[2], kind.distance * scale)) {
        const distance = between(eye, eye.map((value, axis) => clamped(value, cell.min[axis], cell.max[axis]))) / scale;
        if (distance >= kind.distance) continue;
        const thinned = distance > kind.thin_from ? (kind.distance - distance) / (kind.distance - kind.thin_from) : 1;
        const count = Math.ceil(cell.count * share * thinned - cell.offset);
        const isDrawn = count > 0 && isInView(view, cell, grid.kind.radius + step);
        const instances = unpacked.get(cell.number) ?? (isDrawn ? grid.decode(cell) : null);
        if (instances) kept.set(cell.number, instances);
        if (isDrawn) chosen.push({ ...instances, count, distance, lod: kind.lods.findLastIndex((lod) => lod.distance <= distance) });
      }
      this.#grids.set(grid, kept);
    }
    return chosen;
  }
}

function clamped(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

function isInView({ eye, forward, spread }, { min, max }, margin) {
  const toCentre = eye.map((value, axis) => (min[axis] + max[axis]) / 2 - value);
  const distance = Math.hypot(...toCentre);
  const radius = between(min, max) / 2 + margin;
  if (distance <= radius) return true;
  return angleOf(toCentre.map((value) => value / distance), forward) <= spread + TURN + Math.asin(radius / distance);
}

function fill(batch, cells) {
  batch.count = cells.reduce((sum, { count }) => sum + count, 0);
  if (batch.count > batch.extras.length / 8) {
    const room = Math.ceil(1.5 * batch.count);
    batch.matrices = new Float32Array(16 * room);
    batch.extras = new Float32Array(8 * room);
  }
  let first = 0;
  for (const { matrices, extras, count } of cells) {
    batch.matrices.set(matrices.subarray(0, 16 * count), 16 * first);
    batch.extras.set(extras.subarray(0, 8 * count), 8 * first);
    first += count;
  }
}
