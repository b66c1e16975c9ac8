// The folder's replays, and one of them or of the device's, opened in the stepper.

import { busy, dialog, fill, h, messageOf, prose } from "./dom.js";
import { Latest, ask } from "./server.js";
import { stepper } from "./stepper.js";

/** What the server takes in one request, less what its escapes add. */
const MOST_BYTES = 12_000_000;
/** No rule file is open, so there is none to edit. @type {any} */
const NO_SESSION = { file: {} };

/** Only names are listed, as a replay tells every secret. @param {string[]} names */
export function replayList(names) {
  const picker = h("input", { type: "file", accept: ".json", hidden: true, onchange() {
    const [file] = picker.files ?? [];
    if (file) open(file.name, file);
    picker.value = "";
  } });
  return [h("h2", {}, "Replays"), h("div.actions.replays", {},
    names.map(name => h("button", { onclick: () => open(name) }, name)),
    h("button", { onclick: () => picker.click() }, "Open a file…"), picker)];
}

/** @param {string} name @param {File} [file] */
function open(name, file = undefined) {
  const [body, asking] = [h("div.replay"), new Latest()];
  dialog(name, body, [{ label: "Close", primary: true }]);
  body.closest("dialog")?.addEventListener("close", () => asking.next());

  async function show(reveals = false) {
    fill(body, busy("Playing it again…"));
    try {
      if (file && file.size > MOST_BYTES) throw new Error(`${name} is too large to send. Put it in the workbench's folder, and open it there.`);
      const reply = await ask("replay", { name, text: await file?.text(), reveals }, asking.next());
      fill(body, reply.is_under_way
        ? [h("p.notice", {}, "This game is not over. Its replay shows every hand, and whatever else is hidden."), h("button", { onclick: () => show(true) }, "Show it all the same")]
        : [h("p.faint", {}, reply.note), stepper(NO_SESSION, reply.stepper, reply.rules)]);
    } catch (error) {
      fill(body, h("p.problem", { role: "alert" }, prose(messageOf(error))));
    }
  }
  show();
}
