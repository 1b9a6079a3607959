// Terrain Splat: load a level of several terrains into a three.js scene. SPDX-License-Identifier: MIT
//
//   scene.add(await new LevelLoader(renderer).load("island/level.json"));
import * as THREE from "three";
import { fetchJson, nextFrame } from "./export.js";
import { Plants } from "./plants.js";
import { TerrainLoader } from "./terrain-splat.js";
import { createLights, terrainSpace } from "./terrain.js";

const FORMAT = 2;
const MIB = 1 << 20;
// The most of the budget that distant terrains take.
const DISTANT_SHARE = 0.25;
// What is loaded counts as this much nearer, so that no terrain comes and goes at one line.
const KEEP = 0.8;

export class LevelLoader {
  #renderer;

  /** It takes what a TerrainLoader does. */
  constructor(renderer, options) {
    this.#renderer = renderer;
    // One for all, so that the layers are on the GPU once.
    this.terrains = new TerrainLoader(renderer, options);
  }

  /**
   * `url` is that of level.json, or of its folder. The options are those of TerrainLoader's `load`, and a level's
   * `follow`, `detailDistance`, `viewDistance` and `memoryBudget`. With `follow` it streams around that object.
   * If a terrain fails, the error's `level` holds the others.
   */
  async load(url, options = {}) {
    url = new URL(url, document.baseURI);
    if (!url.pathname.endsWith(".json")) url.pathname = url.pathname.replace(/\/?$/, "/level.json");
    const manifest = await fetchJson(url);
    if (!manifest?.terrains) throw new Error(`${url.pathname} is not a level; export again`);
    if (manifest.format !== FORMAT) {
      throw new Error(`${url.pathname} is a format ${manifest.format} level; this loader reads ${FORMAT}, so export again`);
    }
    const level = new Level(manifest, url, this.terrains, new Plants(this.#renderer), options);
    const errors = [];
    const note = ({ error }) => errors.push(error);
    level.addEventListener("failed", note);
    await new Promise((resolve) => level.addEventListener("loaded", resolve));
    level.removeEventListener("failed", note);
    if (errors.length) throw Object.assign(errors[0], { level });
    return level;
  }
}

/**
 * Every terrain where it stood in Blender. It answers as the terrain at a point would.
 * It sends "loaded" whenever all the terrains that it wants have settled, and "failed" with the `error` of each failure.
 */
class Level extends THREE.Group {
  isLoaded = false;
  /** The MiB that the terrains which are wanted take, by the export's figures. */
  memoryUsed = 0;
  #members;
  #space;
  #loader;
  #options;
  #target;
  #follow = null;
  #isRunning = false;
  #isDisposed = false;

  constructor(manifest, url, loader, plants, options) {
    super();
    this.name = manifest.name;
    this.manifest = manifest;
    this.plants = plants;
    this.detailDistance = options.detailDistance ?? 200;
    this.viewDistance = options.viewDistance ?? 4000;
    this.memoryBudget = options.memoryBudget ?? 128;
    this.#loader = loader;
    this.#options = { ...options, plants };
    this.#space = terrainSpace(manifest.placement).add(plants);
    this.add(this.#space);
    // `full` and `distant` are each null, a group, or the error that stopped it.
    this.#members = manifest.terrains.map((entry) => {
      return { entry, url: new URL(`${encodeURIComponent(entry.folder)}/terrain.json`, url), full: null, distant: null };
    });
    this.follow = options.follow ?? null;
  }

  /** The object to stream around, or null for the whole level. It may change at any time. */
  get follow() {
    return this.#follow;
  }

  set follow(object) {
    this.#follow = object;
    if (!this.#isRunning) this.#run();
  }

  /** Those that are loaded in full. */
  get terrains() {
    return this.#members.map(({ full }) => full).filter((each) => each?.isLoaded);
  }

  createLights() {
    return createLights(this.manifest.light);
  }

  /** The loaded terrain at a world point, or null. */
  terrainAt(point) {
    return this.terrains.find((terrain) => terrain.isLoadedAt(point)) ?? null;
  }

  heightAt(point) {
    return this.terrainAt(point)?.heightAt(point) ?? NaN;
  }

  normalAt(point) {
    return this.terrainAt(point)?.normalAt(point) ?? new THREE.Vector3();
  }

  isHoleAt(point) {
    return this.terrainAt(point)?.isHoleAt(point) ?? false;
  }

  isLoadedAt(point) {
    return this.terrainAt(point) !== null;
  }

  layerWeightsAt(point) {
    return this.terrainAt(point)?.layerWeightsAt(point) ?? [];
  }

  layerAt(point) {
    return this.terrainAt(point)?.layerAt(point) ?? null;
  }

  layerIdAt(point) {
    return this.layerAt(point)?.id ?? -1;
  }

  layerName(id) {
    return this.terrains.map((terrain) => terrain.layerName(id)).find(Boolean) ?? "";
  }

  /** It also stops streaming. */
  dispose() {
    this.#isDisposed = true;
    for (const member of this.#members) {
      this.#free(member, "full");
      this.#free(member, "distant");
    }
  }

  // One thing happens at a time, and what is not wanted goes before anything comes.
  async #run() {
    this.#isRunning = true;
    await nextFrame();
    while (!this.#isDisposed) {
      const wanted = this.follow ? this.#choose() : { full: this.#members, distant: [] };
      const wasLoaded = this.isLoaded;
      this.isLoaded = wanted.full.every((member) => member.full);
      if (this.isLoaded && !wasLoaded) this.dispatchEvent({ type: "loaded" });
      if (this.isLoaded && !this.follow) break;
      await this.#step(wanted);
      await nextFrame();
    }
    this.#isRunning = false;
  }

  async #step(wanted) {
    for (const detail of ["full", "distant"]) {
      const member = this.#members.find((each) => each[detail] && !wanted[detail].includes(each));
      if (member) return this.#free(member, detail);
    }
    for (const detail of ["full", "distant"]) {
      const member = wanted[detail].find((each) => !each[detail]);
      if (member) return this.#load(member, detail);
    }
  }

