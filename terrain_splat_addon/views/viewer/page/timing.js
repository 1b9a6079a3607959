// Time the two shaders in one view, or along a walk that is the same on every device.
import { nextFrame } from "../three/export.js";
import { findViewpoint } from "./viewpoint.js";

const ONE_VIEW = { warmUpRounds: 2, leastRounds: 5, milliseconds: 2000 };
// The walk has a leg in each quarter of the level, on which the head turns to either side.
const QUARTERS = [[0.25, 0.25], [0.75, 0.25], [0.75, 0.75], [0.25, 0.75]];
const LEG = { frames: 120, seconds: 3, radians: 0.6, warmUpFrames: 4 };
// After a leg has run at the display's rate, every so many of its frames are timed alone.
const TIMED_EVERY = 12;

export const count = (number) => number.toLocaleString("en");
export const mebibytes = (bytes) => `${(bytes / 2 ** 20).toFixed(1)} MiB`;
const milliseconds = (time) => `${time.toFixed(1)} ms`;
const mean = (times) => times.reduce((sum, each) => sum + each) / times.length;
const percentile = (times, share) => [...times].sort((a, b) => a - b)[Math.floor(share * times.length)];

/** Reading a pixel waits for the GPU, so the display's rate is no cap. */
function timeFrame(scene, programs, camera) {
  const { gl } = scene;
  const finish = () => gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
  finish();
  const start = performance.now();
  scene.draw(programs, camera);
  finish();
  return performance.now() - start;
}

/** Add a time for each shader to `rounds`. They take turns to go first, since the first draw of a frame costs more. */
function timeRound(scene, shaders, camera, rounds) {
  const round = [];
  for (const shader of rounds.length % 2 ? [1, 0] : [0, 1]) round[shader] = timeFrame(scene, shaders[shader], camera);
  rounds.push(round);
}

/** `shaders` has the programs of the indexed and the classic shader. It gives null if `isStopped()` ends it. */
export async function timeView(scene, shaders, camera, isStopped) {
  const rounds = [];
  const end = performance.now() + ONE_VIEW.milliseconds;
  while (rounds.length < ONE_VIEW.warmUpRounds + ONE_VIEW.leastRounds || performance.now() < end) {
    await nextFrame();
    if (isStopped()) return null;
    timeRound(scene, shaders, camera, rounds);
  }
  const median = (shader) => percentile(rounds.slice(ONE_VIEW.warmUpRounds).map((round) => round[shader]), 0.5);
  const { width, height } = scene.gl.canvas;
  return `Indexed ${milliseconds(median(0))}\nClassic ${milliseconds(median(1))}\nat ${width} x ${height} pixels`;
}

/** Each leg's camera, and its pose in each frame. They follow from the export alone. */
function legsOf(ground) {
  const starts = QUARTERS.map((shares) => findViewpoint(ground, ground.placeAt([...shares, 0.5]), ground.radius / 3, [0, 1, 0]));
  return starts.filter(Boolean).map((camera) => {
    const { yaw } = camera;
    const poses = Array.from({ length: LEG.frames }, (_, frame) => {
      camera.travel(0, 1, LEG.seconds / LEG.frames);
      return { eye: camera.eye, yaw: yaw + LEG.radians * Math.sin((2 * Math.PI * frame) / LEG.frames) };
    });
    return { camera, poses };
  });
}

/** As `timeView`, but it gives one line. `say` hears how far it has come. */
export async function timeWalk(scene, shaders, isStopped, say) {
  const { width, height } = scene.gl.canvas;
  const found = { intervals: [], rounds: [], triangles: 0, drawCalls: 0 };
  const legs = legsOf(scene.ground);
  if (!legs.length) throw new Error("The walk finds no ground to stand on.");
  for (const [number, { camera, poses }] of legs.entries()) {
    say(`Walking, part ${number + 1} of ${legs.length}. Touch the picture to stop.`);
    camera.aspect = width / height;
    let last;
    // The first frames of a leg unpack all its plants, which a game that walks there never does at once.
    for (const [frame, pose] of [...Array(LEG.warmUpFrames).fill(poses[0]), ...poses].entries()) {
      const now = await nextFrame();
      if (isStopped()) return null;
      scene.draw(shaders[0], Object.assign(camera, pose));
      if (frame >= LEG.warmUpFrames) found.intervals.push(now - last);
      last = now;
      for (const key of ["triangles", "drawCalls"]) found[key] = Math.max(found[key], scene.drawn[key]);
    }
    for (const pose of poses.filter((_, frame) => frame % TIMED_EVERY === 0)) {
      await nextFrame();
      if (isStopped()) return null;
      // This frame chooses the plants' cells, so that neither shader pays for that.
      scene.draw(shaders[1], Object.assign(camera, pose));
      timeRound(scene, shaders, camera, found.rounds);
    }
  }
  return resultLine(scene, found);
}

function resultLine(scene, { intervals, rounds, triangles, drawCalls }) {
  const { gl, plants, source, memory } = scene;
  const [indexed, classic] = [0, 1].map((shader) => milliseconds(mean(rounds.map((round) => round[shader]))));
  const parts = [
    `Terrain Splat walk of export ${source.edition.slice(0, 8)}`,
    `${milliseconds(mean(intervals))} a frame, 95% within ${milliseconds(percentile(intervals, 0.95))}`,
    `uncapped: indexed ${indexed}, classic ${classic}`,
    `at most ${count(triangles)} triangles in ${drawCalls} draw calls`,
    memory && mebibytes(memory),
    `${gl.canvas.width} x ${gl.canvas.height} pixels`,
    `${scene.target}${scene.decoded ? ", uncompressed" : ""}`,
    !plants.isEmpty && `plant density ${plants.density}, distance ${plants.distanceScale}`,
    gl.getParameter(gl.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER),
    navigator.userAgent,
  ];
  return parts.filter(Boolean).join(" | ");
}
