// The viewer's page. Names from the export are only ever set as text.
import { inBatches, loadableTargets, nextFrame } from "../three/export.js";
import { Controls } from "./controls.js";
import { Scene } from "./scene.js";
import { ServedExport } from "./served.js";
import { apart } from "./vectors.js";
import { View, query, remember } from "./view.js";

const SHADERS = ["indexed", "classic"];
const PHONE_TRIANGLES = 300_000;
const TIMING = { warmUpRounds: 2, leastRounds: 5, milliseconds: 2000 };
const HINTS = {
  orbit: "Drag to turn. Double-click the ground to stand on it.",
  walk: "Drag to look. Walk with the stick, the arrows or W A S D; Shift runs.",
};

const canvas = document.querySelector("canvas"), form = document.querySelector("form");
const panel = document.querySelector("details"), byId = (id) => document.getElementById(id);
const show = (id, text) => (byId(id).textContent = text);
const count = (number) => number.toLocaleString("en");

/** What is already on the GPU still draws. */
function warn(error) {
  show("status", error.message);
  byId("reload").hidden = false;
  panel.open = true;
  panel.scrollTop = 0;
}

function clearWarning() {
  show("status", "");
  byId("reload").hidden = true;
}

function fail(error) {
  warn(error);
  form.hidden = true;
  document.body.dataset.state = "failed";
}

async function describe(source, scene, target, decoded) {
  const { layers, control, tiles, arrays_by_target } = source.manifest;
  const reports = await inBatches(scene.sources, (each) => each.report());
  for (const shader of SHADERS) {
    const sizes = reports.map((report) => report.gpu_bytes[target]);
    // A level's terrains share their arrays.
    const bytes = sizes.reduce((sum, each) => sum + each[shader] - each.arrays, sizes[0].arrays);
    const fetches = Math.max(...reports.map((report) => report.fetches[shader]));
    show(shader, `${fetches} fetches, ${(bytes / 2 ** 20).toFixed(1)} MiB`);
  }
  const [parts, kind] = reports.length > 1 ? [reports, "terrains"] : [tiles, "tiles"];
  const tiled = parts.length > 1 ? ` in ${parts.length} ${kind}` : "";
  show("facts", `${layers.length} layers in ${control.slots} slots\n${count(scene.triangles)} triangles${tiled}`);
  const advice = [
    decoded &&
      `This browser cannot load ${arrays_by_target[target].albedo_format}, so the textures come uncompressed. ` +
        "They look as they will on a phone, but timings differ.",
    scene.triangles > PHONE_TRIANGLES && "On a phone this mesh costs more than the shader. Export with --triangles.",
  ];
  show("advice", advice.filter(Boolean).join("\n"));
}

/** Without control mips, that begins where a pixel covers a texel: first on slopes and on the terrain's far side. */
function sparkles({ control, tiles: [{ bounds }] }, { eye, ground, spread }) {
  const texel = (bounds.max[0] - bounds.min[0]) / (control.width - 1);
  return control.levels === 1 && (apart(eye, ground.centre) * spread) / canvas.height > texel / 2;
}

/** Each shader's median time for a frame. Reading a pixel waits for the GPU, so the display's rate is no cap. */
async function timeShaders(scene, draw) {
  const { gl } = scene, programs = await Promise.all(SHADERS.map((shader) => scene.program(shader)));
  const times = SHADERS.map(() => []), end = performance.now() + TIMING.milliseconds;
  while (times[0].length < TIMING.warmUpRounds + TIMING.leastRounds || performance.now() < end) {
    await nextFrame();
    const finish = () => gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
    programs.forEach((program, number) => {
      finish();
      const start = performance.now();
      draw(program);
      finish();
      times[number].push(performance.now() - start);
    });
  }
  return times.map((each) => each.slice(TIMING.warmUpRounds).sort((a, b) => a - b)).map((each) => each[each.length >> 1]);
}

async function showTimes(scene, draw) {
  try {
    await scene.source.checkCurrent();
    const [indexed, classic] = (await timeShaders(scene, draw)).map((time) => time.toFixed(1));
    form.times.value = `Indexed ${indexed} ms\nClassic ${classic} ms\nat ${canvas.width} x ${canvas.height} pixels`;
    clearWarning();
  } catch (error) {
    form.times.value = "";
    warn(error);
  }
  form.measure.disabled = false;
}

/** The name and program of the shader that is chosen, or of the indexed one if the classic one's maps cannot be had. */
async function chosenShader(scene) {
  const shader = form.shader.value;
  try {
    return [shader, await scene.program(shader)];
  } catch (error) {
    if (shader === "indexed") throw error;
    warn(error);
    form.shader.value = "indexed";
    remember({ shader: "indexed" });
    return chosenShader(scene);
  }
}

