// Builds the page's elements. A string always becomes text, and a picture an image, so no rule file can add markup.

/** @typedef {{svg: string, width: number, height: number, alt: string}} Picture */

/**
 * `spec` is a tag and its classes, as in "button.primary". `onclick` and the like are listeners.
 * Children may be nested in lists, and those that are false, null or undefined are left out.
 * @template {string} T
 * @param {T} spec
 * @param {Record<string, any>} [attributes]
 * @param {...any} children
 * @returns {ElementOf<T extends `${infer Tag}.${string}` ? Tag : T>}
 */
export function h(spec, attributes = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  if (tag === "button") element.setAttribute("type", "button");
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("aria-") && value != null) element.setAttribute(name, String(value));
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  if (classes.length) element.classList.add(...classes);
  element.append(...present(children));
  return /** @type {any} */ (element);
}

/** @template {string} T @typedef {T extends keyof HTMLElementTagNameMap ? HTMLElementTagNameMap[T] : HTMLElement} ElementOf */

/** @param {any[]} children */
const present = children => children.flat(Infinity).filter(child => child || child === 0);

/** Replaces what is in `parent`. Focus and open folds carry over to the elements with the same `data-key`.
 * @param {Element} parent
 * @param {...any} children */
export function fill(parent, ...children) {
  const focused = parent.contains(document.activeElement) ? document.activeElement : null;
  const folds = [...parent.querySelectorAll("details")].filter(fold => fold.dataset.key);
  const heir = old => parent.querySelector(`[data-key="${CSS.escape(old.dataset.key ?? "")}"]`);
  parent.replaceChildren(...present(children));
  for (const fold of folds) heir(fold)?.toggleAttribute("open", fold.open);
  const next = focused && (focused.isConnected ? focused : heir(focused));
  if (next instanceof HTMLElement) next.focus({ preventScroll: true });
  if (next instanceof HTMLInputElement && focused instanceof HTMLInputElement && focused.value !== focused.defaultValue) {
    next.value = focused.value;
  }
}

/** Two presses within so many milliseconds are meant as one. */
export const DOUBLE_PRESS = 400;

// A double click is one click, but for buttons that are there to be pressed again and again.
addEventListener("click", event => {
  const button = event.target instanceof Element && event.target.closest("button");
  if (event.detail < 2 || !button || button.closest("[data-repeats]")) return;
  event.preventDefault();
  event.stopPropagation();
}, true);

const LONGEST_CLICK = 600;
/** The latest press of a pointer. @type {{target: any, done: Promise<unknown>} | null} */
let press = null;
addEventListener("pointerdown", ({ target }) => {
  // A list that drops down, or a menu, keeps the news of the release to itself.
  const released = new Promise(resolve => {
    addEventListener("pointerup", () => setTimeout(resolve), { once: true });
    setTimeout(resolve, LONGEST_CLICK);
  });
  press = { target, done: released };
}, true);

/** `draw`, for news that may come at any time. It waits for a click in `parent` to end, which else would be lost.
 * @param {Element} parent @param {() => void} draw */
export const betweenClicks = (parent, draw) => () => void (press && parent.contains(press.target) ? press.done.then(draw) : draw());

/** @param {string} svg */
export const svgAddress = svg => `data:image/svg+xml,${encodeURIComponent(svg)}`;

/** @param {Picture} picture @param {Record<string, any>} [attributes] */
export function image(picture, attributes = {}) {
  const { width, height, alt } = picture;
  return h("img", { src: svgAddress(picture.svg), width, height, alt, draggable: "false", ...attributes });
}

const ICONS = {
  edit: "M4 20l1-4L16 5l3 3L8 19zM14 7l3 3",
  check: "M12 3l8 3v6c0 4-3 7.5-8 9-5-1.5-8-5-8-9V6zM8.5 12l2.5 2.5 4.5-5",
  read: "M12 6c-2-1.5-5-2-8-2v14c3 0 6 .5 8 2 2-1.5 5-2 8-2V4c-3 0-6 .5-8 2zM12 6v14",
  play: "M7 4l13 8-13 8z",
  add: "M12 5v14M5 12h14",
  good: "M5 12.5l4.5 4.5L19 7.5",
  bad: "M6 6l12 12M18 6L6 18",
  warn: "M12 5v9M12 19v.1",
  plain: "M6 12h12",
  first: "M6 5v14M18 5l-8 7 8 7",
  back: "M15 5l-7 7 7 7",
  next: "M9 5l7 7-7 7",
  last: "M18 5v14M6 5l8 7-8 7",
  undo: "M9 5L4 10l5 5M4 10h10a5 5 0 010 10h-3",
  redo: "M15 5l5 5-5 5M20 10H10a5 5 0 000 10h3",
  share: "M12 15V4M8 7.5L12 4l4 3.5M5 12v8h14v-8",
  table: "M4 5h16v14H4zM4 10h16M10 5v14",
  theme: "M20 14.5A8 8 0 019.5 4 8 8 0 1020 14.5z",
};

