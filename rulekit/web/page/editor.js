// The text of the rule file: CodeMirror if it was bundled, or else a plain text box.

import { h, prose } from "./dom.js";
import { difference } from "./rulefile.js";
import { Latest, pause } from "./server.js";

/**
 * @typedef {{line: number, character: number}} Position
 * @typedef {{start: Position, end: Position}} Range
 * @typedef {{range: Range, text: string}} TextEdit
 * @typedef {{element: HTMLElement, goTo: (at: Position) => void, underline: (problems: any[]) => void}} Editor
 * @typedef {import("./rulefile.js").RuleFile} RuleFile
 */

const LABEL = "The rule file";

/** Turns positions in `text` into offsets. @param {string} text */
function offsetsIn(text) {
  const starts = [0, ...[...text.matchAll(/\n/g)].map(found => found.index + 1)];
  const offset = (/** @type {Position} */ at) => Math.min(text.length, (starts[at.line] ?? text.length) + at.character);
  return (/** @type {Range} */ range) => ({ from: offset(range.start), to: offset(range.end) });
}

/** @param {RuleFile} file @param {TextEdit[]} edits */
export function applyEdits(file, edits) {
  const offsets = offsetsIn(file.text);
  const lastFirst = edits.map(edit => ({ ...offsets(edit.range), text: edit.text })).toSorted((one, other) => other.from - one.from);
  file.change(lastFirst.reduce((text, edit) => text.slice(0, edit.from) + edit.text + text.slice(edit.to), file.text), "act");
}

/** @param {RuleFile} file @returns {Promise<Editor>} */
export async function makeEditor(file) {
  const bundle = "./vendor/codemirror.js";
  const library = await import(bundle).catch(() => null);
  return library ? codeEditor(file, library) : textBox(file);
}

/** @param {RuleFile} file @returns {Editor} */
function textBox(file) {
  const box = h("textarea.editor", { "aria-label": LABEL, spellcheck: "false", wrap: "off", readonly: file.isShipped }, file.text);
  box.addEventListener("input", () => file.change(box.value, "typed"));
  file.addEventListener("change", () => {
    const { from, to, insert } = difference(box.value, file.text);
    if (box.value !== file.text) box.setRangeText(insert, from, to, "select");
  });
  const goTo = at => {
    const { from } = offsetsIn(file.text)({ start: at, end: at });
    box.setSelectionRange(from, from);
    box.focus();
  };
  return { element: box, goTo, underline: () => {} };
}

