// The end of the shelf: how safe the user's files are, the way in and out for them, and what this site cannot do.

import { counted, dialog, download, fill, h, messageOf, notice, prose, toast } from "../dom.js";
import { storage } from "../drafts.js";
import { ask } from "../server.js";
import { database, unwritten } from "./files.js";
import { offline } from "./offline.js";
import { release } from "./release.js";

const MOST_BYTES = 50_000_000;
const WARNED = "rulekit warned of clearing";
const MAY_CLEAR = "This browser has not promised to keep your files: it may clear them when it needs room, or after a long time unused.";
const REFUSES = "This browser refuses to store anything, so your files last only while this page is open.";
const OFFLINE = {
  "fetching": "The site is still being fetched for use offline.",
  "ready": "The site now works offline, and can be put on a home screen.",
  "not kept": "The site does not work offline here. That needs an https address, room in the browser, and one whole visit online.",
};

async function downloadAll() {
  try {
    const { zip } = await ask("download");
    download("rulekit-files.zip", Uint8Array.from(atob(zip), letter => letter.charCodeAt(0)));
  } catch (error) {
    toast(prose(messageOf(error)));
  }
}

const downloadButton = () => h("button", { onclick: downloadAll }, "Download all my files");

/** @param {File} file @returns {Promise<string[]>} */
const encoded = file => new Promise((resolve, reject) => {
  const reader = new FileReader();
  reader.addEventListener("load", () => resolve([file.name, String(reader.result).split(";base64,")[1] ?? ""]));
  reader.addEventListener("error", () => reject(new Error(`${file.name} cannot be read. Nothing was added.`)));
  reader.readAsDataURL(file);
});

/** @param {File[]} files */
async function upload(files) {
  const close = [{ label: "Close", primary: true }];
  try {
    if (files.reduce((sum, file) => sum + file.size, 0) > MOST_BYTES) throw new Error(`Upload at most ${MOST_BYTES / 1e6} MB at once.`);
    toast("Adding your files…");
    const { added, notes } = await ask("upload", { files: await Promise.all(files.map(encoded)) });
    const redraw = () => dispatchEvent(new HashChangeEvent("hashchange"));
    toast(`Added ${counted(added, "file")}.`);
    if (!notes.length) return redraw();
    dialog(`Added ${counted(added, "file")}`, h("ul", {}, notes.map(note => h("li", {}, note))), close);
    document.querySelector("dialog[open]")?.addEventListener("close", redraw);
  } catch (error) {
    toast();
    dialog("Not added", h("p", {}, prose(messageOf(error))), close);
  }
}

let hasAsked = false;

/** Once there is something to lose. Some browsers put the question to the user. */
export async function askToLast() {
  if (hasAsked || !await database()) return;
  hasAsked = true;
  if (await navigator.storage?.persist?.().catch(() => false) || storage()?.getItem(WARNED)) return;
  const dismiss = () => {
    notice("lasting");
    storage()?.setItem(WARNED, "yes");
  };
  notice("lasting", MAY_CLEAR, downloadButton(), h("button", { onclick: dismiss }, "I see"));
}

const offlineState = h("p.faint", { role: "status" }, OFFLINE.fetching);
offline.addEventListener("change", () => fill(offlineState, OFFLINE[offline.state]));

export function panel() {
  const safety = h("p.faint");
  Promise.all([database(), navigator.storage?.persisted?.().catch(() => false)]).then(([found, lasts]) =>
    fill(safety, "Nothing that you write or play here is sent anywhere. ", !found ? REFUSES : lasts ? "This browser keeps your files until you clear its data." : MAY_CLEAR));
  const picker = h("input", { type: "file", multiple: true, hidden: true, "aria-label": "Files to upload", onchange() {
    upload([...picker.files ?? []]);
    picker.value = "";
  } });
  return [
    h("h2", {}, "Your files"), safety,
    h("div.actions", {}, downloadButton(), h("button", { onclick: () => picker.click() }, "Upload files…"), picker),
    h("h2", {}, "This site"), offlineState,
    h("p.faint", {}, `It runs rulekit ${release.version} in your browser. These need the installed version: workbooks with formatted numbers,`,
      " saving a table as a workbook, and the commands for odds, tournaments, tuning, mutants and other programs. ",
      h("a", { href: "licences.txt" }, "Licences")),
  ];
}

database().then(found => found || notice("storage", REFUSES, downloadButton()));
addEventListener("beforeunload", event => unwritten.size && event.preventDefault());
