// The viewer's page: its controls, and the loop that draws.
import { loadableTargets, nextFrame } from "../three/export.js";
import { Controls } from "./controls.js";
import { byId, describe, describeFrame, show } from "./facts.js";
import { Notice } from "./notice.js";
import { Scene } from "./scene.js";
import { ServedExport, servedEdition } from "./served.js";
import { timeView, timeWalk } from "./timing.js";
import { View, query, remember } from "./view.js";

const HINTS = {
  orbit: "Drag to turn. Double-click the ground to stand on it.",
  walk: "Drag to look. Walk with the stick, the arrows or W A S D; Shift runs.",
};
const MILLISECONDS_A_READING = 500;

const canvas = document.querySelector("canvas");
const form = document.querySelector("form");
const panel = document.querySelector("details");
const notice = new Notice(byId("notice"));
const isPhone = () => Math.min(innerWidth, innerHeight) <= 500;

class Page {
  // The `name` and the `programs` of the shader that draws.
  #shader;
  // A timing that waits to take over from the loop.
  #job = null;
  // What the times that are shown hold for.
  #timed = null;

  constructor(scene, programs) {
    this.scene = scene;
    this.#shader = { name: "indexed", programs };
    this.view = new View(scene.ground, canvas.clientWidth / canvas.clientHeight, () => this.#showMode());
    this.#connectView();
    this.#connectPlants();
    this.#connectTimings();
    form.hidden = false;
  }

  async animate() {
    const { scene, view } = this;
    const controls = new Controls(canvas, byId("stick"), view);
    let last = await nextFrame();
    let reading = { since: last, frames: 0 };
    for (;;) {
      const now = await nextFrame();
      if (scene.gl.isContextLost()) return;
      controls.advance((now - last) / 1000);
      last = now;
      this.#fitCanvas();
      scene.draw(this.#shader.programs, view.camera);
      describeFrame(scene, view.camera);
      if (this.#timed && this.#timed !== this.#state()) {
        this.#timed = null;
        form.times.value = "";
      }
      document.body.dataset.state = this.#shader.name;
      reading.frames++;
      if (now - reading.since > MILLISECONDS_A_READING) {
        show("frame", `${((now - reading.since) / reading.frames).toFixed(1)} ms a frame`);
        reading = { since: now, frames: 0 };
      }
      if (this.#job) {
        await this.#job();
        this.#job = null;
        last = await nextFrame();
        reading = { since: last, frames: 0 };
      }
    }
  }

  /** The shader that draws goes on until the chosen one has loaded, and stays if that fails. */
  async chooseShader() {
    const name = form.shader.value;
    const programs = await this.#programsOf(name);
    if (form.shader.value !== name) return;
    if (programs) this.#shader = { name, programs };
    form.shader.value = this.#shader.name;
    remember({ shader: this.#shader.name });
  }

  async #programsOf(shader) {
    notice.say(`Loading the ${shader} shader…`);
    try {
      const programs = await this.scene.programs(shader);
      notice.warn(null);
      return programs;
    } catch (error) {
      notice.warn(error);
      return null;
    } finally {
      notice.say("");
    }
  }

  #fitCanvas() {
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.max(Math.round(side * devicePixelRatio), 1));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    if (this.view.camera.aspect !== width / height) this.view.reshape(width / height);
  }

  /** It has all that a frame's time depends on. */
  #state() {
    const { eye, yaw, pitch } = this.view.camera;
    const { isLit, plants } = this.scene;
    const size = [canvas.clientWidth, canvas.clientHeight, devicePixelRatio];
    return [eye, yaw, pitch, size, isLit, form.anisotropic.checked, plants.density, plants.distanceScale].join();
  }

