// Terrain Splat: a loaded terrain in three.js, and what it tells of its ground. SPDX-License-Identifier: MIT
import * as THREE from "three";
import { DEFAULT_SUN } from "./export.js";
import { surfaceAt } from "./ground.js";
import { weightsAt } from "./weights.js";

// In metres from the origin. It is well within the reach of a light's shadow camera.
const SUN_DISTANCE = 200;

/** A group whose children are in terrain space, from a manifest's `placement`. */
export function terrainSpace(placement) {
  const space = new THREE.Group();
  space.matrix.makeRotationX(-Math.PI / 2).multiply(new THREE.Matrix4().set(...placement));
  space.matrixAutoUpdate = false;
  space.matrixWorldNeedsUpdate = true;
  return space;
}

/** A group with a manifest's `sun` and `sky`, or with the viewer's if it has none. */
export function createLights(light) {
  const { direction: [x, y, z], color, sky_color } = light?.sun ?? DEFAULT_SUN;
  const sun = new THREE.DirectionalLight(new THREE.Color(...color), Math.PI);
  const sky = new THREE.AmbientLight(new THREE.Color(...sky_color), Math.PI);
  sun.position.set(x, z, -y).multiplyScalar(SUN_DISTANCE);
  return Object.assign(new THREE.Group().add(sun, sun.target, sky), { sun, sky });
}

/** Ground where it stood in Blender, with Y up. Move, turn and scale it like any group. */
export class Ground extends THREE.Group {
  owned = [];

  constructor({ name, placement }) {
    super();
    this.name = name;
    // It holds a child for each tile.
    this.space = terrainSpace(placement);
    this.add(this.space);
  }

  /** Free what it holds on the GPU. Shared layers go with the last terrain that uses them. */
  dispose() {
    for (const resource of this.owned.splice(0)) resource.dispose();
  }
}

export class Terrain extends Ground {
  isLoaded = false;
  // For each tile: its control maps, and an index of each of its chunks.
  controls = [];
  indexes = [];

  constructor(manifest, target) {
    super(manifest);
    this.manifest = manifest;
    this.target = target;
  }

  createLights() {
    return createLights(this.manifest.light);
  }

  /** The ground's height at a world point, or NaN off the terrain and in a hole. In a cave it is the floor's. */
  heightAt(point) {
    const found = this.#surfaceAt(point);
    return found ? this.space.localToWorld(found.position).y : NaN;
  }

  /** The ground's normal there, or zero. */
  normalAt(point) {
    const normal = new THREE.Vector3(...(this.#surfaceAt(point)?.normal ?? []));
    return normal.applyNormalMatrix(new THREE.Matrix3().getNormalMatrix(this.space.matrixWorld));
  }

  /** Whether the point lies within the terrain, with no ground above or below it. */
  isHoleAt(point) {
    return this.isLoadedAt(point) && !this.#surfaceAt(point);
  }

  isLoadedAt(point) {
    return this.#locate(point) !== null;
  }

  /** `{ layer, weight }` for each layer above or below a world point, heaviest first; none beyond the terrain. */
  layerWeightsAt(point) {
    const place = this.#locate(point);
    return place ? weightsAt(this.manifest, this.controls[place.tile], place.across, place.down) : [];
  }

  /** The manifest's entry for the heaviest layer there, or null. */
  layerAt(point) {
    return this.layerWeightsAt(point)[0]?.layer ?? null;
  }

  /** Its permanent id, or -1. */
  layerIdAt(point) {
    return this.layerAt(point)?.id ?? -1;
  }

  layerName(id) {
    return this.manifest.layers.find((layer) => layer.id === id && id >= 0)?.name ?? "";
  }

  dispose() {
    this.isLoaded = false;
    super.dispose();
  }

  #surfaceAt(point) {
    const place = this.#locate(point), found = place && surfaceAt(this.indexes[place.tile], place.at);
    return found && { position: place.at.setZ(place.at.z + found.rise), normal: found.normal };
  }

  /** The point `at` terrain space, its tile's number, and from 0 to 1 across and down that. */
  #locate(point) {
    const { bounds: { min, max }, tiles } = this.manifest, at = this.space.worldToLocal(point.clone());
    const columns = tiles.at(-1).column + 1, rows = tiles.at(-1).row + 1;
    const across = ((at.x - min[0]) / (max[0] - min[0])) * columns, down = ((max[1] - at.y) / (max[1] - min[1])) * rows;
    if (!(this.isLoaded && across >= 0 && across <= columns && down >= 0 && down <= rows)) return null;
    const column = Math.min(Math.floor(across), columns - 1), row = Math.min(Math.floor(down), rows - 1);
    return { at, tile: row * columns + column, across: across - column, down: down - row };
  }
}
