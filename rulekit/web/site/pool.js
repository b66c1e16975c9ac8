// Runs requests in workers, each with a Python of its own, so that any of them can be stopped at any moment.

import { Unreachable } from "../server.js";
import { isServed } from "./offline.js";
import { TOP, release, unzipped } from "./release.js";

/** A check has two long requests under way at once. Each Python takes about 100 MB. */
const MOST_WORKERS = 3;
const MOST_SECONDS = 120;
/** A worker that does not stop when it is asked to is ended. To replace it takes about as long. */
const SECONDS_OF_GRACE = 2;

/** @typedef {{message: object, signal?: AbortSignal, resolve: (reply: any) => void, reject: (error: unknown) => void}} Job */

/** @type {Job[]} */
const waiting = [];
/** @type {Set<Python>} */
const workers = new Set();
/** The latest to have worked comes last. It has the most in its caches. @type {Python[]} */
const idle = [];
/** @type {Promise<object> | null} */
let shared = null;

/** What is unpacked and compiled once, for all workers. */
async function pyodideParts() {
  const addressOf = async path => URL.createObjectURL(await (await unzipped(path, "text/javascript")).blob());
  const [interpreter, ...addresses] = await Promise.all([
    unzipped(release.python, "application/wasm").then(WebAssembly.compileStreaming),
    ...[release.loader, release.runtime, release.wabt, release.stdlib].map(addressOf),
  ]);
  return { release, top: TOP.href, interpreter, addresses };
}

class Python {
  /** @type {Worker | undefined} */
  #worker;
  /** @type {(reply: any) => void} */
  #hear = () => {};
  #isWarm = false;
  isSpare = true;

  /** @param {object} message @returns {Promise<any>} */
  #send(message) {
    this.#worker?.postMessage(message);
    return new Promise(resolve => (this.#hear = resolve));
  }

  async start() {
    try {
      // In Firefox, a worker that is older than the service worker fetches past it.
      await isServed;
      const start = await (shared ??= pyodideParts());
      this.#worker = new Worker(new URL("python-worker.js", import.meta.url), { type: "module" });
      this.#worker.addEventListener("message", ({ data }) => this.#hear(data));
      this.#worker.addEventListener("error", ({ message }) => this.#hear({ failure: message ?? "its script did not load" }));
      const { failure } = await this.#send({ start });
      if (failure) throw new Unreachable(`Python did not start in this browser: ${failure}. Go online, and reload the page.`);
      this.#rest();
    } catch (error) {
      this.#end();
      shared = null;
      // The next request tries again.
      if (!workers.size) for (const job of waiting.splice(0)) job.reject(error instanceof Unreachable ? error : new Unreachable(`Python did not start in this browser: ${error}.`));
    }
  }

  async #rest() {
    this.isSpare = true;
    while (!this.#isWarm && !waiting.length) {
      const reply = await this.#send({ warm: true });
      if (reply.failure) return this.#end();
      this.#isWarm = reply.isWarm;
    }
    idle.push(this);
    dispatch();
  }

  #end() {
    this.#worker?.terminate();
    workers.delete(this);
  }

  /** @param {Job} job */
  async run({ message, signal, resolve, reject }) {
    this.isSpare = false;
    // Busy Python hears no message, and with no special headers no memory is shared. But it can see that an address is gone.
    const wanted = URL.createObjectURL(new Blob());
    const timers = [setTimeout(() => {
      resolve({ answer: { error: `This was stopped after ${MOST_SECONDS} seconds. The commands have no such limit.` }, changes: new Map() });
      cancel();
    }, MOST_SECONDS * 1000)];
    const cancel = () => {
      URL.revokeObjectURL(wanted);
      this.#worker?.postMessage({ cancel: true });
      timers.push(setTimeout(() => this.#hear({ failure: "it did not stop" }), SECONDS_OF_GRACE * 1000));
    };
    signal?.addEventListener("abort", cancel);
    const reply = await this.#send({ ...message, wanted });
    signal?.removeEventListener("abort", cancel);
    timers.forEach(clearTimeout);
    URL.revokeObjectURL(wanted);
    if (reply.response) resolve({ answer: JSON.parse(reply.response), changes: reply.changes });
    else reject(new Unreachable(`The work was cut off: ${reply.failure ?? "it was cancelled"}. Try again.`));
    if (!reply.failure) return this.#rest();
    this.#end();
    dispatch();
  }
}

function dispatch() {
  for (let worker; waiting.length && (worker = idle.pop());) worker.run(/** @type {Job} */ (waiting.shift()));
  prepare();
}

/** Starts a worker, unless there is a spare one. */
export async function prepare() {
  if (workers.size >= MOST_WORKERS || [...workers].some(worker => worker.isSpare)) return;
  const worker = new Python();
  workers.add(worker);
  await worker.start();
}

/** `changes` has each file that was written, or removed. To abort it stops the work.
 * @param {object} request @param {import("./files.js").Files} files @param {AbortSignal} [signal]
 * @returns {Promise<{answer: any, changes: Map<string, Uint8Array | undefined>}>} */
export function inPython(request, files, signal) {
  signal?.throwIfAborted();
  return new Promise((resolve, reject) => {
    const contents = new Map([...files].map(([name, { content }]) => [name, content]));
    const job = { message: { request: JSON.stringify(request), files: contents }, signal, resolve, reject };
    signal?.addEventListener("abort", () => {
      if (waiting.includes(job)) waiting.splice(waiting.indexOf(job), 1);
      reject(signal.reason);
    });
    waiting.push(job);
    dispatch();
  });
}