  #showMode() {
    const { walking } = this.view;
    form.walk.ariaPressed = walking;
    byId("stick").hidden = !walking;
    show("hint", walking ? HINTS.walk : HINTS.orbit);
    // Until it is chosen, the filtering is on where it shows most.
    form.anisotropic.checked = query.has("anisotropic") ? query.get("anisotropic") === "true" : walking;
    this.scene.setAnisotropic(form.anisotropic.checked);
    if (walking && isPhone()) panel.open = false;
  }

  #connectView() {
    const { scene, view } = this;
    form.walk.onclick = () => view.toggleWalking();
    form.home.onclick = () => view.reset();
    form.shader.value = query.get("shader");
    for (const button of form.shader) button.onchange = () => this.chooseShader();
    form.lit.checked = scene.isLit = query.get("lit") !== "false";
    form.lit.onchange = () => remember({ lit: (scene.isLit = form.lit.checked) });
    form.anisotropic.onchange = () => {
      remember({ anisotropic: form.anisotropic.checked });
      scene.setAnisotropic(form.anisotropic.checked);
    };
    form.format.append(...scene.source.manifest.targets.map((each) => new Option(each, each, false, each === scene.target)));
    form.format.onchange = () => {
      const target = form.format.value;
      form.format.value = scene.target;
      notice.reload(() => remember({ target }));
    };
    this.#showMode();
  }

  /** The sliders do what a game does with the loaders' settings of the same names. */
  #connectPlants() {
    const { plants } = this.scene;
    byId("plants").hidden = plants.isEmpty;
    for (const name of ["density", "distanceScale"]) {
      form[name].value = query.get(name) ?? 1;
      plants[name] = form[name].valueAsNumber;
      form[name].oninput = () => (plants[name] = form[name].valueAsNumber);
      form[name].onchange = () => remember({ [name]: plants[name] });
    }
    if (query.get("wind") === "0") plants.wind = 0;
  }

  #connectTimings() {
    form.measure.onclick = () => this.#time((shaders) => this.#timeView(shaders));
    form.tour.onclick = () => this.#time((shaders) => this.#timeWalk(shaders));
    form.copy.onclick = () => {
      form.result.select();
      // Unlike navigator.clipboard, this also exists on plain http.
      form.copy.textContent = document.execCommand("copy") ? "Copied" : "Copy the selected text by hand";
    };
  }

  async #time(run) {
    form.measure.disabled = form.tour.disabled = true;
    const shaders = [await this.#programsOf("indexed"), await this.#programsOf("classic")];
    if (shaders.every(Boolean)) {
      await new Promise((resolve) => (this.#job = () => run(shaders).catch((error) => notice.warn(error)).then(resolve)));
    }
    form.measure.disabled = form.tour.disabled = false;
  }

  async #timeView(shaders) {
    const state = (this.#timed = this.#state());
    form.times.value = "Timing…";
    form.times.value = (await timeView(this.scene, shaders, this.view.camera, () => this.#state() !== state)) ?? "";
  }

  /** The walk has the whole screen, its sun and its filtering, whatever the panel says. */
  async #timeWalk(shaders) {
    const { scene } = this;
    const stop = new AbortController();
    for (const [target, type] of [[canvas, "pointerdown"], [window, "keydown"], [document, "visibilitychange"]]) {
      target.addEventListener(type, () => stop.abort(), { signal: stop.signal });
    }
    byId("results").hidden = byId("stick").hidden = true;
    panel.open = false;
    this.#fitCanvas();
    scene.isLit = true;
    scene.setAnisotropic(true);
    const size = () => `${canvas.clientWidth} ${canvas.clientHeight}`;
    const first = size();
    try {
      const line = await timeWalk(scene, shaders, () => stop.signal.aborted || size() !== first, (text) => notice.say(text));
      if (!line) throw new Error("The walk was interrupted. Leave the screen alone until it ends.");
      form.result.value = line;
      form.copy.textContent = "Copy";
      byId("results").hidden = false;
    } finally {
      stop.abort();
      notice.say("");
      scene.isLit = form.lit.checked;
      this.#showMode();
      panel.open = true;
      form.copy.scrollIntoView({ block: "nearest" });
    }
  }
}

function fail(error) {
  notice.fail(error);
  form.hidden = true;
  document.body.dataset.state = "failed";
}

async function run() {
  panel.open = !isPhone();
  notice.say("Loading…");
  const gl = canvas.getContext("webgl2", { antialias: false, powerPreference: "high-performance" });
  if (!gl) throw new Error("This browser has no WebGL 2.");
  canvas.addEventListener("webglcontextlost", () => fail(new Error("The GPU dropped this page. Reload it.")));
  notice.edition = await servedEdition();
  const { name, sources } = await ServedExport.openAll(notice.edition);
  show("name", name);
  document.title = `${name} – Terrain Splat`;

  const [{ manifest }] = sources;
  const loadable = loadableTargets(manifest, gl);
  const target = [query.get("target"), ...loadable, ...manifest.targets].find((each) => manifest.targets.includes(each));
  const scene = new Scene(gl, sources);
  await scene.load(target, !loadable.includes(target), (text) => notice.say(text));
  await describe(scene);
  const page = new Page(scene, await scene.programs("indexed"));
  notice.say("");
  if (form.shader.value === "classic") await page.chooseShader();
  await page.animate();
}

run().catch(fail);
