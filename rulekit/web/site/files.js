// The user's files, in IndexedDB. Every later release must open this database as it is.

import { TOP } from "./release.js";

/** A `stamp` is new at each write. @typedef {Map<string, {content: Uint8Array, stamp: string}>} Files */

const MATCH = /^\..*\.playing\.replay\.json$/;
/** What the browser would not store. It lasts as long as the page. @type {Files} */
export const unwritten = new Map();
/** @type {Map<string, {version: string, answer: any}>} */
const answers = new Map();
/** @type {Promise<IDBDatabase | null> | null} */
let opened = null;

/** @param {IDBRequest} request @returns {Promise<any>} */
const resultOf = request => new Promise((resolve, reject) => {
  request.addEventListener("success", () => resolve(request.result));
  request.addEventListener("error", () => reject(request.error));
});

async function open() {
  const request = indexedDB.open(`rulekit ${TOP.pathname}`, 1);
  request.addEventListener("upgradeneeded", () => ["files", "answers"].forEach(name => request.result.createObjectStore(name)));
  const found = await resultOf(request);
  found.addEventListener("close", () => (opened = null));
  found.addEventListener("versionchange", () => {
    found.close();
    opened = null;
  });
  return found;
}

/** Null if the browser is set to store nothing. */
export const database = () => (opened ??= open().catch(() => null));

/** `revision` changes with any file but a match under way, and is empty if there is none. */
export async function snapshot() {
  const store = (await database())?.transaction("files").objectStore("files");
  const [names, stored] = store ? await Promise.all([store.getAllKeys(), store.getAll()].map(resultOf)) : [[], []];
  /** @type {Files} */
  const files = new Map([...names.map((name, at) => [name, stored[at]]), ...unwritten]);
  return { files, revision: [...files].filter(([name]) => !MATCH.test(name)).map(([, { stamp }]) => stamp).join("") };
}

/** Writes all of the changes or none. Null if one of those files is no longer as it was `before`.
 * @param {Files} before @param {Map<string, Uint8Array | undefined>} changes
 * @returns {Promise<{error?: string, warning?: string} | null>} */
export async function commit(before, changes) {
  const stamp = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
  const keepHere = () => changes.forEach((content, name) => (content ? unwritten.set(name, { content, stamp: stamp() }) : unwritten.delete(name)));
  const found = await database();
  if (!found) {
    if ([...changes.keys()].some(name => unwritten.get(name)?.stamp !== before.get(name)?.stamp)) return null;
    keepHere();
    return {};
  }
  const transaction = found.transaction("files", "readwrite", { durability: "strict" });
  const ended = new Promise(resolve => ["complete", "abort"].forEach(type => transaction.addEventListener(type, () => resolve(type))));
  const store = transaction.objectStore("files");
  let failure = null;
  try {
    for (const name of changes.keys()) {
      const now = await resultOf(store.get(name));
      if ((unwritten.get(name) ?? now)?.stamp !== before.get(name)?.stamp) return null;
    }
    changes.forEach((content, name) => (content ? store.put({ content, stamp: stamp() }, name) : store.delete(name)));
  } catch (error) {
    failure = error;
    if (!transaction.error) transaction.abort();
  }
  if (await ended === "complete") {
    for (const name of changes.keys()) unwritten.delete(name);
    return {};
  }
  const isFull = /** @type {any} */ (failure ?? transaction.error)?.name === "QuotaExceededError";
  const reason = isFull ? "This browser's storage is full." : "This browser refuses to store it.";
  if (![...changes].every(([name, content]) => content && MATCH.test(name))) return { error: reason };
  keepHere();
  return { warning: `This game lasts only while the page is open. ${reason}` };
}

/** @param {string} key @param {string} version */
export async function knownAnswer(key, version) {
  const store = answers.has(key) ? null : (await database())?.transaction("answers").objectStore("answers");
  const known = store ? await resultOf(store.get(key.slice(0, key.indexOf("]")))) : answers.get(key);
  return known?.version === version + key ? structuredClone(known.answer) : undefined;
}

/** The database has only the latest of each kind of request. Nothing is lost if it is full.
 * @param {string} key @param {string} version @param {any} answer */
export async function rememberAnswer(key, version, answer) {
  const known = { version: version + key, answer: structuredClone(answer) };
  answers.set(key, known);
  try {
    (await database())?.transaction("answers", "readwrite").objectStore("answers").put(known, key.slice(0, key.indexOf("]")));
  } catch {
    // Python can give it again.
  }
}
