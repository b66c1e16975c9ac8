// The start: the folder's own games and the shipped ones, and the way to a new house rule.

import { counted, dialog, h, icon, image } from "./dom.js";
import { draftedFiles } from "./drafts.js";
import { pasteLink } from "./links.js";
import { deletedList, fileButtons } from "./own-files.js";
import { replayList } from "./replays.js";
import { GUIDE, RuleFile, isFileName, routeTo } from "./rulefile.js";
import { ask, host } from "./server.js";

/** @param {import("./app.js").Folder} folder @param {AbortSignal} signal @param {() => void} redraw */
export async function shelfScreen(folder, signal, redraw) {
  const [{ games }, { replays }, { deleted }] =
    await Promise.all([ask("shelf", { files: folder.files }, signal), ask("replays", {}, signal), folder.has_deleted ? ask("deleted", {}, signal) : { deleted: [] }]);
  const drafted = draftedFiles(folder.id);
  const gone = drafted.filter(name => !folder.files.includes(name))
    .map(name => ({ game: name, title: name, about: "It is no longer on disk. Its text is kept in this browser.", cover: [], isGone: true }));
  const own = [...gone, ...games.filter(entry => isFileName(entry.game))];
  const shipped = games.filter(entry => !isFileName(entry.game));
  const variantsOf = game => shipped.filter(entry => entry.is_variant && entry.family === game.game);
  return h("div.shelf.scrolls", {}, h("div.column", {},
    h("div.welcome", {}, h("h1", {}, "What shall we play?"),
      h("p", {}, "Pick a game to read or to play. Or give it a house rule, and see at once whether it still works."),
      h("button.quiet", { onclick: pasteLink }, "Open a link")),
    own.length > 0 && [
      h("h2", {}, "Yours ", h("small", {}, host.place(folder))),
      h("ul.boxes", {}, own.map(entry => box(entry, [], folder.id, !entry.isGone && fileButtons(entry, folder.id, redraw)))),
    ],
    deletedList(deleted, redraw),
    own.length > 0 && h("h2", {}, "On the shelf"),
    h("ul.boxes", {}, shipped.filter(entry => !entry.is_variant).map(entry => box(entry, variantsOf(entry), folder.id))),
    own.length === 0 && h("p.faint", {}, `Your house rules will stand here too. They are kept ${host.place(folder)}.`),
    replayList(replays), host.shelfEnd()));
}

/** @param {any} entry @param {any[]} variants @param {string} folder @param {any} [more] */
function box(entry, variants, folder, more) {
  const { game, title } = entry;
  const isUnsaved = draftedFiles(folder).includes(game);
  const isOwn = isFileName(game);
  const link = (screen, label, kind = "") =>
    h("a.button", { class: kind, href: routeTo(game, screen), "aria-label": `${label} ${title}` }, icon(screen), label);
  const houseRule = h("button", { onclick: () => makeHouseRule(game, title, folder), "aria-label": `Make a house rule for ${title}` },
    icon("add"), "Make a house rule");
  return h("li.box", {},
    h("a.cover", { href: routeTo(game, isOwn ? "edit" : "read"), tabindex: -1, "aria-hidden": true, class: entry.cover.length > 1 ? "fan" : "" },
      entry.cover.length ? entry.cover.map(picture => image(picture)) : h("img.blank", { src: "icon.svg", alt: "" })),
    h("div.words", {},
      h("h3", {}, title),
      h("p.faint", {}, [entry.players, isOwn && game !== title && game].filter(Boolean).join(" · "), " ",
        entry.mistakes > 0 && h("span.tag.bad", {}, counted(entry.mistakes, "mistake")), " ",
        isUnsaved && h("span.tag.warn", {}, "Unsaved changes")),
      h("p.about", {}, entry.about),
      h("div.actions", {}, isOwn && link("edit", "Edit", "primary"),
        !entry.mistakes && !entry.isGone && [link("play", "Play", isOwn ? "" : "primary"), link("read", "Read"), houseRule]),
      more && h("div.choices", {}, more),
      !isOwn && entry.has_guide && h("div.choices", {}, h("button.quiet",
        { onclick: () => enterCopy(game, title), "aria-label": `Enter my copy of ${title}` }, "I own it: enter my copy")),
      variants.length > 0 && h("details", {}, h("summary", {}, `${counted(variants.length, "other way")} to play`),
        h("ul", {}, variants.map(variant => h("li", {}, h("a", { href: routeTo(variant.game, "read") }, variant.short_title)))))));
}

/** @param {string} game @param {string} title @param {string} screen */
async function newVariant(game, title, screen) {
  const made = await ask("save_beside", await ask("new_variant", { game, title }));
  location.hash = routeTo(made.name, screen);
}

/** @param {string} game @param {string} title */
function enterCopy(game, title) {
  const name = h("input", { value: `Our copy of ${title}`, required: true, maxlength: 80, autocomplete: "off" });
  dialog("Enter your copy", [
    h("p", {}, "Parts of our game are guesses. Fetch your box, and correct them step by step. You can stop at any time."),
    h("label.stacked", {}, "What is it called?", name),
  ], [{ label: "Cancel" }, { label: "Begin", primary: true, run: () => newVariant(game, name.value, GUIDE) }]);
}

/** @param {string} game @param {string} title @param {string} [folder] Needed for a game of the user's. */
export function makeHouseRule(game, title, folder = "") {
  const isUnsaved = draftedFiles(folder).includes(game);
  const name = h("input", { value: "My house rule", required: true, maxlength: 80, autocomplete: "off" });
  const create = () => newVariant(game, name.value, "edit");
  const saveAndCreate = async () => {
    if (!await (await RuleFile.open(game, folder)).save()) throw new Error(`${game} is not saved, so no house rule was made.`);
    await create();
  };
  const choices = isUnsaved
    ? [{ label: "Make it without them", run: create }, { label: "Save them and make it", primary: true, run: saveAndCreate }]
    : [{ label: "Make it", primary: true, run: create }];
  const body = [
    h("p", {}, `It begins just like ${title}, and has only what you change. The game itself stays as it is.`),
    h("label.stacked", {}, "What is it called?", name),
    isUnsaved && h("p.notice", {}, `${game} has unsaved changes. A house rule has them only once they are saved.`),
  ];
  dialog("Make a house rule", body, [{ label: "Cancel" }, ...choices]);
  name.select();
}
