// Mouse, fingers, keys and the stick on the screen, as moves of a camera.
import { clamp } from "./vectors.js";

// To the right and ahead, by the key's place on the keyboard.
const KEYS = {
  KeyW: [0, 1], KeyA: [-1, 0], KeyS: [0, -1], KeyD: [1, 0],
  ArrowUp: [0, 1], ArrowLeft: [-1, 0], ArrowDown: [0, -1], ArrowRight: [1, 0],
};
const RUNNING = 4;
// By WheelEvent.deltaMode: pixels, lines and pages.
const WHEEL_PIXELS = [1, 33, 400];

/** `view` has the `camera`, and hears `standAt(place)` and, when a move has ended, `rest()`. */
export class Controls {
  #held = new Set();
  #running = false;
  #stick = [0, 0];

  constructor(canvas, stick, view) {
    this.view = view;
    this.#listenToPointers(canvas);
    this.#listenToStick(stick);
    this.#listenToKeys();
  }

  /** Move on by the keys and the stick that are held. */
  advance(seconds) {
    const speed = this.#running ? RUNNING : 1;
    const [right, ahead] = this.#stick.map((pushed, axis) =>
      [...this.#held].reduce((sum, key) => sum + KEYS[key][axis] * speed, pushed),
    );
    if (right || ahead) this.view.camera.travel(right, ahead, Math.min(seconds, 0.25));
  }

  /** One finger or the left button turns. Two fingers, another button or Shift pan. A pinch or the wheel zooms. */
  #listenToPointers(canvas) {
    const { view } = this, pointers = new Map();
    const placeOf = ({ x, y }) => [(x - canvas.clientWidth / 2) / canvas.clientHeight, 0.5 - y / canvas.clientHeight];
    const halfway = (a, b) => [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, placeOf(event));
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => {
      pointers.delete(event.pointerId);
      view.rest();
    };
    canvas.onpointermove = (event) => {
      const before = pointers.get(event.pointerId), now = placeOf(event);
      if (!before) return;
      pointers.set(event.pointerId, now);
      const move = [now[0] - before[0], now[1] - before[1]], other = [...pointers.values()].find((each) => each !== now);
      if (other) {
        const gap = ([x, y]) => Math.max(Math.hypot(x - other[0], y - other[1]), 0.01);
        view.camera.pan(halfway(move, [0, 0]), halfway(before, other));
        view.camera.zoom(gap(before) / gap(now), halfway(now, other));
      } else if (event.buttons > 1 || event.shiftKey) view.camera.pan(move, before);
      else view.camera.turn(move);
    };
    let resting;
    const onWheel = (event) => {
      event.preventDefault();
      view.camera.zoom(Math.exp(clamp((event.deltaY * WHEEL_PIXELS[event.deltaMode]) / 700, -2, 2)), placeOf(event));
      clearTimeout(resting);
      resting = setTimeout(() => view.rest(), 200);
    };
    canvas.addEventListener("wheel", onWheel, { passive: false });
    canvas.ondblclick = (event) => view.standAt(placeOf(event));
    canvas.oncontextmenu = (event) => event.preventDefault();
  }

  /** Pushed halfway it walks, and at its rim it runs. */
  #listenToStick(stick) {
    const push = (x, y) => {
      const length = Math.hypot(x, y), [right, down] = [x, y].map((value) => value / Math.max(length, 1));
      const speed = RUNNING * Math.min(length, 1);
      this.#stick = [right * speed, -down * speed];
      stick.firstElementChild.style.translate = `${right * 65}% ${down * 65}%`;
    };
    stick.onpointerdown = stick.onpointermove = (event) => {
      if (event.type === "pointerdown") stick.setPointerCapture(event.pointerId);
      if (!stick.hasPointerCapture(event.pointerId)) return;
      const { x, y, width } = stick.getBoundingClientRect(), radius = width / 2;
      push((event.x - x) / radius - 1, (event.y - y) / radius - 1);
    };
    stick.onpointerup = stick.onpointercancel = () => {
      push(0, 0);
      this.view.rest();
    };
  }

  /** The arrows walk, even after a click on a control. They work a control only if Tab has led to it. */
  #listenToKeys() {
    let isTabbing = false;
    addEventListener("pointerdown", () => (isTabbing = false), { capture: true });
    addEventListener("keydown", (event) => {
      this.#running = event.shiftKey;
      isTabbing ||= event.key === "Tab";
      const choosing = isTabbing && event.code.startsWith("Arrow") && event.target.matches("select, [type=radio], [type=range]");
      if (!KEYS[event.code] || choosing || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      this.#held.add(event.code);
    });
    addEventListener("keyup", (event) => {
      this.#running = event.shiftKey;
      if (this.#held.delete(event.code)) this.view.rest();
    });
    addEventListener("blur", () => this.#held.clear());
  }
}
