// The browser's side of backends/wasm/browser.py and batch/browser_tasks.py.
// While Python runs tasks side by side, their WebAssembly goes to helpers, and it gets promises. All else is done here and now.

import { carryOut, loadAssembler } from "./modules.js";

const [FEWEST_HELPERS, MOST_HELPERS] = [4, 8];
const CANCELLED = { problem: "cancelled", message: "" };

class Helper {
  #worker = new Worker(new URL("engine-worker.js", import.meta.url), { type: "module" });
  /** Who waits for a reply, in order. @type {((reply: any) => void)[]} */
  waiting = [];
  instances = 0;
  /** The reply to everything, once it has ended. @type {object | null} */
  lastWord = null;

  constructor() {
    this.#worker.addEventListener("message", ({ data }) => this.waiting.shift()?.(data));
    for (const type of ["error", "messageerror"]) this.#worker.addEventListener(type, () => this.end({ problem: "unavailable", message: "a worker failed" }));
  }

  /** @param {object} order */
  carryOut(order) {
    if (this.lastWord) return this.lastWord;
    this.#worker.postMessage(order);
    return new Promise(resolve => this.waiting.push(resolve));
  }

  /** @param {object} reply */
  end(reply) {
    this.#worker.terminate();
    this.lastWord = reply;
    for (const resolve of this.waiting.splice(0)) resolve(reply);
  }
}

export class Engine {
  /** Whether Python can wait for a promise. If not, all runs on one core. */
  static canWait = "Suspending" in WebAssembly;
  /** @type {Helper[]} */
  #helpers = [];
  #tasks = 0;
  #latestId = 0;
  #isCancelled = false;
  #assembler = "";

  /** @param {string} assembler */
  static async start(assembler) {
    await loadAssembler(assembler);
    const engine = new Engine();
    engine.#assembler = assembler;
    return engine;
  }

  cancel() {
    this.#isCancelled = true;
    for (const helper of this.#helpers) if (helper.waiting.length) helper.end(CANCELLED);
  }

  resume() {
    this.#isCancelled = false;
  }

  /** The one with the least to do, or none if no task is under way. */
  #helper() {
    if (!this.#tasks) return null;
    const load = helper => helper.waiting.length + helper.instances;
    this.#helpers = this.#helpers.filter(helper => !helper.lastWord);
    const most = Math.min(Math.max(navigator.hardwareConcurrency, FEWEST_HELPERS), MOST_HELPERS);
    if (this.#helpers.every(load) && this.#helpers.length < most) this.#helpers.push(new Helper());
    return this.#helpers.reduce((best, helper) => (load(helper) < load(best) ? helper : best));
  }

  /** @param {Helper | null | undefined} helper @param {object} order */
  #give(helper, order) {
    return helper ? (this.#isCancelled ? CANCELLED : helper.carryOut(order)) : carryOut(order);
  }

  /** An instance gets its place at its first call. @param {WebAssembly.Module} module */
  #instantiate(module) {
    const id = ++this.#latestId;
    /** @type {Helper | null | undefined} */
    let helper;
    return {
      call: (name, values, image, views) => {
        const isFirst = helper === undefined;
        if (isFirst && (helper = this.#helper())) helper.instances++;
        return this.#give(helper, { act: "call", id, module: isFirst && module, image, name, values, views });
      },
      read: (address, size) => this.#give(helper, { act: "read", id, address, size }),
      drop: () => {
        if (helper) helper.instances--;
        (helper ?? { carryOut }).carryOut({ act: "drop", id });
      },
    };
  }

  /** Lets a function of Python run on a stack of its own, until it first waits. */
  async #begin(task) {
    this.#tasks++;
    // A cancelled task may raise at the last moment.
    const done = task.callPromising().catch(() => {}).then(() => {
      this.#tasks--;
      task.destroy();
    });
    await new Promise(resolve => setTimeout(resolve));
    return { done };
  }

  forPython() {
    return {
      cores: () => (Engine.canWait ? navigator.hardwareConcurrency : 1),
      compile: text => this.#give(this.#helper(), { act: "compile", text, assembler: this.#assembler }),
      instantiate: module => this.#instantiate(module),
      begin: task => this.#begin(task),
    };
  }
}
