// A helper of engine.js. It has no Python, and carries out its orders one after another.

import { carryOut, loadAssembler } from "./modules.js";

let queue = Promise.resolve();

addEventListener("message", ({ data }) => {
  queue = queue.then(async () => {
    // Without it, the order fails in the usual way.
    if (data.assembler) await loadAssembler(data.assembler).catch(() => {});
    postMessage(carryOut(data));
  });
});
// Or whoever sent the order would wait for ever.
addEventListener("messageerror", () => {
  queue = queue.then(() => postMessage({ problem: "unavailable", message: "a worker could not take the module" }));
});