/** @param {RuleFile} file @param {typeof import("../codemirror.js")} cm @returns {Editor} */
function codeEditor(file, cm) {
  const [colours, written] = [decorations(cm), decorations(cm)];
  const positionOf = (doc, offset) => ({ line: doc.lineAt(offset).number - 1, character: offset - doc.lineAt(offset).from });

  async function complete(context) {
    if (!context.explicit && !context.matchBefore(/[\p{L}_][\p{L}\d_]*|\./u)) return null;
    const { doc } = context.state;
    const text = doc.toString();
    const found = await file.ask("completions", { ...positionOf(doc, context.pos), texts: { [file.game]: text } }).catch(() => null);
    const options = found?.items.map((item, rank) => ({ label: item.label, detail: item.detail, boost: Math.max(-99, -rank) }));
    return found && { from: offsetsIn(text)(found.range).from, options, validFor: /^[\p{L}\d_]*$/u };
  }

  async function hover(_, offset) {
    const { hover: found } = await file.ask("hover", positionOf(view.state.doc, offset)).catch(() => ({}));
    if (!found) return null;
    const { from, to } = offsetsIn(file.text)(found.range);
    const dom = h("div.hover", {}, h("code", {}, found.heading), found.sentence && h("p", {}, prose(found.sentence)));
    return { pos: from, end: to, above: true, create: () => ({ dom }) };
  }

  /** Keeps the indentation, and adds to it after a colon. */
  function newLine() {
    const { head } = view.state.selection.main;
    const line = view.state.doc.lineAt(head);
    const before = line.text.slice(0, head - line.from);
    const indent = before.trim() ? (before.match(/^\s*/)?.[0] ?? "") + (before.trimEnd().endsWith(":") ? "  " : "") : null;
    if (view.state.readOnly) return false;
    if (indent === null) view.dispatch({ changes: { from: line.from, to: head, insert: "\n" }, selection: { anchor: line.from + 1 } });
    else view.dispatch(view.state.replaceSelection(`\n${indent}`), { scrollIntoView: true, userEvent: "input" });
    return true;
  }

  const view = new cm.EditorView({
    doc: file.text,
    extensions: [
      cm.lineNumbers(), cm.drawSelection(), cm.highlightActiveLine(), cm.highlightSpecialChars(), cm.lintGutter(),
      cm.EditorView.lineWrapping, colours.field, written.field, cm.hoverTooltip(hover, { hideOnChange: true }),
      cm.autocompletion({ override: [complete], icons: false, selectOnOpen: false }),
      cm.keymap.of([{ key: "Enter", run: newLine }, ...cm.defaultKeymap, ...cm.searchKeymap, ...cm.lintKeymap]),
      cm.EditorState.readOnly.of(file.isShipped),
      cm.EditorView.contentAttributes.of({ "aria-label": LABEL }),
      cm.EditorView.updateListener.of(update => update.docChanged && file.change(update.state.doc.toString(), "typed")),
    ],
  });

  const colouring = new Latest();
  async function colour() {
    const signal = colouring.next();
    await pause(40, signal);
    const found = await file.ask("colours", {}, signal);
    const offsets = offsetsIn(file.text);
    const stretches = found.colours.map(({ range, kind }) => ({ ...offsets(range), kind })).filter(({ from, to }) => from < to);
    colours.set(view, stretches.map(({ from, to, kind }) => cm.Decoration.mark({ class: `code-${kind}` }).range(from, to)));
  }
  const recolour = () => colour().catch(() => {});

  file.addEventListener("change", () => {
    recolour();
    const shown = view.state.doc.toString();
    if (shown === file.text) return written.set(view, []);
    const changes = difference(shown, file.text);
    view.dispatch({ changes, selection: { anchor: changes.from + changes.insert.length } });
    const { doc } = view.state;
    const [first, last] = [changes.from, changes.from + changes.insert.trimEnd().length].map(at => doc.lineAt(at).number);
    const lines = Array.from({ length: changes.insert ? last - first + 1 : 0 }, (_, at) => doc.line(first + at)).filter(line => line.length);
    written.set(view, lines.map(line => cm.Decoration.line({ class: "just-written" }).range(line.from)));
    // Only the editor scrolls, and not the page round it.
    view.scrollDOM.scrollTop = view.lineBlockAt(doc.line(last).from).bottom - view.scrollDOM.clientHeight / 2;
  });
  recolour();

  return {
    element: h("div.editor", {}, view.dom),
    goTo(at) {
      const { from } = offsetsIn(file.text)({ start: at, end: at });
      view.dispatch({ selection: { anchor: from }, effects: cm.EditorView.scrollIntoView(from, { y: "center" }) });
      view.focus();
    },
    underline(problems) {
      const [text, offsets] = [file.text, offsetsIn(file.text)];
      view.dispatch(cm.setDiagnostics(view.state, problems.map(({ range, severity, message, hint, fix }) => ({
        ...offsets(range),
        severity: severity === "note" ? "info" : severity,
        message,
        renderMessage: () => h("div.hover", {}, prose(message), hint && h("p", {}, prose(hint))),
        actions: fix ? [{ name: fix.title.replaceAll("`", ""), apply: () => file.text === text && applyEdits(file, fix.edits) }] : [],
      }))));
    },
  };
}

/** Decorations that move with the text until they are set anew. @param {typeof import("../codemirror.js")} cm */
function decorations(cm) {
  /** @type {import("@codemirror/state").StateEffectType<import("@codemirror/view").DecorationSet>} */
  const effect = cm.StateEffect.define();
  const field = cm.StateField.define({
    create: () => cm.Decoration.none,
    update: (old, change) => change.effects.find(found => found.is(effect))?.value ?? old.map(change.changes),
    provide: self => cm.EditorView.decorations.from(self),
  });
  return { field, set: (view, ranges) => view.dispatch({ effects: effect.of(cm.Decoration.set(ranges, true)) }) };
}
