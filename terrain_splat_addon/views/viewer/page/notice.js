// The line that says what is loading or what is wrong. It keeps asking the server, so it also clears by itself.
import { NotServed, servedEdition } from "./served.js";

// In milliseconds.
const BETWEEN_CHECKS = 2000;
const TICK = 400;
const GIVE_UP = 20_000;
// Ticks are counted rather than time, since a page that is busy itself misses them.
const PATIENT_TICKS = 4;
const WAITING = new NotServed("Waiting for the viewer's server…");

export class Notice {
  /** That of the export which the page shows. */
  edition = null;
  // What is wrong with the server or its folder, what last failed, and what is going on. The first of them shows.
  #trouble = null;
  #error = null;
  #activity = "";
  #hasFailed = false;

  constructor(box) {
    this.box = box;
    this.text = box.querySelector("p");
    this.button = box.querySelector("button");
    this.button.onclick = () => this.reload();
    addEventListener("keydown", (event) => {
      const reloads = event.key === "F5" || (event.code === "KeyR" && (event.ctrlKey || event.metaKey));
      if (!reloads) return;
      event.preventDefault();
      this.reload();
    });
    this.#watch();
  }

  say(activity) {
    this.#activity = activity;
    this.#show();
  }

  /** Null takes the last error back. */
  warn(error) {
    if (error instanceof NotServed) this.#trouble = error;
    else this.#error = error;
    this.#show();
  }

  /** Nothing draws any more, so the message stays until a reload. */
  fail(error) {
    this.#hasFailed = true;
    this.#error = error instanceof NotServed ? new Error("The level did not load. Reload to try again.") : error;
    this.warn(error);
  }

  /** Without the server a reload would lose the page, so it happens only once that has answered. */
  async reload(before = () => {}) {
    if (!(await this.#check())) return;
    before();
    location.reload();
  }

  async #watch() {
    for (;;) {
      await new Promise((resolve) => setTimeout(resolve, BETWEEN_CHECKS));
      if (!document.hidden) await this.#check();
    }
  }

  /** It returns whether there is an export to load. */
  async #check() {
    let ticks = 0;
    const ticking = setInterval(() => ++ticks === PATIENT_TICKS && this.warn(WAITING), TICK);
    const signal = AbortSignal.timeout(GIVE_UP);
    this.#trouble = await servedEdition(this.edition, signal).then(() => null, (error) => (signal.aborted ? WAITING : error));
    clearInterval(ticking);
    this.#show();
    return !this.#trouble || this.#trouble.isNewer;
  }

  #show() {
    const message = (this.#trouble ?? this.#error)?.message ?? this.#activity;
    if (this.text.textContent !== message) this.text.textContent = message;
    this.box.hidden = !message;
    this.button.hidden = !(this.#trouble ? this.#trouble.isNewer : this.#hasFailed);
  }
}
