// The page's shell: the bar, the routes, and the game that is open.

import { checkScreen } from "./check.js";
import { Checker } from "./checker.js";
import { betweenClicks, busy, byId, capitalised, download, empty, fill, h, icon, messageOf, notice, prose, toast, typedDialog } from "./dom.js";
import { draftedFiles, storage, unstored } from "./drafts.js";
import { editScreen } from "./edit.js";
import { isLink, linkScreen, share } from "./links.js";
import { playScreen } from "./play.js";
import { readScreen } from "./read.js";
import { RuleFile, routeTo } from "./rulefile.js";
import { Latest, Unreachable, ask } from "./server.js";
import { makeHouseRule, shelfScreen } from "./shelf.js";

/**
 * @typedef {{id: string, name: string, has_deleted: boolean, files: string[], stamps: Record<string, string>}} Folder
 * @typedef {{file: RuleFile, checker: Checker, folder: Folder, goToLine: (line: number) => void}} Session
 * A screen is made once for a game. `show` is called each time that it comes up, with a signal for when it goes.
 * @typedef {{element: HTMLElement, show?: (signal: AbortSignal) => void, goToLine?: (line: number) => void}} Screen
 */

/** @type {Record<string, (session: Session) => Screen | Promise<Screen>>} */
const SCREENS = { edit: editScreen, check: checkScreen, read: readScreen, play: playScreen };
const SECONDS_BETWEEN_LOOKS = 2;

const [main, bar, visits] = [byId("main"), byId("bar"), new Latest()];
/** @type {Session | null} */
let session = null;
/** @type {Record<string, Screen | Promise<Screen>>} */
let screens = {};
/** Done when the game that was last open has all its changes in its draft. */
let leaving = Promise.resolve();
let [showing, title, wantedLine] = ["", "", 0];

async function route() {
  const signal = visits.next();
  const [, written, wanted] = isLink(location.hash) ? [] : location.hash.split("/");
  try {
    const game = decodeURIComponent(written ?? "");
    showing = Object.hasOwn(SCREENS, wanted) ? wanted : "read";
    if (session?.file.game !== game) await open(game, signal);
    drawBar();
    if (!session) return;
    await flush(session.file);
    signal.throwIfAborted();
    session.checker.want(showing === "edit" || showing === "check");
    const screen = await (screens[showing] ??= SCREENS[showing](session));
    signal.throwIfAborted();
    // Screens are hidden and not taken out, which keeps their scroll and their frames.
    if (!screen.element.isConnected) main.append(screen.element);
    for (const child of main.children) child.toggleAttribute("hidden", child !== screen.element);
    screen.show?.(signal);
    if (wantedLine) screen.goToLine?.(wantedLine);
    wantedLine = 0;
  } catch (error) {
    if (signal.aborted) return;
    drawBar();
    fill(main, empty("This cannot be opened", messageOf(error), h("a.button.primary", { href: "#/", onclick: route }, "All games")));
  }
}

/** @param {RuleFile} file */
const flush = file => file.flush().catch(error => toast(prose(messageOf(error)))).then(() => file.acts);

/** With no game, a link or the shelf. @param {string} game @param {AbortSignal} signal */
async function open(game, signal) {
  const left = session;
  [session, screens, title] = [null, {}, game];
  notice("file");
  if (game || left) toast();
  document.querySelector("dialog")?.close();
  drawBar();
  const link = isLink(location.hash) && location.hash;
  fill(main, busy(game || link ? "Opening the game…" : "Taking the games off the shelf…"));
  if (left) leaving = flush(left.file).then(() => left.checker.stop());
  await leaving;
  const folder = await ask("folder", {}, signal);
  if (link) return fill(main, await linkScreen(link, folder, signal));
  if (!game) return fill(main, await shelfScreen(folder, signal, route));
  const file = await RuleFile.open(game, folder.id);
  signal.throwIfAborted();
  if (file.hadDraft) toast("Your unsaved changes are back.");
  const goToLine = line => {
    wantedLine = line;
    if (showing === "edit") route();
    else location.hash = routeTo(game, "edit");
  };
  session = { file, checker: new Checker(file), folder, goToLine };
  file.addEventListener("state", betweenClicks(bar, drawBar));
  session.checker.addEventListener("update", betweenClicks(bar, drawBar));
  main.focus();
}

function drawBar() {
  const home = h("a.home", { href: "#/", "aria-label": "All games", title: "All games", "data-key": "home" },
    h("img", { src: "icon.svg", alt: "" }), h("span", {}, "rulekit"));
  const theme = h("button.round.theme", { onclick: switchTheme, "aria-label": "Switch between light and dark", "data-key": "theme" }, icon("theme"));
  title = session?.checker.mistakes?.title || title;
  document.title = session ? `${title} · ${capitalised(showing)} · rulekit` : "rulekit workbench";
  tellOfUnsavedBases();
  if (!session) return fill(bar, home, h("span.grow"), theme);
  const { file, checker } = session;
  const { tone, text } = checker.summary;
  const tab = name => h("a", { href: routeTo(file.game, name), "aria-current": name === showing ? "page" : null, "data-key": name },
    icon(name), capitalised(name), name === "check" && tone !== "plain" && h("span.dot", { class: tone, title: text }));
  const action = file.isShipped
    ? h("button.accent", { onclick: () => makeHouseRule(file.game, title), "data-key": "save" }, "Make a house rule")
    : h("button", { class: file.isSaved ? "saved" : "accent", onclick: () => file.save(), "data-key": "save" },
      file.isSaved ? [icon("good"), "Saved"] : "Save");
  const sharing = h("button", { onclick: () => share(file), "aria-label": "Share", title: "Share", "data-key": "share" }, icon("share"), h("span", {}, "Share"));
  fill(bar, home, h("h1.grow", {}, title), h("nav", { "aria-label": "Screens" }, Object.keys(SCREENS).map(tab)),
    h("div.grow.end", {}, canStep() && [stepButton(file, "undo"), stepButton(file, "redo")], sharing, action, theme));
}

