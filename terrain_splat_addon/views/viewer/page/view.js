// Which camera is in use. The address holds it, so that a view can be opened again or on a phone.
import { Orbit } from "./camera.js";
import { UP } from "./ground.js";
import { moved } from "./vectors.js";
import { findViewpoint } from "./viewpoint.js";
import { Walker } from "./walker.js";

// Eye level looks for open ground within this share of the camera's distance, around the middle of the picture.
const SEARCHED = 0.3;

export const query = new URLSearchParams(location.search);

/** A value of null leaves the address. */
export function remember(values) {
  for (const [key, value] of Object.entries(values)) {
    if (value === null) query.delete(key);
    else query.set(key, value);
  }
  history.replaceState(null, "", `?${query}`.replaceAll("%2C", ","));
}

export class View {
  #aspect;
  // The overview's eye, until the camera leaves it.
  #overview = null;

  /** `onSwitch` hears when another camera takes over. */
  constructor(ground, aspect, onSwitch) {
    this.ground = ground;
    this.onSwitch = onSwitch;
    this.#aspect = aspect;
    const [eye, at] = ["eye", "at"].map((key) => query.get(key)?.split(",").map(Number));
    const given = [eye, at].every((point) => point?.length === 3 && point.every(Number.isFinite));
    const Kind = query.get("walk") === "true" ? Walker : Orbit;
    this.camera = given ? Object.assign(new Kind(ground, eye, at), { aspect }) : this.#framed();
  }

  get walking() {
    return this.camera instanceof Walker;
  }

  /** An overview is framed again for the picture's new shape. */
  reshape(aspect) {
    this.#aspect = this.camera.aspect = aspect;
    if (this.camera.eye === this.#overview) this.camera = this.#framed();
  }

  rest() {
    const rounded = (point) => point.map((value) => Number(value.toFixed(3)));
    remember({ eye: rounded(this.camera.eye), at: rounded(this.camera.at), walk: this.walking || null });
  }

  reset() {
    this.#use(this.#framed());
  }

  standAt(place) {
    const hit = this.camera.hitAt(place);
    if (hit) this.#use(Walker.atHit(this.camera, hit));
  }

  /** Down to open ground near the middle of the picture, or up and back from where one stands. */
  toggleWalking() {
    const { camera, ground } = this;
    if (this.walking) {
      const behind = moved(moved(camera.eye, camera.stride(0, -1), 25), UP, 18);
      return this.#use(new Orbit(ground, behind, camera.eye));
    }
    const depth = camera.depthAt([0, 0]);
    const middle = ground.within(moved(camera.eye, camera.through([0, 0]), depth));
    const ahead = camera.stride(0, 1);
    const found = findViewpoint(ground, middle, Math.min(SEARCHED * depth, 0.7 * ground.radius), ahead);
    this.#use(found ?? Walker.standing(ground, middle, ahead));
  }

  #framed() {
    const camera = Orbit.overview(this.ground, this.#aspect);
    this.#overview = camera.eye;
    return camera;
  }

  #use(camera) {
    this.camera = Object.assign(camera, { aspect: this.#aspect });
    this.rest();
    this.onSwitch();
  }
}
