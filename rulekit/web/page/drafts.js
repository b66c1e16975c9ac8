// Unsaved changes, kept in the browser. Each tab has a draft of its own for a file, so that none overwrites another's.

/** `acts` are the clicks and typed values that are not yet lines of the text.
 * @typedef {{text: string, version: string | null, acts?: [string, any][], time?: number}} Draft */

// A site on plain http has no `randomUUID`.
const TAB = crypto.getRandomValues(new BigUint64Array(2)).join("-");
/** Drafts that the browser would not store. They last as long as the page. @type {Map<string, string>} */
export const unstored = new Map();

/** A browser may be set to store nothing. */
export function storage() {
  try {
    return localStorage;
  } catch {
    return null;
  }
}

/** @param {string} prefix @returns {[string, string][]} */
const entries = prefix => [...new Map([...Object.entries(storage() ?? {}), ...unstored])].filter(([key]) => key.startsWith(prefix));

/** @param {string} key */
function remove(key) {
  unstored.delete(key);
  storage()?.removeItem(key);
}

/** @param {string} folder */
const prefixOf = folder => `rulekit draft ${folder} `;

/** The files that have a draft, on disk or not. @param {string} folder */
export const draftedFiles = folder => [...new Set(entries(prefixOf(folder)).map(([key]) => key.slice(prefixOf(folder).length).split("\n")[0]))];

export class Drafts {
  /** @param {string} folder @param {string} name */
  constructor(folder, name) {
    this.prefix = `${prefixOf(folder)}${name}\n`;
  }

  /** @returns {[string, Draft][]} */
  #all() {
    return entries(this.prefix).map(([key, draft]) => [key, JSON.parse(draft)]);
  }

  /** Takes over this tab's from before a reload, or else the newest. @returns {Draft | undefined} */
  adopt() {
    const all = this.#all().toSorted(([, one], [, other]) => (other.time ?? 0) - (one.time ?? 0));
    if (!all.length) return undefined;
    const own = [this.prefix + TAB, storage() && sessionStorage.getItem(this.prefix)];
    const [key, draft] = own.map(wanted => all.find(([found]) => found === wanted)).find(Boolean) ?? all[0];
    if (this.keep(draft) && key !== this.prefix + TAB) remove(key);
    return draft;
  }

  /** Says whether the browser had room. @param {Draft} draft */
  keep(draft) {
    const [key, value] = [this.prefix + TAB, JSON.stringify({ ...draft, time: Date.now() })];
    try {
      localStorage.setItem(key, value);
      sessionStorage.setItem(this.prefix, key);
      unstored.delete(key);
      return true;
    } catch {
      unstored.set(key, value);
      return false;
    }
  }

  /** Forgets this tab's. */
  drop() {
    remove(this.prefix + TAB);
  }

  /** Forgets every draft that has no more than this text, which is on disk. @param {string} text */
  forget(text) {
    for (const [key, draft] of this.#all()) if (draft.text === text && !draft.acts?.length) remove(key);
  }
}
