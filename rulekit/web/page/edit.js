// The Edit screen: things to click on one side, and on the other the text that they write.

import { controlsPanel } from "./controls.js";
import { betweenClicks, empty, fill, h, icon, messageOf, prose, toast } from "./dom.js";
import { applyEdits, makeEditor } from "./editor.js";
import { routeTo } from "./rulefile.js";
import { makeHouseRule } from "./shelf.js";

/** @param {import("./app.js").Session} session @returns {Promise<import("./app.js").Screen>} */
export async function editScreen(session) {
  const { file, checker } = session;
  const editor = await makeEditor(file);
  const problems = h("ul.problems", { "aria-label": "Mistakes and warnings" });
  const verdict = h("a.verdict", { href: routeTo(file.game, "check") });
  const discard = h("button.quiet", { onclick: () => file.discard() }, "Discard changes");

  async function tidy() {
    await file.flush();
    const text = file.text;
    const { edits } = await file.ask("tidy");
    if (text === file.text) applyEdits(file, edits);
    toast(edits.length ? "The tables are lined up." : "There is no table to tidy.");
  }

  let shown = null;
  function draw() {
    const { mistakes, summary, stage } = checker;
    discard.hidden = file.isSaved;
    verdict.className = `verdict ${summary.tone}`;
    const failure = checker.verdict?.failures[0];
    const broken = failure?.kind === "law" ? failure.sentence : failure ? null : checker.breaches[0];
    const aside = (broken && `Does not hold: ${broken}`) ?? failure?.sentence ?? checker.doubt ?? checker.figures?.verdict
      ?? (checker.verdict && stage ? `${stage}…` : checker.error);
    fill(verdict, h("span.badge", {}, icon(summary.tone)), h("b", {}, summary.text), h("span.aside", {}, aside),
      (checker.verdict || checker.breaches.length > 0) && h("span.more", {}, "See the check", icon("next")));
    problems.inert = !mistakes;
    problems.hidden = !mistakes && Boolean(checker.error);
    if (!mistakes || mistakes === shown) return;
    shown = mistakes;
    editor.underline(mistakes.problems);
    fill(problems, mistakes.problems.map(found => h("li", { class: found.severity },
      h("button.quiet", { onclick: () => goTo(found.range.start) }, `Line ${found.range.start.line + 1}`),
      h("div", {}, h("p", {}, prose(found.message)), found.hint && h("p.hint", {}, prose(found.hint))),
      found.fix && !file.isShipped && h("button.primary", { onclick: () => applyEdits(file, found.fix.edits), title: found.fix.title }, "Fix it"))),
    mistakes.overrides.map(({ message, source }) => h("li.note", {},
      source.file === file.game && h("button.quiet", { onclick: () => session.goToLine(source.line) }, `Line ${source.line}`),
      h("div", {}, h("p", {}, source.file !== file.game && `${source.file}, line ${source.line}: `, prose(message))))));
  }
  checker.addEventListener("update", betweenClicks(verdict, draw));
  file.addEventListener("state", () => (discard.hidden = file.isSaved));
  draw();

  const start = h("button.primary", { onclick: () => makeHouseRule(file.game, checker.mistakes?.title ?? file.game) }, "Make a house rule");
  const controls = file.isShipped
    ? empty("This game stays as it is", "It came with rulekit. To change anything in it, make a house rule.", start)
    : controlsPanel(session);
  const tools = !file.isShipped && [
    discard, h("button.quiet", { onclick: () => tidy().catch(error => toast(messageOf(error))) }, "Tidy tables"),
  ];
  // On a phone there is room for the controls or for the text.
  const fold = h("button.quiet.fold", { onclick: () => showText(!element.classList.contains("with-text")) });
  const showText = isShown => {
    element.classList.toggle("with-text", isShown);
    fold.textContent = isShown ? "Hide text" : "Show text";
  };
  const goTo = at => {
    showText(true);
    editor.goTo(at);
  };
  const element = h("div.edit", {},
    h("section.panel.controls", { "aria-label": "Change by clicking" }, controls),
    h("section.panel.text", { "aria-label": "The rules as text" },
      h("header", {}, h("code.grow", {}, file.game), tools, fold), editor.element, problems),
    h("div.status", { role: "status" }, verdict));
  showText(file.isShipped);
  return { element, goToLine: line => goTo({ line: line - 1, character: 0 }) };
}
