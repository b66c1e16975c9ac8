// The texts that a rule file has had, for undo and redo. Clicks and typing share it.

const PAUSE_THAT_ENDS_A_STEP = 800;
const MOST_STEPS = 500;

export class TextHistory {
  /** @type {string[]} */ #earlier = [];
  /** @type {string[]} */ #later = [];
  #typedAt = -Infinity;

  /** @param {string} text */
  constructor(text) {
    this.text = text;
  }

  /** Keys that follow each other closely are one step. @param {string} text @param {boolean} isTyped */
  note(text, isTyped) {
    if (text === this.text) return;
    const now = performance.now();
    if (!isTyped || now - this.#typedAt > PAUSE_THAT_ENDS_A_STEP) this.#earlier = [...this.#earlier.slice(1 - MOST_STEPS), this.text];
    [this.text, this.#later, this.#typedAt] = [text, [], isTyped ? now : -Infinity];
  }

  /** @param {"undo" | "redo"} way */
  can(way) {
    return (way === "undo" ? this.#earlier : this.#later).length > 0;
  }

  /** Returns the text one step that way. @param {"undo" | "redo"} way */
  step(way) {
    const [from, to] = way === "undo" ? [this.#earlier, this.#later] : [this.#later, this.#earlier];
    if (from.length) to.push(this.text);
    this.#typedAt = -Infinity;
    return (this.text = from.pop() ?? this.text);
  }
}

/** @type {Map<string, TextHistory>} */
const histories = new Map();

/** A file's history outlives a visit to another game. @param {string} game @param {string} text */
export function historyOf(game, text) {
  const known = histories.get(game);
  const history = known?.text === text ? known : new TextHistory(text);
  histories.set(game, history);
  return history;
}
