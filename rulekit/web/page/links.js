// A game as a link: the Share dialog, and the screen on which a link is opened.

import { busy, dialog, download, empty, fill, h, icon, messageOf, prose, svgAddress, toast } from "./dom.js";
import { storage } from "./drafts.js";
import { routeTo } from "./rulefile.js";
import { ask, host } from "./server.js";

/** @typedef {import("./rulefile.js").RuleFile} RuleFile @typedef {{svg: string, squares: number}} Code */

const SITE = "rulekit site";
const SAFE_IN_A_MESSAGE = 2000;
const SQUARES_EASILY_READ = 110;
/** On paper, so that a phone can still tell the squares apart. */
const [SQUARE_MM, SMALLEST_MM] = [0.6, 30];
const TOO_LONG = "This game is too long for a QR code. The link works all the same.";
const THIS_COMPUTER = /^(127\.[\d.]+|0\.0\.0\.0|\[::1?\]|\[::ffff:7f.*|(.*\.)?localhost\.?)$/;

/** The files whose rulebook shows the code. @type {WeakSet<RuleFile>} */
const withCode = new WeakSet();
let givenSite = "";

const site = () => host.site ?? storage()?.getItem(SITE) ?? givenSite;

/** The local workbench's own address holds its token, and must get into no link. @param {string} typed */
function siteFrom(typed) {
  const whole = /^[a-z][a-z\d+.-]*:(?!\d)/i.test(typed) ? typed : `https://${typed}`;
  const url = URL.canParse(whole) && !/\s/.test(typed) ? new URL(whole) : null;
  if (!url || !["http:", "https:"].includes(url.protocol)) throw new Error("Give an address that begins with `https://`.");
  const address = url.origin + url.pathname.replace(/\/index\.html$/, "/").replace(/\/[^/.]+$/, "$&/");
  if (THIS_COMPUTER.test(url.hostname) || address.toLowerCase().includes(location.pathname.split("/")[1].toLowerCase())) {
    throw new Error("That address works only on this computer. Give that of a published site.");
  }
  return address;
}

/** @param {RuleFile} file */
function askForSite(file) {
  const field = h("input", { value: site(), required: true, inputmode: "url", autocapitalize: "off", placeholder: "https://" });
  const remember = () => {
    givenSite = siteFrom(field.value.trim());
    storage()?.setItem(SITE, givenSite);
    file.dispatchEvent(new Event("code"));
    showLink(file);
  };
  dialog("Where shall the link lead?", [
    h("p", {}, "This workbench runs only on your computer, so a link for others leads to a published one. Any that you trust will do: the game travels in the link."),
    h("label.stacked", {}, "The address of a published site", field),
    h("p.faint", {}, prose("If you know of none, run `rulekit publish --out site`, and copy that folder to any static web host. Without a site, only somebody who has rulekit can open the link.")),
  ], [{ label: "Cancel" }, { label: "Go on without", run: () => {
    givenSite = "";
    storage()?.removeItem(SITE);
    showLink(file);
  } }, { label: "Remember it", primary: true, run: remember }]);
}

/** @param {RuleFile} file */
export const share = file => (site() ? showLink(file) : askForSite(file));

/** @param {RuleFile} file */
async function showLink(file) {
  const body = h("div.stack.share", {}, busy("Making the link…"));
  const other = host.site ? [] : [{ label: site() ? "Use another site" : "Give a site", quiet: true, run: () => askForSite(file) }];
  dialog("Share", body, [...other, { label: "Close", primary: true }]);
  try {
    await file.flush();
    await file.acts;
    fill(body, linkParts(file, await file.ask("share", { site: site() }), () => body.closest("dialog")?.close()));
  } catch (error) {
    fill(body, h("p.problem", { role: "alert" }, prose(messageOf(error))));
  }
}

/** @param {RuleFile} file @param {{address: string, files: string[], code: Code | null}} link @param {() => void} close */
function linkParts(file, { address, files, code }, close) {
  const field = h("input", { value: address, readonly: true, "aria-label": "The link", onfocus: () => field.select() });
  const said = h("span.faint", { role: "status" });
  const copy = async () => {
    field.select();
    // A site on plain http has no clipboard.
    const isCopied = await navigator.clipboard?.writeText(address).then(() => true, () => false);
    fill(said, isCopied ? "Copied." : "It is selected. Copy it with the keys or the menu.");
  };
  const toggleCode = () => {
    if (!withCode.delete(file)) withCode.add(file);
    file.dispatchEvent(new Event("code"));
    close();
    location.hash = routeTo(file.game, "read");
  };
  const hasWorkbook = files.some(name => /\.(xlsx|ods)$/i.test(name));
  return [
    h("p", {}, site() ? "Whoever opens this link can read, play and change the game." : "Whoever has rulekit can paste this under “Open a link”, on the shelf."),
    field,
    h("div.actions", {}, h("button", { onclick: copy }, "Copy the link"),
      site() && "share" in navigator && h("button", { onclick: () => navigator.share({ url: address }).catch(() => {}) }, "Send…"), said),
    files.length > 0 && h("p.faint", {}, `It holds ${files.join(", ")}${hasWorkbook ? ", with every sheet of a workbook" : ""}. Later changes need a new link.`,
      address.length > SAFE_IN_A_MESSAGE && ` It has ${address.length.toLocaleString("en")} letters, and some messengers cut off so long a link.`),
    code ? [
      h("img", { src: svgAddress(code.svg), alt: "The link as a QR code" }),
      code.squares > SQUARES_EASILY_READ && h("p.faint", {}, "This code is very fine. Try it with a phone before you hand it out."),
    ] : site() && h("p.notice", {}, TOO_LONG),
    h("div.actions", {},
      (code || withCode.has(file)) && h("button", { onclick: toggleCode }, withCode.has(file) ? "Take the code off the rules" : "Put the code on the rules"),
      code && h("button", { onclick: () => download(`${file.game.replace(/\.rules$/i, "")}-code.svg`, code.svg) }, "Download the code")),
  ];
}

/** For the rulebook, if it is wanted there. It is made anew each time, so it never leads to older rules.
 * @param {RuleFile} file @param {AbortSignal} signal */
export async function codeFigure(file, signal) {
  if (!withCode.has(file) || !site()) return null;
  const { code, problem } = await file.ask("share", { site: site() }, signal).catch(error => ({ problem: messageOf(error) }));
  signal.throwIfAborted();
  if (!code) return h("p.rk-notice.rk-screen", {}, problem ?? TOO_LONG);
  return h("figure.link-code", {},
    h("img", { src: svgAddress(code.svg), alt: "The link as a QR code", style: `width: ${Math.max(SMALLEST_MM, code.squares * SQUARE_MM)}mm` }),
    h("figcaption", {}, "Scan this to read, play and change these rules."));
}

/** The page's own routes begin with a slash. @param {string} hash */
export const isLink = hash => /^#[^/]/.test(hash);

export function pasteLink() {
  const field = h("input", { required: true, autocomplete: "off", autocapitalize: "off" });
  const run = () => (location.hash = field.value.slice(field.value.indexOf("#") + 1).trim() || "link");
  dialog("Open a link", h("label.stacked", {}, "Paste the link that you were sent", field), [{ label: "Cancel" }, { label: "Open it", primary: true, run }]);
}

/** Nothing is stored until the user asks for it. @param {string} link @param {import("./app.js").Folder} folder @param {AbortSignal} signal */
export async function linkScreen(link, folder, signal) {
  const shelf = h("a.button", { href: "#/" }, "All games");
  const found = await ask("open_link", { link }, signal).catch(error => ({ problem: messageOf(error) }));
  signal.throwIfAborted();
  if (found.problem) return empty("This link cannot be opened", found.problem, h("button", { onclick: pasteLink }, "Paste it…"), shelf);
  const { game, title, text, notes, rival } = found;
  if (!found.new.length) {
    location.replace(routeTo(game, "read"));
    return busy("Opening the game…");
  }
  const problem = h("p.problem", { role: "alert" });
  const keep = async (screen, replace = null) => {
    [actions.inert, problem.textContent] = [true, ""];
    try {
      const kept = await ask("open_link", { link, keep: true, replace });
      if (signal.aborted) return toast(`${kept.game} is on your shelf.`);
      location.replace(routeTo(kept.game, screen));
    } catch (error) {
      actions.inert = false;
      fill(problem, prose(messageOf(error)));
    }
  };
  const way = (screen, label, kind = "") => h("button", { class: kind, onclick: () => keep(screen) }, icon(screen), label);
  const actions = h("div.actions", {}, rival
    ? [h("button.primary", { onclick: () => keep("read") }, "Keep both"),
      rival.version && h("button", { onclick: () => keep("read", rival.version) }, "Replace mine")]
    : [way("read", "Read", "primary"), way("play", "Play"), way("edit", "Change")],
  h("a.button", { href: "#/" }, "Cancel"));
  const fold = (label, lines) => h("details", {}, h("summary", {}, label), h("pre", { tabindex: 0 }, lines));
  return h("div.scrolls", {}, h("div.column.arrival", {}, h("div.panel.stack", {},
    h("p.faint", {}, "A game has been shared with you"), h("h1", {}, title),
    rival && h("p.notice", {}, `You have a different ${rival.name}. If you keep both, this one is called ${game}.`,
      rival.version && " If you replace yours, what builds on it changes too, and you can bring it back from the shelf."),
    notes.map(note => h("p.notice", {}, note)), actions, problem,
    h("p.faint", {}, `This keeps ${found.new.join(", ")} ${host.place(folder)}.`),
    fold("The link's rule file", text), rival?.version && fold("Yours", rival.text))));
}
