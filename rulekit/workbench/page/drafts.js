// Unsaved text, kept in the browser. Each tab has a draft of its own for a file, so that none overwrites another's.

/** @typedef {{text: string, version: string | null, time: number}} Draft */

const TAB = crypto.randomUUID();

/** A browser may be set to store nothing. */
export function storage() {
  try {
    return localStorage;
  } catch {
    return null;
  }
}

export class Drafts {
  /** @param {string} folder @param {string} name */
  constructor(folder, name) {
    this.prefix = `rulekit draft ${folder} ${name}\n`;
  }

  /** @returns {[string, Draft][]} */
  #all() {
    try {
      const keys = Object.keys(localStorage).filter(key => key.startsWith(this.prefix));
      return keys.map(key => [key, JSON.parse(localStorage[key])]);
    } catch {
      return [];
    }
  }

  /** This tab's from before a reload, or else the newest. @returns {Draft | undefined} */
  find() {
    const all = this.#all().toSorted(([, one], [, other]) => other.time - one.time);
    return all.length ? (all.find(([key]) => key === sessionStorage.getItem(this.prefix)) ?? all[0])[1] : undefined;
  }

  /** Says whether the browser had room. @param {string} text @param {string | null} version */
  keep(text, version) {
    try {
      localStorage.setItem(this.prefix + TAB, JSON.stringify({ text, version, time: Date.now() }));
      sessionStorage.setItem(this.prefix, this.prefix + TAB);
      return true;
    } catch {
      return false;
    }
  }

  /** Forgets every draft with this text. @param {string} text */
  forget(text) {
    for (const [key, draft] of this.#all()) if (draft.text === text) localStorage.removeItem(key);
  }
}
