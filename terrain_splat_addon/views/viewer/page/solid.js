// Triangles that a ray can hit.

// Triangles that follow each other in a chunk lie close together, so each run of this many gets a box.
const RUN = 64;
const BOXES_A_GROUP = 8;
// A ray along an edge must not slip between its two triangles.
const SLACK = 1e-6;

/** A point, or with a `w` of 0 a direction, times a matrix that is stored by columns. */
export function transformed(matrix, [x, y, z], w = 1) {
  return [0, 1, 2].map((row) => matrix[row] * x + matrix[4 + row] * y + matrix[8 + row] * z + matrix[12 + row] * w);
}

export function boxOf(positions, indices) {
  const min = [Infinity, Infinity, Infinity];
  const max = [-Infinity, -Infinity, -Infinity];
  for (let at = 0; at < indices.length; at++) {
    for (let axis = 0; axis < 3; axis++) {
      const value = positions[3 * indices[at] + axis];
      min[axis] = Math.min(min[axis], value - SLACK);
      max[axis] = Math.max(max[axis], value + SLACK);
    }
  }
  return { min, max };
}

export function boxAround(boxes) {
  const corner = (name, pick) => [0, 1, 2].map((axis) => pick(...boxes.map((box) => box[name][axis])));
  return { min: corner("min", Math.min), max: corner("max", Math.max) };
}

/** A tree of boxes around meshes, each of which is { positions, indices }. */
export function boxTree(meshes) {
  let boxes = [];
  for (const { positions, indices } of meshes) {
    for (let first = 0; first < indices.length; first += 3 * RUN) {
      const run = indices.subarray(first, first + 3 * RUN);
      boxes.push({ ...boxOf(positions, run), positions, indices: run });
    }
  }
  while (boxes.length > BOXES_A_GROUP) {
    const groups = [];
    for (let first = 0; first < boxes.length; first += BOXES_A_GROUP) {
      const children = boxes.slice(first, first + BOXES_A_GROUP);
      groups.push({ ...boxAround(children), children });
    }
    boxes = groups;
  }
  return boxes;
}

/** A tree of boxes, which a DOMMatrix places in the world. */
export class Solid {
  #boxes;
  #inverse;

  constructor(boxes, placement) {
    this.#boxes = boxes;
    this.#inverse = placement.inverse().toFloat64Array();
  }

  /** The nearest hit within `limit`, or null: its `reach` in lengths of `direction`, and its `normal` on the ray's side. */
  hit(origin, direction, limit) {
    const inverse = this.#inverse;
    const nearest = { reach: limit, normal: null };
    search(this.#boxes, transformed(inverse, origin), transformed(inverse, direction, 0), nearest);
    if (!nearest.normal) return null;
    const [x, y, z] = nearest.normal;
    const normal = [0, 4, 8].map((column) => inverse[column] * x + inverse[column + 1] * y + inverse[column + 2] * z);
    const length = Math.hypot(...normal);
    return { reach: nearest.reach, normal: normal.map((value) => value / length) };
  }
}

function search(boxes, from, along, nearest) {
  for (const box of boxes) {
    if (!meetsBox(from, along, box, nearest.reach)) continue;
    if (box.children) search(box.children, from, along, nearest);
    else searchRun(box, from, along, nearest);
  }
}

function meetsBox(from, along, { min, max }, limit) {
  let enters = 0;
  let leaves = limit;
  for (let axis = 0; axis < 3; axis++) {
    const low = (min[axis] - from[axis]) / along[axis];
    const high = (max[axis] - from[axis]) / along[axis];
    enters = Math.max(enters, Math.min(low, high));
    leaves = Math.min(leaves, Math.max(low, high));
  }
  return enters <= leaves && enters < Infinity;
}

/** This is Möller and Trumbore's test. It makes no arrays, since finding a view takes thousands of rays. */
function searchRun({ positions: at, indices }, [x, y, z], [dx, dy, dz], nearest) {
  for (let first = 0; first < indices.length; first += 3) {
    const a = 3 * indices[first], b = 3 * indices[first + 1], c = 3 * indices[first + 2];
    const ux = at[b] - at[a], uy = at[b + 1] - at[a + 1], uz = at[b + 2] - at[a + 2];
    const vx = at[c] - at[a], vy = at[c + 1] - at[a + 1], vz = at[c + 2] - at[a + 2];
    const ox = at[a] - x, oy = at[a + 1] - y, oz = at[a + 2] - z;
    const nx = uy * vz - uz * vy, ny = uz * vx - ux * vz, nz = ux * vy - uy * vx;
    const qx = oy * dz - oz * dy, qy = oz * dx - ox * dz, qz = ox * dy - oy * dx;
    const facing = nx * dx + ny * dy + nz * dz;
    const u = (qx * vx + qy * vy + qz * vz) / facing;
    const v = -(qx * ux + qy * uy + qz * uz) / facing;
    const reach = (nx * ox + ny * oy + nz * oz) / facing;
    if (u >= -SLACK && v >= -SLACK && u + v <= 1 + SLACK && reach >= 0 && reach < nearest.reach) {
      nearest.reach = reach;
      nearest.normal = facing < 0 ? [nx, ny, nz] : [-nx, -ny, -nz];
    }
  }
}
