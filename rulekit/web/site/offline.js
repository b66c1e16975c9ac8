// Has the service worker keep the site, and offers a newer release of it.

import { h, notice } from "../dom.js";
import { TOP, release } from "./release.js";

/** Rulebooks, the prover and what reads workbooks are fetched when they are needed, after the first verdict, or after so long. */
const SECONDS_BEFORE_THE_REST = 45;

/** A browser has none for a site on plain http, or if it is set to store nothing. */
const container = (() => {
  try {
    return /** @type {ServiceWorkerContainer | undefined} */ (navigator.serviceWorker);
  } catch {
    return undefined;
  }
})();

/** Sends "change" with its `state`. */
export const offline = Object.assign(new EventTarget(), { state: /** @type {"fetching" | "ready" | "not kept"} */ ("fetching") });

/** @param {ServiceWorker | null} worker */
function offer(worker) {
  if (worker?.state !== "installed" || !container?.controller) return;
  notice("release", "There is a newer release of this site. Your files stay as they are.",
    h("button", { onclick: () => worker.postMessage({ takeOver: true }) }, "Use it"));
}

async function register() {
  if (!container) return;
  const registration = await container.register(new URL("service-worker.js", TOP));
  const watch = worker => worker?.addEventListener("statechange", () => offer(worker));
  registration.addEventListener("updatefound", () => watch(registration.installing));
  watch(registration.installing);
  offer(registration.waiting);
  const first = registration.active ? null : registration.installing ?? registration.waiting;
  if (first) await new Promise(resolve => first.addEventListener("statechange", () => ["activated", "redundant"].includes(first.state) && resolve(null)));
}

// A page cannot go on with another release's files. Its unsaved text is in a draft.
let controller = container?.controller;
container?.addEventListener("controllerchange", () => {
  if (controller) location.reload();
  controller = container.controller;
});

/** Done once what the page fetches is kept, or cannot be. Large files wait for it, so that they come only once. */
export const isServed = register().catch(() => {});

/** Says whether all are kept. @param {string[]} paths */
async function keep(paths) {
  await isServed;
  const worker = container?.controller ?? (await container?.getRegistration(TOP).catch(() => null))?.active;
  if (!worker) return false;
  for (const path of paths) {
    const { port1, port2 } = new MessageChannel();
    worker.postMessage({ keep: path }, [port2]);
    port1.start();
    if (!await new Promise(resolve => port1.addEventListener("message", ({ data }) => resolve(data)))) return false;
  }
  return true;
}

export async function keepFirst() {
  await keep(release.first);
  setTimeout(keepRest, SECONDS_BEFORE_THE_REST * 1000);
}

export async function keepRest() {
  if (offline.state === "ready") return;
  offline.state = await keep([...release.first, ...release.last]) ? "ready" : "not kept";
  offline.dispatchEvent(new Event("change"));
}

addEventListener("online", keepFirst);
