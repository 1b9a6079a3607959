// Where the drawn triangles are. The heightmap would not do: a mesh under a budget strays from it, and may have caves.
import { Solid, boxTree, transformed } from "./solid.js";
import { apart, clamp, minus, moved } from "./vectors.js";

export const UP = [0, 0, 1];
export const DOWN = [0, 0, -1];

/** All points and directions are in the world. */
export class Ground {
  #solid;
  #toWorld;
  #toTerrain;

  /** `placement` is a DOMMatrix from terrain space, in which the `bounds` and the `chunks` are. */
  constructor(placement, bounds, chunks, plants) {
    this.bounds = bounds;
    this.plants = plants;
    this.#toWorld = placement.toFloat64Array();
    this.#toTerrain = placement.inverse().toFloat64Array();
    const meshes = chunks.map(({ attributes, indices }) => ({ positions: attributes.a_position.values, indices }));
    this.#solid = new Solid(boxTree(meshes), placement);
    this.centre = this.placeAt([0.5, 0.5, 0.5]);
    this.radius = apart(this.centre, this.placeAt([1, 1, 1]));
  }

  /** The point at those shares of the bounds. */
  placeAt(shares) {
    const { min, max } = this.bounds;
    return transformed(this.#toWorld, minus(max, min).map((side, axis) => min[axis] + side * shares[axis]));
  }

  /** What a ray hits first, of the ground and the `solids`, as a Solid gives it. */
  hit(origin, direction, limit = Infinity, solids = []) {
    let nearest = null;
    for (const solid of [this.#solid, ...solids]) nearest = solid.hit(origin, direction, nearest?.reach ?? limit) ?? nearest;
    return nearest;
  }

  /** The plants and props that have colliders. */
  collidersNear(point, reach) {
    return this.plants.solidsNear(point, reach, ({ collider }) => collider);
  }

  /** The nearest point that lies over or under the terrain. */
  within(point) {
    const { min, max } = this.bounds;
    const [x, y, z] = transformed(this.#toTerrain, point);
    const inside = (value, axis) => clamp(value, min[axis] + 0.001, max[axis] - 0.001);
    return transformed(this.#toWorld, [inside(x, 0), inside(y, 1), z]);
  }

  /** The height of the first ground or solid below `point`: -Infinity if there is none. */
  below(point, solids = []) {
    return point[2] - (this.hit(point, DOWN, Infinity, solids)?.reach ?? Infinity);
  }

  /** The height of the highest ground above or below `point`: -Infinity over a hole, and beyond the terrain. */
  heightAt([x, y]) {
    return this.below(moved([x, y, this.centre[2]], UP, 2 * this.radius));
  }

  /** The same, but beyond the terrain it is the height of the nearest edge. */
  top([x, y]) {
    return this.heightAt(this.within([x, y, this.centre[2]]));
  }
}
