// The shelf's ways to rename, copy and delete a file of the user's, and to bring a deleted one back.

import { dialog, h, messageOf, prose, toast } from "./dom.js";
import { draftedFiles } from "./drafts.js";
import { RuleFile } from "./rulefile.js";
import { ask } from "./server.js";

/** @param {string} label @param {() => Promise<unknown>} run @param {() => void} redraw */
const wayBack = (label, run, redraw) =>
  h("button", { onclick: () => run().then(() => toast(), error => toast(prose(messageOf(error)))).then(redraw) }, label);

/** @param {{game: string, title: string}} entry @param {string} folder @param {() => void} redraw */
export function fileButtons({ game, title }, folder, redraw) {
  /** Unsaved changes would be left behind, so they are saved first. */
  const open = (heading, body, label, run) => {
    const isUnsaved = draftedFiles(folder).includes(game);
    const saveAndRun = async () => {
      if (isUnsaved && !await (await RuleFile.open(game, folder)).save()) throw new Error(`${game} is not saved, so it is left as it is.`);
      await run();
      redraw();
    };
    dialog(heading, [body, isUnsaved && h("p.notice", {}, "Its unsaved changes are saved first.")], [{ label: "Cancel" }, { label, primary: true, run: saveAndRun }]);
  };
  const naming = (heading, value, words, label, run) => {
    const name = h("input", { value, required: true, maxlength: 80, autocomplete: "off" });
    open(heading, [h("label.stacked", {}, "What is it called?", name), h("p.faint", {}, words)], label, () => run(name.value));
    name.select();
  };
  const renamed = request => {
    const unsaved = draftedFiles(folder);
    if (unsaved.includes(request.name)) return Promise.reject(new Error(`First save or discard the changes to ${request.name}.`));
    return ask("rename", { ...request, unsaved });
  };
  const actions = {
    Rename: () => naming("Rename", title.replace(/\.rules$/i, ""), "Its house rules, its saved games and its replays follow it.", "Rename it", async value => {
      const { name, back } = await renamed({ name: game, title: value });
      toast(`It is now ${name}.`, wayBack("Undo", () => renamed(back), redraw));
    }),
    Copy: () => naming("Make a copy", `Copy of ${title}`, "If it reads spreadsheets, the copy reads the same ones.", "Copy it", async value => {
      const { name } = await ask("copy", { name: game, title: value });
      toast(`The copy is ${name}.`, wayBack("Undo", () => ask("delete", { name }), redraw));
    }),
    Delete: () => open(`Delete ${title}?`, h("p", {}, "You can bring it back from the shelf. Its spreadsheets and replays stay."), "Delete it", async () => {
      const { deleted } = await ask("delete", { name: game });
      toast(`${title} is deleted.`, wayBack("Undo", () => ask("bring_back", { deleted }), redraw));
    }),
  };
  return Object.entries(actions).map(([label, onclick]) => h("button.quiet", { onclick, "aria-label": `${label} ${title}` }, label));
}

/** @param {{deleted: string, name: string, title: string}[]} files @param {() => void} redraw */
export const deletedList = (files, redraw) => files.length > 0 && h("details.deleted", {}, h("summary", {}, `Deleted (${files.length})`),
  files.map(({ deleted, name, title }) => h("div.row", {}, h("span.grow", {}, h("b", {}, title), h("span", {}, name)),
    wayBack("Bring back", () => ask("bring_back", { deleted }), redraw))));
