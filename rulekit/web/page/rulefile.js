// The open game's rule file: its text, whether that is saved, and what to do when the disk has another.

import { dialog, download, h, messageOf, notice, prose, toast } from "./dom.js";
import { Drafts, draftedFiles } from "./drafts.js";
import { historyOf } from "./history.js";
import { Unreachable, ask } from "./server.js";

/** @typedef {{text: string, version: string | null}} Stored */

/** @type {Stored} */
const MISSING = { text: "", version: null };
const MOST_LINES_TOLD = 3;
/** The Edit screen, with the guide for owners open. */
export const GUIDE = "edit/guide";

/** A later value for a setting or a switch takes the place of an earlier one. @param {string} name @param {any} request */
const keyOf = (name, request) => `${name} ${request.name ?? JSON.stringify(request)}`;

/** Sends "change" when the rules are different, with `detail` "typed", "act" or "disk", "state" when it may have become saved or
 * unsaved, and "refusal" when an act is not written. */
export class RuleFile extends EventTarget {
  /** Done when every act so far is. */
  acts = Promise.resolve();
  /** Clicks and typed values that are not yet lines of the text, by what they change.
   * @type {Map<string, {name: string, request: any, done?: Promise<boolean>}>} */
  #pending = new Map();
  /** Done when every save so far is. @type {Promise<unknown>} */
  #saves = Promise.resolve();
  #saving = false;
  /** The text as it was opened, saved or taken from the disk, if that is known. @type {string | null} */
  #untouched = null;
  isKept = true;

  /** @param {string} game A shipped id, or a file's name. @param {Stored} stored @param {string} folder */
  constructor(game, stored, folder) {
    super();
    this.game = game;
    this.isShipped = !isFileName(game);
    /** What the disk had at the latest look. */
    this.stored = stored;
    this.drafts = new Drafts(folder, game);
    if (stored.version !== null) this.drafts.forget(stored.text);
    const draft = this.drafts.adopt();
    this.text = (draft ?? stored).text;
    this.history = historyOf(game, this.text);
    /** The version on disk that the text grew from. */
    this.version = (draft ?? stored).version;
    if (this.version === stored.version) this.#untouched = stored.text;
    this.hadDraft = Boolean(draft);
    for (const [name, request] of draft?.acts ?? []) this.#pending.set(keyOf(name, request), { name, request });
    this.keep();
  }

  /** @param {string} game @param {string} folder */
  static async open(game, folder) {
    let problem = new Error(`There is no file \`${game}\` in this folder.`);
    const read = () => ask("read", { name: game }).catch(error => {
      problem = error;
      return MISSING;
    });
    const stored = await (isFileName(game) ? read() : ask("shipped_text", { game }));
    if (problem instanceof Unreachable || (stored.version === null && !draftedFiles(folder).includes(game))) throw problem;
    return new RuleFile(game, stored, folder);
  }

  get isSaved() {
    return this.text === this.stored.text && this.stored.version !== null && !this.#pending.size;
  }

  /** Asks about the game as it stands in the editor. @param {string} name @param {object} [request] @param {AbortSignal} [signal] */
  ask(name, request = {}, signal = undefined) {
    return ask(name, { game: this.game, texts: this.isShipped ? {} : { [this.game]: this.text }, ...request }, signal);
  }

  /** @param {string} text @param {"typed" | "act" | "disk"} how */
  change(text, how) {
    if (text === this.text && how !== "disk") return;
    this.text = text;
    this.history.note(text, how === "typed");
    this.keep();
    this.dispatchEvent(new CustomEvent("change", { detail: how }));
  }

