// The camera at eye level. Like a game's character it follows the floor, and slides along walls and colliders.
import { Camera, MAX_PITCH } from "./camera.js";
import { UP } from "./ground.js";
import { apart, clamp, dot, moved } from "./vectors.js";

// In metres.
export const EYE_HEIGHT = 1.7;
const KNEE_HEIGHT = 0.5;
const BODY_RADIUS = 0.4;
// It is well within the body's radius, so no step goes through a wall.
const LONGEST_STEP = 0.2;
const COLLIDER_REACH = 8;
// A face whose normal rises less is a wall. That is a slope of 50 degrees.
const LEAST_RISE = 0.64;
const AROUND = Array.from({ length: 8 }, (_, n) => [Math.cos((n * Math.PI) / 4), Math.sin((n * Math.PI) / 4), 0]);

export class Walker extends Camera {
  static METRES_PER_SECOND = 4;
  static METRES_PER_PINCH = 8;
  #colliders = null;

  /** The floor under the eye comes first, so that one can stand in a cave. Over a hole the eye keeps its height. */
  constructor(ground, eye, at) {
    super(ground, eye, at, 60);
    this.distance = 10;
    const point = ground.within(eye);
    const floors = [ground.below(point, this.#collidersNear(point)), ground.top(point), point[2] - EYE_HEIGHT];
    this.eye = [point[0], point[1], floors.find(Number.isFinite) + EYE_HEIGHT];
  }

  /** On the floor at `point`, looking along the level direction `ahead` and a little down. */
  static standing(ground, point, ahead) {
    const eye = moved(point, UP, EYE_HEIGHT);
    return new Walker(ground, eye, moved(moved(eye, ahead, 1), UP, -0.1));
  }

  /** Where a camera's ray has hit the ground, or in front of that if it is a wall or a roof. */
  static atHit(camera, { point, normal }) {
    const feet = normal[2] < LEAST_RISE ? moved(moved(point, normal, BODY_RADIUS), UP, -EYE_HEIGHT) : point;
    return Walker.standing(camera.ground, feet, camera.stride(0, 1));
  }

  /** The view follows the pointer. */
  turn([x, y]) {
    this.yaw += x * this.spread * 1.5;
    this.pitch = clamp(this.pitch + y * this.spread * 1.5, -MAX_PITCH, MAX_PITCH);
  }

  pan([x, y]) {
    this.#walk(this.stride(-x, -y), Walker.METRES_PER_PINCH);
  }

  zoom(factor) {
    this.#walk(this.stride(0, -Math.log(factor)), Walker.METRES_PER_PINCH);
  }

  travel(right, ahead, seconds) {
    this.#walk(this.stride(right, ahead), seconds * Walker.METRES_PER_SECOND);
  }

  #walk(way, times) {
    const steps = Math.ceil((Math.hypot(...way) * times) / LONGEST_STEP);
    for (let step = 0; step < steps; step++) this.#step(way.map((value) => (value * times) / steps));
  }

  #step(move) {
    const { ground } = this;
    const colliders = this.#collidersNear(this.eye);
    const walls = this.#walls(colliders);
    for (const away of walls) move = moved(move, away, Math.max(-dot(move, away), 0));
    // In a corner, sliding along one wall leads into the other.
    if (walls.some((away) => dot(move, away) < -0.01 * Math.hypot(...move))) return;
    const eye = ground.within(moved(this.eye, move, 1));
    const floor = ground.below(eye, colliders);
    if (Number.isFinite(floor)) this.eye = [eye[0], eye[1], floor + EYE_HEIGHT];
    // One floats across a hole, but not on under the ground beyond it.
    else if (!Number.isFinite(ground.heightAt(eye))) this.eye = eye;
  }

  /** For each wall that the knees or the head touch, the level direction away from it. */
  #walls(colliders) {
    const hits = [moved(this.eye, UP, KNEE_HEIGHT - EYE_HEIGHT), this.eye].flatMap((origin) =>
      AROUND.map((direction) => this.ground.hit(origin, direction, BODY_RADIUS, colliders)),
    );
    return hits
      .filter((hit) => hit?.normal[2] < LEAST_RISE)
      .map(({ normal: [x, y] }) => [x / Math.hypot(x, y), y / Math.hypot(x, y), 0]);
  }

  #collidersNear(point) {
    if (!this.#colliders || apart(point, this.#colliders.point) > COLLIDER_REACH / 2) {
      this.#colliders = { point, solids: this.ground.collidersNear(point, COLLIDER_REACH) };
    }
    return this.#colliders.solids;
  }
}