/** Play has an undo of its own. */
const canStep = () => session !== null && !session.file.isShipped && ["edit", "check"].includes(showing);

/** @param {RuleFile} file @param {"undo" | "redo"} way */
const stepButton = (file, way) => h("button.round",
  { onclick: () => file.step(way), "aria-disabled": !file.can(way), "aria-label": capitalised(way), title: capitalised(way), "data-key": way, "data-repeats": true }, icon(way));

/** A dialog's fields and the editor's search box keep the browser's own undo. @param {Event} event @param {"undo" | "redo"} way */
function stepByKey(event, way) {
  if (!canStep() || document.querySelector("dialog[open]") || (event.target instanceof Element && event.target.closest(".cm-panel"))) return;
  event.preventDefault();
  // A field would keep what was typed in it.
  if (event.target instanceof HTMLInputElement && event.target.value !== event.target.defaultValue) event.target.blur();
  session?.file.step(way);
}

/** A game is built on the other files as they are on disk. */
function tellOfUnsavedBases() {
  if (!session) return notice("bases");
  const { file, checker: { mistakes }, folder } = session;
  if (!mistakes || file.isShipped) return;
  const bases = draftedFiles(folder.id).filter(name => name !== file.game && mistakes.files.includes(name));
  notice("bases", bases.map(name => h("span", {}, h("a", { href: routeTo(name, "edit") }, name), " has unsaved changes, which count here only once they are saved.")));
}

function switchTheme() {
  const isDark = getComputedStyle(document.documentElement).colorScheme === "dark";
  setTheme(isDark ? "light" : "dark");
  storage()?.setItem("rulekit theme", isDark ? "light" : "dark");
}

/** @param {string} theme */
function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  dispatchEvent(new Event("theme"));
}

/** Notices a file that has changed on disk, and a server that has stopped. */
async function watch() {
  const watched = session;
  try {
    const folder = await ask("folder");
    notice("server");
    if (!watched || watched !== session) return;
    const { file, folder: before } = watched;
    watched.folder = folder;
    // Another file may be this one's base or table.
    const others = ({ stamps }) => String(Object.entries(stamps).filter(([name]) => name !== file.game));
    if (!file.isShipped && others(folder) !== others(before)) file.change(file.text, "disk");
    await file.lookAtDisk(() => watched === session);
  } catch (error) {
    const file = watched?.file;
    const rescue = error instanceof Unreachable && file && !file.isSaved && [
      file.isKept && " Your unsaved text is kept in this browser.",
      h("button", { onclick: () => download(file.game, file.text) }, "Download my text"),
    ];
    notice("server", h("span", {}, prose(messageOf(error))), rescue);
  }
}

const darkWanted = matchMedia("(prefers-color-scheme: dark)");
const followSystem = () => setTheme(storage()?.getItem("rulekit theme") ?? (darkWanted.matches ? "dark" : "light"));
darkWanted.addEventListener("change", followSystem);
addEventListener("hashchange", route);
// Another tab may have taken this one's draft over, or saved it.
addEventListener("storage", ({ newValue }) => {
  if (newValue !== null || !session) return;
  session.file.keep();
  watch();
});
addEventListener("pagehide", () => session?.file.keep());
addEventListener("beforeunload", event => (unstored.size || typedDialog()) && event.preventDefault());
addEventListener("keydown", event => {
  if (event.key.toLowerCase() !== "s" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  const form = typedDialog();
  if (event.repeat || !session || (form ? !form.reportValidity() : document.querySelector("dialog"))) return;
  form?.requestSubmit();
  session.file.save();
});
addEventListener("keydown", event => {
  const key = (event.ctrlKey || event.metaKey) && !event.altKey && event.key.toLowerCase();
  if (key === "z" || key === "y") stepByKey(event, key === "z" && !event.shiftKey ? "undo" : "redo");
});
// From a menu, or a phone's gesture.
addEventListener("beforeinput", event => {
  if (event.inputType.startsWith("history")) stepByKey(event, event.inputType === "historyUndo" ? "undo" : "redo");
}, true);
document.addEventListener("visibilitychange", () => document.hidden || watch());
// Each look waits for the last. On a slow machine they would pile up, and a click would queue behind them all.
(function watchSoon() {
  setTimeout(() => (document.hidden ? watchSoon() : watch().finally(watchSoon)), SECONDS_BETWEEN_LOOKS * 1000);
})();
followSystem();
route();