  /** @param {"undo" | "redo"} way */
  can(way) {
    return this.history.can(way) || (way === "undo" && this.#pending.size > 0);
  }

  /** What is pending is written first, so that it is what is undone. @param {"undo" | "redo"} way */
  async step(way) {
    const isWritten = await this.flush().then(() => true, () => false);
    await this.acts;
    if (!isWritten || !this.history.can(way)) return;
    const before = this.text;
    this.change(this.history.step(way), "act");
    toast(whatChanged(before, this.text, way === "undo" ? "Undone. " : "Done again. "));
  }

  keep() {
    // A spreadsheet would not fit, and is still where it came from.
    /** @type {[string, any][]} */
    const acts = [...this.#pending.values()].filter(({ request }) => !request.content).map(({ name, request }) => [name, request]);
    const hasNothingToLose = this.isSaved || (!this.text && this.stored.version === null);
    if (hasNothingToLose) this.drafts.drop();
    this.isKept = hasNothingToLose || this.drafts.keep({ text: this.text, version: this.version, acts });
    notice("draft", !this.isKept && "This browser cannot keep unsaved text. Save before you leave.");
    this.dispatchEvent(new Event("state"));
  }

  /** A value that is still being typed. It counts as unsaved, and `flush` writes it. @param {string} name @param {object} request */
  hold(name, request) {
    this.#pending.set(keyOf(name, request), { name, request });
    this.keep();
  }

  /** Writes all that is pending into the text. Throws if a value is refused. */
  async flush() {
    await Promise.all([...this.#pending.values()].map(({ name, request }) => this.act(name, request)));
  }

  /** Has a click written as lines. Acts wait for each other, and begin again if the text changes meanwhile.
   * Gives false if a question is asked first, and throws if the click is refused.
   * @param {string} name @param {any} request @returns {Promise<boolean>} */
  act(name, request) {
    const key = keyOf(name, request);
    const twin = this.#pending.get(key);
    if (twin?.done && JSON.stringify(twin.request) === JSON.stringify(request)) return twin.done;
    const run = async () => {
      const before = this.text;
      const { text, question } = await this.ask(name, request);
      // It may have been discarded.
      if (!this.#pending.has(key)) return false;
      if (this.text !== before) return run();
      if (question) this.#askAbout(question);
      else this.#clicked(text);
      return !question;
    };
    const done = this.acts.then(run);
    this.#pending.set(key, { name, request, done });
    this.keep();
    this.acts = done.then(() => null, error => error).then(error => {
      if (this.#pending.get(key)?.done !== done) return;
      this.#pending.delete(key);
      // With no server it waits in the draft. A card is known only by its place, which may change until then.
      if (error instanceof Unreachable && request.name) this.#pending.set(key, { name, request });
      this.keep();
      if (error && !(error instanceof Unreachable)) this.dispatchEvent(new Event("refusal"));
    });
    return done;
  }

  /** @param {string} text */
  #clicked(text) {
    if (text === this.text) return;
    toast(whatChanged(this.text, text));
    this.change(text, "act");
  }

  /** Each choice has its text, which is known to load. Until one is taken, nothing has changed. */
  #askAbout({ title, words, choices, decline }) {
    const before = this.text;
    const take = text => {
      if (this.text !== before) throw new Error("The file has changed meanwhile. Close this, and try again.");
      this.#clicked(text);
    };
    this.dispatchEvent(new Event("refusal"));
    dialog(title, h("p.lines", {}, prose(words)),
      [{ label: decline }, ...choices.map(({ label, text }) => ({ label, primary: choices.length === 1, run: () => take(text) }))]);
  }

  /** Says whether all is saved. @param {string | null} [version] The one on disk that may be replaced. */
  save(version = undefined) {
    const saved = this.#saves.then(() => !this.isShipped && this.#write(version));
    this.#saves = saved;
    return saved;
  }

  /** @param {string | null | undefined} version */
  async #write(version) {
    this.#saving = true;
    try {
      await this.flush();
      await this.acts;
      const text = this.text;
      const saved = await ask("save", { name: this.game, text, version: version === undefined ? this.version : version });
      if (saved.conflict) {
        this.#see(saved.conflict);
        this.#askWhich(saved.conflict);
        return false;
      }
      [this.version, this.#untouched] = [saved.version, text];
      this.drafts.forget(text);
      this.#see({ text, version: saved.version });
      notice("file");
      if (this.isSaved) toast(`Saved ${this.game}.`);
      return this.isSaved;
    } catch (error) {
      toast();
      dialog("Not saved", h("p", {}, prose(messageOf(error)), " Your text is still here."),
        [{ label: "Download my text", run: () => download(this.game, this.text) }, { label: "Close", primary: true }]);
      return false;
    } finally {
      this.#saving = false;
    }
  }

  /** A file with no unsaved changes follows the disk. @param {() => boolean} isOpen */
  async lookAtDisk(isOpen) {
    if (this.isShipped) return;
    const known = this.stored;
    const isNews = () => !this.#saving && known === this.stored && isOpen();
    /** @type {Stored} */
    const disk = await ask("read", { name: this.game }).catch(error => {
      if (!(error instanceof Unreachable) && isNews()) this.#see(MISSING);
      throw error;
    });
    if (!isNews()) return;
    if (disk.version !== known.version) this.#see(disk);
    if (disk.version && disk.version === this.version) return notice("file");
    if (disk.version && !this.#pending.size && [this.#untouched, disk.text].includes(this.text)) return this.#take(disk);
    const choose = h("button", { onclick: () => this.#askWhich(this.stored) }, "Choose what to keep");
    notice("file", `${this.game} ${disk.version ? "has changed on disk, and you have changes here too" : "is no longer on disk"}.`, choose);
  }

  /** @param {Stored} disk */
  #see(disk) {
    this.stored = disk;
    this.keep();
  }

  /** @param {Stored} disk */
  #take(disk) {
    [this.stored, this.version, this.#untouched] = [disk, disk.version, disk.text];
    this.#pending.clear();
    notice("file");
    this.change(disk.text, "disk");
  }

  /** @param {Stored} disk */
  #askWhich(disk) {
    const both = async () => {
      await this.flush();
      const { name } = await ask("save_beside", { name: this.game, text: this.text });
      this.#take(disk);
      location.hash = routeTo(name, "edit");
    };
    const mine = { label: disk.version ? "Overwrite with mine" : "Save it again", run: () => this.save(disk.version) };
    if (!disk.version) return dialog("The file is gone", h("p", {}, `${this.game} is no longer on disk.`), [{ label: "Cancel" }, mine]);
    const body = [h("p", {}, `Another program or tab has changed ${this.game}. On disk it now says:`), h("pre", { tabindex: 0 }, disk.text)];
    dialog("The file has changed", body, [
      { label: "Cancel" },
      { label: "Drop my changes", run: () => this.#take(disk) },
      mine,
      { label: "Keep both", primary: true, run: both },
    ]);
  }

  discard() {
    const isGone = this.stored.version === null;
    const run = () => {
      this.#take(this.stored);
      if (isGone) location.hash = "#/";
    };
    const body = h("p", {}, isGone ? `${this.game} is not on disk, so nothing will be left of it.` : `${this.game} goes back to how it is on disk.`);
    dialog("Discard your changes?", body, [{ label: "Cancel", primary: true }, { label: "Discard", run }]);
  }
}

/** @param {string} game */
export const isFileName = game => game.toLowerCase().endsWith(".rules");

/** @param {string} game @param {string} screen */
export const routeTo = (game, screen) => `#/${encodeURIComponent(game)}/${screen}`;

/** The stretch of `before`, from `from` to `to`, that `insert` takes the place of. @param {string} before @param {string} after */
export function difference(before, after) {
  let [from, same] = [0, 0];
  const most = Math.min(before.length, after.length);
  while (from < most && before[from] === after[from]) from++;
  while (from + same < most && before.at(-1 - same) === after.at(-1 - same)) same++;
  return { from, to: before.length - same, insert: after.slice(from, after.length - same) };
}

/** @param {string} before @param {string} after */
function whatChanged(before, after, lead = "") {
  const only = (one, other) => {
    const theirs = new Set(other.split("\n"));
    return one.split("\n").filter(line => line.trim() && !theirs.has(line));
  };
  const [added, removed] = [only(after, before), only(before, after)];
  const lines = added.length ? added : removed;
  const shown = lines.slice(0, lines.length > MOST_LINES_TOLD ? 1 : undefined);
  return h("span.written", {}, lead, added.length ? "Written: " : "Taken out: ", h("code", {}, shown.join("\n")),
    lines.length > shown.length && ` and ${lines.length - shown.length} more lines`);
}