function startView(scene) {
  const view = new View(scene.ground, showMode);
  function showMode() {
    const { walking } = view;
    form.walk.ariaPressed = walking;
    byId("stick").hidden = !walking;
    show("hint", walking ? HINTS.walk : HINTS.orbit);
    // Until it is chosen, the filtering is on where it shows most.
    form.anisotropic.checked = query.has("anisotropic") ? query.get("anisotropic") === "true" : walking;
    scene.setAnisotropic(form.anisotropic.checked);
    if (walking && Math.min(innerWidth, innerHeight) <= 500) panel.open = false;
  }
  form.walk.onclick = () => view.toggleWalking();
  form.home.onclick = () => view.reset();
  form.anisotropic.onchange = () => {
    remember({ anisotropic: form.anisotropic.checked });
    scene.setAnisotropic(form.anisotropic.checked);
  };
  showMode();
  return view;
}

function startForm(source, target) {
  form.format.append(...source.manifest.targets.map((each) => new Option(each, each, false, each === target)));
  form.shader.value = query.get("shader");
  form.lit.checked = query.get("lit") !== "false";
  form.onchange = () => remember({ shader: form.shader.value, lit: form.lit.checked });
  form.format.onchange = async () => {
    try {
      // Without the server, a reload would lose the page.
      await source.checkCurrent();
      remember({ target: form.format.value });
      location.reload();
    } catch (error) {
      form.format.value = target;
      warn(error);
    }
  };
  form.measure.onclick = () => {
    form.measure.disabled = true;
    form.times.value = "Timing…";
  };
  // People export in another window, and come back.
  addEventListener("focus", () => source.checkCurrent().catch(warn));
  form.hidden = false;
}

/** The sliders do what a game does with the loaders' settings of the same names. */
function startPlants(plants) {
  byId("plants").hidden = plants.isEmpty;
  for (const name of ["density", "distanceScale"]) {
    form[name].value = query.get(name) ?? 1;
    plants[name] = form[name].valueAsNumber;
    form[name].oninput = () => (plants[name] = form[name].valueAsNumber);
    form[name].onchange = () => remember({ [name]: plants[name] });
  }
  if (query.get("wind") === "0") plants.wind = 0;
}

function showPlants({ triangles, drawCalls }) {
  const text = `Plants and props: ${count(triangles)} triangles in ${drawCalls} draw calls`;
  if (byId("drawn").textContent !== text) show("drawn", text);
}

async function run() {
  byId("reload").onclick = () => location.reload();
  const gl = canvas.getContext("webgl2", { antialias: false, powerPreference: "high-performance" });
  if (!gl) throw new Error("This browser has no WebGL 2.");
  canvas.addEventListener("webglcontextlost", () => fail(new Error("The GPU dropped this page. Reload it.")));
  const { name, sources } = await ServedExport.openAll(), [source] = sources, { manifest } = source;
  document.title = `${show("name", name)} – Terrain Splat`;

  const loadable = loadableTargets(manifest, gl);
  const target = [query.get("target"), ...loadable, ...manifest.targets].find((each) => manifest.targets.includes(each));
  const scene = new Scene(gl, sources), decoded = !loadable.includes(target);
  await scene.load(target, decoded, (text) => show("status", text));
  await describe(source, scene, target, decoded);
  startForm(source, target);
  startPlants(scene.plants);
  clearWarning();
  // On an upright phone the panel would hide the whole terrain.
  panel.open = !matchMedia("(pointer: coarse) and (max-width: 500px)").matches;
  await animate(scene, startView(scene));
}

async function animate(scene, view) {
  const controls = new Controls(canvas, byId("stick"), view);
  const draw = (program, withPlants = false) => scene.draw(program, view.camera, form.lit.checked, withPlants);
  let since = await nextFrame(), last = since;
  for (let frames = 1; ; frames++) {
    if (form.measure.disabled) {
      await showTimes(scene, draw);
      [frames, since] = [1, await nextFrame()];
    }
    const [shader, program] = await chosenShader(scene), now = await nextFrame();
    if (scene.gl.isContextLost()) return;
    controls.advance((now - last) / 1000);
    last = now;
    for (const [side, size] of [["width", canvas.clientWidth], ["height", canvas.clientHeight]]) {
      if (canvas[side] !== Math.round(size * devicePixelRatio)) canvas[side] = Math.round(size * devicePixelRatio);
    }
    draw(program, true);
    showPlants(scene.plants);
    byId("sparkle").hidden = !sparkles(scene.source.manifest, view.camera);
    document.body.dataset.state = shader;
    if (now - since > 500) {
      show("frame", `${((now - since) / frames).toFixed(1)} ms a frame`);
      [frames, since] = [0, now];
    }
  }
}

run().catch(fail);