/** @param {keyof typeof ICONS | "busy"} name */
export function icon(name) {
  if (name === "busy") return h("span.spinner", { "aria-hidden": true });
  const [svg, path] = ["svg", "path"].map(tag => document.createElementNS("http://www.w3.org/2000/svg", tag));
  path.setAttribute("d", ICONS[name]);
  for (const [key, value] of [["viewBox", "0 0 24 24"], ["class", "icon"], ["aria-hidden", "true"]]) svg.setAttribute(key, value);
  svg.append(path);
  return svg;
}

/** @param {number} count @param {string} thing */
export const counted = (count, thing) => `${count.toLocaleString("en")} ${thing}${count === 1 ? "" : "s"}`;

/** @param {string} text */
export const capitalised = text => text.charAt(0).toUpperCase() + text.slice(1);

/** Backticks mark code, as in rulekit's messages. @param {string} text */
export const prose = text => text.split(/`([^`]*)`/).map((part, at) => (at % 2 ? h("code", {}, part) : part));

/** Square brackets mark a card, as in rulekit's stories. @param {string} text */
export const told = text => text.split(/\[([^[\]]*)\]/).map((part, at) => (at % 2 ? h("span.card-name", {}, part) : part));

/** @param {string} text */
export const busy = text => h("p.empty", { role: "status" }, icon("busy"), " ", text);

/** A screen with nothing to show, which says what to do next. @param {string} title @param {string} text @param {...any} actions */
export const empty = (title, text, ...actions) =>
  h("div.empty", {}, h("h2", {}, title), h("p", {}, prose(text)), h("div.actions", {}, actions));

/**
 * @typedef {{label: string, primary?: boolean, quiet?: boolean, repeats?: boolean, run?: () => any}} Choice
 * A modal dialog. It closes once a choice has run, and shows the error of one that throws. Enter takes the primary one.
 * The quiet ones stand apart, above the others.
 * @param {string} title @param {any} body @param {Choice[]} choices
 */
export function dialog(title, body, choices) {
  // A second press must not open it twice.
  if ([...document.querySelectorAll("dialog")].some(open => open.open && open.ariaLabel === title && !open.querySelector("[aria-busy]"))) return;
  const problem = h("p.problem", { role: "alert" });
  const take = async (/** @type {Choice | undefined} */ choice) => {
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    try {
      await choice?.run?.();
      box.close();
    } catch (error) {
      fill(problem, prose(messageOf(error)));
    }
    form.ariaBusy = null;
  };
  const buttons = isQuiet => choices.filter(choice => Boolean(choice.quiet) === isQuiet).map(choice =>
    h("button", choice.primary ? { type: "submit", class: "primary" } : { onclick: () => take(choice), class: isQuiet && "quiet", "data-repeats": choice.repeats }, choice.label));
  const onsubmit = event => {
    event.preventDefault();
    take(choices.find(choice => choice.primary));
  };
  const form = h("form", { onsubmit, oninput: () => form.toggleAttribute("data-typed", true) },
    // On a phone, a field with the focus would bring up the keyboard over all the rest.
    h("h2", matchMedia("(pointer: coarse)").matches ? { tabindex: -1, autofocus: true } : {}, title), body,
    h("div.choices", {}, buttons(true)), h("div.foot", {}, problem, h("div.actions", {}, buttons(false))));
  const opener = document.activeElement?.getAttribute("data-key");
  const onclose = () => {
    box.remove();
    // What opened it may have been drawn anew.
    if (opener) /** @type {HTMLElement | null} */ (document.querySelector(`[data-key="${CSS.escape(opener)}"]`))?.focus();
  };
  const box = h("dialog", { "aria-label": title, onclose }, form);
  document.body.append(box);
  box.showModal();
}

/** The form of a dialog in which something has been entered. @returns {HTMLFormElement | null} */
export const typedDialog = () => document.querySelector("dialog[open] form[data-typed]");

/** @param {unknown} error */
export const messageOf = error => (error instanceof Error ? error.message : String(error));

/** @param {string} id */
export const byId = id => /** @type {HTMLElement} */ (document.getElementById(id));

const TOAST_MILLISECONDS = 12_000;
let toastTimer = 0;

/** A short message at the foot of the page, which makes room for it. With no children, it goes. @param {...any} children */
export function toast(...children) {
  clearTimeout(toastTimer);
  const dismiss = h("button.round", { onclick: () => toast(), "aria-label": "Dismiss" }, icon("bad"));
  fill(byId("toast"), children.length > 0 && [h("div.grow", {}, children), dismiss]);
  if (children.length) toastTimer = setTimeout(toast, TOAST_MILLISECONDS);
}

/** A message under the bar that stays until it is given no children. @param {string} name @param {...any} children */
export function notice(name, ...children) {
  const [old, fresh] = [document.getElementById(`notice-${name}`), h("div.notice", { id: `notice-${name}` }, children)];
  if (old?.textContent === fresh.textContent) return;
  old?.remove();
  if (fresh.hasChildNodes()) byId("notices").append(fresh);
}

/** @param {string} name @param {BlobPart} content */
export const download = (name, content) => h("a", { download: name, href: URL.createObjectURL(new Blob([content])) }).click();