  async #load(member, detail) {
    try {
      const ground = await (detail === "full"
        ? this.#loader.load(member.url, this.#options)
        : this.#loader.loadDistant(member.url, this.#options));
      if (this.#isDisposed) return ground.dispose();
      this.#target = ground.target ?? this.#target;
      member[detail] = ground;
      this.add(ground);
      showOne(member);
    } catch (error) {
      // It is tried again once it has gone out of reach and come back.
      member[detail] = error;
      this.dispatchEvent({ type: "failed", error });
    }
  }

  #free(member, detail) {
    if (member[detail]?.isGroup) member[detail].removeFromParent().dispose();
    member[detail] = null;
    showOne(member);
  }

  /** The members that are wanted in full and coarsely, nearest first. */
  #choose() {
    const { x, y } = this.#space.worldToLocal(this.follow.getWorldPosition(new THREE.Vector3()));
    const ranked = this.#members.map((member) => {
      const { bounds: { min, max }, memory } = member.entry;
      const distance = Math.hypot(Math.max(min[0] - x, x - max[0], 0), Math.max(min[1] - y, y - max[1], 0));
      return { member, distance: distance * (member.full ? KEEP : 1), ...(memory[this.#target] ?? Object.values(memory)[0]) };
    });
    ranked.sort((a, b) => a.distance - b.distance);
    const wanted = { full: [], distant: [] }, budget = this.memoryBudget * MIB;
    let used = 0;
    for (const { member, distance, distant } of ranked) {
      if (distance > this.viewDistance || used + distant > budget * DISTANT_SHARE) break;
      if (distant) wanted.distant.push(member);
      used += distant;
    }
    used += ranked[0].shared;
    for (const { member, distance, own } of ranked) {
      if (distance > this.detailDistance || (wanted.full.length && used + own > budget)) break;
      wanted.full.push(member);
      used += own;
    }
    this.memoryUsed = used / MIB;
    return wanted;
  }
}

function showOne({ full, distant }) {
  if (distant?.isGroup) distant.visible = !full?.isLoaded;
}
