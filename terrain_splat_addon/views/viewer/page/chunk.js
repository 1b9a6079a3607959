// A chunk of the ground, which is culled and loses detail as it does in the engines' loaders. All is in terrain space.
import { uploadChunk } from "./gl.js";
import { boxOf } from "./solid.js";
import { apart, dot, minus, moved } from "./vectors.js";

/** The four planes at the sides of the picture, from a matrix to clip space that is stored by columns. */
export function frustumOf(matrix) {
  const plane = (row, sign) => [0, 4, 8, 12].map((column) => matrix[column + 3] + sign * matrix[column + row]);
  return [plane(0, 1), plane(0, -1), plane(1, 1), plane(1, -1)];
}

export class DrawnChunk {
  /** `lods` are its lower-detail chunks, nearest first. From `farDistance` on it shows the colour map. */
  constructor(gl, chunk, lods, farDistance) {
    const { min, max } = boxOf(chunk.attributes.a_position.values, chunk.indices);
    this.halfSides = minus(max, min).map((side) => side / 2);
    this.centre = moved(min, this.halfSides, 1);
    this.kind = chunk.kind;
    // No part of a chunk switches to the colour map early.
    this.farStart = farDistance + Math.hypot(...this.halfSides);
    this.meshes = [chunk, ...lods].map((each) => ({ ...uploadChunk(gl, each), from: each.distance ?? 0 }));
  }

  isIn(frustum) {
    return frustum.every((plane) => dot(plane, this.centre) + plane[3] + dot(plane.map(Math.abs), this.halfSides) >= 0);
  }

  /** The `mesh` to draw, and the name of its `shader`. */
  seenFrom(eye) {
    const distance = apart(eye, this.centre);
    const shader = distance < this.farStart ? (this.kind ?? "near") : "far";
    return { chunk: this, distance, shader, mesh: this.meshes.findLast(({ from }) => from <= distance) };
  }
}
