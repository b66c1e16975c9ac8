// One Python, which runs hosts/browser/worker.py for pool.js.

import { Engine } from "./engine.js";

const SIGINT = 2;
/** A look waits for the browser, so where that is slow there are fewer. */
const [MILLISECONDS_BETWEEN_LOOKS, WORK_A_LOOK, LONGEST_BETWEEN_LOOKS] = [60, 20, 500];
const CALLS_BETWEEN_CLOCKS = 50;

/** @type {any} */ let pyodide;
/** @type {any} */ let python;
/** @type {any} */ let warming;
/** @type {Engine} */ let engine;
/** An address that lasts for as long as the page wants the answer. */
let wanted = "";

/** Python cannot wait for a promise in every browser. @param {string} address */
function fetchNow(address) {
  const request = new XMLHttpRequest();
  request.open("GET", address, false);
  request.responseType = "arraybuffer";
  try {
    request.send();
  } catch {
    return undefined;
  }
  return request.status === 200 ? request.response : undefined;
}

let [calls, nextLook] = [0, 0];
/** Python reads this very often, for a signal. */
const signals = {
  get 0() {
    if (++calls % CALLS_BETWEEN_CLOCKS || !wanted || performance.now() < nextLook) return 0;
    const [before, isWanted, after] = [performance.now(), fetchNow(wanted), performance.now()];
    nextLook = after + Math.min(MILLISECONDS_BETWEEN_LOOKS + WORK_A_LOOK * (after - before), LONGEST_BETWEEN_LOOKS);
    return isWanted ? 0 : SIGINT;
  },
  set 0(_) {},
};

/** @param {{release: import("./release.js").Release, top: string, interpreter: WebAssembly.Module, addresses: string[]}} given */
async function start({ release, top, interpreter, addresses: [loader, script, wabt, stdlib] }) {
  const at = path => new URL(path, top).href;
  const { rulekit, ...others } = release.packs;
  const [{ loadPyodide }, runtime, pack] = await Promise.all([import(loader), import(script), fetch(at(rulekit))]);
  engine = await Engine.start(wabt);
  // Pyodide has no option for a module that is compiled already. What it fetches in its place is empty.
  WebAssembly.instantiateStreaming = async (_, imports) => ({ module: interpreter, instance: await WebAssembly.instantiate(interpreter, imports) });
  pyodide = await loadPyodide({
    indexURL: "data:,/",
    createPyodideModule: runtime.default,
    stdLibURL: stdlib,
    lockFileContents: { info: release.info, packages: {} },
    packageBaseUrl: top,
  });
  pyodide.registerJsModule("rulekit_engine", engine.forPython());
  const setUp = pyodide.runPython(`
import io, lzma, os, site, zipfile
def set_up(pack):
    libraries = site.getsitepackages()[0]
    os.environ["XDG_CACHE_HOME"] = libraries + "/caches"
    zipfile.ZipFile(io.BytesIO(lzma.decompress(pack.to_bytes()))).extractall(libraries)
set_up`);
  setUp(await pack.arrayBuffer());
  python = pyodide.pyimport("rulekit.hosts.browser.worker");
  python.start(pyodide.toPy(Object.fromEntries(Object.entries(others).map(([name, path]) => [name, at(path)]))), fetchNow);
  warming = python.warming_up();
  pyodide.setInterruptBuffer(signals);
  return {};
}

async function answer({ request, files, wanted: address }) {
  const [given, call] = [pyodide.toPy(files), python.answer];
  [wanted, nextLook] = [address, performance.now() + MILLISECONDS_BETWEEN_LOOKS];
  engine.resume();
  try {
    const reply = await (Engine.canWait ? call.callPromising(request, given) : call(request, given));
    wanted = "";
    const [response, changes] = reply.toJs({ dict_converter: entries => new Map(entries) });
    reply.destroy();
    return { response, changes };
  } catch (error) {
    if (/** @type {any} */ (error).type === "KeyboardInterrupt") return {};
    throw error;
  } finally {
    wanted = "";
    given.destroy();
  }
}

addEventListener("message", async ({ data }) => {
  if (data.cancel) return engine.cancel();
  try {
    postMessage(data.start ? await start(data.start) : data.warm ? { isWarm: warming.next().done } : await answer(data));
  } catch (error) {
    console.error(error);
    postMessage({ failure: String(error).trim().split("\n").at(-1) });
  }
});
// What breaks Python for good may come in a task of its own.
addEventListener("unhandledrejection", ({ reason }) => reason?.pyodide_fatal_error && postMessage({ failure: String(reason) }));
