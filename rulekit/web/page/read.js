// The Read screen: the rulebook in a frame of its own, so that it prints alone. The frame holds no script.

import { busy, empty, fill, h, messageOf, svgAddress } from "./dom.js";
import { codeFigure } from "./links.js";
import { routeTo } from "./rulefile.js";
import { Latest } from "./server.js";

/** Other rules, or another wish about their QR code. */
const NEWS = ["change", "code"];

/** @param {import("./app.js").Session} session @returns {import("./app.js").Screen} */
export function readScreen({ file }) {
  const [frame, state, asking] = [h("iframe", { title: "The rulebook", hidden: true }), h("div.state"), new Latest()];
  /** @type {any} */
  let book = null;
  /** @type {HTMLElement | null} */
  let code = null;
  let [isCurrent, scrolled] = [false, 0];

  /** @param {AbortSignal} visit */
  async function refresh(visit) {
    const signal = AbortSignal.any([visit, asking.next()]);
    fill(state, busy(book ? "Writing your changes in…" : "Writing the rulebook…"));
    try {
      book = await file.ask("rulebook", {}, signal);
      code = await codeFigure(file, signal);
      isCurrent = true;
      showRules();
      fill(state);
    } catch (error) {
      if (signal.aborted) return;
      frame.hidden = true;
      const mend = h("a.button.primary", { href: routeTo(file.game, "edit") }, "Go to Edit");
      fill(state, empty("There is no rulebook yet", messageOf(error).split("\n")[0], mend, h("button", { onclick: () => refresh(visit) }, "Try again")));
    }
  }

  /** The site's files are not served, so its pictures and styles go into the document itself.
   * @param {string} html @param {string[]} styles */
  function display(html, styles) {
    const page = new DOMParser().parseFromString(html, "text/html");
    for (const link of page.querySelectorAll("link")) link.remove();
    for (const name of ["src", "srcset"]) {
      for (const found of page.querySelectorAll(`[${name}]`)) found.setAttribute(name, svgAddress(book.pictures[found.getAttribute(name)?.slice(3) ?? ""]));
    }
    for (const link of page.querySelectorAll("a[href^='../pictures/']")) link.replaceWith(...link.childNodes);
    // With what is different, which may be printed alone.
    if (code) (page.querySelector(".rk-summary > :last-child") ?? page.querySelector("article .rk-actions"))?.after(code.cloneNode(true));
    page.head.append(...styles.map(style => (book.styles[style] ? h("style", {}, book.styles[style]) : h("link", { rel: "stylesheet", href: style }))));
    page.documentElement.lang = "en";
    page.body.dataset.mdColorScheme = scheme();
    frame.srcdoc = `<!doctype html>${page.documentElement.outerHTML}`;
    frame.hidden = false;
  }

  const scheme = () => (document.documentElement.dataset.theme === "dark" ? "slate" : "default");
  const showRules = () => display(`<div class="md-content"><article class="md-typeset">${book.html}</article></div>`, ["book.css", "rulebook", "print"]);

  function onClick(event) {
    const [page, view] = [event.view.document, event.view];
    const [link, print, fold] = ["a[href]", "[data-print]", "summary"].map(selector => event.target.closest(selector));
    // Print.css prints an example only if it is marked as open.
    fold?.parentElement.classList.toggle("rk-shown", !fold.parentElement.open);
    if (print) {
      page.body.dataset.printing = print.dataset.print;
      view.print();
    }
    if (!link) return;
    event.preventDefault();
    const target = link.getAttribute("href");
    if (target.startsWith("#")) page.getElementById(target.slice(1))?.scrollIntoView();
    else if (target.startsWith("../print/")) display(book.sheets.replace('onclick="print()"', 'data-print="all"'), ["sheets"]);
    else showRules();
  }

  frame.addEventListener("load", () => {
    const view = frame.contentWindow;
    view?.addEventListener("click", onClick);
    view?.addEventListener("afterprint", () => delete view.document.body.dataset.printing);
    if (!view?.document.querySelector("article")) return;
    view.scrollTo(0, scrolled);
    view.addEventListener("scroll", () => (scrolled = view.scrollY || scrolled));
  });
  addEventListener("theme", () => frame.contentDocument?.body?.setAttribute("data-md-color-scheme", scheme()));
  for (const news of NEWS) file.addEventListener(news, () => (isCurrent = false));
  return {
    element: h("div.read", {}, state, frame),
    show(signal) {
      for (const news of NEWS) file.addEventListener(news, () => refresh(signal), { signal });
      if (!isCurrent) refresh(signal);
    },
  };
}
