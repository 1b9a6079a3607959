// Terrain Splat: load a level of several terrains into a three.js scene. SPDX-License-Identifier: MIT
//
//   scene.add(await new LevelLoader(renderer).load("island/level.json"));
import * as THREE from "three";
import { TerrainLoader } from "./terrain-splat.js";

const FORMAT = 2;

export class LevelLoader {
  /** It takes what a TerrainLoader does. */
  constructor(renderer, options) {
    // One for all, so that the layers are on the GPU once.
    this.terrains = new TerrainLoader(renderer, options);
  }

  /** `url` is that of level.json, or of its folder. The options are those of TerrainLoader's `load`. */
  async load(url, options) {
    url = new URL(url, document.baseURI);
    if (!url.pathname.endsWith(".json")) url.pathname = url.pathname.replace(/\/?$/, "/level.json");
    const response = await fetch(url, { cache: "no-cache" });
    if (!response.ok) throw new Error(`${url.pathname}: ${response.status} ${response.statusText}`);
    const manifest = await response.json().catch(() => null);
    if (!manifest?.terrains) throw new Error(`${url.pathname} is cut short, or is not a level; export again`);
    if (manifest.format > FORMAT) {
      throw new Error(`${url.pathname} is a format ${manifest.format} level; this loader knows up to ${FORMAT}`);
    }
    const level = new Level(manifest);
    try {
      for (const { folder } of manifest.terrains) {
        const terrain = await this.terrains.load(new URL(`${encodeURIComponent(folder)}/terrain.json`, url), options);
        level.terrains.push(terrain);
        level.add(terrain);
      }
    } catch (error) {
      level.dispose();
      throw error;
    }
    return level;
  }
}

/** Every terrain where it stood in Blender. It answers as a terrain does, for whichever lies at the point. */
class Level extends THREE.Group {
  terrains = [];

  constructor(manifest) {
    super();
    this.name = manifest.name;
    this.manifest = manifest;
  }

  createLights() {
    return this.terrains[0].createLights();
  }

  layerAt(point) {
    return this.terrains.map((terrain) => terrain.layerAt(point)).find(Boolean) ?? null;
  }

  layerWeightsAt(point) {
    return this.terrains.map((terrain) => terrain.layerWeightsAt(point)).find((found) => found.length) ?? [];
  }

  dispose() {
    for (const terrain of this.terrains.splice(0)) terrain.dispose();
  }
}
