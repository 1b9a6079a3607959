// A camera in a world whose Z is up, and the kind that circles a point. It never goes under the ground.
// A place on the screen is [right, up] from its centre, and places and moves are in heights of the picture.
import { apart, clamp, dot, minus, moved } from "./vectors.js";

export const MAX_PITCH = Math.PI / 2 - 1e-3;
// In metres.
const CLEARANCE = 0.4;
const NEAREST = 0.05;
const COLLIDER_REACH = 30;

export class Camera {
  /** The picture's width over its height. */
  aspect = 1;

  constructor(ground, eye, at, degreesHigh) {
    const [x, y, z] = minus(eye, at);
    this.ground = ground;
    this.eye = eye;
    this.distance = Math.max(Math.hypot(x, y, z), CLEARANCE);
    this.yaw = x || y ? Math.atan2(x, -y) : 0;
    // Above zero, it looks down.
    this.pitch = Math.atan2(z, Math.hypot(x, y));
    this.degreesHigh = degreesHigh;
  }

  /** The picture's height at a depth of one. */
  get spread() {
    return 2 * Math.tan((this.degreesHigh * Math.PI) / 360);
  }

  get axes() {
    const [sinYaw, cosYaw, sin, cos] = [this.yaw, this.pitch].flatMap((angle) => [Math.sin(angle), Math.cos(angle)]);
    return {
      right: [cosYaw, sinYaw, 0],
      up: [-sinYaw * sin, cosYaw * sin, cos],
      back: [sinYaw * cos, -cosYaw * cos, sin],
    };
  }

  get at() {
    return moved(this.eye, this.axes.back, -this.distance);
  }

  /** The direction through a place on the screen, one deep. */
  through([x, y]) {
    const { right, up, back } = this.axes;
    return back.map((value, axis) => (right[axis] * x + up[axis] * y) * this.spread - value);
  }

  /** The depth of the ground at a place on the screen. The sky counts as the point looked at. */
  depthAt(place) {
    return this.ground.hit(this.eye, this.through(place))?.reach ?? this.distance;
  }

  /** The `point` and the `normal` of the ground at a place on the screen, or of a bridge in front of it; or null. */
  hitAt(place) {
    const { ground, eye } = this;
    const direction = this.through(place);
    const colliders = ground.collidersNear(moved(eye, direction, this.depthAt(place)), COLLIDER_REACH);
    const hit = ground.hit(eye, direction, Infinity, colliders);
    return hit && { point: moved(eye, direction, hit.reach), normal: hit.normal };
  }

  /** Column by column, as WebGL takes it. */
  viewProjection() {
    const { axes: { right, up, back }, eye, ground, aspect } = this, fromCentre = apart(eye, ground.centre);
    const near = Math.max(NEAREST, (fromCentre - ground.radius) / 10), far = fromCentre + 2 * ground.radius;
    const row = (axis, factor, added = 0) => [...axis.map((value) => value * factor), added - dot(axis, eye) * factor];
    const rows = [
      row(right, 2 / (this.spread * aspect)),
      row(up, 2 / this.spread),
      row(back, (far + near) / (near - far), (2 * far * near) / (near - far)),
      row(back, -1),
    ];
    return [0, 1, 2, 3].flatMap((column) => rows.map((each) => each[column]));
  }

  /** The level move of `right` and `ahead` metres. */
  stride(right, ahead) {
    const sin = Math.sin(this.yaw), cos = Math.cos(this.yaw);
    return [cos * right - sin * ahead, sin * right + cos * ahead, 0];
  }
}

export class Orbit extends Camera {
  static RADIANS_PER_HEIGHT = 3;

  constructor(ground, eye, at) {
    super(ground, eye, at, 45);
    this.#moveTo(eye);
  }

  /** From the south, and just far enough for all of the level to be in a picture of that shape. */
  static overview(ground, aspect) {
    const camera = new Orbit(ground, moved(ground.centre, [0, -1.7, 1.3], ground.radius), ground.centre);
    camera.aspect = aspect;
    const { right, up, back } = camera.axes;
    const halfHeight = 0.47 * camera.spread;
    const distances = [0, 1, 2, 3, 4, 5, 6, 7].map((bits) => {
      const corner = minus(ground.placeAt([bits & 1, (bits >> 1) & 1, bits >> 2]), ground.centre);
      return dot(corner, back) + Math.max(Math.abs(dot(corner, right)) / aspect, Math.abs(dot(corner, up))) / halfHeight;
    });
    return Object.assign(new Orbit(ground, moved(ground.centre, back, Math.max(...distances)), ground.centre), { aspect });
  }

  /** Its angle holds for the picture's shorter side, so that what one looks at stays in view when a phone turns. */
  get spread() {
    return super.spread / Math.min(this.aspect, 1);
  }

  turn([x, y]) {
    const { at } = this;
    const isClearAt = (pitch) => {
      this.pitch = pitch;
      this.eye = moved(at, this.axes.back, this.distance);
      return this.eye[2] >= this.ground.top(this.eye) + CLEARANCE;
    };
    this.yaw -= x * Orbit.RADIANS_PER_HEIGHT;
    let low = clamp(this.pitch - y * Orbit.RADIANS_PER_HEIGHT, -0.3, MAX_PITCH), high = MAX_PITCH;
    if (isClearAt(low)) return;
    // The camera rides up the ground that is in its way.
    while (high - low > 1e-4) {
      const middle = (low + high) / 2;
      if (isClearAt(middle)) high = middle;
      else low = middle;
    }
    if (!isClearAt(high)) this.#moveTo(this.eye);
  }

  /** The ground at `place` follows the pointer. */
  pan([x, y], place) {
    const { right, up } = this.axes, metres = this.spread * this.depthAt(place);
    this.#moveTo(moved(moved(this.eye, right, -x * metres), up, -y * metres));
    this.#lookAtGround();
  }

  /** The distance to the ground at `place` changes by `factor`. */
  zoom(factor, place) {
    const { ground } = this, depth = this.depthAt(place), wanted = Math.max(depth * factor, CLEARANCE);
    const eye = moved(this.eye, this.through(place), depth - wanted);
    if (factor > 1 && apart(eye, ground.centre) > 20 * ground.radius) return;
    this.#moveTo(eye);
    this.distance = Math.max((this.distance * wanted) / depth, CLEARANCE);
    this.#lookAtGround();
  }

  /** At a speed of 1, it covers half the distance to what it looks at in a second. */
  travel(right, ahead, seconds) {
    this.#moveTo(moved(this.eye, this.stride(right, ahead), (seconds * Math.max(this.distance, 5)) / 2));
  }

  #moveTo([x, y, z]) {
    this.eye = [x, y, Math.max(z, this.ground.top([x, y]) + CLEARANCE)];
  }

  #lookAtGround() {
    this.distance = Math.max(this.depthAt([0, 0]), CLEARANCE);
  }
}
