// Leads the owner of a game through entering their copy. The steps and the printed counts come from the rule file.

import { boardView } from "./board-controls.js";
import { deckView } from "./card-controls.js";
import { counted, h, icon, prose } from "./dom.js";
import { routeTo } from "./rulefile.js";
import { tableRow } from "./table-controls.js";

/** @param {any[]} counts */
const countList = counts => counts.length > 0 && h("ul.counts", { "aria-label": "Beside the printed rules" }, counts.map(({ label, printed, actual: yours }) => {
  const tone = yours === printed ? "good" : "warn";
  const difference = `${Math.abs(yours - printed)} ${yours > printed ? "more" : "fewer"} than the ${printed} in the printed rules`;
  return h("li", { class: tone }, icon(tone), h("span", {}, h("b", {}, `${yours} ${label}`), ", ", yours === printed ? "as printed" : difference));
}));

/** The guide's heading, and its step. After the last part comes the comparison with the printed rules.
 * @param {import("./controls.js").Panel} panel @param {any} known @param {number} at
 * @param {(at: number | null) => void} goTo With null, it leaves the guide. @param {(setting: any) => any} settingRow */
export function guideView(panel, known, at, goTo, settingRow) {
  const { steps, counts } = known.guide;
  const step = steps[at];
  const head = [
    h("button.round", { onclick: () => goTo(at - 1), disabled: at === 0, "aria-label": "Step back", "data-key": "step back" }, icon("back")),
    h("h2.grow", {}, h("small", {}, `${Math.min(at, steps.length) + 1} of ${steps.length + 1} `), step ? `Your ${step.title}` : "All together"),
    h("button.quiet", { onclick: () => goTo(null) }, "Leave the guide"),
  ];
  if (!step) {
    const [differing, open] = [counts.filter(count => count.actual !== count.printed), steps.filter(found => !found.is_done)];
    return { head, body: [
      h("p.lead", {}, differing.length ? `Your copy differs from the printed rules in ${counted(differing.length, "count")}. Count again, or play with what you have.`
        : counts.length ? "Your copy has all that the printed rules list." : "Your copy is entered."),
      countList(counts),
      known.settings.filter(setting => counts.some(count => count.table === setting.name)).map(settingRow),
      open.length > 0 && h("p.faint", {}, `You skipped: ${open.map(found => found.title).join(", ")}. The rulebook goes on calling that reconstructed.`),
      h("p.faint", {}, "Our examples were made for our guesses. The check lists those that now come out differently, and you can accept them all."),
      h("div.onward", {}, h("button.primary", {
        async onclick() {
          if (await panel.file.save()) location.hash = routeTo(panel.file.game, "check");
        },
      }, "Save, and check that it plays")),
    ] };
  }
  const isIn = found => step.tables.includes(found.table);
  const [decks, hasBoard] = [known.decks.filter(isIn), known.board.tracks.some(isIn)];
  const others = known.tables.filter(found => isIn(found) && ![...decks, ...known.board.tracks].some(({ table }) => table === found.table));
  const afresh = (label, name, request) => h("button.quiet", { onclick: () => panel.act(name, request) }, label);
  const confirm = async () => await panel.act("confirm_part", { name: step.name }) && goTo(at + 1);
  return { head, body: [
    decks.map(deck => [
      h("p.lead", {}, "Sort your cards into piles. Tap ours to correct them, and add those that we lack."),
      deck.faces.length > 0 && afresh("Or start with no cards", "clear_cards", { table: deck.table }),
    ]),
    hasBoard && [
      h("p.lead", {}, "Set your board's length under the picture. Then tap its spaces, one by one."),
      afresh("Or start with plain spaces", "clear_board", {}),
    ],
    others.length > 0 && h("p.lead", {}, "Add any that your copy has and ours lacks. Those that you do not have can stay."),
    decks.map(deck => deckView(panel, deck)), hasBoard && boardView(panel, known.board), others.map(found => tableRow(panel, found)),
    countList(counts.filter(isIn)),
    h("div.onward", {}, !step.is_done && h("button", { onclick: () => goTo(at + 1) }, "Skip"),
      h("button.primary", { onclick: confirm, "data-key": "confirm" }, "This is as in my box", icon("next"))),
    h("details", {}, h("summary", {}, "Where ours come from"), h("p.faint", {}, prose(step.sentence))),
  ] };
}
