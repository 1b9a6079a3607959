// Find a good place to stand: on even, open ground, with a long view across the level.
import { UP } from "./ground.js";
import { apart, dot, moved } from "./vectors.js";
import { EYE_HEIGHT, Walker } from "./walker.js";

// So many places a side are tried for even ground, and the best of those for their view.
const PLACES_A_SIDE = 21;
const FINALISTS = 40;
const HEADINGS = Array.from({ length: 16 }, (_, n) => [Math.sin((n * Math.PI) / 8), Math.cos((n * Math.PI) / 8), 0]);
// Ground ends a view where it rises this steeply above the eye.
const SKYLINE = 0.15;
// In metres. Plants and props end a view only if they are this near.
const OBSTACLE_REACH = 15;
const LEAST_OBSTACLE = 0.8;

/** A Walker within `reach` of `middle`, or null if no ground is there. Of equal views it takes the one `ahead`. */
export function findViewpoint(ground, middle, reach, ahead) {
  const places = [];
  for (let number = 0; number < PLACES_A_SIDE ** 2; number++) {
    const shares = [number % PLACES_A_SIDE, Math.floor(number / PLACES_A_SIDE)].map((n) => (2 * n) / (PLACES_A_SIDE - 1) - 1);
    const point = moved(middle, [...shares, 0], reach);
    point[2] = ground.heightAt(point);
    if (Number.isFinite(point[2])) places.push({ point, score: -3 * steepness(ground, point) - 0.5 * Math.hypot(...shares) });
  }
  const best = (list) => list.sort((a, b) => b.score - a.score);
  const views = best(places).slice(0, FINALISTS).flatMap((place) => viewsFrom(ground, place, ahead));
  const [view] = best(views);
  return view ? Walker.standing(ground, view.point, view.heading) : null;
}

/** A hole or the level's edge counts as a cliff. */
function steepness(ground, point) {
  const rises = [0, 4, 8, 12].map((n) => Math.abs(ground.heightAt(moved(point, HEADINGS[n], 2)) - point[2]));
  return Math.min(Math.max(...rises) / 2, 3);
}

function viewsFrom(ground, { point, score }, ahead) {
  const eye = moved(point, UP, EYE_HEIGHT);
  const isObstacle = ({ prop, height }) => prop || height > LEAST_OBSTACLE;
  const obstacles = ground.plants.solidsNear(point, OBSTACLE_REACH, (kind) => (isObstacle(kind) ? kind.lods[0].chunks : []));
  // It lies under a tree, in a house or in a lake.
  const isCovered = obstacles.some((solid) => solid.hit(point, UP, Infinity));
  const sights = HEADINGS.map((heading) => {
    const blocked = obstacles.map((solid) => solid.hit(eye, heading, OBSTACLE_REACH)?.reach ?? Infinity);
    return sightAlong(ground, eye, heading, Math.min(2 * ground.radius, ...blocked));
  });
  const allRound = sights.reduce((sum, each) => sum + each) / sights.length;
  return HEADINGS.map((heading, number) => {
    const inPicture = [1, 2, 3, 2, 1].reduce((sum, weight, n) => sum + (weight * sights.at((number + n - 2) % sights.length)) / 9, 0);
    return { point, heading, score: score + inPicture + 0.3 * allRound + 0.1 * dot(heading, ahead) - 5 * isCovered };
  });
}

/** How much ground one sees, up to the level's edge. Each doubling of the distance counts about the same. */
function sightAlong(ground, eye, heading, limit) {
  let seen = 0;
  let horizon = -Infinity;
  for (let distance = 2; distance < limit; distance *= 1.25) {
    const point = moved(eye, heading, distance);
    const rise = (ground.heightAt(point) - eye[2]) / distance;
    if (rise > SKYLINE || apart(ground.within(point), point) > 0.01) break;
    // Ground that lies behind a rise gives less of a view.
    seen += rise > horizon ? 0.25 : 0.1;
    horizon = Math.max(horizon, rise);
  }
  return seen;
}
