// The open game's rule file: its text, whether that is saved, and what to do when the disk has another.

import { dialog, h, messageOf, notice, prose, toast } from "./dom.js";
import { Drafts } from "./drafts.js";
import { ask, post } from "./server.js";

/** @typedef {{text: string, version: string | null}} Stored */

/** Sends "change" when the rules are different, with `detail` "typed", "act" or "disk", and "state" when it is saved. */
export class RuleFile extends EventTarget {
  /** Done when every act so far is. */
  acts = Promise.resolve();
  #saving = false;
  isKept = true;

  /** @param {string} game A shipped id, or a file's name. @param {Stored} stored @param {string} folder */
  constructor(game, stored, folder) {
    super();
    this.game = game;
    this.isShipped = !isFileName(game);
    this.stored = stored;
    this.text = stored.text;
    /** The version on disk that the text grew from. */
    this.version = stored.version;
    this.drafts = new Drafts(folder, game);
    const draft = this.drafts.find();
    if (draft && draft.text === stored.text) this.drafts.forget(draft.text);
    else if (draft) {
      ({ text: this.text, version: this.version } = draft);
      this.drafts.forget(draft.text);
      this.keep();
      toast("Your unsaved changes are back.");
    }
  }

  /** @param {string} game @param {string} folder */
  static async open(game, folder) {
    const stored = isFileName(game) ? await post("read", { name: game }) : await ask("shipped_text", { game });
    const file = new RuleFile(game, stored, folder);
    if (stored.version === null && !file.text) throw new Error(`There is no file \`${game}\` in this folder.`);
    return file;
  }

  get isSaved() {
    return this.text === this.stored.text;
  }

  /** Asks about the game as it stands in the editor. @param {string} name @param {object} [request] @param {AbortSignal} [signal] */
  ask(name, request = {}, signal = undefined) {
    return ask(name, { game: this.game, texts: this.isShipped ? {} : { [this.game]: this.text }, ...request }, signal);
  }

  /** @param {string} text @param {"typed" | "act" | "disk"} how */
  change(text, how) {
    if (text === this.text && how !== "disk") return;
    this.drafts.forget(this.text);
    this.text = text;
    this.keep();
    this.dispatchEvent(new CustomEvent("change", { detail: how }));
  }

  keep() {
    this.isKept = this.isSaved || this.drafts.keep(this.text, this.version);
    notice("draft", !this.isKept && "This browser cannot keep unsaved text. Save before you leave.");
    this.dispatchEvent(new Event("state"));
  }

  /** Has a click written as lines. Acts wait for each other, and begin again if the text changes meanwhile.
   * @param {string} name @param {object} request */
  act(name, request) {
    const run = async () => {
      const before = this.text;
      const { text } = await this.ask(name, request);
      if (this.text !== before) return run();
      if (text === before) return;
      this.change(text, "act");
      const undo = () => {
        if (this.text === text) this.change(before, "act");
        toast();
      };
      toast(whatChanged(before, text), h("button", { onclick: undo }, "Undo"));
    };
    const done = this.acts.then(run);
    this.acts = done.catch(() => {});
    return done;
  }

  /** @param {string | null} [version] The one on disk that may be replaced. */
  async save(version = this.version) {
    if (this.isShipped || this.#saving) return;
    this.#saving = true;
    const text = this.text;
    try {
      const saved = await post("save", { name: this.game, text, version });
      if (saved.conflict) return this.#askWhich(saved.conflict);
      this.stored = { text, version: saved.version };
      this.version = saved.version;
      this.drafts.forget(text);
      this.keep();
      notice("file");
      toast(`Saved ${this.game}.`);
    } catch (error) {
      dialog("Not saved", h("p", {}, prose(messageOf(error)), " Your text is still here."), [{ label: "Close", primary: true }]);
    } finally {
      this.#saving = false;
    }
  }

  /** A file with no unsaved changes follows the disk. @param {() => boolean} isOpen */
  async lookAtDisk(isOpen) {
    if (this.isShipped) return;
    const known = this.stored;
    /** @type {Stored} */
    const disk = await post("read", { name: this.game });
    if (this.#saving || known !== this.stored || !isOpen()) return;
    if (disk.version === this.version) return notice("file");
    if (disk.version && (this.isSaved || disk.text === this.text)) return this.#take(disk);
    const choose = h("button", { onclick: () => this.#askWhich(disk) }, "Choose what to keep");
    notice("file", `${this.game} ${disk.version ? "has changed on disk, and you have changes here too" : "is no longer on disk"}.`, choose);
  }

  /** @param {Stored} disk */
  #take(disk) {
    this.stored = disk;
    this.version = disk.version;
    notice("file");
    this.change(disk.text, "disk");
  }

  /** @param {Stored} disk */
  #askWhich(disk) {
    const both = async () => {
      const { name } = await post("save-beside", { name: this.game, text: this.text });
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
    const body = h("p", {}, `${this.game} goes back to how it was last saved.`);
    dialog("Discard your changes?", body, [{ label: "Cancel", primary: true }, { label: "Discard", run: () => this.#take(this.stored) }]);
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
function whatChanged(before, after) {
  const only = (one, other) => one.split("\n").filter(line => line.trim() && !other.split("\n").includes(line));
  const [added, removed] = [only(after, before), only(before, after)];
  return h("span", {}, added.length ? "Written: " : "Taken out: ", h("code", {}, (added.length ? added : removed).slice(0, 4).join("\n")));
}
