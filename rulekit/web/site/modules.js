// Assembles and runs the WebAssembly of games, in whichever worker imports this. What goes wrong comes back as a `problem`.

/** @type {Map<number, any>} */
const instances = new Map();
/** @type {any} */
let wabt;

/** @param {string} address */
export async function loadAssembler(address) {
  wabt ??= await (await import(address)).default();
}

/** wabt has a small stack, and hangs when that overflows, past 130 levels. The shipped games have about 35. */
const MOST_LEVELS = 110;

/** @param {string} text */
function levels(text) {
  let [depth, most] = [0, 0];
  for (const [word] of text.matchAll(/;;.*|\(\w*|\)|(?<![\w.$])(?:block|loop|if|end)(?![\w.])/g)) {
    if (!word.startsWith(";")) most = Math.max(most, depth += word === ")" || word === "end" ? -1 : 1);
  }
  return most;
}

const ACTS = {
  compile({ text }) {
    if (levels(text) > MOST_LEVELS) throw new Error("the rules are nested too deeply");
    const parsed = wabt.parseWat("game.wat", text);
    try {
      return { module: new WebAssembly.Module(parsed.toBinary({}).buffer) };
    } finally {
      parsed.destroy();
    }
  },

  /** The first call brings the module. `views` are written before it, and come back as `spans`. */
  call({ id, module, image, name, values, views }) {
    if (module) instances.set(id, new WebAssembly.Instance(module).exports);
    const memory = new Uint8Array(instances.get(id).memory.buffer);
    for (const [address, bytes] of [[0, image], ...views]) memory.set(bytes, address);
    let outcome;
    try {
      outcome = { results: instances.get(id)[name](...values) };
    } catch (error) {
      outcome = { problem: "trap", message: String(error) };
    }
    for (const [address, bytes] of views) bytes.set(memory.subarray(address, address + bytes.length));
    return { ...outcome, spans: views.map(([, bytes]) => bytes) };
  },

  read: ({ id, address, size }) => ({ spans: [new Uint8Array(instances.get(id).memory.buffer).slice(address, address + size)] }),
  drop: ({ id }) => ({ wasThere: instances.delete(id) }),
};

/** @param {any} order */
export function carryOut(order) {
  try {
    return ACTS[order.act](order);
  } catch (error) {
    return { problem: "unavailable", message: String(error) };
  }
}
